"""DLPack both ways, with each fault that its implementations have shipped."""

import numpy as np
import pytest

import towpath
from dlpack_structs import IS_COPIED, READ_ONLY, Producer, capsule_name, contents, new_capsule
from layouts import DTYPES, LAYOUTS, Only, assert_same_bits, assert_shares, laid_out
from towpath import CopyNeeded, ExchangeError
from versions import needs_dlpack_1

OTHER_NAME = b"other"  # A capsule only points at its name.
V1 = {"max_version": (1, 0)}
both_forms = pytest.mark.parametrize("version", [(1, 0), None], ids=["versioned", "legacy"])
CUDA = {"device_type": 2, "data": 0x7F00DEAD0000}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "field"])
@needs_dlpack_1
def test_round_trip_shares(layout, dtype):
    source = laid_out(layout, dtype)
    array = towpath.from_dlpack(Only(source, "__dlpack__"), copy=False)
    back = np.from_dlpack(array, copy=False)
    assert_shares(back, source)
    assert back.flags.writeable == source.flags.writeable != array.readonly


@both_forms
def test_byte_offset_and_null_strides(version):
    producer = Producer((2, 3), byte_offset=8, version=version)
    assert towpath.from_dlpack(producer).tolist() == [[2, 3, 4], [5, 6, 7]]
    assert producer.deletions == 1


@both_forms
def test_null_deleter_and_null_data(version):
    producer = Producer((0, 3), data=None, deleter=False, version=version)
    assert np.asarray(towpath.from_dlpack(producer)).shape == (0, 3)


@both_forms
def test_the_deleter_waits_for_the_last_user(version):
    producer = Producer(version=version)
    users = [towpath.from_dlpack(producer)]
    users += [users[0][1:], np.from_dlpack(users[0]), users[0].__dlpack__(), memoryview(users[0])]
    while users:
        assert producer.deletions == 0
        users.pop(0)
    assert producer.deletions == 1


def test_a_deleter_leaves_a_pending_exception_alone():
    producer = Producer()
    with pytest.raises(ZeroDivisionError):
        print(towpath.from_dlpack(producer), 1 / 0)
    assert producer.deletions == 1


def test_a_later_minor_version_is_read():
    assert (
        towpath.from_dlpack(producer := Producer(version=(1, 99))).ptr
        == producer.values.ctypes.data
    )


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"version": (2, 0), "ndim": 10**9}, "version 2.0"),
        ({"version": (0, 8)}, "version 0.8"),
        ({"shape": (3, -4)}, "negative"),
        ({"shape": (0, -4)}, "negative"),
        ({"shape": (2**40, 2**40)}, "overflows"),
        ({"shape": (2**62, 0, 2**62)}, "overflows"),
        ({"shape": (1,) * 65}, "64 dimensions"),
        ({"ndim": -1}, "64 dimensions"),
        ({"shape": None, "ndim": 2}, "shape is NULL"),
        ({"strides": (2**62, 1)}, "strides overflow"),
        ({"strides": (2**60, 2**59)}, "strides overflow"),
        ({"strides": (-(2**50), 1)}, "strides overflow"),
        ({"byte_offset": 2**64 - 8}, "byte_offset"),
        ({"byte_offset": 8, "device_type": 4}, "byte_offset"),
        ({"data": None}, "NULL"),
        ({"data": None, "byte_offset": 8}, "NULL"),
        ({"code": 3}, "dtype"),
        ({"code": 99}, "dtype"),
        ({"code": 8, "bits": 8}, "dtype"),
        ({"code": 6, "bits": 1}, "dtype"),
        ({"bits": 0}, "dtype"),
        ({"lanes": 4}, "dtype"),
        ({"device_type": 0}, "device"),
        ({"device_type": 2, "device_id": -1}, "device"),
    ],
    ids=str,
)
def test_a_malformed_tensor_is_refused_and_freed(description, message):
    for form in [{}] if "version" in description else [{}, {"version": None}]:
        producer = Producer(**description, **form)
        with pytest.raises(ExchangeError, match=message):
            towpath.from_dlpack(producer)
        assert producer.deletions == 1


@both_forms
def test_a_capsule_is_used_once(version):
    producer = Producer(version=version)
    capsule = producer.__dlpack__()
    towpath.from_dlpack(capsule)
    with pytest.raises(ExchangeError, match="already been used"):
        towpath.from_dlpack(capsule)
    assert producer.deletions == 1


@pytest.mark.parametrize("given", [new_capsule(8, OTHER_NAME, None), new_capsule(8, None, None), 3])
def test_what_is_no_tensor(given):
    class Confused:
        def __dlpack__(self, **_):
            return given

    with pytest.raises(ExchangeError, match="capsule"):
        towpath.from_dlpack(Confused())
    with pytest.raises(AttributeError, match="no __dlpack__"):
        towpath.from_dlpack([1])


def test_a_producer_from_before_version_1():
    source = np.arange(3)

    class Old:
        def __dlpack__(self, stream=None):
            return source.__dlpack__()

    assert_shares(towpath.from_dlpack(Old(), copy=False), source)
    assert not np.shares_memory(towpath.from_dlpack(Old(), copy=True), source)


def test_a_producers_copy_is_neither_hidden_nor_repeated():
    producer = Producer(flags=IS_COPIED)
    assert towpath.from_dlpack(producer, copy=True).ptr == producer.values.ctypes.data
    with pytest.raises(CopyNeeded, match="gave a copy"):
        towpath.from_dlpack(producer, copy=False)
    assert producer.requests[-1]["copy"] is False
    assert producer.deletions == 2


