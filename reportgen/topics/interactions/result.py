"""How pairs of inputs act together."""

from typing import Self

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

    def upright(self) -> Self:
        """With the feature that runs across first. The longer list of levels runs down the side."""
        first, second = (
            0 if ordered else len(grid) for grid, ordered in zip(self.grids, self.ordered, strict=True)
        )
        if first <= second:
            return self
        swapped = {part: getattr(self, part)[::-1] for part in ("features", "grids", "ordered")}
        turned = {
            part: [*map(list, zip(*getattr(self, part), strict=True))] for part in ("mean", "supported")
        }
        return self.model_copy(update=swapped | turned)


class Fields(Result):
    pair_ranking: PairRanking | None = None
    interactions: list[Interaction] = []
