"""Times and durations compared with a single one, as in most filters by date."""

import datetime
import operator
from typing import Any

import numpy as np

from towpath.compat import arrays, times
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces

_SINGLE = (str, datetime.datetime, datetime.timedelta, np.datetime64, np.timedelta64)


@replaces(
    "pandas.core.arrays.datetimelike:DatetimeLikeArrayMixin._cmp_method",
    rows="self.size",
    min_rows=MIN_ROWS_TO_COPY,
)
def compare_with_one(self: Values, other: Any, op: Any) -> Array:
    """NaT is the lowest integer, so only `<` and `<=` need look for it. Stock always does."""
    if type(self) not in arrays.TIMES_IN_TICKS or self.ndim != 1 or not isinstance(other, _SINGLE):
        pass_on()
    with quiet_stock():
        bound = times.ticks_to_compare(self, other)
    if bound == NAT:
        decline(Kind.ARGUMENT, "a comparison with NaT")
    ticks = self.asi8
    result: Array = op(ticks, bound)
    if op in (operator.lt, operator.le) and ticks.min(initial=0) == NAT:
        result &= ticks != NAT
    return result
