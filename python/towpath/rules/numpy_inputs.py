"""What the fast paths for NumPy's functions ask of an array, and how they see it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from towpath.compat.ndarrays import Array
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock

Axis = int | tuple[int, ...] | None


def require_plain(a: Array, kinds: str) -> None:
    if type(a) is not np.ndarray:
        decline(Kind.DTYPE, f"an array of type {type(a).__name__}")
    dtype = a.dtype
    if dtype.kind not in kinds or dtype.char in "eg" or not dtype.isnative or dtype.metadata:
        decline(Kind.DTYPE, f"values of dtype {dtype}")
    if not a.size or not a.ndim or not a.flags.aligned:
        decline(Kind.DATA, "an array that is empty, has no axis, or is not aligned")


def require_flags(*flags: object) -> None:
    if not all(type(flag) in (bool, np.bool_) for flag in flags):
        decline(Kind.ARGUMENT, "a flag that is not a bool")


@contextmanager
def without_warnings() -> Iterator[None]:
    """Runs stock's arithmetic, and declines where that may have had something to report."""
    if np.geterr()["under"] != "ignore":
        decline(Kind.SETTING, "NumPy set to report underflow")
    try:
        with in_stock(), np.errstate(all="raise", under="ignore"):
            yield
    except FloatingPointError:
        decline(Kind.DATA, "a statistic that is not finite")


def require_finite(results: Array) -> None:
    if not np.isfinite(results).all():
        decline(Kind.DATA, "a statistic that is not finite")


def axes_of(a: Array, axis: Axis) -> list[int]:
    """In rising order."""
    if axis is None:
        return list(range(a.ndim))
    given: tuple[Any, ...] = axis if type(axis) is tuple else (axis,)
    axes = {int(i) % a.ndim for i in given if type(i) in (int, np.intp) and -a.ndim <= i < a.ndim}
    if not axes or len(axes) < len(given):
        decline(Kind.ARGUMENT, "an axis that is not one of the array's")
    return sorted(axes)


def lines_of(a: Array, axes: list[int]) -> Array:
    """A view with a row for each place on the other axes. A whole array is in memory order."""
    if len(axes) == a.ndim and (a.flags.forc or a.ndim == 1):
        return a.reshape(1, -1, order="A")
    if a.ndim == 2 and len(axes) == 1:
        return a if axes[0] else a.T
    length = math.prod(a.shape[axis] for axis in axes)
    are_first, are_last = axes[-1] == len(axes) - 1, axes[0] == a.ndim - len(axes)
    if not a.flags.c_contiguous or not (are_first or are_last):
        decline(Kind.DATA, "axes that do not lie together in memory")
    return a.reshape(-1, length) if are_last else a.reshape(length, -1).T


def shape_without(a: Array, axes: list[int], keepdims: bool = False) -> tuple[int, ...]:
    return tuple(1 if i in axes else n for i, n in enumerate(a.shape) if keepdims or i not in axes)


def shaped(results: Array, shape: tuple[int, ...]) -> Any:
    """An array that owns its memory, as NumPy's does, or else a scalar."""
    if not shape:
        return results.flat[0]
    is_ready = results.shape == shape and results.flags.owndata and results.flags.c_contiguous
    return results if is_ready else results.reshape(shape).copy()


def sample_rows(length: int) -> Array:
    """A few thousand, rising, at uneven steps so that no period in the values matches them."""
    count = min(length, 4096)
    steps, gap = np.arange(count), length // count
    rows: Array = steps * gap + steps * steps * 7919 % gap
    return rows


def as_bits(a: Array) -> Array:
    """The buffer protocol has no format for times."""
    return a.view(f"u{a.itemsize}")
