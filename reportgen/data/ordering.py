"""Hashes of rows, and the seeded order that depends on nothing but their content."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.storage import Values

Hashes = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MISSING = np.array([np.nan]).view(np.uint64)[0]
_BLOCK = 1 << 15  # stays in the cache through the steps of one mix


def _absorb(hashes: Hashes, bits: Hashes) -> None:
    """Mix one more value into each row's hash, by SplitMix64's finaliser."""
    for start in range(0, len(hashes), _BLOCK):
        block = hashes[start : start + _BLOCK]
        block += _GOLDEN
        block ^= bits[start : start + _BLOCK]
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            block ^= block >> np.uint64(shift)
            block *= np.uint64(factor)
        block ^= block >> np.uint64(31)


def text_hashes(texts: NDArray[np.object_]) -> Hashes:
    return pd.util.hash_array(texts, categorize=False)  # type: ignore[no-any-return]


def _bits(values: Values) -> Hashes:
    """Equal values give equal bits, whether stored as whole numbers, floats or categories."""
    if isinstance(values, pd.Categorical):
        levels = values.categories.to_numpy(dtype=object)
        spelt = np.array([isinstance(level, str) or abs(level) > 2**53 for level in levels], dtype=bool)
        bits = np.full(len(levels) + 1, _MISSING)
        bits[:-1][spelt] = text_hashes(np.array([str(level) for level in levels[spelt]], dtype=object))
        bits[:-1][~spelt] = _bits(levels[~spelt].astype(float))
        return bits[values.codes]  # type: ignore[no-any-return]
    if values.dtype == np.uint64:
        return values
    if values.dtype.kind == "M":
        return np.asarray(values.astype("datetime64[us]").view(np.uint64))
    bits = (values + 0.0).view(np.uint64)  # minus zero is zero
    bits[np.isnan(values)] = _MISSING
    return np.asarray(bits)


def row_hashes(columns: Iterable[Values], start: Hashes) -> Hashes:
    hashes = start.copy()
    for values in columns:
        _absorb(hashes, _bits(values))
    return hashes


def seeded_order(hashes: Hashes, seed: int, ties: Hashes | None) -> NDArray[np.intp]:
    """A random order in which the copies of a repeated row fall apart, as distinct rows would.

    Copies are numbered by `ties`, or else as they came.
    """
    order = np.argsort(hashes)  # several times faster than a stable sort, which only copies need
    keys = hashes[order]
    repeats = np.append(False, keys[1:] == keys[:-1])
    copies = np.flatnonzero(repeats | np.roll(repeats, -1))
    rows = order[copies]
    order[copies] = rows[np.lexsort((rows if ties is None else ties[rows], keys[copies]))]
    del copies, rows
    occurrence = np.arange(len(keys), dtype=np.uint64)
    first = occurrence.copy()
    first[repeats] = 0
    occurrence -= np.maximum.accumulate(first, out=first)
    del first
    _absorb(keys, np.broadcast_to(np.uint64(seed), keys.shape))
    _absorb(keys, occurrence)
    del occurrence
    return order[np.argsort(keys)]
