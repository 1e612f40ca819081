"""Small helpers for the drivers' templates. None repairs what a library does."""

import itertools
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from towpath.conformance import reference, samples
from towpath.conformance.reference.memory import Unreadable


def offers(x: Any, method: str | None) -> bool:
    """Whether `x` has a method or, for None, the buffer protocol."""
    if method:
        return hasattr(x, method)
    try:
        memoryview(x)
    except Exception as error:
        return not isinstance(error, TypeError)
    return True


@cache
def _class_with(method: str) -> type:
    """The method belongs to a class, since that is where some consumers look."""

    def remember(self: Any, x: object) -> None:
        self.x = x

    def forward(self: Any, *arguments: object, **keywords: object) -> Any:
        return getattr(self.x, method)(*arguments, **keywords)

    return type("only", (), {"__init__": remember, method: forward})


def only(x: object, method: str) -> Any:
    """An object with one of `x`'s exports, so that a consumer cannot take a way of its own."""
    return _class_with(method)(x)


class interface:
    """An object with only `x`'s CUDA array interface, which is read when a consumer asks."""

    def __init__(self, x: Any) -> None:
        self._x = x

    @property
    def __cuda_array_interface__(self) -> object:
        return self._x.__cuda_array_interface__


class legacy:
    """`x`, as a producer from before DLPack 1.0 offers it."""

    def __init__(self, x: Any) -> None:
        self._x = x

    def __dlpack__(self, *, stream: object = None) -> object:
        return self._x.__dlpack__(stream=stream)

    def __dlpack_device__(self) -> object:
        return self._x.__dlpack_device__()


class offer:
    """Gives DLPack's methods to a library that has only a function for making capsules."""

    def __init__(self, export_capsule: Callable[[Any], object], x: object) -> None:
        self._export_capsule, self._x = export_capsule, x

    def __dlpack__(self, *, stream: object = None) -> object:
        return self._export_capsule(self._x)

    def __dlpack_device__(self) -> tuple[int, int]:
        return reference.from_dlpack(only(self, "__dlpack__")).__dlpack_device__()


def read(x: Any) -> Any:
    """The values of an array, by whichever way it offers."""
    if hasattr(x, "tolist"):
        return x.tolist()
    refusal = None
    for take in (reference.from_dlpack, reference.from_buffer):
        try:
            return take(x).tolist()
        except AssertionError:
            raise
        except Exception as error:
            refusal = refusal or repr(error)
    raise Unreadable(f"the array has no tolist(), and its export raises {refusal}")


def aligned(array: Any, past: int = 0) -> Any:
    """A copy of a NumPy array, `past` bytes after a multiple of 64, where malloc's is by luck."""
    import numpy

    room = numpy.empty(array.nbytes + 128, "uint8")
    start = -room.ctypes.data % 64 + past
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array


def within(context: AbstractContextManager[object], make: Callable[[], Any]) -> Any:
    with context:
        return make()


def filled(view: Any, values: Any) -> Any:
    """Fills an array that has only a shape and items."""
    for index in itertools.product(*map(range, view.shape)):
        value = values
        for position in index:
            value = value[position]
        view[index] = value
    return view


def indexed(view: Any) -> Any:
    """Reads an array that has only a shape and items."""
    shape = tuple(view.shape)
    items = [view[index] for index in itertools.product(*map(range, shape))]
    return samples.gather(items.__getitem__, shape, samples.compact_strides(shape))
