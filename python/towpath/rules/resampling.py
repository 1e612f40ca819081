"""A grouped `resample`.

Stock resamples each group on its own. Here all the groups' bins lie end to end, stock reduces them
in one call, and the result gets the blocks and the index that stock's joining of pieces would give.
"""

import datetime
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas import offsets

from towpath.compat import columns, grouping, resampling
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.group_layout import Layout, lay_out_groups
from towpath.rules.multi_index import within_groups
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.time_bins import ENDS, RESAMPLER, STARTS, has_default_origin

_CHOICES = ("min", "max", "first", "last")
_REDUCTIONS = (*_CHOICES, "sum", "mean", "median", "var", "std", "count", "ohlc")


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
        replaces(f"{RESAMPLER}.{how}", rows="self.ax")(rule)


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
            decline(Kind.ARGUMENT, f"a {name} of another type")
    groupby, rule = resampling.groupby_of(self), resampling.rule_of(self)
    data = grouping.selected_without_keys(groupby)
    if rule is None or rule.level is not None or not (groupby.group_keys and groupby.as_index):
        decline(
            Kind.DTYPE,
            "something other than datetimes, a level, or keys that stay out of the index",
        )
    if type(data) not in (pd.Series, pd.DataFrame) or data.attrs:
        decline(Kind.DTYPE, "a subclass, or attrs")
    if not data.flags.allows_duplicate_labels:
        decline(Kind.DATA, "data that forbids duplicate labels")
    times = resampling.times_of(self, data)
    if type(times) is not pd.DatetimeIndex or len(times) != len(data):
        decline(Kind.DTYPE, "times that are not datetimes")
    if not has_default_origin(rule):
        decline(Kind.ARGUMENT, "an origin or offset")
    if times.tz is not None and times.tz is not datetime.UTC:
        decline(Kind.DTYPE, "a zone other than UTC")
    grouper = grouping.grouper_of(groupby)
    layout, instants = _in_time_order(lay_out_groups(grouper), times)
    if type(rule.freq) in STARTS + ENDS:
        bins, grid = _calendar_bins(self, rule, instants, layout)
    else:
        bins, grid = _even_bins(rule, times, instants, layout)
    firsts, lasts = bins[layout.starts[:-1]], bins[layout.starts[1:] - 1]
    edges = np.append(0, np.cumsum(lasts - firsts + 1))

    bins += np.repeat(edges[:-1] - firsts, np.diff(layout.starts))
    taken = data.set_axis(pd.RangeIndex(len(data))).take(layout.rows)
    values = resampling.without_times(self, taken)
    results = _reduce(values, np.bincount(bins).cumsum(), how, options, layout)
    result = pd.concat(_pieces(results, edges), ignore_index=True)
    result.index = within_groups(grouper, np.diff(edges), *_labels(grid, firsts, edges))
    return resampling.wrap(self, result)


def _pieces(results: list[Any], edges: Array) -> Iterator[Any]:
    """Stock joins a piece for each group. Fewer give the same blocks, in the same memory order, if
    there are still two, and a piece of one row, which is in no order, is not given one."""
    cuts = [i for i in range(2, len(results)) if results[i] is not results[i - 1]]
    for begin, end in itertools.pairwise(sorted({0, 1, *cuts, len(results)})):
        result = results[begin]
        are_single_rows = result.ndim == 2 and edges[end] - edges[begin] == end - begin
        stops = edges[begin : end + 1] if are_single_rows else edges[[begin, end]]
        yield from (result.iloc[start:stop] for start, stop in itertools.pairwise(stops))


def _labels(grid: pd.DatetimeIndex, firsts: Array, edges: Array) -> tuple[pd.Index, Array]:
    """The level of times and its codes. It keeps its frequency if the groups' bins are all the
    same, or follow one another."""
    counts = np.diff(edges)
    places = np.arange(edges[-1]) + np.repeat(firsts - edges[:-1], counts)
    codes, rows = engine.factorize(columns.numbers(places), sort=True)
    are_same = np.ptp(firsts) == np.ptp(counts) == 0
    if are_same or np.array_equal(np.diff(firsts), counts[:-1]):
        return grid[places[0] : places[-1] + 1], codes.values
    return pd.DatetimeIndex(grid.take(places[rows]), freq=None), codes.values


def _in_time_order(layout: Layout, times: pd.DatetimeIndex) -> tuple[Layout, Array]:
    """Sorts each group's rows, unless they are sorted. Also gives their times, as integers."""
    if times.hasnans:
        decline(Kind.DATA, "missing times")
    instants = layout.arrange(times.asi8)
    if not layout.has_fall(instants):
        return layout, instants
    groups = np.repeat(np.arange(len(layout.starts) - 1), np.diff(layout.starts))
    keys = [columns.numbers(groups), columns.numbers(instants)]
    order, _ = engine.sort_rows(keys, [True, True], nulls_first=True)
    assert layout.rows is not None
    return Layout(layout.starts, engine.take(layout.rows, order)), engine.take(instants, order)


