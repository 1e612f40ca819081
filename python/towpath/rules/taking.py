"""Copying rows by position: the last step of nearly every merge, sort and filter."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath._engine import Declined
from towpath.compat import arrays, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT, column
from towpath.rules import engine
from towpath.rules.engine import Negatives, Take, as_rows
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces, threshold


def gather(values: Values, rows: Array, *, fill: bool = False) -> Values:
    """`values` at `rows`, for any flat array. With `fill`, -1 is null in an extension array."""
    if arrays.is_arrow_text(values):
        return arrays.from_arrow(values, _take_strings(values, rows, fill))
    if isinstance(values, np.ndarray):
        return pd.api.extensions.take(values, rows)
    return values.take(rows, allow_fill=fill)


@replaces(
    "pandas.core.internals.managers:BaseBlockManager.reindex_indexer",
    rows="indexer.size",
)
def take_frame(
    self: Any,
    new_axis: pd.Index,
    indexer: Array,
    axis: int,
    fill_value: object = None,
    allow_dups: bool = False,
    only_slice: bool = False,
    *,
    use_na_proxy: bool = False,
) -> Any:
    """All of a frame's blocks at once, since the rows are wider than most columns."""
    if axis != 1 or self.ndim != 2 or not (fill_value is None or fill_value is np.nan):
        pass_on()
    if not allow_dups and not frames.can_be_reindexed(self.axes[1]):
        pass_on()
    blocks = frames.block_values(self)
    if any(values.dtype == np.void for values in blocks):
        pass_on()
    take = Take(as_rows(indexer), Negatives.FILL, self.shape[1])
    has_missing = functools.cache(lambda: _has_missing(take))
    plans = [_plan_block(take, values, has_missing) for values in blocks]
    if not any(plans):
        pass_on()
    take.run()
    taken = [plan and plan() for plan in plans]
    return frames.with_rows(self, new_axis, indexer, fill_value, taken)


def _plan_block(
    take: Take, values: Values, has_missing: Callable[[], bool]
) -> Callable[[], Values] | None:
    """Adds a block to `take`. Returns what gives its result, or None to leave it to stock."""
    if arrays.is_arrow_text(values):
        text = take.add_text(column(values))
        return lambda: arrays.from_arrow(values, _with_bitmap(text()))
    data, mask = arrays.numpy_parts(values)
    if data is None or not _is_plain(data) or arrays.has_frequency(values):
        return None
    if mask is not None:
        parts = take.add(data, arrays.hidden_value(values).tobytes()), take.add(mask, b"\1")
        return lambda: type(values)(*parts)
    if type(values) is not np.ndarray or data.dtype.kind in "mM":
        fill = np.array(-1 if type(values) is pd.Categorical else NAT, f"i{data.itemsize}")
    elif data.dtype.kind in "fc":
        fill = np.array(np.nan, data.dtype)
    elif not has_missing():
        fill = np.zeros((), data.dtype)
    elif data.dtype.kind == "b" or _takes_few(take):
        return None
    else:
        fill = np.array(np.nan)
    is_promoted = data.dtype.kind in "iu" and fill.dtype.kind == "f"
    taken = _add_block(take, data, data.ndim - 1, fill.tobytes(), as_floats=is_promoted)
    return None if taken is None else lambda: arrays.from_numpy(values, taken)


def _is_plain(data: Array) -> bool:
    return data.dtype.kind in "biufcmM" and data.dtype.isnative and data.ndim in (1, 2)


def _takes_few(take: Take) -> bool:
    """Too few rows to repay converting the whole source to floats."""
    return take.length > 4 * len(take.rows)


def _has_missing(take: Take) -> bool:
    try:
        engine.check_rows(take.rows, Negatives.DECLINE, take.length)
    except Declined:
        return True
    return False


@replaces(
    "pandas.core.array_algos.take:_take_nd_ndarray", rows="indexer.size", min_rows=MIN_ROWS_TO_COPY
)
def take_block(arr: Array, indexer: Array, axis: int, fill_value: Any, allow_fill: bool) -> Array:
    if not _is_plain(arr) or axis not in range(arr.ndim):
        decline(Kind.DTYPE, f"values of dtype {arr.dtype}, or of more than two dimensions")
    take = Take(as_rows(indexer), Negatives.FILL, arr.shape[axis])
    is_nan = isinstance(fill_value, float) and math.isnan(fill_value)
    if allow_fill and not is_nan and pd.api.types.is_float(fill_value):
        decline(Kind.ARGUMENT, "a float to fill with")
    dtype, fill = frames.maybe_promote(arr.dtype, fill_value) if allow_fill else (arr.dtype, None)
    if dtype != arr.dtype and not is_nan:
        decline(Kind.ARGUMENT, "a value to fill with that changes the dtype")
    if not allow_fill or (dtype != arr.dtype and not _has_missing(take)):
        take.negatives, dtype, filler = Negatives.DECLINE, arr.dtype, b""
    elif dtype != arr.dtype and (dtype != np.float64 or _takes_few(take)):
        decline(Kind.DTYPE, f"missing rows among values of dtype {arr.dtype}")
    else:
        filler = np.array(fill, dtype).tobytes()
    taken = _add_block(take, arr, axis, filler, as_floats=dtype != arr.dtype)
    if taken is None:
        decline(Kind.DATA, "a block with gaps inside its rows")
    take.run()
    return taken


