"""A Table and its producer: faults, devices, and who lets go of the memory when."""

import ctypes
import gc
import itertools
import signal
import struct
import threading
import weakref

import numpy as np
import pyarrow as pa
import pytest

from arrow_samples import ARRAYS
from arrow_structs import (
    CUDA,
    ArrowArray,
    ArrowDeviceArray,
    ArrowSchema,
    Handmade,
    inside,
    offering,
)
from resetting import buffers_at_rest
from test_table import table
from towpath._engine import ExchangeError, buffer_count, fail_after

ONCE_EACH = {ArrowSchema: 1, ArrowArray: 1}
NOWHERE = 0x40  # To read it would end the process.


@pytest.fixture(autouse=True)
def _no_collections():
    """Other tests' garbage must not change the count of buffers."""
    gc.disable()
    yield
    gc.enable()


def int32(*values):
    return struct.pack(f"{len(values)}i", *values)


def numbers(**fields):
    return Handmade("i", 3, [None, int32(1, 2, 3)], **fields)


def batch_of(column, rows=3, **fields):
    return Handmade("+s", rows, [None], column, **fields)


def nested(levels):
    return numbers() if levels == 1 else batch_of(nested(levels - 1))


def cyclic():
    column = batch_of(numbers())
    column.schema.children[0] = ctypes.pointer(column.schema)
    return column


MALFORMED = {
    "format '%s' is unknown": lambda: Handmade("%s", 3, []),
    "length is negative": lambda: Handmade("i", -1, [None, None]),
    "overflow": lambda: numbers(offset=2**63 - 2),
    "null_count is 4": lambda: numbers(null_count=4),
    "buffer 1 is NULL": lambda: Handmade("g", 3, [None, None]),
    "too short": lambda: Handmade("i", 2, [None, int32(1, 2)]),
    "offsets run backwards at row 1": lambda: Handmade("u", 3, [None, int32(0, 2, 1, 3), b"abc"]),
    "past its child": lambda: Handmade("+l", 3, [None, int32(0, 1, 2, 4)], numbers()),
    "type id is unknown": lambda: Handmade("+us:0", 3, [b"\0\1\0"], numbers()),
    "more than 64 levels": lambda: nested(65),
    "nested in itself": cyclic,
}


@pytest.mark.parametrize(("cause", "column"), MALFORMED.items(), ids=MALFORMED)
def test_malformed_input_is_refused_and_released(cause, column):
    source, before = batch_of(column()), buffers_at_rest()
    with pytest.raises(ExchangeError, match=f"^column 'c'.*{cause}"):
        table(source)
    assert source.releases == ONCE_EACH
    assert buffer_count() == before


def test_deepest_type():
    source = batch_of(nested(64))
    assert repr(table(source)._copy()._fields()).count("'c'") == 64


def test_trusted_input_is_not_scanned():
    source = batch_of(MALFORMED["offsets run backwards at row 1"]())
    assert len(table(source, trusted=True)) == 3


def test_each_batch_of_one_buffer_is_checked():
    indices, words = pa.array([0, 1, 2]), pa.array(["a", "b", "c"])
    sound = pa.DictionaryArray.from_arrays(indices, words)
    unsound = pa.DictionaryArray.from_arrays(indices, words.slice(0, 2), safe=False)
    with pytest.raises(ExchangeError, match="outside its dictionary at row 2"):
        table(pa.chunked_array([sound, sound, unsound]))

    hidden = pa.StructArray.from_arrays([unsound], ["c"], mask=pa.array([False, False, True]))
    assert len(table(pa.chunked_array([hidden, hidden]), as_column=True)) == 6
    with pytest.raises(ExchangeError, match="outside its dictionary at row 2"):
        table(
            pa.chunked_array([hidden, pa.StructArray.from_arrays([unsound], ["c"])]), as_column=True
        )


def test_uncounted_nulls_are_counted_from_the_right_bit():
    column = Handmade("i", 9, [b"\xe0\x05", int32(*range(12))], offset=3)
    source = batch_of(column, rows=4, offset=4)
    shared = table(source)
    exported = inside(shared.__arrow_c_array__()[1], ArrowArray)
    assert (exported.offset, exported.children[0].contents.null_count) == (0, 1)
    assert pa.table(shared).to_pydict() == {"c": [7, 8, None, 10]}


def test_name_that_is_not_utf8():
    source = numbers()
    source.schema.name = b"a\xff"
    assert table(source).column_names == ["a\ufffd"]


def test_wrong_capsules():
    schema, array = pa.array([1]).__arrow_c_array__()
    for result in schema, [schema, array], (schema,), (schema, array, array):
        with pytest.raises(TypeError, match="tuple of two capsules from __arrow_c_array__"):
            table(offering(array=lambda given=result: given))
    with pytest.raises(TypeError, match=r"'arrow_array' from __arrow_c_array__, not a NoneType"):
        table(offering(array=lambda: (schema, None)))
    with pytest.raises(ExchangeError, match=r"'arrow_schema' .* not one named 'arrow_array'"):
        table(offering(array=lambda: (array, schema)))
    with pytest.raises(ExchangeError, match=r"'arrow_device_array' .* not one named 'arrow_array'"):
        table(offering(device_array=lambda: (schema, array)))
    with pytest.raises(TypeError, match="table of a dict"):
        table({})
    assert len(table(offering(array=lambda: (schema, array)))) == 1


@pytest.mark.parametrize("kind", ["schema", "array", "stream", "device_array", "device_stream"])
def test_capsule_used_twice(kind):
    capsules = getattr(table(pa.array([1])), f"__arrow_c_{kind}__")()
    source = offering(**{kind: lambda: capsules})
    table(source)
    with pytest.raises(ExchangeError, match="only once"):
        table(source)


