"""What pandas keeps private about passing elements and rows to a function."""

import functools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockPlacement, BlockValuesRefs
from pandas.core.apply import FrameColumnApply, SeriesApply
from pandas.core.construction import ensure_wrapped_if_datetimelike
from pandas.core.dtypes.missing import isna
from pandas.core.internals.managers import interleaved_dtype

from towpath.compat.arrays import Array, Values
from towpath.compat.declines import Kind, decline

__all__ = ["FrameColumnApply", "isna"]

_CURRIED = SeriesApply.apply_standard.__code__.co_consts


def uncurried(mapper: Any) -> Any:
    """The program's function with its extra arguments, out of the wrapper of `Series.apply`."""
    if type(mapper) is not FunctionType or not any(mapper.__code__ is code for code in _CURRIED):
        return mapper
    cells = dict(zip(mapper.__code__.co_freevars, mapper.__closure__ or (), strict=True))
    call = cells["self"].cell_contents
    if type(call.args) not in (tuple, list):
        decline(Kind.ARGUMENT, "arguments that are not a tuple")
    return functools.partial(_call_with, call.func, tuple(call.args), dict(call.kwargs))


def _call_with(function: Any, arguments: tuple[Any, ...], keywords: Any, value: object) -> Any:
    return function(value, *arguments, **keywords)


def row_dtype(frame: pd.DataFrame) -> Any:
    return interleaved_dtype([block.dtype for block in frame._mgr.blocks])


def may_name_field(attribute: str) -> bool:
    """Whether `row.attribute` looks among the labels."""
    return not attribute.startswith("_") and not hasattr(pd.Series, attribute)


def fields_of(frame: pd.DataFrame, position: int, dtype: Any, rows: Array | None) -> list[Any]:
    """One column's values as they stand in rows of `dtype`, in some rows or in all."""
    column = frame._ixs(position, axis=1)
    column = column if rows is None else column.take(rows)
    if dtype == np.dtype(object):
        return list(column._mgr.blocks[0].get_values(dtype).tolist())
    if not isinstance(dtype, np.dtype) and column.dtype != dtype:
        decline(Kind.DTYPE, "columns that are converted to make a row")
    fields = list(column.astype(dtype)._values)
    if type(fields[0]) is not type(frame._ixs(0 if rows is None else rows[0]).iloc[position]):
        decline(Kind.DTYPE, "columns that are converted to make a row")
    return fields


def series_of_results(values: Values, index: pd.Index) -> pd.Series:
    result = pd.Series(values, dtype=values.dtype, copy=False)
    result.index = index
    return result


def generate_rows(call: FrameColumnApply) -> Iterator[pd.Series]:
    """As in stock, one Series stands for every row, and is put right after what a function did."""
    values = ensure_wrapped_if_datetimelike(call.values)
    row = call.obj._ixs(0, axis=0)
    manager, state = row._mgr, vars(row)
    is_view = manager.blocks[0].refs.has_reference()
    placement = BlockPlacement(slice(values.shape[1]))
    for fields, name in zip(values, call.index, strict=True):
        block = manager.blocks[0]
        block.values, block._mgr_locs = fields, placement
        state["_mgr"], state["_name"] = manager, name
        if not is_view:
            block.refs = BlockValuesRefs(block)
        yield row
