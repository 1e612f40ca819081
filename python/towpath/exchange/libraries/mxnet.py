"""MXNet."""

from typing import Any

import mxnet as mx

from towpath._engine import Array, DType, allow_copy, read
from towpath.exchange.library import ALIGNED, C_ORDER, ArrayLibrary, Copy

_DTYPES = ("bool", "int8", "int32", "int64", "uint8", "float16", "float32", "float64")


def export_capsule(tensor: Any) -> Any:
    """Its own spelling of DLPack. This one waits for all pending reads and writes."""
    return mx.nd.to_dlpack_for_write(tensor)


def import_capsule(capsule: Any) -> Any:
    return mx.nd.from_dlpack(capsule)


class MXNet(ArrayLibrary):
    title = "MXNet"
    array_type = mx.nd.NDArray
    needs = C_ORDER | ALIGNED
    ignores_readonly = True
    device = "cpu"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if not isinstance(obj, mx.nd.NDArray) or obj.stype != "default":
            raise TypeError(f"a {type(obj).__name__} is not a dense array")
        if on_host and obj.context.device_type == "gpu":
            allow_copy(copy, "the array must come from a device to the CPU")
            return read(obj.asnumpy(), dtype)
        return read(export_capsule(obj), dtype, copy)

    def check(self, array: Array) -> None:
        if array.dtype.name not in _DTYPES:
            raise TypeError(f"MXNet has no {array.dtype}: cast to one of {', '.join(_DTYPES)}")

    def adopt(self, array: Array) -> Any:
        return import_capsule(read(array, readonly=False).__dlpack__())

    def clone(self, own: Any) -> Any:
        return own.copy()


LIBRARY = MXNet()
