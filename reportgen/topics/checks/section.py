"""The section with every check, finding and unsettled point."""

from collections.abc import Iterator

from reportgen.results import Check, Finding
from reportgen.sections import Row, Section, Table, estimate_cells
from reportgen.topics import Results

_NOT_IN_TABLE = {"measured", "waiver_terms"}
_LAST = ("is_amber", "amber_band", "scope")  # so that the others keep their places
_FIRST = [key for key in Check.model_fields if key not in (*_NOT_IN_TABLE, *_LAST)]
_CHECK_COLUMNS = [*_FIRST, *estimate_cells(None), *_LAST]


def _failing_first(checks: list[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: (check.status not in ("failed", "error"), not check.is_amber))


def _checks_table(results: Results) -> Iterator[Row]:
    for check in results.checks:
        cells = check.model_dump() | estimate_cells(check.measured)
        yield {key: cells[key] for key in _CHECK_COLUMNS}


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
