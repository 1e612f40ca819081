"""Functions that make arrays. Each takes NumPy's `order` as well as the standard's `device`."""

import numpy as np

from towpath import _engine
from towpath._engine import Array, default_device, is_scalar, on_card
from towpath.xp.coercion import (
    ArrayLike,
    DTypeLike,
    Shape,
    coerce,
    integers,
    together,
)
from towpath.xp.layout import in_order, is_in_order, read_order
from towpath.xp.ranges import arange
from towpath.xp.ufunc_types import choose


def asarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """An Array of any array-like, which shares its memory where it can.

    If the default device is a GPU, data on the CPU goes there, unless it is an Array already or
    `copy` is False.
    """
    if type(a) is Array:
        if is_scalar(a):  # Unlike an array, it must not be changed by `+=` on the result.
            a = a[...] if copy is not None else a[...].copy()
    elif device is None and copy is not False:
        a, copy = _to_default_device(a, dtype, copy)
    if dtype is None and order is None and device is None and copy is None:
        return coerce(a)
    # Coercion casts into C order, so an array that has an order of its own is cast below.
    is_cast_here = copy is not False and isinstance(a, Array | np.ndarray) and a.ndim > 1
    found = coerce(a, None if is_cast_here else dtype, device=device, copy=None if copy else copy)
    wanted = found.dtype if dtype is None else _engine.read_dtype(dtype)
    order = read_order(order, found)
    if not copy and wanted is found.dtype and is_in_order(found, order):
        return found
    _engine.allow_copy(copy, f"the array is not in the order {order!r}")
    return in_order(found, order, wanted)


def _to_default_device(
    obj: ArrayLike, dtype: DTypeLike, copy: bool | None
) -> tuple[ArrayLike, bool | None]:
    """Also gives the copy that is still owed."""
    if (device := default_device()) == "cpu":
        return obj, copy
    found = coerce(obj, dtype)
    return (coerce(found, device=device), None) if found.device == "cpu" else (found, copy)


def array(
    object: ArrayLike,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
    device: str | None = None,
) -> Array:
    """As `asarray`, but it copies unless it is told not to."""
    if isinstance(object, list | tuple) and copy:
        copy = None  # Reading them is a copy.
    made = asarray(object, dtype, order, device=device, copy=copy)
    return made if made.ndim >= ndmin else made[(None,) * (ndmin - made.ndim)]


def copy(a: ArrayLike, order: str = "K") -> Array:
    a = coerce(a)
    return in_order(a, read_order(order, a))


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    return array(a, dtype, copy=None, order="F", ndmin=1)


def empty(
    shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> Array:
    if order in ("C", "c", None):
        return _engine.allocate(shape, dtype, device, None)
    if order not in ("F", "f"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return _engine.allocate(integers(shape)[::-1], dtype, device, None).T


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    if dtype is None:
        dtype = coerce(fill_value).dtype
    if on_card(fill_value):
        device = device or _engine.site_of(fill_value)
        fill_value = coerce(fill_value, device=device)
    return _filled(empty(shape, dtype, order, device=device), fill_value)


def zeros(
    shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> Array:
    return _filled(empty(shape, dtype, order, device=device), 0)


def ones(
    shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> Array:
    return _filled(empty(shape, dtype, order, device=device), 1)


def _filled(made: Array, value: ArrayLike) -> Array:
    made[...] = value
    return made


def empty_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: Shape = None,
    device: str | None = None,
) -> Array:
    x = coerce(x)
    shape = x.shape if shape is None else shape
    dtype = x.dtype if dtype is None else dtype
    device = x.device if device is None else device
    if (order := read_order(order, x)) == "K":
        return _engine.allocate(shape, dtype, device, x)
    return empty(shape, dtype, order, device=device)


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: Shape = None,
    device: str | None = None,
) -> Array:
    return _filled(empty_like(a, dtype, order, shape=shape, device=device), fill_value)


def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: Shape = None,
    device: str | None = None,
) -> Array:
    return full_like(a, 0, dtype, order, shape=shape, device=device)


def ones_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: Shape = None,
    device: str | None = None,
) -> Array:
    return full_like(a, 1, dtype, order, shape=shape, device=device)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """Ones on the `k`th diagonal, and zeros elsewhere."""
    made = zeros((N, N if M is None else M), dtype, order, device=device)
    corner = made[max(-k, 0) :, max(k, 0) :]
    _engine.restride(corner, made.dtype, min(corner.shape), sum(corner.strides), 0)[...] = 1
    return made


def identity(n: int, dtype: DTypeLike = None, *, device: str | None = None) -> Array:
    return eye(n, dtype=dtype, device=device)


def tril(m: ArrayLike, k: int = 0) -> Array:
    """Zeros above the `k`th diagonal of each matrix."""
    m = coerce(m)
    return choose(_on_or_below(m, k), m, False)


def triu(m: ArrayLike, k: int = 0) -> Array:
    """Zeros below the `k`th diagonal of each matrix."""
    m = coerce(m)
    return choose(_on_or_below(m, k - 1), False, m)


def _on_or_below(x: Array, k: int) -> Array:
    if x.ndim == 0:
        raise ValueError("an array of no dimensions has no diagonal")
    rows, columns = (x.shape * 2)[-2:]
    k = min(max(k, -rows), columns)
    return arange(columns, device=x.device) <= arange(k, rows + k, device=x.device)[:, None]


def meshgrid(
    *arrays: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of a grid, along each axis."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy" and len(arrays) > 1:
        axes[:2] = 1, 0
    grids = [
        coerce(line).reshape([-1 if each == axis else 1 for each in range(len(arrays))])
        for line, axis in zip(together(*arrays), axes, strict=True)
    ]
    if not sparse:
        shape = [grids[axis].size for axis in axes]
        grids = [_engine.broadcast_to(grid, shape) for grid in grids]
    return tuple(in_order(grid, "C") if copy else grid for grid in grids)
