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
from towpath.rules.rule import Kind, decline, pass_on, replaces


def _days(durations: Values) -> Array:
    bins = Bins.over(ticks_of(durations), DAY * per_second(durations))
    return bins.divide(Quotient.WHOLE_FLOAT if bins.has_missing else Quotient.WHOLE)


def _total_seconds(durations: Values) -> Array:
    return Bins.over(ticks_of(durations), per_second(durations)).divide(Quotient.FLOAT)


def _from_integers(data: Any, unit: Any = "ns") -> tuple[Array, bool]:
    if type(data) is not np.ndarray or data.ndim != 1 or data.dtype.kind != "i":
        pass_on()
    if unit not in ("W", "D", "h", "m"):
        pass_on()  # Stock takes a view.
    with quiet_stock():
        one = pd.to_timedelta(np.ones(1, np.int64), unit).to_numpy()
    scale = int(one.view(np.int64)[0])
    counts = np.require(data, np.int64, ["C", "A"])
    lowest, highest, has_missing = _engine.times_span(counts)
    if has_missing or max(-lowest, highest) * scale >= 2**62:
        decline(Kind.DATA, "durations near the end of their range")
    return (counts * scale).view(one.dtype), True


replace_method(TimedeltaArray, "days", _days, rows="self.size", min_rows=MIN_ROWS_IF_QUICK)
if times.SPLITS_SECONDS:
    replace_method(
        TimedeltaArray,
        "total_seconds",
        _total_seconds,
        rows="self.size",
        min_rows=MIN_ROWS_IF_QUICK,
    )
if times.SCALES_SLOWLY:
    replaces("pandas.core.arrays.timedeltas:_ints_to_td64ns", rows="data.size")(_from_integers)
