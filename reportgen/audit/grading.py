"""From scores to rating grades, by the config's cuts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.common.errors import ConfigError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.results import ModelInfo, Outcome


@dataclass(frozen=True, eq=False)
class CutScale:
    """Grades as ranges of the score, from the best to the worst."""

    names: list[str]
    rates: list[float] | None
    cuts: Floats  # ascending, on the score as the author knows it
    is_negated: bool  # the predictions are minus that score
    high_is_best: bool

    def grade(self, predictions: Floats) -> NDArray[np.intp]:
        """The position in `names` of each of a binary model's predictions."""
        scores = -predictions if self.is_negated else predictions
        # 1 - 0.9 is on the cut 0.1, and so is 0.7 in single precision on the cut 0.7.
        bands = np.searchsorted(self.cuts - 1e-12 * np.abs(self.cuts), scores, side="right")
        bands += scores == np.append(self.cuts, np.nan).astype(np.float32)[bands]
        return len(self.cuts) - bands if self.high_is_best else bands

    @property
    def ranges(self) -> list[tuple[float | None, float | None]]:
        """The score from which each grade starts, and the one that it stays below."""
        cuts = self.cuts.tolist()
        ascending = list(zip([None, *cuts], [*cuts, None], strict=True))
        return ascending[::-1] if self.high_is_best else ascending


def event_class(model: ModelInfo, outcome: Outcome) -> str:
    """What grades count: the positive class, unless that is the one that people want."""
    positive = str(model.outputs[0])
    if outcome.favourable != positive:
        return positive
    return next(name for name in model.classes if name != positive)


def cut_scale(config: Config, model: ModelInfo, outcome: Outcome) -> CutScale | None:
    """None unless the grades come from cuts. Refuses grades that do not fit the model."""
    grades = config.grades
    if grades and model.task != "binary":
        raise ConfigError(
            f"`grades` is for a model of two classes, but this is a {model.task} model. Remove the key; to "
            "compare results across a column of grades, list it under `groups`."
        )
    if grades is None or grades.cuts is None:
        return None
    cuts = _inner_cuts(grades.cuts, model)
    names, rates = grades.names, grades.master_scale
    for key, listed in (("order", grades.order), ("rates", rates)):
        if listed and len(listed) != len(cuts) + 1:
            raise ConfigError(
                f"`grades.cuts` makes {len(cuts) + 1} grades, but `grades.{key}` has {len(listed)}. Give "
                "only the scores at which two grades meet: one fewer than there are grades."
            )
    is_negated = model.is_negated
    high_is_best = is_negated == (event_class(model, outcome) == model.outputs[0])
    cuts_start_worst = len(cuts) > 1 and (cuts[0] < cuts[1]) == high_is_best
    if rates[0] > rates[-1] if rates else cuts_start_worst and _are_falling_letters(names or []):
        names, rates = names and names[::-1], rates and rates[::-1]
    numbers = [str(number) for number in range(1, len(cuts) + 2)]
    return CutScale(names or numbers, rates, np.sort(cuts), is_negated, high_is_best)


def _inner_cuts(cuts: list[float], model: ModelInfo) -> list[float]:
    if model.scale != "probability":
        return cuts
    inner = [cut for cut in cuts if cut not in (0, 1)]  # a master scale is often written with its ends
    if not inner or not all(0 < cut < 1 for cut in inner):
        raise ConfigError(
            "`grades.cuts` must lie between 0 and 1, since the model gives probabilities. Write 5% or 0.05."
        )
    return inner


def _are_falling_letters(names: list[str]) -> bool:
    """C, B, A runs from the worst, whatever the rule says."""
    return all(len(name) == 1 and name.isalpha() for name in names) and names == sorted(names, reverse=True)
