"""Each segment's values as a list, a tuple or a set, on which the builtins themselves then run."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from towpath.compat import arrays
from towpath.rules.callbacks.segments.values import (
    Listed,
    Scalars,
    Value,
    Vector,
    each,
    is_plain,
    kind_of,
    unboxed,
)
from towpath.rules.rule import Kind, decline


def _lists(vector: Vector, *, as_python: bool) -> list[list[Any]]:
    values = vector.flat
    if arrays.is_arrow_text(values):
        values = np.asarray(values, object)
    items = values.tolist() if as_python and type(values) is np.ndarray else list(values)
    return [items[begin:end] for begin, end in pairwise(vector.packed.starts.tolist())]


def _iterables(value: Value) -> list[Any]:
    if isinstance(value, Vector):
        return _lists(value, as_python=bool(value.labels))
    if not isinstance(value, Listed):
        decline(Kind.FUNCTION, "a collection of anything but a group's values")
    return value.collections


def to_list(vector: Vector) -> Listed:
    return Listed(_lists(vector, as_python=True))


def collect(builtin: Callable[..., Any], value: Value, /, **options: Value) -> Listed:
    if not all(map(is_plain, options.values())):
        decline(Kind.FUNCTION, "a sort with a key")
    return Listed([builtin(one, **options) for one in _iterables(value)])


def apply(function: Callable[[Any], Any], value: Value, /) -> Value:
    """For a pure function that gives a scalar."""
    return unboxed(list(map(function, _iterables(value))))


def contains(container: Value, item: Value) -> Value:
    is_constant = type(container) in (tuple, list, set, frozenset)
    if is_constant and set(map(type, container)) <= {str, int}:  # A NaN is found by its identity.
        return each(container.__contains__, item)
    if isinstance(container, Listed) and type(item) in (str, int):
        return apply(lambda one: item in one, container)
    is_array = isinstance(container, Vector) and not container.labels
    if not is_array or type(item) is not (str if kind_of(container) == "O" else int):
        decline(Kind.FUNCTION, "the operator in")
    marks = np.asarray(container.flat == item)
    return Scalars(container.packed.count(marks) > 0, are_python=True)
