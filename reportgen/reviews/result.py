"""review.json: a person's words beside a run. They change no number and no verdict."""

from datetime import date
from typing import Literal

from reportgen.results import Result, Severity

SETTLED = ("resolved", "closed")


class Response(Result):
    code: str | None = None
    """None for a finding of the reviewer's own."""
    subject: str = ""
    title: str
    severity: Severity | None = None
    """When the response was written."""
    detail: str | None = None
    status: str
    response: str | None = None
    owner: str | None = None
    due: date | None = None
    carried_from: str | None = None
    """The run for which it was written, if not this one."""
    stale: Literal["gone", "untested", "worse", "still_found"] | None = None
    """The finding has gone, was not looked for, has grown more severe, or is raised though settled."""
    is_overdue: bool = False


class Review(Result):
    schema_version: Literal[1] = 1
    as_of: date
    source_sha256: str | None = None
    """Of review.yaml. None if it holds only responses from earlier runs."""
    reviewer: str | None = None
    conclusion: str | None = None
    commentary: dict[str, str] = {}
    written_for: str | None = None
    """Another run, if the file's conclusion and commentary were left out for that reason."""
    responses: list[Response] = []

    def response_to(self, code: str, subject: str) -> Response | None:
        return next((each for each in self.responses if (each.code, each.subject) == (code, subject)), None)