def raising(error):
    def method():
        raise error

    return method


def test_choice_of_method():
    one, two = table(pa.array([1])), table(pa.array([1, 2]))
    stream, on_device = two.__arrow_c_stream__, one.__arrow_c_device_array__
    assert len(table(offering(array=one.__arrow_c_array__, stream=stream))) == 2
    assert len(table(offering(device_array=on_device, stream=stream))) == 2
    assert len(table(offering(device_array=on_device, stream=raising(OSError())))) == 1
    with pytest.raises(KeyboardInterrupt):
        table(offering(device_array=on_device, stream=raising(KeyboardInterrupt())))
    with pytest.raises(OSError, match="host"):
        table(offering(stream=raising(OSError("host"))))
    with pytest.raises(KeyError) as failure:
        table(offering(device_array=raising(KeyError()), stream=raising(OSError())))
    assert isinstance(failure.value.__context__, OSError)


def test_device_array_passes_through_unread():
    source = batch_of(Handmade("u", 3, [NOWHERE, NOWHERE, NOWHERE + 8]))
    shared = table(table(source.on_device(CUDA, 1, sync_event=NOWHERE + 16)), keep=source)
    assert (shared.device, shared.shape, shared._fields()[0][3]) == ("cuda:1", (3, 1), -1)
    for host_only in shared.__arrow_c_stream__, shared.__arrow_c_array__, shared._copy:
        with pytest.raises(ExchangeError, match="on a device"):
            host_only()
    out = inside(shared._column(0).__arrow_c_device_array__()[1], ArrowDeviceArray)
    assert (out.device_type, out.device_id, out.sync_event) == (CUDA, 1, NOWHERE + 16)
    assert out.array.buffers[:3] == [NOWHERE, NOWHERE, NOWHERE + 8]
    del shared, host_only
    assert source.releases[ArrowArray] == 0
    del out
    assert source.releases == ONCE_EACH


def test_cpu_has_no_number_as_a_device():
    out = inside(table(pa.array([1])).__arrow_c_device_array__()[1], ArrowDeviceArray)
    assert (out.device_type, out.device_id, out.sync_event, *out.reserved) == (1, -1, None, 0, 0, 0)


def test_stream_that_fails_half_way():
    def batches():
        for _ in range(2):
            memory = np.arange(3)
            watched.append(weakref.ref(memory))
            yield pa.record_batch({"a": memory})
            del memory
        raise OSError("disk on fire")

    watched, before = [], buffers_at_rest()
    with pytest.raises(ExchangeError, match=r"producer failed: .*disk on fire"):
        table(pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()))
    assert [memory() for memory in watched] == [None, None]
    assert buffer_count() == before


def test_a_producer_that_runs_out_of_memory():
    def batches():
        yield pa.record_batch({"a": [1]})
        raise MemoryError("no room")

    with pytest.raises(MemoryError, match=r"producer failed: .*no room"):
        table(pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()))


def test_signal_stops_an_endless_stream():
    def interrupt(*_):
        raise TimeoutError

    # No Python code runs in this producer, so only the import can run the handler.
    source = numbers()
    batch = pa.record_batch({"a": pa.array(source)})
    batches = itertools.repeat(batch, 1_000_000)
    reader = pa.RecordBatchReader.from_batches(batch.schema, batches)
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(TimeoutError):
            table(reader)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert next(batches) is batch
    del batch, batches, reader
    assert source.releases == ONCE_EACH


USERS = {
    "table": lambda shared: shared,
    "column": lambda shared: shared._column(0),
    "pyarrow": lambda shared: pa.table(shared)[0],
    "reader": pa.RecordBatchReader.from_stream,
    "array capsule": lambda shared: shared.__arrow_c_array__(),
    "stream capsule": lambda shared: shared.__arrow_c_stream__(),
    "device array capsule": lambda shared: shared.__arrow_c_device_array__(),
    "device stream capsule": lambda shared: shared.__arrow_c_device_stream__(),
}


@pytest.mark.parametrize("last", USERS)
@pytest.mark.parametrize("on_a_thread", [False, True])
def test_released_once_by_the_last_user(last, on_a_thread):
    source, kept, before = batch_of(numbers()), np.arange(3), buffers_at_rest()
    shared, watch = table(source, keep=kept), weakref.ref(kept)
    users = {name: use(shared) for name, use in USERS.items()}
    users = [users[last]]
    del shared, kept
    assert source.releases[ArrowArray] == 0
    assert watch() is not None
    if on_a_thread:
        thread = threading.Thread(target=users.clear)
        thread.start()
        thread.join()
    users.clear()
    assert source.releases == ONCE_EACH
    assert watch() is None
    assert buffer_count() == before


def test_copy_lets_go_of_the_producer():
    source, kept = numbers(), np.arange(3)
    copy, watch = table(source, keep=kept)._copy(), weakref.ref(kept)
    del kept
    assert (source.releases, watch()) == (ONCE_EACH, None)
    assert pa.array(copy._column(0)).to_pylist() == [1, 2, 3]


@pytest.mark.parametrize("use", [USERS["table"], USERS["stream capsule"]])
def test_release_leaves_a_pending_exception_alone(use):
    source = numbers()
    with pytest.raises(ZeroDivisionError):
        _ = use(table(source)), 1 / 0
    assert source.releases == ONCE_EACH


def test_every_allocation_fails():
    source, before = pa.table(ARRAYS).select([0, -1, -2]), buffers_at_rest()
    for successes in itertools.count():
        fail_after(successes)
        try:
            table(source, keep=source)._copy()._column(1).__arrow_c_array__()
        except MemoryError:
            assert fail_after(-1) < 0
        else:
            break
        assert buffer_count() == before
    assert fail_after(-1) == 0
    assert successes > 20
