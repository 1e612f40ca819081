"""Functions that find items, or take them by their places."""

from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, on_card
from towpath.xp import ufuncs
from towpath.xp.coercion import (
    ArrayLike,
    axis_of,
    coerce,
    deliver,
    operand,
    through_numpy,
    together,
)
from towpath.xp.ranges import arange
from towpath.xp.ufunc_types import choose
from towpath.xp.views import moveaxis, reshape, squeeze

# A long line is searched in rows of this many items, whose extremes the threads find.
_ROW = 1 << 15


def argmax(
    a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """The place of the first greatest item, or of the first NaN."""
    return deliver(_find_extreme(np.ndarray.argmax, coerce(a), axis, keepdims), out)


def argmin(
    a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """The place of the first least item, or of the first NaN."""
    return deliver(_find_extreme(np.ndarray.argmin, coerce(a), axis, keepdims), out)


def _find_extreme(search: Any, x: Array, axis: int | None, keepdims: bool) -> Any:
    if on_card(x):
        return _find_extreme_on_card(search, x, axis, keepdims)
    if x.dtype is _engine.bfloat16:
        x = x.astype(_engine.float32)
    if x.size < 8 * _ROW or keepdims or not (axis is None or (x.ndim == 1 and axis in (0, -1))):
        return through_numpy(search, x, axis, keepdims=keepdims)
    line = reshape(x, -1)
    extreme = ufuncs.maximum if search is np.ndarray.argmax else ufuncs.minimum
    whole = x.size - x.size % _ROW
    extremes = extreme.reduce(reshape(line[:whole], (-1, _ROW)), 1)
    if whole < x.size:
        extremes = through_numpy(np.append, extremes, extreme.reduce(line[whole:]))
    start = int(through_numpy(search, extremes)) * _ROW
    return start + through_numpy(search, line[start : start + _ROW])


def _find_extreme_on_card(search: Any, x: Array, axis: int | None, keepdims: bool) -> Any:
    if x.dtype.kind == "c":
        return through_numpy(search, x, axis, keepdims=keepdims)
    greatest = search is np.ndarray.argmax
    if axis is None or x.ndim == 0:
        place = _engine.find_extreme(reshape(x, -1), axis or 0, greatest)
        return reshape(place, (1,) * x.ndim) if keepdims and x.ndim else place[0]
    places = _engine.find_extreme(x, axis, greatest)
    return places if keepdims else squeeze(places, axis)[()]


def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    """The places of the items that are not 0, along each axis."""
    a = coerce(a)
    if a.ndim == 0:
        raise ValueError("nonzero needs an array of at least one dimension")
    mask = a if a.dtype.kind == "b" else a != 0
    return tuple(_engine.list_true(mask)) if on_card(a) else through_numpy(np.ndarray.nonzero, mask)


def where(condition: ArrayLike, x1: ArrayLike = None, x2: ArrayLike = None, /) -> Any:
    """`x1` where the condition holds, and `x2` elsewhere. With neither, it is `nonzero`."""
    if x1 is not None and x2 is not None:
        return choose(condition, x1, x2)
    if x1 is not None or x2 is not None:
        raise ValueError("where takes both of x1 and x2, or neither")
    return nonzero(condition)


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike = None) -> Array:
    """Where each item of `v` would go in the sorted line `a`."""
    a, v = together(a, v)
    order = None if sorter is None else _places(a, sorter)
    return through_numpy(np.ndarray.searchsorted, coerce(a), operand(v), side, order)


def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: int | None = None,
    out: Any = None,
    mode: str = "raise",
) -> Any:
    """The items at some places along an axis, or among all the items in C order."""
    a = coerce(a)
    places = _places(a, indices)
    if not on_card(a):
        return deliver(through_numpy(np.ndarray.take, a, places, axis, None, mode), out)
    table = reshape(a, -1) if axis is None or a.ndim == 0 else a
    axis = axis_of(axis or 0, table.ndim)
    return deliver(_engine.gather_on_card(moveaxis(table, axis, 0), (places,), axis, mode), out)


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    """Takes from each line along the axis the places that the same line of `indices` gives."""
    arr = coerce(arr)
    places = _places(arr, indices)
    if not on_card(arr):
        return through_numpy(np.take_along_axis, arr, places, axis)
    table = reshape(arr, -1) if axis is None else arr
    axis = axis_of(axis or 0, table.ndim)
    if places.ndim != table.ndim:
        raise ValueError(f"indices must have {table.ndim} dimensions, not {places.ndim}")
    key = [
        arange(length, device=_engine.site_of(arr))[(..., *[None] * (table.ndim - 1 - each))]
        if each != axis
        else places
        for each, length in enumerate(table.shape)
    ]
    return table[tuple(key)]


def _places(x: ArrayLike, indices: ArrayLike) -> Array:
    """As in a key, any but an Array may be on the host."""
    places = coerce(indices)
    if on_card(x) and (places is not indices or places.ndim == 0):
        places = coerce(places, device=_engine.site_of(x))
    if places.dtype.kind in "fc" and places.size:
        raise TypeError(f"indices must be integers, not {places.dtype}")
    return places if places.dtype is _engine.int64 else places.astype(_engine.int64)
