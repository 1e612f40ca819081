"""Each group's values as one object: `list`, `set`, `", ".join` and the like, and `unique`.

Stock makes a Series of each group, and reads its values one at a time. These functions see nothing
of it but the values, so here they are given slices of one list.
"""

from collections.abc import Callable
from itertools import pairwise
from types import BuiltinMethodType
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, collecting, columns, grouping
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column
from towpath.rules import engine, per_value
from towpath.rules.engine import Codes, Reduction
from towpath.rules.group_keys import GROUPER, GROUPER_ROWS, groups_of
from towpath.rules.group_rows import ROWS
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.taking import gather

_SERIES_GROUPBY = "pandas.core.groupby.generic:SeriesGroupBy"
_MIN_ROWS = 5_000  # Stock spends microseconds on each group, and on each string.


@replaces(f"{GROUPER}._aggregate_series_pure_python", rows=GROUPER_ROWS, min_rows=_MIN_ROWS)
def aggregate(self: Any, obj: pd.Series, func: Callable[..., Any]) -> Array:
    """`crosstab` counts with `len`, and so comes here too."""
    results = _collect(self, obj, collecting.function_in(func))
    return np.fromiter(results, object, len(results))


@replaces(f"{_SERIES_GROUPBY}.apply", rows=ROWS, without=("args",), min_rows=_MIN_ROWS)
def apply(self: Any, func: Any) -> Any:
    series = grouping.selected_without_keys(self)
    return grouping.wrap_applied(self, _collect(grouping.grouper_of(self), series, func))


def _collect(grouper: Any, series: pd.Series, func: Any) -> list[Any]:
    joins = (
        type(func) is BuiltinMethodType and type(func.__self__) is str and func.__name__ == "join"
    )
    if not (joins or any(func is each for each in (len, list, tuple, set, frozenset, sorted))):
        pass_on()
    groups = _groups_of(grouper, series)
    if func is len:
        counts: list[int] = engine.aggregate(groups, Reduction.COUNT).tolist()
        return counts
    values = arrays.values_of(series)
    column(values)  # Declines objects other than strings, which might run the program's own code.
    starts, rows = engine.group_rows(groups)
    items = _items(values, rows.astype(np.intp))
    try:
        return [func(items[begin:end]) for begin, end in pairwise(starts.tolist())]
    except TypeError:
        decline(Kind.DATA, "values that the function refuses")


def _groups_of(grouper: Any, series: pd.Series) -> Codes:
    if type(series) is not pd.Series or not grouping.has_plain_keys(grouper):
        decline(Kind.DTYPE, "a subclass, or bins of time")
    groups = groups_of(grouper)
    if not groups.size:
        decline(Kind.SIZE, "no groups")
    return groups


def _items(values: Values, rows: Array) -> list[Any]:
    """What a loop over those rows of the Series would give."""
    if arrays.is_arrow_text(values):
        distinct = per_value.find_distinct(values, per_value.FOR_PYTHON)
        if distinct is None:
            return list(np.asarray(gather(values, rows), object))
        values, rows = np.asarray(distinct.values, object), engine.take(distinct.codes, rows)
    taken = gather(values, rows)
    items: list[Any] = taken.tolist() if type(taken) is np.ndarray else list(taken)
    return items


@replaces(f"{_SERIES_GROUPBY}.unique", rows=ROWS, min_rows=_MIN_ROWS)
def unique(self: Any) -> Any:
    series = grouping.selected_without_keys(self)
    groups, values = _groups_of(grouping.grouper_of(self), series), arrays.values_of(series)
    is_plain = type(values) is np.ndarray and values.dtype.char in "?bBhHiIlLfdO"
    if not (is_plain or arrays.is_arrow_text(values)):
        decline(Kind.DTYPE, f"values of dtype {values.dtype}")
    codes, _ = engine.factorize(column(values, nulls_differ=True), keep_nulls=True)
    pairs = columns.codes(engine.combine([groups, codes]).values)
    firsts = engine.first_rows(pairs, keep_nulls=False)
    starts, order = engine.group_rows(Codes(engine.take(groups.values, firsts), groups.size))
    kept = gather(values, engine.take(firsts, order.astype(np.intp)))
    return grouping.wrap_applied(self, [kept[a:b] for a, b in pairwise(starts.tolist())])
