"""How a second model compares with the champion. Every difference is challenger minus champion."""

from typing import Literal

from reportgen.common.metrics import METRICS
from reportgen.results import Estimate, Feature, ModelInfo, Result, Value
from reportgen.topics.performance.result import Calibration, Curve

Side = Literal["champion", "challenger"]


class PairedMetric(Result):
    champion: float | None
    challenger: float | None
    difference: Estimate
    """It has no interval where too few rows, or too few of one class, stand behind it."""


class PairedGroup(Result):
    levels: list[str]
    rows: int
    metrics: dict[str, PairedMetric] = {}
    """Empty if the group is too small, or its figures would reveal a few rows."""
    decided_differently: Estimate | None = None


class PairedBreakdown(Result):
    columns: list[str]
    labels: list[str]
    groups: list[PairedGroup]


class Swap(Result):
    """The rows that get one decision from the champion, and that or another from the challenger."""

    champion_class: str
    challenger_class: str
    rows: int
    share: float | None
    """Of the weight of all rows. None if they are very few."""
    observed: Estimate | None = None
    """For two classes: the share that turned out to be of the positive one."""
    champion_right: Estimate | None = None
    challenger_right: Estimate | None = None


class PairedDriver(Result):
    """An input's share of each model's importance. None if that model does not read it."""

    feature: str
    label: str
    champion: float | None
    challenger: float | None

    @property
    def difference(self) -> float:
        return (self.challenger or 0.0) - (self.champion or 0.0)


class PairedCurve(Result):
    """Both models' partial dependence, on the same rows."""

    feature: str
    output: str | None
    ordered: bool
    grid: list[Value]
    champion: list[float]
    challenger: list[float]
    rows: int
    disagreement: float
    """How far the difference between the curves lies from its mean, on average over the rows."""


class Challenger(Result):
    model: ModelInfo
    features: list[Feature]
    rows: int
    """Those that both models can score."""
    rows_champion_only: int = 0
    rows_challenger_only: int = 0
    rows_measured: int = 0
    """Of `rows`, those with an outcome that the metrics rest on."""
    rows_held_back: int = 0
    """Left out as well, so that the champion's other figures less these reveal no few rows."""
    notes: list[str] = []
    """On the rows that it cannot score."""
    ranking_only: bool = False
    """The two models' scores are on different scales."""
    headline: list[str] = []
    metrics: dict[str, PairedMetric] = {}
    groups: list[PairedBreakdown] = []
    decided_differently: Estimate | None = None
    swaps: list[Swap] = []
    roc: dict[Side, Curve] = {}
    calibration: dict[Side, Calibration] = {}
    drivers: list[PairedDriver] = []
    """The largest difference first."""
    curves: list[PairedCurve] = []
    """The largest disagreement first."""
    not_explained: str | None = None
    """Why there are no drivers or no curves."""
    predictions: int = 0
    """Those that drivers and curves asked of the two models."""

    @property
    def rows_unpaired(self) -> int:
        return self.rows_champion_only + self.rows_challenger_only


def winner(name: str, metric: PairedMetric) -> Side | None:
    """The better model, if the interval leaves out zero and the metric has a direction."""
    low, high, better = metric.difference.low, metric.difference.high, METRICS[name].better
    if low is None or high is None or low <= 0 <= high or better is None:
        return None
    return "challenger" if (low > 0) == (better == "higher") else "champion"


class Fields(Result):
    challenger: Challenger | None = None
