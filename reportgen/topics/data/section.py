"""The section on the data that the card rests on."""

from collections.abc import Iterator

from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.sections import Row, Section, Table
from reportgen.topics import Results
from reportgen.topics.data.result import ColumnProfile


def _by_importance(results: Results) -> list[ColumnProfile]:
    shares = results.importance_shares()
    columns = results.profile.columns if results.profile else []
    return sorted(columns, key=lambda column: -shares.get(column.feature, 0))


def _key_to_codes(words: Formatter, name: str) -> str:
    """For a numeric input, whose ranges are still written in numbers."""
    named = words.names.numbers(name)
    return ", ".join(f"{wording.value(code, separators=False)} = {text}" for code, text in named.items())


def _profile_table(results: Results) -> Iterator[Row]:
    for column in results.profile.columns if results.profile else ():
        percentiles = dict(zip(("p5", "median", "p95"), column.percentiles or (None,) * 3, strict=True))
        yield column.model_dump(include={"feature", "missing", "distinct"}) | percentiles


SECTION = Section(
    "Data",
    tables=[Table("profile", _profile_table)],
    view={"by_importance": _by_importance, "key_to_codes": _key_to_codes},
)
