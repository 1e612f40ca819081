"""Steps from a vector to one of the same length, that look along it or replace some of it."""

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, columns
from towpath.compat.arrays import Array
from towpath.rules import group_order
from towpath.rules.callbacks.segments import operators, reductions
from towpath.rules.callbacks.segments.layout import Fold, uniform
from towpath.rules.callbacks.segments.values import (
    Scalars,
    Value,
    Vector,
    integer,
    is_scalar,
    kind_of,
    require_exact,
    require_numbers,
    require_one_zero,
    truth,
)
from towpath.rules.rule import Kind, decline


def _lagged(name: str, vector: Vector, periods: Value, fill: Value = None) -> Vector:
    """pandas' own step on all elements, undone where it reached into the next segment."""
    periods = integer(periods)
    holders = {int: "if", float: "f", bool: "b"}.get(type(fill), "")
    if periods == 0 or (fill is not None and (kind_of(vector) not in holders or np.isnan(fill))):
        decline(Kind.FUNCTION, "no periods, or a fill value of another type")
    if kind_of(vector) == "i":
        uniform(vector.segments.lengths == 0)  # The dtype may depend on it.
    options = {} if fill is None else {"fill_value": fill}
    if type(fill) is int and (vector.values.itemsize < 8 or abs(fill) >= 2**31):
        decline(Kind.FUNCTION, "a large fill value, or one for narrow integers")
    result = vector.like(getattr(vector.series(), name)(periods, **options))
    ends = (
        vector.packed.sliced(None, periods) if periods > 0 else vector.packed.sliced(periods, None)
    )
    if ends.total:
        result.values[ends.places()] = np.nan if fill is None else fill
    return result


def shift(vector: Vector, periods: Value = 1, *, fill_value: Value = None) -> Vector:
    return _lagged("shift", vector, periods, fill_value)


def difference(vector: Vector, periods: Value = 1) -> Vector:
    require_numbers(vector, kinds="ifMm")
    return _lagged("diff", vector, periods)


def change(vector: Vector, periods: Value = 1, fill_method: Value = None) -> Value:
    require_numbers(vector, kinds="if")
    if fill_method is not None:
        decline(Kind.FUNCTION, "a fill method")
    return operators.binary("-", operators.binary("/", vector, shift(vector, periods)), 1)


def running(fold: Fold, vector: Vector) -> Vector:
    require_numbers(vector)
    packed = vector.like(vector.flat)
    values = reductions.numbers_of(packed, (0, 1, np.inf, -np.inf)[fold])
    results = packed.packed.accumulate(fold, values)
    if fold >= Fold.LOWEST:
        require_one_zero(values)
        results = results.astype(values.dtype, copy=False)
    if kind_of(vector) == "f":
        reductions.require_one_nan(values)
        if vector.labels:
            results[packed.nulls] = np.nan
    return vector.like(results)


def _sources(vector: Vector, nulls: Array, *, backward: bool, limit: int = 2**32 - 1) -> Array:
    """The place of the value that fills each element, or -1."""
    sources = np.empty(len(nulls), np.intp)
    _engine.group_fill(vector.packed.codes, columns.numbers(nulls, nulls), backward, limit, sources)
    return sources


def fill_along(backward: bool, vector: Vector, *, limit: Value = None) -> Vector:
    options = {} if limit is None else {"limit": integer(limit)}
    if options.get("limit", 1) < 1:
        raise ValueError
    nulls = np.asarray(pd.isna(vector.flat))
    sources = _sources(vector, nulls, backward=backward, **options)
    unfilled = np.flatnonzero(sources < 0)
    sources[unfilled] = unfilled
    return vector.like(vector.flat.take(sources))


def interpolate(
    vector: Vector, method: Value = "linear", *, limit_direction: Value = "forward"
) -> Vector:
    """NumPy's own line, which depends on the places only through their exact differences."""
    require_numbers(vector, kinds="if")
    if type(method) is not str or method != "linear":
        decline(Kind.FUNCTION, "an interpolation that is not linear")
    if type(limit_direction) is not str or limit_direction not in ("forward", "both"):
        decline(Kind.FUNCTION, "an interpolation that goes backward")
    values, nulls = vector.flat, np.isnan(vector.flat)
    gaps, known = np.flatnonzero(nulls), np.flatnonzero(~nulls)
    if not len(gaps) or not len(known):
        return vector
    packed = vector.packed
    owners = np.searchsorted(packed.ends, gaps, "right")
    # Where the known values before each gap end, and its segment's known values begin and end.
    after = np.searchsorted(known, gaps)
    first, last = (np.searchsorted(known, one[owners]) for one in (packed.begins, packed.ends))
    filled = np.interp(gaps, known, values[known])
    filled = np.where(after == last, values[known[after - 1]], filled)
    leading = values[known.take(after, mode="clip")] if limit_direction == "both" else np.nan
    filled = np.where(after == first, np.where(first == last, values[gaps], leading), filled)
    result = values.copy()
    result[gaps] = filled
    return vector.like(result)


