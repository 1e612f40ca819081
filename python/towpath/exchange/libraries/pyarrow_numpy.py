"""The ndarrays that an Array cannot hold, such as times and text, to Arrow and back."""

from typing import Any

import numpy as np
import pyarrow as pa

from towpath._engine import ExchangeError, Table, allow_copy
from towpath.exchange.libraries.pyarrow import refusals
from towpath.exchange.libraries.pyarrow_objects import check_objects
from towpath.exchange.library import Copy

_NEAREST_UNIT = {"s": "s", "ms": "ms", "us": "us"} | dict.fromkeys(("ns", "ps", "fs", "as"), "ns")


def _in_arrows_unit(times: Any) -> Any:
    """pyarrow ignores a unit's multiple, lacks most units, and wraps days to 32 bits."""
    unit, multiple = np.datetime_data(times.dtype)
    if multiple == 1 and unit in _NEAREST_UNIT.values():
        return times
    if times.dtype == "M8[D]" and (np.isnat(times) | (abs(times.view(np.int64)) < 2**31)).all():
        return times
    base = _NEAREST_UNIT.get(unit, "s")
    with np.errstate(all="ignore"), refusals():
        cast = times.astype(f"{times.dtype.kind}8[{base}]", casting="same_kind")
        if (cast.astype(times.dtype).view(np.int64) != times.view(np.int64)).any():
            raise ExchangeError(f"Arrow has no unit that holds these times of {times.dtype}")
    return cast


def _from_column(column: Any, copy: Copy) -> Any:
    given, kind = column, column.dtype.kind
    if kind in "SU":
        column = column.astype(object)  # pyarrow would cut each item at its first NUL.
    elif not (column.dtype.isnative and column.flags.aligned):
        column = column.astype(column.dtype.newbyteorder("="))
    with refusals():
        result = pa.array(_in_arrows_unit(column) if kind in "mM" else column)
    if kind == "O":
        check_objects(column, result, "the array")
    buffers = result.buffers() if isinstance(result, pa.Array) else []
    if len(given) and not (len(buffers) == 2 and buffers[1].address == given.ctypes.data):
        allow_copy(copy, f"Arrow lays out this array of {given.dtype} in another way")
    return result


def from_ndarray(array: Any, copy: Copy) -> Any:
    if array.dtype.names and array.ndim == 1:
        return pa.table({name: _from_column(array[name], copy) for name in array.dtype.names})
    if array.ndim == 2:
        return pa.table({str(i): _from_column(column, copy) for i, column in enumerate(array.T)})
    return _from_column(array, copy)


def to_ndarray(table: Table, copy: Copy) -> Any:
    """The table's one column, if it holds text or times that NumPy has a type for. Else None."""
    column = pa.chunked_array(table._column(0))
    kind, types = column.type, pa.types
    if types.is_timestamp(kind) and kind.tz is not None:
        raise TypeError(f"NumPy's times have no zone, so {kind.tz} would be lost: remove it first")
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        column = column.cast(pa.large_string())
    elif not (types.is_timestamp(kind) or types.is_duration(kind) or types.is_date(kind)):
        return None
    array = (column.chunk(0) if column.num_chunks == 1 else column).to_numpy(zero_copy_only=False)
    if array.flags.writeable and len(array):  # pyarrow's views never are.
        allow_copy(copy, f"NumPy lays out this column of {kind} in another way")
        return array
    return array.copy() if copy else array
