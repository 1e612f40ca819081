"""Between text and numbers, and from objects to `str`."""

import functools
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default

from towpath._engine import Declined
from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column
from towpath.rules import engine, per_value, strings_engine
from towpath.rules.per_value import Compute, quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scope import in_stock
from towpath.rules.strings_engine import Rounding

_SAMPLE = 64
_WIDENS_FLOATS = np.lib.NumpyVersion(np.__version__) < "2.3.0"


def is_text(values: Values) -> bool:
    """Or objects, which the engine declines unless they are strings."""
    if type(values) is np.ndarray:
        return values.dtype == object and values.ndim == 1
    return type(values) in (pd.arrays.ArrowStringArray, pd.arrays.StringArray)


@replaces("pandas.core.tools.numeric:to_numeric", rows="arg")
def to_numeric(
    arg: Any, errors: Any = "raise", downcast: Any = None, dtype_backend: Any = no_default
) -> pd.Series:
    values = arrays.values_of(arg)
    if type(arg) is not pd.Series or not is_text(values):
        decline(Kind.DTYPE, "something other than a Series of strings")

    def compute(data: Values, downcast: Any = None) -> Values:
        series = pd.Series(data, dtype=data.dtype, copy=False)
        return arrays.values_of(pd.to_numeric(series, errors, downcast, dtype_backend))

    gives_numpy = type(values) is np.ndarray or strings.has_nan_for_null(values)
    numbers = (
        _read_numbers(values, compute) if gives_numpy and dtype_backend is no_default else None
    )
    if numbers is None:
        numbers = per_value.by_distinct(values, lambda text: compute(text, downcast))
    else:
        with quiet_stock():
            numbers = compute(numbers, downcast)
    if numbers.dtype == object:
        decline(Kind.DATA, "integers that fit no dtype")
    return pd.Series(numbers, index=arg.index, name=arg.name, copy=False)


def _read_numbers(text: Values, compute: Compute) -> Array | None:
    """None if the dtype is in doubt, as it is where integers are not plain or are huge."""
    if not _is_mostly_plain(text):
        return None
    view = column(text)
    with suppress(Declined):
        return strings_engine.to_integers(view)
    numbers, has_fractions = strings_engine.to_floats(view, _rounding())
    unread = np.isnan(numbers)
    rows = per_value.present_rows(text, unread)
    are_floats = has_fractions or len(rows) < int(np.count_nonzero(unread))
    if len(rows):
        # After a fraction, stock gives each integer the bits that it has among floats.
        others = per_value.on_rows(text, rows, lambda rest: compute(np.append(rest, "0.5"))[:-1])
        if others.dtype != np.float64 or (np.isfinite(others) & (abs(others) >= 2.0**63)).any():
            return None
        are_floats = are_floats or bool(np.isnan(others).any())
        numbers[rows] = others
    return numbers if are_floats else None


def _is_mostly_plain(text: Values) -> bool:
    sample = text[:: len(text) // _SAMPLE + 1]
    numbers, _ = strings_engine.to_floats(column(sample), Rounding.NEAREST)
    return bool(len(sample)) and np.mean(np.isnan(numbers) > pd.isna(sample)) <= 0.5


@functools.cache
def _rounding() -> Rounding:
    """Finds the way of rounding long numbers that gives this pandas' bits."""
    strings = [f"{'0.00' * (i % 2)}{7 ** (i % 20 + 15)}e{i * 7 % 61 - 30}" for i in range(64)]
    text = np.array(strings + [repr(1 / i) for i in range(3, 67)], object)
    with in_stock():
        stock = pd.to_numeric(text)
    for rounding in Rounding:
        numbers, _ = strings_engine.to_floats(column(text), rounding)
        if ((numbers == stock) | np.isnan(numbers)).all():
            break
    else:
        decline(Kind.VERSION, "a pandas that rounds numbers differently")
    return rounding


@replaces("pandas.core.arrays.string_arrow:ArrowStringArray.astype", rows="self._pa_array")
def cast_text(self: Values, dtype: Any, copy: bool = True) -> Values:
    if not arrays.is_arrow_text(self) or not isinstance(dtype, np.dtype) or dtype.kind not in "iuf":
        pass_on()

    def compute(text: Values) -> Values:
        return text.astype(dtype)

    if dtype in (np.float32, np.float64) and _is_mostly_plain(self):
        numbers, _ = strings_engine.to_floats(column(self), Rounding.NEAREST)
        if len(rows := per_value.present_rows(self, np.isnan(numbers))):
            numbers[rows] = per_value.on_rows(self, rows, compute)
        with quiet_stock():
            return numbers.astype(dtype, copy=False)
    if dtype.kind in "iu" and len(self):
        with suppress(Declined):
            return _narrow(strings_engine.to_integers(column(self)), dtype)
    return per_value.by_distinct(self, compute)


def _narrow(integers: Array, dtype: np.dtype[Any]) -> Array:
    limits = np.iinfo(dtype)
    if dtype != np.int64 and not limits.min <= integers.min() <= integers.max() <= limits.max:
        pass_on()
    return integers.astype(dtype, copy=False)


def _has_signalling_nan(floats: Array) -> bool:
    quiet_bit = 1 << 22
    return not (floats[np.isnan(floats)].view(np.uint32) & quiet_bit).all()


@replaces("pandas.core.dtypes.astype:_astype_nansafe", rows="arr.size")
def cast_to_text(arr: Array, dtype: Any, copy: bool = True, skipna: bool = False) -> Values:
    if not isinstance(dtype, pd.StringDtype) or type(arr) is not np.ndarray or arr.ndim != 1:
        pass_on()
    if arrays.is_arrow_text_dtype(dtype) and strings.holds_strings(arr):
        return arrays.text_array(engine.to_arrow(*column(arr)[0][:3]), dtype)
    is_floats = arr.dtype in (np.float32, np.float64)
    if not is_floats and arr.dtype.kind not in "iu":
        pass_on()
    if _WIDENS_FLOATS and arr.dtype == np.float32 and _has_signalling_nan(arr):
        decline(Kind.VERSION, "a signalling NaN, of which a NumPy before 2.3 may warn")
    if arrays.is_arrow_text_dtype(dtype) and np.get_printoptions()["legacy"] is False:
        # From NumPy 2.3, a float32 gets an exponent sooner.
        whole_digits = 6 if is_floats and "e" in str(arr.dtype.type(1e6)) else 16
        return arrays.text_array(strings_engine.from_numbers(column(arr), whole_digits), dtype)
    return per_value.by_distinct(arr, lambda numbers: pd.Series(numbers).astype(dtype).array)