def _add_block(take: Take, arr: Array, axis: int, fill: bytes, *, as_floats: bool) -> Array | None:
    """Keeps stock's memory order, on which the bits of a later sum across the block depend."""
    # A single row or column is in both orders, and stock then goes by the axis.
    is_fortran = arr.flags.f_contiguous and (axis == 1 or not arr.flags.c_contiguous)
    if as_floats:
        arr = arr.astype(np.float64)
    if arr.ndim == 1:
        return take.add(arr, fill)

    columns = arr if axis == 1 else arr.T
    if is_fortran != (axis == 1) or not len(columns):
        taken = take.add(columns, fill)
    elif len(columns) == 1:  # The stride of its single line is stock's, since joblib hashes it.
        taken = take.add(columns, fill).reshape(-1, 1).T
    elif columns.strides[0] == arr.itemsize and columns.size:
        # A row's values lie side by side, so the whole row is one wide item.
        items = columns.T.view(f"V{len(columns) * arr.itemsize}")[:, 0]
        taken = take.add(items, fill * len(columns))
        taken = taken.view(arr.dtype).reshape(len(take.rows), len(columns)).T
    else:
        return None
    return taken if axis == 1 else taken.T


@replaces("pandas.core.algorithms:take", rows="indices", min_rows=MIN_ROWS_TO_COPY)
def take_array(
    arr: Values, indices: Array, axis: int = 0, allow_fill: bool = False, fill_value: Any = None
) -> Array:
    if allow_fill or type(arr) is not np.ndarray:
        pass_on()
    if arr.ndim not in (1, 2) or axis != arr.ndim - 1:
        decline(Kind.ARGUMENT, "an axis other than the last")
    return engine.take(arr, as_rows(indices), Negatives.WRAP)


@replaces(
    "pandas.core.arrays.arrow.array:ArrowExtensionArray.take",
    rows=("indices", "self._pa_array"),
    min_rows=MIN_ROWS_TO_COPY,
)
def take_text(
    self: Values, indices: Array, allow_fill: bool = False, fill_value: Any = None
) -> Values:
    """Arrow first joins a column's chunks, however few rows it takes."""
    is_few = not hasattr(indices, "__len__") or len(indices) < threshold(MIN_ROWS_TO_COPY)
    if is_few and (type(indices) is not np.ndarray or arrays.arrow_of(self).num_chunks == 1):
        pass_on()
    if not arrays.is_arrow_text(self):
        decline(Kind.DTYPE, f"values of dtype {self.dtype}")
    if allow_fill and pd.isna(fill_value) is not True:
        decline(Kind.ARGUMENT, "a string to fill with")
    return arrays.from_arrow(self, _with_bitmap(_take_strings(self, indices, allow_fill)))


def _take_strings(values: Values, rows: Array, fill: bool) -> pa.Array:
    take = Take(as_rows(rows), Negatives.FILL if fill else Negatives.WRAP, len(values))
    text = take.add_text(column(values))
    take.run()
    return text()


def _with_bitmap(text: pa.Array) -> pa.Array:
    """Arrow's take gives even a result with no nulls a bitmap, which `memory_usage` counts."""
    if text.null_count or not _arrow_adds_bitmap():
        return text
    bitmap = pa.py_buffer(np.full((len(text) + 7) // 8, 0xFF, np.uint8))
    return pa.Array.from_buffers(text.type, len(text), [bitmap, *text.buffers()[1:]])


@functools.cache
def _arrow_adds_bitmap() -> bool:
    return pa.array(["a"], pa.large_string()).take([0]).buffers()[0] is not None


@replaces(
    "pandas.core.indexes.range:RangeIndex.take",
    rows="indices",
    without=("allow_fill", "fill_value"),
    min_rows=MIN_ROWS_TO_COPY,
)
def take_range(self: pd.RangeIndex, indices: Array, axis: int = 0) -> pd.Index:
    rows = as_rows(indices)
    if not len(rows) or max(abs(self.start), abs(self.stop), abs(self.step)) >= 2**62:
        decline(Kind.DATA, "no rows, or a range near the end of the integers")
    return frames.index_from_range(self, engine.take_range(self.start, self.step, len(self), rows))


@replaces(
    "pandas.core.indexers.utils:maybe_convert_indices",
    rows="indices",
    min_rows=MIN_ROWS_TO_COPY,
    counted=False,
)
def check_positions(indices: Array, n: int, verify: bool = True) -> Array:
    engine.check_rows(as_rows(indices), Negatives.DECLINE, n)
    return indices


@replaces(
    "pandas.core.indexers.utils:validate_indices",
    rows="indices",
    min_rows=MIN_ROWS_TO_COPY,
    counted=False,
)
def check_positions_to_fill(indices: Array, n: int) -> None:
    engine.check_rows(as_rows(indices), Negatives.FILL, n)


@replaces("pandas.core.arrays.categorical:Categorical.astype", rows="self._ndarray")
def decode_categories(self: pd.Categorical, dtype: Any, copy: bool = True) -> Values:
    """A merge does this to keys whose categories differ."""
    categories = arrays.values_of(self.categories)
    is_text = arrays.is_arrow_text(categories) and isinstance(dtype, pd.StringDtype)
    if not is_text or dtype != categories.dtype:
        decline(Kind.DTYPE, "a cast other than to the categories' own string dtype")
    return gather(categories, self.codes, fill=True)
