"""One scalar from each segment, in the arithmetic of pandas' `nanops` or else of NumPy.

A Series skips nulls. Its result for a segment without values is asked of pandas, since the type of
that NaN and even its sign vary. NumPy warns of such a segment, or raises.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, segments
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.callbacks.segments.layout import Fold, Segments, uniform, warns
from towpath.rules.callbacks.segments.values import (
    EXACT,
    Scalars,
    Value,
    Vector,
    integer,
    kind_of,
    require_exact,
    require_numbers,
    require_one_zero,
    scalars_from,
)
from towpath.rules.rule import Kind, decline

Reduction = Callable[..., Value]


def _of_values(name: str, kinds: str) -> Callable[[Reduction], Reduction]:
    """Leaves to the decorated function only the segments that have values."""

    def decorate(reduce: Reduction) -> Reduction:
        @wraps(reduce)
        def run(vector: Vector, *args: Value, **kwargs: Value) -> Value:
            require_numbers(vector, kinds=kinds)
            if not vector.labels:
                if not vector.segments.lengths.all():
                    decline(Kind.DATA, "a statistic of an empty array")
            elif name not in ("mean", "quantile") and segments.uses_bottleneck():
                decline(Kind.SETTING, "a statistic that bottleneck computes")
            elif uniform(vector.counts == 0):
                is_empty = uniform(vector.segments.lengths == 0)
                sample = vector.values[:0] if is_empty else vector.values[vector.nulls][:1]
                inspect.signature(reduce).bind(vector, *args, **kwargs)
                if not all(type(one) in (int, float) for one in (*args, *kwargs.values())):
                    decline(Kind.FUNCTION, "an argument that is not a plain number")
                return getattr(pd.Series(sample), name)(*args, **kwargs)
            return reduce(vector, *args, **kwargs)

        return run

    return decorate


def numbers_of(vector: Vector, null: float | None = None) -> Array:
    """Times as their integers. A Series' nulls are replaced, if `null` is given."""
    data, _ = arrays.numpy_parts(vector.values)
    assert data is not None
    if data.dtype.kind in "Mm":
        data = data.view(np.int64)
    skips = null is not None and vector.labels and vector.nulls.any()
    return np.where(vector.nulls, null, data) if skips and null is not None else data


def _counts(vector: Vector) -> Array:
    return vector.counts if vector.labels else vector.segments.lengths


def _typed(vector: Vector, numbers: Array) -> Value:
    """As times again, if they were made from times."""
    if kind_of(vector) not in "Mm":
        return Scalars(numbers)
    if numbers.dtype.kind == "f" and (np.abs(numbers) >= 2.0**63).any():
        raise OverflowError
    data = numbers.astype(np.int64).view(f"{kind_of(vector)}8[{vector.values.unit}]")
    return scalars_from(arrays.from_numpy(vector.values, data))


def require_one_nan(values: Array) -> None:
    """Which of several NaNs a fold keeps depends on how NumPy was compiled."""
    bits = values[np.isnan(values)].view(np.int64)
    may_make_another = not warns() and np.isinf(values).any()
    if len(bits) and (bits.min() != bits.max() or may_make_another):
        decline(Kind.VERSION, "a result whose sign depends on how NumPy was compiled")


def _fold(over: Segments, fold: Fold, values: Array) -> Array:
    results = over.reduce(fold, values)
    if results.dtype.kind == "f" and np.isnan(results).any():
        require_one_nan(values)
    return results


def sums_are_exact(over: Segments, integers: Array) -> bool:
    largest = max(-int(integers.min(initial=0)), int(integers.max(initial=0)))
    return largest * int(over.lengths.max()) <= EXACT


