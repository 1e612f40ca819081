"""Arrays and buffers in each space of a device."""

import subprocess
import sys

import numpy as np
import pytest

import towpath
from towpath import CopyNeeded, DeviceError, ExchangeError, _engine

VALUES = np.arange(24).reshape(2, 3, 4)
VIEWS = [
    np.s_[...],
    np.s_[1],
    np.s_[::-1, 1:, ::2],
    np.s_[1, 2, 3, ...],
    np.s_[:, :0],
    np.s_[:0:-1],
]


def space_of(device, space):
    if space == "device":
        return device
    return f"emulated_{space}" if device == "emulated" else space


@pytest.fixture(params=["device", "pinned", "managed"])
def space(request, device):
    return space_of(device, request.param)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "int64", "complex128"])
def test_every_view_comes_back(space, dtype):
    values = VALUES.astype(dtype)
    array = towpath.asarray(values.T, device=space).T
    for view in VIEWS:
        back = array[view].to_device("cpu")
        assert (array[view].device, back.device) == (space, "cpu")
        np.testing.assert_array_equal(np.asarray(back), values[view], strict=True)
        assert array[view].tolist() == values[view].tolist()


def test_transfers_are_counted(device, transfers):
    before = towpath.stats().get("to_device", towpath.CallStats()).nbytes
    array = towpath.asarray([1.5, 2.5], device=device)
    assert (transfers(), towpath.stats()["to_device"].nbytes) == ((1, 0), before + 16)
    assert array.to_device(device) is towpath.asarray(array, device=device) is array
    copy = towpath.asarray(array[::-1], copy=True)
    assert (copy.device, transfers()) == (device, (0, 0))
    first, second = copy[0, ...], copy[1, ...]
    assert (float(first), int(second), bool(first), second.item()) == (2.5, 1, True, 1.5)
    assert transfers() == (0, 4)


def test_copy_and_dtype_are_kept_to(space):
    array = towpath.asarray([1, 2], "int16", device=space)
    copy = towpath.asarray(array, device=space, copy=True)
    assert (copy.device, copy.tolist(), copy.ptr != array.ptr) == (space, [1, 2], True)
    cast = towpath.asarray(array, "float32", device=space)
    assert (cast.device, cast.dtype, cast.tolist()) == (space, "float32", [1.0, 2.0])
    for read in (towpath.asarray, towpath.from_dlpack):
        assert read(VALUES, device=space).device == space
        assert read(array, device=space, copy=False) is array
        assert read(array, device="cpu").device == "cpu"
        with pytest.raises(CopyNeeded, match=f"from the device 'cpu' to '{space}'"):
            read(VALUES, device=space, copy=False)


def test_the_host_cannot_read_a_device_by_mistake(device):
    array = towpath.asarray([1], device=device)
    assert not hasattr(array, "__array_interface__")
    for read in (np.asarray, memoryview, lambda a: bytes(towpath.Buffer(a))):
        with pytest.raises(ExchangeError, match=r"to_device\('cpu'\)"):
            read(array)
    with pytest.raises(CopyNeeded):
        towpath.asarray(array, device="cpu", copy=False)


def test_the_host_shares_pinned_memory(device):
    array = towpath.asarray([1, 2], device=space_of(device, "pinned"))
    np.asarray(array)[0] = 5
    assert array.to_device(device).tolist() == [5, 2]
    assert towpath.asarray(array, device="cpu", copy=False).ptr == array.ptr
    assert np.from_dlpack(array).ctypes.data == array.ptr


def test_a_buffer_moves(space):
    buffer = towpath.as_buffer(b"towpath").to_device(space)
    assert isinstance(buffer, towpath.Buffer)
    assert (buffer.device, buffer.size, buffer.readonly) == (space, 7, False)
    assert buffer.to_device(space) is buffer
    assert bytes(buffer[3:].to_device("cpu")) == b"path"
    assert towpath.asarray(buffer[:1]).tolist() == [ord("t")]
    assert bytes(towpath.as_buffer(buffer, copy=True).to_device("cpu")) == b"towpath"
    assert towpath.as_buffer(b"").to_device(space).to_device("cpu").size == 0


def test_managed_memory_stays_within_what_is_free(device, leave_room):
    managed, data = space_of(device, "managed"), np.zeros(6 << 20, np.uint8)
    leave_room(8 << 20)
    first = towpath.asarray(data, device=managed)
    with pytest.raises(MemoryError, match="managed memory"):
        towpath.asarray(data, device=managed)
    del first
    assert towpath.asarray(data, device=managed).device == managed


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "words"),
    [
        (["gpu"], {}, ValueError, "unknown device"),
        ([0], {}, TypeError, "a device is a name"),
        (["opencl"], {}, ExchangeError, "no driver for the device 'opencl'"),
        (["emulated:2"], {}, DeviceError, "only 2 emulated"),
        (["emulated"], {"stream": 3}, ValueError, "stream must be None"),
    ],
)
def test_a_bad_destination(arguments, keywords, error, words):
    for source in (towpath.asarray([1]), towpath.as_buffer(b"1")):
        with pytest.raises(error, match=words):
            source.to_device(*arguments, **keywords)


def test_two_cards(emulated, device):
    array = towpath.asarray(VALUES, device=device).T.to_device("emulated:1")
    assert (array.device, array.to_device(emulated).tolist()) == ("emulated:1", VALUES.T.tolist())


def test_no_library_mistakes_the_emulator_for_cuda(emulated):
    array = towpath.asarray([1], device=emulated)
    for view in (array, towpath.Buffer(array), array.to_device("emulated_managed")):
        assert not hasattr(view, "__cuda_array_interface__")
    assert array.__dlpack_device__()[0] == 9
    with pytest.raises((BufferError, RuntimeError), match="device"):
        np.from_dlpack(array)


def test_an_injected_error_is_raised_and_loses_nothing(emulated):
    array = towpath.asarray(VALUES, device=emulated)
    _engine.fail_emulated_after(0)
    with pytest.raises(DeviceError, match="injected"):
        array.tolist()
    assert array.tolist() == VALUES.tolist()


def test_a_host_read_of_emulated_memory_crashes():
    code = """if True:
        import ctypes, resource, towpath
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        array = towpath.asarray([1], device="emulated")
        ctypes.string_at(array.ptr, 1)
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == -11
