"""`__array_interface__` and `__cuda_array_interface__`. The CUDA address is made up."""

from types import SimpleNamespace

import pytest

import towpath
from dlpack_structs import contents
from towpath import ExchangeError

ADDRESS = 0x7F00DEAD0000
SOUND = {"shape": (2, 3), "typestr": "<f4", "data": (ADDRESS, False), "version": 3}


def offering(name="__cuda_array_interface__", **changes):
    return SimpleNamespace(**{name: SOUND | changes})


def test_cuda_round_trip():
    array = towpath.asarray(offering(strides=(4, 8), data=(ADDRESS, True)))
    assert (array.device, array.ptr, array.readonly) == ("cuda", ADDRESS, True)
    assert array.__cuda_array_interface__ == SOUND | {
        "strides": (4, 8),
        "data": (ADDRESS, True),
        "stream": None,
    }
    assert array.T.__cuda_array_interface__["strides"] is None
    assert not hasattr(towpath.asarray([1]), "__cuda_array_interface__")


def test_an_empty_arrays_pointer_is_0():
    assert towpath.asarray(offering())[:0].__cuda_array_interface__["data"] == (0, False)
    assert towpath.asarray(offering(shape=(0,), data=(0, False))).size == 0


def test_the_stream_is_never_ignored():
    array = towpath.asarray(offering(stream=99))
    assert array[1].__cuda_array_interface__["stream"] == 99
    assert towpath.Buffer(array)[4:].__cuda_array_interface__["stream"] == 99
    for stream in (99, -1):
        assert contents(array.__dlpack__(stream=stream)).tensor.data == ADDRESS
    for export in (
        array.__dlpack__,
        lambda: array.__dlpack__(stream=7),
        array.__arrow_c_device_array__,
    ):
        with pytest.raises(ExchangeError, match="stream"):
            export()


def test_device_memory_crosses_as_an_arrow_device_array():
    array = towpath.asarray(offering())
    back = towpath.asarray(SimpleNamespace(__arrow_c_device_array__=array.__arrow_c_device_array__))
    assert (back.device, back.ptr, back.shape) == ("cuda", ADDRESS, (2, 3))
    with pytest.raises(ExchangeError, match="device"):
        array.__arrow_c_array__()


@pytest.mark.parametrize("name", ["__array_interface__", "__cuda_array_interface__"])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": (-1,)}, "negative"),
        ({"shape": (2**40, 2**40)}, "overflows"),
        ({"shape": (2**70,)}, "'shape'"),
        ({"shape": (1,) * 65}, "64 dimensions"),
        ({"shape": (1.0,)}, "'shape'"),
        ({"shape": None}, "'shape'"),
        ({"strides": (4,)}, "'strides'"),
        ({"strides": (2**62, 2**62)}, "overflow"),
        ({"typestr": "<q7"}, "'typestr'"),
        ({"typestr": ""}, "'typestr'"),
        ({"typestr": 4}, "'typestr'"),
        ({"data": (0, False)}, "NULL"),
        ({"data": (-8, False)}, "'data'"),
        ({"data": ("0x10", False)}, "'data'"),
        ({"data": (ADDRESS,)}, "'data'"),
        ({"data": (2**64 - 8, False)}, "overflow"),
        ({"data": None}, "'data'"),
        ({"version": -1}, "'version'"),
        ({"version": None}, "'version'"),
        ({"mask": offering()}, "'mask'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed(name, changes, message):
    for read in (towpath.asarray, towpath.Buffer):
        with pytest.raises(ExchangeError, match=message):
            read(offering(name, **changes))


@pytest.mark.parametrize("stream", [0, -1, "1", True])
def test_malformed_stream(stream):
    with pytest.raises(ExchangeError, match="'stream'"):
        towpath.asarray(offering(stream=stream))


def test_a_later_version_is_read_only_on_the_host():
    later = offering("__array_interface__", shape=(2,), typestr="|u1", data=b"ab", version=4)
    assert towpath.asarray(later).tolist() == [97, 98]
    with pytest.raises(ExchangeError, match="'version'"):
        towpath.asarray(offering(version=4))


def test_other_refusals():
    with pytest.raises(ExchangeError, match="dict"):
        towpath.asarray(SimpleNamespace(__array_interface__=[]))
    with pytest.raises(TypeError, match="M8"):
        towpath.asarray(offering(typestr="<M8[s]"))
    with pytest.raises(ExchangeError, match="device"):
        towpath.asarray(offering(typestr=">f4"))


def test_data_in_a_buffer_is_bounded():
    def read(**changes):
        return towpath.asarray(
            offering("__array_interface__", typestr="|u1", data=bytes(range(8)), **changes)
        )

    assert read(offset=2).tolist() == [[2, 3, 4], [5, 6, 7]]
    assert read(offset=5, strides=(-3, -1)).tolist() == [[5, 4, 3], [2, 1, 0]]
    for changes in (
        {"offset": 3},
        {"offset": -1},
        {"offset": 9},
        {"offset": 4, "strides": (-3, -1)},
    ):
        with pytest.raises(ExchangeError, match="the data"):
            read(**changes)
