"""The order of rows: `sort_values`, `sort_index`, `nlargest` and `nsmallest`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.rules import engine
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scope import in_stock

_STABLE_KINDS = ("stable", "mergesort")
_UNSTABLE_KINDS = ("quicksort", "heapsort", None)


def _nulls_first(na_position: str) -> bool:
    if na_position not in ("first", "last"):
        decline(Kind.ARGUMENT, "an invalid na_position")
    return na_position == "first"


@replaces("pandas.core.sorting:lexsort_indexer", rows="keys[0]", without=("key",))
def order_by_keys(
    keys: Sequence[Values],
    orders: bool | Sequence[bool] | None = None,
    na_position: str = "last",
    codes_given: bool = False,
) -> Array:
    nulls_first = _nulls_first(na_position)
    if orders is None or isinstance(orders, bool):
        orders = [orders is not False] * len(keys)
    if len(orders) != len(keys):
        decline(Kind.ARGUMENT, "a direction for some keys only")
    views = [
        columns.codes(key) if codes_given else _sort_key(key, rising, nulls_first)
        for key, rising in zip(keys, orders, strict=True)
    ]
    return engine.sort_rows(views, orders, nulls_first=nulls_first)[0]


def _sort_key(key: object, ascending: bool, nulls_first: bool) -> Column:
    values = arrays.values_of(key)
    if type(values) is np.ndarray and values.dtype.kind == "f":
        if values.dtype == np.float16 and not frames.SORTS_FLOATS_DIRECTLY:
            decline(Kind.DTYPE, "float16, which this pandas cannot sort by")
        if nulls_first and frames.SORTS_FLOATS_DIRECTLY:
            # There, a NaN that goes first ties with the infinity at that end.
            tied = -np.inf if ascending else np.inf
            return columns.numbers(values, np.isnan(values) | (values == tied))
    return column(values)


@replaces("pandas.core.sorting:nargsort", rows="items", without=("key",))
def order_by_key(
    items: Values,
    kind: str | None = "quicksort",
    ascending: bool = True,
    na_position: str = "last",
    mask: Array | None = None,
) -> Array:
    data = arrays.values_of(items)
    if type(data) is not np.ndarray:
        pass_on()
    if data.ndim != 1 or kind not in _STABLE_KINDS + _UNSTABLE_KINDS:
        decline(Kind.ARGUMENT, "more than one dimension, or an invalid kind")
    nulls_first, stable = _nulls_first(na_position), kind in _STABLE_KINDS
    if stable or not _sample_has_ties(data, mask):
        rows, has_ties = engine.sort_rows([_view(data, mask)], [ascending], nulls_first=nulls_first)
        if stable or not has_ties:
            return rows
        del rows
    if data.dtype == object:
        decline(Kind.DATA, "objects that tie in an unstable sort")
    return _order_as_numpy(
        data, pd.isna(data) if mask is None else mask, kind, ascending, nulls_first
    )


def _view(data: Array, mask: Array | None) -> Column:
    if data.dtype != object:
        return columns.numbers(data, mask)
    if mask is not None and not np.array_equal(mask, pd.isna(data)):
        decline(Kind.ARGUMENT, "a mask other than the array's own")
    return column(data)


def _sample_has_ties(data: Array, mask: Array | None) -> bool:
    """Looks at runs of neighbours, so it sees both ties that lie together and common ones."""
    run = 64
    starts = np.arange(0, max(len(data) - run, 0), max(math.isqrt(len(data)) * 4, run))
    rows = (starts[:, None] + np.arange(run)).ravel()
    sample = _view(data[rows], None if mask is None else mask[rows])
    return engine.sort_rows([sample], [True], nulls_first=False)[1]


def _order_as_numpy(
    data: Array, nulls: Array, kind: Any, ascending: bool, nulls_first: bool
) -> Array:
    """The order of ties depends on NumPy's algorithm, so NumPy sorts, given what stock gives it."""
    direction = 1 if ascending else -1
    if not nulls.any():
        order = data[::direction].argsort(kind=kind)
        return order if ascending else np.subtract(len(data) - 1, order[::-1])
    valid = np.ascontiguousarray(engine.marked_rows(~nulls)[::direction])
    order = engine.take(valid, engine.take(data, valid).argsort(kind=kind))[::direction]
    null_rows = engine.marked_rows(nulls)
    return np.concatenate([null_rows, order] if nulls_first else [order, null_rows])


@replaces("pandas.core.arrays.arrow.array:ArrowExtensionArray.argsort", rows="self._pa_array")
def order_text(
    self: Values, *, ascending: bool = True, kind: str = "quicksort", na_position: str = "last"
) -> Array:
    """Arrow's sort is stable whatever the kind."""
    return engine.sort_rows([column(self)], [ascending], nulls_first=_nulls_first(na_position))[0]


@replaces("pandas.core.methods.selectn:SelectNSeries.compute", rows="self.obj")
def select_extremes(self: Any, method: str) -> pd.Series:
    """Drops the rows that cannot be among the `n`, and lets stock choose among the rest."""
    series, n = self.obj, self.n
    values = arrays.values_of(series)
    data, mask = arrays.numpy_parts(values)
    if data is None or series.dtype.kind not in "biufmM" or data.dtype == np.float16:
        decline(Kind.DTYPE, f"values of dtype {series.dtype}")
    if type(n) not in (int, np.int64):
        decline(Kind.ARGUMENT, "an n that is not an integer, or is one that can wrap")
    column(values)  # Declines NaN beside NA.

    # The best n + 1 of any sample bound those of the whole, and one more than n keeps stock off
    # the path that it takes when every row is wanted.
    step = max(math.isqrt(len(data) // (max(int(n), 0) + 1)) // 4, 1)
    sample = data[::step][~pd.isna(data[::step]) if mask is None else ~mask[::step]]
    if not 0 < n < len(sample):
        decline(Kind.ARGUMENT, "an n that is not between 0 and the number of values")
    if method == "nlargest":
        candidates = data >= np.partition(sample, -n - 1)[-n - 1]
    else:
        candidates = data <= np.partition(sample, n)[n]
    rows = engine.marked_rows(candidates if mask is None else candidates > mask)

    narrowed = frames.SelectNSeries(series.reset_index(drop=True).take(rows), n, self.keep)
    with in_stock():
        result = narrowed.compute(method)
    result.index = series.index.take(result.index)
    return result
