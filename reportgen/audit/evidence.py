"""What the topics share while they measure and judge. Each part is computed once, when it is first needed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

import numpy as np
import pandas as pd

from reportgen.audit.copies import with_copies_together
from reportgen.audit.disclosure import Disclosure
from reportgen.audit.incomplete import IncompleteRows, incomplete_rows
from reportgen.audit.predictions import Selection, prediction_metrics, select, stand_out
from reportgen.audit.subtraction import Published
from reportgen.common import wording
from reportgen.common.threads import for_columns
from reportgen.config import CheckConfig, Config
from reportgen.core.challenger import Challenger
from reportgen.core.table import Table
from reportgen.prose.names import Names
from reportgen.results import Bin, Estimate
from reportgen.stats.bin_labels import turned_round
from reportgen.stats.scored import Scored, labelled_rows, score
from reportgen.topics import Results
from reportgen.topics.change.result import RowSketch

T = TypeVar("T")


class EarlierRuns(Protocol):
    """The card's history, as `topics.change.history.History` keeps it."""

    @property
    def newest(self) -> Results | None: ...

    def placed(self, results: Results, sketch: RowSketch | None) -> Results: ...

    def recorded(self, results: Results, configs: Sequence[CheckConfig]) -> Results: ...


class Evidence:
    def __init__(
        self,
        results: Results,
        table: Table,
        reference: Table | None,
        config: Config,
        *,
        history: EarlierRuns,
        today: date,
        challenger: Challenger | None = None,
    ) -> None:
        self.results = results  # as far as they are known
        self.config, self.thresholds = config, config.thresholds
        self.history, self.today = history, today
        self.weight_unit = _weight_unit(table)  # what the table's weights were divided by
        self.table, self.copies = with_copies_together(_rescaled(table))
        self.reference = with_copies_together(_rescaled(reference))[0] if reference else None
        self.challenger = challenger
        self.threads = for_columns(len(table), config.threads)
        self.labelled = labelled_rows(self.table)
        self._computed: dict[Callable[[Evidence], Any], Any] = {}

    def update(self, fields: Mapping[str, object]) -> None:
        self.results = self.results.model_copy(update=fields)

    def once(self, compute: Callable[["Evidence"], T]) -> T:
        """What only one topic needs, but in several places, such as its meter."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        return cast(T, self._computed[compute])

    def release(self) -> None:
        """Meters refer back to this, so without it their arrays would wait for the garbage collector."""
        self._computed.clear()

    @cached_property
    def scored(self) -> Scored | None:
        """The `labelled` rows, if there are any."""
        return score(self.table, self.results.model, self.labelled)

    @cached_property
    def paired(self) -> tuple[Table, Table] | None:
        """With a challenger, the rows that both models can score: the champion's table, then its own."""
        return self.challenger.paired_with(self.table) if self.challenger else None

    @cached_property
    def selection(self) -> Selection | None:
        return select(self.table, self.results.model, self.results.outcome)

    @cached_property
    def prediction_metrics(self) -> dict[str, Estimate]:
        table, model = self.table, self.results.model
        predicted = prediction_metrics(table, model, self.selection, slice(None))
        if table.target is not None and stand_out(unlabelled := np.isnan(table.target), table):
            predicted |= prediction_metrics(table, model, None, np.flatnonzero(~unlabelled))
        return predicted

    @cached_property
    def disclosure(self) -> Disclosure:
        return Disclosure.of(self.table, self.config)

    @cached_property
    def published(self) -> Published:
        """The sets of labelled rows whose means the card shows. A topic that shows more replaces it."""
        return self.disclosure.published

    @cached_property
    def incomplete(self) -> IncompleteRows | None:
        return incomplete_rows(self.table, self.results.model, self.selection, self.disclosure.singles)

    @property
    def names(self) -> Names:
        return Names.of(self.results)

    def label(self, column: str | None) -> str:
        """Of an input or a group column."""
        labels = {each.columns[0]: each.labels[0] for each in self.results.groups}
        labels |= {each.name: each.label for each in self.results.features}
        return labels.get(str(column), str(column))

    def threshold(self, key: str) -> str:
        """A cut-off, and whose it is."""
        whose = "the author's" if key in self.thresholds.model_fields_set else "the default"
        return f"{whose} threshold of {wording.number(getattr(self.thresholds, key), 10)}"

    def score_bins(self, bins: list[Bin]) -> list[Bin]:
        """Bins of the prediction, as a reader knows the score."""
        return list(map(turned_round, bins)) if self.results.model.is_negated else bins

    def amount(self, value: float) -> str:
        """A prediction or an outcome."""
        if self.results.model.scale == "probability":
            return wording.percent(value)
        return " ".join(filter(None, [wording.number(value), self.results.outcome.unit]))

    def amounts(self, *values: float) -> list[str]:
        """Predictions and outcomes, with enough digits to tell them apart."""
        if self.results.model.scale != "probability":
            return [self.amount(value) for value in values]
        rarest = min((min(value, 1 - value) for value in values if 0 < value < 1), default=1.0)
        decimals = min(max(1, -1 - math.floor(math.log10(rarest))), 6)
        return [wording.percent(value, decimals) for value in values]

    def predicted(self, output: str | None) -> str:
        """Completes "the predicted ..."."""
        is_one_of_many = self.results.model.task == "multiclass"
        return (
            f"probability of {self.names.of_class(output)}" if is_one_of_many else self.results.outcome.label
        )


class Column:
    """One input's values."""

    def __init__(self, name: str, evidence: Evidence) -> None:
        self.name, self._evidence = name, evidence

    @cached_property
    def all_rows(self) -> pd.Series:
        """With the rows that have no score."""
        return self._evidence.table.dataset.column(self.name)

    @cached_property
    def labelled(self) -> pd.Series:
        """On the rows of `evidence.scored`."""
        table = self._evidence.table
        with_score = self.all_rows if len(table) == len(table.dataset) else table.column(self.name)
        return with_score.iloc[self._evidence.labelled]


def _weight_unit(table: Table) -> float:
    """1, unless the weights' squares would overflow or vanish. A power of two divides without rounding."""
    weights = table.dataset.weights
    exponent = 0 if weights is None else math.frexp(weights.max())[1] - 1
    return 2.0**exponent if abs(exponent) > 100 else 1.0


def _rescaled(table: Table) -> Table:
    if table.dataset.weights is None or (unit := _weight_unit(table)) == 1:
        return table
    weights = table.dataset.weights / unit
    return replace(table, weights=weights[table.has_score], dataset=replace(table.dataset, weights=weights))
