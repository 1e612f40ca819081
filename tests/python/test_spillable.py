"""`SpillableBuffer`, and which pages leave memory."""

import os
import pickle

import numpy as np
import pytest

import towpath
from limited import succeed
from towpath import Buffer, SpillableBuffer, as_buffer

MIB = 2**20


@pytest.fixture
def _limited(disk, monkeypatch):
    """By the variable alone, which leaves the rest of the process as it is."""
    monkeypatch.setenv("TOWPATH_MEMORY_LIMIT", "8G")
    monkeypatch.setenv("TOWPATH_SPILL_DIR", disk)
    yield
    monkeypatch.delenv("TOWPATH_MEMORY_LIMIT")
    assert type(as_buffer(b"")) is Buffer


def test_without_a_limit_nothing_spills():
    assert type(as_buffer(b"abc", copy=True)) is Buffer
    assert towpath.memory_stats().limit is None


def test_the_factory_follows_the_variable(disk, monkeypatch):
    monkeypatch.setenv("TOWPATH_MEMORY_LIMIT", "lots")
    for _ in range(2):
        with pytest.raises(ValueError, match="TOWPATH_MEMORY_LIMIT must be a size"):
            as_buffer(b"abc")
    monkeypatch.setenv("TOWPATH_MEMORY_LIMIT", "8G")
    kept = as_buffer(b"abc", copy=True)
    assert type(kept) is SpillableBuffer
    assert not towpath.is_installed()
    monkeypatch.delenv("TOWPATH_MEMORY_LIMIT")
    assert type(as_buffer(b"abc")) is Buffer
    assert kept.spill()
    assert bytes(kept) == b"abc"


@pytest.mark.usefixtures("_limited")
class TestUnderALimit:
    def test_types(self):
        buffer = as_buffer(bytearray(9))
        assert isinstance(buffer, towpath.DeviceBufferLike)
        assert as_buffer(buffer) is buffer
        assert repr(buffer) == "<towpath.SpillableBuffer of 9 bytes on cpu>"
        for same in buffer[2:], as_buffer(Buffer(b"x")), pickle.loads(pickle.dumps(buffer)):
            assert type(same) is SpillableBuffer
        for plain in Buffer(b"x"), Buffer(buffer), SpillableBuffer.from_pointer(0, 0, None):
            assert type(plain) is Buffer
        with pytest.raises(TypeError, match="cannot create"):
            SpillableBuffer(b"x")

    @pytest.mark.parametrize("size", [1, 4096, 70_000, MIB, MIB + 1, 9 * MIB])
    def test_a_copy_goes_and_comes_back(self, size):
        data = np.random.default_rng(size).bytes(size)
        neighbour, buffer = as_buffer(data, copy=True), as_buffer(data, copy=True)
        address, view = buffer.ptr, memoryview(buffer)
        assert not buffer.is_spilled
        assert buffer.spill()
        assert (buffer.is_spilled, neighbour.is_spilled) == (True, False)
        assert towpath.memory_stats().spilled >= size
        assert view[0] == data[0]
        assert not buffer.is_spilled
        assert (view == data, buffer.ptr) == (True, address)
        assert buffer.spill()  # An export does not pin it.

    def test_a_strided_copy(self):
        data = np.arange(60_000).reshape(300, 200)[::2, ::-3]
        buffer = as_buffer(data, copy=True)
        assert buffer.spill()
        assert bytes(buffer) == data.tobytes()

    def test_what_cannot_spill(self):
        on_a_device = as_buffer(Buffer.from_pointer(64, 64, None, device="cuda"))
        for buffer in as_buffer(bytes(MIB)), as_buffer(b"", copy=True), on_a_device:
            assert not buffer.spill()
            assert not buffer.is_spilled
            with buffer.pinned() as same:
                assert same is buffer

    @pytest.mark.parametrize("size", [5000, 5 * MIB])
    def test_pinning(self, size):
        buffer, neighbour = (as_buffer(bytes(size), copy=True) for _ in range(2))
        assert buffer.spill()
        with buffer.pinned():
            assert not buffer.is_spilled
            with buffer[:10].pinned():
                assert not buffer.spill()
            assert not buffer[1:].spill()
            assert not buffer.is_spilled
            assert neighbour.spill()
        assert buffer.spill()

    def test_a_pin_ends_with_an_exception_or_with_its_object(self):
        buffer = as_buffer(bytes(MIB), copy=True)
        with pytest.raises(KeyError), buffer.pinned():
            raise KeyError
        buffer.pinned().__enter__()
        assert buffer.spill()

    def test_the_disk_is_given_back(self, disk):
        buffer = as_buffer(bytes(16 * MIB), copy=True)
        links = (f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd"))
        (file,) = (link for link in links if os.path.realpath(link).startswith(disk))
        assert buffer.spill()
        before = os.stat(file).st_blocks * 512
        del buffer
        assert os.stat(file).st_blocks * 512 <= before - 16 * MIB


@pytest.mark.parametrize("system", [None, "overlay"])
def test_the_coldest_leave_first(disk, system):
    program = """
    (hot, touched), (cold, untouched), (pinned, _) = (spillable(8 * MIB) for _ in range(3))
    others = []
    with pinned.pinned():
        for _ in range(100):
            others.append(spillable(4 * MIB))
            assert not hot.is_spilled and not pinned.is_spilled
            assert touched.sum() == 8 * MIB
    eventually(lambda: cold.is_spilled and others[0][0].is_spilled)
    assert not others[-1][0].is_spilled
    assert untouched.sum() == 8 * MIB
    """
    succeed(program, disk, "256M", sabotage=system)
