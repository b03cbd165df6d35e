"""Whether the data has moved from the reference."""

from typing import Literal

from reportgen.results import Bin, Estimate, Result


class Surge(Result):
    """Rows of a kind that has become far commoner, beyond chance. They are counted without weights."""

    kind: Literal["gaps", "stuck", "outlying", "dead"]
    """Missing values, one single value, or values far outside the reference's range. For `dead` it is the
    other way round: rows that differ from the commonest value have become far rarer."""
    rows: int
    reference_share: float
    value: str | None = None
    """What the rows are stuck at, unless the input is redacted."""


class Shift(Result):
    """One column's, or the score's, change against the reference."""

    feature: str | None
    """None for the score."""
    output: str | None = None
    psi: Estimate
    noise: float
    """The PSI that sampling alone would give on average."""
    status: Literal["stable", "moderate", "large", "insufficient", "not_judged"]
    importance_share: float | None = None
    reference_importance_share: float | None = None
    bins: list[Bin]
    reference_shares: list[float]
    shares: list[float]
    new_levels: list[str] = []
    new_level_rows: int = 0
    new_gap_rows: int = 0
    """Rows that lack a value, where the reference always had one."""
    flags: list[Literal["shifted", "new_levels", "new_gaps"]] = []
    """What is beyond chance. A shift may be so and still be small: see `status`."""
    surges: list[Surge] = []
    approximate: bool = False
    """Values that differ only by rounding or by a slight move were counted as the same."""
    fewest_rows: float = 0.0
    """The independent rows that this column is worth on the smaller side."""

    @property
    def has_shifted(self) -> bool:
        return self.status in ("moderate", "large")

    @property
    def reliance(self) -> float | None:
        """The larger share of importance. An input that has gone dead has none left in the data."""
        known = [
            share for share in (self.importance_share, self.reference_importance_share) if share is not None
        ]
        return max(known, default=None)


class Drift(Result):
    inputs: list[Shift]
    """Most important first."""
    scores: list[Shift]
    reference_out_of_sample: bool
    overlapping_rows: int
    """Rows that also occur in the reference."""
    chance_overlap: float = 0.0
    """The share of rows that would do so by coincidence."""
    overlap_beyond_chance: bool = False
    fewest_rows: float = 0.0
    """The effective rows of the smaller side."""


class Fields(Result):
    drift: Drift | None = None
