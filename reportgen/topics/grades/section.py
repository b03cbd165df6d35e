"""The section on rating grades."""

from collections.abc import Iterator
from functools import partial

from reportgen.prose.formatter import Caption, Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.topics import Results
from reportgen.topics.grades import sentences
from reportgen.topics.grades.charts.back_test import draw_back_test
from reportgen.topics.grades.result import BackTest


def _back_test(results: Results, words: Formatter) -> Iterator[Chart]:
    if len(shown := [grade for grade in results.grades if grade.observed]) > 1:
        basis = words.basis("Every grade with outcomes", sum(grade.rows for grade in shown))
        rates = "Observed" if all(grade.predicted is None for grade in shown) else "Observed and predicted"
        caption = Caption(f"{rates} rate by grade", sentences.order(results), basis)
        yield Chart(partial(draw_back_test, grades=shown), caption)


def _cells(test: BackTest) -> Row:
    found = test.observed
    observed = dict(
        zip(
            ("observed", "low", "high"),
            (found.value, found.low, found.high) if found else [None] * 3,
            strict=True,
        )
    )
    counts = {"rows": test.rows, "events": test.events, "predicted": test.predicted}
    return counts | observed | {"jeffreys_p": test.jeffreys_p, "light": test.light}


def _grades_table(results: Results) -> Iterator[Row]:
    for grade in results.grades:
        spread = grade.model_dump(include={"share", "reference_share", "score_from", "score_below"})
        yield {"grade": grade.grade} | _cells(grade) | spread


def _periods_table(results: Results) -> Iterator[Row]:
    for period in results.rating_scale.periods if results.rating_scale else ():
        for grade, share, test in zip(results.grades, period.shares, period.tests, strict=True):
            yield {"period": period.label, "grade": grade.grade, "share": share} | _cells(test)


SECTION = Section(
    "Rating grades",
    applies=lambda results: results.rating_scale,
    charts=[
        ChartKind(
            "back_test",
            _back_test,
            "A line is the 95% interval of a grade’s observed rate. Any ring to its left predicted too few.",
        )
    ],
    tables=[Table("grades", _grades_table), Table("grades_by_period", _periods_table)],
    view={
        each.__name__: each
        for each in (sentences.lights, sentences.spread, sentences.p_value, sentences.rates, sentences.scores)
    },
)