def _even_bins(
    rule: Any, times: pd.DatetimeIndex, instants: Array, layout: Layout
) -> tuple[Array, pd.DatetimeIndex]:
    """Each row's bin, and the labels of all the bins."""
    step = _step_of(rule, times)
    firsts, lasts = instants[layout.starts[:-1]] // step, instants[layout.starts[1:] - 1] // step
    origin, span = int(firsts.min()), int(lasts.max()) - int(firsts.min()) + 1
    if span * len(firsts) >= 2**62 or span > (lasts - firsts + 1).sum() + len(instants):
        decline(Kind.DATA, "groups that lie far apart in time")
    if max(-origin, origin + span) * step >= 2**62:
        decline(Kind.DATA, "times near the end of their range")
    start = pd.Timestamp(origin * step, unit=times.unit, tz=times.tz)
    grid = pd.date_range(start, periods=span, freq=rule.freq, name=times.name, unit=times.unit)
    return instants // step - origin, grid


def _calendar_bins(
    self: Any, rule: Any, instants: Array, layout: Layout
) -> tuple[Array, pd.DatetimeIndex]:
    """The same for single weeks, months, quarters or years: a group's are among the whole's."""
    side = "left" if type(rule.freq) in STARTS else "right"
    if rule.freq.n != 1 or (rule.closed, rule.label) != (side, side):
        decline(Kind.ARGUMENT, "a closed or label, or several weeks or months in a bin")
    if getattr(rule.freq, "weekday", 0) is None:
        decline(Kind.ARGUMENT, "weeks that start on any day")
    day = pd.Timedelta(days=1) // pd.Timedelta(1, self.ax.unit)
    lasts = np.append(instants[layout.starts[1:] - 1], self.ax.asi8[-1])
    if side == "right" and (lasts % day == day - 1).any():
        decline(
            Kind.DATA,
            "a last time at the very end of a day, which stock may follow with an empty bin",
        )
    ends, labels = resampling.bins_of_all_groups(self)
    return np.searchsorted(self.ax.asi8[ends[:-1]], instants, side="right"), labels


def _step_of(rule: Any, times: pd.DatetimeIndex) -> int:
    """A bin's length in the times' unit, if every group's bins lie on one grid."""
    if (rule.closed, rule.label) != ("left", "left"):
        decline(Kind.ARGUMENT, "a closed or label")
    if not isinstance(rule.freq, offsets.Tick | offsets.Day):
        decline(Kind.ARGUMENT, "bins of varying length")
    nanos, tick = rule.freq.nanos, pd.Timedelta(1, times.unit).value
    if nanos <= 0 or nanos % tick or pd.Timedelta(days=1).value % nanos:
        decline(Kind.ARGUMENT, "bins that do not divide a day")
    return int(nanos // tick)


def _reduce(
    values: Any, ends: Array, how: str, options: dict[str, Any], layout: Layout
) -> list[Any]:
    """For each group, a result of all the groups' bins in which its own are right.

    Stock chooses a dtype, and a way to add, for each group. These are the same choices.
    """
    dtypes = {values.dtype} if values.ndim == 1 else set(values.dtypes)
    has_integers = dtypes != {np.dtype(np.float64)}
    if not dtypes or not dtypes <= {np.dtype(np.float64), np.dtype(np.int64)}:
        decline(Kind.DTYPE, "values other than float64 and int64")
    if how == "ohlc" and (has_integers or values.ndim == 2):
        decline(Kind.DTYPE, "the ohlc of integers, or of a frame")
    has_gaps = how in _CHOICES and not np.diff(ends, prepend=0).all()
    if values.ndim == 2 and has_integers and (has_gaps or options.get("min_count", 0) > 0):
        decline(Kind.DTYPE, "a frame whose groups may give different dtypes")

    def reduce(data: Any) -> Any:
        try:
            with np.errstate(all="raise"):  # Stock gives NumPy's warnings once for each group.
                return data.groupby(resampling.new_bins(ends)).aggregate(how, **options)
        except FloatingPointError:
            decline(Kind.DATA, "arithmetic that overflows, or is not valid")

    count = len(layout.starts) - 1
    if how not in grouping.SEGMENTED_WHEN_SORTED:
        return [reduce(values)] * count
    # A group with no NaN is summed pairwise, and any other as Kahan does it.
    nulls = values.isna().to_numpy().reshape(len(values), -1).any(axis=1)
    has_nulls = np.logical_or.reduceat(nulls, layout.starts[:-1].astype(np.intp))
    if (has_nulls == has_nulls[0]).all():
        return [reduce(values)] * count
    compensated, pairwise = reduce(values), reduce(values.fillna(0.0))
    return [compensated if each else pairwise for each in has_nulls]
