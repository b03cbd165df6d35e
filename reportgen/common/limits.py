"""Sizes past which input is refused, and below which values are not shown."""

CONFIG_BYTES = 1_000_000
CONFIG_DEPTH = 20
CONFIG_VALUES = 200_000  # counted after aliases are expanded
EXTENDS_DEPTH = 10
GRID_POINTS = 200
CLASSES = 100
INPUTS = 10_000
EXPLAINED_ROWS = 1_000_000
SAMPLE_CASES = 50
PAIRS = 50

# A level or bin held by fewer rows could point at a person, so it is pooled.
SMALLEST_SHOWN = 5


def could_identify(distinct: int, rows: int) -> bool:
    """Whether a column of text is like names or ids, in which most rows have a value of their own."""
    return distinct > max(20, rows / 2)
