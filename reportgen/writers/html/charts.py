"""A page's charts: found by kind, captioned, and numbered in reading order."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.charts.drawing import ChartKey, Drawing
from reportgen.prose.formatter import Caption

COLUMN_MM = 174
HALF_MM = 87


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


@dataclass(frozen=True)
class Picture:
    output: str | None
    caption: Caption
    source: str
    width_mm: float
    height_mm: float
    hotspots: str  # JSON


@dataclass(frozen=True)
class NumberedChart:
    """One numbered chart. On a multiclass card it may hold a picture for each class."""

    kind: str
    number: int
    pictures: list[Picture]
    first_of_kind: bool
    classes_left_out: bool

    @property
    def is_half(self) -> bool:
        return all(picture.width_mm <= HALF_MM for picture in self.pictures)


class PageCharts:
    """Templates know it as `figures`."""

    def __init__(
        self, drawings: Mapping[ChartKey, Drawing], *, paged: bool, thinned: Collection[str] = ()
    ) -> None:
        """Charts of the `thinned` kinds show no more classes on screen than in print."""
        self._drawings, self._paged, self._thinned = drawings, paged, thinned
        self._keys: dict[tuple[str, tuple[str, ...]], list[ChartKey]] = defaultdict(list)
        for key in drawings:
            self._keys[key.kind, key.subject].append(key)
        self._kinds: list[str] = []
        self._shown: list[ChartKey] = []

    def find(
        self, kind: str, *subject: str, lead: str | None = None, printed: int = 1
    ) -> list[NumberedChart]:
        """The chart for all classes and the one by class, as far as they were drawn.

        The class `lead` comes first, and the PDF shows only the first `printed` classes.
        """
        keys = sorted(self._keys.get((kind, subject), []), key=lambda key: key.output != lead)
        common = [key for key in keys if key.output is None]
        by_class = [key for key in keys if key.output is not None]
        return [self._chart(group, printed) for group in (common, by_class) if group]

    def unnumbered(self, kind: str) -> Picture | None:
        """A chart that takes no figure number, if it was drawn."""
        return next(map(self._picture, self._keys.get((kind, ()), [])), None)

    def find_all(self, kind: str) -> list[NumberedChart]:
        subjects = [subject for drawn, subject in self._keys if drawn == kind]
        return [chart for subject in subjects for chart in self.find(kind, *subject)]

    def all_classes(self, outputs: list[str | None]) -> list[str | None]:
        """The classes that have a picture of their own anywhere, in the model's order."""
        drawn = {key.output for key in self._drawings}
        return [output for output in outputs if output in drawn]

    def subjects(self, kind: str) -> list[str]:
        """The features that have a chart of this kind."""
        return [subject[0] for drawn, subject in self._keys if drawn == kind]

    def classes(self, kind: str, *subject: str) -> list[str]:
        """The classes that have a picture of their own in this chart."""
        return [key.output for key in self._keys.get((kind, subject), []) if key.output is not None]

    def switchable(self, by_class: list[Any], kind: str, *subject: str) -> list[Any]:
        """The results of the classes that were drawn: tables for a hundred classes would swamp the page."""
        drawn = self.classes(kind, *subject)
        return [each for each in by_class if each.output in drawn] or by_class[:1]

    def shown(self) -> set[ChartKey]:
        """What the page has asked for so far."""
        return set(self._shown)

    @staticmethod
    def rows(charts: list[NumberedChart]) -> list[list[NumberedChart]]:
        """Set neighbouring half-width charts side by side."""
        rows: list[list[NumberedChart]] = []
        for chart in charts:
            if chart.is_half and rows and len(rows[-1]) == 1 and rows[-1][0].is_half:
                rows[-1].append(chart)
            else:
                rows.append([chart])
        return rows

    def _chart(self, keys: list[ChartKey], printed: int) -> NumberedChart:
        kind = keys[0].kind
        shown = keys[:printed] if self._paged or kind in self._thinned else keys
        self._kinds.append(kind)
        pictures = [self._picture(key) for key in shown]
        return NumberedChart(
            kind, len(self._kinds), pictures, self._kinds.count(kind) == 1, len(shown) < len(keys)
        )

    def _picture(self, key: ChartKey) -> Picture:
        drawing = self._drawings[key]
        self._shown.append(key)
        hovered = () if self._paged else drawing.hotspots
        spots = [[*(round(edge, 3) for edge in spot[:4]), spot.text] for spot in hovered]
        return Picture(
            output=key.output,
            caption=drawing.caption,
            source=data_uri(drawing.image, "image/png"),
            width_mm=min(drawing.width_mm, COLUMN_MM),
            height_mm=drawing.height_mm * min(1, COLUMN_MM / drawing.width_mm),
            hotspots=json.dumps(spots, ensure_ascii=False, separators=(",", ":")) if spots else "",
        )
