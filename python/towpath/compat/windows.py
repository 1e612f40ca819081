"""The private parts of `rolling`, `expanding` and `ewm`, grouped or not."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
from pandas._libs.window import aggregations
from pandas.core.window import ewm, expanding, rolling

from towpath.compat import frames
from towpath.compat.arrays import Array

_SUFFIX = "GroupBy" if "BaseWindowGroupBy" in vars(rolling) else "Groupby"  # As of pandas 3.1.

WINDOW = "pandas.core.window.rolling:BaseWindow"
GROUPED_WINDOW = f"{WINDOW}{_SUFFIX}"
GROUPED_ROLLING = f"pandas.core.window.rolling:Rolling{_SUFFIX}"

# Before 3.1, groups come in the order of their keys' codes, even if the group-by does not sort.
ORDERS_GROUPS_BY_CODES = frames.VERSION < (3, 1)

_SHAPES: dict[object, str] = {
    vars(module).get(name + suffix): shape
    for module, name, shape in (
        (rolling, "Rolling", "rolling"),
        (expanding, "Expanding", "expanding"),
        (ewm, "ExponentialMovingWindow", "ewm"),
    )
    for suffix in ("", _SUFFIX)
}

# The functions that stock wraps around a kernel: what each computes, and the options that it holds.
_WRAPPERS = {
    "RollingAndExpandingMixin.std.<locals>.zsqrt_func": ("roll_std", ("ddof",)),
    "ExponentialMovingWindow.var.<locals>.var_func": ("ewm_var", ()),
}


class Kernel(NamedTuple):
    name: str
    options: dict[str, Any]


def shape_of(window: Any) -> str | None:
    """One of "rolling", "expanding" and "ewm". None for any other window, or a subclass."""
    return _SHAPES.get(type(window))


def is_grouped(window: Any) -> bool:
    return "_grouper" in vars(window)  # A missing attribute is looked for among the labels.


def kernel_of(func: Callable[..., Any]) -> Kernel | None:
    """Which of stock's compiled kernels `func` runs. None if it runs anything else."""
    options: dict[str, Any] = {}
    if isinstance(func, functools.partial):
        options, func = func.keywords, func.func
    name = getattr(func, "__name__", "")
    if getattr(aggregations, name, None) is func:
        return Kernel(name, options)
    if inspect.isfunction(func) and func.__qualname__ in _WRAPPERS:
        name, held = _WRAPPERS[func.__qualname__]
        cells = dict(zip(func.__code__.co_freevars, func.__closure__ or (), strict=True))
        if cells.keys() >= set(held):
            return Kernel(name, {option: cells[option].cell_contents for option in held})
    return None


def duration_of(window: Any) -> Any:
    """The window's length in the unit of its times, or None if it counts rows."""
    return window._win_freq_i8


def times_of(window: Any) -> pd.Index:
    return window._on


def data_of(window: Any, numeric_only: bool) -> Any:
    """The columns to work on, in the order of the rows and not of the groups."""
    return rolling.BaseWindow._create_data(window, window._selected_obj, numeric_only)


def labels_keys(window: Any) -> bool:
    """Whether a grouped result has its keys in the index."""
    return bool(window._as_index)


def new_frame(values: Array, index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """`values` has a row for each column."""
    return pd.DataFrame(values.T, index, columns.take(list(range(len(columns)))), copy=False)


def insert_times(window: Any, result: pd.DataFrame) -> None:
    """Puts back the column that `on` names."""
    window._insert_on_column(result, result)


def prefers_numba() -> bool:
    return bool(pd.get_option("compute.use_numba"))
