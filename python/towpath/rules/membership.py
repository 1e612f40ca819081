"""`isin`. Nullable, categorical and time arrays convert both sides, and arrive as NumPy arrays."""

import numpy as np
import pandas as pd

from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column, numbers
from towpath.rules import engine
from towpath.rules.rule import MIN_ROWS_TO_COPY, decline, pass_on, replaces

_EXACT_IN_FLOAT = 2**53


def _as_array(members: object) -> Values:
    """Without consuming an iterator, and without letting NumPy change a value."""
    if not isinstance(members, list | tuple | set | frozenset | range):
        found = arrays.values_of(members)
        if type(found) is not np.ndarray and not arrays.is_arrow_text(found):
            decline(f"members of type {type(members).__name__}")
        return found
    items = list(members)
    types = set(map(type, items))
    if types <= {int, np.int64} and all(abs(int(item)) < 2**63 for item in items):
        return np.array(items, np.int64)
    if types <= {float, np.float64} or (
        types <= {int, float} and all(abs(x) < _EXACT_IN_FLOAT for x in items if type(x) is int)
    ):
        return np.array(items, np.float64)
    if types == {bool}:
        return np.array(items, np.bool_)
    return np.fromiter(items, object, len(items))


def _comparable(members: Array, dtype: np.dtype[np.generic]) -> Array:
    """The members, in a dtype whose keys compare with those of `dtype`."""
    kinds = dtype.kind + members.dtype.kind
    if kinds in ("bb", "ii", "uu", "ff"):
        return members
    if kinds == "ui" and (
        dtype.itemsize < 8 or not members.size or members.max() < _EXACT_IN_FLOAT
    ):
        return members[members >= 0].astype(np.uint64)
    if kinds == "fi" and dtype.itemsize == 8:
        floats = members.astype(np.float64)
        if (np.abs(floats) < _EXACT_IN_FLOAT).all():
            return floats
    decline(f"members of dtype {members.dtype} for values of dtype {dtype}")


@replaces("pandas.core.algorithms:isin", rows="comps", min_rows=MIN_ROWS_TO_COPY)
def isin(comps: object, values: object) -> Array:
    data = arrays.values_of(comps)
    if type(data) is not np.ndarray or data.dtype.kind in "mM":
        pass_on()
    members = _as_array(values)
    if data.ndim != 1 or members.ndim != 1:
        decline("more than one dimension")
    if data.dtype.kind != "O":
        if arrays.is_arrow_text(members):
            decline("strings as the members of numbers")
        return engine.mark_members(numbers(data), numbers(_comparable(members, data.dtype)))
    if pd.isna(members).any():
        decline("a null among the members of objects")
    wanted = column(members if len(members) else members.astype(object))
    return engine.mark_members(column(data), wanted)


@replaces("pandas.core.arrays.string_arrow:ArrowStringArray.isin", rows="self._pa_array")
def isin_text(self: Values, values: object) -> Array:
    members = _as_array(values)
    return engine.mark_members(column(self), column(members if len(members) else self[:0]))
