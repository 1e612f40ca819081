"""Reductions and running totals, in NumPy's steps, and so with its bits."""

import builtins
import math
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp import accelerated, ufuncs
from towpath.xp.coercion import (
    ArrayLike,
    Axes,
    DTypeLike,
    axes_of,
    axis_of,
    coerce,
    deliver,
    mask_for,
    suits_numpy,
    through_numpy,
)
from towpath.xp.creation import full_like
from towpath.xp.elementwise import imag, real
from towpath.xp.joining import concat
from towpath.xp.ufunc_types import ufunc
from towpath.xp.views import along, broadcast_to, diagonal, reshape


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.add.reduce(a, axis, dtype, out, keepdims, initial, where)


def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.multiply.reduce(a, axis, dtype, out, keepdims, initial, where)


def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.maximum.reduce(a, axis, None, out, keepdims, initial, where)


def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.minimum.reduce(a, axis, None, out, keepdims, initial, where)


def all(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.logical_and.reduce(a, axis, _engine.bool_, out, keepdims, None, where)


def any(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.logical_or.reduce(a, axis, _engine.bool_, out, keepdims, None, where)


def ptp(a: ArrayLike, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    a = coerce(a)
    return ufuncs.subtract(max(a, axis, None, keepdims), min(a, axis, None, keepdims), out)


def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Any:
    a = coerce(a)
    if axis is None and not keepdims and suits_numpy(a):  # NumPy counts booleans as bytes.
        return coerce(through_numpy(np.count_nonzero, a))[()]
    return sum(a if a.dtype.kind == "b" else a != 0, axis, _engine.int64, None, keepdims)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: Any = None,
) -> Any:
    return sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)


def _count(x: Array, axis: Axes, keepdims: bool, where: ArrayLike) -> Any:
    """The items in each total, as float64, which a Python number beside float32 would not be."""
    if where is not True:
        return sum(mask_for(x, where), axis, _engine.float64, None, keepdims)
    if axis is None:
        return np.float64(x.size)
    return np.float64(math.prod([x.shape[each] for each in axes_of(axis, x.ndim)]))


def _divided(total: Array, count: Any) -> Array:
    quotient: Array = ufuncs.divide(total, count, total if total.dtype.kind in "fc" else None)
    return quotient if quotient is total else quotient.astype(total.dtype)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    a = coerce(a)
    is_half = dtype is None and a.dtype.kind == "f" and a.itemsize == 2
    if dtype is None and (is_half or a.dtype.kind in "biu"):
        dtype = _engine.float32 if is_half else _engine.float64
    total = ufuncs.add.reduce(a, axis, dtype, None, keepdims, None, where)
    average = _divided(total, _count(a, axis, keepdims, where))
    return deliver(average.astype(a.dtype) if is_half else average, out)


_mean = mean  # `var` has a parameter of that name.


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float = 0.0,
) -> Any:
    """NaN where the correction, or `ddof`, leaves no degree of freedom."""
    if ddof and correction:
        raise ValueError("ddof and correction are one argument: give only one")
    a, lost = coerce(a), ddof or correction
    if (
        dtype is None
        and where is True
        and mean is None
        and (fast := accelerated.var(a, axis, lost, keepdims)) is not None
    ):
        return deliver(fast, out)
    centre = _mean(a, axis, dtype, None, True, where=where) if mean is None else mean
    distances = ufuncs.subtract(a, centre)
    if distances.dtype.kind == "c":
        squares = ufuncs.square(real(distances)) + ufuncs.square(imag(distances))
    else:
        squares = ufuncs.square(distances, distances)
    freedom = _count(a, axis, keepdims, where) - lost
    if isinstance(freedom, Array):
        freedom[freedom <= 0] = math.nan
    elif freedom <= 0:
        freedom = np.float64(math.nan)
    return deliver(_divided(sum(squares, axis, dtype, None, keepdims, None, where), freedom), out)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float = 0.0,
) -> Any:
    variance = var(
        a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction
    )
    return ufuncs.sqrt(variance, out)


def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Any = None) -> Any:
    """Running sums along an axis, or of all the items in C order."""
    return ufuncs.add.accumulate(_line(a) if axis is None else a, axis or 0, dtype, out)


def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Any = None) -> Any:
    """Running products along an axis, or of all the items in C order."""
    return ufuncs.multiply.accumulate(_line(a) if axis is None else a, axis or 0, dtype, out)


def _line(x: ArrayLike) -> Array:
    array = coerce(x)
    return array if array.ndim == 1 else reshape(array, -1)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    return deliver(_running(ufuncs.add, 0, coerce(x), axis, dtype, include_initial), out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    return deliver(_running(ufuncs.multiply, 1, coerce(x), axis, dtype, include_initial), out)


def _running(
    step: ufunc, start: int, x: Array, axis: int | None, dtype: DTypeLike, include_initial: bool
) -> Any:
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of {x.ndim} dimensions needs an axis for its running totals")
    totals = step.accumulate(x if x.ndim else x[None], axis or 0, dtype)
    if not include_initial:
        return totals
    axis = axis_of(axis or 0, totals.ndim)
    return concat([full_like(totals, start, shape=_one_along(totals, axis)), totals], axis)


def _one_along(x: Array, axis: int) -> tuple[int, ...]:
    return (*x.shape[:axis], 1, *x.shape[axis + 1 :])


def diff(
    a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None
) -> Array:
    """The differences of neighbours, taken `n` times."""
    array = coerce(a)
    if n < 0:
        raise ValueError(f"n must not be negative, but is {n}")
    axis = axis_of(axis, array.ndim)
    if n and (prepend is not None or append is not None):
        parts = [
            coerce(part, device=array.device)
            for part in (prepend, array, append)
            if part is not None
        ]
        edge = _one_along(array, axis)
        array = concat([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    step = ufuncs.not_equal if array.dtype.kind == "b" else ufuncs.subtract
    for _ in range(builtins.min(n, array.shape[axis] + 1)):
        array = step(array[along(axis, slice(1, None))], array[along(axis, slice(-1))])
    return array


amax, amin = max, min
