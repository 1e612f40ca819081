"""Between text and numbers."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import no_default

from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.rules import per_value
from towpath.rules.rule import decline, pass_on, replaces

_LARGEST_DIGITS = 18


def is_text(values: Values) -> bool:
    """Or objects, which the engine declines unless they are strings."""
    if type(values) is np.ndarray:
        return values.dtype == object and values.ndim == 1
    return type(values) in (pd.arrays.ArrowStringArray, pd.arrays.StringArray)


def _read_digits(text: Values) -> Array | None:
    """int64, if every row is a short run of digits, which all parsers read alike."""
    if not arrays.is_arrow_text(text) or not len(text):
        return None
    whole = arrays.arrow_of(text)
    if whole.null_count:
        return None
    for part in whole[:64], whole:
        if not pc.all(pc.ascii_is_decimal(part)).as_py():
            return None
        if pc.max(pc.binary_length(part)).as_py() > _LARGEST_DIGITS:
            return None
    return np.concatenate([chunk.to_numpy() for chunk in whole.cast(pa.int64()).chunks])


@replaces("pandas.core.tools.numeric:to_numeric", rows="arg")
def to_numeric(
    arg: Any, errors: Any = "raise", downcast: Any = None, dtype_backend: Any = no_default
) -> pd.Series:
    values = arrays.values_of(arg)
    if type(arg) is not pd.Series or not is_text(values):
        decline("something other than a Series of strings")

    def compute(text: Values) -> Values:
        series = pd.Series(text, dtype=text.dtype, copy=False)
        return arrays.values_of(pd.to_numeric(series, errors, downcast, dtype_backend))

    is_plain = errors in ("raise", "coerce") and downcast is None and dtype_backend is no_default
    numbers = None
    if is_plain and arrays.is_arrow_text(values) and strings.has_nan_for_null(values):
        numbers = _read_digits(values)
    if numbers is None:
        numbers = per_value.by_distinct(values, compute)
    if numbers.dtype == object:
        decline("integers that fit no dtype")
    return pd.Series(numbers, index=arg.index, name=arg.name, copy=False)


@replaces("pandas.core.arrays.string_arrow:ArrowStringArray.astype", rows="self._pa_array")
def cast_text(self: Values, dtype: Any, copy: bool = True) -> Values:
    if not arrays.is_arrow_text(self) or not isinstance(dtype, np.dtype) or dtype.kind not in "iuf":
        pass_on()
    if dtype == np.int64 and (numbers := _read_digits(self)) is not None:
        return numbers
    return per_value.by_distinct(self, lambda text: text.astype(dtype))


@replaces("pandas.core.dtypes.astype:_astype_nansafe", rows="arr.size")
def format_floats(arr: Array, dtype: Any, copy: bool = True, skipna: bool = False) -> Values:
    is_floats = type(arr) is np.ndarray and arr.dtype in (np.float32, np.float64) and arr.ndim == 1
    if not is_floats or not isinstance(dtype, pd.StringDtype):
        pass_on()
    return per_value.by_distinct(arr, lambda floats: pd.Series(floats).astype(dtype).array)
