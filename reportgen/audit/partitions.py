"""Which group each row belongs to."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from reportgen.audit.level_order import calendar_order, natural_order
from reportgen.common import limits
from reportgen.common.errors import ConfigError, suggest
from reportgen.common.names import as_number, find_label
from reportgen.config import Config, GroupConfig
from reportgen.config.groups import as_day
from reportgen.core.arrays import Mask
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.results import Feature
from reportgen.stats.bin_labels import OTHER
from reportgen.stats.bins import Binning, Codes, binned, is_date, is_ordered
from reportgen.stats.weighted import effective_rows, effective_sizes, pick

LEVELS = 60
ORDERED_LEVELS = 240  # of months, grades and the like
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
    in_order: int = 0  # the first so many groups have an order of their own
    pooled: Mask | None = None  # rows of tiny groups, which now belong to a larger one
    pools: dict[str, list[str]] = field(default_factory=dict)  # the levels in each such group, by its own

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


def partitions(table: Table, config: Config) -> list[Partition]:
    """One for each of the config's `groups`, over the rows of `table.dataset`."""
    fewest, found = config.thresholds.group_rows, []
    for feature, group in zip(table.groups, config.groups, strict=True):
        parts = partition(table.dataset, feature, group, fewest)
        for rows in populations(table):
            parts = _pool_remainder(parts, table.dataset, rows, fewest)
        found.append(parts)
    return found


def populations(table: Table) -> list[Mask]:
    """The rows of the data set that metrics rest on: those with a score, then those with an outcome too."""
    target = table.dataset.target
    labelled = table.has_score if target is None else table.has_score & ~np.isnan(target)
    return [table.has_score, labelled] if (labelled != table.has_score).any() else [table.has_score]


def large_enough(parts: Partition, dataset: Dataset, rows: Mask, fewest: int) -> Mask:
    """Which groups can be judged on these rows."""
    weights, entities = pick(dataset.weights, rows), pick(dataset.entities, rows)
    return effective_sizes(parts.codes[rows], weights, entities, len(parts.levels)) >= fewest


def partition(dataset: Dataset, feature: Feature, group: GroupConfig, fewest_rows: int) -> Partition:
    column, left_out, has_order = dataset.column(feature.name), 0, True
    is_few = (
        is_ordered(column) and column.iloc[:1000].nunique() <= FEW_VALUES and column.nunique() <= FEW_VALUES
    )
    if group.bands:
        binning, codes = _banded(column, feature, group)
    elif is_ordered(column) and (is_date(column) or not is_few):
        binning, codes = binned(column, dataset.weights, most=FEW_VALUES if is_few else 4)
    else:
        # A rare code is pooled, never merged with its neighbour: the numbers may have no order.
        column = column.astype("category")
        binning, codes, has_order = _by_level(column, dataset, dataset.orders.get(feature.name, []))
        if len(binning.bins) > LEVELS:
            left_out = int((column[codes == binning.position("other")].value_counts() >= fewest_rows).sum())
    reference = None if group.reference is None else [_reference(group.reference, feature, binning)]
    in_order = sum(bin.kind in ("range", "level") for bin in binning.bins) if has_order else 0
    return Partition((feature,), [[bin.label] for bin in binning.bins], codes, reference, left_out, in_order)


def _banded(column: pd.Series, feature: Feature, group: GroupConfig) -> tuple[Binning, Codes]:
    if not is_ordered(column):
        raise ConfigError(
            f"`groups` gives bands for {feature.name!r}, which is not numeric and holds no dates. "
            "Remove `bands`."
        )
    if is_date(column) != group.has_date_bands:
        held = "dates. Write them as 2025-07-31" if is_date(column) else "numbers. Write them as numbers"
        raise ConfigError(f"The `bands` of {feature.name!r} do not fit that column, which holds {held}.")
    binning = Binning.fit(column, None, edges=[_on_scale(edge) for edge in group.bands or ()])
    return binning, binning.codes(column)


def _on_scale(edge: float | date) -> float:
    """As `Binning` counts: dates in seconds."""
    return (edge - date(1970, 1, 1)).total_seconds() if isinstance(edge, date) else edge


