"""Functions that build an array from others, or from parts of one."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp.coercion import (
    NUMBERS,
    ArrayLike,
    Axes,
    DTypeLike,
    Shape,
    axis_of,
    beside,
    coerce,
    deliver,
    integers,
    operand,
    through_numpy,
    together,
)
from towpath.xp.data_types import result_type
from towpath.xp.views import along, atleast_1d, atleast_2d, broadcast_to, expand_dims, reshape


def concat(
    arrays: Iterable[ArrayLike],
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> Any:
    """Joins arrays along an axis, or flattened if that is None."""
    arrays = together(*arrays)
    if axis is None:
        arrays, axis = [reshape(part, -1) for part in arrays], 0
    parts = tuple(map(coerce, arrays))
    if out is None and casting == "same_kind":
        return _engine.join_arrays(parts, axis, dtype)
    if out is not None:
        dtype = _engine.share(out).dtype
    elif dtype is None:
        dtype = result_type(*parts)
    cast = tuple(part.astype(dtype, casting=casting, copy=False) for part in parts)
    return deliver(_engine.join_arrays(cast, axis, dtype), out)


def stack(arrays: Iterable[ArrayLike], axis: int = 0, out: Any = None, **options: Any) -> Any:
    """Joins arrays of one shape along a new axis. The options are those of `concat`."""
    parts = list(map(coerce, together(*arrays)))
    if len({part.shape for part in parts}) > 1:
        raise ValueError("the arrays to stack must all have the same shape")
    return concat([expand_dims(part, axis) for part in parts], axis, out, **options)


def vstack(tup: Iterable[ArrayLike], **options: Any) -> Any:
    return concat(map(atleast_2d, _lines(tup)), **options)


def hstack(tup: Iterable[ArrayLike], **options: Any) -> Any:
    parts = list(map(atleast_1d, _lines(tup)))
    return concat(parts, 0 if parts and parts[0].ndim == 1 else 1, **options)


def _lines(parts: Iterable[ArrayLike]) -> Sequence[ArrayLike]:
    """A number becomes a list, which follows the others to their device."""
    return together(*[[part] if type(part) in NUMBERS else part for part in parts])


def roll(a: ArrayLike, shift: int | Sequence[int], axis: Axes = None) -> Array:
    """Shifts items along axes, and brings those that fall off round to the other end."""
    a = coerce(a)
    if axis is None:
        return reshape(roll(reshape(a, -1), shift, 0), a.shape)
    rolled = a
    for places, each in np.broadcast(integers(shift), integers(axis)):
        each = axis_of(each, a.ndim)
        cut = -int(places) % max(a.shape[each], 1)
        ends = rolled[along(each, slice(cut, None))], rolled[along(each, slice(cut))]
        rolled = concat(ends, each)
    return a.copy() if rolled is a else rolled


def tile(A: ArrayLike, reps: Shape) -> Array:
    """Repeats the whole array along each axis."""
    A, counts = coerce(A), integers(reps)
    lengths = (1,) * (len(counts) - A.ndim) + A.shape
    pairs = list(zip((1,) * (A.ndim - len(counts)) + counts, lengths, strict=True))
    # Axes of one item are left out, so that as many dimensions fit as an array may have.
    spread = [(count, 1) for count, _ in pairs], [(length, length) for _, length in pairs]
    axes = [axis for both in zip(*spread, strict=True) for axis in both if axis[0] != 1]
    repeated = broadcast_to(reshape(A, [own for _, own in axes]), [whole for whole, _ in axes])
    return reshape(repeated, [count * length for count, length in pairs], copy=True)


def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Repeats each item, as often as one count for all or its own says."""
    counts = operand(beside(a, repeats))
    if isinstance(counts, Array) and counts.dtype is _engine.uint64:
        counts = counts.astype(_engine.int64)
    return through_numpy(np.repeat, coerce(a), counts, axis)


concatenate = concat
