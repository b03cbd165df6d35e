"""Palette PNG files: a third the size of RGB ones, and quick to write and to embed in a PDF.

Pillow maps the pixels and writes the file; only the palette is chosen here. Its own fast quantiser shifts
flat colours, and the others take four to six times as long. This palette keeps filled areas exact, and
approximates only the blended pixels at the edges of marks.
"""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_COLORS = 256
_FLAT_RUN = 12  # pixels in a row that make a colour a fill
_COARSE = np.frombuffer(bytes([0xF0, 0xF0, 0xF0, 0]), np.uint32)[0]


def encode(rgba: NDArray[np.uint8]) -> bytes:
    pixels = rgba.view(np.uint32).ravel()
    # A figure is mostly long runs of one colour, so the work is done on runs.
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
    lengths = np.diff(starts, append=len(pixels))
    colors, run_colors = np.unique(pixels[starts], return_inverse=True)

    # Fills come first, then the commonest of each group of near colours.
    by_area = np.argsort(-np.bincount(run_colors, lengths), kind="stable")
    is_fill = np.bincount(run_colors, lengths >= _FLAT_RUN) >= 4
    _, first_of_hue = np.unique(colors[by_area] & _COARSE, return_index=True)
    stands_for_others = np.isin(np.arange(len(colors)), by_area[first_of_hue])
    chosen = np.append(by_area[is_fill[by_area]], by_area[(stands_for_others & ~is_fill)[by_area]])[:_COLORS]

    channels = colors.view(np.uint8).reshape(-1, 4)[:, :3]
    palette = Image.new("P", (1, 1))
    palette.putpalette(channels[chosen].tobytes())
    nearest = np.array(Image.fromarray(channels[None]).quantize(palette=palette, dither=Image.Dither.NONE))[0]
    nearest[chosen] = np.arange(len(chosen))
    image = Image.fromarray(np.repeat(nearest[run_colors], lengths).reshape(rgba.shape[:2]))
    image.putpalette(channels[chosen].tobytes())
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
