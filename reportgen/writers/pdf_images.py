"""Figures go into the PDF as they are: PNG and PDF share one compression scheme.

Left to itself, WeasyPrint parses each image's base64 as HTML, decodes the pixels and compresses them again,
in full colour. That takes half as long again and doubles the file. It has no option to do otherwise, so this
module relies on how version 70 calls the images in its cache.
"""

import re
import struct
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pydyf

_PNG_SOURCE = re.compile(r'(?<=<img src=")data:image/png;base64,([^"]*)')
_PALETTE = 3  # PNG's colour type for it


@dataclass(frozen=True, eq=False)
class PalettePng:
    """Stands in for WeasyPrint's RasterImage."""

    id: str
    width: int
    height: int
    palette: bytes
    pixels: bytes

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        return self.width / resolution, self.height / resolution, self.width / self.height

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        name = stream.add_image(self, False, 1)  # PDF/A forbids interpolation
        stream.transform(width, 0, 0, -height, 0, height)
        stream.draw_x_object(name)

    def get_x_object(self, interpolate: bool, dpi_ratio: float) -> Any:
        indexed = f"[/Indexed /DeviceRGB {len(self.palette) // 3 - 1} <{self.palette.hex()}>]"
        rows = {"Predictor": 15, "Columns": self.width, "BitsPerComponent": 8}  # 15: PNG's filters
        image = {
            "Type": "/XObject",
            "Subtype": "/Image",
            "Width": self.width,
            "Height": self.height,
            "ColorSpace": indexed,
            "BitsPerComponent": 8,
            "Filter": "/FlateDecode",
            "DecodeParms": pydyf.Dictionary(rows),
        }
        return pydyf.Stream([self.pixels], image)


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 8
    while at + 12 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        yield kind, png[at + 8 : at + 8 + length]
        at += 12 + length


def _palette_png(png: bytes, name: str) -> PalettePng | None:
    chunks = list(_chunks(png))
    by_kind = dict(chunks)
    if len(by_kind.get(b"IHDR", b"")) != 13 or by_kind.keys() & {b"tRNS", b"eXIf"}:
        return None
    width, height, depth, color_type, _, _, interlaced = struct.unpack(">IIBBBBB", by_kind[b"IHDR"])
    if interlaced or depth != 8 or color_type != _PALETTE:
        return None
    pixels = b"".join(content for kind, content in chunks if kind == b"IDAT")
    return PalettePng(name, width, height, by_kind.get(b"PLTE", b""), pixels)


def lift_images(html: str) -> tuple[str, dict[str, Any]]:
    """Swap each opaque 8-bit palette PNG for a short name, and return the cache that resolves the names."""
    cache: dict[str, Any] = {}

    def lift(match: re.Match[str]) -> str:
        image = _palette_png(b64decode(match[1]), f"png{len(cache)}")
        if image is None:
            return match[0]
        cache[f"data:,{image.id}"] = image
        return f"data:,{image.id}"

    return _PNG_SOURCE.sub(lift, html), cache
