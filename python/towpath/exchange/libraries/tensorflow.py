"""TensorFlow."""

from typing import Any

import numpy as np
import tensorflow as tf

from towpath._engine import C_ORDER, LINE_ALIGNED, Array, DType, allow_copy, asarray, read
from towpath.exchange.library import ArrayLibrary, Copy, Source, Step

# Its own spelling of DLPack. Older versions have no `__dlpack__`.
export_capsule = tf.experimental.dlpack.to_dlpack
import_capsule = tf.experimental.dlpack.from_dlpack

_EagerTensor = tf.__internal__.EagerTensor
# Its export aborts the process on some of the rest.
_DTYPES = {tf.int8, tf.int16, tf.int32, tf.int64, tf.uint8, tf.uint16, tf.uint32, tf.uint64}
_DTYPES |= {tf.bool, tf.float16, tf.bfloat16, tf.float32, tf.float64, tf.complex64, tf.complex128}


def _value_of(variable: Any, copy: Copy) -> Any:
    if not (isinstance(variable, tf.Variable) or hasattr(variable, "__tf_tensor__")):
        raise TypeError(
            f"a {type(variable).__name__} is not a dense tensor: make one first, such as by "
            "to_tensor() or tf.sparse.to_dense()"
        )
    value = tf.convert_to_tensor(variable)
    if tf.is_symbolic_tensor(value):
        raise TypeError("a tensor has no value while a function is traced")
    if copy is False and asarray(value).ptr != asarray(tf.convert_to_tensor(variable)).ptr:
        allow_copy(copy, "TensorFlow copies a variable at each read, once it has been indexed")
    return value


def _view(tensor: Any) -> Any:
    """From any other device, the buffer protocol would copy in silence."""
    is_plain = tensor.dtype in _DTYPES and "CPU" in tensor.backing_device
    return np.asarray(memoryview(tensor)) if is_plain else None


class TensorFlow(ArrayLibrary):
    title = "TensorFlow"
    array_type = tf.Tensor
    needs = C_ORDER | LINE_ALIGNED  # It takes unaligned memory, and aborts at a later operation.

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if type(obj) is not _EagerTensor:
            obj = _value_of(obj, copy)
        if obj.dtype not in _DTYPES:
            raise TypeError(f"an Array cannot hold {obj.dtype.name}: cast the tensor to a number")
        if on_host and "CPU" not in obj.backing_device:
            allow_copy(copy, "the array must come from a device to the CPU")
            return read(obj.numpy(), dtype)
        return read(export_capsule(obj), dtype, copy, readonly=True)

    def viewer(self, kind: type) -> Step | None:
        return _view if kind is _EagerTensor else None

    def wrapper(self, source: Source) -> Step | None:
        return lambda array: import_capsule(array.__dlpack__())

    def adopt(self, array: Array) -> Any:
        # It takes only a legacy capsule, which cannot say read-only. It never reuses memory that
        # it has borrowed, for a result or for a variable.
        return import_capsule(
            (read(array, readonly=False) if array.readonly else array).__dlpack__()
        )

    def clone(self, own: Any) -> Any:
        return tf.raw_ops.DeepCopy(x=own)


LIBRARY = TensorFlow()
