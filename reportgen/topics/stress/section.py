"""Stress scenarios in the card."""

from collections.abc import Iterator

from reportgen.common import wording
from reportgen.results import Estimate
from reportgen.sections import Row, Section, Table
from reportgen.topics import Results
from reportgen.topics.stress import sentences
from reportgen.topics.stress.result import Scenario


def _shown(results: Results, most: int) -> list[Scenario]:
    """In the author's order. Where they are too many: those without figures, and the largest shifts."""
    if len(results.scenarios) <= most:
        return results.scenarios
    unmeasured = [each for each in results.scenarios if each.not_measured][: most // 2]
    return [*sentences.by_size(results)[: most - len(unmeasured)], *unmeasured]


def _cells(name: str, found: Estimate | None) -> Row:
    ends = (found.value, found.low, found.high) if found else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))


def _scenarios(results: Results) -> Iterator[Row]:
    model = results.model
    for each in results.scenarios:
        for position, output in enumerate(model.outputs):
            mean = each.means[position] if each.means else None
            row: Row = {
                "scenario": each.name,
                "output": output,
                "changes": "; ".join(
                    f"{edit.feature} {edit.operation} {'null' if edit.value is None else edit.value}"
                    for edit in each.changes
                ),
                "rows": each.rows,
                "is_sample": each.is_sample,
                "rows_refused": each.rows_refused,
                "not_measured": each.not_measured,
                "outside_range": max(edit.outside for edit in each.changes),
                "mean_before": mean and mean.before,
                **_cells("mean_prediction", mean.after if mean else None),
                **_cells("shift", mean.shift if mean else None),
            }
            if output is not None:
                decided, at = each.decisions, model.classes.index(output)
                row["decided_before"] = decided and decided.before[at]
                row["decided_after"] = decided and decided.after[at]
                row |= _cells("decisions_changed", decided.changed if decided else None)
            if results.data.exposure:
                for name in ("exposure_before", "exposure_after"):
                    row[name] = getattr(each.totals, name, None)
                row["total_before"] = each.totals and each.totals.before
                row |= _cells("total_after", each.totals.after if each.totals else None)
            yield row


def _grades(results: Results) -> Iterator[Row]:
    for each in results.scenarios:
        if moves := each.grades:
            for grade, before, after in zip(moves.grades, moves.before, moves.after, strict=True):
                yield {"scenario": each.name, "grade": grade, "share_before": before, "share_after": after}


def _totals_format(results: Results) -> wording.Format:
    totals = [each.totals for each in results.scenarios if each.totals]
    return wording.alike([end for each in totals for end in (each.before, each.after.value or 0.0)])


SECTION = Section(
    "Stress scenarios",
    applies=lambda results: results.scenarios,
    tables=[Table("scenarios", _scenarios), Table("scenario_grades", _grades)],
    view={
        "shown": _shown,
        "totals_format": _totals_format,
        "percent": wording.percent,
        "no_figures": lambda scenario: sentences.NO_FIGURES[scenario.not_measured],
        **{
            each.__name__: each
            for each in (
                sentences.noise,
                sentences.lead,
                sentences.leading,
                sentences.formats,
                sentences.change,
                sentences.cautions,
                sentences.basis,
                sentences.span,
            )
        },
    },
)
