"""Inputs whose being missing goes with the outcome."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.audit.evidence import Evidence
from reportgen.common.wording import percent
from reportgen.stats import weighted
from reportgen.stats.intervals import share_and_trials
from reportgen.stats.significance import holm, p_higher_share
from reportgen.stats.weighted import effective_rows, pick, shares

FEWEST_ROWS = 30  # with and without a value
ODDS = 3.0  # the ratio from which it is worth a mention


@dataclass(frozen=True)
class Missingness:
    feature: str
    text: str  # how often it is missing, and the outcome there
    strength: float  # the ROC AUC of being missing
    p_value: float


class MissingnessTests:
    """Shown each input in turn. Rows without a score count too, since a missing value may be the cause."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.dataset, self.model = evidence, evidence.table.dataset, evidence.results.model
        self.tests = 0
        self.found: list[Missingness] = []
        self._outcomes: NDArray[np.int16] | None = None

    def add(self, feature: str, column: pd.Series) -> None:
        target = self.dataset.target
        if target is None or not column.hasnans:
            return
        labelled = ~np.isnan(target)
        missing = column.isna().to_numpy()[labelled]
        weights, entities = pick(self.dataset.weights, labelled), pick(self.dataset.entities, labelled)
        sides = [(rows, pick(weights, rows), pick(entities, rows)) for rows in (missing, ~missing)]
        if any(effective_rows(int(rows.sum()), own, who) < FEWEST_ROWS for rows, own, who in sides):
            return
        if self._outcomes is None:
            values: NDArray[Any] = target[labelled]
            if self.model.task == "regression":
                values = values > weighted.quantiles(values, 0.5, weights)
            self._outcomes = values.astype(np.int16)
        outcomes, classes = self._outcomes, max(len(self.model.classes), 2)
        if self.model.task == "multiclass":
            inside, outside = (np.sqrt(shares(outcomes[rows], own, classes)) for rows, own, _ in sides)
            position = int(np.argmax(np.abs(inside - outside)))
        else:
            position = self.model.classes.index(str(self.model.outputs[0])) if self.model.classes else 1
        self.tests += classes if classes > 2 else 1
        hits = outcomes == position
        rates = [share_and_trials(hits[rows], own, who) for rows, own, who in sides]
        (low, _), (high, _) = lower, higher = sorted(rates)
        if high == low or high * (1 - low) < ODDS * low * (1 - high):
            return
        among = [float(weighted.mean(missing[rows], pick(weights, rows))) for rows in (hits, ~hits)]
        share = float(weighted.mean(missing, weights))
        outcome = (
            f"“{self.evidence.names.of_class(self.model.classes[position])}”"
            if self.model.classes
            else "above the median"
        )
        text = (
            f"{self.evidence.label(feature)} is missing in {percent(share)} of rows. "
            f"The outcome is {outcome} for {percent(rates[0][0])} of those, against "
            f"{percent(rates[1][0])} of the rest."
        )
        strength = 0.5 + abs(among[0] - among[1]) / 2
        self.found.append(Missingness(feature, text, strength, 2 * p_higher_share(higher, lower)))

    def confirmed(self) -> list[Missingness]:
        """The strongest first."""
        clear = holm([each.p_value for each in self.found], tests=self.tests)
        return sorted(compress(self.found, clear), key=lambda each: -each.strength)
