"""Durations to and from numbers."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import TimedeltaArray

from towpath import _engine
from towpath.compat import times
from towpath.compat.arrays import Array, Values
from towpath.rules.dates_engine import DAY, Bins, Quotient, per_second, ticks_of
from towpath.rules.per_value import MIN_ROWS_IF_QUICK, quiet_stock, replace_method
from towpath.rules.rule import decline, pass_on, replaces

_DURATIONS = "pandas.core.arrays.timedeltas"


def _days(durations: Values) -> Array:
    bins = Bins.over(ticks_of(durations), DAY * per_second(durations))
    return bins.divide(Quotient.WHOLE_FLOAT if bins.has_missing else Quotient.WHOLE)


replace_method(TimedeltaArray, "days", _days, rows="self.size", min_rows=MIN_ROWS_IF_QUICK)


@replaces(
    f"{_DURATIONS}:TimedeltaArray.total_seconds", rows="self.size", min_rows=MIN_ROWS_IF_QUICK
)
def total_seconds(self: Values) -> Array:
    if not times.SPLITS_SECONDS:
        pass_on()  # Stock divides once.
    return Bins.over(ticks_of(self), per_second(self)).divide(Quotient.FLOAT)


@replaces(f"{_DURATIONS}:_ints_to_td64ns", rows="data.size")
def from_integers(data: Any, unit: Any = "ns") -> tuple[Array, bool]:
    if type(data) is not np.ndarray or data.ndim != 1 or data.dtype.kind != "i" or unit is None:
        pass_on()
    with quiet_stock():
        one = pd.to_timedelta(np.ones(1, np.int64), unit).to_numpy()
    scale = int(one.view(np.int64)[0])
    if scale == 1:
        pass_on()  # Stock takes a view.
    counts = np.require(data, np.int64, ["C", "A"])
    lowest, highest, has_missing = _engine.times_span(counts)
    if has_missing or max(-lowest, highest) * scale >= 2**62:
        decline("durations near the end of their range")
    return (counts * scale).view(one.dtype), True
