"""The methods and attributes of Array that are written in Python. `array_methods.py` lists them."""

import functools
import operator
from types import ModuleType
from typing import Any

import numpy as np

import towpath.xp
from towpath import _engine
from towpath._engine import Array
from towpath.xp import data_types, elementwise, layout, ordering, spellings, ufuncs, views

# ruff: noqa: F401
from towpath.xp.coercion import ArrayLike, DTypeLike, coerce, deliver, through_numpy
from towpath.xp.elementwise import clip, round
from towpath.xp.indexing import FlatItems
from towpath.xp.inspection import VERSIONS
from towpath.xp.joining import repeat as _repeat
from towpath.xp.ordering import argsort
from towpath.xp.overrides import array_function as __array_function__
from towpath.xp.overrides import array_ufunc as __array_ufunc__
from towpath.xp.printing import array_format as __format__
from towpath.xp.reductions import (
    all,
    any,
    cumprod,
    cumsum,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    trace,
    var,
)
from towpath.xp.searching import argmax, argmin, nonzero, searchsorted, take
from towpath.xp.spellings import argpartition, choose, dot
from towpath.xp.views import diagonal, ravel, squeeze, swapaxes


def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in VERSIONS:
        raise ValueError(f"unknown version {api_version!r} of the Array API: use {VERSIONS[-1]!r}")
    return towpath.xp


def __complex__(self: Array) -> complex:
    return complex(self.item())


def __round__(self: Array, ndigits: int | None = None) -> Any:
    return int(round(self)) if ndigits is None else round(self, ndigits)


def __trunc__(self: Array) -> int:
    return int(self)


def __copy__(self: Array) -> Array:
    return layout.in_order(self, "K")


def __deepcopy__(self: Array, memo: dict[int, Any]) -> Array:
    return layout.in_order(self, "K")


def __reduce__(self: Array) -> tuple[Any, ...]:
    """The items go as an ndarray, so a pickle names only NumPy and `towpath.asarray`."""
    if _engine.is_scalar(self):
        return operator.getitem, (self[...], ())
    if self.dtype is _engine.bfloat16:
        return operator.methodcaller("view", "bfloat16"), (view(self, _engine.uint16),)
    rebuild = coerce if self.device == "cpu" else functools.partial(coerce, device=self.device)
    return rebuild, (np.asarray(coerce(self, device="cpu")),)


def astype(
    self: Array,
    dtype: DTypeLike,
    order: str = "K",
    casting: str = "unsafe",
    *,
    copy: bool = True,
) -> Array:
    if order == "K" and casting == "unsafe" and copy and dtype is not None:
        return _engine.cast(self, dtype, True)
    wanted, order = _engine.read_dtype(dtype), layout.read_order(order, self)
    if casting != "unsafe" and not data_types.can_cast(self, wanted, casting):
        raise TypeError(f"cannot cast from {self.dtype} to {wanted} by the rule {casting!r}")
    if not copy and wanted is self.dtype and layout.is_in_order(self, order):
        return self
    return layout.in_order(self, order, wanted)


def copy(self: Array, order: str = "C") -> Array:
    if order == "C":
        return _engine.cast(self, None, False)
    return layout.in_order(self, layout.read_order(order, self))


def view(self: Array, dtype: DTypeLike = None) -> Array:
    """The same bytes, as another dtype. Items of another size change the last axis' length."""
    wanted = self.dtype if dtype is None else _engine.read_dtype(dtype)
    shape, strides = self.shape, self.strides
    if wanted.itemsize != self.itemsize:
        if not shape or (shape[-1] > 1 and self.size and strides[-1] != self.itemsize):
            raise ValueError(
                "to change the size of its items, an array's last axis must be contiguous"
            )
        count, rest = divmod(shape[-1] * self.itemsize, wanted.itemsize)
        if rest:
            raise ValueError(f"the last axis does not hold a whole number of {wanted} items")
        shape, strides = (*shape[:-1], count), (*strides[:-1], wanted.itemsize)
    return _engine.restride(self, wanted, shape, strides, 0)


def reshape(self: Array, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
    return views.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)


def transpose(self: Array, *axes: Any) -> Array:
    return views.permute_dims(self, axes[0] if len(axes) == 1 else axes or None)


def flatten(self: Array, order: str = "C") -> Array:
    return copy(views.line_of(self, order))


def repeat(self: Array, repeats: ArrayLike, axis: int | None = None) -> Array:
    return _repeat(self, repeats, axis)


def compress(self: Array, condition: ArrayLike, axis: int | None = None, out: Any = None) -> Any:
    return deliver(spellings.compress(condition, self, axis), out)


def conj(self: Array) -> Any:
    return self if self.dtype.kind != "c" else ufuncs.conj(self)


def fill(self: Array, value: ArrayLike) -> None:
    self[...] = value


def put(self: Array, indices: ArrayLike, values: ArrayLike, mode: str = "raise") -> None:
    items = coerce(self, device="cpu")
    through_numpy(np.put, items, coerce(indices, device="cpu"), coerce(values, device="cpu"), mode)
    self[...] = coerce(items, device=self.device)


def sort(self: Array, axis: int = -1, kind: str | None = None, *, stable: bool = True) -> None:
    """Sorts in place."""
    self[...] = ordering.sort(self, operator.index(axis), kind)


def partition(self: Array, kth: Any, axis: int = -1, kind: str = "introselect") -> None:
    self[...] = spellings.partition(self, kth, operator.index(axis), kind)


def tobytes(self: Array, order: str = "C") -> bytes:
    line = views.reshape(coerce(self, device="cpu"), -1, order, copy=True)
    return bytes(view(line, _engine.uint8))


def tofile(self: Array, file: Any, /, sep: str = "", format: str = "%s") -> None:
    np.asarray(coerce(self, device="cpu")).tofile(file, sep, format)


def byteswap(self: Array, inplace: bool = False) -> Array:
    return through_numpy(np.ndarray.byteswap, self, inplace)


def _set_real(self: Array, value: ArrayLike) -> None:
    elementwise.real(self)[...] = value


def _set_imag(self: Array, value: ArrayLike) -> None:
    elementwise.imag(self)[...] = value


def _set_flat(self: Array, value: ArrayLike) -> None:
    FlatItems(self)[:] = value


conjugate = conj
data = property(memoryview, doc="The memory, by the buffer protocol.")
flags = property(layout.flags, doc="Whether it is contiguous, writeable and aligned.")
flat = property(FlatItems, _set_flat, doc="The items in C order, to iterate, index or assign.")
imag = property(elementwise.imag, _set_imag, doc="A view of the imaginary parts.")
mT = property(views.matrix_transpose, doc="A view with the last two axes exchanged.")
real = property(elementwise.real, _set_real, doc="A view of the real parts.")
