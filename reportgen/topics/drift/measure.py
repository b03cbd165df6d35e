"""How far the inputs and the score have moved from the reference, and how many rows the two share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.rules import Meter, Update
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.results import Bin
from reportgen.stats.bin_labels import UNSEEN
from reportgen.stats.bins import is_ordered
from reportgen.stats.drift.alignment import aligned
from reportgen.stats.drift.bins import Levels, Sizes, Sorted, by_direction, by_level, by_range
from reportgen.stats.drift.index import Indices, can_rule_out
from reportgen.stats.drift.sides import Side
from reportgen.stats.significance import ALPHA, holm, p_higher_share, trials_of_shares
from reportgen.stats.weighted import effective_rows, shares
from reportgen.topics.drift.result import Drift, Shift, Surge
from reportgen.topics.drift.surges import new_levels, p_concentrated, surges

NO_SCORE = "no score"


@dataclass(frozen=True)
class _Measured:
    shift: Shift
    p_values: dict[str, float]  # by flag
    surges: list[tuple[Surge, float]] = field(default_factory=list)


class DriftMeter(Meter):
    """It keeps only the shares of each input's bins. Rows without a score count too."""

    def __init__(self, evidence: Evidence, reference: Table) -> None:
        super().__init__(evidence)
        self.table, self.reference, self.config = evidence.table, reference, evidence.config
        self._datasets = (reference.dataset, self.table.dataset)
        self._sizes = Sizes(
            rows=min(effective_rows(len(each), each.weights) for each in self._datasets),
            entities=min(effective_rows(len(each), each.weights, each.entities) for each in self._datasets),
        )
        self._inputs: list[_Measured] = []

    def add(self, column: Column) -> None:
        before, after = self._sides(self.reference.dataset.column(column.name), column.all_rows)
        update: dict[str, Any] = {"feature": column.name}
        p_values = {}
        if is_ordered(before.column) and is_ordered(after.column):
            before, after, update["approximate"] = aligned(before, after, is_score=False)
            shift, p_value = _compare(by_range(before, after, self._sizes), before, after)
        else:
            levels = Levels.of(before, after)
            found = by_level(before, after, levels, self._sizes)
            shift, p_value = _compare(found, before, after)
            if split := by_direction(found, before, after, levels):
                # The rows of one level share their direction, so the split bins' test cannot stand alone.
                shift, p_split = _compare(split[0], before, after)
                p_value = min(p_value, max(p_split, split[1]))
            update["new_levels"], update["new_level_rows"], p_values["new_levels"] = new_levels(
                before, after, levels
            )
        if after.column.hasnans and not before.column.hasnans:
            missing = after.column.isna().to_numpy()
            update["new_gap_rows"] = int(missing.sum())
            p_values["new_gaps"] = p_concentrated(after.holders(missing), 0, before, after)
        self._inputs.append(
            _Measured(
                shift.model_copy(update=update), {"shifted": p_value, **p_values}, list(surges(before, after))
            )
        )

    def finish(self) -> Update:
        results = self.evidence.results
        now, then = results.importance_shares(), results.reference_importance_shares()
        inputs = []
        for shift in self._judge(self._inputs):
            name = str(shift.feature)
            importance = {"importance_share": now.get(name), "reference_importance_share": then.get(name)}
            shown = _redacted(shift) if self.config.is_redacted(name) else shift
            inputs.append(shown.model_copy(update=importance))
        scores = self._judge([self._score(at, output) for at, output in enumerate(results.model.outputs)])
        # A model's scores on its own training rows differ from those on any other rows.
        out_of_sample = bool(self.config.data.reference and self.config.data.reference.out_of_sample)
        withheld = {} if out_of_sample else {"status": "not_judged", "flags": []}
        overlapping, by_chance, is_clear = overlap(self.table.dataset, self.reference.dataset)
        drift = Drift(
            inputs=sorted(inputs, key=lambda shift: -(shift.reliance or 0.0)),
            scores=[shift.model_copy(update=withheld) for shift in scores],
            reference_out_of_sample=out_of_sample,
            overlapping_rows=overlapping,
            chance_overlap=by_chance,
            overlap_beyond_chance=is_clear,
            fewest_rows=self._sizes.entities,
        )
        return {"drift": drift}

    def _sides(self, *columns: pd.Series) -> list[Side]:
        pairs = zip(columns, self._datasets, strict=True)
        return [Side(column, dataset.weights, dataset.entities) for column, dataset in pairs]

    def _score(self, at: int, output: str | None) -> _Measured:
        columns = [pd.Series(table.on_every_row(at), copy=False) for table in (self.reference, self.table)]
        before, after, approximate = aligned(*self._sides(*columns), is_score=True)
        shift, p_value = _compare(by_range(before, after, self._sizes), before, after)
        bins = [Bin(kind="missing", label=NO_SCORE) if bin.kind == "missing" else bin for bin in shift.bins]
        update = {"output": output, "approximate": approximate, "bins": self.evidence.score_bins(bins)}
        return _Measured(shift.model_copy(update=update), {"shifted": p_value})

    def _judge(self, measured: list[_Measured]) -> list[Shift]:
        p_values = [p for each in measured for p in (*each.p_values.values(), *(p for _, p in each.surges))]
        significant = iter(holm(p_values))
        judged = []
        for each in measured:
            flags = [flag for flag in each.p_values if next(significant)]
            clear = [surge for surge, _ in each.surges if next(significant)]
            status = self._status(each.shift, is_clear="shifted" in flags)
            judged.append(each.shift.model_copy(update={"flags": flags, "status": status, "surges": clear}))
        return judged

    def _status(self, shift: Shift, *, is_clear: bool) -> str:
        value, fewest, thresholds = shift.psi.value or 0.0, shift.fewest_rows, self.config.thresholds
        if value < thresholds.drift:
            return "stable" if can_rule_out(shift.psi, fewest, thresholds.drift) else "insufficient"
        if not is_clear or fewest < thresholds.group_rows:
            return "insufficient"
        return "large" if value >= thresholds.large_drift else "moderate"


