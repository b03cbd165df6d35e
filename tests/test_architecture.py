import ast
import tomllib
from graphlib import TopologicalSorter

from tests.support import ROOT

STAGES = {"inputs", "explain", "audit", "plots", "render"}
# A module may import only from the layers below its own.
LAYERS = [
    {"bidi", "caches", "digests", "errors", "limits", "names", "period", "progress", "wording", "startup"},
    {"config", "results", "trust", "worker"},
    {"core"},
    STAGES,
    {"baselines", "provenance", "renderer", "verification", "demo"},
    {"pipeline", "card"},
    {"arguments", "starter"},
    {"api"},
    {"portfolio"},
    {"cli"},
    {"__main__", "__init__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def imported_parts(node):
    if isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    return {name.split(".")[1] for name in names if name.startswith("reportgen.")} - {"__version__"}


def test_imports_point_down():
    wrong = []
    for file in (ROOT / "reportgen").rglob("*.py"):
        own = file.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            wrong += [
                f"{file.relative_to(ROOT)}:{node.lineno} imports {part}"
                for part in imported_parts(node) - {own}
                if HEIGHT[part] >= HEIGHT[own]
            ]
    assert wrong == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "reportgen").rglob("*.py")}
    assert set(listed) == found | {"reportgen.configs", "reportgen.templates"}


def test_no_modules_import_each_other():
    files = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
        for file in (ROOT / "reportgen").rglob("*.py")
    }
    needs = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                needs[module] |= {name if name in files else node.module for name in named}
    del needs["reportgen"]  # it holds the version, and loads the API only on first use
    assert set(TopologicalSorter(needs).static_order()) >= needs.keys()  # a cycle raises, and is named
