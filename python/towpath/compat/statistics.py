"""What pandas keeps private about statistics and bins."""

from typing import Any

import pandas as pd
from pandas.core import nanops
from pandas.core.reshape import tile
from pandas.io.formats.format import format_percentiles

__all__ = ["format_percentiles"]


def uses_bottleneck() -> bool:
    return bool(nanops._USE_BOTTLENECK)


def has_nulls(frame: pd.DataFrame) -> bool:
    return any(pd.isna(block.values).any() for block in frame._mgr.blocks)


def new_frame(like: pd.DataFrame, data: Any, index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    return like._constructor(data, index=index, columns=columns, copy=False)


def cut(values: pd.Index, bins: pd.Index, *options: object) -> tuple[Any, Any]:
    """Each value's label, and the edges that remain."""
    labelled, edges = tile._bins_to_cuts(values, bins, *options)
    return labelled, edges