def float_sum(over: Segments, values: Array) -> Array:
    """NumPy casts integers a buffer at a time, and adds up the buffers' pairwise sums."""
    size, longest = np.getbufsize(), int(over.lengths.max())
    floats = values.astype(np.float64, copy=False)
    if floats is values or longest <= size or sums_are_exact(over, values):
        return _fold(over, Fold.SUM, floats)
    totals = np.zeros(len(over))
    for start in range(0, longest, size):
        totals += over.sliced(start, start + size).reduce(Fold.SUM, floats)
    return totals


def total(vector: Vector) -> Value:
    require_numbers(vector, kinds="bifm")
    if kind_of(vector) == "b":
        return Scalars(vector.segments.count(vector.values))
    values = numbers_of(vector, 0)
    if kind_of(vector) == "m" and not sums_are_exact(vector.segments, values):
        # Before 3.1, pandas adds floats.
        decline(Kind.DATA, "durations that are too long for floats")
    return _typed(vector, _fold(vector.segments, Fold.SUM, values))


def product(vector: Vector) -> Value:
    require_numbers(vector)
    return Scalars(_fold(vector.segments, Fold.PRODUCT, numbers_of(vector, 1)))


@_of_values("mean", "bifMm")
def mean(vector: Vector) -> Value:
    if kind_of(vector) == "b":
        return Scalars(vector.segments.count(vector.values) / vector.segments.lengths)
    return _typed(vector, float_sum(vector.segments, numbers_of(vector, 0)) / _counts(vector))


def _variance(vector: Vector, *, ddof: Value) -> Value:
    counts = _counts(vector)
    freedom = counts - integer(ddof)
    if not (freedom > 0).all():
        if not vector.labels:
            decline(Kind.DATA, "a variance of too few values")
        counts, freedom = (np.where(freedom > 0, one, np.nan) for one in (counts, freedom))
    packed = vector.like(vector.flat)
    values = numbers_of(packed, 0)
    if vector.labels:
        values = values.astype(np.float64, copy=False)
    means = float_sum(packed.segments, values) / counts
    squares = packed.packed.spread(means)
    left, right = (squares, values) if vector.labels else (values, squares)
    np.subtract(left, right, out=squares)
    np.square(squares, out=squares)
    if vector.labels:
        squares[packed.nulls] = 0
    return Scalars(_fold(packed.segments, Fold.SUM, squares) / freedom)


variance = _of_values("var", "bif")(_variance)


@_of_values("std", "bif")
def deviation(vector: Vector, *, ddof: Value) -> Value:
    return Scalars(np.sqrt(_variance(vector, ddof=ddof).values))


@_of_values("sem", "bif")
def standard_error(vector: Vector, *, ddof: Value = 1) -> Value:
    return Scalars(np.sqrt(_variance(vector, ddof=ddof).values) / np.sqrt(vector.counts))


def _with_nans(vector: Vector, results: Array) -> Array:
    """An ndarray's statistic of order is NaN if any of its values is."""
    if vector.labels or not vector.nulls.any():
        return results
    if not (has_nan := vector.counts < vector.segments.lengths).any():
        return results
    if (vector.values[vector.nulls].view(np.int64) != np.array(np.nan).view(np.int64)).any():
        decline(Kind.VERSION, "a result whose sign depends on how NumPy was compiled")
    return np.where(has_nan, np.nan, results)


def _extremes(fold: Fold, vector: Vector) -> Array:
    values = numbers_of(vector)
    if kind_of(vector) in "Mm" and fold is Fold.LOWEST:
        values = numbers_of(vector, np.iinfo(np.int64).max)
    return vector.segments.reduce(fold, values).astype(values.dtype, copy=False)


def _extreme(fold: Fold, vector: Vector) -> Value:
    results = _with_nans(vector, _extremes(fold, vector))
    if not results.all():
        require_one_zero(numbers_of(vector))
    return _typed(vector, results)


lowest = _of_values("min", "bifMm")(partial(_extreme, Fold.LOWEST))
highest = _of_values("max", "bifMm")(partial(_extreme, Fold.HIGHEST))


