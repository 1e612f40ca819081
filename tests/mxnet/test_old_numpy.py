"""The exchange under NumPy 1.23, with neither pandas nor pyarrow."""

import importlib.util
import pickle

import numpy as np
import pytest

import towpath
from interpreter import run_python
from layouts import DTYPES, LAYOUTS, assert_same_bits, assert_shares, laid_out


def test_this_is_such_an_environment():
    assert np.__version__.startswith("1.23.")
    assert not any(map(importlib.util.find_spec, ["pandas", "pyarrow"]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_array_is_shared_both_ways(layout):
    for dtype in DTYPES:
        source = laid_out(layout, dtype)
        array = towpath.asarray(source, copy=False)
        assert array.readonly == (not source.flags.writeable)
        assert_shares(towpath.convert(array, "numpy", copy=False), source)
        assert_shares(np.asarray(array), source)
        copy = towpath.convert(array, "numpy", copy=True)
        assert_same_bits(copy, source)
        assert not np.shares_memory(copy, source)


def test_legacy_dlpack_both_ways():
    source = laid_out("stepped")
    assert_shares(np.from_dlpack(towpath.from_dlpack(source)), source)
    with pytest.raises(BufferError, match="read-only"):
        np.from_dlpack(towpath.asarray(laid_out("read-only")))


def test_lists_scalars_and_masks():
    assert towpath.convert([[1, 2], [3, 4]], "numpy").tolist() == [[1, 2], [3, 4]]
    assert towpath.asarray(np.float32(1.5)).item() == 1.5
    with pytest.raises(towpath.ExchangeError, match="mask"):
        towpath.asarray(np.ma.array([1, 2], mask=[True, False]))


def test_a_buffer_shares_slices_and_pickles():
    source = np.arange(8, dtype=np.uint8)
    part = towpath.as_buffer(source)[2:5]
    assert (part.ptr, bytes(part)) == (source.ctypes.data + 2, b"\2\3\4")
    outside = []
    pickled = pickle.dumps(part, protocol=5, buffer_callback=outside.append)
    assert pickle.loads(pickled, buffers=outside).ptr == part.ptr


@pytest.mark.parametrize("name", ["pandas", "pyarrow", "polars"])
def test_a_library_that_is_missing_is_named(name):
    with pytest.raises(ModuleNotFoundError, match=f"{name} is not installed"):
        towpath.convert(np.ones(2), name)


def test_install_is_harmless():
    run_python("""
        import numpy as np, towpath

        towpath.install()
        ones = np.ones(1 << 20, np.float32)
        assert towpath.convert(ones, "mxnet", copy=False).sum().asscalar() == ones.size
        towpath.uninstall()
        assert ones.sum() == ones.size
    """)
