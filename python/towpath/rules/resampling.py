"""`resample`, grouped or not.

Stock resamples each group on its own. Here all the groups' bins lie end to end, stock reduces them
in one call, and the result is cut into the pieces that stock would have joined.
"""

import datetime
import itertools
from typing import Any

import numpy as np
import pandas as pd
from pandas import offsets

from towpath.compat import grouping, resampling
from towpath.compat.arrays import Array
from towpath.rules.group_layout import Layout, lay_out_groups, rising_times
from towpath.rules.rule import decline, pass_on, replaces
from towpath.rules.scope import in_stock

_RESAMPLER = "pandas.core.resample:Resampler"
_OFFSETS = (
    *(offsets.Tick, offsets.Day, offsets.Week, offsets.MonthBegin, offsets.MonthEnd),
    *(offsets.QuarterBegin, offsets.QuarterEnd, offsets.YearBegin, offsets.YearEnd),
)
_CHOICES = ("min", "max", "first", "last")
_REDUCTIONS = (*_CHOICES, "sum", "mean", "median", "var", "std", "count", "ohlc")


@replaces(f"{_RESAMPLER}._get_binner", rows="self.ax")
def find_bins(self: Any) -> tuple[pd.Index, Any]:
    """Stock finds them. The rules on groups then take them as they take any other groups."""
    if type(self.ax) is not pd.DatetimeIndex or not len(self.ax) or self.ax.hasnans:
        decline("something other than datetimes, or missing ones")
    if not isinstance(self.freq, _OFFSETS):
        decline("an offset whose arithmetic may warn")
    with in_stock():
        edges, grouper = resampling.bins_of(self)
    if len(edges) <= len(self.ax):  # Otherwise they are seldom reduced.
        resampling.number_rows(grouper)
    return edges, grouper


def _register(how: str) -> None:
    """Of these, only the one with stock's parameters is hooked."""

    def plain(self: Any) -> Any:
        return _resample_groups(self, how)

    def of_numbers(self: Any, numeric_only: bool = False) -> Any:
        return _resample_groups(self, how, numeric_only=numeric_only)

    def counted(self: Any, numeric_only: bool = False, min_count: int = 0) -> Any:
        return _resample_groups(self, how, numeric_only=numeric_only, min_count=min_count)

    def at_an_end(
        self: Any, numeric_only: bool = False, min_count: int = 0, skipna: bool = True
    ) -> Any:
        options = {"numeric_only": numeric_only, "min_count": min_count, "skipna": skipna}
        return _resample_groups(self, how, **options)

    def spread(self: Any, ddof: int = 1, numeric_only: bool = False) -> Any:
        return _resample_groups(self, how, ddof=ddof, numeric_only=numeric_only)

    for rule in (plain, of_numbers, counted, at_an_end, spread):
        replaces(f"{_RESAMPLER}.{how}", rows="self.ax")(rule)


for _how in _REDUCTIONS:
    _register(_how)


