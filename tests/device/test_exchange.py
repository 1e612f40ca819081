"""Hand-overs on a device. The conformance suite's reference plays the other library."""

from types import SimpleNamespace

import numpy as np
import pytest

import towpath
from towpath import CopyNeeded, DeviceError, ExchangeError, _engine
from towpath.conformance import command, reference, samples
from towpath.conformance.suite import Suite

DEVICE_PROTOCOLS = ("dlpack-device", "cuda-interface", "arrow-device")
EXPECTED = samples.TENSOR_VALUES["float32"]


@pytest.fixture
def queued(device, monkeypatch):
    """An array whose items a kernel has yet to write."""
    monkeypatch.setenv("TOWPATH_DEVICE", device)
    return towpath.asarray(
        towpath.asarray(EXPECTED[::-1], "float32", device=device)[::-1], copy=True
    )


def test_the_conformance_suite(device, monkeypatch):
    monkeypatch.setenv("TOWPATH_DEVICE", device)
    with Suite(["towpath"]) as suite:
        suite.load()
        pairs = [pair for pair in suite.cells if pair.protocol in DEVICE_PROTOCOLS]
        results = [result for pair in pairs for result in suite.results(pair)]
    assert len(pairs) == 3 * (2 + device.startswith("cuda"))
    assert [result for result in results if result.outcome != "shared"] == []


def test_the_conformance_command_refuses_a_missing_device(capsys):
    with pytest.raises(SystemExit, match="2"):
        command.main(["towpath", "--device", "emulated:9"])
    assert "cannot use the device 'emulated:9'" in capsys.readouterr().err


def test_the_reference_notices_a_producer_that_does_not_order_its_stream(emulated, queued, device):
    if device != emulated:
        pytest.skip("on a GPU the race may go either way")
    careless = SimpleNamespace(__dlpack__=lambda stream, **request: queued.__dlpack__(**request))
    assert reference.from_device_dlpack(careless).tolist() != EXPECTED
    with pytest.raises(DeviceError, match="a stream wait is missing"):
        towpath.devices.synchronize()


def test_the_reference_notices_a_consumer_that_does_not_wait(emulated, monkeypatch):
    monkeypatch.setenv("TOWPATH_DEVICE", emulated)
    capsule = reference.DeviceTensor("float32").__dlpack__(stream=-1)
    assert towpath.from_dlpack(capsule).tolist() != EXPECTED
    with pytest.raises(DeviceError, match="a stream wait is missing"):
        _engine.synchronize(emulated)


def test_a_copy_for_export_is_ordered_too(queued):
    taken = reference.from_device_dlpack(queued[::-1], copy=True)
    assert (taken.tolist(), taken.is_copy) == (EXPECTED[::-1], True)
    assert reference.from_device_array(queued[::2]).tolist() == EXPECTED[::2]


def test_exported_memory_is_not_reused_while_its_consumer_may_read_it(device):
    array, seen = towpath.asarray([1, 2], device=device), np.zeros(2, np.int64)
    stream = _engine.add_stream(device)
    taken = towpath.from_dlpack(array.__dlpack__(stream=stream))
    _engine.queue_copy(device, stream, seen.ctypes.data, taken.ptr, 16)
    del array, taken
    assert towpath.asarray([3, 4], device=device).tolist() == [3, 4]
    _engine.synchronize(device)
    assert seen.tolist() == [1, 2]


def test_anothers_memory_is_read_before_its_owner_can_change_it(device):
    own, zeros = towpath.asarray([1, 2], device=device), np.zeros(2, np.int64)
    copy = towpath.asarray(towpath.from_dlpack(own.__dlpack__()), copy=True)
    stream = _engine.add_stream(device)
    _engine.queue_copy(device, stream, own.ptr, zeros.ctypes.data, 16)
    _engine.synchronize(device, stream)
    assert (copy.tolist(), own.tolist()) == ([1, 2], [0, 0])


def test_dlpack_moves_an_array_on_request(queued):
    assert np.from_dlpack(queued, device="cpu").tolist() == EXPECTED
    assert reference.from_dlpack(queued, dl_device=(1, 0)).is_copy
    with pytest.raises(BufferError):
        queued.__dlpack__(dl_device=(1, 0), copy=False)
    on_host = towpath.asarray(EXPECTED)
    taken = reference.from_device_dlpack(on_host, dl_device=queued.__dlpack_device__())
    assert (taken.tolist(), taken.is_copy) == (EXPECTED, True)


@pytest.mark.parametrize("stream", [0, -2])
def test_a_stream_that_dlpack_forbids(queued, stream):
    with pytest.raises(ExchangeError, match="stream is None, -1 or positive"):
        queued.__dlpack__(stream=stream)


@pytest.mark.parametrize("to", ["numpy", "pyarrow", "pandas"])
def test_convert_brings_it_to_the_host_and_says_so(queued, to, transfers):
    assert towpath.explain(queued, to).startswith("copies: the array is on a device")
    transfers()
    assert np.asarray(towpath.convert(queued, to)).tolist() == EXPECTED
    assert transfers() == (0, 1)
    with pytest.raises(CopyNeeded):
        towpath.convert(queued, to, copy=False)


def test_what_arrow_cannot_take_from_a_device(queued, device):
    with pytest.raises(ExchangeError, match="cannot read"):
        queued.__arrow_c_array__()
    with pytest.raises(ExchangeError, match="booleans are bits"):
        towpath.asarray([True], device=device).__arrow_c_device_array__()
