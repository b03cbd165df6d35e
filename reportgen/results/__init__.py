"""The result types that all topics share."""

import hashlib
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

Level = bool | int | float | str
Value = Level | None  # a feature's raw value: None is missing, and a date is ISO text
Kind = Literal["numeric", "categorical", "date", "text"]
Every = Literal["day", "week", "month", "quarter", "year"]
Task = Literal["regression", "binary", "multiclass"]
Scale = Literal["probability", "log_odds", "log", "margin", "response"]
Status = Literal["passed", "failed", "error", "waived", "skipped"]
ShownStatus = Literal[Status, "amber"]
Severity = Literal["high", "medium", "low"]  # in the card's order
Verdict = Literal["passed", "failed", "no_checks"]


class Result(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
        protected_namespaces=(),
    )


class Estimate(Result):
    """A value with its 95% interval."""

    value: float | None
    """None when there is too little data."""
    low: float | None = None
    high: float | None = None
    rows: int


class Bin(Result):
    """A range of an ordered column, one level, the pooled rare levels, or the missing values."""

    kind: Literal["range", "level", "other", "missing", "unseen"]
    label: str
    level: Value = None
    low: float | str | None = None
    high: float | str | None = None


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
    """Of the file's bytes, or of several files' hashes; for a query or a frame, of its rows in any order."""
    where: dict[str, list[str]] = {}
    """The values by which the rows were chosen. The hash covers the other rows too."""
    rows_read: int
    rows: int
    """Those that were scored."""
    rows_unscored: int = 0
    """Those that the model cannot score. Any others that were set aside have no weight or exposure."""
    target: str | None = None
    weight: str | None = None
    exposure: str | None = None
    id: str | None = None
    date: str | None = None
    outcome_window: str | None = None  # "12 months"
    rows_undated: int = 0  # of `rows`, those without a usable date
    rows_awaited: int = 0  # of `rows`, those whose outcomes are not in yet
    awaited_from: str | None = None  # the first period whose outcomes are not in yet
    entity: str | None = None
    notes: list[DataNote] = []

    @property
    def rows_sha256(self) -> str:
        """Equal only if the same rows were read."""
        chosen = f"{self.sha256} {sorted(self.where.items())}"
        return hashlib.sha256(chosen.encode()).hexdigest() if self.where else self.sha256

    @property
    def rows_unlabelled(self) -> int:
        """Those that were scored, but lack an outcome that is due."""
        return sum(note.rows for note in self.notes if note.kind == "no_target")

    @property
    def incomplete_share(self) -> float:
        """Of the rows whose outcome is due, those without it or without a score."""
        due = self.rows_unscored + self.rows - self.rows_awaited
        return (self.rows_unscored + self.rows_unlabelled) / due if due else 0.0


class Outcome(Result):
    """What is predicted, in the reader's words."""

    label: str
    """Completes "predicted ...": "probability of default", "house value". Multiclass: the target's label."""
    unit: str | None = None
    favourable: str | None = None
    """The class that people want, or "high" or "low" for regression."""


