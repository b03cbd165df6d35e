"""Which levels, groups or cells a chart shows when it has no room for all, and in what order."""

from collections.abc import Sequence

import numpy as np

from reportgen.results import Bin

SMALL_ROWS = 10  # of a half-width chart


def largest(sizes: Sequence[float], most: int) -> list[int]:
    """The positions of the `most` largest, in their own order.

    >>> largest([1, 5, 2, 9], 2)
    [1, 3]
    """
    return sorted(sorted(range(len(sizes)), key=lambda i: -sizes[i])[:most])


def evenly(count: int, most: int) -> list[int]:
    """At most `most` of `count` positions, evenly spaced, with both ends."""
    return [round(at) for at in np.linspace(0, count - 1, min(count, most)).tolist()]


def leading(bins: Sequence[Bin]) -> list[int]:
    """The positions of the levels that a small chart has room for: the first, most frequent, and missing."""
    return largest([bin.kind == "missing" for bin in bins], SMALL_ROWS)


def by_number(shown: Sequence[int], names: Sequence[str]) -> list[int]:
    """The positions of levels, with numbered ones first and counting up: bands and grades read best so.

    >>> by_number([0, 1, 2, 3], ["10", "none", "9", "missing"])
    [2, 0, 1, 3]
    """
    return sorted(shown, key=lambda i: (0, len(names[i]), names[i]) if names[i].isdecimal() else (1,))


def among(title: str, shown: int, of: int, which: str = "most frequent") -> str:
    """A title that admits to what is left out."""
    return title if shown == of else f"{title}: the {shown} {which}"
