"""All that one chart needs, small enough to send to another process."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from reportgen.prose.formatter import Caption, Formatter

Span = tuple[float, float]
ROUNDING = 1e-12  # of the largest number; anything smaller is shown as none
COLORED_CLASSES = 8


@dataclass(frozen=True)
class ChartSpec:
    draw: Callable[..., None]  # takes a `Plot` and `parts`
    words: Formatter
    parts: Mapping[str, Any]
    caption: Caption = field(default=Caption(), repr=False)  # the page sets it, so the chart's fonts need not


def span_of(values: Iterable[float | None]) -> Span:
    known = [value for value in values if value is not None]
    return (min(known), max(known)) if known else (0.0, 0.0)
