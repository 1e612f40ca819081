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
    beside,
    coerce,
    deliver,
    suits_numpy,
    through_numpy,
)
from towpath.xp.creation import full_like
from towpath.xp.elementwise import imag, real
from towpath.xp.joining import concat
from towpath.xp.ufunc_types import ufunc
from towpath.xp.views import along, broadcast_to, diagonal, reshape


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.add.reduce(x, axis, dtype, out, keepdims, initial, where)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.multiply.reduce(x, axis, dtype, out, keepdims, initial, where)


def max(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.maximum.reduce(x, axis, None, out, keepdims, initial, where)


def min(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.minimum.reduce(x, axis, None, out, keepdims, initial, where)


def all(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.logical_and.reduce(x, axis, _engine.bool_, out, keepdims, None, where)


def any(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    return ufuncs.logical_or.reduce(x, axis, _engine.bool_, out, keepdims, None, where)


def ptp(x: ArrayLike, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    x = coerce(x)
    return ufuncs.subtract(max(x, axis, None, keepdims), min(x, axis, None, keepdims), out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    x = coerce(x)
    if axis is None and not keepdims and suits_numpy(x):  # NumPy counts booleans as bytes.
        return coerce(through_numpy(np.count_nonzero, x))
    return sum(x if x.dtype.kind == "b" else x != 0, axis, _engine.int64, None, keepdims)


def trace(
    x: ArrayLike,
    /,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: Any = None,
) -> Any:
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype, out)


def _count(x: Array, axis: Axes, keepdims: bool, where: ArrayLike) -> Any:
    """The items in each total, as float64, which a Python number beside float32 would not be."""
    if where is not True:
        return sum(broadcast_to(beside(x, where), x.shape), axis, _engine.float64, None, keepdims)
    if axis is None:
        return np.float64(x.size)
    return np.float64(math.prod([x.shape[each] for each in axes_of(axis, x.ndim)]))


def _divided(total: Array, count: Any) -> Array:
    quotient: Array = ufuncs.divide(total, count, total if total.dtype.kind in "fc" else None)
    return quotient if quotient is total else quotient.astype(total.dtype)


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    x = coerce(x)
    is_half = dtype is None and x.dtype.kind == "f" and x.itemsize == 2
    if dtype is None and (is_half or x.dtype.kind in "biu"):
        dtype = _engine.float32 if is_half else _engine.float64
    total = ufuncs.add.reduce(x, axis, dtype, None, keepdims, None, where)
    average = _divided(total, _count(x, axis, keepdims, where))
    return deliver(average.astype(x.dtype) if is_half else average, out)


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float = 0.0,
) -> Any:
    """NaN where the correction, or `ddof`, leaves no degree of freedom."""
    if ddof and correction:
        raise ValueError("ddof and correction are one argument: give only one")
    x, lost = coerce(x), ddof or correction
    if (
        dtype is None
        and where is True
        and (fast := accelerated.var(x, axis, lost, keepdims)) is not None
    ):
        return deliver(fast, out)
    distances = x - mean(x, axis, dtype, None, True, where=where)
    if distances.dtype.kind == "c":
        squares = ufuncs.square(real(distances)) + ufuncs.square(imag(distances))
    else:
        squares = ufuncs.square(distances, distances)
    freedom = _count(x, axis, keepdims, where) - lost
    if isinstance(freedom, Array):
        freedom[freedom <= 0] = math.nan
    elif freedom <= 0:
        freedom = np.float64(math.nan)
    return deliver(_divided(sum(squares, axis, dtype, None, keepdims, None, where), freedom), out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float = 0.0,
) -> Any:
    variance = var(x, axis, dtype, None, ddof, keepdims, where=where, correction=correction)
    return ufuncs.sqrt(variance, out)


def cumsum(
    x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: Any = None
) -> Any:
    """Running sums along an axis, or of all the items in C order."""
    return ufuncs.add.accumulate(_line(x) if axis is None else x, axis or 0, dtype, out)


def cumprod(
    x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: Any = None
) -> Any:
    """Running products along an axis, or of all the items in C order."""
    return ufuncs.multiply.accumulate(_line(x) if axis is None else x, axis or 0, dtype, out)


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
    x: ArrayLike, /, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None
) -> Array:
    """The differences of neighbours, taken `n` times."""
    array = coerce(x)
    if n < 0:
        raise ValueError(f"n must not be negative, but is {n}")
    axis = axis_of(axis, array.ndim)
    if prepend is not None or append is not None:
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
