"""pyarrow, and the conversions that other adapters leave to it."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from towpath._engine import Array, DType, ExchangeError, Table, allow_copy, read, validity
from towpath.exchange.library import (
    Columns,
    Copy,
    Source,
    Step,
    TableLibrary,
    import_columns,
)

_SERIES = (pa.Array, pa.ChunkedArray)
_NAN_IS_NULL = 0  # As an engine column's nulls.
_type_for = functools.cache(pa.from_numpy_dtype)


@contextlib.contextmanager
def refusals() -> Iterator[None]:
    """Raises pyarrow's refusals as `convert` documents them."""
    try:
        yield
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise TypeError("; ".join(map(str, error.args))) from error
    except (pa.ArrowInvalid, OverflowError) as error:
        raise ExchangeError("; ".join(map(str, error.args))) from error


def wrap(row: Any) -> Any:
    """Shares an ndarray of contiguous numbers. `pa.array` is slower, and imports pandas."""
    return pa.Array.from_buffers(_type_for(row.dtype), len(row), [None, pa.py_buffer(row)], 0)


def wrap_with_nan_as_null(row: Any) -> Any:
    bits, null_count = validity(((row, _NAN_IS_NULL),)) if row.dtype.kind == "f" else (None, 0)
    buffers = [bits and pa.py_buffer(bits), pa.py_buffer(row)]
    return pa.Array.from_buffers(_type_for(row.dtype), len(row), buffers, null_count)


def from_ndarray(array: Any, copy: Copy) -> Any:
    """For what an Array cannot hold: a mask, times, text, objects and records."""
    if array.dtype.names and array.ndim == 1:
        return pa.table({name: _from_column(array[name], copy) for name in array.dtype.names})
    if array.ndim == 2:
        return pa.table({str(i): _from_column(column, copy) for i, column in enumerate(array.T)})
    return _from_column(array, copy)


def _from_column(column: Any, copy: Copy) -> Any:
    if column.dtype.kind == "S":
        column = column.astype(object)  # pyarrow would cut each item at its first NUL.
    if not (column.dtype.isnative and column.flags.aligned):
        allow_copy(copy, "the items are big-endian or unaligned")
        column = column.astype(column.dtype.newbyteorder("="))
    with refusals():
        result = pa.array(column.astype(object) if column.dtype.kind == "U" else column)
    if len(column) and not _lies_at(result, column.ctypes.data):
        allow_copy(copy, f"Arrow lays out this array of {column.dtype} in another way")
    return result


def _lies_at(array: Any, address: int) -> bool:
    buffers = array.buffers() if isinstance(array, pa.Array) else []
    return len(buffers) == 2 and buffers[1] is not None and buffers[1].address == address


def to_ndarray(table: Table, copy: Copy) -> Any:
    """The table's one column, if it holds text or times that NumPy has a type for. Else None."""
    column = pa.chunked_array(table._column(0))
    kind, types = column.type, pa.types
    if types.is_timestamp(kind) and kind.tz is not None:
        raise TypeError(f"NumPy's times have no zone, so {kind.tz} would be lost: remove it first")
    if types.is_string_view(kind):
        column = column.cast(pa.large_string())
    if not (
        types.is_timestamp(kind)
        or types.is_duration(kind)
        or types.is_date(kind)
        or types.is_string(column.type)
        or types.is_large_string(column.type)
    ):
        return None
    array = (
        column.chunk(0).to_numpy(zero_copy_only=False)
        if column.num_chunks == 1
        else column.to_numpy()
    )
    if array.flags.writeable and len(array):  # pyarrow's views never are.
        allow_copy(copy, f"NumPy lays out this column of {kind} in another way")
    return array


def side_by_side(columns: dict[Any, Any]) -> Any:
    if wide := [name for name, column in columns.items() if not isinstance(column, _SERIES)]:
        raise TypeError(f"column {wide[0]!r} has more than one dimension")
    with refusals():
        return pa.table(columns)


class PyArrow(TableLibrary):
    title = "pyarrow"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if isinstance(obj, pa.Scalar):
            obj = pa.array([obj], obj.type)
            return read(obj, dtype, copy, on_host, readonly=True)[0]
        is_mutable = getattr(obj, "is_mutable", False)  # A Buffer or a Tensor may be.
        return read(obj, dtype, copy, on_host, readonly=not is_mutable)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        if isinstance(obj, _SERIES):
            return import_columns(obj, copy, is_series=True)
        if isinstance(obj, (pa.Table, pa.RecordBatch, pa.RecordBatchReader)):
            return import_columns(obj, copy, is_series=False)
        return super().read_columns(obj, copy)

    def viewer(self, kind: type) -> Step | None:
        if not issubclass(kind, (pa.IntegerArray, pa.FloatingPointArray)):
            return None
        return lambda obj: read(obj, None, False, readonly=True).__array__()

    def wrapper(self, source: Source) -> Step | None:
        return wrap_with_nan_as_null if source.nan_is_null else wrap

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if source is self and not copy and isinstance(obj, (pa.Table, *_SERIES)):
            return obj
        return super().receive(obj, source, copy)

    def from_array(self, array: Array, copy: Copy) -> Any:
        columns = [pa.array(column) for column in self.arrow_ready(array, copy)]
        if array.ndim == 1:
            return columns[0]
        return pa.table(columns, names=[str(i) for i in range(len(columns))])

    def from_columns(self, columns: Columns, copy: Copy) -> Any:
        table = columns.table
        with refusals():
            if not columns.is_series:
                return pa.table(table)
            return (pa.array if table._batch_count <= 1 else pa.chunked_array)(table._column(0))


LIBRARY = PyArrow()
