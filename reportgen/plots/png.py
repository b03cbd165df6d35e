"""PNG files that are quick to write, small, and embedded in a PDF as they are.

WeasyPrint decodes and encodes again any PNG with a palette or alpha, so these are plain RGB. Pillow
always filters RGB rows, which suits photographs: on charts it is slower and gives larger files.
"""

import struct
import zlib

import numpy as np
from PIL import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_EIGHT_BIT_RGB = (8, 2, 0, 0, 0)


def encode(rgba: memoryview, width: int, height: int) -> bytes:
    pixels = Image.frombuffer("RGBA", (width, height), rgba, "raw", "RGBA", 0, 1).tobytes("raw", "RGB")  # type: ignore[arg-type]
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # each starts with its filter: 0, none
    rows[:, 1:] = np.frombuffer(pixels, np.uint8).reshape(height, -1)
    header = struct.pack(">II5B", width, height, *_EIGHT_BIT_RGB)
    chunks = {b"IHDR": header, b"IDAT": zlib.compress(rows.data, 4), b"IEND": b""}
    return _SIGNATURE + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
