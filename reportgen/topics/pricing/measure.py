"""Actual over expected in each band of each factor, and the double lift."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.level_order import natural_order
from reportgen.audit.rules import Meter, Update
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.common.metrics import PRICED
from reportgen.core.arrays import Floats
from reportgen.results import Bin, Estimate
from reportgen.stats.bins import Codes, binned, is_ordered, members
from reportgen.stats.privacy import people
from reportgen.stats.scored import Scored
from reportgen.stats.weighted import product, total
from reportgen.topics.pricing.result import DoubleLiftBand, Factor, FactorBand, Pricing, Totals

RANGES, LEVELS, BAND_ROWS = 10, 30, 20


class PricingMeter(Meter):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        scored, self._factors = evidence.scored, list[Factor]()
        self._scored = scored if scored and _is_priced(scored) else None
        if self._scored:
            self._level = self._scored.mean_observed() / self._scored.mean_prediction()
            self._dispersion = self._pooled_dispersion(self._scored)

    def _variances(self, part: Scored) -> Floats:
        """Of each row's weighted outcome, up to a factor."""
        variances = product(part.predicted**part.power, part.exposure)
        assert variances is not None
        return variances if part.weights is None else variances * np.square(part.weights)

    def _pooled_dispersion(self, scored: Scored) -> float:
        errors = product(scored.observed - self._level * scored.expected(), scored.weights)
        assert errors is not None
        return float(np.square(errors).sum() / self._variances(scored).sum())

    def _ratio(self, part: Scored) -> Estimate:
        """A band that happens to lack large amounts shows too low a ratio and too little scatter at once.

        So its interval reaches at least as high as the scatter of all rows would make it.
        """
        own = part.actual_to_expected()
        variance = self._dispersion * float(self._variances(part).sum())
        if part.counts or own.value is None or own.high is None or not variance > 0 or not self._level > 0:
            return own
        claims = (
            self._level * total(part.expected(), part.weights)
        ) ** 2 / variance  # if all were of one size
        high = self._level * special.gammaincinv(claims * own.value / self._level + 1, 0.975) / claims
        return own.model_copy(update={"high": max(own.high, float(high))})

    def _totals(self, part: Scored, ratio: Estimate | None = None) -> dict[str, Any]:
        unit = self.evidence.weight_unit
        return {
            "rows": len(part),
            "exposure": unit * part.amount(),
            "actual": unit * total(part.observed, part.weights),
            "expected": unit * total(part.expected(), part.weights),
            "ratio": ratio or self._ratio(part),
        }

    def _bands(self, values: pd.Series | Floats, scored: Scored, most: int) -> tuple[list[Bin], Codes]:
        """Of about equal exposure."""
        smallest = BAND_ROWS * len(scored) // people(scored)
        binning, codes = binned(
            values, product(scored.weights, scored.exposure), most=most, smallest=smallest
        )
        return binning.bins, codes

    def _usable(self, codes: Codes) -> Iterator[tuple[int, NDArray[np.intp]]]:
        usable = np.flatnonzero(self.evidence.published.usable_rows(codes))
        return ((code, usable[rows]) for code, rows in members(codes[usable]))

    def add(self, column: Column) -> None:
        if (scored := self._scored) is None:
            return
        bins, codes = self._bands(column.labelled, scored, RANGES if is_ordered(column.labelled) else LEVELS)
        bands = [
            FactorBand(bin=bins[code], **self._totals(scored[rows])) for code, rows in self._usable(codes)
        ]
        levels = [band for band in bands if band.bin.kind == "level"]
        if not is_ordered(column.labelled):
            order = natural_order([band.bin.label for band in levels])
            bands = [levels[at] for at in order] + [band for band in bands if band.bin.kind != "level"]
        if len(bands) > 1:
            self._factors.append(
                Factor(feature=column.name, label=self.evidence.label(column.name), bands=bands)
            )

    def finish(self) -> Update:
        if (scored := self._scored) is None:
            return {}
        overall = Totals(**self._totals(scored, scored.actual_to_expected()))
        return {
            "pricing": Pricing(overall=overall, factors=self._factors, double_lift=self._double_lift(scored))
        }

    def _double_lift(self, scored: Scored) -> list[DoubleLiftBand]:
        challenger, table = self.evidence.challenger, self.evidence.table
        if challenger is None:
            return []
        own = np.full(len(table.dataset), np.nan)
        own[challenger.has_score] = challenger.predictions[:, 0]
        other = replace(scored, predicted=own[table.has_score][self.evidence.labelled])
        bins, codes = self._bands(other.predicted / scored.predicted, scored, RANGES)
        bands = [
            DoubleLiftBand(
                challenger_expected=self.evidence.weight_unit
                * total(other[rows].expected(), other[rows].weights),
                **self._totals(scored[rows]),
            )
            for code, rows in self._usable(codes)
            if bins[code].kind != "missing"
        ]
        return bands if len(bands) > 1 else []


def _is_priced(scored: Scored) -> bool:
    if scored.family not in PRICED or people(scored) < SMALLEST_SHOWN:
        return False
    return bool(scored.predicted.min() > 0 and scored.observed.min() >= 0)
