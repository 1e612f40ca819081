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

from towpath.compat.arrays import Array, Values, categorical
from towpath.compat.frames import VERSION

OBSERVED_BY_DEFAULT = VERSION >= (3, 1)  # In the private functions.

# From pandas 3.1, these go through NumPy's `reduceat` when the rows are already in group order.
SEGMENTED_WHEN_SORTED = frozenset(getattr(ops, "_REDUCEAT_UFUNCS", ()))

# Beside stock's own entry in the grouper's cache. It holds only a pandas and a NumPy object.
_NARROW_ENTRY = "result_index_and_narrow_ids"
# In the cache of a grouping's own Categorical: the key's categories, and where its own are in them.
_ORIGIN_ENTRY = "origin_of_categories"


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


def with_categories_at(key: Values, places: Array, codes: Array) -> Values:
    """A grouping's form of a categorical key, which has only the categories at `places`."""
    recoded = categorical(codes, key.categories.take(places), key.ordered)
    # Where they are all there, and in order, stock shares its codes and looks for nothing.
    if len(places) and not np.array_equal(places, np.arange(len(key.categories))):
        _cache_of(recoded)[_ORIGIN_ENTRY] = key.categories, places
    return recoded


def level_of(grouping: Any) -> pd.Index:
    """The key's distinct values, as the result's index holds them."""
    uniques = grouping.uniques
    if not grouping._passed_categorical:
        return pd.Index._with_infer(uniques, copy=False)
    categories, places = _cache_of(grouping.grouping_vector).get(_ORIGIN_ENTRY, (None, None))
    if categories is not grouping._orig_cats:
        return pd.CategoricalIndex(uniques, copy=False).set_categories(grouping._orig_cats)
    codes = np.where(uniques.codes < 0, uniques.codes.dtype.type(-1), places[uniques.codes])
    return pd.CategoricalIndex(categorical(codes, categories, uniques.ordered), copy=False)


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


def _cache_of(owner: Any) -> dict[str, Any]:
    cache: dict[str, Any] = vars(owner).setdefault("_cache", {})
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
