"""Who may import whom."""

import ast
from fnmatch import fnmatch
from graphlib import TopologicalSorter

from tests.support import ROOT

SOURCE = ROOT / "reportgen"
# A module may import from its own part, and from the layers before its own.
LAYERS = [
    {"common"},
    {"results", "config"},
    {"core"},
    {"stats"},
    {"prose"},
    {"data", "models", "explain", "audit", "charts"},
    {"sections"},
    {"topics", "trials"},
    {"runs", "demo"},
    {"reviews"},
    {"writers", "pipeline"},
    {"api"},
    {"portfolio"},
    {"cli"},
    {"__main__", ""},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}
# What shows a topic. It must work on a stored run, which has no model and no rows.
SHOWING = ("topics.*.section", "writers.html.*", "writers.tables", "writers.exports")
MEASURING = (
    "data",
    "models",
    "trials",
    "explain",
    "audit",
    "core.dataset",
    "core.table",
    "core.model",
    "topics.*.audit",
)


def name_of(file):
    return ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix("__init__").rstrip(".")


FILES = {name_of(file): file for file in SOURCE.rglob("*.py")}


def imported_by(file):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in (name.removeprefix("reportgen.") for name in names if name.startswith("reportgen.")):
            if module := name if name in FILES else name.rpartition(".")[0]:  # else it is the version
                yield module


IMPORTS = {module: set(imported_by(file)) for module, file in FILES.items()}


def part_of(module):
    return "results" if module == "topics" or fnmatch(module, "topics.*.result") else module.split(".")[0]


def test_imports_point_down():
    wrong = [
        f"{module} imports {other}"
        for module, others in IMPORTS.items()
        for other in others
        if part_of(other) != part_of(module)
        and HEIGHT[part_of(other)] >= HEIGHT[part_of(module)]
        and (part_of(module), part_of(other)) != ("config", "results")
    ]
    assert wrong == []


def test_a_topic_knows_only_the_results_of_another():
    """Page one is the exception, since it sums up the others."""
    wrong = [
        f"{module} imports {other}"
        for module, others in IMPORTS.items()
        for other in others
        if part_of(module) == part_of(other) == "topics"
        and module.split(".")[1] not in ("summary", other.split(".")[1])
    ]
    assert wrong == []


def test_what_shows_a_card_needs_no_model_and_no_rows():
    def is_among(module, patterns):
        return any(fnmatch(module, pattern) or fnmatch(module, f"{pattern}.*") for pattern in patterns)

    reached = [module for module in FILES if is_among(module, SHOWING)]
    for module in reached:
        reached += sorted(IMPORTS[module] - set(reached))
    wrong = [
        f"{module} imports {other}"
        for module in reached
        for other in IMPORTS[module]
        if is_among(other, MEASURING) and not is_among(module, MEASURING)
    ]
    assert wrong == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= FILES.keys()  # a cycle raises, and is named
