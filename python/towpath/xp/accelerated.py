"""The calls that towpath speeds up beneath NumPy. A large Array gets the same code, whether or not
towpath is installed, and any other goes to NumPy."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, Declined
from towpath.xp.coercion import ArrayLike, Axes, coerce, suits_numpy, through_numpy

# From about this many items the engine repays its overhead. Tests lower it.
fewest_items = 100_000


def _try(name: str, x: Array, *args: Any) -> Any:
    """None where the engine is not used."""
    if x.size < fewest_items or not suits_numpy(x):
        return None
    try:
        return through_numpy(
            getattr(importlib.import_module("towpath.rules.numpy_fast"), name), x, *args
        )
    except Declined:
        return None


def sort(x: Array, axis: int) -> Any:
    if x.dtype is _engine.bfloat16:
        return sort(x.astype(_engine.float32), axis).astype(x.dtype)
    if (found := _try("sort", x, axis, True)) is not None:
        return found
    copy = _engine.cast(x, None, True)
    through_numpy(np.ndarray.sort, copy, axis, "stable")
    return copy


def argsort(x: Array, axis: int) -> Any:
    if x.dtype is _engine.bfloat16:
        return argsort(x.astype(_engine.float32), axis)
    found = _try("argsort", x, axis)
    return through_numpy(np.ndarray.argsort, x, axis, "stable") if found is None else found


def unique(x: Array, index: bool, inverse: bool, counts: bool, equal_nan: bool) -> Any:
    if (found := _try("unique", x, index, inverse, counts, equal_nan)) is not None:
        return found
    return through_numpy(np.unique, x, index, inverse, counts, equal_nan=equal_nan)


def isin(x: Array, members: Array, invert: bool) -> Any:
    found = _try("isin", x, members, invert)
    return through_numpy(np.isin, x, members, invert=invert) if found is None else found


def histogram(x: Array, bins: Any, range: Any) -> Any:
    return _try("histogram", x, bins, range) or through_numpy(np.histogram, x, bins, range)


def median(x: Array, axis: Axes) -> Any:
    found = _try("median", x, axis)
    return through_numpy(np.median, x, axis) if found is None else found


def quantile(x: Array, q: Any, axis: Axes) -> Any:
    found = _try("quantile", x, q, axis)
    return through_numpy(np.quantile, x, q, axis) if found is None else found


def skipping_nan(by_numpy: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the engine a plain call of `nansum` or `nanmean`."""

    @functools.wraps(by_numpy)
    def function(a: ArrayLike, axis: Axes = None, *args: Any, **options: Any) -> Any:
        x = coerce(a)
        if args or options:
            return by_numpy(x, axis, *args, **options)
        found = _try(by_numpy.__name__, x, axis)
        return by_numpy(x, axis) if found is None else found

    return function


def var(x: Array, axis: Axes, ddof: float, keepdims: bool) -> Array | None:
    """In two passes with no copy, or None."""
    if x.size < fewest_items or x.dtype.kind != "f" or not float(ddof).is_integer():
        return None
    return _try("var", x, axis, int(ddof), keepdims)
