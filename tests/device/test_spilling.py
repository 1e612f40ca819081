"""A full device spills its coldest buffers to the host. The room here is for three of them."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest

import towpath

SIZE = 8 << 20


@pytest.fixture
def make(device, leave_room):
    towpath.asarray([1, 2], device=device)[::-1].tolist()  # A kernel takes room when it is loaded.
    leave_room(3 * SIZE + SIZE // 2)
    return lambda first: towpath.asarray(np.arange(first, first + SIZE // 8), device=device)


@pytest.fixture
def usage(device, make):
    """The change in what the device holds, in arrays: resident, pinned and spilled."""
    before = towpath.memory_stats().devices[device]

    def since():
        gc.collect()
        now = towpath.memory_stats().devices[device]
        return tuple(round((a - b) / SIZE) for a, b in zip(now[:3], before[:3], strict=True))

    return since


def test_the_coldest_goes_and_comes_back_with_its_views(make, usage, transfers):
    first, second, third = make(100), make(200), make(300)
    view = second[5:1:-2]
    assert (first[0, ...].item(), transfers()) == (100, (3, 1))
    fourth = make(400)
    assert (usage(), transfers()) == ((3, 0, 1), (1, 1))
    assert [int(array[0, ...]) for array in (first, third, fourth)] == [100, 300, 400]
    assert transfers() == (0, 3)
    del second, fourth
    assert (view.tolist(), transfers(), usage()) == ([205, 203], (1, 1), (3, 0, 0))


def test_many_times_the_room(make, usage):
    arrays = [make(first) for first in range(10)]
    assert usage() == (3, 0, 7)
    for first, array in enumerate(arrays):
        assert np.array_equal(array.to_device("cpu"), np.arange(first, first + SIZE // 8))
    del arrays, array
    assert usage() == (0, 0, 0)


def test_freed_memory_is_pooled(device, make):
    address = make(0).ptr
    assert towpath.memory_stats().devices[device].pooled == SIZE
    assert make(1).ptr == address
    towpath.devices.trim()
    assert towpath.memory_stats().devices[device].pooled == 0


@pytest.mark.parametrize("method", ["__dlpack__", "__arrow_c_device_array__"])
def test_an_export_pins_until_it_is_released(make, usage, method):
    array = make(7)
    others = [make(0) for _ in range(3)]
    exported = towpath.asarray(SimpleNamespace(**{method: getattr(array[1:], method)}))
    others += [make(0) for _ in range(3)]
    assert (usage(), exported[:2].tolist()) == ((3, 1, 4), [8, 9])
    unused = getattr(array, method)()
    del exported
    assert usage()[1] == 1
    del unused
    assert usage()[1] == 0
    others += [make(0) for _ in range(3)]
    assert array[0, ...].item() == 7


def test_an_export_outlives_its_array(make, usage):
    exported = towpath.from_dlpack(make(7).__dlpack__())
    others = [make(0) for _ in range(3)]
    assert (exported[0, ...].item(), usage()) == (7, (3, 1, 1))
    del exported, others
    assert usage() == (0, 0, 0)


def test_an_address_pins_for_life(device, make, usage):
    asks = [lambda view: view.ptr, lambda view: towpath.Buffer(view).ptr]
    if device.startswith("cuda"):
        asks.append(lambda view: view.__cuda_array_interface__["data"][0])
    for ask in asks:
        array = make(7)
        address = ask(array[1:])
        others = [make(0) for _ in range(4)]
        assert (usage(), ask(array[1:])) == ((3, 1, 2), address)
        assert (
            towpath.asarray(towpath.Buffer.from_pointer(address, 1, array, device=device)).item()
            == 8
        )
        del array, others
        assert usage() == (0, 0, 0)


def test_looking_at_an_array_pins_nothing(make, usage):
    array = make(7)
    assert towpath.asarray(towpath.Buffer(array)).device == array.device
    assert towpath.explain(array, "numpy").action == "copies"
    assert "7" in repr(array[:1])
    assert usage()[1] == 0


def test_a_device_that_is_full_of_pinned_memory(make):
    arrays = [make(first) for first in range(3)]
    capsules = [array.__dlpack__() for array in arrays]
    with pytest.raises(MemoryError, match="cannot spill because they are in use or exported"):
        make(3)
    capsules.pop()
    assert [int(array[0, ...]) for array in (make(3), *arrays)] == [3, 0, 1, 2]


def test_a_buffer_spills_on_request(device):
    buffer = towpath.as_buffer(b"towpath").to_device(device)
    part = buffer[3:]
    assert (buffer.is_spilled, buffer.spill(), part.is_spilled) == (False, True, True)
    with part.pinned(), buffer.pinned():
        assert (buffer.is_spilled, buffer.spill()) == (False, False)
    assert buffer.spill()
    assert (bytes(part.to_device("cpu")), buffer.is_spilled) == (b"path", False)
    assert buffer.ptr
    assert not buffer.spill()
