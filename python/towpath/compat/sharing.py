"""pandas' copy-on-write tracking, joined from outside.

pandas writes to a block in place only if no other live block or index refers to its values.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockValuesRefs
from pandas.core.internals.managers import SingleBlockManager

from towpath.compat.arrays import Array, Values, numpy_parts

TRACKS_WRITES = int(pd.__version__.partition(".")[0]) >= 3

# It stands for every outside user of a block's values, and outlives them all.
_OUTSIDER = pd.RangeIndex(0)


def hold_series(series: pd.Series) -> tuple[Values, object]:
    """The values, and an object during whose life pandas copies them before any write."""
    twin = series._mgr._block.copy(deep=False)
    return twin.values, twin


def hold_matrix(frame: pd.DataFrame) -> tuple[Array, object] | None:
    """The same for a frame, if one NumPy array holds all of its columns in order."""
    blocks = frame._mgr.blocks
    if len(blocks) != 1 or type(blocks[0].values) is not np.ndarray:
        return None
    if not np.array_equal(blocks[0].mgr_locs.as_array, range(frame.shape[1])):
        return None
    twin = blocks[0].copy(deep=False)
    return twin.values.T, twin


def column_values(frame: pd.DataFrame) -> Iterator[Values]:
    yield from frame._iter_column_arrays()


def is_borrowed(values: Values) -> bool:
    """Whether pyarrow made it as a view, which it marks read-only."""
    data, _ = numpy_parts(values)
    return data is not None and not data.flags.writeable


def shared_series(values: Array) -> pd.Series:
    """A series of someone else's numbers, which it copies before any write."""
    manager = SingleBlockManager.from_array(values, pd.RangeIndex(len(values)))
    manager._block.refs.add_index_reference(_OUTSIDER)
    series = pd.Series._from_mgr(manager, manager.axes)
    series._name = None
    return series


def copy_before_writes(data: Any, *, only_borrowed: bool = False) -> None:
    """Makes pandas treat a new frame's or series' memory as shared, for good."""
    for block in data._mgr.blocks:
        if not only_borrowed or is_borrowed(block.values):
            block.refs.add_index_reference(_OUTSIDER)
    index = data.index
    if only_borrowed and not isinstance(index, (pd.RangeIndex, pd.MultiIndex)):
        if index._references is None:
            index._references = BlockValuesRefs()
            index._references.add_index_reference(index)
        index._references.add_index_reference(_OUTSIDER)
