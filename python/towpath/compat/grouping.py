"""The private parts of pandas' group-by.

A `GroupBy` has a grouper, which has a `Grouping` for each key. A grouping caches the key's codes
and distinct values, and the grouper caches the result's index and each row's group.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.core.groupby import ops
from pandas.core.groupby.groupby import GroupBy
from pandas.core.groupby.grouper import Grouping

from towpath.compat.arrays import Array, Values
from towpath.compat.frames import VERSION

OBSERVED_BY_DEFAULT = VERSION >= (3, 1)  # In the private functions.

# From pandas 3.1, these go through NumPy's `reduceat` when the rows are already in group order.
SEGMENTED_WHEN_SORTED = frozenset(getattr(ops, "_REDUCEAT_UFUNCS", ()))

# Beside stock's own entry in the grouper's cache. It holds only a pandas and a NumPy object.
_NARROW_ENTRY = "result_index_and_narrow_ids"


class Key(NamedTuple):
    values: Any
    sort: bool
    dropna: bool
    is_categorical: bool
    only_observed: bool
    has_given_uniques: bool


def describe(grouping: Any) -> Key:
    is_categorical = grouping._passed_categorical
    return Key(
        grouping.grouping_vector,
        grouping._sort,
        grouping._dropna,
        is_categorical,
        grouping._observed or not is_categorical,
        grouping._uniques is not None,
    )


def key_of(grouping: Any) -> dict[str, object]:
    return {**describe(grouping)._asdict(), "in_axis": grouping.in_axis}


def level_of(grouping: Any) -> pd.Index:
    """The key's distinct values, as the result's index holds them."""
    level = pd.Index._with_infer(grouping.uniques, copy=False)
    return level.set_categories(grouping._orig_cats) if grouping._passed_categorical else level


def are_groupings(keys: object) -> bool:
    return type(keys) is list and set(map(type, keys)) == {Grouping}


def new_grouper(index: pd.Index, groupings: list[Any], sort: bool, dropna: bool) -> Any:
    return ops.BaseGrouper(index, groupings, sort=sort, dropna=dropna)


def without_levels(index: pd.MultiIndex, levels: list[int]) -> pd.Index:
    return index._drop_level_numbers(sorted(levels, reverse=True))


def has_plain_keys(grouper: Any) -> bool:
    """False for the bins of a resampling, alone or as one of several keys."""
    return type(grouper) is ops.BaseGrouper and not any(
        isinstance(each.grouping_vector, ops.BaseGrouper) for each in grouper.groupings
    )


def stock_has_numbered(grouper: Any) -> bool:
    return "result_index_and_ids" in _cache_of(grouper)


def recall(grouper: Any) -> tuple[pd.Index, Array] | None:
    return _cache_of(grouper).get(_NARROW_ENTRY)


def remember(grouper: Any, index: pd.Index, ids: Array) -> None:
    _cache_of(grouper)[_NARROW_ENTRY] = index, ids


def _cache_of(grouper: Any) -> dict[str, Any]:
    cache: dict[str, Any] = vars(grouper).setdefault("_cache", {})
    return cache


def grouper_of(groupby: Any) -> Any:
    return groupby._grouper


def selected_with_keys(groupby: Any) -> Any:
    return groupby._selected_obj


def selected_without_keys(groupby: Any) -> Any:
    return groupby._obj_with_exclusions


def split_block(values: Values) -> list[Values]:
    """A block is a 1-D array, or a 2-D one with a row for each column."""
    return [values] if values.ndim == 1 else [values[i] for i in range(len(values))]


def reduce_blocks(groupby: Any, reduce: Callable[[Values], Values]) -> Any:
    """The result of a reduction that `reduce` computes for each block."""
    manager = groupby._get_data_to_aggregate().grouped_reduce(reduce)
    return groupby._wrap_aggregated_output(groupby._wrap_agged_manager(manager))


def extremes_of_objects(self: Any, values: Values, how: str, **_: object) -> Any:
    """How stock reduces Python strings, for which the grouper `self` has no kernel."""
    groupby: Any = SimpleNamespace(_grouper=self)
    extreme = {"min": np.min, "max": np.max}[how]
    return GroupBy._agg_py_fallback(groupby, how, values, values.ndim, extreme)


def with_keys(groupby: Any, result: Any) -> Any:
    """A result with a row for each group, and its keys in the index or else in columns."""
    if not groupby.as_index:
        result = groupby._insert_inaxis_grouper(result)
        result.index = pd.RangeIndex(len(result))
    return result


def label_groups(groupby: Any, data: Array) -> Any:
    """A SeriesGroupBy's result, from a value for each group."""
    series = groupby.obj
    result = series._constructor(data, index=groupby._grouper.result_index, name=series.name)
    return with_keys(groupby, result)


def wrap_applied(groupby: Any, results: list[Any]) -> Any:
    """The result of `apply`, given what the function returned for each group."""
    return groupby._wrap_applied_output(groupby._obj_with_exclusions, results, True, False)
