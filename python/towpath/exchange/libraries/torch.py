"""PyTorch."""

from typing import Any

import torch

from towpath._engine import Array, DType, ExchangeError, allow_copy, read
from towpath.exchange.library import ALIGNED, FORWARD, WHOLE_STEPS, ArrayLibrary, Copy


class Torch(ArrayLibrary):
    title = "PyTorch"
    array_type = torch.Tensor
    # It aborts on a negative stride, and its kernels take alignment for granted.
    needs = FORWARD | WHOLE_STEPS | ALIGNED
    ignores_readonly = True

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        # Unlike DLPack, numpy() refuses what needs care, and stops resize_() moving the memory.
        try:
            return read(obj.numpy(), dtype, copy)
        except (AttributeError, RuntimeError, TypeError):
            if not isinstance(obj, torch.Tensor):
                return read(obj, dtype, copy, on_host)
        if obj.layout != torch.strided or obj.is_nested or obj.is_quantized or obj.is_meta:
            raise TypeError(
                "the tensor is sparse, nested, quantized or without data: make a plain one first, "
                "such as by to_dense() or dequantize()"
            )
        tensor, readonly = obj.detach(), obj.requires_grad  # A write would escape autograd.
        if tensor.is_conj() or tensor.is_neg():
            allow_copy(copy, "the tensor is conjugated or negated only lazily")
            tensor = tensor.clone(memory_format=torch.contiguous_format)
            readonly, copy = False, None
        try:
            return read(tensor, dtype, copy, on_host, readonly=readonly)
        except RuntimeError as error:
            raise ExchangeError(f"PyTorch cannot export the tensor: {error}") from error

    def adopt(self, array: Array) -> Any:
        # The public from_dlpack takes twice as long, only to find a stream that the CPU has not.
        if array.device == "cpu":
            return _from_capsule(array.__dlpack__(max_version=(1, 0) if array.readonly else None))
        return torch.from_dlpack(array)

    def clone(self, own: Any) -> Any:
        return own.clone()


_from_capsule = torch.utils.dlpack.from_dlpack
LIBRARY = Torch()
