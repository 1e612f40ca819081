"""CuPy, which makes its own copies, since they are on its device."""

from typing import Any

import cupy

from towpath._engine import Array, allow_copy, asarray
from towpath.exchange.library import Copy, Library, Source


class CuPy(Library):
    title = "CuPy"

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if isinstance(obj, cupy.ndarray):
            return obj.copy(order="K") if copy else obj
        array = asarray(obj, copy=None if copy else copy)
        if reason := _reason_to_copy(array, protects=copy is None):
            allow_copy(copy, reason)
        if not _is_on_gpu(array):
            return cupy.asarray(array.__array__())
        # It waits for the interface's stream, and finds the device from the pointer.
        shared = cupy.asarray(array)
        return shared.copy(order="K") if copy or reason else shared

    def foresee(self, obj: Any, source: Source) -> str | None:
        return (
            None if isinstance(obj, cupy.ndarray) else _reason_to_copy(asarray(obj), protects=True)
        )


def _is_on_gpu(array: Array) -> bool:
    return hasattr(array, "__cuda_array_interface__")


def _reason_to_copy(array: Array, protects: bool) -> str | None:
    if array.dtype == "bfloat16":
        raise TypeError("CuPy's interface cannot describe bfloat16: cast to float32")
    if not _is_on_gpu(array):
        return "the array must go from the CPU to the GPU"
    if protects and array.readonly:
        return "the array is read-only, which CuPy ignores (copy=False accepts that)"
    return None


LIBRARY = CuPy()
