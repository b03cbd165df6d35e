"""How the model treats each group, and where it is weakest."""

from typing import Literal

from reportgen.common.metrics import GROUP_METRICS
from reportgen.results import Estimate, Result, Task

Flag = Literal["disparity", "weaker", "overpredicted", "underpredicted", "false_positives", "false_negatives"]

Unknown = Literal[
    "cannot be scored", "too few scored", "too few rows", "no outcomes", "too few outcomes", "withheld"
]


class Group(Result):
    levels: list[str]
    """One for each of the breakdown's columns."""
    names: list[str] = []
    """The same in the author's words, if any of them is a code with a name."""
    rows: int
    """Those that were scored."""
    rows_unscored: int = 0
    """Further rows, which the model cannot score."""
    rows_unlabelled: int = 0
    """Those that were scored, but lack an outcome that is due."""
    rows_awaited: int = 0
    """Those that were scored, and whose outcomes are not in yet."""
    rows_pooled: int = 0
    """Those of groups too small to judge, which joined it so that subtraction cannot reveal them."""
    withheld: list[str] = []
    """Metrics that have no value despite enough rows, since subtraction would reveal a few rows."""
    sufficient: bool
    metrics: dict[str, Estimate]
    disparity: Estimate | None = None
    """Its rate of the favourable outcome over the reference group's."""
    flags: list[Flag] = []
    """Differences that are both large and beyond chance."""
    unconfirmed: list[Flag] = []
    """Differences that are large, but may be chance."""
    decision_shares: dict[str, float] = {}
    """Multiclass: the share of its rows given each class."""

    @property
    def is_notable(self) -> bool:
        """Whether a shortened list must still show it."""
        return bool(self.flags) or self.rows_unscored > self.rows

    def why_unknown(self, metric: str | None = None) -> Unknown:
        """Why this metric has no value; without one, why the group is not `sufficient`."""
        if not self.rows:
            return "cannot be scored"
        if not self.sufficient:
            return "too few scored" if self.rows_unscored > self.rows else "too few rows"
        if metric in self.withheld:
            return "withheld"
        if metric == "disparity":
            return "too few rows"  # of the reference
        if (without := self.rows_unlabelled + self.rows_awaited) == self.rows:
            return "no outcomes"
        return "too few outcomes" if without > self.rows / 2 else "too few rows"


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
    ordered: bool = False
    """Its groups are steps on a scale, such as months, grades or bands."""
    follows_score: bool = False
    """A column is bands of the model's own score, so selection and error rates differ by construction."""
    checked: list[str] = []
    """The metrics that `worst_group` checks limit in these groups."""

    @property
    def subject(self) -> str:
        """Its name in a finding."""
        return " × ".join(self.columns)

    def describe(self, group: Group, *, named: bool = True) -> str:
        """Follows "where": "sex is female and age is 25 to 34". Without names it identifies the group."""
        if group.levels == ["other"] * 2:
            return f"{' and '.join(self.labels)} are in one of the rarer combinations"
        levels = (named and group.names) or group.levels
        return " and ".join(f"{label} is {level}" for label, level in zip(self.labels, levels, strict=True))

    def telling_metrics(self, task: Task) -> list[str]:
        """Those that say most about its groups, in order. Bands of the score are judged by calibration."""
        first = ("mean_prediction", "mean_observed", "bias") if self.follows_score else ()
        return list(dict.fromkeys((*first, *GROUP_METRICS[task])))


class Condition(Result):
    feature: str
    text: str
    """Follows the feature's label: "is rent", "is below 25"."""
    named: str | None = None
    """The same with the author's names for codes."""

    @property
    def words(self) -> str:
        return self.named or self.text


class WeakSpot(Result):
    """A segment with a higher loss. Its numbers come from rows that the search did not see."""

    conditions: list[Condition]
    metric: str
    inside: Estimate
    outside: Estimate
    share: float
    predicted: float | None = None
    """Where the fault is the rate of a rare event: the mean prediction, against `inside`."""
    output: str | None = None

    @property
    def features(self) -> set[str]:
        return {condition.feature for condition in self.conditions}

    @property
    def subject(self) -> str:
        """Its name in a finding: its inputs alone, since its borders move a little from run to run."""
        return " × ".join(sorted(self.features))


class WeakSpotSearch(Result):
    searched_rows: int
    confirming_rows: int
    spots: list[WeakSpot]


class Fields(Result):
    groups: list[Breakdown] = []
    weak_spots: WeakSpotSearch | None = None

    def single_groups(self) -> list[Breakdown]:
        """The breakdowns that are no crossings."""
        return [breakdown for breakdown in self.groups if len(breakdown.columns) == 1]
