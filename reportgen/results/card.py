"""The root of the results: everything a card shows, as stored in card.json."""

from typing import Literal

from reportgen.common import wording
from reportgen.results.base import Result
from reportgen.results.comparison import Comparison
from reportgen.results.drift import Drift
from reportgen.results.explanations import (
    CrossCheck,
    Effect,
    Interaction,
    LevelRange,
    PairRanking,
    Route,
    Sample,
    ShapSummary,
)
from reportgen.results.groups import Breakdown
from reportgen.results.history import Lineage
from reportgen.results.model import ModelInfo
from reportgen.results.monotonicity import Monotonicity
from reportgen.results.performance import FeatureFit, Performance, WeakSpotSearch
from reportgen.results.profile import Profile
from reportgen.results.provenance import Provenance
from reportgen.results.subject import DataInfo, Feature, Outcome
from reportgen.results.verdict import Check, Doubt, Finding, Verdict


class Results(Result):
    """Everything that one run found."""

    schema_version: Literal[1] = 1
    id: str
    title: str
    provenance: Provenance
    declared: dict[str, str] = {}
    """The author's statements, in Markdown, by their key under `card`."""
    frameworks: list[str] = []
    model: ModelInfo
    outcome: Outcome
    data: DataInfo
    reference: DataInfo | None = None
    features: list[Feature]

    route: Route | None = None
    shap: list[ShapSummary] = []
    effects: list[Effect] = []
    level_ranges: list[LevelRange] = []
    pair_ranking: PairRanking | None = None
    interactions: list[Interaction] = []
    samples: list[Sample] = []
    cross_checks: list[CrossCheck] = []

    profile: Profile | None = None
    performance: Performance | None = None
    fits: list[FeatureFit] = []
    groups: list[Breakdown] = []
    weak_spots: WeakSpotSearch | None = None
    leaks_searched: bool = False
    drift: Drift | None = None
    monotonicity: list[Monotonicity] = []

    thresholds: dict[str, float] = {}
    """The cut-offs behind statuses and findings, by their key under `thresholds` in the config."""
    checks: list[Check] = []
    findings: list[Finding] = []
    """Most severe first."""
    doubts: list[Doubt] = []
    """Most pressing first."""
    change: Comparison | None = None
    lineage: Lineage | None = None
    not_tested: list[str] = []
    """A sentence for each analysis that was left out, with the reason."""

    @property
    def verdict(self) -> Verdict:
        if any(check.status in ("failed", "error") for check in self.checks):
            return "failed"
        return "passed" if any(check.status != "skipped" for check in self.checks) else "no_checks"

    def feature(self, name: str) -> Feature:
        return next(feature for feature in self.features if feature.name == name)

    def codes_and_years(self) -> frozenset[str]:
        """The inputs whose numbers are no amounts, and so are written without thousands separators."""
        columns = self.profile.columns if self.profile else []
        years = {column.feature for column in columns if wording.are_years(column.percentiles or ())}
        return frozenset(years | {feature.name for feature in self.features if feature.kind == "categorical"})

    def single_groups(self) -> list[Breakdown]:
        """The breakdowns that are no crossings."""
        return [breakdown for breakdown in self.groups if len(breakdown.columns) == 1]

    def importance_shares(self) -> dict[str, float]:
        return importance_shares(self.shap)

    def reference_importance_shares(self) -> dict[str, float]:
        """The same on the reference's rows. Empty if that was not measured."""
        return _shares([summary.reference_importance or {} for summary in self.shap])


def importance_shares(summaries: list[ShapSummary]) -> dict[str, float]:
    """Each input's share of the mean absolute SHAP values over all outputs, largest first."""
    return _shares([summary.importance for summary in summaries])


def _shares(by_output: list[dict[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for importances in by_output:
        for name, importance in importances.items():
            totals[name] = totals.get(name, 0.0) + importance
    whole = sum(totals.values()) or 1.0
    return {name: totals[name] / whole for name in sorted(totals, key=lambda name: -totals[name])}