def _resample_groups(self: Any, how: str, **options: Any) -> Any:
    if not resampling.is_grouped(self):
        pass_on()
    for name, value in options.items():
        if (
            type(value) is not (int if name in ("min_count", "ddof") else bool)
            or abs(value) > 2**30
        ):
            decline(f"a {name} of another type")
    groupby, rule = resampling.groupby_of(self), resampling.rule_of(self)
    data = grouping.selected_without_keys(groupby)
    if rule is None or rule.level is not None or not (groupby.group_keys and groupby.as_index):
        decline("something other than datetimes, a level, or keys that stay out of the index")
    if type(data) not in (pd.Series, pd.DataFrame) or data.attrs:
        decline("a subclass, or attrs")
    if not data.flags.allows_duplicate_labels:
        decline("data that forbids duplicate labels")
    times = resampling.times_of(self, data)
    if type(times) is not pd.DatetimeIndex or len(times) != len(data):
        decline("times that are not datetimes")
    step = _step_of(rule, times)
    layout = lay_out_groups(grouping.grouper_of(groupby))
    ticks = rising_times(times, layout) // step
    firsts, lasts = ticks[layout.starts[:-1]], ticks[layout.starts[1:] - 1]
    origin, span = int(firsts.min()), int(lasts.max()) - int(firsts.min()) + 1
    edges = np.append(0, np.cumsum(lasts - firsts + 1))
    if span > edges[-1] + len(ticks) or span * len(firsts) >= 2**62:
        decline("groups that lie far apart in time")
    if max(-origin, origin + span) * step >= 2**62:
        decline("times near the end of their range")

    ticks += np.repeat(edges[:-1] - firsts, np.diff(layout.starts))
    taken = data.set_axis(pd.RangeIndex(len(data))).take(layout.rows)
    values = resampling.without_times(self, taken)
    result = _reduce(values, np.bincount(ticks).cumsum(), how, options, layout, edges)

    start = pd.Timestamp(origin * step, unit=times.unit, tz=times.tz)
    grid = pd.date_range(start, periods=span, freq=rule.freq, name=times.name, unit=times.unit)
    pieces = []
    for first, (begin, end) in zip(firsts - origin, itertools.pairwise(edges), strict=True):
        pieces.append(result.iloc[begin:end])
        pieces[-1].index = grid[first : first + end - begin]
    return resampling.wrap(self, grouping.wrap_applied(groupby, pieces))


def _step_of(rule: Any, times: pd.DatetimeIndex) -> int:
    """A bin's length in the times' unit, if every group's bins lie on one grid."""
    if (rule.closed, rule.label, rule.origin, rule.offset) != ("left", "left", "start_day", None):
        decline("a closed, label, origin or offset")
    if times.tz is not None and times.tz is not datetime.UTC:
        decline("a zone other than UTC")
    if not isinstance(rule.freq, offsets.Tick | offsets.Day):
        decline("bins of varying length")
    nanos, tick = rule.freq.nanos, pd.Timedelta(1, times.unit).value
    if nanos <= 0 or nanos % tick or pd.Timedelta(days=1).value % nanos:
        decline("bins that do not divide a day")
    return int(nanos // tick)


def _reduce(
    values: Any, ends: Array, how: str, options: dict[str, Any], layout: Layout, edges: Array
) -> Any:
    """Stock chooses a dtype, and a way to add, for each group. These are the same choices."""
    dtypes = {values.dtype} if values.ndim == 1 else set(values.dtypes)
    has_integers = dtypes != {np.dtype(np.float64)}
    if not dtypes or not dtypes <= {np.dtype(np.float64), np.dtype(np.int64)}:
        decline("values other than float64 and int64")
    if how == "ohlc" and (has_integers or values.ndim == 2):
        decline("the ohlc of integers, or of a frame")
    has_gaps = how in _CHOICES and not np.diff(ends, prepend=0).all()
    if values.ndim == 2 and has_integers and (has_gaps or options.get("min_count", 0) > 0):
        decline("a frame whose groups may give different dtypes")

    def reduce(data: Any) -> Any:
        try:
            with np.errstate(all="raise"):  # Stock gives NumPy's warnings once for each group.
                return data.groupby(resampling.new_bins(ends)).aggregate(how, **options)
        except FloatingPointError:
            decline("arithmetic that overflows, or is not valid")

    if how not in grouping.SEGMENTED_WHEN_SORTED:
        return reduce(values)
    # A group with no NaN is summed pairwise, and any other as Kahan does it.
    nulls = values.isna().to_numpy()
    has_nulls = np.logical_or.reduceat(nulls, layout.starts[:-1].astype(np.intp))
    if (has_nulls == has_nulls[0]).all():
        return reduce(values)
    if values.ndim == 2:
        decline("a frame with nulls in only some of its groups")
    compensated, pairwise = reduce(values), reduce(values.mask(nulls, 0.0))
    return compensated.where(np.repeat(has_nulls, np.diff(edges)), pairwise)
