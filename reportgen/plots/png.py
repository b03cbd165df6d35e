"""Palette PNG files: a third the size of RGB ones, and quick to write and to embed in a PDF.

Pillow's quantisers are slow, or shift flat colours and put steps in a heat map's scale. This one keeps
filled areas exact, and approximates only the blended pixels at the edges of marks.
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
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
    lengths = np.diff(starts, append=len(pixels))
    colors, run_colors = np.unique(pixels[starts], return_inverse=True)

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
