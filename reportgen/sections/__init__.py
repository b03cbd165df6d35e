"""What a topic's section.py declares: its title, charts and tables, and what its template needs.

All of it works on stored results alone. The pages and the tables loop over these records.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from reportgen.prose.formatter import Caption, Formatter
from reportgen.results import Estimate
from reportgen.topics import Results

Row = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    draw: partial[Any]  # a topic's drawing function with its data; it still takes Axes, Formatter and colours
    caption: Caption
    subject: tuple[str, ...] = ()  # the feature, pair, group columns or row that it shows
    output: str | None = None  # the class that it shows
    features: Collection[str] | None = None  # those that it names, if they are not its subject


@dataclass(frozen=True)
class ChartKind:
    name: str  # what a template passes to `figures.find`
    charts: Callable[[Results, Formatter], Iterable[Chart]]
    how_to_read: str  # shown under the first of them
    # When a page is too large to mail, kinds keep only their leading class in this order.
    thinned: Literal["first", "second", "never"] = "never"


@dataclass(frozen=True)
class Table:
    """A CSV file of the run folder, and a DataFrame of `Card.table`."""

    name: str
    rows: Callable[[Results], Iterable[Row]]
    columns: Sequence[str] | None = None  # with these, the file is written even if it has no rows


@dataclass(frozen=True)
class Section:
    title: str
    applies: Callable[[Results], object] = lambda results: True  # whether it has something to say
    is_annex: bool = False  # detail on single inputs or rows, which a committee need not read
    charts: Sequence[ChartKind] = ()
    tables: Sequence[Table] = ()
    view: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # `views.<topic>` in templates
    # Further CSV files, by name, as lines of cells.
    grids: Callable[[Results], Mapping[str, Iterable[Sequence[Any]]]] = lambda results: {}
    # The charts to drop if a page is still too large after thinning, in order: kinds, and their subject.
    expendable: Callable[[Results], Iterable[tuple[Collection[str], tuple[str, ...]]]] = lambda results: ()
    needs_plotly: Callable[[Results], object] = lambda results: False


def estimate_cells(estimate: Estimate | None, name: str = "value") -> Row:
    """An estimate as four columns of a table, the first of them called `name`."""
    if estimate is None:
        return dict.fromkeys((name, "low", "high", "rows"))
    return {name: estimate.value, "low": estimate.low, "high": estimate.high, "rows": estimate.rows}
