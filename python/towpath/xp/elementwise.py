"""The element-wise functions that are more than a ufunc."""

import math
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp import ufuncs
from towpath.xp.coercion import ArrayLike, beside, coerce, deliver, operand, through_numpy
from towpath.xp.creation import zeros_like
from towpath.xp.data_types import part_dtype

_clip = _engine.Ufunc("clip")
_KINDS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def real(val: ArrayLike) -> Array:
    """A view of the real parts."""
    val = coerce(val)
    return _engine.restride(val, part_dtype(val.dtype), val.shape, val.strides, 0)


def imag(val: ArrayLike) -> Array:
    """A view of the imaginary parts, or zeros for real numbers."""
    val = coerce(val)
    if val.dtype.kind != "c":
        return _engine.broadcast_to(zeros_like(val, shape=()), val.shape)
    return _engine.restride(val, part_dtype(val.dtype), val.shape, val.strides, val.itemsize // 2)


def round(a: ArrayLike, decimals: int = 0, out: Any = None) -> Any:
    """Rounds to the nearest, and to even on a tie."""
    a = coerce(a)
    if a.dtype.kind in "iu" and decimals >= 0:
        return deliver(_engine.cast(a, None, True), out)
    if a.dtype.kind in "fc" and decimals == 0:
        return ufuncs.rint(a, out)
    if a.dtype.kind != "f":
        return deliver(through_numpy(np.round, a, decimals), out)
    scale = math.prod([10.0] * min(abs(decimals), 309))  # NumPy's steps. The last is infinite.
    scaled = a * scale if decimals > 0 else a / scale
    undo = ufuncs.divide if decimals > 0 else ufuncs.multiply
    return undo(ufuncs.rint(scaled, scaled), scale, scaled if out is None else out)


def clip(
    a: ArrayLike,
    min: ArrayLike = None,
    max: ArrayLike = None,
    out: Any = None,
    *,
    a_min: ArrayLike = None,
    a_max: ArrayLike = None,
) -> Any:
    """Limits each item. The result has the dtype of `a`, unless a limit is of a wider kind."""
    a = coerce(a)
    lowest = _limit(a, a_min if min is None else min)
    highest = _limit(a, a_max if max is None else max)
    if lowest is None and highest is None:
        return deliver(_engine.cast(a, None, True), out)
    if lowest is None:
        return ufuncs.minimum(a, highest, out)
    return ufuncs.maximum(a, lowest, out) if highest is None else _clip(a, lowest, highest, out)


def _limit(x: Array, limit: ArrayLike) -> Any:
    """Brings a limit into the dtype of `x`, unless it is of a wider kind."""
    if limit is None or type(limit) is float:
        return limit
    limit, kind = operand(beside(x, limit)), x.dtype.kind
    if kind in "iu" and (type(limit) is int or _is_other_integer(limit, x)):
        held = np.iinfo(x.dtype.name)
        if type(limit) is int:
            return min(max(limit, held.min), held.max)
        own = np.iinfo(limit.dtype.name)
        limit = _clip(limit, max(own.min, held.min), min(own.max, held.max))
    if isinstance(limit, Array) and _KINDS[limit.dtype.kind] <= _KINDS[kind]:
        return limit if limit.dtype is x.dtype else _engine.cast(limit, x.dtype, True)
    return limit


def _is_other_integer(limit: Any, x: Array) -> bool:
    return isinstance(limit, Array) and limit.dtype.kind in "iu" and limit.dtype is not x.dtype


around = round
