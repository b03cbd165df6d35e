"""The charts, sentences and tables on why the mean prediction moved."""

from collections.abc import Iterator
from functools import partial

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import joined
from reportgen.results import Scale
from reportgen.sections import Chart, ChartKind, Row, Table, estimate_cells
from reportgen.sections.classes import DETAILED_CLASSES
from reportgen.topics import Results
from reportgen.topics.periods.charts.importance import draw_importance_by_period, share_text
from reportgen.topics.periods.charts.parts import draw_parts
from reportgen.topics.periods.result import MeanChange, Span, WhyMoved

PART_ROWS = 8
_NAMED = 3
_WORTH_NAMING = 0.1  # of the largest part


def _name(span: Span) -> str:
    if span.first is None:
        return "the reference data"
    return span.first if span.first == span.last else f"{span.first} to {span.last}"


def _reference(found: WhyMoved) -> str:
    span = found.spans[0]
    return _name(span) if span.first is None else f"the reference ({_name(span)})"


def _scale(words: Formatter) -> Scale:
    return "response" if words.task == "regression" else words.scale


def why_sentence(words: Formatter, found: WhyMoved, moved: MeanChange) -> str:
    """The change, and the inputs whose parts in it are beyond chance."""
    total, parts = moved.change.value or 0.0, {part.feature: part.change.value or 0.0 for part in moved.parts}
    written = words.amounts([total, *parts.values()], _scale(words), signed=True)
    level = words.predictions([moved.before, moved.after])
    subject = f"The mean predicted {words.predicted(moved.output)}"
    before = f"{level(moved.before)} in {_reference(found)}"
    after = f"{level(moved.after)} in {_name(found.spans[-1])}"
    least = _WORTH_NAMING * max(map(abs, parts.values()))
    named = [each.feature for each in moved.parts if each.beyond_chance and abs(parts[each.feature]) >= least]

    def listed(names: list[str]) -> str:
        return joined(f"{words.label(name)} ({written(parts[name])})" for name in names)

    if level(moved.before) == level(moved.after) or (moved.change.low or 0) <= 0 <= (moved.change.high or 0):
        sentence = f"{subject} shows no clear change: it was {before} and {after}."
        if named:
            return f"{sentence} Beneath that, it was moved by {listed(named[:_NAMED])}."
        return f"{sentence} No input’s part stands out from chance."
    sentence = f"{subject} {'rose' if total > 0 else 'fell'} from {before} to {after} ({written(total)})."
    along = [name for name in named if parts[name] * total > 0][:_NAMED]
    against = [name for name in named if parts[name] * total < 0][: _NAMED - 1]
    if along:
        sentence += f" The largest clear {'parts come' if along[1:] else 'part comes'} from {listed(along)}."
    else:
        latest, move = found.spans[-1], "rise" if total > 0 else "fall"
        sentence += (
            f" With {wording.count(latest.rows)} in {_name(latest)}, no single input’s part in that {move} "
            "is certain enough to name."
        )
    return sentence + (f" It was held back by {listed(against)}." if against else "")


def _parts(results: Results, words: Formatter) -> Iterator[Chart]:
    if not (found := results.why_moved) or not found.spans:
        return
    ends = found.spans[0], found.spans[-1]
    rows, explained = sum(span.rows for span in ends), sum(span.rows_explained for span in ends)
    method = shap.METHODS[str(found.method)]
    for moved in sorted(found.changes, key=lambda each: -abs(each.change.value or 0))[:DETAILED_CLASSES]:
        shown = moved.parts if len(moved.parts) == PART_ROWS + 1 else moved.parts[:PART_ROWS]
        basis = words.basis(method, rows, scale=_scale(words), output=moved.output)
        basis += f", of which {explained:,} were explained" if explained < rows else ""
        title = words.class_title("Why the mean prediction moved", moved.output)
        yield Chart(
            partial(
                draw_parts,
                parts=shown,
                others=len(moved.parts) - len(shown),
                total=moved.change,
                scale=_scale(words),
            ),
            Caption(title, why_sentence(words, found, moved), basis),
            output=moved.output,
            features=[part.feature for part in shown],
        )


def _importance_sentence(words: Formatter, found: WhyMoved) -> str:
    first, last = found.spans[0], found.spans[-1]
    between = f"Between {_reference(found)} and {_name(last)}"
    if not found.importance_moved:
        return f"{between}, no leading input’s share of importance changed clearly."
    moves = (
        f"{words.label(name)} from {share_text(first.importance[name])} "
        f"to {share_text(last.importance[name])}"
        for name in found.importance_moved[:_NAMED]
    )
    return f"{between}, the share of importance clearly moved for {joined(moves)}."


def _importance(results: Results, words: Formatter) -> Iterator[Chart]:
    if not (found := results.why_moved) or not found.spans or len(found.spans[0].importance) < 2:
        return
    names = ["Reference", *map(_name, found.spans[1:])]
    explained = sum(span.rows_explained for span in found.spans)
    basis = words.basis(shap.METHODS[str(found.method)], explained, scale=results.shap[0].scale)
    yield Chart(
        partial(draw_importance_by_period, names=names, shares=[span.importance for span in found.spans]),
        Caption("Importance of the inputs over time", _importance_sentence(words, found), basis),
        features=list(found.spans[0].importance),
    )


def _parts_table(results: Results) -> Iterator[Row]:
    if not (found := results.why_moved):
        return
    for moved in found.changes:
        about = {
            "reference": _name(found.spans[0]),
            "period": _name(found.spans[-1]),
            "mean_before": moved.before,
            "mean_after": moved.after,
        }
        whole = {"standard_error": None, "beyond_chance": None}
        yield {
            "feature": "(all)",
            "output": moved.output,
            **estimate_cells(moved.change, "change"),
            **whole,
            **about,
        }
        for part in moved.parts:
            cells = estimate_cells(part.change, "change") | part.model_dump(include=set(whole))
            yield {"feature": part.feature, "output": moved.output, **cells, **about}


def _importance_table(results: Results) -> Iterator[Row]:
    for span in results.why_moved.spans if results.why_moved else ():
        about = span.model_dump(include={"first", "last", "is_reference"})
        for feature, share in span.importance.items():
            yield {**about, "feature": feature, **estimate_cells(share, "share")}


CHARTS = [
    ChartKind(
        "why_moved",
        _parts,
        "Each bar is the part of the change that comes from one input’s values having changed; the parts add "
        "up to the whole. A pale bar could be chance, allowing for the number of inputs. This explains "
        "predictions, not outcomes.",
        thinned="second",
    ),
    ChartKind(
        "importance_by_period",
        _importance,
        "A cell is an input’s share of all importance in those rows. The model is the same throughout, so a "
        "share grows when an input takes values that move the prediction further. "
        "Small differences may be chance.",
    ),
]
TABLES = [Table("why_moved", _parts_table), Table("importance_by_period", _importance_table)]
