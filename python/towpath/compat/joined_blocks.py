"""The private parts of joining blocks: those of several frames, or of one."""

from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockPlacement
from pandas.core.dtypes.concat import concat_compat
from pandas.core.internals.blocks import new_block_2d
from pandas.core.internals.concat import _get_combined_plan
from pandas.core.internals.managers import BlockManager

from towpath.compat.arrays import Array, Values


def shared_by(managers: list[Any]) -> list[tuple[Any, list[Values]]]:
    """Each run of columns that is within one block in every frame, with each frame's values."""
    plan = _get_combined_plan(managers)
    return [(place, [unit.block.values for unit in units]) for place, units in plan]


def join_in_stock(parts: list[Values]) -> Values:
    """The values of blocks of one dtype, one after the other."""
    if type(parts[0]) is np.ndarray:
        return np.concatenate(parts, axis=1)
    is_flat = parts[0].ndim == 1
    return concat_compat(parts, axis=0 if is_flat else 1, ea_compat_axis=is_flat)


def new_manager(blocks: list[tuple[Any, Values]], axes: list[pd.Index]) -> Any:
    return BlockManager(tuple(new_block_2d(values, place) for place, values in blocks), axes)


def new_block(places: Array, values: Values) -> Any:
    return new_block_2d(values, BlockPlacement(places))
