"""Functions that rearrange an array without reading it. Only `reshape` may have to copy."""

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


def ravel(x: ArrayLike, /, order: str = "C") -> Array:
    if order == "K":
        x = coerce(x)
        x = _engine.permute(x, tuple(sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))))
    return reshape(x, -1, "C" if order == "K" else order)


def permute_dims(x: ArrayLike, /, axes: Sequence[int] | None = None) -> Array:
    """Puts the axes in the given order, or reverses them."""
    return coerce(x).T if axes is None else _engine.permute(x, integers(axes))


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Array:
    x = coerce(x)
    axes = list(range(x.ndim))
    first, second = axis_of(axis1, x.ndim), axis_of(axis2, x.ndim)
    axes[first], axes[second] = second, first
    return _engine.permute(x, tuple(axes))


def matrix_transpose(x: ArrayLike, /) -> Array:
    x = coerce(x)
    if x.ndim < 2:
        raise ValueError(f"a matrix has at least 2 dimensions, not {x.ndim}")
    return swapaxes(x, -1, -2)


def moveaxis(x: ArrayLike, source: Axes, destination: Axes, /) -> Array:
    x = coerce(x)
    moved, places = axes_of(source, x.ndim), axes_of(destination, x.ndim)
    if len(moved) != len(places):
        raise ValueError(f"{len(moved)} axes cannot move to {len(places)} places")
    axes = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        axes.insert(place, axis)
    return _engine.permute(x, tuple(axes))


def expand_dims(x: ArrayLike, /, axis: int | Sequence[int] = 0) -> Array:
    x = coerce(x)
    given = integers(axis)
    ndim = x.ndim + len(given)
    added = axes_of(given, ndim)
    return x[(*[None if each in added else slice(None) for each in range(ndim)], ...)]


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Array:
    """Drops axes of one item: those named, or all."""
    x = coerce(x)
    if axis is None:
        return reshape(x, [length for length in x.shape if length != 1]) if 1 in x.shape else x
    dropped = axes_of(axis, x.ndim)
    if any(x.shape[each] != 1 for each in dropped):
        raise ValueError(f"cannot squeeze out axis {axis} of the shape {x.shape}: it is not 1")
    return x[(*[0 if each in dropped else slice(None) for each in range(x.ndim)], ...)]


def flip(x: ArrayLike, /, axis: Axes = None) -> Array:
    x = coerce(x)
    if axis is None:
        return x[(slice(None, None, -1),) * x.ndim or ...]
    flipped = axes_of(axis, x.ndim)
    return x[(*[slice(None, None, -1 if each in flipped else 1) for each in range(x.ndim)], ...)]


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    rows = moveaxis(x, axis, 0)
    return tuple(rows[i, ...] for i in range(len(rows)))


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of the diagonals of two axes, along a new last axis."""
    x = coerce(x)
    if x.ndim < 2:
        raise ValueError(f"a diagonal needs at least 2 dimensions, not {x.ndim}")
    corner = moveaxis(x, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*corner.shape[:-2], min(corner.shape[-2:]))
    strides = (*corner.strides[:-2], sum(corner.strides[-2:]))
    return _engine.restride(corner, x.dtype, shape, strides, 0)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view that repeats the items."""
    return _engine.broadcast_to(x, shape)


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
