"""`split(expand=True)`, `extract` and `cat`, which stock builds a row at a time."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from towpath.compat import arrays, strings
from towpath.compat.arrays import Values
from towpath.rules import per_value, strings_engine
from towpath.rules.per_value import FOR_PYTHON, quiet_stock
from towpath.rules.rule import decline, pass_on, replaces
from towpath.rules.strings import ACCESSOR, collector_paused, require_plain

_BATCH = 1 << 14


def _text_of(series: object) -> Values:
    text = arrays.values_of(series)
    if type(series) is not pd.Series or not arrays.is_arrow_text(text) or not len(text):
        decline("something other than a Series of Arrow-backed strings")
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
    if expand is not True:
        pass_on()
    series = strings.data_of(self)
    text = _text_of(series)
    require_plain({"pat": pat, "n": n, "regex": regex})

    def compute(values: Values) -> list[Values]:
        with quiet_stock():
            frame = pd.Series(values).str.split(pat, n=n, expand=True, regex=regex)
        return [column.array for _, column in frame.items()]

    is_literal = type(pat) is str and pat and (regex is False or (regex is None and len(pat) == 1))
    if is_literal and type(n) is int:
        columns = _columns_for(text, lambda values: _split_at(values, pat, n))
    else:
        with collector_paused():
            columns = _columns_for(text, compute)
    return _frame(series, columns, pd.RangeIndex(len(columns)))


def _split_at(text: Values, separator: str, most: int) -> list[Values]:
    with quiet_stock():
        whole = arrays.arrow_of(text)
        lists = pc.split_pattern(whole, separator, max_splits=most if most > 0 else None)
        counts = pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.intp)
    pieces = arrays.from_arrow(text, pc.list_flatten(lists))
    starts = np.cumsum(counts) - counts
    places = range(max(counts.max(), 1))
    return [strings_engine.take(pieces, np.where(counts > i, starts + i, -1)) for i in places]


@replaces(f"{ACCESSOR}.extract", rows="self._data")
def extract(self: Any, pat: Any, flags: Any = 0, expand: Any = True) -> pd.DataFrame | pd.Series:
    series = strings.data_of(self)
    text = _text_of(series)
    require_plain({"pat": pat, "flags": flags, "expand": expand})
    with quiet_stock():
        model = series.iloc[:1].str.extract(pat, flags, expand)
        pattern = re.compile(pat, flags)
    if model.ndim == 2 and "dtype" in model.columns:
        decline("a group named dtype")  # Stock then takes the frame for an array.
    columns = _columns_for(text, lambda values: _search_groups(values, pattern))
    if model.ndim == 2:
        return _frame(series, columns, model.columns)
    result = pd.Series(columns[0], index=series.index, copy=False).__finalize__(series)
    result.name = model.name
    return result


def _search_groups(text: Values, pattern: re.Pattern[str]) -> list[Values]:
    """In batches, so that few Python strings are alive at once."""
    whole, missing, search = arrays.arrow_of(text), (None,) * pattern.groups, pattern.search
    batches = []
    with collector_paused():
        for start in range(0, len(whole), _BATCH):
            rows = [
                match.groups() if string is not None and (match := search(string)) else missing
                for string in whole[start : start + _BATCH].to_numpy().tolist()
            ]
            batches.append(
                [pa.array(group, pa.large_string()) for group in zip(*rows, strict=True)]
            )
    groups = zip(*batches, strict=True)
    return [arrays.from_arrow(text, pa.concat_arrays(chunks)) for chunks in groups]


@replaces(f"{ACCESSOR}.cat", rows="self._data")
def cat(
    self: Any, others: Any = None, sep: Any = None, na_rep: Any = None, join: Any = "left"
) -> pd.Series:
    series = strings.data_of(self)
    parts = [series, *others] if type(others) is list and others else [series, others]
    columns = [_text_of(part) for part in parts]
    if any(type(each) not in (str, type(None)) for each in (sep, na_rep)):
        decline("a sep or na_rep that is not a string")
    if not all(series.index.equals(part.index) for part in parts):
        decline("indexes that differ")
    if na_rep is not None:
        if "\0" in na_rep:
            decline("a NUL in na_rep")  # NumPy drops one from the end.
        with quiet_stock():
            columns = [values.fillna(na_rep) for values in columns]
    if "\0" in (sep or ""):
        decline("a NUL in sep")
    joined = columns[0]
    for values in columns[1:]:
        joined = strings_engine.concatenate("", joined, sep or "", values)
    result = pd.Series(joined, index=series.index, name=series.name, copy=False)
    return result.__finalize__(series, method="str_cat")
