"""PyTorch's kinds of tensor."""

import contextlib
import warnings

import pytest
import torch
from handovers import assert_refused, assert_shared, floats

import towpath
from towpath import convert


class Tagged(torch.Tensor):
    pass


def test_a_write_shows_on_both_sides():
    array = floats()
    tensor = convert(array, "torch")
    tensor[0] = -1
    convert(tensor, "numpy")[1] = -2
    assert array[:2].tolist() == tensor[:2].tolist() == [-1, -2]


def test_subclasses_and_parameters_are_shared():
    assert assert_shared(torch.ones(3).as_subclass(Tagged), "numpy").flags.writeable
    assert not assert_shared(torch.nn.Parameter(torch.ones(3)), "numpy").flags.writeable
    with torch.inference_mode():
        inferred = torch.ones(3)
    assert_shared(inferred, "jax")


def test_a_tensor_stays_in_its_graph_on_the_way_to_pytorch():
    weights = torch.ones(2, requires_grad=True)
    assert convert(weights, "torch") is weights
    convert(weights, "torch", copy=True).sum().backward()
    assert weights.grad.tolist() == [1, 1]


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_resizing_cannot_free_shared_memory(dtype, requires_grad):
    tensor = torch.ones(4, dtype=dtype, requires_grad=requires_grad)
    array = towpath.asarray(tensor)
    with contextlib.suppress(RuntimeError):
        tensor.untyped_storage().resize_(1 << 20)
    assert tensor.data_ptr() == array.ptr
    tensor.data = torch.zeros(1, dtype=dtype)
    assert array.tolist() == [1] * 4


SPECIAL = {
    "sparse": lambda: torch.ones(2).to_sparse(),
    "compressed": lambda: torch.ones(2, 2).to_sparse_csr(),
    "blocked": lambda: torch.ones(2).to_mkldnn(),
    "nested": lambda: torch.nested.nested_tensor([torch.ones(2)], layout=torch.jagged),
    "masked": lambda: torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False])),
    "meta": lambda: torch.ones(2, device="meta"),
}


@pytest.mark.parametrize("kind", SPECIAL)
def test_a_tensor_without_plain_memory_is_refused(kind):
    with warnings.catch_warnings(action="ignore"):  # That these are prototypes.
        assert_refused(SPECIAL[kind](), "numpy", TypeError, "make a plain one first")


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "complex32", "uint4", "bits8"])
def test_a_narrow_dtype_is_refused_by_name(name):
    with warnings.catch_warnings(action="ignore"):
        assert_refused(torch.empty(2, dtype=getattr(torch, name)), "jax", TypeError, name)


def test_a_tensor_inside_a_transform_is_refused():
    with pytest.raises(towpath.ExchangeError, match="PyTorch cannot export"):
        torch.vmap(towpath.asarray)(torch.ones(2, 2))


def test_a_cast_on_the_way_in():
    assert towpath.asarray(torch.tensor([1.5], dtype=torch.bfloat16), "float64").tolist() == [1.5]
    assert towpath.asarray(torch.tensor([1j]).conj(), "complex128").tolist() == [-1j]
    assert towpath.asarray(torch.Size([2, 3])).tolist() == [2, 3]
