"""The private parts of the group-by calls that give a result for each row."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.core.array_algos.take import take_nd

from towpath.compat.arrays import Array, Values


def take_or_null(values: Values, rows: Array) -> Values:
    """A row of -1 is null, and may widen the dtype."""
    return take_nd(values, rows)


def blocks_of(data: Any) -> list[Values]:
    return [block.values for block in data._mgr.blocks]


def with_rows(data: Any, index: pd.Index, rows: Array, fill: object = None) -> Any:
    """A Series' or a frame's `rows`, under another index."""
    return data._reindex_with_indexers({0: (index, rows)}, fill_value=fill, allow_dups=True)


def map_blocks(groupby: Any, compute: Callable[[Values], Values]) -> Any:
    """The result of a transform that `compute` gives for each block."""
    result = groupby._wrap_agged_manager(groupby._get_data_to_aggregate().apply(compute))
    result.index = groupby.obj.index
    return result


def quantiles_of_blocks(
    groupby: Any, compute: Callable[[Values], Values], numeric_only: bool, shares: Array | None
) -> Any:
    """`shares` go into the index, unless there is one and it was given as a scalar."""
    data = groupby._get_data_to_aggregate(numeric_only=numeric_only, name="quantile")
    result = groupby._wrap_agged_manager(data.grouped_reduce(compute))
    return groupby._wrap_aggregated_output(result, qs=shares)
