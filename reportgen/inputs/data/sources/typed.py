"""Sources that state their own types: Parquet files and frames in memory."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.config import Source
from reportgen.errors import DataError
from reportgen.inputs.data.cells import CHUNK_ROWS, from_objects
from reportgen.inputs.data.sources.base import Cells, Hints, Opened, Preview
from reportgen.inputs.data.sources.staging import from_columns


@contextmanager
def open_parquet(path: Path, source: Source) -> Iterator[Opened]:
    import pyarrow.parquet

    damaged = DataError(f"{path.name} is not a whole Parquet file. Export or copy it again.")
    try:
        file = pyarrow.parquet.ParquetFile(pa.OSFile(str(path)), pre_buffer=False)
    except (pa.ArrowException, OSError):
        raise damaged from None
    # pandas stores a nameless index under such a name.
    fields = [field for field in file.schema_arrow if not re.fullmatch(r"__index_level_\d+__", field.name)]

    def column(position: int) -> pa.ChunkedArray:
        name = fields[position].name
        try:
            chunks = [batch.column(name) for batch in file.iter_batches(CHUNK_ROWS, columns=[name])]
        except (pa.ArrowException, OSError):
            raise damaged from None
        return pa.chunked_array(chunks, fields[position].type)

    def read(needed: list[int], _: Preview) -> Cells:
        return from_columns(column, len(fields), file.metadata.num_rows, needed)

    try:
        yield Opened(source, path.name, "Parquet", [field.name for field in fields], read)
    finally:
        file.close(force=True)


def open_frame(frame: pd.DataFrame, source: Source, hints: Hints) -> Opened:
    """A named index level counts as a column when it is asked for."""
    names = [str(name) for name in frame.columns]
    levels = [name for name in frame.index.names if name in hints.names and name not in names]

    def column(position: int) -> pa.ChunkedArray:
        if position < len(names):
            return _from_series(frame.iloc[:, position])
        return _from_series(frame.index.get_level_values(levels[position - len(names)]).to_series())

    def read(needed: list[int], _: Preview) -> Cells:
        return from_columns(column, len(names) + len(levels), len(frame), needed)

    return Opened(source, "in memory", "DataFrame", names + levels, read)


def _from_series(series: pd.Series) -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        levels = _from_series(series.cat.categories.to_series()).combine_chunks()
        cells = pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels)
    elif series.dtype.kind in "biufmM" or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        cells = pa.array(series, from_pandas=True)
    else:
        values = series.to_numpy(dtype=object, copy=True)
        values[pd.isna(values)] = None
        cells = from_objects(
            [v.item() if isinstance(v, np.number | np.bool_ | np.str_) else v for v in values]
        )
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
