"""Where the data comes from."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, field_validator, model_validator

from reportgen.config.base import OneOrMore, Section, Text, as_place
from reportgen.results import Every

Spellings = Annotated[list[Text], OneOrMore]


def _as_places(written: Any) -> Path | str | list[Path | str]:
    return (
        list(map(as_place, written)) if isinstance(written, list | tuple) and written else as_place(written)
    )


Places = Annotated[
    Path | str | list[Path | str],
    PlainValidator(_as_places),
    PlainSerializer(str),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]
_WINDOW = re.compile(r"\s*([1-9]\d{0,3})\s*(day|week|month|quarter|year)s?\s*", re.IGNORECASE)


class Source(Section):
    short_form = "path"

    path: Places | None = None
    """A file, a folder, a glob or a list of them, here or in an object store such as `s3://`."""
    where: dict[Text, Annotated[Spellings, Field(min_length=1)]] = {}
    """Keeps only the rows in which each of these columns has the value, or one of a list: `{split: test}`."""
    query: str | None = None
    """A SQL query, run read-only, in place of `path`."""
    url_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] | None = None
    """The name of the environment variable that holds the database's SQLAlchemy URL."""
    columns: list[Text] | None = None
    """Names for the columns of a file without a header."""
    sheet: Text | None = None
    """The worksheet, if several could hold the data."""
    encoding: str | None = None
    """The file's encoding, if the detected one is wrong."""
    separator: Annotated[str, Field(pattern=r"^[\t -~]$")] | None = None
    """The character between a text file's fields, if the detected one is wrong."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where numbers such as `1,234` can be read two ways."""
    date_format: str | None = None
    """Such as `%d/%m/%Y`, where dates can be read two ways."""
    missing: Spellings | dict[Text, Spellings] = []
    """Further spellings of a missing value: `[-999]` for every column, or `{income: [0]}` by column."""
    keep_totals: bool = False
    """Read rows that are the sum of other rows as data."""

    @model_validator(mode="before")
    @classmethod
    def _list_is_its_path(cls, written: Any) -> Any:
        return {"path": written} if isinstance(written, list) else written

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.query:
            raise ValueError("give `path` or `query`, not both")
        return self


class ReferenceConfig(Source):
    out_of_sample: bool = False
    """The model was not trained on these rows. Only then is drift of the score judged."""


class DataConfig(Source):
    target: Text | None = None
    """The observed outcome. Without it performance is not measured."""
    target_labels: dict[Text, Text] = {}
    """Maps the data's labels to the model's classes, where they differ."""
    id: Text | None = None
    """A unique column that names rows in `samples.rows` and in the card."""
    entity: Text | None = None
    """A column whose equal values mark rows that belong together, such as one customer's months."""
    weight: Text | None = None
    """Sample weights."""
    exposure: Text | None = None
    """For a count model that predicts a rate: the time at risk that the target was counted over."""
    date: Text | None = None
    """The column that says when each row was scored. With it the card is broken down by period."""
    every: Every | None = None
    """The length of a period. Default: chosen from the span of the dates and the number of rows."""
    outcome_window: Text | None = None
    """How long an outcome takes to be final, such as `12 months`. Later periods stay out of performance."""
    reference: ReferenceConfig | None = None
    """The data that drift is measured against."""

    @field_validator("outcome_window")
    @classmethod
    def _is_a_length(cls, window: str | None) -> str | None:
        if window is None:
            return None
        if not (found := _WINDOW.fullmatch(window)):
            raise ValueError(
                f"{window!r} is not a length of time. Write a whole number of days, weeks, months, "
                "quarters or years, such as `12 months`"
            )
        return f"{found[1]} {found[2].lower()}{'' if found[1] == '1' else 's'}"

    @model_validator(mode="after")
    def _has_a_date(self) -> Self:
        for key in ("every", "outcome_window"):
            if getattr(self, key) and self.date is None:
                raise ValueError(f"`{key}` needs the rows' dates. Name their column in `data.date`")
        return self

    @property
    def window(self) -> tuple[int, Every] | None:
        if self.outcome_window is None:
            return None
        amount, unit = self.outcome_window.split()
        return int(amount), cast(Every, unit.removesuffix("s"))
