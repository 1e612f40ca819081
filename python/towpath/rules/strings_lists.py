"""Columns that hold a list of strings for each row: `split`, and what follows it."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column, texts
from towpath.rules import engine, strings_engine
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.strings_own import is_literal, is_near

_HEAD = 64


def cut(
    text: Values, method: str, pat: Any = None, n: Any = -1, expand: Any = False, regex: Any = None
) -> tuple[pa.Array, Array]:
    """For `split` or `rsplit`: every row's parts, and how many each row has, or -1 for a null."""
    n = -1 if n is None else n
    if not is_near(n) or n < -1 or type(regex) not in (bool, type(None)):
        pass_on()
    cuts_last = method == "rsplit"
    if pat is not None:
        is_long = type(pat) is str and len(pat) > 1
        if not pat or not is_literal(pat, is_long if regex is None else regex):
            pass_on()
        if cuts_last and any(pat.endswith(pat[:size]) for size in range(1, len(pat))):
            pass_on()  # It can overlap itself, so a search from the end may find it elsewhere.
    return strings_engine.split(column(text), pat or "", n or -1, cuts_last=cuts_last)


def split(text: Values, method: str, **arguments: Any) -> Array:
    parts, counts = cut(text, method, **arguments)
    if not (counts >= 0).any():
        pass_on()  # Stock finds a dtype for the nulls.
    lists = np.empty(len(text), object)
    nulls = counts < 0
    lists[nulls] = text.dtype.na_value if arrays.is_arrow_text(text) else np.asarray(text)[nulls]
    _engine.make_lists(texts(arrays.text_array(parts, pd.StringDtype("pyarrow"))), counts, lists)
    return lists


def holds_lists(values: Values) -> bool:
    is_objects = type(values) is np.ndarray and values.dtype == object
    return is_objects and list in map(type, values[:_HEAD])


def items(lists: Array, i: Any) -> Array:
    """Stock would look for a better dtype for anything but strings."""
    found = np.empty(len(lists), object)
    if not is_near(i) or not _engine.list_items(lists, i, np.nan, found):
        decline(Kind.ARGUMENT, "a position that no list has")
    return found


def sizes(lists: Array) -> Array:
    counts = _count_items(lists)
    return np.where(counts < 0, np.nan, counts) if counts.min() < 0 else counts


def _count_items(lists: Array) -> Array:
    counts = np.empty(len(lists), np.int64)
    _engine.list_sizes(lists, counts)
    return counts


@replaces("pandas.core.series:Series.explode", rows="self")
def explode(self: Any, ignore_index: Any = False) -> pd.Series:
    lists, dtype = arrays.values_of(self), strings.inferred_dtype()
    if type(self) is not pd.Series or dtype is None or not holds_lists(lists):
        decline(Kind.DTYPE, "something other than a Series of lists")
    if any(type(row) is list and row and type(row[0]) is not str for row in lists[:_HEAD]):
        decline(Kind.DTYPE, "lists of other things than strings")
    counts = np.maximum(_count_items(lists), 1)
    text = engine.to_arrow(*_engine.pack_lists(lists, int(counts.sum()), pd.NA))
    if text.null_count == len(text):
        decline(Kind.DTYPE, "lists of other things than strings")
    index = pd.RangeIndex(len(text)) if ignore_index else self.index.repeat(counts)
    return pd.Series(arrays.text_array(text, dtype), index=index, name=self.name, copy=False)
