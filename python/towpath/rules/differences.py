"""Finds the first place at which two results differ, in anything that a program could see."""

import reprlib
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from towpath.compat.layouts import memory_order

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 300


class Difference(NamedTuple):
    path: str  # From the whole to the part, as in "['price'][17]".
    ours: object
    theirs: object

    def describe(self, whole: str) -> str:
        ours, theirs = _BRIEF.repr(self.ours), _BRIEF.repr(self.theirs)
        if ours == theirs and isinstance(self.ours, np.generic):  # Two kinds of NaN.
            ours, theirs = (f"{ours} ({np.array(x).tobytes().hex()})" for x in self[1:])
        return f"{whole}{self.path} is {ours}, and in stock {theirs}"


def first_difference(ours: Any, theirs: Any) -> Difference | None:
    if ours is theirs:
        return None
    if type(ours) is not type(theirs):
        return Difference("", ours, theirs)
    if isinstance(ours, np.ndarray):
        return _in_arrays(ours, theirs)
    if isinstance(ours, tuple | list):
        return _in_items(ours, theirs) or _unless_equal(".length", len(ours), len(theirs))
    if isinstance(ours, set | frozenset):
        return first_difference(sorted(ours, key=repr), sorted(theirs, key=repr))
    if isinstance(ours, dict):
        keys = [".keys()", list(ours), list(theirs)]
        values = zip((f"[{key!r}]" for key in ours), ours.values(), theirs.values(), strict=True)
        return _in_parts([keys]) or _in_parts(values)
    if "pandas" in sys.modules and not isinstance(ours, str | int | float | np.generic):
        from towpath.compat.parts import paired_parts

        if (parts := paired_parts(ours, theirs)) is not None:
            return _in_parts(parts)
    return None if repr(ours) == repr(theirs) else Difference("", ours, theirs)


def _unless_equal(path: str, ours: object, theirs: object) -> Difference | None:
    return None if ours == theirs else Difference(path, ours, theirs)


def _in_parts(parts: Iterable[Sequence[Any]]) -> Difference | None:
    for path, ours, theirs in parts:
        if found := first_difference(ours, theirs):
            return found._replace(path=path + found.path)
    return None


def _in_items(ours: Iterable[object], theirs: Iterable[object]) -> Difference | None:
    return _in_parts(
        (f"[{number}]", one, other)
        for number, (one, other) in enumerate(zip(ours, theirs, strict=False))
        if one is not other and not (type(one) is type(other) is str and one == other)
    )


def _in_arrays(ours: NDArray[Any], theirs: NDArray[Any]) -> Difference | None:
    return (
        _unless_equal(".dtype", ours.dtype, theirs.dtype)
        or _unless_equal(".shape", ours.shape, theirs.shape)
        or _in_values(np.asarray(ours), np.asarray(theirs))
        or _unless_equal(".order", memory_order(ours), memory_order(theirs))
    )


def _in_values(ours: NDArray[Any], theirs: NDArray[Any]) -> Difference | None:
    # These have pointers or padding among their bytes.
    if ours.dtype.hasobject or ours.dtype.char in "gGV" or not ours.itemsize:
        return _in_items(ours.flat, theirs.flat)
    width = next(each for each in (8, 4, 2, 1) if ours.itemsize % each == 0)
    one, other = (each.ravel().view(f"u{width}") for each in (ours, theirs))
    if not (differs := one != other).any():
        return None
    index = np.unravel_index(differs.argmax() * width // ours.itemsize, ours.shape)
    return Difference(str(list(map(int, index))), ours[index], theirs[index])
