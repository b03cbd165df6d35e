"""Finds a worksheet's formulas that were never calculated. calamine reads those as blanks or zeros."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_BLOCK_BYTES = 4 << 20
_ANY_FORMULA = re.compile(rb"f>|<f ")
_FORMULA = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)")(?P<about>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v\b[^>]*>(?P<result>[^<]*))?"
)


class Formula(NamedTuple):
    row: int  # counted from 0, as is the column
    column: int
    name: str  # such as B7


def without_results(path: Path, sheet: str) -> list[Formula]:
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
            return []  # xlsb and ods, which only spreadsheet programs write
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        # XlsxWriter stores 0 for every result, and asks for a calculation when the file is opened.
        only_zeros = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        blanks, zeros = [], []
        for cell in _formulas(archive, _part_of(sheet, book, archive)):
            is_empty_text = cell["result"] == b"" and b't="str"' in cell["about"]
            if not cell["result"] and not is_empty_text:
                blanks.append(_formula(cell))
            elif only_zeros := only_zeros and cell["result"] == b"0":
                zeros.append(_formula(cell))
    return blanks + zeros if only_zeros else blanks


def _part_of(sheet: str, book: ElementTree.Element, archive: zipfile.ZipFile) -> str:
    entry = next(entry for entry in book.iterfind("{*}sheets/{*}sheet") if entry.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(other.attrib["Target"] for other in links if other.get("Id") == link).lstrip("/")
    wanted = (target if target.startswith("xl/") else f"xl/{target}").lower()
    return next(name for name in archive.namelist() if name.replace("\\", "/").lower() == wanted)


def _formulas(archive: zipfile.ZipFile, part: str) -> Iterator[re.Match[bytes]]:
    """A parser would take longer over the cells than calamine does, so they are searched as bytes."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            rows, _, rest = (rest + block).rpartition(b"row>")
            if _ANY_FORMULA.search(rows):
                yield from _FORMULA.finditer(rows)


def _formula(cell: re.Match[bytes]) -> Formula:
    column = 0
    for letter in cell["column"]:
        column = 26 * column + letter - ord("A") + 1
    return Formula(int(cell["row"]) - 1, column - 1, (cell["column"] + cell["row"]).decode())
