"""MXNet."""

import ctypes
from typing import Any

import mxnet as mx

from towpath._engine import ALIGNED, C_ORDER, Array, DType, ExchangeError, allow_copy, read
from towpath.exchange.library import ArrayLibrary, Copy

_DTYPES = ("bool", "int8", "int32", "int64", "uint8", "float16", "bfloat16", "float32", "float64")
_MOST_ITEMS = 2**63 - 2 if mx.runtime.Features().is_enabled("INT64_TENSOR_SIZE") else 2**31 - 2

# Each is a code and its bits. MXNet's bool is older than DLPack's, and takes a byte too.
_BOOL, _OWN_BOOL = (6, 8), (1, 1)
_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def export_capsule(tensor: Any) -> Any:
    """Its own spelling of DLPack. This one waits for all pending reads and writes."""
    return mx.nd.to_dlpack_for_write(tensor)


def import_capsule(capsule: Any) -> Any:
    return mx.nd.from_dlpack(capsule)


def _tensor_in(capsule: Any) -> Any:
    return mx.nd.ndarray.DLTensor.from_address(_open_capsule(capsule, b"dltensor"))


def _share(tensor: Any) -> Array:
    """The capsule dies here, since its destructor fails if an exception is on its way."""
    capsule = export_capsule(tensor)
    kind = _tensor_in(capsule).dtype
    if (kind.type_code, kind.bits) == _OWN_BOOL:
        kind.type_code, kind.bits = _BOOL
    return read(capsule, readonly=not tensor.writable)


class MXNet(ArrayLibrary):
    title = "MXNet"
    array_type = mx.nd.NDArray
    needs = C_ORDER | ALIGNED
    ignores_readonly = True
    device = "cpu"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if not isinstance(obj, mx.nd.NDArray) or isinstance(obj, mx.nd.sparse.BaseSparseNDArray):
            raise TypeError(
                f"a {type(obj).__name__} is not a dense array: make one first, such as by "
                "tostype('default')"
            )
        try:
            array = _share(obj)
        except mx.MXNetError as error:
            if "MKLDNN data" not in str(error):
                raise
            allow_copy(copy, "MXNet holds the array in blocks, as a convolution leaves it")
            array, copy = _share(obj.copy()), None
        if on_host and array.device != "cpu" and obj.context.device_type == "gpu":
            allow_copy(copy, "the array must come from a device to the CPU")
            return read(obj.asnumpy(), dtype)
        return read(array, dtype, copy)

    def check(self, array: Array) -> None:
        if array.dtype.name not in _DTYPES:
            raise TypeError(f"MXNet has no {array.dtype}: cast to one of {', '.join(_DTYPES)}")
        if array.size > _MOST_ITEMS:
            raise ExchangeError(f"this MXNet holds at most {_MOST_ITEMS} items: split the array")

    def adopt(self, array: Array) -> Any:
        capsule = (read(array, readonly=False) if array.readonly else array).__dlpack__()
        if array.dtype == "bool":
            kind = _tensor_in(capsule).dtype
            kind.type_code, kind.bits = _OWN_BOOL
        if array.size == 0:  # It would want a stride of 0 before an empty axis.
            _tensor_in(capsule).strides = None
        tensor = import_capsule(capsule)
        return tensor.as_np_ndarray() if mx.is_np_array() else tensor

    def clone(self, own: Any) -> Any:
        with mx.np_shape(True):  # Otherwise it takes an empty shape for an unknown one.
            return own.copy()


LIBRARY = MXNet()
