"""Sources that state their own types: Parquet, Feather, JSON Lines, SAS, Stata, and frames in memory."""

import re
import struct
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.common.errors import DataError
from reportgen.common.names import fold
from reportgen.config import Source
from reportgen.data.cells import CHUNK_ROWS, as_text, from_objects
from reportgen.data.sources.base import FIRST_ROWS, LAST_ROWS, Cells, Opened, Preview, key_of
from reportgen.data.sources.staging import from_columns

_READ_AT_ONCE = 20_000  # cells; in a folder of small files, each call of Arrow counts


def open_parquet(path: Path, source: Source, stack: ExitStack) -> Opened:
    import pyarrow.parquet

    pa.array(pd.array([], "period[D]"))  # only now does pandas tell Arrow of its periods and intervals
    damaged = DataError(f"{path.name} is not a whole Parquet file. Export or copy it again.")
    try:
        # Spark's times would otherwise be nanoseconds, which wrap round after the year 2262.
        file = pyarrow.parquet.ParquetFile(
            pa.OSFile(str(path)), pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
    except (pa.ArrowException, OSError):
        raise damaged from None
    stack.callback(file.close, force=True)
    # pandas stores a nameless index under such a name.
    fields = [field for field in file.schema_arrow if not re.fullmatch(r"__index_level_\d+__", field.name)]
    ranges = _named_ranges(file.schema_arrow, file.metadata.num_rows)
    names = [*(field.name for field in fields), *ranges]

    at_hand: dict[str, pa.ChunkedArray] = {}
    one_reader = threading.Lock()  # a ParquetFile is not safe to share

    def column(position: int, *, first_only: bool = False) -> pa.ChunkedArray:
        name = names[position]
        if position >= len(fields):
            return pa.chunked_array([np.arange(ranges[name].start, ranges[name].stop, ranges[name].step)])
        try:
            if name in at_hand:
                chunks = at_hand[name].chunks
            else:
                with one_reader:
                    batches = file.iter_batches(FIRST_ROWS if first_only else CHUNK_ROWS, columns=[name])
                    chunks = [batch.column(name) for batch in islice(batches, 1 if first_only else None)]
        except (pa.ArrowException, OSError):
            raise damaged from None
        cells = pa.chunked_array(chunks, fields[position].type)
        # A period or an interval is stored as bare numbers, with a note that says what they mean.
        if isinstance(cells.type, pa.BaseExtensionType) and cells.type.extension_name.startswith("pandas."):
            return _from_series(cells.to_pandas())
        return cells

    def read(needed: list[int], _: Preview) -> Cells:
        rows, wanted = file.metadata.num_rows, [names[at] for at in needed if at < len(fields)]
        if rows * len(wanted) <= _READ_AT_ONCE:
            with suppress(pa.ArrowException, OSError):  # `column` will say so
                table = file.read(wanted, use_threads=False)
                at_hand.update(zip(table.column_names, table.columns, strict=True))
        cells = Cells(
            column, rows, quick_ends=partial(column, first_only=True) if rows > CHUNK_ROWS else None
        )
        return from_columns(cells, len(fields), [at for at in needed if at < len(fields)])

    return Opened(source, path.name, "Parquet", names, read)


def _named_ranges(schema: pa.Schema, rows: int) -> dict[str, range]:
    """pandas stores an index of evenly spaced numbers as a note, not as a column."""
    notes = [
        index for index in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(index, dict)
    ]
    ranges = {str(i["name"]): range(i["start"], i["stop"], i["step"]) for i in notes if i["name"] is not None}
    # Tools that filter or join files keep the note, which then fits no longer.
    return {
        name: numbers for name, numbers in ranges.items() if len(numbers) == rows and name not in schema.names
    }


@contextmanager
def _read_as(path: Path, format: str, remedy: str = "Export or copy it again.") -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (pa.ArrowException, ValueError, TypeError, LookupError, OSError, EOFError, struct.error):
        raise DataError(f"{path.name} cannot be read as {format}. {remedy}") from None


def _of_table(table: pa.Table, path: Path, source: Source) -> Opened:
    def read(needed: list[int], _: Preview) -> Cells:
        return from_columns(Cells(table.column, table.num_rows), table.num_columns, needed)

    return Opened(source, path.name, "Feather", table.column_names, read)


def open_feather(path: Path, source: Source) -> Opened:
    import pyarrow.feather

    with _read_as(path, "Feather"):
        return _of_table(pyarrow.feather.read_table(str(path), memory_map=False), path, source)


def open_json_lines(path: Path, compression: str | None, source: Source) -> Opened:
    import pyarrow.json

    remedy = "Each line must be one object, and a key must not hold numbers in some and text in others."
    with _read_as(path, "JSON Lines", remedy), pa.input_stream(str(path), compression) as stream:
        table = pyarrow.json.read_json(stream, pyarrow.json.ReadOptions(block_size=16 << 20))
    return replace(_of_table(table, path, source), format="JSON Lines")


def open_sas(path: Path, source: Source, *, is_transport: bool) -> Opened:
    encoding = source.encoding or ("utf-8" if is_transport else "infer")
    with _read_as(path, "a SAS file", f"Export it again, or set `{key_of(source)}.encoding`."):
        frame = pd.read_sas(path, format="xport" if is_transport else "sas7bdat", encoding=encoding)
    for name, column in frame.items():
        if column.dtype.kind == "f" and is_transport:  # pandas reads its 0 as the least number it has
            frame[name] = column.mask(column.abs() < 1e-78, 0.0)
    return replace(open_frame(_without_blanks(frame), source, ()), name=path.name, format="SAS")


def open_stata(path: Path, source: Source) -> Opened:
    with _read_as(path, "a Stata file", "Export it again, with no value label given twice."):
        frame = pd.read_stata(path)
    return replace(open_frame(_without_blanks(frame), source, ()), name=path.name, format="Stata")


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """SAS and Stata store a missing text as an empty one."""
    texts = {
        name: column
        for name, column in frame.items()
        if column.dtype.kind == "O" and column.dtype != "category"
    }
    return frame.assign(**{name: column.mask(column == "") for name, column in texts.items()})


def open_frame(frame: pd.DataFrame, source: Source, expected: Collection[str]) -> Opened:
    """A named index level counts as a column when it is asked for."""
    names = [str(name) for name in frame.columns]
    asked = set(map(fold, expected)) - set(map(fold, names))
    levels = [name for name in frame.index.names if isinstance(name, str) and fold(name) in asked]

    def column(position: int, rows: slice | list[int] = slice(None)) -> pa.ChunkedArray:
        if position < len(names):
            return _from_series(frame.iloc[rows, position])
        return _from_series(frame.index.get_level_values(levels[position - len(names)])[rows].to_series())

    def read(needed: list[int], _: Preview) -> Cells:
        ends = [*range(len(frame))[:FIRST_ROWS], *range(len(frame))[FIRST_ROWS:][-LAST_ROWS:]]
        cells = Cells(column, len(frame), quick_ends=partial(column, rows=ends))
        return from_columns(cells, len(names) + len(levels), needed)

    return Opened(source, "in memory", "DataFrame", names + levels, read)


def _from_series(series: pd.Series) -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):  # few values, each spelt once
        codes, values = series.factorize()
        cells = as_text(values).take(pa.array(codes, mask=codes < 0))
    elif isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        levels = _from_series(series.cat.categories.to_series()).combine_chunks()
        cells = pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), levels, ordered=series.cat.ordered
        )
    elif series.dtype.kind in "biufmM" or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        cells = pa.array(series, from_pandas=True)
    else:
        values = series.to_numpy(dtype=object, copy=True)
        values[pd.isna(values)] = None
        cells = from_objects(
            [v.item() if isinstance(v, np.number | np.bool_ | np.str_) else v for v in values]
        )
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
