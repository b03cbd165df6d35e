"""How many predictions a run's explanations and stress tests may ask for. No clock decides: reruns agree."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from reportgen.common.errors import ConfigError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.model import Internals, Model
from reportgen.core.table import Table
from reportgen.explain import cost

Analysis = Literal[
    "shap", "curves", "levels", "ranking", "surfaces", "directions", "reference", "periods", "cross_check"
]

OPAQUE = 300_000  # for a model of unknown cost, which may sit behind a network
_MOST, _SLOW_JOBS = 30_000_000, 10
_RAISES = {"exact": 10, "kernel": 4, "reference": 4}  # asking for a dearer method by name raises the default
_SHARE_OF_SLOW = 3  # a job that would be slow is cut to one part in this many of a slow one
_CHECKS = 4000  # kept back for the checks of SHAP's sums
NOISE_ROWS = 4000
_NOISE_PARTS = 25  # noise takes at most one part in this many
TRIAL_ROWS = 4  # on which each scenario is tried before the long work
# By default scenarios have a budget of their own: some passes over the data, or else this for a function.
_SCENARIO_PASSES, _OPAQUE_SCENARIOS = 5, 1_000_000
_WEIGHTS: dict[Analysis, int] = {
    "shap": 6,
    "curves": 5,
    "levels": 1,
    "ranking": 2,
    "surfaces": 3,
    "directions": 3,
    "reference": 1,
    "periods": 4,
    "cross_check": 2,
}


@dataclass(frozen=True)
class Allowance:
    """Predictions for one analysis."""

    usual: int  # spent on precision, or by a job that has to be cut
    most: int  # spent before any row is given up


@dataclass(frozen=True)
class Budget:
    """Each analysis has a fixed share, so that none depends on what another has spent."""

    total: int
    basis: Literal["set", "size", "opaque"]
    shares: dict[Analysis, int]
    raised: int
    work: int | None  # of a prediction, where that sets the pace; see `cost`
    noise: int
    scenarios: int
    held_back: int  # for what is asked after the stress tests

    @classmethod
    def of(
        cls, config: Config, table: Table, work: int | None, spent: int, *, has_reference: bool
    ) -> "Budget":
        """`work` is None for an opaque model. `spent` predictions have gone into checking the route."""
        raised = max(_RAISES.get(config.shap.method, 1), _RAISES.get(config.engine, 1))
        default = OPAQUE if work is None else min(_MOST, round_number(_SLOW_JOBS * cost.SLOW // work))
        total = config.max_predictions or default * raised
        asked = config.interactions
        has_pairs = asked.top if asked.pairs is None else asked.pairs
        runs = {
            "ranking": has_pairs,
            "surfaces": has_pairs,
            "directions": any(feature.monotone for feature in config.features or []),
            "reference": has_reference,
            "periods": config.data.date,
            "cross_check": config.cross_check,
        }
        parts = sum(weight for name, weight in _WEIGHTS.items() if runs.get(name, True))
        noise = 0 if table.decisions is None else min(NOISE_ROWS, total // _NOISE_PARTS)
        left, scenarios = max(0, total - spent - _CHECKS - noise), 0
        if config.max_predictions:
            scenarios = min(len(config.scenarios) * (len(table) + TRIAL_ROWS), left // 2)
            left -= scenarios
        elif config.scenarios:
            scenarios = max(_SCENARIO_PASSES * len(table), _OPAQUE_SCENARIOS if work is None else default)
            total += scenarios + len(config.scenarios) * TRIAL_ROWS
        shares = {name: int(left / parts * weight) for name, weight in _WEIGHTS.items()}
        stress = noise, scenarios, shares["periods"] if config.data.date else 0
        if config.max_predictions:
            return cls(total, "set", shares, raised, None, *stress)
        return cls(total, "opaque" if work is None else "size", shares, raised, work, *stress)

    def for_noise(self, spent: int) -> int:
        return max(1, min(self.noise, self.total - spent)) if self.basis == "set" else max(1, self.noise)

    def for_scenarios(self, spent: int) -> int:
        """Of a set budget they also get what the explanations left: all rows are better than a sample."""
        left = self.total - spent
        return (
            max(left - self.held_back, min(self.scenarios, left)) if self.basis == "set" else self.scenarios
        )

    def allowance(self, analysis: Analysis) -> Allowance:
        share = self.shares[analysis]
        slow = cost.SLOW // self.work if self.work else _SHARE_OF_SLOW * share
        return Allowance(min(share, slow // _SHARE_OF_SLOW), min(share, slow))

    def grants(self, rows: int | None) -> bool:
        """Whether a number of rows in the config holds whatever it costs. Only a set budget outranks it."""
        return bool(rows) and self.basis != "set"


def round_number(predictions: float) -> int:
    """
    >>> round_number(12_987), round_number(7)
    (13000, 7)
    """
    return int(float(f"{predictions:.2g}"))


class Metered:
    """A model that counts the rows that it is asked to score, and stops short of a limit."""

    def __init__(self, model: Model, limit: int | None) -> None:
        self._model, self._limit, self._lock = model, limit, threading.Lock()
        self.spent = 0
        self.predict, self.margins = self._counted(model.predict), self._counted(model.margins)

    def internals(self) -> Internals | None:
        internals = self._model.internals()
        return internals and replace(internals, margins=self._counted(internals.margins))

    def _counted(self, score: Callable[[Any], Floats]) -> Callable[[Any], Floats]:
        def counted(rows: Any) -> Floats:
            with self._lock:
                self.spent += len(rows)
                if self._limit is not None and self.spent > self._limit:
                    raise ConfigError(
                        f"`max_predictions` is {self._limit:,}, too few for the explanations that the config "
                        "asks for. Raise it, or ask for fewer `features`, `interactions`, `samples` or "
                        "`scenarios`, or a cheaper `shap.method`."
                    )
            return score(rows)

        return counted

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
