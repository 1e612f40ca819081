"""The private parts of frames, series and indexes that rules need."""

from typing import Any

import pandas as pd
from pandas._libs.internals import BlockPlacement
from pandas._libs.lib import is_range_indexer
from pandas.core.dtypes.cast import maybe_downcast_to_dtype, maybe_promote
from pandas.core.methods.selectn import SelectNSeries
from pandas.core.nanops import nancorr

from towpath.compat.arrays import Array, Values

__all__ = [
    "SelectNSeries",
    "is_range_indexer",
    "maybe_downcast_to_dtype",
    "maybe_promote",
    "nancorr",
]

VERSION = tuple(int(part) for part in pd.__version__.split(".")[:2])

# Before 3.1, an unsorted inner join that gives as many rows as its left side has is reordered as if
# each left row had matched once.
INNER_JOIN_ASSUMES_ONE_TO_ONE = VERSION < (3, 1)

# From 3.1, a sort by several keys compares NumPy floats as they are, not as categories.
SORTS_FLOATS_DIRECTLY = VERSION >= (3, 1)


def new_series(like: pd.DataFrame, data: Array, index: pd.Index) -> pd.Series:
    return like._constructor_sliced(data, index=index)


def index_from_range(like: pd.RangeIndex, values: Array) -> pd.Index:
    """A RangeIndex again if the values are evenly spaced."""
    return like._shallow_copy(values, name=like.name)


def series_values(manager: Any) -> Values:
    return manager._block.values


def series_manager(like: Any, values: Values, index: pd.Index) -> Any:
    block = type(like._block)(values, placement=BlockPlacement(slice(0, len(values))), ndim=1)
    return type(like)(block, index)


def known_uniqueness(index: pd.Index) -> bool | None:
    known: bool | None = isinstance(index, pd.RangeIndex) or index._cache.get("is_unique")
    return known


def remember_uniqueness(index: pd.Index, is_unique: bool) -> None:
    """Stock caches the same fact, once it has built a hash table to learn it."""
    index._cache["is_unique"] = is_unique


def numeric_columns(frame: pd.DataFrame) -> pd.DataFrame:
    return frame._get_numeric_data()
