"""Opens one file by its format, which its first bytes tell, whatever it is called."""

import re
import shutil
import zipfile
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from reportgen.common.errors import DataError, listing
from reportgen.config import Source
from reportgen.data.sources import typed
from reportgen.data.sources.base import Opened
from reportgen.data.sources.text import open_text

_COMPRESSIONS = {"gzip": b"\x1f\x8b", "bz2": b"BZh[1-9]1AY", "zstd": b"\\(\xb5/\xfd"}
_NOT_READ = {
    "an ORC file": rb"ORC[\x00-\x09\x0b\x0c\x0e-\x1f]|ORC\n[\x00-\x1f]",
    "an Avro file": rb"Obj\x01",
    "an SPSS file": rb"\$FL[23]",
    "an HDF5 file": rb"\x89HDF",
    "a NumPy file": rb"\x93NUMPY",
    "a pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[XA]\d\n|X\n\x00\x00\x00",
    "a PDF": rb"%PDF-",
    "an xz, 7z or RAR archive": rb"\xfd7zXZ|7z\xbc\xaf|Rar!\x1a",
    "a tar archive": rb".{257}ustar",
    "an XML or HTML file": rb"(?i)\s*<(\?xml|!doctype|html|table)",
    "a JSON document, not JSON Lines": rb"\s*(\[\s*[\[{]|\{\s*\n|\{\s*\"[^\"]*\"\s*:\s*\{\s*\"0\"\s*:)",
    "a Git LFS pointer": rb"version https://git-lfs",
    "a database, which needs a `query`": rb"SQLite format 3|.{8}DUCK\x40",
}
_SAS = b"\xc2\xea\x81\x60\xb3\x14\x11\xcf"
_MOST_SQUEEZED = 1000  # times; no table packs so well


def open_file(
    path: Path, source: Source, expected: Collection[str], levels: Collection[str], stack: ExitStack
) -> Opened:
    with path.open("rb") as file:
        start = file.read(32)
    if start.startswith(b"PAR1") and not start[4:8].decode("latin-1").isprintable():
        return typed.open_parquet(path, source, stack)
    if start.startswith((b"ARROW1\0", b"FEA1\0")):
        return typed.open_feather(path, source)
    if start[12:20] == _SAS or start.startswith(b"HEADER RECORD*******LIB"):
        return typed.open_sas(path, source, is_transport=start[12:20] != _SAS)
    if re.match(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00", start):
        return typed.open_stata(path, source)
    if start.startswith(b"PK\x03\x04") and (inner := _unzipped(path, stack)):
        return open_file(inner, source, expected, levels, stack)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from reportgen.data.sources.workbook import open_workbook

        return open_workbook(path, source, expected)
    compression = next((name for name, magic in _COMPRESSIONS.items() if re.match(magic, start)), None)
    with pa.input_stream(str(path), compression) as stream:
        start = stream.read(512).removeprefix(b"\xef\xbb\xbf")
    for what, magic in _NOT_READ.items():
        if re.match(magic, start, re.DOTALL):
            raise DataError(
                f"{path.name} is {what}. reportgen does not read it as data: save it as Parquet or CSV."
            )
    if re.match(rb'\s*\{\s*"[^"]*"\s*:', start):
        return typed.open_json_lines(path, compression, source)
    return open_text(path, compression, source, expected, levels)


def _unzipped(path: Path, stack: ExitStack) -> Path | None:
    """The one file of an archive, under the archive's name. None for a workbook, even a damaged one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return None
            members = [
                each
                for each in archive.infolist()
                if not each.is_dir() and not re.search(r"(^|/)(\.|__MACOSX/)", each.filename)
            ]
            if len(members) != 1:
                held = listing(each.filename for each in members) or "no file"
                raise DataError(f"{path.name} holds {held}. Unpack it, and name the file or folder of data.")
            if members[0].file_size > max(_MOST_SQUEEZED * path.stat().st_size, 1 << 20):
                raise DataError(
                    f"{path.name} unpacks to over {_MOST_SQUEEZED:,} times its size. Unpack it yourself."
                )
            copy = Path(stack.enter_context(TemporaryDirectory()), path.name)
            with archive.open(members[0]) as packed, copy.open("wb") as unpacked:
                unpacked.write(start := packed.read(4))
                if start == b"PK\x03\x04":
                    raise DataError(f"{path.name} holds another archive, or a workbook. Unpack it.")
                shutil.copyfileobj(packed, unpacked)
            return copy
    except zipfile.BadZipFile:
        if path.suffix.lower() != ".zip":
            return None
        raise DataError(f"{path.name} is not a whole zip file. Export or copy it again.") from None
    except (RuntimeError, NotImplementedError):
        raise DataError(f"{path.name} has a password or a rare compression. Unpack it.") from None
