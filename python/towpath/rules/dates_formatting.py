"""Times as text.

Where a format's text changes seldom, stock writes each one once. Otherwise the engine writes them.
"""

import operator
import re
from contextlib import suppress
from datetime import timezone
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import DatetimeArray, PeriodArray

from towpath._engine import Declined
from towpath.compat import arrays, strings, times
from towpath.compat.arrays import Values
from towpath.rules import per_value, strings_engine
from towpath.rules.dates import bin_wall_times, by_bin
from towpath.rules.dates_engine import (
    DAY,
    Bins,
    per_second,
    require_english,
    require_plain_times,
    ticks_of,
)
from towpath.rules.per_value import Compute, quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces

# The seconds through which a directive keeps its value.
_DIRECTIVES = {
    **dict.fromkeys("aAbBCdDeFgGhjmuUVwWyY%", DAY),
    **dict.fromkeys("HIp", 3600),
    **dict.fromkeys("MR", 60),
    **dict.fromkeys("ST", 1),
}
_SHORTHANDS = {"%D": "%m/%d/%y", "%F": "%Y-%m-%d", "%R": "%H:%M", "%T": "%H:%M:%S", "%h": "%b"}
_YEAR_1000, _YEAR_10000 = (int(np.datetime64(year, "s").view("i8")) for year in ("1000", "10000"))
_DATETIMELIKE = "pandas.core.arrays.datetimelike"
_ROWS_FOR_EACH_BIN = 256  # From which stock and a look-up beat the engine.
_SAMPLE = 16


@replaces(f"{_DATETIMELIKE}:DatelikeOps.strftime", rows="self.size")
def strftime(self: Values, date_format: Any) -> Values:
    if type(date_format) is not str:
        decline(Kind.ARGUMENT, "a format that is not a string")
    compute = operator.methodcaller("strftime", date_format)
    directives = re.findall(r"%-?(.?)", date_format, re.DOTALL)
    seconds = min((_DIRECTIVES.get(directive, 0) for directive in directives), default=DAY)
    if type(self) is PeriodArray:
        require_plain_times(self)
        return per_value.by_distinct(self, compute)
    wall, bins = bin_wall_times(self, seconds or 1)
    if not seconds or bins.size * _ROWS_FOR_EACH_BIN > len(self):
        with suppress(Declined):
            return _write(self, wall, date_format, 6, strings.inferred_dtype(), compute)
    if not seconds:
        return per_value.by_distinct(self, compute)
    first = bins.origin // per_second(wall)
    if self.tz is not None and not _YEAR_1000 <= first <= _YEAR_10000 - bins.size * seconds:
        decline(Kind.DATA, "a year that stock writes differently without a zone")
    if bins.are_few:
        return by_bin(wall, bins, compute)
    return per_value.by_distinct(times.from_ticks(wall, bins.round()), compute)


def _write(
    array: Values, wall: Values, format: str, places: int, dtype: Any, compute: Compute
) -> Values:
    """Stock writes a few rows too, since what a format means is up to the C library."""
    if not arrays.is_arrow_text_dtype(dtype) or not format.isprintable():
        pass_on()
    spelt = dict(_SHORTHANDS)
    if array.tz is None or type(array.tz) is timezone:
        moment = pd.Timestamp(0, tz=array.tz)
        spelt |= {each: moment.strftime(each).replace("%", "%%") for each in ("%z", "%Z")}
    format = re.sub("%.", lambda directive: spelt.get(directive[0], directive[0]), format)
    require_english(format)
    text = arrays.text_array(strings_engine.from_times(wall, format, places), dtype)
    sample = slice(None, None, len(array) // _SAMPLE + 1)
    with quiet_stock():
        agrees = text[sample].equals(compute(array[sample]))
    return text if agrees else pass_on()


@replaces(f"{_DATETIMELIKE}:DatetimeLikeArrayMixin.astype", rows="self.size")
def format_times(self: Values, dtype: Any, copy: bool = True) -> Values:
    if not isinstance(dtype, pd.StringDtype):
        pass_on()
    require_plain_times(self)
    if type(self) is DatetimeArray and self.tz is None and arrays.is_arrow_text_dtype(dtype):
        with suppress(Declined):
            return arrays.text_array(strings_engine.from_times(self, *_plain_format(self)), dtype)
    return per_value.by_distinct(self, operator.methodcaller("astype", dtype))


def _plain_format(array: Values) -> tuple[str, int]:
    """Stock shows every time as finely as any needs."""
    ticks, second = ticks_of(array), per_second(array)

    def are_multiples(width: int) -> bool:
        if width <= 1:
            return True
        if (ticks[:_SAMPLE][~array[:_SAMPLE].isna()] % width).any():
            return False
        return np.array_equal(Bins.over(ticks, width).round(), ticks)

    if are_multiples(DAY * second):
        return "%Y-%m-%d", 1
    places = next(places for places in (0, 3, 6, 9) if are_multiples(second // 10**places))
    return "%Y-%m-%d %H:%M:%S" + ".%f" * bool(places), places or 1
