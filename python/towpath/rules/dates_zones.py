"""Between UTC and the clock of a zone.

Stock converts the start of each day. A day whose two ends have one offset has it throughout, since
no zone has changed its clocks and changed them back within a day. Stock converts the other days.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from towpath.compat import times
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT
from towpath.rules.dates_engine import DAY, Bins, per_second, require_plain_times, ticks_of
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces

_TIMES = "pandas.core.arrays.datetimes:DatetimeArray"
Convert = Callable[[Values], Array]


def _require_changing(zone: object) -> None:
    """UTC and fixed offsets cost stock little, and other classes may follow any rule."""
    if type(zone) is not ZoneInfo or zone.key in ("UTC", None):
        pass_on()


def _convert(array: Values, probe: Convert, convert: Convert) -> Array:
    """`probe` is `convert`, except that it gives NaT where the clock has no single answer."""
    bins = Bins.over(ticks_of(array), DAY * per_second(array))
    edges = bins.starts()
    edges[-1] = edges[-2] + bins.width
    with quiet_stock():
        converted = probe(times.from_ticks(array, edges))
    shifts = np.where(converted == NAT, NAT, converted - edges)
    out = bins.shift(np.append(np.where(shifts[:-1] == shifts[1:], shifts[1:], NAT), NAT))
    rest = np.flatnonzero(out == NAT)
    with quiet_stock():
        out[rest] = convert(times.from_ticks(array, bins.ticks[rest]))
    return out


@replaces(f"{_TIMES}._local_timestamps", rows="self.size")
def to_wall(self: Values) -> Array:
    _require_changing(self.tz)
    return _convert(self, times.local_ticks, times.local_ticks)


@replaces(f"{_TIMES}.tz_localize", rows="self.size")
def localize(self: Values, tz: Any, ambiguous: Any = "raise", nonexistent: Any = "raise") -> Values:
    if type(ambiguous) not in (str, bool) or type(nonexistent) not in (str, timedelta):
        decline(Kind.ARGUMENT, "a choice for each row")
    if ambiguous == "infer":
        decline(Kind.ARGUMENT, "a choice that depends on the order of the rows")
    require_plain_times(self)
    with quiet_stock():
        dtype = self[:0].tz_localize(tz, ambiguous, nonexistent).dtype
    if not isinstance(dtype, pd.DatetimeTZDtype):
        return times.from_ticks(self, to_wall(self), dtype)
    _require_changing(dtype.tz)
    utc = _convert(
        self,
        lambda wall: wall.tz_localize(tz, "NaT", "NaT").asi8,
        lambda wall: wall.tz_localize(tz, ambiguous, nonexistent).asi8,
    )
    return times.from_ticks(self, utc, dtype)
