"""The private parts of `resample`, grouped or not."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.core.groupby.ops import BinGrouper
from pandas.core.resample import DatetimeIndexResampler, TimeGrouper

from towpath.compat import frames, grouping
from towpath.compat.arrays import Array


def is_grouped(resampler: Any) -> bool:
    return "_groupby" in vars(resampler)


def groupby_of(resampler: Any) -> Any:
    return resampler._groupby


def rule_of(resampler: Any) -> Any:
    """The `Grouper` that holds the options. None unless it bins NumPy's datetimes."""
    rule = resampler._timegrouper
    is_plain = resampler._resampler_cls is DatetimeIndexResampler and rule._arrow_dtype is None
    return rule if is_plain else None


def is_time_grouper(key: object) -> bool:
    return type(key) is TimeGrouper


def new_resampler(rule: Any, data: Any) -> Any:
    """Leaves `rule` as stock does, which sorts the data once more beforehand."""
    resampler = DatetimeIndexResampler(data, rule, group_keys=rule.group_keys, gpr_index=None)
    note_use(rule, resampler.ax)
    return resampler


def note_use(rule: Any, times: pd.Index | None) -> None:
    """A `Grouper` keeps the first times that it is given, and the order that sorted them."""
    if rule._grouper is None:
        rule._grouper, rule._indexer = times, rule._indexer_deprecated


def bins_of_all_groups(resampler: Any) -> tuple[Array, pd.DatetimeIndex]:
    """Where each bin ends among the sorted times, and its label."""
    _, ends, labels = resampler._timegrouper._get_time_bins(resampler.ax)
    return ends, labels


def times_of(resampler: Any, data: Any) -> Any:
    """An index of each row's time, or None where stock would fail to find them."""
    rule = resampler._timegrouper
    if rule.key is None:
        return data.index
    if data.ndim == 2:
        is_one_column = data.columns.is_unique and data.columns.nlevels == 1 and rule.key in data
        return pd.Index(data[rule.key], name=rule.key) if is_one_column else None
    # A selected column has lost its times, and stock looks them up with its labels as positions.
    times, positions = rule._grouper, pd.RangeIndex(len(data))
    if times is None or resampler.ax.name != rule.key or len(times) != len(data):
        return None
    if type(data.index) is not pd.RangeIndex or not data.index.equals(positions):
        return None
    if rule._indexer is None:
        return times
    unsorted = np.empty(len(data), np.intp)
    unsorted[rule._indexer] = positions
    return times.take(unsorted)


def without_times(resampler: Any, data: Any) -> Any:
    """The columns to reduce, in the blocks in which stock reduces them."""
    key, data = resampler._timegrouper.key, data._consolidate()
    if key is None or data.ndim == 1:
        return data
    options = {"only_slice": True} if frames.VERSION < (3, 1) else {}
    return data._drop_axis(frozenset([key]), axis=1, **options)


def new_bins(ends: Array) -> Any:
    """A grouper whose bins end at these rows."""
    grouper = _bin_grouper(ends, pd.RangeIndex(len(ends)), None)
    number_rows(grouper)
    return grouper


def _bin_grouper(ends: Array, labels: pd.Index, order: Array | None) -> Any:
    grouper = BinGrouper(ends, labels, indexer=order)
    grouper._is_resample = True  # From 3.1 stock sets this itself, and reads it in `agg`.
    return grouper


def bins_of(resampler: Any) -> tuple[pd.Index, Any]:
    """The edges, and the grouper."""
    edges, grouper = resampler._get_binner()
    return edges, grouper


def search_bins(resampler: Any) -> tuple[pd.Index, Any] | None:
    """The same for even bins, whose edges depend only on the first time and the last."""
    rule, times = resampler._timegrouper, resampler.ax
    edges, _, labels = rule._get_time_bins(times[[0, -1]])
    if edges.unit != times.unit or rule._arrow_dtype is not None:
        return None
    ends = np.searchsorted(times.asi8, edges.asi8[1:], side=rule.closed)
    return edges, _bin_grouper(ends, labels, resampler._indexer)


def number_rows(grouper: Any) -> None:
    """Gives bins what the rules on groups look for in a grouper: its rows, and their groups."""
    sizes = np.diff(grouper.bins, prepend=0)
    ids = np.arange(len(sizes), dtype=np.min_scalar_type(-len(sizes) - 1)).repeat(sizes)
    grouper.row_count = len(ids)
    grouping.remember(grouper, grouper.binlabels, ids)


def wrap(resampler: Any, result: Any) -> Any:
    return resampler._wrap_result(result)
