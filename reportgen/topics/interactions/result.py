"""How pairs of inputs act together."""

from typing import ClassVar

from reportgen.results import Result, Scale, Value


class PairStrength(Result):
    features: tuple[str, str]
    h: float
    """Friedman's H, unnormalised: the root mean square of what the two do only together."""
    h_squared: float
    """The share of their joint effect's variance that is interaction."""


class PairRanking(Result):
    scale: Scale
    rows: int
    pairs_ranked: int
    pairs_possible: int
    strongest: list[PairStrength]


class Interaction(Result):
    """Two-way partial dependence, on the scale of the predictions."""

    features: tuple[str, str]
    output: str | None
    grids: tuple[list[Value], list[Value]]
    mean: list[list[float]]
    """mean[i][j] is at grids[0][i] and grids[1][j]."""
    supported: list[list[bool]]
    """Whether any row of the data lies near the cell."""
    ordered: tuple[bool, bool]
    rows: int
    strength: PairStrength


class Fields(Result):
    topic: ClassVar[str] = "interactions"

    pair_ranking: PairRanking | None = None
    interactions: list[Interaction] = []
