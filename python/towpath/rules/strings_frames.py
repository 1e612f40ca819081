"""`split(expand=True)`, `extract` and `cat`, which stock builds a row at a time."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath._engine import Declined
from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import texts
from towpath.rules import engine, per_value, strings_engine, strings_lists, strings_patterns
from towpath.rules.per_value import FOR_PYTHON, quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.strings import ACCESSOR, collector_paused, require_plain


def _text_of(series: object) -> Values:
    text = arrays.values_of(series)
    if type(series) is not pd.Series or not arrays.is_arrow_text(text) or not len(text):
        decline(Kind.DTYPE, "something other than a Series of Arrow-backed strings")
    return text


def _columns_for(text: Values, compute: Callable[[Values], list[Values]]) -> list[Values]:
    distinct = per_value.find_distinct(text, FOR_PYTHON)
    if distinct is None:
        return compute(text)
    return [per_value.spread(values, distinct.codes) for values in compute(distinct.values)]


def _frame(series: pd.Series, columns: Sequence[Values], labels: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), index=series.index, copy=False)
    frame.columns = labels
    return frame.__finalize__(series, method="str")


@replaces(f"{ACCESSOR}.split", rows="self._data")
def split(
    self: Any, pat: Any = None, *, n: Any = -1, expand: Any = False, regex: Any = None
) -> pd.DataFrame:
    return _split_into_columns(self, "split", expand, pat=pat, n=n, regex=regex)


@replaces(f"{ACCESSOR}.rsplit", rows="self._data")
def rsplit(self: Any, pat: Any = None, *, n: Any = -1, expand: Any = False) -> pd.DataFrame:
    return _split_into_columns(self, "rsplit", expand, pat=pat, n=n)


def _split_into_columns(accessor: Any, method: str, expand: Any, **arguments: Any) -> pd.DataFrame:
    if expand is not True:
        pass_on()
    series = strings.data_of(accessor)
    text = _text_of(series)
    require_plain(arguments)

    def compute(values: Values) -> list[Values]:
        with suppress(Declined):
            return _as_columns(values, *strings_lists.cut(values, method, **arguments))
        with collector_paused(), quiet_stock():
            frame = getattr(pd.Series(values).str, method)(**arguments, expand=True)
        return [column.array for _, column in frame.items()]

    columns = _columns_for(text, compute)
    return _frame(series, columns, pd.RangeIndex(len(columns)))


def _as_columns(text: Values, parts: pa.Array, counts: Array) -> list[Values]:
    if counts.max() < 1:
        pass_on()
    counts, source = np.maximum(counts, 0), arrays.from_arrow(text, parts)
    starts = np.cumsum(counts) - counts
    places = range(counts.max())
    return [strings_engine.take(source, np.where(counts > i, starts + i, -1)) for i in places]


@replaces(f"{ACCESSOR}.extract", rows="self._data")
def extract(self: Any, pat: Any, flags: Any = 0, expand: Any = True) -> pd.DataFrame | pd.Series:
    series = strings.data_of(self)
    if series.dtype == np.object_ and expand is False:
        pass_on()
    text = _text_of(series)
    require_plain({"pat": pat, "flags": flags, "expand": expand})
    with quiet_stock():
        model = series.iloc[:1].str.extract(pat, flags, expand)
        pattern = re.compile(pat, flags)
    if model.ndim == 2 and "dtype" in model.columns:
        decline(Kind.ARGUMENT, "a group named dtype")  # Stock then takes the frame for an array.
    columns = _columns_for(text, lambda values: _search_groups(values, pattern))
    if model.ndim == 2:
        return _frame(series, columns, model.columns)
    result = pd.Series(columns[0], index=series.index, copy=False).__finalize__(series)
    result.name = model.name
    return result


def _search_groups(text: Values, pattern: re.Pattern[str]) -> list[Values]:
    def in_python(values: Values) -> list[Values]:
        groups = _engine.pack_matches(texts(values), pattern.search, pattern.groups)
        return [arrays.from_arrow(values, engine.to_arrow(*group)) for group in groups]

    with suppress(Declined):
        return strings_patterns.extract(text, in_python, pattern)
    return in_python(text)


@replaces("pandas.core.strings.object_array:ObjectStringArrayMixin._str_extract", rows="self")
def extract_from_objects(self: Values, pat: Any, flags: Any = 0, expand: Any = True) -> Array:
    """Such as `.str[i]` gives after a `split`."""
    objects = strings.objects_of(self)
    if type(objects) is not np.ndarray or objects.dtype != object or expand:
        pass_on()
    require_plain({"pat": pat, "flags": flags})

    def compute(values: Array) -> Array:
        found, present = values.copy(), ~pd.isna(values)
        matches = map(re.compile(pat, flags).search, values[present])
        found[present] = np.array([match[1] if match else np.nan for match in matches], object)
        return found

    if distinct := per_value.find_distinct(objects, FOR_PYTHON):
        return distinct.apply(compute)  # type: ignore[no-any-return]
    with quiet_stock():
        return compute(objects)


@replaces(f"{ACCESSOR}.cat", rows="self._data")
def cat(
    self: Any, others: Any = None, sep: Any = None, na_rep: Any = None, join: Any = "left"
) -> pd.Series:
    series = strings.data_of(self)
    parts = [series, *others] if type(others) is list and others else [series, others]
    columns = [_text_of(part) for part in parts]
    if any(type(each) not in (str, type(None)) for each in (sep, na_rep)):
        decline(Kind.ARGUMENT, "a sep or na_rep that is not a string")
    if not all(series.index.equals(part.index) for part in parts):
        decline(Kind.DATA, "indexes that differ")
    if na_rep is not None:
        if "\0" in na_rep:
            decline(Kind.ARGUMENT, "a NUL in na_rep")  # NumPy drops one from the end.
        with quiet_stock():
            columns = [values.fillna(na_rep) for values in columns]
    if "\0" in (sep or ""):
        decline(Kind.ARGUMENT, "a NUL in sep")
    joined = columns[0]
    for values in columns[1:]:
        joined = strings_engine.concatenate("", joined, sep or "", values)
    result = pd.Series(joined, index=series.index, name=series.name, copy=False)
    return result.__finalize__(series, method="str_cat")
