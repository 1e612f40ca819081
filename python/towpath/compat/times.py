"""What pandas keeps private about its arrays of times."""

from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.tslibs.fields import RoundTo
from pandas._libs.tslibs.offsets import to_offset
from pandas._libs.tslibs.timedeltas import get_unit_for_round
from pandas.core.arrays import period
from pandas.core.tools import datetimes

from towpath.compat.arrays import Array, Values
from towpath.compat.frames import VERSION

FLOOR, CEILING, NEAREST = RoundTo.MINUS_INFTY, RoundTo.PLUS_INFTY, RoundTo.NEAREST_HALF_EVEN
# From 3.1, `total_seconds` divides the whole seconds and the rest apart.
SPLITS_SECONDS = VERSION >= (3, 1)
# Before 3.1, a change of unit takes each duration apart.
SCALES_SLOWLY = VERSION < (3, 1)
DAILY = pd.PeriodDtype("D")._dtype_code  # The codes of longer periods are lower.


def from_ticks(like: Values, ticks: Array, dtype: Any = None) -> Values:
    """Times or periods of `like`'s dtype, or of another with the same unit."""
    dtype = like.dtype if dtype is None else dtype
    return type(like)._simple_new(ticks.view(like._ndarray.dtype), dtype=dtype)


def wall_times(times: Values) -> Values:
    """The same clock readings, with no zone."""
    return from_ticks(times, times._local_timestamps(), np.dtype(f"M8[{times.unit}]"))


def local_ticks(times: Values) -> Array:
    ticks: Array = times._local_timestamps()
    return ticks


def ticks_to_compare(times: Values, other: Any) -> int:
    """One value in the unit of `times`. Raises if they do not compare, or it has a finer one."""
    return int(times._validate_comparison_value(other).as_unit(times.unit, round_ok=False)._value)


def rounding_ticks(times: Values, freq: Any) -> int:
    return int(get_unit_for_round(freq, times._creso))


def with_inferred_frequency(times: Values) -> Values:
    return times._with_freq("infer")


def period_code(freq: Any) -> int:
    return int(to_offset(freq, is_period=True)._period_dtype_code)


def period_ordinals(times: Array, freq: Any) -> tuple[Array, Any]:
    """And the frequency as an offset."""
    ordinals, offset = period.dt64arr_to_periodarr(times, freq)
    return ordinals, offset


def parse_times(text: Values, **options: Any) -> pd.Index:
    """`to_datetime`, beneath its cache."""
    return datetimes._convert_listlike_datetimes(text, **options)


def guess_format(text: Values, dayfirst: Any) -> str | None:
    """From the first string that stands for a time."""
    guess: str | None = datetimes._guess_datetime_format_for_array(np.asarray(text), dayfirst)
    return guess


def from_numpy(utc: Array, zone: Any) -> Values:
    """Raises for a unit or a byte order that pandas does not store."""
    unit, _ = np.datetime_data(utc.dtype)
    if unit not in ("s", "ms", "us", "ns") or utc.dtype != f"M8[{unit}]":
        raise ValueError(f"times of dtype {utc.dtype}")
    dtype = utc.dtype if zone is None else pd.DatetimeTZDtype(unit, zone)
    return pd.arrays.DatetimeArray._simple_new(utc, dtype=dtype)
