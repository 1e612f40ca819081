"""TensorFlow."""

from typing import Any

import tensorflow as tf

from towpath._engine import Array, DType, allow_copy, read
from towpath.exchange.library import C_ORDER, LINE_ALIGNED, ArrayLibrary, Copy

# Its own spelling of DLPack. Older versions have no `__dlpack__`.
export_capsule = tf.experimental.dlpack.to_dlpack
import_capsule = tf.experimental.dlpack.from_dlpack


class TensorFlow(ArrayLibrary):
    title = "TensorFlow"
    array_type = tf.Tensor
    needs = C_ORDER | LINE_ALIGNED  # It takes unaligned memory, and aborts at a later operation.

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if isinstance(obj, tf.Variable):
            obj = tf.convert_to_tensor(obj)
        if not isinstance(obj, tf.Tensor) or tf.is_symbolic_tensor(obj):
            raise TypeError(f"a {type(obj).__name__} is not a dense tensor with a value")
        kind = obj.dtype
        if not (kind.is_floating or kind.is_integer or kind.is_bool or kind.is_complex):
            raise TypeError(f"items of dtype '{kind.name}' are not numbers that an Array can hold")
        if on_host and "CPU" not in obj.backing_device:
            allow_copy(copy, "the array must come from a device to the CPU")
            return read(obj.numpy(), dtype)
        return read(export_capsule(obj), dtype, copy, readonly=True)

    def adopt(self, array: Array) -> Any:
        # It takes only a legacy capsule, which cannot say read-only. Its tensors never change.
        return import_capsule(
            (read(array, readonly=False) if array.readonly else array).__dlpack__()
        )

    def clone(self, own: Any) -> Any:
        return tf.raw_ops.DeepCopy(x=own)


LIBRARY = TensorFlow()
