"""How predictions, decisions and grades move under each scenario."""

import numpy as np
import pandas as pd

from reportgen.audit.evidence import Evidence
from reportgen.audit.grading import cut_scale
from reportgen.audit.predictions import stand_out
from reportgen.common import limits, progress
from reportgen.core.arrays import Floats, Mask
from reportgen.core.table import Table
from reportgen.explain.route import Route
from reportgen.explain.rows import raw_values
from reportgen.results import Estimate
from reportgen.stats import weighted
from reportgen.stats.intervals import Sandwich, estimate, proportion
from reportgen.stats.privacy import count_people
from reportgen.stats.scored import mean_prediction
from reportgen.stats.weighted import pick, shares
from reportgen.topics.stress.changes import Edit, edits_of
from reportgen.topics.stress.rescoring import Rescored, rescore
from reportgen.topics.stress.result import Decisions, GradeMoves, InputChange, MeanShift, Scenario, Totals

_SAMPLED = 0.8  # of the predictions; the rest is kept for finding rows that the model refuses


def run_scenarios(evidence: Evidence, route: Route) -> list[Scenario]:
    table, configs = evidence.table, evidence.config.scenarios
    allowed = route.budget.for_scenarios(route.meter.spent)
    rows = len(table)
    if rows * len(configs) > allowed:
        rows = max(1, int(_SAMPLED * allowed) // len(configs))  # the first rows are a random sample
    spare, found = (allowed - rows * len(configs)) // len(configs), []
    with progress.step("Running the scenarios", rows * len(configs)) as advance:
        for config in configs:
            edits = edits_of(config, route.model, table)
            scenario = Scenario(
                name=config.name,
                changes=[_described(edit, table) for edit in edits],
                is_sample=rows < len(table),
            )
            after = rescore(route.model, table, edits, rows, spare, advance)
            figures = _Comparison(evidence, after, edits).figures() if after else {"not_measured": "refused"}
            found.append(scenario.model_copy(update=figures))
    return found


def _described(edit: Edit, table: Table) -> InputChange:
    column = table.column(edit.feature)
    if edit.value is None or isinstance(column.dtype, pd.CategoricalDtype):
        is_held = column.isna().any() if edit.value is None else edit.value in column.cat.categories
        outside = float(not is_held)
    else:
        finite = column[np.isfinite(column)]
        new = edit.on(column)
        is_new = (new != column) & new.notna()
        beyond = is_new if finite.empty else is_new & ((new < finite.min()) | (new > finite.max()))
        outside = float(beyond.mean())
    return InputChange(
        feature=edit.feature,
        operation=edit.operation,
        value=raw_values(pd.Series([edit.value]))[0],
        outside=outside,
        is_unknown_to_model=edit.is_unknown_to_model,
    )


class _Comparison:
    """Before and after, on the same rows."""

    def __init__(self, evidence: Evidence, after: Rescored, edits: list[Edit]) -> None:
        self._evidence, self._table, self._after, self._edits = evidence, evidence.table, after, edits
        rows = len(after.refused)
        self._is_sample = rows < len(self._table)
        self._kept = np.flatnonzero(~after.refused) if after.refused.any() else slice(rows)
        self._weights = pick(self._table.weights, self._kept)
        self._entities = pick(self._table.entities, self._kept)

    def figures(self) -> dict[str, object]:
        differs = self._after.differs[self._kept]
        counts = {"rows": len(differs), "rows_refused": int(self._after.refused.sum())}
        # The mean's shift, times the number of rows, would be the shift of those few people.
        if 0 < count_people(int(differs.sum()), pick(self._entities, differs)) < limits.SMALLEST_SHOWN:
            return counts | {"not_measured": "too_few_people"}
        if not differs.any() and self._after.refused.any():
            return counts | {"not_measured": "refused"}
        model = self._evidence.results.model
        means = [self._mean(position, output) for position, output in enumerate(model.outputs)]
        return counts | {
            "mean_prediction": None if model.task == "multiclass" else means[0].after.value,
            "changes_nothing": not differs.any(),
            "means": means,
            "totals": self._totals(means[0]),
            "decisions": self._decisions(),
            "grades": self._grades(),
        }

    def _stated(self, found: Estimate) -> Estimate:
        """A figure of all rows is exact."""
        return found if self._is_sample else Estimate(value=found.value, rows=found.rows)

    def _share(self, hits: Mask) -> Estimate:
        return self._stated(proportion(hits, self._weights, entities=self._entities))

    def _mean(self, position: int, output: str | None) -> MeanShift:
        table, kept = self._table, self._kept
        old, new = table.predictions[kept, position], self._after.predictions[kept, position]
        old_exposure, new_exposure = pick(table.exposure, kept), pick(self._after.exposure, kept)
        is_probability = self._evidence.results.model.scale == "probability"
        entities = self._entities if self._is_sample else None
        after = mean_prediction(new, self._weights, new_exposure, entities, probabilities=is_probability)
        before, pull = _mean_and_influence(old, self._weights, old_exposure)
        assert after.value is not None
        shift = Estimate(value=after.value - before if self._after.differs.any() else 0.0, rows=len(new))
        if self._is_sample:
            influence = _mean_and_influence(new, self._weights, new_exposure)[1] - pull
            shift = Sandwich.of(after.value - before, influence, self._weights, entities).symmetric()
        elif (shown := self._without_the_few(position)) is not None:
            before, moved = shown
            shift = Estimate(value=moved, rows=len(new))
            if not self._after.differs.any():
                after = Estimate(value=before, rows=len(new))
        return MeanShift(output=output, before=before, after=self._stated(after), shift=shift)

    def _without_the_few(self, position: int) -> tuple[float, float] | None:
        """The mean before and its shift, where another figure of the card would else single out a few rows.

        They are a few without an outcome, which the card's own mean leaves out, or a few that are refused.
        """
        table, after = self._table, self._after
        counted = np.ones(len(table), bool)
        if table.target is not None and stand_out(unlabelled := np.isnan(table.target), table):
            counted = ~unlabelled
        if after.refused.any() and not stand_out(after.refused, table):
            return None
        if counted.all() and not after.refused.any():
            return None

        def mean(predictions: Floats, exposure: Floats | None, rows: Mask) -> float:
            weights = pick(table.weights, rows)
            return _mean_and_influence(predictions[rows, position], weights, pick(exposure, rows))[0]

        paired = counted & ~after.refused
        old = mean(table.predictions, table.exposure, paired)
        new = mean(after.predictions, after.exposure, paired)
        return mean(table.predictions, table.exposure, counted), new - old

    def _totals(self, mean: MeanShift) -> Totals | None:
        """A sample's mean is carried to the exposure of all rows. With rows refused there is no total."""
        table = self._table
        if table.exposure is None or self._after.refused.any():
            return None
        exposure = table.exposure
        for edit in self._edits:
            exposure = edit.on_numbers(exposure) if edit.is_exposure else exposure
        old, new = (
            self._evidence.weight_unit * weighted.total(each, table.weights)
            for each in (table.exposure, exposure.clip(0))
        )
        ends = mean.after.value, mean.after.low, mean.after.high
        value, low, high = (np.nan if end is None else new * end for end in ends)
        after = estimate(value, low, high, mean.after.rows)
        return Totals(exposure_before=old, exposure_after=new, before=old * mean.before, after=after)

    def _decisions(self) -> Decisions | None:
        if self._table.decisions is None or self._after.decisions is None:
            return None
        old, new = self._table.decisions[self._kept], self._after.decisions[self._kept]
        classes = len(self._evidence.results.model.classes)
        before, after = (shares(each, self._weights, classes).tolist() for each in (old, new))
        return Decisions(before=before, after=after, changed=self._share(old != new))

    def _grades(self) -> GradeMoves | None:
        results = self._evidence.results
        if (scale := cut_scale(self._evidence.config, results.model, results.outcome)) is None:
            return None
        old, new = (scale.grade(each.predictions[self._kept, 0]) for each in (self._table, self._after))
        before, after = (shares(each, self._weights, len(scale.names)).tolist() for each in (old, new))
        worse, better = self._share(new > old), self._share(new < old)
        return GradeMoves(grades=scale.names, before=before, after=after, worse=worse, better=better)


def _mean_and_influence(
    predictions: Floats, weights: weighted.Weights, exposure: Floats | None
) -> tuple[float, Floats]:
    """Per unit of any exposure, with its derivative by each row's weight."""
    amounts = np.ones(len(predictions)) if exposure is None else exposure
    whole = weighted.total(amounts, weights)
    mean = weighted.total(predictions * amounts, weights) / whole
    return mean, (predictions - mean) * amounts / whole
