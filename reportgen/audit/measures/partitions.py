"""Which group each row belongs to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.audit.stats.binning import binned
from reportgen.config import Config, GroupConfig
from reportgen.core.bin_labels import OTHER
from reportgen.core.bins import Binning, Codes, is_date, is_ordered
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.errors import ConfigError, suggest
from reportgen.names import as_number, find_label
from reportgen.results import Feature

LEVELS = 60
FEW_VALUES = 12  # a numeric column with no more than this has a group for each
CELLS = 60  # of a crossing


@dataclass(frozen=True, eq=False)
class Partition:
    """The group of every row that was read. `levels[code]` are the `levels` of that group in the card."""

    columns: tuple[Feature, ...]
    levels: list[list[str]]
    codes: Codes
    reference: list[str] | None
    levels_left_out: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


def partitions(table: Table, config: Config) -> list[Partition]:
    """One for each of the config's `groups`, over the rows of `table.dataset`."""
    return [
        partition(table.dataset, feature, group, config.thresholds.group_rows)
        for feature, group in zip(table.groups, config.groups, strict=True)
    ]


def partition(dataset: Dataset, feature: Feature, group: GroupConfig, fewest_rows: int) -> Partition:
    column = dataset.column(feature.name)
    if group.bands:
        if not is_ordered(column) or is_date(column):
            raise ConfigError(
                f"`groups` gives bands for {feature.name!r}, which is not numeric. Remove `bands`."
            )
        binning = Binning.fit(column, dataset.weights, edges=group.bands)
        codes = binning.codes(column)
    elif not is_ordered(column):
        binning, codes = _ascending(*binned(column, dataset.weights, most=LEVELS))
    elif column.iloc[:1000].nunique() <= FEW_VALUES and column.nunique() <= FEW_VALUES:
        binning, codes = _coded(column, dataset)
    else:
        binning, codes = binned(column, dataset.weights, most=4)
    left_out = 0
    if len(binning.bins) > LEVELS and not binning.ordered:
        left_out = int((column[codes == binning.position("other")].value_counts() >= fewest_rows).sum())
    reference = None if group.reference is None else [_reference(group.reference, feature, binning)]
    return Partition((feature,), [[bin.label] for bin in binning.bins], codes, reference, left_out)


def _coded(column: pd.Series, dataset: Dataset) -> tuple[Binning, Codes]:
    """A rare code is pooled, never merged with its neighbour: the numbers may have no order."""
    if is_date(column):
        return binned(column, dataset.weights, most=FEW_VALUES)
    return _ascending(*binned(column.astype("category"), dataset.weights, most=FEW_VALUES))


def _ascending(binning: Binning, codes: Codes) -> tuple[Binning, Codes]:
    """A few levels go in their own order, which holds from run to run. Many stay with the largest first."""
    labels = [bin.label for bin in binning.bins if bin.kind == "level"]
    if len(labels) > FEW_VALUES:
        return binning, codes
    numbers = [as_number(str(bin.level)) for bin in binning.bins[: len(labels)]]
    keys = [label.casefold() for label in labels] if None in numbers else numbers
    order = [*np.argsort(np.array(keys), kind="stable"), *range(len(labels), len(binning.bins))]
    ascending = Binning([binning.bins[i] for i in order], [binning.centres[i] for i in order], ordered=False)
    return ascending, np.argsort(order).astype(np.int16)[codes]


def _reference(written: str, feature: Feature, binning: Binning) -> str:
    labels = [bin.label for bin in binning.bins]
    by_level = {str(bin.level): bin.label for bin in binning.bins if bin.kind == "level"}
    if (level := find_label(written, list(by_level))) is not None:
        return by_level[level]
    if (label := find_label(written, labels)) is not None:
        return label
    by_digits = {label.replace(",", ""): label for label in labels}  # thousands separators are optional
    if (label := find_label(written.replace(",", ""), list(by_digits))) is not None:
        return by_digits[label]
    if binning.ordered and feature.kind == "numeric" and (number := as_number(written)) is not None:
        return labels[int(np.searchsorted(binning.edges, number, "right"))]
    raise ConfigError(
        f"`groups` names {written!r} as the reference of {feature.name!r}, but the data has no such group of "
        f"{limits.SMALLEST_SHOWN} rows or more. {suggest(written, labels)}"
    )


def cross(first: Partition, second: Partition) -> Partition:
    """The largest combinations, with the rest pooled as `other` in both columns."""
    cells = first.codes * np.int16(len(second.levels)) + second.codes
    levels = [a + b for a in first.levels for b in second.levels]
    rows = np.bincount(cells, minlength=len(levels))
    largest = np.argsort(-rows, kind="stable")[:CELLS]
    kept = sorted(
        cell for cell in largest if rows[cell] >= limits.SMALLEST_SHOWN and levels[cell] != [OTHER] * 2
    )
    lookup = np.full(len(levels), len(kept), dtype=np.int16)
    lookup[kept] = np.arange(len(kept))
    shown = [levels[cell] for cell in kept]
    reference = first.reference + second.reference if first.reference and second.reference else None
    return Partition(first.columns + second.columns, [*shown, [OTHER] * 2], lookup[cells], reference)
