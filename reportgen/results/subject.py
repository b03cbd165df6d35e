"""What was audited: the inputs, the data and the outcome."""

from typing import Literal

from reportgen.results.base import Kind, Result


class Feature(Result):
    name: str
    label: str
    kind: Kind
    unit: str | None = None


class DataNote(Result):
    """Rows that were set aside, or read in a way that a reviewer should know of."""

    kind: Literal["set_aside", "no_target", "unseen_category", "reading"]
    column: str | None = None
    rows: int
    text: str


class DataInfo(Result):
    source: str
    """The file's name without its folder, "SQL query", or "in memory"."""
    format: str
    sha256: str
    """Of the file's bytes; for a query or a frame, of its rows in any order."""
    rows_read: int
    rows: int
    """Those that were scored."""
    rows_unscored: int = 0
    """Those that the model cannot score. Any others that were set aside have no weight or exposure."""
    target: str | None = None
    weight: str | None = None
    exposure: str | None = None
    id: str | None = None
    entity: str | None = None
    notes: list[DataNote] = []

    @property
    def rows_unlabelled(self) -> int:
        """Those that were scored, but have no outcome although there is a target."""
        return sum(note.rows for note in self.notes if note.kind == "no_target")


class Outcome(Result):
    """What is predicted, in the reader's words."""

    label: str
    """Completes "predicted ...": "probability of default", "house value". Multiclass: the target's label."""
    unit: str | None = None
    favourable: str | None = None
    """The class that people want, or "high" or "low" for regression."""