class ModelInfo(Result):
    source: str
    """The file's name without its folder, the callable's name, or "in memory"."""
    format: str
    sha256: str | None
    code: dict[str, str] | None = None
    """The SHA-256 of each of the user's own modules that it loads, by name. None: not recorded."""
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
    stored_classes: list[str] = []
    """The model's own names for them, if the card uses the data's from `data.target_labels`."""
    outputs: list[str | None]
    """[None] for regression, the positive class of a binary model, or every class."""
    scale: Scale
    """Of the predictions: probability, response, or margin if there is only a decision function."""
    threshold: float | None = None
    """Where a binary model's decision turns, on `scale`, if that is known."""
    threshold_is_default: bool = False
    """Neither the config nor the model sets one, so decisions turn at 0.5, or at a margin of 0."""
    counts: bool = False
    """It was fitted to counts, with a Poisson loss, or `outcome.family` says so."""
    power: float | None = None
    """The Tweedie power of its loss, or else of `outcome.family`: 0 is Gaussian, 1 Poisson and 2 Gamma."""
    column: str | None = None
    """The data's column of stored predictions, if no model was run."""
    is_negated: bool = False
    """Its score is low for the positive class, so predictions and `threshold` are minus that score."""
    environment: dict[str, str] = {}
    """With `model.python`: the versions of Python and the libraries that ran it."""
    unread: list[str] = []
    """Columns that it is handed but drops. They are no features, and their values are not shown."""
    version_gaps: list[str] = []
    """Where the library that runs it is not the one that saved it."""
    notes: list[str] = []
    """What a reviewer should know about how it was loaded, those versions included."""

    @property
    def decides(self) -> bool:
        """A stored score does only if it has a threshold."""
        return self.task != "regression" and (self.column is None or self.threshold is not None)

    @property
    def own_threshold(self) -> float | None:
        """As its author writes it."""
        return 0.0 - self.threshold if self.is_negated and self.threshold is not None else self.threshold

    @property
    def code_sha256(self) -> str | None:
        """One hash for all of `code`, if there is any."""
        lines = "".join(f"{sha256}  {name}\n" for name, sha256 in sorted((self.code or {}).items()))
        return hashlib.sha256(lines.encode()).hexdigest() if lines else None

    @property
    def stored_outputs(self) -> list[str | None]:
        """`outputs` by the model's own names, which hold from run to run whatever the data calls them."""
        own = dict(zip(self.classes, self.stored_classes, strict=False))
        return [output and own.get(output, output) for output in self.outputs]


class Provenance(Result):
    run_id: str
    created: datetime
    period: str | None = None
    """The time that the data covers, in the author's words."""
    config_source: str
    config_sha256: str
    theme_sha256: str | None = None
    """Of the theme's logo, style sheet and templates, if it has any."""
    settings: dict[str, str]
    """The config by dotted key, without paths, queries, declared text or theme."""
    seed: int
    engine: str
    versions: dict[str, str]


class WaiverTerms(Result):
    """What a waiver covers. What the author left unsaid comes from the first failure that it met."""

    reason: str
    expires: date
    covers: list[str] = []
    """Group columns or inputs; the empty name for a check that has neither."""
    groups: list[str] = []
    """If the author names no column: the groups that first broke the limit, such as "sex is female"."""
    periods: list[str] = []
    """For a check by period: those that first broke the limit."""
    min: float | None = None
    max: float | None = None
    start: float | None = None
    """For a limit on change: the baseline's value at the first failure, from which `min` and `max` count."""


class Check(Result):
    name: str
    status: Status
    metric: str
    limit: str
    """In words: "at least 0.750"."""
    measured: Estimate | None = None
    detail: str
    """A sentence: what was found, or why nothing could be."""
    is_close: bool = False
    """It passed, but the value's interval reaches past the limit."""
    waiver_reason: str | None = None
    waiver_expires: date | None = None
    waiver_terms: WaiverTerms | None = None
    is_amber: bool = False
    """It passed, but lies between the warning level and the limit."""
    amber_band: str | None = None
    """In words: "below 0.45"."""
    scope: str | None = None
    """As in the config. Release 0.2.0 did not record it."""

    @property
    def shown_status(self) -> ShownStatus:
        """For people. Programs read `status`, to which amber is a pass."""
        return "amber" if self.is_amber else self.status

    @property
    def named_detail(self) -> str:
        """The detail for a place where the name does not stand beside it."""
        return self.detail if self.detail.startswith(self.name) else f"{self.name}. {self.detail}"


class Finding(Result):
    code: str
    severity: Severity
    subject: str
    """With `code`, it identifies the finding from run to run."""
    title: str
    detail: str
    next_step: str


class Doubt(Result):
    """A finding that the data can neither establish nor rule out."""

    code: str
    subject: str = ""
    text: str


class Run(Result):
    """Which model was audited, on which data, and when."""

    schema_version: Literal[1] = 1
    id: str
    title: str
    provenance: Provenance
    model: ModelInfo
    outcome: Outcome
    data: DataInfo
    reference: DataInfo | None = None
    features: list[Feature]
    level_names: dict[str, dict[str, str]] = {}
    """The author's names for codes: by column, and then by the label of the level or group."""
    class_names: dict[str, str] = {}

    def feature(self, name: str) -> Feature:
        return next(feature for feature in self.features if feature.name == name)
