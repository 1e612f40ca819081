"""pyarrow, and the conversions that other adapters leave to it."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from towpath._engine import (
    Array,
    Buffer,
    DType,
    ExchangeError,
    import_table,
    read,
    validity,
)
from towpath.exchange.libraries.pyarrow_objects import check_objects
from towpath.exchange.library import (
    Columns,
    Copy,
    Source,
    Step,
    TableLibrary,
    import_columns,
    read_table,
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


def wrap(row: Any, bits: Buffer | None = None, null_count: int = 0) -> Any:
    """Shares an ndarray of contiguous numbers. `pa.array` is slower, and imports pandas."""
    buffers = [None if bits is None else pa.py_buffer(bits), pa.py_buffer(row)]
    return pa.Array.from_buffers(_type_for(row.dtype), len(row), buffers, null_count)


def wrap_with_nan_as_null(row: Any) -> Any:
    return wrap(row, *validity(((row, _NAN_IS_NULL),))) if row.dtype.kind == "f" else wrap(row)


def as_pyarrow(columns: Columns) -> Any:
    if columns.original is not None:
        return columns.original
    with refusals():
        return pa.table(columns.table)


def _from_list(objects: list[Any]) -> Any:
    column = pa.array(objects)
    check_objects(objects, column, "the list")
    return column


def side_by_side(columns: Mapping[Any, Any], convert: Step) -> Any:
    """A table of these columns, each of which is a list or else is given to `convert`."""
    arrays = []
    for name, column in columns.items():
        try:
            with refusals():
                arrays.append(_from_list(column) if isinstance(column, list) else convert(column))
            if not isinstance(arrays[-1], _SERIES):
                raise TypeError("it has more than one dimension")
        except (ExchangeError, TypeError) as error:
            error.args = (f"column {name!r}: {error}",)
            raise
    with refusals():
        return pa.table(arrays, names=list(map(str, columns)))


class PyArrow(TableLibrary):
    title = "pyarrow"
    keeps_metadata = True

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if isinstance(obj, pa.Scalar):
            obj = pa.array([obj], obj.type)
            return read(obj, dtype, copy, on_host, readonly=True)[0]
        if isinstance(obj, (pa.Table, pa.RecordBatch)):
            return read_table(import_table(obj), dtype, copy)
        is_mutable = getattr(obj, "is_mutable", False)  # A Buffer or a Tensor may be.
        return read(obj, dtype, copy, on_host, readonly=not is_mutable)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        if not copy and isinstance(obj, (pa.Table, *_SERIES)):
            is_series = not isinstance(obj, pa.Table)
            original = pa.table([obj], [""]) if is_series else obj
            return import_columns(obj, copy, is_series=is_series)._replace(original=original)
        if isinstance(obj, _SERIES):
            return import_columns(obj, copy, is_series=True)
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
        table = as_pyarrow(columns)
        if not columns.is_series:
            return table
        return (
            table[0]
            if table[0].num_chunks > 1
            else (table[0].chunks or [table[0].combine_chunks()])[0]
        )


LIBRARY = PyArrow()
