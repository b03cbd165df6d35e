"""The whole config."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen.common import limits
from reportgen.common.metrics import GRADE_METRICS
from reportgen.common.period import period_key
from reportgen.config.analyses import (
    FeatureConfig,
    InteractionsConfig,
    OutcomeConfig,
    PdpConfig,
    SamplesConfig,
    ShapConfig,
)
from reportgen.config.base import FilePath, OneOrMore, Section, Text
from reportgen.config.checks import CheckConfig, Thresholds
from reportgen.config.grades import GradesConfig
from reportgen.config.groups import GroupConfig
from reportgen.config.model import ModelConfig
from reportgen.config.presentation import Declared, Framework, Theme
from reportgen.config.scenarios import Scenarios, check_scenario_exists
from reportgen.config.sources import DataConfig

DEFAULT_SECTIONS = 8


class Config(Section):
    """A model card's settings. Paths are relative to the file that gives them."""

    extends: str | None = None
    """A file of shared settings. Mappings are merged with it; lists and values replace its own."""
    id: Annotated[Text, Field(pattern=r"^\w[\w.\- ]*$", max_length=150)] | None = None
    """Names the card's output folder, and so its history. Default: this file's folder and stem."""
    title: Text | None = None
    """The card's title."""
    period: Annotated[Text, Field(pattern=r"\S", max_length=60)] | None = None
    """The time that the data covers, such as `2026-Q2`. Runs are ordered by it, digits as numbers."""
    baseline: FilePath | None = None
    """The run folder to compare with. Default: the newest accepted run of an earlier period."""
    model: ModelConfig
    """The trained model. A bare value is its `path`."""
    challenger: ModelConfig | None = None
    """A second model to compare with it on the same rows. It takes the keys of `model`."""
    data: DataConfig
    """The rows to audit it on. A bare value is their `path`."""
    outcome: OutcomeConfig = Field(default_factory=OutcomeConfig)
    """What is predicted."""
    features: Annotated[list[FeatureConfig], OneOrMore, Field(max_length=limits.INPUTS)] | None = None
    """The inputs that get their own section. Default: the eight most important."""
    labels: dict[Text, Text] = {}
    """Names in the card for any other columns."""
    codes: dict[Text, dict[Text, Annotated[Text, Field(pattern=r"\S", max_length=200)]]] = {}
    """Names in the card for the values of inputs, groups and the target: `SEX: {1: male, 2: female}`."""
    pdp: PdpConfig = Field(default_factory=PdpConfig)
    """Partial dependence."""
    interactions: InteractionsConfig = Field(default_factory=InteractionsConfig)
    """Two-way partial dependence."""
    shap: ShapConfig = Field(default_factory=ShapConfig)
    """SHAP values."""
    samples: SamplesConfig = Field(default_factory=SamplesConfig)
    """Single predictions to take apart."""
    groups: Annotated[list[GroupConfig], OneOrMore, Field(max_length=20)] = []
    """Columns to break performance down by."""
    grades: GradesConfig | None = None
    """Rating grades to back-test, from a column or from cuts on the score. A bare value is the `column`."""
    scenarios: Scenarios = []
    """Changes to the inputs of every row, under which to score the data again."""
    checks: list[CheckConfig] = []
    """Limits that decide the verdict and the exit code."""
    thresholds: Thresholds = Field(default_factory=Thresholds)
    """Cut-offs for findings."""
    redact: bool | Annotated[list[Text], OneOrMore] = Field(default=False, union_mode="left_to_right")
    """Keep single rows' values from being read or worked out: of all inputs, or of those listed."""
    card: Declared = Field(default_factory=Declared)
    """The author's statements, in Markdown."""
    review: FilePath | None = None
    """A file with a reviewer's conclusion, commentary and responses to findings."""
    frameworks: Annotated[list[Framework], OneOrMore] = []
    """Adds a table of where the card has evidence for each."""
    theme: Theme = Field(default_factory=Theme)
    """How the card looks."""
    engine: Literal["fast", "reference"] = "fast"
    """`reference` computes through PDPbox, scikit-learn and shap alone."""
    cross_check: bool = False
    """Recompute a sample with the reference engine and print the differences."""
    max_predictions: Annotated[int, Field(ge=10_000)] | None = None
    """The most predictions for explanations and stress. Default: by model size; 300,000 for a function."""
    jobs: Annotated[int, Field(ge=1, le=1024)] | None = None
    """The most threads to use. Default: one per core. Results do not depend on it."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Fixes every random choice."""

    @field_validator("period")
    @classmethod
    def _has_an_order(cls, period: str | None) -> str | None:
        period_key(period)
        return period

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        groups = [group.name for group in self.groups]
        for key, names in (
            ("features", [feature.name for feature in self.features or []]),
            ("groups", groups),
        ):
            for name, times in Counter(names).items():
                if times > 1:
                    raise ValueError(f"`{key}` lists {name!r} twice. Remove one")
        if self.model.column and self.scenarios:
            raise ValueError(
                "`scenarios` needs a model to score the changed rows, and `model.column` has none"
            )
        for first, second in self.interactions.pairs or []:
            if first == second:
                raise ValueError(f"`interactions.pairs` pairs {first!r} with itself. Name two features")
        for check in self.checks:
            if check.metric == "scenario_shift":
                check_scenario_exists(check.scenario, self.scenarios)
            if check.scope == "challenger" and self.challenger is None:
                raise ValueError(
                    "a check has `scope: challenger`, but there is none. Name it in `challenger`"
                )
            if check.metric in GRADE_METRICS and self.grades is None:
                raise ValueError(f"a check limits `{check.metric}`, which needs `grades`. Add them")
            if check.is_by_period and self.data.date is None:
                raise ValueError(
                    f"a check has `scope: {check.scope}`, which needs the rows' dates. Name their column in "
                    "`data.date`"
                )
            covered = check.waiver.covers if check.waiver and check.is_by_group else []
            for name in filter(None, (check.group, *covered)):
                if name not in groups:
                    raise ValueError(f"a check names the group {name!r}. Add it to `groups`")
        return self

    @property
    def threads(self) -> int:
        from joblib import cpu_count  # it honours a container's quota

        return self.jobs or int(cpu_count())

    @property
    def grade_column(self) -> str | None:
        return self.grades.column if self.grades else None

    def of_challenger(self, **keys: object) -> Self:
        """The config with the challenger, and these keys of it, in the model's place."""
        assert self.challenger is not None
        return self.model_copy(update={"model": self.challenger.model_copy(update=keys), "challenger": None})

    def featured(self, ranked: list[str]) -> list[str]:
        """The inputs that get their own section. `ranked` has them all, the most important first."""
        return ranked[:DEFAULT_SECTIONS] if self.features is None else [each.name for each in self.features]

    def is_redacted(self, feature: str) -> bool:
        return self.redact if isinstance(self.redact, bool) else feature in self.redact
