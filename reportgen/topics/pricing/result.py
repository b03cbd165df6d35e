"""Actual against expected, by factor and by how far two models differ. Totals are weighted."""

from reportgen.results import Bin, Estimate, Result


class Totals(Result):
    rows: int
    exposure: float
    """Without an exposure, the weight; without that, the rows."""
    actual: float
    expected: float
    ratio: Estimate

    @property
    def is_off(self) -> bool:
        """The interval of actual over expected leaves out 1."""
        return (
            self.ratio.low is not None
            and self.ratio.high is not None
            and not self.ratio.low <= 1 <= self.ratio.high
        )


class FactorBand(Totals):
    bin: Bin


class Factor(Result):
    """An input or a group column."""

    feature: str
    label: str
    bands: list[FactorBand]


class DoubleLiftBand(Totals):
    """Rows with a like ratio of the challenger's prediction to the champion's."""

    challenger_expected: float


class Pricing(Result):
    overall: Totals
    factors: list[Factor]
    double_lift: list[DoubleLiftBand] = []
    """From where the challenger is cheapest to where it is dearest."""


class Fields(Result):
    pricing: Pricing | None = None
