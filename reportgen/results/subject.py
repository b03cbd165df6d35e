"""What was audited: the model, the data, and the run that did it."""

from datetime import datetime
from typing import Literal

from reportgen.results.base import Kind, Result, Scale, Task


class Feature(Result):
    name: str
    label: str
    kind: Kind
    unit: str | None = None


class ModelInfo(Result):
    source: str
    """The file's name without its folder, the callable's name, or "in memory"."""
    format: str
    sha256: str | None
    trusted: bool
    """Loading it could run code, and the operator allowed that."""
    estimator: str
    """The class of the final estimator."""
    steps: list[str] = []
    """The classes around and before it, outermost first."""
    library: str
    parameters: dict[str, str] = {}
    """Settings that differ from the library's defaults."""
    task: Task
    classes: list[str] = []
    outputs: list[str | None]
    """[None] for regression, the positive class of a binary model, or every class."""
    scale: Scale
    """Of the predictions: probability, response, or margin if there is only a decision function."""
    threshold: float | None = None
    """Where a binary model's decision turns, on `scale`, if that is known."""
    counts: bool = False
    """It was fitted to counts, with a Poisson loss."""
    unread: list[str] = []
    """Columns that it is handed but drops. They are no features, and their values are not shown."""
    version_gaps: list[str] = []
    """Where the library that runs it is not the one that saved it."""
    notes: list[str] = []
    """What a reviewer should know about how it was loaded, those gaps included."""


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
    target: str | None = None
    weight: str | None = None
    exposure: str | None = None
    id: str | None = None
    notes: list[DataNote] = []


class Outcome(Result):
    """What is predicted, in the reader's words."""

    label: str
    """Completes "predicted ...": "probability of default", "house value". Multiclass: the target's label."""
    unit: str | None = None
    favourable: str | None = None
    """The class that people want, or "high" or "low" for regression."""


class Provenance(Result):
    run_id: str
    created: datetime
    config_source: str
    config_sha256: str
    settings: dict[str, str]
    """The config by dotted key, without paths, queries, declared text or theme."""
    seed: int
    engine: str
    versions: dict[str, str]
