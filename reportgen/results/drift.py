"""Whether the data has moved from the reference."""

from typing import Literal

from reportgen.results.base import Bin, Estimate, Result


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
    bins: list[Bin]
    reference_shares: list[float]
    shares: list[float]
    new_levels: list[str] = []
    new_level_rows: int = 0
    new_gap_rows: int = 0
    """Rows that lack a value, where the reference always had one."""
    flags: list[Literal["shifted", "new_levels", "new_gaps"]] = []
    """What is beyond chance. A shift may be so and still be small: see `status`."""


class Drift(Result):
    inputs: list[Shift]
    """Most important first."""
    scores: list[Shift]
    reference_out_of_sample: bool
    overlapping_rows: int
    """Rows that also occur in the reference."""
    chance_overlap: float = 0.0
    """The share of rows that would do so by coincidence."""
    fewest_rows: float = 0.0
    """The effective rows of the smaller side."""
