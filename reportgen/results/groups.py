"""How the model treats each group."""

from typing import Literal

from reportgen.results.base import Estimate, Result

Gap = Literal["disparity", "weaker", "overpredicted", "underpredicted", "false_positives", "false_negatives"]


class Group(Result):
    levels: list[str]
    """One for each of the breakdown's columns."""
    rows: int
    """Those that were scored."""
    rows_unscored: int = 0
    """Further rows, which the model cannot score."""
    rows_unlabelled: int = 0
    """Those that were scored, but have no outcome although there is a target."""
    rows_pooled: int = 0
    """Those of groups too small to judge, which joined it so that subtraction cannot reveal them."""
    withheld: list[str] = []
    """Metrics that were measured but have no value here, since subtraction would reveal a few rows."""
    sufficient: bool
    metrics: dict[str, Estimate]
    disparity: Estimate | None = None
    """Its rate of the favourable outcome over the reference group's."""
    flags: list[Gap] = []
    """Gaps that are both large and beyond chance."""
    unconfirmed: list[Gap] = []
    """Gaps that are large, but may be chance."""
    decision_shares: dict[str, float] = {}
    """Multiclass: the share of its rows given each class."""


class Breakdown(Result):
    """The groups of one column, or of two crossed."""

    columns: list[str]
    labels: list[str]
    groups: list[Group]
    reference: list[str] | None = None
    """The levels of the group that disparity is measured against."""
    reference_declared: bool = False
    selected_class: str | None = None
    """The class whose share of decisions is the selection rate."""
    levels_left_out: int = 0
    """Levels large enough to judge that were pooled as `other`, because there are too many."""