@pytest.mark.parametrize(
    ("max_version", "name"),
    [
        (None, b"dltensor"),
        ((0, 8), b"dltensor"),
        ((1, 0), b"dltensor_versioned"),
        ((7, 0), b"dltensor_versioned"),
    ],
)
def test_max_version(max_version, name):
    capsule = towpath.asarray([1]).__dlpack__(max_version=max_version)
    assert capsule_name(capsule) == name
    assert getattr(contents(capsule), "major", 1) == 1


def test_read_only_memory_never_leaves_unmarked():
    array = towpath.asarray(b"abc")
    assert contents(array.__dlpack__(**V1)).flags == READ_ONLY
    with pytest.raises(BufferError, match="read-only"):
        array.__dlpack__()
    assert contents(array.__dlpack__(copy=True)).tensor.data != array.ptr
    assert contents(array.__dlpack__(copy=True, **V1)).flags == IS_COPIED


def test_strides_of_part_items_are_copied_only_if_allowed():
    source = laid_out("field")
    array = towpath.asarray(source)
    assert contents(array.__dlpack__(**V1)).flags == IS_COPIED
    assert_same_bits(np.from_dlpack(array), source)
    with pytest.raises(BufferError, match="whole items"):
        array.__dlpack__(copy=False, **V1)


def test_what_a_consumer_might_choke_on_is_made_plain():
    assert contents(towpath.asarray(laid_out("empty")).__dlpack__()).tensor.data is None
    managed = contents(towpath.asarray(laid_out("one item")).__dlpack__())
    assert managed.tensor.strides[:3] == [1, 1, 1]


def test_bfloat16():
    array = towpath.asarray([1.5, -2], dtype="bfloat16")
    managed = contents(array.__dlpack__())
    assert (managed.tensor.code, managed.tensor.bits) == (4, 16)
    assert towpath.from_dlpack(array.__dlpack__()).tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"stream": 1}, ValueError),
        ({"dl_device": (2, 0)}, BufferError),
        ({"dl_device": "cpu"}, TypeError),
        ({"max_version": 1}, TypeError),
        ({"max_version": ("1", 0)}, TypeError),
        ({"copy": "no"}, TypeError),
        ({"future": 1}, TypeError),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met(arguments, error):
    array = towpath.asarray([1])
    assert contents(array.__dlpack__(dl_device=array.__dlpack_device__())).tensor.data == array.ptr
    with pytest.raises(error):
        array.__dlpack__(**arguments)


def test_device_memory_passes_through_unread():
    producer = Producer(**CUDA, device_id=1, byte_offset=4)
    array = towpath.from_dlpack(producer)
    assert (array.device, array.__dlpack_device__()) == ("cuda:1", (2, 1))
    assert contents(array[1].__dlpack__()).tensor.data == CUDA["data"] + 4 + 16
    assert array.__cuda_array_interface__["stream"] == 1
    assert not hasattr(array, "__array_interface__")
    for read in (
        np.asarray,
        memoryview,
        towpath.Array.tolist,
        lambda a: towpath.asarray(a, copy=True),
        lambda a: towpath.convert(a, "numpy"),
        lambda a: a.__dlpack__(dl_device=(1, 0)),
    ):
        with pytest.raises(ExchangeError, match="device"):
            read(array)
    del array


def test_the_producer_orders_the_consumers_stream():
    producer = Producer(**CUDA)
    array = towpath.from_dlpack(producer)
    for stream in (None, 1, 2, -1):
        array.__dlpack__(stream=stream)
    assert len(producer.requests) == 1
    array.T.__dlpack__(stream=77)
    assert producer.requests[-1]["stream"] == 77
    for stream in (0, -2):
        with pytest.raises(ValueError, match="CUDA stream"):
            array.__dlpack__(stream=stream)
    del array


def test_rocm_numbers_its_streams_in_its_own_way():
    producer = Producer(**CUDA | {"device_type": 10})
    array = towpath.from_dlpack(producer)
    for stream in (None, 0, -1):
        array.__dlpack__(stream=stream)
    assert len(producer.requests) == 1
    array.__dlpack__(stream=77)
    assert producer.requests[-1]["stream"] == 77
    for stream in (1, 2, -2):
        with pytest.raises(ValueError, match="ROCm stream"):
            array.__dlpack__(stream=stream)
    del array


@pytest.mark.parametrize("read", [towpath.from_dlpack, towpath.asarray])
def test_the_producer_makes_a_copy_that_towpath_cannot(read):
    original = Producer(device_type=4, data=0x1000)
    duplicate = Producer(device_type=4, data=0x2000, flags=IS_COPIED)

    class Copier:
        def __dlpack__(self, copy=None, **_):
            return (duplicate if copy else original).__dlpack__()

    class Old:
        def __dlpack__(self):
            return original.__dlpack__()

    assert (read(Copier()).ptr, read(Copier(), copy=True).ptr) == (0x1000, 0x2000)
    with pytest.raises(ExchangeError, match="a copy is needed"):
        read(Old(), copy=True)


def test_the_producer_is_asked_to_come_to_the_cpu():
    on_device, on_host = Producer(**CUDA), Producer(flags=IS_COPIED)

    class Movable:
        def __dlpack__(self, dl_device=None, **_):
            return (on_host if dl_device == (1, 0) else on_device).__dlpack__()

    assert_shares(towpath.convert(Movable(), "numpy"), on_host.values.reshape(3, 4))
    assert towpath.explain(Movable(), "numpy").action == "copies"
    with pytest.raises(CopyNeeded, match="from a device"):
        towpath.from_dlpack(Movable(), device="cpu", copy=False)
    with pytest.raises(ExchangeError, match="no driver for the device 'opencl'"):
        towpath.asarray([1], device="opencl")
