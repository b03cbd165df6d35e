"""What the data holds."""

from reportgen.common import wording
from reportgen.results import Estimate, Result, Run


class ColumnProfile(Result):
    feature: str
    missing: int
    infinite: int = 0
    distinct: int
    percentiles: tuple[float, float, float] | tuple[str, str, str] | None = None
    """5th, 50th and 95th of the finite values: the extremes belong to single rows."""
    covered: float = 0.9
    """The share between the outer two. It is less where they were moved in, to keep five people beyond."""
    top_levels: dict[str, float] = {}
    """The share of each of the most frequent levels."""


class Profile(Result):
    columns: list[ColumnProfile]
    duplicate_rows: int
    class_shares: dict[str, float] = {}
    target_mean: float | None = None
    """Per unit of any exposure."""
    predicted: dict[str, Estimate] = {}
    """What needs no target, over all rows: `selection_rate` and `mean_prediction`."""
    selection: str | None = None
    """Completes "the selection rate is the share of rows ...": "classed as good"."""
    decision_shares: dict[str, float] = {}
    """The share of rows given each class."""


class Fields(Run):
    profile: Profile | None = None

    def codes_and_years(self) -> frozenset[str]:
        """The inputs whose numbers are no amounts, and so are written without thousands separators."""
        columns = self.profile.columns if self.profile else []
        years = {column.feature for column in columns if wording.are_years(column.percentiles or ())}
        return frozenset(years | {feature.name for feature in self.features if feature.kind == "categorical"})
