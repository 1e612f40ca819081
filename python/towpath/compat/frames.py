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


def can_be_reindexed(index: pd.Index) -> bool:
    return bool(index._index_as_unique)


def column_arrays(frame: pd.DataFrame) -> list[Values]:
    return list(frame._iter_column_arrays())


def block_values(manager: Any) -> list[Values]:
    return [block.values for block in manager.blocks]


def with_rows(
    manager: Any, index: pd.Index, rows: Array, fill: object, taken: list[Values | None]
) -> Any:
    """A frame's manager with other rows: each block's from `taken`, or by stock if that is None."""
    blocks = []
    for block, values in zip(manager.blocks, taken, strict=True):
        if values is None:
            own_fill = block.fill_value if fill is None else fill
            blocks.append(block.take_nd(rows, axis=1, fill_value=own_fill))
        else:
            same_dtype = values.dtype == block.dtype
            make = block.make_block_same_class if same_dtype else block.make_block
            blocks.append(make(values, block.mgr_locs))
    result = type(manager).from_blocks(blocks, [manager.axes[0].view(), index])
    result._blknos, result._blklocs = manager.blknos.copy(), manager.blklocs.copy()
    return result


def known_uniqueness(index: pd.Index) -> bool | None:
    known: bool | None = isinstance(index, pd.RangeIndex) or index._cache.get("is_unique")
    return known


def remember_uniqueness(index: pd.Index, is_unique: bool) -> None:
    """Stock caches the same fact, once it has built a hash table to learn it."""
    index._cache["is_unique"] = is_unique


def numeric_columns(frame: pd.DataFrame) -> pd.DataFrame:
    return frame._get_numeric_data()
