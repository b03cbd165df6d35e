"""Rows that a join has copied. Every interval and test takes a row and its copies as one."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.dataset import Dataset, Entities
from reportgen.core.table import Table

COPIED = 0.05  # the least share of rows that must be copies
FEWEST_ORIGINALS = 5


def with_copies_together(table: Table) -> tuple[Table, int]:
    """The table with a row and its copies as one entity, and the number of copies."""
    if table.entities is not None or (entities := _originals(table.dataset)) is None:
        return table, 0
    together = replace(
        table, entities=entities[table.has_score], dataset=replace(table.dataset, entities=entities)
    )
    return together, len(entities) - int(entities.max()) - 1


def _originals(dataset: Dataset) -> Entities | None:
    """Codes that are equal for copies, as a join makes them. None where rows repeat only by coincidence."""
    rows, ascending = len(dataset), np.sort(dataset.fingerprints)
    if np.count_nonzero(ascending[1:] == ascending[:-1]) < max(COPIED * rows, FEWEST_ORIGINALS):
        return None
    inputs = pd.factorize(dataset.fingerprints)[0]
    outcomes = np.zeros(rows, np.intp)
    if dataset.target is not None:
        outcomes = pd.factorize(dataset.target, use_na_sentinel=False)[0]
    keys = pd.factorize(inputs * (outcomes.max() + 1) + outcomes)[0]
    alike, equal = np.bincount(inputs), np.bincount(keys)
    repeated = alike[alike > 1]
    if len(repeated) < FEWEST_ORIGINALS:
        return None
    # Unrelated rows with the same inputs would differ in their outcomes about this often.
    by_chance = np.minimum(repeated - 1, 3).sum() * (1 - np.square(np.bincount(outcomes) / rows).sum())
    differing = len(equal) - len(alike)
    if differing > 0.02 * by_chance:
        # Rows repeat by coincidence too. Copies still show if every row has the same number of them.
        if len(equal) < 20 or (times := np.gcd.reduce(equal)) == 1:
            return None
        turns = pd.Series(keys).groupby(keys).cumcount().to_numpy() // times
        return np.asarray(pd.factorize(keys * rows + turns)[0], np.int32)
    if not _is_beyond_coincidence(dataset, alike, has_outcomes=by_chance >= 5):
        return None
    # A great many equal rows are a common case, such as the dormant account, and no copies.
    is_common = equal[keys] > 20 * np.median(repeated)
    codes = pd.factorize(np.where(is_common, -1 - np.arange(rows), keys))[0].astype(np.int32)
    return codes if rows - codes.max() - 1 >= COPIED * rows else None


def _is_beyond_coincidence(dataset: Dataset, alike: NDArray[np.intp], *, has_outcomes: bool) -> bool:
    """Whether the inputs allow so many different rows that these would not repeat by themselves."""
    counts = [dataset.column(each.name).value_counts(dropna=False).to_numpy() for each in dataset.features]
    matching = np.prod([np.square(each / len(dataset)).sum() for each in counts])
    is_rich = np.square(alike / len(dataset)).sum() >= 3 * matching
    if has_outcomes:
        return bool(is_rich or (len(counts) == 1 and len(alike) >= 100))
    return bool(is_rich and sum(np.count_nonzero(each) >= 0.9 * len(alike) for each in counts) >= 2)
