"""NumPy's everyday names that are not plain functions of arrays."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from towpath import _engine
from towpath.xp.coercion import by_numpy_anywhere, option, through_numpy


class _Builder:
    """Makes arrays from an index, as NumPy's object of that name does."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getitem__(self, key: Any) -> Any:
        parts = tuple(map(_read_part, key)) if isinstance(key, tuple) else _read_part(key)
        return by_numpy_anywhere(operator.getitem, getattr(np, self._name), parts)


def _read_part(part: Any) -> Any:
    if not isinstance(part, slice):
        return option(part)
    ends = part.start, part.stop, part.step
    return slice(*[end.item() if isinstance(end, _engine.Array) else end for end in ends])


c_, mgrid, ogrid, r_ = map(_Builder, ["c_", "mgrid", "ogrid", "r_"])


def block(arrays: Any) -> Any:
    """Joins nested lists of array-likes."""
    return through_numpy(np.block, _read_blocks(arrays))


def _read_blocks(value: Any) -> Any:
    return list(map(_read_blocks, value)) if type(value) is list else option(value)


def isscalar(element: Any) -> bool:
    """True also of an Array that stands where NumPy gives a scalar."""
    return _engine.is_scalar(element) or np.isscalar(element)


def vectorize(pyfunc: Callable[..., Any] | None = None, *args: Any, **options: Any) -> Any:
    """`numpy.vectorize`, whose function gives an `Array`."""
    if pyfunc is None:
        return functools.partial(vectorize, *args, **options)
    vectorized = np.vectorize(pyfunc, *args, **options)

    @functools.wraps(pyfunc)
    def function(*inputs: Any, **keywords: Any) -> Any:
        return through_numpy(vectorized, *map(option, inputs), **keywords)

    return function
