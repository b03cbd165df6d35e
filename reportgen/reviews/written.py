"""review.yaml: a reviewer's own words on a run."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from reportgen import topics
from reportgen.common.errors import ConfigError, suggest
from reportgen.config.base import Section, Text
from reportgen.config.loading import load_section
from reportgen.config.presentation import Statement
from reportgen.results import Severity
from reportgen.topics import TOPICS


def _as_typed(written: Any) -> Any:
    return "_".join(written.casefold().split()) if isinstance(written, str) else written


ResponseStatus = Annotated[
    Literal["open", "in_progress", "accepted", "disputed", "resolved", "closed"], BeforeValidator(_as_typed)
]


class ResponseConfig(Section):
    code: Text | None = None
    """The code of the automatic finding that this answers."""
    subject: Text | None = None
    """Its subject, such as an input. Needed if the run has several findings with that code."""
    title: Text | None = None
    """In place of `code`: a finding of the reviewer's own."""
    severity: Annotated[Severity, BeforeValidator(_as_typed)] | None = None
    """Of the reviewer's own finding. Of an automatic one: as it was when the response was written."""
    detail: Statement = None
    """What the reviewer found."""
    status: ResponseStatus = "open"
    """Where the matter stands."""
    response: Statement = None
    """What is done about it, or why nothing is."""
    owner: Text | None = None
    """Who answers for it."""
    due: date | None = None
    """The last day for it."""

    @model_validator(mode="after")
    def _names_a_finding(self) -> Self:
        if not self.code and not self.title:
            raise ValueError("give the `code` of an automatic finding, or the `title` of your own")
        return self


class ReviewConfig(Section):
    run: Text | None = None
    """The run that the conclusion and commentary were written for. On any other they are left out."""
    reviewer: Text | None = None
    """Whose statement this is."""
    conclusion: Statement = None
    """For page one, in Markdown."""
    commentary: dict[Text, Statement] = {}
    """Markdown, by the name of a section."""
    findings: Annotated[list[ResponseConfig], Field(max_length=500)] = []
    """Responses to automatic findings, and findings of the reviewer's own."""

    @field_validator("commentary")
    @classmethod
    def _names_sections(cls, commentary: dict[str, str | None]) -> dict[str, str | None]:
        for name in commentary:
            if name not in TOPICS:
                raise ValueError(f"there is no section {name!r}. {suggest(name, TOPICS)}")
        return commentary


@dataclass(frozen=True)
class Written:
    """A review file, as it was read."""

    name: str
    config: ReviewConfig
    content: bytes

    @classmethod
    def read(cls, file: Path) -> "Written":
        written = cls(file.name, *load_section(ReviewConfig, file))
        codes = {rule.code for audit in topics.load("audit").values() for rule in audit.findings}
        codes |= {"close_check", "one_decision"}  # never more than unsettled
        for each in written.config.findings:
            if each.code and each.code not in codes:
                raise ConfigError(
                    f"{file.name}: no finding has the code {each.code!r}. {suggest(each.code, codes)}"
                )
        return written
