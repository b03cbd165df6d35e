"""The spellings of a missing value: the usual ones, and those that the config declares."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.common import names
from reportgen.common.errors import DataError, suggest
from reportgen.data.cells import PADDING, blanked, is_text, spell, unpadded
from reportgen.data.sources.base import Opened, key_of

# What pandas.read_csv takes as missing, and so most likely did when the model was trained.
PANDAS_MISSING = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
    | {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
# These too, wherever they can be neither a number, a date nor a level of the model.
MISSING_WORDS = PANDAS_MISSING | {"?", ".", "\\N", "NaT", "na", "N/a", "Null", "NAN", "none", "NONE"}


def without_missing(text: Any) -> Any:
    """Trimmed text, null wherever it spells a missing value."""
    text = unpadded(text)
    return blanked(text, pc.is_in(text, pa.array(sorted(MISSING_WORDS), text.type)))


def declared_by_column(opened: Opened, *, inherited: bool) -> list[list[str]]:
    """What `missing` lists for each column. A reference need not have the columns that `data` names."""
    missing, header = opened.source.missing, [name.strip(PADDING) for name in opened.names]
    if isinstance(missing, list):
        return [missing] * len(header)
    declared: dict[str, list[str]] = {name: [] for name in header}
    for name, spellings in missing.items():
        if (found := names.find(name, declared)) is not None:
            declared[found] += spellings
        elif not inherited:
            raise DataError(
                f"`{key_of(opened.source)}.missing` names {name!r}, which is not a column of "
                f"{opened.title}. {suggest(name, header)}"
            )
    return [declared[name] for name in header]


def declared_numbers(missing: list[str]) -> list[float]:
    """The numbers among the spellings in `missing`."""
    return [number for written in missing if (number := _number(written.strip(PADDING))) is not None]


def without_declared(cells: pa.ChunkedArray, stored: pa.DataType, missing: list[str]) -> pa.ChunkedArray:
    """Apply `missing`, in which -999 also stands for -999.0 and -999,0."""
    if not missing or pa.types.is_boolean(cells.type):
        return cells
    spellings = {written.strip(PADDING) for written in missing}
    numbers = declared_numbers(missing)
    if is_text(cells):
        # Only a numeral that starts like a declared one can equal it, which spares parsing the rest.
        text = unpadded(cells)
        alike = [pc.unique(text.filter(pc.starts_with(text, spell(n).split(".")[0]))) for n in numbers]
        spellings |= {v for values in alike for v in values.to_pylist() if _number(v) in numbers}
        return blanked(cells, pc.is_in(text, pa.array(sorted(spellings), cells.type)))
    if pa.types.is_floating(cells.type):
        precision = stored if stored == pa.float32() else pa.float64()  # in which -999.9 is -999.900024
        return blanked(cells, pc.is_in(cells, pa.array(numbers, precision).cast(pa.float64())))
    values = pc.unique(cells).drop_null()
    declared = [spell(value) in spellings or _number(spell(value)) in numbers for value in values.to_pylist()]
    return blanked(cells, pc.is_in(cells, values.filter(pa.array(declared, pa.bool_()))))


def _number(text: str) -> float | None:
    if text[-4:-3] == ",":  # perhaps thousands
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
