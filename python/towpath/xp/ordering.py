"""Sorting, and what follows from it: distinct values, membership and quantiles."""

from typing import Any, NamedTuple

import numpy as np

from towpath import _engine
from towpath._engine import Array, on_card
from towpath.xp import accelerated
from towpath.xp.coercion import (
    ArrayLike,
    Axes,
    axis_of,
    beside,
    coerce,
    deliver,
    operand,
    option,
    through_numpy,
    together,
)
from towpath.xp.views import flip, reshape

_KINDS = (None, "stable", "mergesort", "quicksort", "heapsort")


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def _lines(x: ArrayLike, axis: int | None, kind: str | None) -> tuple[Array, int]:
    if kind not in _KINDS:
        raise ValueError(f"unknown kind of sort {kind!r}: use one of {', '.join(_KINDS[1:])}")
    return (reshape(x, -1), 0) if axis is None else (coerce(x), axis)


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """A sorted copy, with NaN past every number. Equal items keep their order in any `kind`."""
    lines, axis = _lines(a, axis, kind)
    if on_card(lines):
        return _engine.sort_on_card(lines, axis, descending, False)
    if descending:
        return flip(accelerated.sort(flip(lines, axis), axis), axis)
    return accelerated.sort(lines, axis)


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The places that would sort each line. Equal items keep their order in any `kind`."""
    lines, axis = _lines(a, axis, kind)
    if on_card(lines):
        return _engine.sort_on_card(lines if lines.ndim else lines[None], axis, descending, True)
    if not descending:
        return accelerated.argsort(lines, axis)
    last = lines.shape[axis_of(axis, lines.ndim)] - 1
    return last - flip(accelerated.argsort(flip(lines, axis), axis), axis)


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct items, always sorted, and whichever else is asked for."""
    ar, wanted = coerce(ar), (return_index, return_inverse, return_counts)
    if axis is not None:
        return through_numpy(np.unique, ar, *wanted, axis, equal_nan=equal_nan)
    if not on_card(ar):
        return accelerated.unique(ar, *wanted, equal_nan)
    parts = _engine.unique_on_card(ar, *wanted, equal_nan)
    return parts if any(wanted) else parts[0]


def unique_values(x: ArrayLike) -> Array:
    """The distinct items, of which each NaN is one."""
    return unique(x, equal_nan=False)


def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: ArrayLike) -> UniqueAllResult:
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each item of `element` is among `test_elements`, by any `kind` of search."""
    element, test_elements = together(element, test_elements)
    return accelerated.isin(coerce(element), coerce(test_elements), invert)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike = None,
) -> Any:
    """The counts in each bin, and the bins' edges."""
    if not density and weights is None:
        return accelerated.histogram(coerce(a), option(bins), range)
    weights = None if weights is None else coerce(beside(a, weights))
    return through_numpy(np.histogram, coerce(a), option(bins), range, density, weights)


def median(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:
    """It never overwrites its input, though it may be allowed to."""
    if keepdims:
        return deliver(through_numpy(np.median, coerce(a), axis, keepdims=True), out)
    return deliver(accelerated.median(coerce(a), axis), out)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike = None,
) -> Any:
    """It never overwrites its input, though it may be allowed to."""
    a, q = coerce(a), operand(beside(a, q))
    if method == "linear" and not keepdims and weights is None:
        return deliver(accelerated.quantile(a, q, axis), out)
    options = {"method": method, "keepdims": keepdims, "weights": option(weights)}
    return deliver(through_numpy(np.quantile, a, q, axis, **options), out)


def percentile(a: ArrayLike, q: ArrayLike, *args: Any, **options: Any) -> Any:
    """As `quantile`, with `q` out of 100."""
    return quantile(a, operand(beside(a, q)) / 100, *args, **options)
