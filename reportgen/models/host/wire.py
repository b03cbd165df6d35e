"""Values between two Pythons. This module also runs in the host: Python 3.8 and NumPy, nothing more.

NumPy's and pandas' own pickles do not load in their other versions, so those cross as plain parts.
Any other object stays in the host, and crosses as a reference.
"""

from __future__ import annotations

import collections
import datetime
import decimal
import io
import pickle
import struct
import sys
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import IO, Any, Callable

import numpy as np

READY = b"reportgen's host is ready\n"

_PROTOCOL = 4
_HEADER = struct.Struct("<4sQQ")
_MAGIC = b"RGEN"
_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, datetime.date, decimal.Decimal})
_PLAIN = _SCALARS | {list, tuple, dict, set, frozenset, bytearray, range, slice, datetime.timedelta}
_REBUILT_BY = _PLAIN | {datetime.datetime}  # a pickle of plain values names these classes
_NULLABLE = ("Int", "UInt", "Float", "boolean", "string")


def send(stream: IO[bytes], number: int, message: bytes) -> None:
    stream.write(_HEADER.pack(_MAGIC, number, len(message)))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> tuple[int, bytes]:
    header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise EOFError
    _, number, size = _HEADER.unpack(header)
    message = stream.read(size)
    if len(message) < size:
        raise EOFError
    return number, message


def dumps(value: Any, refer: Callable[[Any], Any]) -> bytes:
    """`refer` gives a reference to each object that cannot cross."""

    class Writer(pickle.Pickler):
        def persistent_id(self, obj: Any) -> Any:
            kind = type(obj)
            if kind in _PLAIN or (kind is type and obj in _REBUILT_BY):
                return None
            if kind is datetime.datetime and obj.tzinfo is None:
                return None
            return _taken_apart(obj) or ("reference", refer(obj))

    stream = io.BytesIO()
    Writer(stream, _PROTOCOL).dump(value)
    return stream.getvalue()


def loads(message: bytes, resolve: Callable[[Any], Any]) -> Any:
    class Reader(pickle.Unpickler):
        def persistent_load(self, parts: Any) -> Any:
            return (resolve if parts[0] == "reference" else _BUILDERS[parts[0]])(*parts[1:])

    return Reader(io.BytesIO(message)).load()


def _taken_apart(obj: Any) -> tuple[Any, ...] | None:
    kind = type(obj)
    if issubclass(kind, np.ndarray):
        return _array_parts(np.asarray(obj))
    if issubclass(kind, np.generic):
        return "scalar", np.asarray(obj)
    if issubclass(kind, collections.UserList):
        return "same", list(obj.data)
    if kind in (collections.OrderedDict, collections.defaultdict):
        return "same", dict(obj)
    package = str(kind.__module__).partition(".")[0]
    if package == "scipy" and "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(obj):
        rows = obj if obj.format == "csc" else obj.tocsr()
        return "sparse", type(rows).__name__, rows.data, rows.indices, rows.indptr, tuple(rows.shape)
    return _pandas_parts(obj, sys.modules["pandas"]) if package == "pandas" else None


def _array_parts(array: Any) -> tuple[Any, ...] | None:
    if array.dtype == object:
        cells = array.ravel().tolist()
        is_plain = set(map(type, cells)) <= _SCALARS  # then no cell needs a look of its own
        return "objects", array.shape, pickle.dumps(cells, _PROTOCOL) if is_plain else cells
    if array.dtype.hasobject:
        return None
    # Sums may depend on the order in memory, so it is kept.
    order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
    return "array", np.lib.format.dtype_to_descr(array.dtype), array.shape, order, array.tobytes(order)


def _pandas_parts(obj: Any, pd: Any) -> tuple[Any, ...] | None:
    if isinstance(obj, pd.DataFrame):
        dtypes = set(obj.dtypes)
        if len(dtypes) == 1 and all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes):
            return "frame", obj.to_numpy(), obj.index, obj.columns
        columns = [_column_parts(column, pd) for _, column in obj.items()]
        return None if None in columns else ("frame", columns, obj.index, obj.columns)
    if isinstance(obj, pd.RangeIndex):
        return "range", obj.start, obj.stop, obj.step
    if isinstance(obj, (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)):
        column = _column_parts(pd.Series(obj.to_flat_index() if isinstance(obj, pd.Index) else obj), pd)
        if column is None:
            return None
        if isinstance(obj, pd.Series):
            return "series", column, obj.index, obj.name
        return ("index", column, obj.name) if isinstance(obj, pd.Index) else ("values", column)
    if obj is pd.NA or obj is pd.NaT:
        return "pandas", "NA" if obj is pd.NA else "NaT"
    if isinstance(obj, pd.Timestamp):
        return "pandas", "Timestamp", obj.isoformat()
    if isinstance(obj, pd.Interval):
        return "pandas", "Interval", obj.left, obj.right, obj.closed
    return ("pandas", "CategoricalDtype", obj.categories, obj.ordered) if _is_category(obj, pd) else None


