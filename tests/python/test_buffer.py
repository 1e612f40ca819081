"""`Buffer` and its factory."""

import gc
import mmap
import pickle
import weakref
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from layouts import Only, address, laid_out
from towpath import Buffer, DeviceBufferLike, ExchangeError, as_buffer


@pytest.mark.parametrize("make", [Buffer, as_buffer])
@pytest.mark.parametrize(
    "source",
    [
        laid_out("c"),
        laid_out("fortran"),
        laid_out("0-d"),
        laid_out("read-only"),
        np.arange(3, dtype=">i4"),
        np.array(["ab", "c"]),
        np.zeros(2, [("O", "i4"), ("b", "u1")]),
        np.arange(3).astype("M8[s]"),
    ],
    ids=lambda source: f"{source.dtype.str}{source.shape}",
)
def test_shares_any_contiguous_buffer(make, source):
    buffer = make(source)
    assert type(buffer) is Buffer
    assert isinstance(buffer, DeviceBufferLike)
    assert (buffer.ptr, buffer.size, len(buffer)) == (address(source), source.nbytes, source.nbytes)
    assert (buffer.device, buffer.readonly) == ("cpu", not source.flags.writeable)
    assert buffer.owner is source
    view = memoryview(buffer)
    assert (view.format, view.readonly, bytes(view)) == ("B", buffer.readonly, source.tobytes("A"))


def test_other_sources():
    source = np.arange(3)
    for offered in (
        Only(source, "__dlpack__"),
        Only(source, "__array_interface__"),
        pa.py_buffer(source),
        towpath.asarray(source),
        Buffer(source),
    ):
        assert Buffer(offered).ptr == address(source)
    assert Buffer(b"").size == 0
    assert not isinstance(source, DeviceBufferLike)


@pytest.mark.parametrize(
    "source",
    ["abc", 3, [1], None, np.array([None]), np.zeros(1, "i8,O"), np.zeros(1, "M8[s],O")],
    ids=repr,
)
def test_what_is_not_bytes(source):
    with pytest.raises(TypeError):
        Buffer(source)


@pytest.mark.parametrize("layout", ["stepped", "reversed", "broadcast", "field"])
@pytest.mark.parametrize("dtype", ["int16", "S3"])
def test_scattered_memory_needs_a_copy(layout, dtype):
    source = laid_out(layout, dtype)
    with pytest.raises(ValueError, match="contiguous"):
        as_buffer(source)
    assert bytes(as_buffer(source, copy=True)) == source.tobytes()


def test_a_copy_is_its_own():
    source = laid_out("fortran")
    copy = as_buffer(source, copy=True)
    assert (bytes(copy), copy.owner, copy.ptr % 64) == (source.tobytes("A"), None, 0)
    assert not np.shares_memory(copy, source)
    assert not as_buffer(b"a", copy=True).readonly
    assert as_buffer(copy) is copy


@given(start=st.none() | st.integers(-12, 12), stop=st.none() | st.integers(-12, 12))
def test_slices(start, stop):
    source = bytearray(range(10))
    whole = Buffer(source)
    part = whole[1:][start:stop]
    assert bytes(part) == source[1:][start:stop]
    assert part.owner is source
    assert part.size == 0 or part.ptr == whole.ptr + bytes(part)[0]


def test_bad_slices():
    with pytest.raises(ValueError, match="step"):
        Buffer(b"abc")[::2]
    with pytest.raises(TypeError, match="slice"):
        Buffer(b"abc")[0]


def test_a_slice_keeps_the_owner_alive_and_open():
    source = mmap.mmap(-1, 16)
    alive, part = weakref.ref(source), Buffer(source)[4:][2:]
    with pytest.raises(BufferError):
        source.close()
    del source
    assert (bytes(part), alive() is not None) == (bytes(10), True)
    del part
    assert alive() is None


def test_from_pointer():
    source = np.arange(4, dtype=np.uint8)
    alive = weakref.ref(source)
    buffer = Buffer.from_pointer(np.uint64(address(source)), 4, source, readonly=True)
    source[0] = 9
    del source
    assert (bytes(buffer), buffer.readonly) == (b"\x09\1\2\3", True)
    assert buffer.owner is alive()
    del buffer
    assert alive() is None
    assert bytes(Buffer.from_pointer(0, 0, None)) == b""


@pytest.mark.parametrize(
    ("ptr", "size", "error"),
    [
        (8.0, 1, TypeError),
        ("8", 1, TypeError),
        (True, 1, TypeError),
        (None, 1, TypeError),
        (b"a", 1, TypeError),
        (8, 1.0, TypeError),
        (-8, 1, ValueError),
        (2**64, 1, ValueError),
        (8, -1, ValueError),
        (8, 2**63, ValueError),
        (0, 1, ValueError),
        (2**64 - 1, 2, ValueError),
    ],
)
def test_bad_pointers(ptr, size, error):
    with pytest.raises(error):
        Buffer.from_pointer(ptr, size, None)


def test_device_memory_is_never_read():
    interface = {"shape": (2, 3), "typestr": "|V5", "data": (4096, False), "version": 3}
    for buffer in (
        Buffer(SimpleNamespace(__cuda_array_interface__=interface)),
        Buffer.from_pointer(4096, 30, None, device="cuda:0"),
    ):
        assert (buffer.device, buffer.size) == ("cuda", 30)
        assert buffer[8:].__cuda_array_interface__["data"] == (4104, False)
        assert towpath.asarray(buffer).device == "cuda"
        for read in (memoryview, pickle.dumps, lambda b: as_buffer(b, copy=True)):
            with pytest.raises(ExchangeError, match="device"):
                read(buffer)
    assert not hasattr(Buffer(b""), "__cuda_array_interface__")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("kind", [bytes, bytearray])
def test_pickles_in_band(protocol, kind):
    loaded = pickle.loads(pickle.dumps(Buffer(kind(b"abcd"))[1:], protocol))
    assert (type(loaded), bytes(loaded), loaded.readonly) == (Buffer, b"bcd", kind is bytes)


@pytest.mark.parametrize("kind", [bytes, bytearray])
def test_pickles_out_of_band(kind):
    buffer, apart = Buffer(kind(10_000)), []
    stream = pickle.dumps(buffer, 5, buffer_callback=apart.append)
    loaded = pickle.loads(stream, buffers=apart)
    assert len(stream) < 100
    assert (loaded.ptr, loaded.size, loaded.readonly) == (buffer.ptr, 10_000, buffer.readonly)


def test_a_stored_pickle_opens():
    assert bytes(pickle.loads(b"\x80\x03ctowpath\nas_buffer\nC\x02ab\x85R.")) == b"ab"


def test_a_cycle_through_the_owner_is_collected():
    class Owner(bytearray):
        pass

    owner = Owner(8)
    owner.views = Buffer(owner)[1:], Buffer.from_pointer(8, 0, owner), towpath.asarray(owner).T
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


def test_the_engines_results_come_from_the_factory():
    rows = towpath._engine.marked_rows(np.array([False, True]))
    assert (type(rows), rows.owner, np.frombuffer(rows, np.int64).tolist()) == (Buffer, None, [1])


def test_an_empty_buffer_is_true():
    buffer = towpath.as_buffer(b"")
    assert buffer
    assert len(buffer) == 0
