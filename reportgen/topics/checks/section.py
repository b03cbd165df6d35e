"""The section with every check, finding and unsettled point."""

from collections.abc import Iterator

from reportgen.results import Check, Finding
from reportgen.sections import Row, Section, Table, estimate_cells
from reportgen.topics import Results

_NOT_IN_TABLE = {"measured", "waiver_terms"}
_CHECK_COLUMNS = [*(key for key in Check.model_fields if key not in _NOT_IN_TABLE), *estimate_cells(None)]


def _failing_first(checks: list[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: check.status not in ("failed", "error"))


def _checks_table(results: Results) -> Iterator[Row]:
    for check in results.checks:
        yield check.model_dump(exclude=_NOT_IN_TABLE) | estimate_cells(check.measured)


def _findings_table(results: Results) -> Iterator[Row]:
    return (finding.model_dump() for finding in results.findings)


SECTION = Section(
    "Checks and findings",
    applies=lambda results: results.checks or results.findings or results.doubts,
    tables=[
        Table("checks", _checks_table, _CHECK_COLUMNS),
        Table("findings", _findings_table, list(Finding.model_fields)),
    ],
    view={"failing_first": _failing_first},
)
