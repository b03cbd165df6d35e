"""The section on a GLM's coefficients or a scorecard's points."""

from collections.abc import Iterator

from reportgen.sections import Row, Section, Table
from reportgen.topics import Results


def _table(results: Results) -> Iterator[Row]:
    return map(dict, results.coefficients.terms if results.coefficients else ())


SECTION = Section(
    "Coefficients",
    applies=lambda results: results.coefficients,
    is_annex=True,
    tables=[Table("coefficients", _table)],
)
