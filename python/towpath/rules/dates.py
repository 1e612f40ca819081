"""Fields of times and periods, rounding, and `to_period`.

Most of these are the same all through a day. Stock works them out for each day between the first
time and the last, and the engine looks up each row's day.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import DatetimeArray, PeriodArray

from towpath.compat import times
from towpath.compat.arrays import Array, Values
from towpath.rules import per_value
from towpath.rules.dates_engine import (
    DAY,
    Bins,
    per_second,
    require_few_bins,
    require_plain_times,
    ticks_of,
)
from towpath.rules.per_value import MIN_ROWS_IF_QUICK, Compute, quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces

_DATE_FIELDS = [
    "year",
    "month",
    "day",
    "quarter",
    "day_of_week",
    "day_of_year",
    "days_in_month",
    "is_leap_year",
]
_EDGES = [f"is_{span}_{end}" for span in ("month", "quarter", "year") for end in ("start", "end")]
# The seconds in the next larger unit, and how many of the field make one.
_CLOCK_FIELDS = {"hour": (DAY, 24), "minute": (3600, 60), "second": (60, 60)}
_DATETIMELIKE = "pandas.core.arrays.datetimelike"


def bin_wall_times(array: Values, seconds: int) -> tuple[Values, Bins]:
    """The times as their zone's clock shows them, and bins of `seconds` that cover those."""
    require_plain_times(array)
    try:
        wall = times.wall_times(array)
    except (OverflowError, pd.errors.OutOfBoundsDatetime):  # Stock can still format such a time.
        decline(Kind.DATA, "times near the end of their range")
    bins = Bins.over(ticks_of(wall), seconds * per_second(wall))
    if bins.has_missing and array.tz is not None:  # In pandas 3.0, such a time looks like NaT.
        Bins.over(ticks_of(array), DAY * per_second(array))
    return wall, bins


def _days_of(array: Values) -> tuple[Values, Bins]:
    require_few_bins(ticks_of(array), DAY * per_second(array))
    return bin_wall_times(array, DAY)


def by_bin(like: Values, bins: Bins, compute: Compute) -> Values:
    starts = times.from_ticks(like, bins.starts())
    with quiet_stock():
        table = compute(starts)
    if type(table) is np.ndarray and table.dtype.kind in "bif":
        return bins.look_up(table)
    return per_value.spread(table, bins.look_up(np.arange(len(table))))


def _by_day(compute: Compute, array: Values) -> Values:
    return by_bin(*_days_of(array), compute)


def _by_period(compute: Compute, periods: Values) -> Values:
    require_few_bins(ticks_of(periods), 1)
    return by_bin(periods, Bins.over(ticks_of(periods), 1), compute)


def _clock_field(seconds: int, count: int, array: Values) -> Array:
    _, bins = bin_wall_times(array, seconds)
    parts = bins.parts(count)
    return np.where(parts < 0, np.nan, parts) if bins.has_missing else parts


def _name(method: str, array: Values, locale: object = None) -> Values:
    if locale is not None:
        decline(Kind.ARGUMENT, "a locale")
    return _by_day(operator.methodcaller(method), array)


def _is_at_edge(array: Values, field: str, freq: object) -> Array:
    if freq is not None:
        decline(Kind.DATA, "times with a frequency")
    marks: Array = _by_day(operator.attrgetter(field), array)
    return marks


def _replace(owner: type, name: str, run: Callable[..., Values]) -> None:
    """Also under the other names that the same property has."""
    for alias, member in vars(owner).items():
        if name in vars(owner) and member is vars(owner)[name]:
            per_value.replace_method(
                owner, alias, run, rows="self.size", min_rows=MIN_ROWS_IF_QUICK
            )


for _field in [*_DATE_FIELDS, *_EDGES, "date"]:
    _replace(DatetimeArray, _field, functools.partial(_by_day, operator.attrgetter(_field)))
for _field in [*_DATE_FIELDS, "week", "qyear", "start_time", "end_time"]:
    _replace(PeriodArray, _field, functools.partial(_by_period, operator.attrgetter(_field)))
for _field, _parts in _CLOCK_FIELDS.items():
    _replace(DatetimeArray, _field, functools.partial(_clock_field, *_parts))
_replace(DatetimeArray, "_get_start_end_field", _is_at_edge)  # From pandas 3.1.
for _method in "day_name", "month_name":
    _replace(DatetimeArray, _method, functools.partial(_name, _method))


@replaces("pandas.core.arrays.datetimes:DatetimeArray.isocalendar", rows="self.size")
def isocalendar(self: Values) -> pd.DataFrame:
    wall, bins = _days_of(self)
    days = times.from_ticks(wall, bins.starts())
    with quiet_stock():
        table = days.isocalendar()
    columns = {}
    for name, column in table.items():
        numbers = bins.look_up(column.to_numpy(column.dtype.numpy_dtype, na_value=0))
        columns[name] = pd.arrays.IntegerArray(numbers, self.isna())
    frame = pd.DataFrame(columns, copy=False)
    frame.columns = table.columns
    return frame


@replaces(f"{_DATETIMELIKE}:TimelikeOps._round", rows="self.size", min_rows=MIN_ROWS_IF_QUICK)
def round_times(self: Values, freq: Any, mode: Any, ambiguous: Any, nonexistent: Any) -> Values:
    if isinstance(self.dtype, pd.DatetimeTZDtype):
        pass_on()
    if mode not in (times.FLOOR, times.CEILING, times.NEAREST):
        decline(Kind.ARGUMENT, "an unusual way of rounding")
    with quiet_stock():
        width = times.rounding_ticks(self, freq)
    if width < 1:
        decline(Kind.ARGUMENT, "a step below the times' unit")
    bins = Bins.over(ticks_of(self), width)
    ticks = bins.nearest() if mode == times.NEAREST else bins.round(up=mode == times.CEILING)
    return times.from_ticks(self, ticks)


def _midnights(array: Values) -> Values:
    wall, bins = bin_wall_times(array, DAY)
    return times.from_ticks(wall, bins.round())


def _normalize(array: Values) -> Values:
    midnights = times.with_inferred_frequency(_midnights(array))
    try:
        return midnights if array.tz is None else midnights.tz_localize(array.tz)
    except ValueError:
        decline(Kind.DATA, "a midnight that the zone skips or repeats")


if hasattr(DatetimeArray, "_normalize_naive"):  # From pandas 3.1.
    _replace(DatetimeArray, "_normalize_naive", _midnights)
else:
    _replace(DatetimeArray, "normalize", _normalize)


@replaces("pandas.core.arrays.period:dt64arr_to_periodarr", rows="data.size")
def to_period(data: Any, freq: Any, tz: Any = None) -> tuple[Array, Any]:
    if type(data) is not np.ndarray or data.dtype.kind != "M" or freq is None:
        decline(Kind.DTYPE, "something other than an array of times and a frequency")
    with quiet_stock():
        is_short = times.period_code(freq) > times.DAILY
        array = times.from_numpy(data, tz)
    if is_short:
        decline(Kind.ARGUMENT, "periods shorter than a day")
    wall, bins = _days_of(array)
    days = bins.starts().view(wall.dtype)
    with quiet_stock():
        ordinals, offset = times.period_ordinals(days, freq)
    return bins.look_up(ordinals), offset
