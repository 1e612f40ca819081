"""The engine's scatter, which copies each row to a place of its own."""

import numpy as np

from towpath import _engine
from towpath.compat import columns
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.engine import Codes


def scatter(values: Array, places: Codes, out: Array) -> Array:
    """`out[places] = values`, but for places of -1. A single value stands for every row's."""
    _engine.scatter(np.broadcast_to(values, len(places.values)), places, out)
    return out


def marks_at(places: Codes) -> Array:
    return scatter(np.ones((), np.bool_), places, np.zeros(places.size, np.bool_))


def are_distinct(keys: Codes) -> bool:
    """For codes of which none is -1."""
    count = len(keys.values)
    if keys.size <= 16 * count:  # The marks then take less room than a hash table.
        return bool(np.count_nonzero(marks_at(keys)) == count)
    return len(engine.first_rows(columns.codes(keys.values), keep_nulls=True)) == count


def inverse(order: Array) -> Array:
    """Where each position is in a permutation."""
    count = len(order)
    return scatter(
        np.arange(count), Codes(np.ascontiguousarray(order), count), np.empty(count, np.intp)
    )