def place_of_extreme(fold: Fold, vector: Vector) -> Scalars:
    """The first one. Stock raises or warns where there is none, and NumPy's NaN is one."""
    require_numbers(vector, kinds="bifMm")
    if not vector.counts.all() or (not vector.labels and vector.nulls.any()):
        decline(Kind.DATA, "the place of an extreme among missing values")
    packed = vector.like(vector.flat)
    extremes = _extremes(fold, packed)
    if kind_of(vector) == "f" and packed.nulls.any() and np.isinf(extremes).any():
        # pandas fills them with one.
        decline(Kind.DATA, "the place of an extreme among missing values")
    places = engine.marked_rows(numbers_of(packed) == packed.packed.spread(extremes))
    begins = packed.segments.begins
    return Scalars(places[np.searchsorted(places, begins)] - begins)


def _floats(vector: Vector) -> Array:
    values = numbers_of(vector).astype(np.float64, copy=False)
    if vector.nulls.any() and not vector.labels and np.isinf(values).any():
        decline(Kind.DATA, "a quantile of both NaN and infinity")
    return np.where(vector.nulls, np.nan, values) if kind_of(vector) in "Mm" else values


@_of_values("median", "bifMm")
def median(vector: Vector) -> Value:
    is_even = vector.counts % 2 == 0
    lower, upper = vector.segments.select(_floats(vector), vector.counts // 2)
    middles = (0.0 + np.where(is_even, lower, 0) + upper) / (1 + is_even)
    return _typed(vector, _with_nans(vector, middles))


@_of_values("quantile", "if")
def quantile(vector: Vector, q: Value = 0.5) -> Value:
    """NumPy's linear rule, which works from the nearer of the two neighbours."""
    if type(q) not in (int, float, np.float64) or not 0 <= q <= 1:
        decline(Kind.ARGUMENT, "a quantile that is not a number from 0 to 1")
    require_exact(vector.values)
    if (
        kind_of(vector) == "i"
        and np.ptp(vector.values.astype(np.int64)) > np.iinfo(vector.values.dtype).max
    ):
        decline(Kind.DATA, "a quantile of integers whose differences overflow")
    last = vector.counts - 1
    places = last * float(q)
    ranks = np.where(places >= last, -1, places.astype(np.int64))
    lower, upper = vector.segments.select(_floats(vector), np.where(ranks < 0, last, ranks + 1))
    lower = np.where(ranks < 0, upper, lower)
    shares, spans = places - ranks, upper - lower
    results = np.where(shares >= 0.5, upper - spans * (1 - shares), lower + spans * shares)
    if not results.all():
        require_one_zero(vector.values)
    return Scalars(_with_nans(vector, results))


def count(vector: Vector) -> Value:
    return Scalars(vector.counts)


def distinct_pairs(vector: Vector, *, keep_nulls: bool) -> Array:
    """A code for each element, by its segment and its value."""
    codes, _ = engine.factorize(columns.column(vector.flat), keep_nulls=keep_nulls)
    return engine.combine([vector.packed.codes, codes]).values


def count_distinct(vector: Vector, dropna: Value = True) -> Value:
    if type(dropna) is not bool:
        decline(Kind.FUNCTION, "a dropna that is not a bool")
    groups = vector.packed.codes
    pairs = columns.codes(distinct_pairs(vector, keep_nulls=not dropna))
    once_each = groups.values[engine.first_rows(pairs, keep_nulls=False)]
    return Scalars(np.bincount(once_each, minlength=groups.size), are_python=True)


def count_true(vector: Vector, null: int = 0) -> Array:
    require_numbers(vector)
    return vector.segments.count(numbers_of(vector, null).astype(bool, copy=False))


def any_true(vector: Vector) -> Value:
    return Scalars(count_true(vector) > 0)


def all_true(vector: Vector) -> Value:
    return Scalars(count_true(vector, 1) == vector.segments.lengths)