def _is_category(dtype: Any, pd: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype)


def _column_parts(column: Any, pd: Any) -> tuple[Any, ...] | None:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return "numpy", column.to_numpy()
    if _is_category(dtype, pd):
        levels = _column_parts(pd.Series(dtype.categories), pd)
        return levels and ("category", column.cat.codes.to_numpy(), levels, bool(dtype.ordered))
    if isinstance(dtype, pd.DatetimeTZDtype):
        is_named = hasattr(dtype.tz, "zone") or hasattr(dtype.tz, "key")
        zone = str(dtype.tz) if is_named else dtype.tz.utcoffset(None)
        return None if zone is None else ("zoned", column.dt.tz_convert(None).to_numpy(), zone)
    if isinstance(dtype, pd.SparseDtype):
        return "numpy", column.sparse.to_dense().to_numpy()
    if isinstance(dtype, pd.IntervalDtype) or dtype.name == "str":
        return "inferred", column.to_numpy(dtype=object)
    if dtype.name.startswith(_NULLABLE):
        return "nullable", column.to_numpy(dtype=object, na_value=None), dtype.name
    return None


@lru_cache(maxsize=None)
def _pandas() -> Any:
    return import_module("pandas") if find_spec("pandas") else None


def _array(descr: Any, shape: tuple[int, ...], order: Any, content: bytes) -> Any:
    dtype = np.lib.format.descr_to_dtype(descr)
    return np.ndarray(shape, dtype, buffer=bytearray(content), order=order)


def _objects(shape: tuple[int, ...], cells: Any) -> Any:
    is_plain = isinstance(cells, bytes)
    cells = pickle.loads(cells) if is_plain else cells
    array = np.empty(len(cells), object)
    if is_plain:
        array[:] = cells
        array[array != array] = np.array([np.nan], object)  # code may ask whether a cell `is np.nan`
    else:
        for position, cell in enumerate(cells):
            array[position] = cell
    return array.reshape(shape)


def _column(kind: str, values: Any, *more: Any) -> Any:
    """A Series in the type that this pandas would give it. An array if there is no pandas."""
    pd = _pandas()
    if pd is None:
        if kind != "category":
            return values
        levels = _column(*more[0])
        if (values < 0).any():
            levels = np.append(levels if levels.dtype.kind in "iuf" else levels.astype(object), np.nan)
        return levels[values]
    if kind == "category":
        levels = _column(*more[0])
        return pd.Series(pd.Categorical.from_codes(values, pd.Index(levels, dtype=levels.dtype), more[1]))
    if kind == "inferred":
        return pd.Series(values.tolist(), dtype=None if pd.notna(values).any() else pd.Series([""]).dtype)
    if kind == "nullable":
        return pd.Series(values, dtype=more[0])
    if values.dtype.kind in "mM" and int(pd.__version__.partition(".")[0]) < 3:
        values = pd.Series(values).astype(values.dtype.kind + "8[ns]").to_numpy()
    column = pd.Series(values, dtype=values.dtype)
    if kind == "zoned":
        zone = more[0] if isinstance(more[0], str) else datetime.timezone(more[0])
        return column.dt.tz_localize("UTC").dt.tz_convert(zone)
    return column


def _frame(values: Any, index: Any, names: Any) -> Any:
    pd = _pandas()
    if isinstance(values, np.ndarray):
        return values if pd is None else pd.DataFrame(values, index, names)
    columns = [_column(*parts) for parts in values]
    if pd is None:
        are_numbers = all(column.dtype.kind in "fiub" for column in columns)
        return np.column_stack([column if are_numbers else column.astype(object) for column in columns])
    frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, names
    return frame


def _series(parts: Any, index: Any, name: Any) -> Any:
    column = _column(*parts)
    if _pandas():
        column.index, column.name = index, name
    return column


def _index(parts: Any, name: Any) -> Any:
    column = _column(*parts)
    return _pandas().Index(column, dtype=column.dtype, name=name) if _pandas() else column


def _pandas_value(name: str, *arguments: Any) -> Any:
    if _pandas() is None:
        return arguments[0] if arguments else np.nan
    return getattr(_pandas(), name)(*arguments) if arguments else getattr(_pandas(), name)


def _sparse(name: str, data: Any, indices: Any, starts: Any, shape: tuple[int, ...]) -> Any:
    return getattr(import_module("scipy.sparse"), name)((data, indices, starts), shape=shape)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "same": lambda value: value,
    "scalar": lambda array: array[()],
    "array": _array,
    "objects": _objects,
    "sparse": _sparse,
    "frame": _frame,
    "series": _series,
    "index": _index,
    "range": lambda *ends: _pandas().RangeIndex(*ends) if _pandas() else range(*ends),
    "values": lambda parts: _column(*parts).array if _pandas() else _column(*parts),
    "pandas": _pandas_value,
}
