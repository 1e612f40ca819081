"""The private parts of pandas' calls that take a function of a group or a window."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks
from pandas.core import nanops

from towpath.compat.arrays import Array, Values

# The closures in which stock puts the program's function with its arguments.
_BINDERS = (
    "SeriesGroupBy._python_agg_general.<locals>.<lambda>",
    "DataFrameGroupBy._python_agg_general.<locals>.<lambda>",
    "GroupBy.apply.<locals>.f",
)


def is_stock_step(function: object) -> bool:
    """Whether stock runs it for a method of its own, such as `corr`, and not for the program."""
    if type(function) is not FunctionType:
        return False
    name, package = function.__code__.co_qualname, function.__globals__.get("__package__")
    return package == "pandas.core.groupby" and name not in _BINDERS


def uses_bottleneck() -> bool:
    return bool(nanops._USE_BOTTLENECK)


def unboxes_scalars() -> bool:
    """Whether reductions give Python's numbers, as an option of the future has it."""
    return bool(pd.get_option("future.python_scalars"))


def cast_aggregates(series: pd.Series, objects: Array) -> Values:
    return series.array._cast_pointwise_result(objects)


def filtered(groupby: Any, rows: Array, dropna: bool) -> Any:
    return groupby._apply_filter([rows] if len(rows) else [], dropna)


def with_keys_as_columns(groupby: Any, result: pd.DataFrame) -> Any:
    return groupby._insert_inaxis_grouper(result)


def kernel_behind(window: Any, name: str, *args: Any, **kwargs: Any) -> Callable[..., Any]:
    """What the method `name` of a spare window would run on its values. It runs nothing."""
    window._apply = lambda func, *_, **__: func
    kernel: Callable[..., Any] = getattr(window, name)(*args, **kwargs)
    return kernel


def wrap_scalars(groupby: Any, data: Any, results: list[Any]) -> Any:
    """The result of `apply`, given the scalar that the function returned for each group."""
    return groupby._wrap_applied_output(data, results, True, False)


def blocks_of(frame: pd.DataFrame) -> list[tuple[Array, Array]]:
    """Each block's values, with a row for each column, and the places of those columns."""
    return [(block.values, block.mgr_locs.as_array) for block in frame._mgr.blocks]


def lies_by_columns(frame: pd.DataFrame) -> bool:
    """Whether a column's values lie closer together than a row's, in every block of several."""
    blocks = (getattr(values, "_ndarray", values) for values, _ in blocks_of(frame))
    return all(b.strides[0] > b.strides[1] > 0 for b in blocks if b.ndim == 2 and len(b) > 1)


def frame_of_blocks(blocks: list[tuple[Array, Array]], index: pd.Index, columns: pd.Index) -> Any:
    return create_dataframe_from_blocks(blocks, index, columns)
