"""All that one figure needs, small enough to send to another process."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.charts.words import Words

Span = tuple[float, float]
ROUNDING = 1e-12  # of the largest number; anything smaller is shown as none
COLORED_CLASSES = 8


@dataclass(frozen=True)
class FigureSpec:
    painter: str  # a module of `kinds`
    words: Words
    parts: Mapping[str, Any]  # the keyword arguments of that module's `paint`


def span_of(values: Iterable[float | None]) -> Span:
    known = [value for value in values if value is not None]
    return (min(known), max(known)) if known else (0.0, 0.0)
