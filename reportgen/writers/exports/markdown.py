"""A short card in Markdown, with Hugging Face front matter. It also suits a pull request."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt

from reportgen.common import bidi, wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Formatter
from reportgen.prose.names import in_words
from reportgen.prose.statements import TITLES
from reportgen.prose.text import interval, no_skill, point, with_waiver
from reportgen.topics import Results
from reportgen.topics.change import sentences as changes
from reportgen.topics.data import sentences as rows
from reportgen.topics.performance.result import Metric
from reportgen.topics.periods import sentences as periods

MOST_DRIVERS = 10
HUB_LIBRARIES = {"scikit-learn": "sklearn"}


def markdown(results: Results) -> str:
    front = yaml.safe_dump(_front_matter(results), sort_keys=False, allow_unicode=True)
    return f"---\n{bidi.without_controls(front)}---\n\n" + "\n\n".join(_blocks(in_words(results))) + "\n"


def _front_matter(results: Results) -> dict[str, Any]:
    task = "tabular-regression" if results.model.task == "regression" else "tabular-classification"
    library = results.model.library
    front: dict[str, Any] = {
        "library_name": HUB_LIBRARIES.get(library, library.lower()),
        "pipeline_tag": task,
        "tags": ["reportgen"],
    }
    measured = results.performance.metrics if results.performance else {}
    metrics = [
        {"type": name, "name": METRICS[name].label, "value": metric.value}
        for name, metric in measured.items()
        if metric.value is not None
    ]
    if metrics:
        dataset = {"type": results.data.source, "name": results.data.source, "revision": results.data.sha256}
        result = {"task": {"type": task}, "dataset": dataset, "metrics": metrics}
        front["model-index"] = [{"name": results.title, "results": [result]}]
    return front


def _blocks(results: Results) -> Iterator[str]:
    model, data, provenance = results.model, results.data, results.provenance
    period = f", for period {_text(provenance.period)}" if provenance.period else ""
    yield f"# {_text(results.title)}"
    yield (
        f"**{results.check_tally}.** {_text(model.estimator)}, "
        f"predicting {_text(results.outcome.label)}, "
        f"audited on {wording.count(data.rows)} of {_text(wording.data_source(data.source))} "
        f"on {provenance.created:%Y-%m-%d}{period}."
    )
    if left_out := rows.left_out(results):
        yield f"**{_text(left_out)}**"
    if notes := rows.notes(data):
        yield _bullets(notes)
    if results.checks:
        yield "## Checks"
        yield _table(
            ["Check", "Status", "Detail"], ([c.name, c.shown_status, with_waiver(c)] for c in results.checks)
        )
    yield "## Findings"
    yield (
        "\n".join(
            f"- **{_text(f.title)}** ({f.severity}, `{f.code}`) {_text(f.detail)} {_text(f.next_step)}"
            for f in results.findings
        )
        or "None."
    )
    if results.doubts:
        yield "## What the data cannot settle"
        yield _bullets(doubt.text for doubt in results.doubts)
    if results.performance:
        yield "## Performance"
        header = ["Metric", "Value", "95% interval", "No-skill baseline", "Rows"]
        yield _table(header, (_metric_row(*item) for item in results.performance.metrics.items()))
    if results.periods:
        yield "## Over time"
        said = (
            periods.coverage(results),
            periods.reference(results),
            periods.in_brief(results, Formatter.of(results)),
        )
        yield _bullets(dict.fromkeys(said))
    shares = list(results.importance_shares().items())[:MOST_DRIVERS]
    yield "## Main drivers"
    yield _table(
        ["Feature", "Share of mean absolute SHAP"],
        ([results.feature(name).label, wording.percent(share)] for name, share in shares),
    )
    if results.change:
        yield "## What changed"
        yield _text(changes.in_brief(results.change))
    if results.declared:
        yield "## Declared by the author"
        for key, statement in results.declared.items():
            yield f"### {TITLES[key]}"
            yield _statement(bidi.without_controls(statement))
    if results.not_tested:
        yield "## Not tested"
        yield _bullets(results.not_tested)
    yield "## Provenance"
    hashes = {
        "Model": model.sha256,
        f"Model’s own code ({_text(', '.join(model.code or ()))})": model.code_sha256,
        "Data": data.sha256,
        "Config": provenance.config_sha256,
    }
    lines = [f"- {what} SHA-256 `{digest}`" for what, digest in hashes.items() if digest]
    yield "\n".join([f"- Run `{provenance.run_id}`", *lines])


def _metric_row(name: str, metric: Metric) -> list[str]:
    cells = point(metric, name), interval(metric, name), no_skill(metric, name)
    return [METRICS[name].label, *cells, f"{metric.rows:,}"]


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_text(sentence)}" for sentence in sentences)


def _table(header: list[str], body: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _statement(source: str) -> str:
    """The author's Markdown, or its HTML if a viewer would act on raw tags or images in it.

    >>> _statement("**Yes**"), _statement("<b>")
    ('**Yes**', '<div><p>&lt;b&gt;</p></div>')
    """
    as_in_card = MarkdownIt("commonmark", {"html": False}).disable("image")
    rendered: str = as_in_card.render(source)
    if MarkdownIt("commonmark").render(f"{source}\n\n# Next") == f"{rendered}<h1>Next</h1>\n":
        return source.strip("\n")
    return "<div>" + rendered.strip().replace("\n\n", "&#10;&#10;") + "</div>"  # a blank line would end it


def _text(text: str) -> str:
    r"""
    >>> print(_text("<b>|*$a$*\n{{x}}"))
    \<b\>\|\*\$a\$\* \{\{x\}\}
    """
    return re.sub(r"[\\`*_{}\[\]<>|$~&#@!]", r"\\\g<0>", " ".join(bidi.isolate(text).split()))
