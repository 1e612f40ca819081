"""Distinct values: `factorize`, `unique`, `value_counts` and `duplicated`.

Each finds the row at which every key first appears, and takes the values from there. So which of
-0.0 and 0.0, or which of two equal objects, stands for a key is what stock would have kept.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath.compat import arrays, columns, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.rules import engine
from towpath.rules.engine import Codes, Reduction
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.taking import gather

_ARROW = "pandas.core.arrays.arrow.array:ArrowExtensionArray"


def factorize_values(
    values: Values, *, sort: bool, keep_nulls: bool, wide: bool
) -> tuple[Array, Values]:
    if arrays.has_frequency(values):
        decline(Kind.DATA, "times with a frequency")
    codes, rows = engine.factorize(column(values), sort=sort, keep_nulls=keep_nulls, wide=wide)
    uniques = gather(values, rows)
    if keep_nulls and values.dtype == object:
        uniques[pd.isna(uniques)] = np.nan
    return codes.values, uniques


@replaces("pandas.core.algorithms:factorize", rows="values")
def factorize(
    values: Values, sort: bool = False, use_na_sentinel: bool = True, size_hint: int | None = None
) -> tuple[Array, Values]:
    if isinstance(values, pd.Index | pd.Series):
        pass_on()
    if size_hint is not None and (type(size_hint) is not int or size_hint < 0):
        decline(Kind.ARGUMENT, "an invalid size_hint")
    return factorize_values(values, sort=bool(sort), keep_nulls=not use_na_sentinel, wide=True)


def _numpy_values(values: object) -> Array:
    """What stock hashes itself. Arrays of other dtypes have methods that lead back here."""
    if not isinstance(values, np.ndarray | pd.Series | pd.Index):
        decline(Kind.DTYPE, f"values of type {type(values).__name__}")
    if not isinstance(values.dtype, np.dtype) or isinstance(values, pd.MultiIndex):
        pass_on()
    data: Array = values if isinstance(values, np.ndarray) else np.asarray(values)
    return data


def _masked_column(data: Values, mask: Array | None) -> Column:
    if mask is None:
        return column(data, nulls_differ=True)
    if type(data) is np.ndarray and data.ndim == 1:
        return columns.numbers(data, mask)
    if not np.array_equal(mask, data.isna()):
        decline(Kind.ARGUMENT, "a mask other than the array's own")
    return column(data)


@replaces("pandas.core.algorithms:unique_with_mask", rows="values")
def unique(values: object, mask: Array | None = None) -> Array | tuple[Array, Array]:
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        pass_on()
    data = _numpy_values(values)
    rows = engine.first_rows(_masked_column(data, mask), keep_nulls=True)
    uniques: Array = gather(data, rows)
    return uniques if mask is None else (uniques, gather(mask, rows))


@replaces(f"{_ARROW}.unique", rows="self._pa_array")
def unique_text(self: Values) -> Values:
    return gather(self, engine.first_rows(column(self), keep_nulls=True))


def _count_keys(keys: Column, *, keep_nulls: bool) -> tuple[Array, Array]:
    codes, rows = engine.factorize(keys, keep_nulls=keep_nulls)
    return rows, engine.aggregate(codes, Reduction.COUNT)


@replaces("pandas.core.algorithms:value_counts_arraylike", rows="values")
def count_values(
    values: object, dropna: bool, mask: Array | None = None
) -> tuple[Array, Array, int]:
    data = _numpy_values(values)
    columns.require_short_objects(data)
    keys = column(data) if dropna and mask is None else _masked_column(data, mask)
    rows, counts = _count_keys(keys, keep_nulls=not dropna and mask is None)
    masked = 0 if dropna or mask is None else len(data) - int(counts.sum())
    if masked:  # These are counted last, beside any value.
        rows, counts = np.append(rows, len(data) - 1), np.append(counts, masked)
    return gather(data, rows), counts, masked


@replaces(f"{_ARROW}.value_counts", rows="self._pa_array")
def count_text(self: Values, dropna: bool = True) -> pd.Series:
    rows, counts = _count_keys(column(self), keep_nulls=not dropna)
    index = pd.Index(gather(self, rows), copy=False)
    result = pd.arrays.ArrowExtensionArray(pa.array(counts))
    return pd.Series(result, index=index, name="count", copy=False)


@replaces("pandas.core.arrays.categorical:Categorical.value_counts", rows="self._ndarray")
def count_categories(self: pd.Categorical, dropna: bool = True) -> pd.Series:
    size = len(self.categories)
    counts = engine.aggregate(Codes(np.ascontiguousarray(self.codes), size), Reduction.COUNT)
    codes = np.arange(size)
    if not dropna and (nulls := len(self) - counts.sum()):
        codes, counts = np.append(codes, -1), np.append(counts, nulls)
    index = pd.CategoricalIndex(arrays.from_numpy(self, codes.astype(self.codes.dtype)))
    return pd.Series(counts, index=index, name="count", copy=False)


def _mark_repeats(keys: Column, keep: object) -> Array:
    if keep is not False and not (isinstance(keep, str) and keep in ("first", "last")):
        decline(Kind.ARGUMENT, "an invalid keep")
    if keep == "first":
        kept = engine.first_rows(keys, keep_nulls=True)
    else:
        codes, kept = engine.factorize(keys, keep_nulls=True)
        last = engine.aggregate(codes, Reduction.LAST_ROW)
        kept = last if keep else kept[kept == last]
    repeats = np.ones(engine.length(keys), np.bool_)
    repeats[kept] = False
    return repeats


@replaces("pandas.core.algorithms:duplicated", rows="values")
def duplicated(values: object, keep: object = "first", mask: Array | None = None) -> Array:
    data = arrays.values_of(values)
    columns.require_short_objects(data)
    return _mark_repeats(_masked_column(data, mask), keep)


@replaces(f"{_ARROW}.duplicated", rows="self._pa_array")
def duplicated_text(self: Values, keep: object = "first") -> Array:
    return _mark_repeats(column(self), keep)


@replaces("pandas.core.frame:DataFrame.duplicated", rows="self._mgr.axes[1]")
def duplicated_rows(self: pd.DataFrame, subset: Any = None, keep: object = "first") -> pd.Series:
    labels = self.columns if subset is None else subset
    if self.empty or not isinstance(labels, list | pd.Index) or len(labels) < 2:
        pass_on()
    if not set(labels) <= set(self.columns):
        decline(Kind.ARGUMENT, "a label that is not a column")
    chosen = [arrays.values_of(series) for name, series in self.items() if name in labels]
    if not chosen:
        pass_on()
    keys = [engine.factorize(column(values), keep_nulls=True)[0] for values in chosen]
    repeats = _mark_repeats(columns.codes(engine.combine(keys).values), keep)
    return frames.new_series(self, repeats, self.index).__finalize__(self, method="duplicated")
