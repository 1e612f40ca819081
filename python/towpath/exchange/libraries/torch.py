"""PyTorch."""

from typing import Any

import torch

from towpath._engine import (
    ALIGNED,
    FORWARD,
    WHOLE_STEPS,
    Array,
    DType,
    ExchangeError,
    allow_copy,
    read,
)
from towpath.exchange.library import ArrayLibrary, Copy, Source, Step

_from_dlpack: Step = torch.from_dlpack
_from_numpy: Step = torch.from_numpy
_to_numpy: Step = torch.Tensor.numpy

# The rest are float8, complex32 and the like. DLPack would pass some off as uint8.
_DTYPES = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_DTYPES |= {"bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"}


def _check_is_plain(tensor: Any) -> None:
    is_wrapper = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    is_special = tensor.is_nested or tensor.is_quantized or tensor.is_meta
    if is_wrapper or is_special or tensor.layout != torch.strided:
        raise TypeError(
            "the tensor is sparse, nested, quantized, masked or without data of its own: make a "
            "plain one first, such as by to_dense() or dequantize()"
        )
    if (name := str(tensor.dtype).removeprefix("torch.")) not in _DTYPES:
        raise TypeError(f"an Array cannot hold {name}: cast the tensor to a wider type")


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
        _check_is_plain(obj)
        tensor, readonly = obj.detach(), obj.requires_grad  # A write would escape autograd.
        if tensor.is_conj() or tensor.is_neg():
            allow_copy(copy, "the tensor is conjugated or negated only lazily")
            tensor = tensor.clone(memory_format=torch.contiguous_format)
            readonly, copy = False, None
        try:
            if tensor.is_cpu:  # Only for what it does to resize_().
                (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
            elif tensor.is_cuda:  # Unless it is given a stream, its DLPack makes none wait.
                writing = torch.cuda.current_stream(tensor.device)
                torch.cuda.default_stream(tensor.device).wait_stream(writing)
            return read(tensor, dtype, copy, on_host, readonly=readonly)
        except RuntimeError as error:
            raise ExchangeError(f"PyTorch cannot export the tensor: {error}") from error

    def viewer(self, kind: type) -> Step | None:
        return _to_numpy if kind is torch.Tensor else None

    def wrapper(self, source: Source) -> Step | None:
        return _from_numpy

    def adopt(self, array: Array) -> Any:
        if array.readonly:  # The caller has accepted that the flag is lost.
            array = read(array, readonly=False)
        # Given an array, from_dlpack takes twice as long, to find a stream that the CPU has not.
        return _from_dlpack(array.__dlpack__() if array.device == "cpu" else array)

    def clone(self, own: Any) -> Any:
        return own.clone()


LIBRARY = Torch()
