"""Indexing by arrays of integers or booleans, with NumPy's rules."""

import operator
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, on_card
from towpath.xp import picking
from towpath.xp.coercion import ArrayLike, beside, coerce, through_numpy


def take_items(x: Array, key: Any) -> Array:
    if on_card(x):
        return picking.gather(x, _read_for_card(x, key))
    bits = _as_bits(x)
    taken: Array = through_numpy(operator.getitem, bits, _read_key(key))
    return taken if bits is x else taken.view(x.dtype)


def put_items(x: Array, key: Any, value: ArrayLike) -> None:
    if x.readonly:
        raise ValueError("the array to write to is read-only")
    items = coerce(beside(x, value, x.dtype), x.dtype)
    if on_card(x):
        picking.scatter(x, _read_for_card(x, key), items)
    else:
        through_numpy(operator.setitem, _as_bits(x), _read_key(key), _as_bits(items))


def _as_bits(x: Array) -> Array:
    """NumPy has no bfloat16, and need not know the type of items to move them."""
    return x.view(_engine.uint16) if x.dtype is _engine.bfloat16 else x


def _read_key(key: Any) -> Any:
    return tuple(map(_read_part, key)) if isinstance(key, tuple) else _read_part(key)


def _read_for_card(x: Array, key: Any) -> tuple[Any, ...]:
    """Any index but an Array may be on the host, as an ndarray or a list is."""
    parts = key if isinstance(key, tuple) else (key,)
    return tuple(picking.bring(x, _read_part(part), type(part) is Array) for part in parts)


def _read_part(part: Any) -> Any:
    if part is None or part is ... or isinstance(part, Array | int | slice | np.ndarray):
        return part
    if isinstance(part, float | str | bytes):
        raise IndexError(
            f"an index is made of integers, slices and arrays, not {type(part).__name__}"
        )
    try:
        places = coerce(part)
    except TypeError as error:
        raise IndexError(f"an index is made of integers, slices and arrays: {error}") from None
    return places.astype(_engine.int64) if places.size == 0 and places.dtype.kind == "f" else places


class FlatItems:
    """`Array.flat`: the items in C order."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.size

    def __iter__(self) -> Any:
        return iter(self._array.reshape(-1))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._array.reshape(-1, copy=copy).__array__(dtype)

    def copy(self) -> Array:
        return self._array.flatten()

    def __eq__(self, other: Any) -> Array:  # type: ignore[override]
        return self._array.reshape(-1) == other

    def __ne__(self, other: Any) -> Array:  # type: ignore[override]
        return self._array.reshape(-1) != other

    def __getitem__(self, key: Any) -> Array:
        return self._array.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        line = self._array.reshape(-1)
        wanted, items = line[key].shape, coerce(beside(line, value, line.dtype), line.dtype)
        is_cycled = items.size > 1 and items.shape != wanted and wanted
        line[key] = through_numpy(np.resize, items, wanted) if is_cycled else items
        self._array[...] = line.reshape(self._array.shape)  # Nothing to do if that is a view.
