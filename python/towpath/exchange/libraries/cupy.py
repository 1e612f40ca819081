"""CuPy, which makes its own copies, since they are on its device."""

from typing import Any

import cupy

from towpath._engine import (
    ALIGNED,
    WHOLE_STEPS,
    Array,
    CopyNeeded,
    DType,
    ExchangeError,
    allow_copy,
    asarray,
    device_usage,
    find_lack,
    read,
)
from towpath.exchange.library import Copy, Library, Source


class CuPy(Library):
    title = "CuPy"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if not isinstance(obj, cupy.ndarray):
            return read(obj, dtype, copy, on_host)
        if on_host:  # Only its newer versions can do this by DLPack.
            allow_copy(copy, "the array must come from a device to the CPU")
            return read(obj.get(), dtype)
        if dtype is not None and dtype != obj.dtype.name:
            allow_copy(copy, f"the items must be cast from {obj.dtype} to {dtype}")
            return read(obj.astype(dtype.dtype))
        return read(obj.copy(order="K")) if copy else read(obj, None, copy)

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if isinstance(obj, cupy.ndarray):
            return obj.copy(order="K") if copy else obj
        array = asarray(obj, copy=None if copy else copy)
        if reason := _reason_to_copy(array, protects=copy is None):
            allow_copy(copy, reason)
        if not _is_on_gpu(array):
            return cupy.asarray(asarray(array, device="cpu").__array__())
        if array.device in device_usage():  # The interface would pin it for life.
            shared = cupy.from_dlpack(read(array, readonly=False))
        else:  # It waits for the interface's stream, and finds the device from the pointer.
            shared = cupy.asarray(array)
        return shared.copy(order="K") if copy or reason else shared

    def foresee(self, obj: Any, source: Source) -> str | None:
        if isinstance(obj, cupy.ndarray):
            return None
        try:
            return _reason_to_copy(asarray(obj, copy=False), protects=True)
        except CopyNeeded as needed:
            return _reason_to_copy(asarray(obj), protects=False) or needed.reason


def _is_on_gpu(array: Array) -> bool:
    return array.device.startswith(("cuda", "managed"))


def _reason_to_copy(array: Array, protects: bool) -> str | None:
    if array.dtype == "bfloat16":
        raise TypeError("CuPy's interface cannot describe bfloat16: cast to float32")
    if not _is_on_gpu(array):
        if array.device.startswith("emulated"):
            return "the array must go from the emulated device to the GPU"
        array.__array__()  # Refuses any other device.
        return "the array must go from the CPU to the GPU"
    if lack := find_lack(array, ALIGNED | WHOLE_STEPS):  # Even a copy would fault on the GPU.
        raise ExchangeError(f"the array {lack}, which CuPy cannot take: copy it where it was made")
    if protects and array.readonly:
        return "the array is read-only, which CuPy ignores (copy=False accepts that)"
    return None


LIBRARY = CuPy()
