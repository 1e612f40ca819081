"""`isin`. Nullable, categorical and time arrays convert both sides, and arrive as NumPy arrays."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import column, numbers, require_short_objects
from towpath.rules import engine
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces
from towpath.rules.summaries import EXACT


def _as_array(members: object) -> Values:
    """Without consuming an iterator, and without letting NumPy change a value."""
    if isinstance(members, list | tuple | set | frozenset | range):
        return np.fromiter(members, object, len(members))
    found = arrays.values_of(members, ranges=True)
    if not (type(found) is np.ndarray and found.ndim == 1) and not arrays.is_arrow_text(found):
        decline(Kind.DTYPE, f"members of type {type(members).__name__}, or not flat")
    return found


def _unboxed(objects: Array, dtype: np.dtype[Any]) -> Array:
    """Numbers that stock compares exactly with those of `dtype`, as objects or not."""
    items = objects.tolist()
    types = set(map(type, items))
    if types <= {bool, np.bool_}:
        return objects.astype(np.bool_)
    if dtype.kind in "iu" and types <= {int, np.int64, dtype.type}:
        with suppress(OverflowError):
            return objects.astype(np.uint64 if dtype.kind == "u" and min(items) >= 0 else np.int64)
    elif types <= {int, np.int64, float, np.float64, dtype.type} - {np.bool_, np.float16}:
        # As an object, a NumPy NaN equals no other NaN.
        others = () if types == {float} else (item for item in items if type(item) is not float)
        if all(x == x if isinstance(x, np.floating) else abs(int(x)) < EXACT for x in others):
            return objects.astype(np.float64)
    return objects


def _comparable(members: Array, dtype: np.dtype[Any]) -> Array:
    """The members that a value of `dtype` could equal, in a dtype of the same kind."""
    if type(members) is not np.ndarray:
        decline(Kind.DTYPE, "strings as the members of numbers")
    if members.dtype == object:
        members = _unboxed(members, dtype)
    kinds = {dtype.kind, members.dtype.kind}
    if not kinds <= set("biuf") or np.promote_types(dtype, members.dtype) == np.float16:
        decline(Kind.DTYPE, f"members of dtype {members.dtype} for values of dtype {dtype}")
    if len(kinds) == 1:
        return members
    if not len(members):
        return members.astype(dtype)

    # Stock may compare two kinds as floats, which is exact only while the members are small.
    with np.errstate(invalid="ignore"):  # A signalling NaN.
        floats = members.astype(np.float64)
    finite = floats[np.isfinite(floats)]
    if "b" in kinds or (np.abs(finite) >= EXACT).any():
        decline(Kind.DTYPE, f"members of dtype {members.dtype} for values of dtype {dtype}")
    whole: Array = finite[finite == np.trunc(finite)]
    if dtype.kind == "u":
        return whole[whole >= 0].astype(np.uint64)
    return whole.astype(np.int64) if dtype.kind == "i" else floats


def _mark_strings(strings: Values, members: Values) -> Array:
    if members.dtype.kind != "O":
        decline(Kind.DTYPE, f"members of dtype {members.dtype} for strings")
    return engine.mark_members(column(strings), column(members))


@replaces("pandas.core.algorithms:isin", rows=("comps", "values.size"), min_rows=MIN_ROWS_TO_COPY)
def isin(comps: object, values: object) -> Array:
    data = arrays.values_of(comps)
    if type(data) is not np.ndarray or data.dtype.kind in "mM":
        pass_on()
    members = _as_array(values)
    if data.ndim != 1:
        decline(Kind.DATA, "more than one dimension")
    if data.dtype != object:
        return engine.mark_members(numbers(data), numbers(_comparable(members, data.dtype)))
    if pd.isna(members).any():
        decline(Kind.DATA, "a null among the members of objects")
    require_short_objects(data)
    return _mark_strings(data, members)


@replaces("pandas.core.arrays.string_arrow:ArrowStringArray.isin", rows="self._pa_array")
def isin_text(self: Values, values: object) -> Array:
    return _mark_strings(self, _as_array(values))