def rank(
    vector: Vector, *, method: Value = "average", ascending: Value = True, pct: Value = False
) -> Vector:
    require_numbers(vector, kinds="ifMm")
    ranks = group_order.rank(vector.packed.codes, vector.flat, method, ascending, "keep", pct)
    return vector.like(ranks)


def replace_where(vector: Vector, marks: Array, other: Value) -> Vector:
    """Integers stay so in a segment that needs no other value, or gets a whole number."""
    require_numbers(vector, other, kinds="if")
    others = np.asarray(operators.flattened(other, vector))
    require_exact(others)
    if kind_of(vector) == "f":
        if is_scalar(other):  # pandas has a NaN of its own.
            others = np.where(np.isnan(others), np.nan, others)
        return vector.like(np.where(marks, others, vector.flat))
    if not uniform(vector.packed.count(marks) > 0):
        return vector
    if vector.values.itemsize < 8 or not (kind_of(other) == "i" or is_scalar(other)):
        decline(Kind.FUNCTION, "a replacement that may change the dtype of integers")
    if kind_of(other) == "f":
        number = np.atleast_1d(other.values if isinstance(other, Scalars) else other)
        if (np.abs(number) > 2**52).any():
            decline(Kind.FUNCTION, "a replacement that may change the dtype of integers")
        if not uniform(number == np.floor(number)):
            require_exact(vector.values)
            return replace_where(vector.like(vector.flat.astype(np.float64)), marks, other)
    return vector.like(np.where(marks, others.astype(np.int64), vector.flat))


def where(keeps: bool, vector: Vector, cond: Value, other: Value = np.nan) -> Vector:
    if not isinstance(cond, Vector) or kind_of(cond) != "b":
        decline(Kind.FUNCTION, "a condition that is not a mask")
    return replace_where(vector, operators.flattened(cond, vector) ^ keeps, other)


def fill_nulls(vector: Vector, value: Value) -> Vector:
    if type(value) is str and arrays.is_arrow_text(vector.values):
        return vector.like(vector.series().fillna(value))
    if type(value) is pd.Timedelta and kind_of(vector) == "m" and value == pd.Timedelta(0):
        return vector.like(vector.series().fillna(value))
    if isinstance(value, Scalars) and kind_of(vector) not in "bif":
        fills = pd.array(value.values, vector.values.dtype)
        is_text = kind_of(vector) == "O" and set(map(type, value.values)) == {str}
        if not (is_text or value.values.dtype == fills.dtype) or fills.isna().any():
            decline(Kind.FUNCTION, "a fill value of another type")
        return vector.like(vector.series().fillna(pd.Series(vector.packed.spread(fills))))
    require_numbers(vector, kinds="if")
    if not (is_scalar(value) or (isinstance(value, Vector) and value.labels)):
        decline(Kind.FUNCTION, "a fill value that is neither a scalar nor a Series")
    if isinstance(value, Vector) and vector.labels and not _has_unique_labels(vector):
        decline(Kind.FUNCTION, "Series whose indexes would be aligned")
    return replace_where(vector, np.isnan(vector.flat), value)


def _has_unique_labels(vector: Vector) -> bool:
    return bool(vector.labels and vector.labels.index is not None and vector.labels.index.is_unique)


def clip(vector: Vector, lower: Value = None, upper: Value = None) -> Vector:
    """pandas ignores a bound that is NaN, and puts two bounds in order."""
    require_numbers(vector, *(one for one in (lower, upper) if one is not None), kinds="if")
    if not (is_scalar(lower) and is_scalar(upper)):
        decline(Kind.FUNCTION, "bounds that are not scalars")
    if lower is not None and upper is not None:
        if truth(operators.binary(">", lower, upper)):
            lower, upper = upper, lower
        elif truth(operators.binary("==", lower, upper)):
            upper = lower
    result = vector
    for symbol, bound in (("<", lower), (">", upper)):
        if bound is not None:
            result = replace_where(result, operators.binary(symbol, vector, bound).flat, bound)
    return result
