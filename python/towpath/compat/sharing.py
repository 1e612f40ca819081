"""pandas' copy-on-write tracking, joined from outside.

pandas writes to a block in place only if no other live block or index refers to its values.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockPlacement, BlockValuesRefs
from pandas.core.internals.blocks import ensure_block_shape, new_block_2d
from pandas.core.internals.managers import BlockManager, SingleBlockManager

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


def replace_values(
    data: Any, which: Callable[[Values], bool], change: Callable[[Values], Values]
) -> None:
    """For a frame or a series that nothing else refers to yet. The dtypes stay as they are."""
    for block in data._mgr.blocks:
        if which(block.values):
            block.values = change(block.values)


def frame_of(columns: list[Values], index: pd.Index, labels: pd.Index) -> pd.DataFrame:
    """With a block for each column, so that none is copied, and no dtype is inferred."""
    blocks = [
        new_block_2d(ensure_block_shape(values, 2), BlockPlacement(slice(i, i + 1)))
        for i, values in enumerate(columns)
    ]
    manager = BlockManager(blocks, [labels, index])
    return pd.DataFrame._from_mgr(manager, manager.axes)


def is_arrow(values: Values) -> bool:
    return isinstance(values, pd.arrays.ArrowExtensionArray)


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


def copy_before_writes(data: Any, *, spare_fresh: bool = False) -> None:
    """Makes pandas treat a new frame's or series' memory as shared, for good.

    `spare_fresh` leaves out the writable ndarrays, for a caller that borrows only read-only ones.
    """
    for block in data._mgr.blocks:
        array, _ = numpy_parts(block.values)
        if not (spare_fresh and array is not None and array.flags.writeable):
            block.refs.add_index_reference(_OUTSIDER)
    index = data.index
    if not isinstance(index, (pd.RangeIndex, pd.MultiIndex)):
        if index._references is None:
            index._references = BlockValuesRefs()
            index._references.add_index_reference(index)
        index._references.add_index_reference(_OUTSIDER)
