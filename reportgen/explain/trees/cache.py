"""Where compiled kernels are kept."""

import hashlib
import os
from pathlib import Path

from reportgen.caches import private_folder
from reportgen.core import forest

_PACKAGE = Path(__file__).parent


def cache_folder() -> Path | None:
    # numba notices a change to a kernel's own file, but not to the files of what it uses.
    sources = b"".join(path.read_bytes() for path in (*sorted(_PACKAGE.glob("*.py")), Path(forest.__file__)))
    chosen = [Path(folder)] if (folder := os.environ.get("NUMBA_CACHE_DIR")) else []
    name = f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}"
    return private_folder(name, [*chosen, _PACKAGE / "__pycache__"])
