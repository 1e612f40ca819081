"""Copying rows by position: the last step of nearly every merge, sort and filter."""

import math
from typing import Any

import numpy as np
import pandas as pd

from towpath._engine import Declined
from towpath.compat import arrays, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column
from towpath.rules import engine
from towpath.rules.engine import Negatives, as_rows
from towpath.rules.rule import MIN_ROWS_TO_COPY, decline, pass_on, replaces


def gather(values: Values, rows: Array, *, fill: bool = False) -> Values:
    """`values` at `rows`, for any flat array. With `fill`, -1 is null in an extension array."""
    if arrays.is_arrow_text(values):
        return take_text(values, rows, allow_fill=fill)
    return values.take(rows, allow_fill=True) if fill else pd.api.extensions.take(values, rows)


@replaces(
    "pandas.core.array_algos.take:_take_nd_ndarray", rows="indexer.size", min_rows=MIN_ROWS_TO_COPY
)
def take_block(arr: Array, indexer: Array, axis: int, fill_value: Any, allow_fill: bool) -> Array:
    rows = as_rows(indexer)
    if arr.dtype.kind not in "biufcmM" or not arr.dtype.isnative:
        decline(f"values of dtype {arr.dtype}")
    if not allow_fill:
        return _take_like_stock(arr, rows, axis, None)
    is_nan = isinstance(fill_value, float) and math.isnan(fill_value)
    if not is_nan and pd.api.types.is_float(fill_value):
        decline("a float to fill with")
    dtype, fill = frames.maybe_promote(arr.dtype, fill_value)
    if dtype == arr.dtype:
        return _take_like_stock(arr, rows, axis, np.array(fill, dtype))
    if not is_nan:
        decline("a value to fill with that changes the dtype")
    try:
        return _take_like_stock(arr, rows, axis, None)
    except Declined:
        # A row is missing, so integers become floats.
        if dtype != np.float64 or arr.shape[axis] > 4 * len(rows):
            decline(f"missing rows among values of dtype {arr.dtype}")
        return _take_like_stock(arr, rows, axis, np.array(fill, dtype))


def _take_like_stock(arr: Array, rows: Array, axis: int, fill: Array | None) -> Array:
    """Keeps stock's memory order, on which the bits of a later sum across the block depend."""
    if arr.ndim > 2 or axis not in range(arr.ndim):
        decline("more than two dimensions")
    # A single row or column is in both orders, and stock then goes by the axis.
    is_fortran = arr.flags.f_contiguous and (axis == 1 or not arr.flags.c_contiguous)
    if fill is not None:
        arr = arr.astype(fill.dtype, copy=False)
    negatives = Negatives.DECLINE if fill is None else Negatives.FILL
    filler = b"" if fill is None else fill.tobytes()
    if arr.ndim == 1:
        return engine.take(arr, rows, negatives, filler)

    columns = arr if axis == 1 else arr.T
    if is_fortran != (axis == 1) or len(columns) <= 1:
        taken = engine.take(columns, rows, negatives, filler)
    else:  # A row's values lie side by side, so the whole row is one wide item.
        if columns.strides[0] != arr.itemsize or not columns.size:
            decline("a block with gaps inside its rows")
        items = columns.T.view(f"V{len(columns) * arr.itemsize}")[:, 0]
        taken = engine.take(items, rows, negatives, filler * len(columns))
        taken = taken.view(arr.dtype).reshape(len(rows), len(columns)).T
    return taken if axis == 1 else taken.T


@replaces("pandas.core.algorithms:take", rows="indices", min_rows=MIN_ROWS_TO_COPY)
def take_array(
    arr: Values, indices: Array, axis: int = 0, allow_fill: bool = False, fill_value: Any = None
) -> Array:
    if allow_fill or type(arr) is not np.ndarray:
        pass_on()
    if arr.ndim not in (1, 2) or axis != arr.ndim - 1:
        decline("an axis other than the last")
    return engine.take(arr, as_rows(indices), Negatives.WRAP)


@replaces(
    "pandas.core.arrays.arrow.array:ArrowExtensionArray.take",
    rows="indices",
    min_rows=MIN_ROWS_TO_COPY,
)
def take_text(
    self: Values, indices: Array, allow_fill: bool = False, fill_value: Any = None
) -> Values:
    if not arrays.is_arrow_text(self):
        decline(f"values of dtype {self.dtype}")
    if allow_fill and pd.isna(fill_value) is not True:
        decline("a string to fill with")
    negatives = Negatives.FILL if allow_fill else Negatives.WRAP
    return arrays.from_arrow(self, engine.take_text(column(self), as_rows(indices), negatives))


@replaces(
    "pandas.core.indexes.range:RangeIndex.take",
    rows="indices",
    without=("allow_fill", "fill_value"),
    min_rows=MIN_ROWS_TO_COPY,
)
def take_range(self: pd.RangeIndex, indices: Array, axis: int = 0) -> pd.Index:
    rows = as_rows(indices)
    if not len(rows) or max(abs(self.start), abs(self.stop), abs(self.step)) >= 2**62:
        decline("no rows, or a range near the end of the integers")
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
        decline("a cast other than to the categories' own string dtype")
    return gather(categories, self.codes, fill=True)
