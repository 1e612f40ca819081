"""Takes pandas' arrays apart into NumPy and Arrow memory, and puts results back together."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas import arrays
from pandas.core.construction import extract_array

from towpath.compat.ndarrays import Array as Array

Values: TypeAlias = Any  # An ndarray, or one of pandas' extension arrays.

# Types are matched exactly, since a subclass may mean something else by any operation.
MASKED = (arrays.IntegerArray, arrays.FloatingArray, arrays.BooleanArray)
TIMES_IN_TICKS = (arrays.DatetimeArray, arrays.TimedeltaArray)
TIMES = (*TIMES_IN_TICKS, arrays.PeriodArray)
BACKED_BY_NUMPY = (*TIMES, pd.Categorical, arrays.StringArray)


def values_of(data: object, *, ranges: bool = False) -> Values:
    """The array inside a Series or an Index, a RangeIndex only if `ranges`. Or else `data`."""
    if isinstance(data, pd.MultiIndex):
        return data  # Its array would be a tuple for each row.
    return extract_array(data, extract_numpy=True, extract_range=ranges)


def is_masked(values: Values) -> bool:
    return type(values) in MASKED


def is_arrow_text(values: Values) -> bool:
    return type(values) is arrays.ArrowStringArray


def is_arrow_text_dtype(dtype: Any) -> bool:
    return type(dtype) is pd.StringDtype and dtype.storage == "pyarrow"


def text_array(text: pa.Array, dtype: Any) -> Values:
    return arrays.ArrowStringArray(text, dtype=dtype)


def numpy_parts(values: Values) -> tuple[Array | None, Array | None]:
    """The ndarray behind `values`, if there is one, and its mask, if it has one."""
    if type(values) is np.ndarray:
        return values, None
    if is_masked(values):
        return values._data, values._mask
    if type(values) in BACKED_BY_NUMPY:
        return values._ndarray, None
    return None, None


def has_frequency(values: Values) -> bool:
    """Before pandas 3.1 an array of times may carry a frequency, which results inherit."""
    return type(values) in TIMES_IN_TICKS and getattr(values, "_freq", None) is not None


def from_numpy(like: Values, data: Array) -> Values:
    """An array of the same kind as `like`, which is backed by NumPy and has no mask."""
    return data if type(like) is np.ndarray else like._from_backing_data(data)


def from_masked(like: Values, data: Array, mask: Array) -> Values:
    """The masked array for `data`'s dtype. pandas may mask its NaNs too."""
    return like._maybe_mask_result(data, mask)


def hidden_value(masked: Values) -> Array:
    """What stock leaves under the mask of a missing row."""
    return np.array(masked.dtype._internal_fill_value, masked._data.dtype)


def durations(data: Array) -> Values:
    return arrays.TimedeltaArray._simple_new(data, dtype=data.dtype)


def arrow_of(values: Values) -> pa.ChunkedArray:
    return values._pa_array


def from_arrow(like: Values, array: pa.Array) -> Values:
    return like._from_pyarrow_array(array)


def categorical(codes: Array, categories: pd.Index, ordered: bool | None) -> Values:
    """Trusts that the categories are distinct and not null, and the codes in range."""
    dtype = pd.CategoricalDtype._from_fastpath(categories, ordered=ordered)
    return pd.Categorical._simple_new(codes, dtype=dtype)
