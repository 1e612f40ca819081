"""MXNet has only its own capsule functions, and needs an old NumPy, so it has an adapter."""

import threading

import mxnet as mx
import numpy as np
import pytest

import towpath
from dlpack_structs import Producer, contents
from interpreter import run_python
from layouts import DTYPES, LAYOUTS, assert_same_bits, laid_out
from towpath import CopyNeeded, ExchangeError, convert, explain

HELD = ["bool", "int8", "int32", "int64", "uint8", "float16", "float32", "float64"]
SHARED = ["c", "row", "empty", "one item", "0-d"]


def address(tensor):
    return contents(mx.nd.to_dlpack_for_read(tensor)).tensor.data


@pytest.mark.parametrize("dtype", HELD)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_to_mxnet(layout, dtype):
    array = laid_out(layout, dtype)
    verdict = explain(array, "mxnet")
    shares = layout in SHARED or (layout == "unaligned" and array.itemsize == 1)
    assert verdict.action == ("shares" if shares else "copies")
    for copy in None, True, False:
        if copy is False and not shares and layout != "read-only":
            with pytest.raises(CopyNeeded):
                convert(array, "mxnet", copy)
            continue
        tensor = convert(array, "mxnet", copy)
        assert_same_bits(tensor.asnumpy(), array)
        assert_same_bits(convert(tensor, "mxnet", copy=True).asnumpy(), array)
        if array.size:
            assert (address(tensor) == array.ctypes.data) == (shares if copy is None else not copy)


@pytest.mark.parametrize("dtype", HELD)
@pytest.mark.parametrize("layout", SHARED)
@pytest.mark.parametrize("make", [mx.nd.array, mx.np.array])
def test_from_mxnet(make, layout, dtype):
    array = laid_out(layout, dtype)
    with mx.np_shape(True):
        tensor = make(array.copy(), dtype=dtype)
    assert explain(tensor, "numpy").action == "shares"
    for copy in None, True, False:
        result = convert(tensor, "numpy", copy)
        assert_same_bits(result, array)
        assert array.size == 0 or (result.ctypes.data == address(tensor)) == (not copy)


@pytest.mark.parametrize("dtype", sorted(set(DTYPES) - set(HELD)))
def test_a_dtype_that_mxnet_lacks_is_refused(dtype):
    assert explain(np.ones(2, dtype), "mxnet").action == "refused"
    with pytest.raises(TypeError, match=f"MXNet has no {dtype}: cast"):
        convert(np.ones(2, dtype), "mxnet")


def test_bfloat16_both_ways():
    halves = towpath.asarray([1.5, -2.0], "bfloat16")
    tensor = convert(halves, "mxnet", copy=False)
    assert mx.nd.amp_cast(tensor, dtype="float32").asnumpy().tolist() == [1.5, -2]
    assert towpath.asarray(tensor).ptr == halves.ptr


def test_big_endian_data_is_not_read_as_native():
    assert convert(np.array([1, 256], ">i4"), "mxnet").asnumpy().tolist() == [1, 256]


def test_more_items_than_mxnet_can_count_are_refused():
    verdict = explain(np.broadcast_to(np.int8(0), (2**16, 2**15)), "mxnet")
    is_limited = not mx.runtime.Features().is_enabled("INT64_TENSOR_SIZE")
    assert ("split the array" in verdict) == is_limited


def test_writes_cross_unless_the_memory_is_read_only():
    array = np.zeros(4, np.float32)
    tensor = convert(array, "mxnet")
    tensor += 1
    convert(tensor[2:], "numpy")[0] = 5
    assert array.tolist() == [1, 1, 5, 1]

    array.flags.writeable = False
    protected = convert(array, "mxnet")
    protected += 1
    assert (protected.asnumpy()[0], array[0]) == (2, 1)
    tensor.writable = False
    assert towpath.asarray(tensor).readonly


def test_pending_work_is_waited_for():
    ones = product = mx.nd.ones((512, 512))
    for _ in range(3):
        product = mx.nd.dot(product, ones)
    assert (convert(product, "numpy") == 512**3).all()

    total = mx.nd.dot(product, ones)
    convert(product, "numpy")[...] = 0
    assert (total.asnumpy() == 512**4).all()


def test_the_failure_of_pending_work_is_raised():
    with pytest.raises(mx.MXNetError, match="scale"):
        convert(mx.nd.random.normal(0, -1, (2, 2)), "numpy")


def test_the_result_of_a_convolution_is_put_in_order():
    images, kernels = (mx.nd.random.uniform(shape=(n, 16, 4, 4)) for n in (2, 32))
    result = mx.nd.Convolution(
        images, kernels, no_bias=True, kernel=(4, 4), num_filter=32, pad=(1, 1)
    )
    first, second = convert(result, "numpy"), convert(result, "numpy")
    assert_same_bits(first, result.asnumpy())
    assert (explain(result, "numpy").action == "shares") == np.shares_memory(first, second)


def test_numpy_mode_gets_its_own_kind_of_array():
    assert type(convert(np.ones(2), "mxnet")) is mx.nd.NDArray
    with mx.util.np_shape(True), mx.util.np_array(True):
        scalar = convert(np.array(3.0), "mxnet")
        assert (type(scalar), (scalar + 1).item()) == (mx.np.ndarray, 4)


@pytest.mark.parametrize(
    "make", [lambda: mx.nd.ones((2, 2)).tostype("csr"), lambda: mx.sym.var("x")]
)
def test_what_is_not_a_dense_array_is_refused(make):
    with pytest.raises(TypeError, match="not a dense array"):
        convert(make(), "numpy")


@pytest.mark.filterwarnings("error")
def test_a_refusal_does_not_upset_mxnets_capsule():
    with pytest.raises(ExchangeError, match="cast"):
        towpath.asarray(mx.nd.ones(2), "float64", copy=False)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_memory_is_freed_once_whichever_side_lets_go_last(order):
    producer = Producer()
    holders = {0: towpath.from_dlpack(producer)}
    holders[1] = convert(holders[0], "mxnet", copy=False)
    holders[2] = towpath.asarray(holders[1])
    for key in order:
        mx.nd.waitall()
        assert producer.deletions == 0
        thread = threading.Thread(target=holders.__delitem__, args=[key])
        thread.start()
        thread.join()
    mx.nd.waitall()
    assert producer.deletions == 1


def test_a_clean_exit_while_mxnet_holds_our_memory_and_we_hold_its():
    done = run_python("""
        import numpy as np, sys, towpath

        assert "mxnet" not in sys.modules
        held = [towpath.convert(np.ones((256, 256), kind), "mxnet") for kind in ("f4", "?")]
        held += [*map(towpath.asarray, held), towpath.asarray(held[0] + 1), held]
        pending = towpath.convert(np.ones((256, 256)), "mxnet") * 2
    """)
    assert "Exception ignored" not in done.stderr
