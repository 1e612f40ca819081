"""Functions that rearrange an array without reading it. Only `reshape` and `ravel` may copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp.coercion import ArrayLike, Axes, Shape, axes_of, axis_of, coerce, integers, together
from towpath.xp.layout import in_order, read_order


def reshape(x: ArrayLike, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same items in another shape, one of whose lengths may be -1."""
    if order != "C":
        x = coerce(x)
        if (order := read_order(order, x)) == "K":
            raise ValueError("the order of a reshape must be 'C', 'F' or 'A'")
        if order == "F":
            return reshape(x.T, integers(shape)[::-1], copy=copy).T
    view = _engine.reshape(x, shape)
    if view is not None and not copy:
        return view
    _engine.allow_copy(copy, "the array's strides do not allow a view of that shape")
    return reshape(in_order(coerce(x), "C"), shape)


def line_of(x: ArrayLike, order: str = "C") -> Array:
    """All the items along one axis, which may have gaps."""
    if order not in ("K", "k"):
        return reshape(x, -1, order)
    x = coerce(x)
    slowest_first = sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))
    return reshape(_engine.permute(x, tuple(slowest_first)), -1)


def ravel(a: ArrayLike, order: str = "C") -> Array:
    """A contiguous line, which is a copy unless `a` is contiguous in that order."""
    line = _engine.reshape(a, -1) if order == "C" else None
    if line is None:
        line = line_of(a, order)
    return in_order(line, "C") if _engine.find_lack(line, _engine.C_ORDER) else line


def permute_dims(a: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """Puts the axes in the given order, or reverses them."""
    return coerce(a).T if axes is None else _engine.permute(a, integers(axes))


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    a = coerce(a)
    axes = list(range(a.ndim))
    first, second = axis_of(axis1, a.ndim), axis_of(axis2, a.ndim)
    axes[first], axes[second] = second, first
    return _engine.permute(a, tuple(axes))


def matrix_transpose(x: ArrayLike, /) -> Array:
    x = coerce(x)
    if x.ndim < 2:
        raise ValueError(f"a matrix has at least 2 dimensions, not {x.ndim}")
    return swapaxes(x, -1, -2)


def moveaxis(a: ArrayLike, source: Axes, destination: Axes) -> Array:
    a = coerce(a)
    moved, places = axes_of(source, a.ndim), axes_of(destination, a.ndim)
    if len(moved) != len(places):
        raise ValueError(f"{len(moved)} axes cannot move to {len(places)} places")
    axes = [axis for axis in range(a.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        axes.insert(place, axis)
    return _engine.permute(a, tuple(axes))


def expand_dims(a: ArrayLike, axis: int | Sequence[int] = 0) -> Array:
    a = coerce(a)
    given = integers(axis)
    ndim = a.ndim + len(given)
    added = axes_of(given, ndim)
    return a[(*[None if each in added else slice(None) for each in range(ndim)], ...)]


def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    """Drops axes of one item: those named, or all."""
    a = coerce(a)
    if axis is None:
        return reshape(a, [length for length in a.shape if length != 1]) if 1 in a.shape else a
    dropped = axes_of(axis, a.ndim)
    if any(a.shape[each] != 1 for each in dropped):
        raise ValueError(f"cannot squeeze out axis {axis} of the shape {a.shape}: it is not 1")
    return a[(*[0 if each in dropped else slice(None) for each in range(a.ndim)], ...)]


def flip(m: ArrayLike, axis: Axes = None) -> Array:
    m = coerce(m)
    if axis is None:
        return m[(slice(None, None, -1),) * m.ndim or ...]
    flipped = axes_of(axis, m.ndim)
    return m[(*[slice(None, None, -1 if each in flipped else 1) for each in range(m.ndim)], ...)]


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    rows = moveaxis(x, axis, 0)
    return tuple(rows[i, ...] for i in range(len(rows)))


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of the diagonals of two axes, along a new last axis."""
    a = coerce(a)
    if a.ndim < 2:
        raise ValueError(f"a diagonal needs at least 2 dimensions, not {a.ndim}")
    corner = moveaxis(a, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*corner.shape[:-2], min(corner.shape[-2:]))
    strides = (*corner.strides[:-2], sum(corner.strides[-2:]))
    return _engine.restride(corner, a.dtype, shape, strides, 0)


def broadcast_to(array: ArrayLike, shape: Shape) -> Array:
    """A read-only view that repeats the items."""
    return _engine.broadcast_to(array, shape)


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    return np.broadcast_shapes(*map(integers, shapes))


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    coerced = [coerce(each) for each in together(*arrays)]
    shape = broadcast_shapes(*[each.shape for each in coerced])
    return tuple(each if each.shape == shape else broadcast_to(each, shape) for each in coerced)


def atleast_1d(*arrays: ArrayLike) -> Any:
    return _at_least(1, arrays)


def atleast_2d(*arrays: ArrayLike) -> Any:
    return _at_least(2, arrays)


def _at_least(ndim: int, arrays: Sequence[ArrayLike]) -> Array | tuple[Array, ...]:
    views = [each[(*[None] * (ndim - each.ndim), ...)] for each in map(coerce, arrays)]
    return views[0] if len(views) == 1 else tuple(views)


def along(axis: int, key: Any) -> tuple[Any, ...]:
    """An index that applies `key` to one axis, which is not negative, and keeps the others."""
    return (*[slice(None)] * axis, key, ...)


transpose = permute_dims