def _compare(found: Sorted, before: Side, after: Side) -> tuple[Shift, float]:
    """The shift, not yet judged, and the chance that sampling would give it."""
    sides = ((found.before, before), (found.after, after))
    old, new = (shares(codes, side.weights, len(found.bins)) for codes, side in sides)
    m, n = (trials_of_shares(codes, side.weights, side.entities) for codes, side in sides)
    used = np.flatnonzero(old + new)
    index = Indices.of(old, new, m, n)
    shift = Shift(
        feature=None,
        psi=index.estimate(0, len(after)),
        noise=float(index.noise[0]),
        status="insufficient",
        bins=[found.bins[code] for code in used],
        reference_shares=old[used].tolist(),
        shares=new[used].tolist(),
        fewest_rows=min(m, n),
    )
    return shift, float(index.p_values[0])


def _redacted(shift: Shift) -> Shift:
    """Without the values that are new, as in the notes on the data. The numbers stay the same."""
    numbers = iter(range(1, len(shift.bins) + 1))
    bins = [
        Bin(kind="unseen", label=f"{UNSEEN} {next(numbers)}") if bin.kind == "level" and not share else bin
        for bin, share in zip(shift.bins, shift.reference_shares, strict=True)
    ]
    hidden = [surge.model_copy(update={"value": None}) for surge in shift.surges]
    return shift.model_copy(update={"bins": bins, "new_levels": [], "surges": hidden})


def overlap(data: Dataset, reference: Dataset) -> tuple[int, float, bool]:
    """Rows whose inputs also occur in the reference, the share that would by chance, and if they are more.

    A fresh row matches the reference as often as a row of the reference matches another entity in it.
    """
    before, after = (Side(pd.Series(each.fingerprints), None, each.entities) for each in (reference, data))
    codes, distinct = pd.factorize(before.column)
    matches = int(after.column.isin(distinct).sum())
    chance = float((before.holders_by_code(codes, len(distinct))[codes] > 1).mean())
    # Coincidences come in pairs, which halves the rows that they rest on.
    p_value = p_higher_share((matches / len(after), after.holders() / 2), (chance, before.holders() / 2))
    return matches, chance, p_value <= ALPHA