def _by_level(column: pd.Series, dataset: Dataset, own_order: list[str]) -> tuple[Binning, Codes, bool]:
    """Levels go in their natural order, which holds from run to run. Many plain names stay largest first."""
    levels = column.cat.categories
    is_scale = len(levels) <= ORDERED_LEVELS and bool(own_order or calendar_order(list(map(str, levels))))
    # A step on a short scale is no one's name, however few rows hold it.
    is_public = is_scale and len(levels) <= LEVELS and not limits.could_identify(len(levels), len(column))
    most, smallest = ORDERED_LEVELS if is_scale else LEVELS, 1 if is_public else limits.SMALLEST_SHOWN
    binning, codes = binned(column, dataset.weights, most=most, smallest=smallest)
    texts = [str(bin.level).strip() for bin in binning.bins if bin.kind == "level"]
    has_order = is_scale or 2 * sum(any(map(str.isdigit, text)) for text in texts) > len(texts)
    if not has_order and len(texts) > FEW_VALUES:
        return binning, codes, False
    order = natural_order(texts)
    if own_order:
        places = {level: place for place, level in enumerate(own_order)}
        order.sort(key=lambda at: places.get(find_label(texts[at], own_order) or "", len(places)))
    order += range(len(texts), len(binning.bins))
    arranged = Binning([binning.bins[i] for i in order], [binning.centres[i] for i in order], ordered=False)
    return arranged, np.argsort(order).astype(np.int16)[codes], has_order


def _pool_remainder(parts: Partition, dataset: Dataset, rows: Mask, fewest: int) -> Partition:
    """Where the total minus the groups with metrics would be a few rows, their groups join a larger one.

    That is the nearest in order, or else the largest, whose metrics they change least.
    """

    def size(chosen: Mask) -> float:
        count = int(chosen.sum())
        return effective_rows(count, pick(dataset.weights, chosen), pick(dataset.entities, chosen))

    shown = large_enough(parts, dataset, rows, fewest)
    remainder = rows & ~shown[parts.codes]
    if not shown.any() or not 0 < size(remainder) < limits.SMALLEST_SHOWN:
        return parts
    guests = np.unique(parts.codes[remainder])
    moved = np.isin(parts.codes, guests)
    if size(moved) >= fewest:  # many rows, of which few count: they could swamp another group
        return parts
    hosts, held = np.flatnonzero(shown), np.bincount(parts.codes)
    neighbours = hosts[hosts < parts.in_order]
    lookup = np.arange(len(parts.levels), dtype=np.int16)
    for guest in guests:
        is_placed = guest < parts.in_order and len(neighbours)
        lookup[guest] = (
            neighbours[np.abs(neighbours - guest).argmin()] if is_placed else hosts[held[hosts].argmax()]
        )
    levels, reference, pools = list(parts.levels), parts.reference, dict(parts.pools)
    for host in np.unique(lookup[guests]):
        names = [parts.levels[code][0] for code in np.flatnonzero(lookup == host)]
        levels[host] = [any_of(names)]
        pools[levels[host][0]] = [each for name in names for each in pools.get(name, [name])]
        reference = levels[host] if parts.reference == parts.levels[host] else reference
    pooled = moved if parts.pooled is None else moved | parts.pooled
    merged = replace(
        parts, levels=levels, codes=lookup[parts.codes], reference=reference, pooled=pooled, pools=pools
    )
    # One row with a huge weight would leave its new group too small as well.
    return merged if large_enough(merged, dataset, rows, fewest)[hosts].all() else parts


def any_of(names: list[str]) -> str:
    return (", or " if any(" " in name for name in names) else " or ").join(names)


def _reference(written: str, feature: Feature, binning: Binning) -> str:
    labels = [bin.label for bin in binning.bins]
    by_level = {str(bin.level): bin.label for bin in binning.bins if bin.kind == "level"}
    by_label = {label: label for label in labels}
    by_digits = {label.replace(",", ""): label for label in labels}  # thousands separators are optional
    for text, known in ((written, by_level), (written, by_label), (written.replace(",", ""), by_digits)):
        if (found := find_label(text, list(known))) is not None:
            return known[found]
    within = as_day(written) if feature.kind == "date" else as_number(written)
    if binning.ordered and within is not None:
        return labels[int(np.searchsorted(binning.edges, _on_scale(within), "right"))]
    raise ConfigError(
        f"`groups` names {written!r} as the reference of {feature.name!r}, but the data has no such group of "
        f"{limits.SMALLEST_SHOWN} rows or more. {suggest(written, labels)}"
    )


def cross(first: Partition, second: Partition) -> Partition:
    """The largest combinations, with the rest pooled as `other` in both columns."""
    cells = first.codes * np.int32(len(second.levels)) + second.codes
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


def check_groups(table: Table, config: Config) -> None:
    """Refuse bands or a reference group that do not fit the data, before the long work."""
    for feature, group in zip(table.groups, config.groups, strict=True):
        if group.bands or group.reference is not None:
            partition(table.dataset, feature, group, config.thresholds.group_rows)
