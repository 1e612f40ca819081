"""Cheaper pieces for any function of a group or a window, and a cheaper joining of its results.

Stock's own loop still calls the function, so its calls, warnings and tracebacks stay the same.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, pieces
from towpath.rules import checking
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scope import in_stock

MIN_PIECES = 64
_WINDOWS_AT_ONCE = 10_000
_LONG_PIECE = 1000  # Rows that cost more to copy again than stock spends on a piece.


def _require_known_objects() -> None:
    with in_stock():
        if not pieces.makes_stock_objects():
            decline(Kind.VERSION, "an unknown version of pandas")


@replaces(
    "pandas.core.groupby.ops:DataSplitter.__iter__",
    rows="self.ngroups",
    min_rows=MIN_PIECES,
    check=checking.by_items,
)
def split(self: Any) -> Iterator[Any]:
    if not self.ngroups:
        pass_on()
    if not pieces.is_plain(self.data):
        decline(Kind.DATA, "a subclass, attrs or flags")
    _require_known_objects()
    data, groups = pieces.sorted_groups(self)
    return map(pieces.cutter(data), groups)


def _check_windows(trial: checking.Trial, /, self: Any, **_: object) -> Callable[..., Any]:
    """Both loops first give their windows to a function that only keeps them."""
    loop, windows = trial.fast(), list[pd.Series]()

    def keep(window: pd.Series) -> float:
        windows.append(window)
        return 0.0

    loops = window_loop(self, (), {}, False, keep), trial.stock(self, (), {}, False, keep)

    def checked(values: Any, begin: Any, end: Any, min_periods: int) -> Any:
        for first in range(0, len(begin), _WINDOWS_AT_ONCE):
            some = slice(first, first + _WINDOWS_AT_ONCE)
            for each in loops:
                trial.in_stock(each, values, begin[some], end[some], 0)
            half = len(windows) // 2
            trial.compare(windows[:half], windows[half:], f"windows[{first}:]")
            windows.clear()
        return loop(values, begin, end, min_periods)

    return checked


@replaces(
    "pandas.core.window.rolling:RollingAndExpandingMixin._generate_cython_apply_func",
    rows="self.obj",
    min_rows=MIN_PIECES,
    check=_check_windows,
)
def window_loop(
    self: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    raw: bool,
    function: Callable[..., Any],
) -> Callable[..., Any]:
    if raw:
        pass_on()
    _require_known_objects()
    with in_stock():
        loop = pieces.window_loop(self, args, kwargs, function)
    return loop or decline(Kind.VERSION, "an unknown version of pandas")


@replaces(
    "pandas.core.reshape.concat:concat",
    rows="objs",
    without=pieces.OTHER_CONCAT_OPTIONS,
    min_rows=MIN_PIECES,
    counted=False,
)
def concat_series(objs: Any, *, axis: Any = 0, ignore_index: bool = False) -> pd.Series:
    """Stock makes an index of each Series' name, for a sort that matters only to frames."""
    if type(objs) is not list or type(axis) is not int or axis or not pieces.are_alike_series(objs):
        pass_on()
    if pieces.CONCAT_MAY_FAIL_ON_TIMES and isinstance(objs[0].name, datetime | np.datetime64):
        pass_on()
    return pd.concat(objs, ignore_index=ignore_index, sort=False)


@replaces(
    "pandas.core.internals.concat:_get_combined_plan",
    rows="mgrs",
    min_rows=MIN_PIECES,
    check=checking.by_meaning(pieces.carry_out),
)
def join_short_frames(mgrs: list[Any]) -> Any:
    if len(mgrs) <= 16 or sum(len(each.axes[1]) for each in mgrs) >= _LONG_PIECE * len(mgrs):
        pass_on()
    if not pieces.have_one_layout(mgrs):
        decline(Kind.DTYPE, "frames whose columns differ in dtype or in their blocks")
    return pieces.joined_plan(mgrs) or decline(
        Kind.DATA, "frames with no columns, or columns out of order"
    )


@replaces(
    "pandas.core.groupby.generic:DataFrameGroupBy._wrap_applied_output_series",
    rows="values",
    min_rows=MIN_PIECES,
)
def stack_series(
    self: Any,
    values: list[Any],
    not_indexed_same: bool,
    first_not_none: pd.Series,
    key_index: pd.Index | None,
    is_transform: bool,
) -> pd.DataFrame:
    if set(map(type, values)) != {pd.Series} or not pieces.is_plain(self.obj) or not self.as_index:
        decline(Kind.ARGUMENT, "results that are not all plain Series, or as_index=False")
    rows, labels = list(map(arrays.values_of, values)), first_not_none.index
    if any(type(row) is not np.ndarray or row.dtype.kind not in "iuf" for row in rows):
        decline(Kind.DTYPE, "results that are not numbers")
    if not all(labels.equals(each.index) for each in values):
        decline(Kind.FUNCTION, "results with different labels")
    columns = labels.copy()
    if columns.name is None and len(names := {each.name for each in values}) == 1:
        columns.name = names.pop()
    return pd.DataFrame(np.vstack(rows), index=key_index, columns=columns)


@replaces("pandas.core.reshape.concat:_make_concat_multiindex", rows="indexes", min_rows=MIN_PIECES)
def label_pieces(
    indexes: list[pd.Index], keys: Any, levels: Any = None, names: Any = None
) -> pd.MultiIndex:
    """Stock searches each level for each piece's key."""
    if not isinstance(keys, pd.MultiIndex) or levels is None or names is None:
        pass_on()
    is_own = len(levels) == len(names) == keys.nlevels > 1 and all(
        isinstance(level, pd.Index) and level.dtype != object and level.equals(own)
        for level, own in zip(levels, keys.levels, strict=True)
    )
    if not is_own or any(codes.min() < 0 for codes in keys.codes) or any(e.hasnans for e in levels):
        decline(Kind.DATA, "keys that are objects or null")
    if len({index.nlevels for index in indexes}) > 1:
        decline(Kind.FUNCTION, "results with different numbers of levels")
    numbered = pieces.index_under_keys(indexes, pd.RangeIndex(len(keys)))
    return pd.MultiIndex(
        [*levels, *numbered.levels[1:]],
        [*(codes[numbered.codes[0]] for codes in keys.codes), *numbered.codes[1:]],
        names=[*names, *numbered.names[1:]],
        verify_integrity=False,
    )
