"""The private parts of `unstack`, `get_dummies` and MultiIndex.

An unstacker is made for one call. It finds which cell of the new table each row goes to, and then
lays out one block after another.
"""

from typing import Any

import numpy as np
import pandas as pd
import pandas.core.reshape.encoding
import pandas.core.reshape.reshape
from pandas.core.arrays.categorical import factorize_from_iterable

from towpath.compat.arrays import Array
from towpath.compat.frames import VERSION

__all__ = ["factorize_from_iterable"]

# From 3.1 an unstacker numbers the new rows before it does anything else, and a full table whose
# rows are in order already is a view of them.
UNSTACKS_WITHOUT_SORTING = VERSION >= (3, 1)


def set_table(unstacker: Any, filled: Array, first_rows: Array) -> None:
    """`filled` marks the cells that have a value. `first_rows` has an old row for each new one."""
    unstacker.full_shape, unstacker.mask = filled.shape, filled.ravel()
    unstacker.compressor = first_rows
    if not UNSTACKS_WITHOUT_SORTING:  # There, the old rows are looked up in this.
        codes = list(unstacker.index.codes)
        codes.append(codes.pop(unstacker.level))
        vars(unstacker).setdefault("_cache", {})["sorted_labels"] = codes


def table_of(unstacker: Any) -> dict[str, object]:
    """What follows from `set_table`. Any of a new row's old rows may stand for it."""
    codes = unstacker.index.codes if UNSTACKS_WITHOUT_SORTING else unstacker.sorted_labels[:-1]
    moved = unstacker.level if UNSTACKS_WITHOUT_SORTING else None
    kept = [each[unstacker.compressor] for level, each in enumerate(codes) if level != moved]
    return {
        "shape": [int(length) for length in unstacker.full_shape],
        "mask": unstacker.mask,
        "labels": [each.astype(np.intp) for each in kept],
    }


def unstacked(unstacker: Any, table: Array, column_count: int) -> Array | tuple[Array, Array]:
    """What `get_new_values` returns."""
    if UNSTACKS_WITHOUT_SORTING:
        return table
    return table, np.tile(unstacker.mask.reshape(unstacker.full_shape), column_count)


def is_in_order(unstacker: Any) -> bool:
    return bool(unstacker._indexer_is_identity)


def with_levels(index: pd.MultiIndex, levels: list[pd.Index], codes: list[Array]) -> pd.MultiIndex:
    result = index.view()
    result._reset_identity()
    result._set_levels(levels, validate=False)
    result._set_codes(codes, validate=False)
    return result
