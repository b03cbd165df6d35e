"""Sources that state their own types: Parquet files and frames in memory."""

import re
from collections.abc import Collection
from contextlib import ExitStack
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
from reportgen.data.sources.base import FIRST_ROWS, LAST_ROWS, Cells, Opened, Preview
from reportgen.data.sources.staging import from_columns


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

    def column(position: int, *, first_only: bool = False) -> pa.ChunkedArray:
        name = names[position]
        if position >= len(fields):
            return pa.chunked_array([np.arange(ranges[name].start, ranges[name].stop, ranges[name].step)])
        try:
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
        rows = file.metadata.num_rows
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
