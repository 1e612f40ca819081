"""Which bin of time each row is in, for `resample` and for a `Grouper` with a frequency."""

from typing import Any

import numpy as np
import pandas as pd
from pandas import offsets

from towpath.compat import arrays, columns, grouping, resampling
from towpath.compat.arrays import Array
from towpath.rules import checking, engine
from towpath.rules.engine import Codes, Trend
from towpath.rules.group_keys import groups_of
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scattering import scatter
from towpath.rules.scope import in_stock

RESAMPLER = "pandas.core.resample:Resampler"
STARTS = (offsets.MonthBegin, offsets.QuarterBegin, offsets.YearBegin)
ENDS = (offsets.Week, offsets.MonthEnd, offsets.QuarterEnd, offsets.YearEnd)
_OFFSETS = (offsets.Tick, offsets.Day, *STARTS, *ENDS)


@replaces(f"{RESAMPLER}._get_binner", rows="self.ax")
def find_bins(self: Any) -> tuple[pd.Index, Any]:
    """Stock finds them. The rules on groups then take them as they take any other groups."""
    if type(self.ax) is not pd.DatetimeIndex or not len(self.ax) or self.ax.hasnans:
        decline(Kind.DTYPE, "something other than datetimes, or missing ones")
    if not isinstance(self.freq, _OFFSETS):
        decline(Kind.ARGUMENT, "an offset whose arithmetic may warn")
    with in_stock():
        edges, grouper = (_are_long(self) and resampling.search_bins(self)) or resampling.bins_of(
            self
        )
    if len(edges) <= len(self.ax):  # Otherwise they are seldom reduced.
        resampling.number_rows(grouper)
    return edges, grouper


def _are_long(resampler: Any) -> bool:
    """Whether the bins are even, and so long that a search finds their ends sooner than a scan."""
    times, freq = resampler.ax, resampler.freq
    if not isinstance(freq, offsets.Tick | offsets.Day):
        return False
    span = (int(times.asi8[-1]) - int(times.asi8[0])) * pd.Timedelta(1, times.unit).value
    return bool(32 * span < freq.nanos * len(times))


@replaces("pandas.core.groupby.grouper:Grouper._set_grouper", rows="obj.index")
def keep_sorted_rows(self: Any, obj: Any, sort: bool = False, *, gpr_index: Any = None) -> Any:
    """Finds on all threads that a column of times is in order."""
    if self.key is None or not resampling.is_time_grouper(self):
        pass_on()
    _require_plain_times(self, obj)
    times = pd.Index(obj[self.key], name=self.key)
    if times.hasnans or engine.trend(columns.numbers(times.asi8))[0] is not Trend.RISING:
        pass_on()
    resampling.note_use(self, gpr_index)
    return obj, times, None


@replaces("pandas.core.resample:TimeGrouper._get_resampler", rows="obj.index")
def sort_once(self: Any, obj: Any) -> Any:
    """Stock sorts all the data only to learn the type of its times, and then sorts it again."""
    _require_plain_times(self, obj)
    return resampling.new_resampler(self, obj)


@replaces(
    "pandas.core.groupby.grouper:Grouping.__init__",
    rows="index",
    counted=False,
    check=checking.by_state(grouping.key_of),
)
def bin_key(
    self: Any,
    index: pd.Index,
    grouper: Any = None,
    obj: Any = None,
    level: Any = None,
    sort: bool = True,
    observed: bool = grouping.OBSERVED_BY_DEFAULT,
    in_axis: bool = False,
    dropna: bool = True,
    uniques: Any = None,
) -> None:
    """Bins among several keys need only the times, where stock sorts every column by them."""
    if not resampling.is_time_grouper(grouper) or type(obj) is not pd.DataFrame or obj.shape[1] < 2:
        pass_on()
    _require_plain_times(grouper, obj)
    times = obj.iloc[:, :0] if grouper.key is None else obj[[grouper.key]]
    type(self).__init__(
        self, index, grouper, times, level, sort, observed, in_axis, dropna, uniques
    )


def _require_plain_times(rule: Any, data: Any) -> None:
    """Stock warns of nothing while it bins these."""
    if (
        rule.level is not None
        or not has_default_origin(rule)
        or not isinstance(rule.freq, _OFFSETS)
    ):
        decline(
            Kind.ARGUMENT, "a level, an origin, an offset, or a frequency whose arithmetic may warn"
        )
    if type(data) not in (pd.Series, pd.DataFrame):
        decline(Kind.DTYPE, "a subclass")
    has_key = data.ndim == 2 and data.columns.nlevels == 1 and rule.key in data.columns
    times = data.index if rule.key is None else data[rule.key] if has_key else None
    if type(arrays.values_of(times)) is not pd.arrays.DatetimeArray:
        decline(Kind.DTYPE, "something other than datetimes")


def has_default_origin(rule: Any) -> bool:
    return isinstance(rule.origin, str) and rule.origin == "start_day" and rule.offset is None


@replaces("pandas.core.groupby.ops:BinGrouper.codes_info", rows="self.row_count")
def bins_of_unsorted_rows(self: Any) -> Array:
    if self.indexer is None:
        pass_on()
    bins = groups_of(self).values
    places = Codes(engine.as_rows(self.indexer), len(bins))
    return scatter(bins, places, np.empty_like(bins)).astype(np.intp)
