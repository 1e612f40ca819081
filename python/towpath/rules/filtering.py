"""Keeping the rows that a boolean mask marks. `dropna` and `drop_duplicates` end here too."""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, frames
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces
from towpath.rules.taking import gather


def _plain_mask(key: Any, index: pd.Index) -> Array:
    if isinstance(key, pd.Series) and key.index.equals(index):
        key = arrays.values_of(key)
    if type(key) is pd.arrays.BooleanArray:
        key = key.to_numpy(np.bool_, na_value=False)
    if type(key) is not np.ndarray or key.dtype != np.bool_ or key.shape != (len(index),):
        pass_on()  # Stock aligns or converts it, and then takes.
    return key


@replaces("pandas.core.frame:DataFrame._getitem_bool_array", rows="key", min_rows=MIN_ROWS_TO_COPY)
def filter_frame(self: pd.DataFrame, key: object) -> pd.DataFrame:
    mask = _plain_mask(key, self.index)
    return self.copy(deep=False) if mask.all() else self.take(engine.marked_rows(mask), axis=0)


@replaces(
    "pandas.core.indexing:_LocationIndexer._getbool_axis", rows="key", min_rows=MIN_ROWS_TO_COPY
)
def filter_axis(self: Any, key: object, axis: int) -> Any:
    return self.obj.take(engine.marked_rows(_plain_mask(key, self.obj.axes[axis])), axis=axis)


@replaces(
    "pandas.core.internals.managers:SingleBlockManager.get_rows_with_mask",
    rows="indexer",
    min_rows=MIN_ROWS_TO_COPY,
)
def filter_series(self: Any, indexer: Array) -> Any:
    mask, values = _plain_mask(indexer, self.index), frames.series_values(self)
    if mask.all():
        pass_on()  # Stock shares the values.
    if not arrays.is_arrow_text(values) and arrays.numpy_parts(values)[0] is None:
        decline(Kind.DTYPE, f"values of type {type(values).__name__}")
    if arrays.has_frequency(values):
        decline(Kind.DATA, "times with a frequency")
    rows = engine.marked_rows(mask)
    # Other indexes read more from a mask than from positions, such as a frequency.
    by_position = type(self.index) in (pd.Index, pd.RangeIndex)
    index = self.index.take(rows) if by_position else self.index[mask]
    return frames.series_manager(self, gather(values, rows), index)
