"""`numpy.random`, with the same numbers for a seed, as Arrays on the default device."""

import functools
from typing import Any

import numpy as np

from towpath.xp.coercion import by_numpy_anywhere, option


def _adapt(owner: Any, name: str) -> Any:
    """A function or a method of NumPy's. Its other attributes stay as they are."""
    found = getattr(owner, name)
    if not callable(found) or (isinstance(found, type) and not issubclass(found, _sources())):
        return found

    @functools.wraps(found, updated=())
    def function(*args: Any, **options: Any) -> Any:
        if name == "shuffle" and any(type(each) is list for each in (*args, *options.values())):
            return found(*args, **options)  # With ndarrays for its Arrays, it would be a copy.
        options = {key: _read(value) for key, value in options.items()}
        return _wrap(by_numpy_anywhere(found, *map(_read, args), **options))

    return function


def _sources() -> tuple[type, ...]:
    return np.random.Generator, np.random.RandomState


def _read(value: Any) -> Any:
    return value.stock if type(value) is _Source else option(value)


def _wrap(made: Any) -> Any:
    if type(made) is list:
        return list(map(_wrap, made))
    return _Source(made) if isinstance(made, _sources()) else made


class _Source:
    """A generator of random Arrays. `stock` is NumPy's own, for a library that needs one."""

    def __init__(self, stock: Any) -> None:
        self.stock = stock

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _adapt(self.stock, name)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return _adapt(np.random, name)
