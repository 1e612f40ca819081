"""Faults that implementations of the protocols have shipped, with real libraries at the far end."""

import contextlib
import ctypes
import gc
import itertools
import threading
import time
import weakref

import duckdb
import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import tensorflow as tf
import torch
from handovers import (
    LIBRARIES,
    address,
    assert_copied,
    assert_refused,
    floats,
    frozen,
    values,
)

import towpath
from arrow_structs import ArrowArray, inside
from dlpack_structs import Producer, capsule_name
from interpreter import run_python
from towpath import ExchangeError, convert


def in_duckdb(array):
    connection = duckdb.connect()
    connection.register("numbers", towpath.table({"a": array}))
    return connection


def read(holder):
    if isinstance(holder, duckdb.DuckDBPyConnection):
        return holder.sql("from numbers").fetchnumpy()["a"].tolist()
    return values(holder).tolist()


def hold(array, library):
    return in_duckdb(array) if library == "duckdb" else convert(array, library, copy=False)


def settles(is_done):
    """A library may let go on a thread of its own, a little later."""
    for _ in range(1000):
        if is_done():
            return True
        gc.collect(0)
        time.sleep(0.01)
    return False


def drop_on_another_thread(holders, name):
    thread = threading.Thread(target=holders.__delitem__, args=[name])
    thread.start()
    thread.join()


def counted_floats():
    memory = floats(12)
    producer = Producer((12,), data=memory.ctypes.data, code=2)
    producer.values = memory
    return producer


@pytest.mark.parametrize("drop", [dict.__delitem__, drop_on_another_thread])
@pytest.mark.parametrize("library", [*LIBRARIES, "duckdb"])
def test_dlpack_deleter_runs_once_whichever_side_or_thread_lets_go_last(library, drop):
    for order in itertools.permutations(["ours", "theirs", "theirs again"]):
        producer = counted_floats()
        holders = {"ours": towpath.from_dlpack(producer)}
        holders["theirs"] = hold(holders["ours"], library)
        holders["theirs again"] = hold(holders["ours"], library)
        for name in order:
            assert read(holders[name]) == list(range(12))
            assert producer.deletions == 0
            drop(holders, name)
        assert settles(lambda producer=producer: producer.deletions > 0)
        assert producer.deletions == 1


def test_dlpack_deleter_runs_once_at_the_end_of_a_chain_through_every_library():
    producer = counted_floats()
    link = towpath.from_dlpack(producer)
    for library in LIBRARIES * 2:
        link = convert(link, library, copy=False)
    assert (address(link), producer.deletions) == (producer.values.ctypes.data, 0)
    del link
    assert settles(lambda: producer.deletions > 0)
    assert producer.deletions == 1


def test_dlpack_deleter_needs_no_gil_when_jax_lets_go_after_its_work():
    square = jax.jit(lambda x: x @ x)
    memory = floats(256 * 256).reshape(256, 256)
    alive = weakref.ref(memory.base)
    results = [square(convert(memory, "jax", copy=False)) for _ in range(20)]
    jax.block_until_ready(results)
    del memory
    assert settles(lambda: alive() is None)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_librarys_memory_lives_as_long_as_our_view_and_no_longer(library):
    memory = floats()
    alive = weakref.ref(memory.base)
    view = towpath.asarray(convert(memory, library, copy=False), copy=False)[2:]
    del memory
    gc.collect(0)
    assert alive() is not None
    assert view.tolist() == list(range(2, 16))
    del view
    assert settles(lambda: alive() is None)


def test_dlpack_deleter_is_harmless_after_the_interpreter_has_ended():
    done = run_python(f"""
        import ctypes, duckdb, numpy as np, towpath

        memory = towpath.asarray(np.ones(1 << 16, np.float32), copy=True)
        held = [towpath.convert(np.asarray(memory), to, copy=False) for to in {LIBRARIES}]
        held += [towpath.asarray(theirs) for theirs in held]
        held += [towpath.convert(ours, to) for ours in held[-7:] for to in {LIBRARIES}]
        duckdb.register("numbers", towpath.table({{"a": np.asarray(memory)}}))
        held += [duckdb.sql("from numbers").to_arrow_reader(10), held]  # In a cycle, too.

        never_freed = [towpath.convert(np.asarray(memory), to) for to in {LIBRARIES}]
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(never_freed))
        print(duckdb.connect().from_arrow(towpath.table({{"a": memory}})).sum("a").fetchall())
    """)
    assert done.stdout == "[(65536.0,)]\n"
    assert "Exception ignored" not in done.stderr


def test_dlpack_capsule_that_a_consumer_refuses_does_not_leak():
    producer = Producer((3,), (2,))
    stepped = towpath.from_dlpack(producer)
    with contextlib.suppress(jax.errors.JaxRuntimeError):
        jax.dlpack.from_dlpack(stepped)
    assert producer.deletions == 0
    del stepped
    assert settles(lambda: producer.deletions > 0)
    assert producer.deletions == 1


@pytest.mark.parametrize("export", [torch.to_dlpack, tf.experimental.dlpack.to_dlpack])
def test_dlpack_capsule_cannot_be_used_twice(export):
    capsule = export(torch.ones(2) if export is torch.to_dlpack else tf.ones(2))
    assert towpath.from_dlpack(capsule).tolist() == [1, 1]
    with pytest.raises(ExchangeError, match="already been used"):
        towpath.from_dlpack(capsule)


@pytest.mark.parametrize("to", LIBRARIES)
def test_dlpack_byte_offset_null_strides_and_null_deleter(to):
    producer = Producer((2, 3), None, byte_offset=20, deleter=False)
    assert values(convert(producer, to)).tolist() == [[5, 6, 7], [8, 9, 10]]


@pytest.mark.parametrize("to", LIBRARIES)
def test_dlpack_null_data_for_an_empty_array(to):
    producer = Producer((0,), data=None, deleter=False)
    assert values(convert(producer, to, copy=False)).shape == (0,)


@pytest.mark.parametrize("to", LIBRARIES)
def test_dlpack_unknown_major_version_is_not_read(to):
    producer = Producer(version=(2, 0))
    assert_refused(producer, to, ExchangeError, "unknown DLPack version")
    assert producer.deletions == len(producer.requests)


@pytest.mark.parametrize("through", LIBRARIES)
def test_dlpack_bool_survives_a_round_trip(through):
    back = convert(convert(torch.tensor([True, False, True]), through), "torch")
    assert (back.dtype, back.tolist()) == (torch.bool, [True, False, True])


def test_dlpack_read_only_memory_never_leaves_in_a_legacy_capsule():
    array = towpath.asarray(jnp.arange(4.0))
    with pytest.raises(BufferError, match="read-only"):
        torch.from_dlpack(array.__dlpack__())
    assert not np.from_dlpack(array).flags.writeable
    copy = tf.experimental.dlpack.from_dlpack(array.__dlpack__(copy=True))
    assert (values(copy).tolist(), address(copy) == array.ptr) == ([0, 1, 2, 3], False)


@pytest.mark.parametrize("consume", [np.from_dlpack, torch.from_dlpack])
def test_dlpack_copy_is_honoured_for_a_consumer(consume):
    array = towpath.asarray(floats())
    assert address(consume(array, copy=False)) == array.ptr
    assert address(consume(array, copy=True)) != array.ptr


@pytest.mark.parametrize("make", [torch.tensor, jnp.array, tf.constant])
def test_dlpack_copy_is_honoured_whatever_the_producer_makes_of_it(make):
    source = make(floats())
    assert towpath.from_dlpack(source, copy=False).ptr == address(source)
    copy = towpath.from_dlpack(source, copy=True)
    assert (copy.ptr == address(source), copy.readonly) == (False, False)


@pytest.mark.parametrize(
    ("version", "name"),
    [(None, b"dltensor"), ((0, 8), b"dltensor"), ((1, 0), b"dltensor_versioned")],
)
def test_dlpack_max_version_is_honoured(version, name):
    array = towpath.asarray(floats())
    capsule = array.__dlpack__(max_version=version)
    assert capsule_name(capsule) == name
    assert torch.from_dlpack(capsule).data_ptr() == array.ptr


@pytest.mark.parametrize("to", LIBRARIES[1:])
def test_buffer_protocol_big_endian_is_not_read_as_native(to):
    for source in np.array([1, 256], ">i4"), (ctypes.c_int32.__ctype_be__ * 2)(1, 256):
        assert_copied(source, to, "big-endian", np.int32([1, 256]))


def test_buffer_protocol_gives_pytorch_and_pyarrow_a_buffers_own_bytes():
    buffer = towpath.Buffer(floats())[8:]
    assert torch.frombuffer(buffer, dtype=torch.float32).data_ptr() == buffer.ptr
    assert pa.py_buffer(buffer).address == buffer.ptr
    assert not pa.py_buffer(towpath.Buffer(frozen(floats()))).is_mutable


SPARSE = [None if i % 5 == 0 else float(i) for i in range(40)]


def check_sparse(source, expected):
    table = towpath.table(source)
    assert pl.DataFrame(table).to_series().to_list() == expected
    assert [row[0] for row in duckdb.from_arrow(table).fetchall()] == expected
    for to in "numpy", "torch", "tensorflow":
        np.testing.assert_array_equal(values(convert(source, to)), np.array(expected, float))


@pytest.mark.parametrize("make", [pa.array, pl.Series])
@pytest.mark.parametrize("offset", [1, 3, 8, 13])
def test_arrow_validity_of_a_slice_is_not_read_from_bit_0(make, offset):
    check_sparse(make(SPARSE)[offset:], SPARSE[offset:])


def test_arrow_null_count_of_minus_1_is_counted():
    class Uncounted:
        def __arrow_c_array__(self, requested_schema=None):
            schema, array = pa.array(SPARSE)[3:].__arrow_c_array__()
            inside(array, ArrowArray).null_count = -1
            return schema, array

    check_sparse(Uncounted(), SPARSE[3:])


@pytest.mark.parametrize("to", LIBRARIES)
def test_arrow_stream_that_fails_half_way_gives_its_error_and_frees_the_rest(to):
    def batches():
        yield pa.record_batch({"a": pa.array(range(1000), pa.float32())})
        raise OSError("the disk has gone")

    before = pa.total_allocated_bytes()
    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.float32()}), batches())
    with pytest.raises(ExchangeError, match="the disk has gone"):
        convert(reader, to)
    assert pa.total_allocated_bytes() <= before


def test_arrow_stream_from_duckdb_that_fails_half_way_gives_its_error():
    query = "select if(i < 2500000, i, error('row too far')) from range(3000000) numbers(i)"
    with pytest.raises((ExchangeError, duckdb.Error), match="row too far"):
        towpath.table(duckdb.connect().sql(query))


class OnGpu:
    def __init__(self):
        self.__cuda_array_interface__ = {
            "shape": (4,),
            "typestr": "<f4",
            "data": (1 << 40, False),
            "version": 3,
        }


@pytest.mark.parametrize("to", ["numpy", "pyarrow", "pandas", "polars"])
def test_cuda_memory_is_never_read_by_the_cpu(to):
    assert_refused(OnGpu(), to, ExchangeError, "device")


def test_a_library_is_imported_only_when_it_is_asked_for():
    run_python(f"""
        import sys, towpath

        def imported():
            return {{name for name in {[*LIBRARIES, "ml_dtypes"]} if name in sys.modules}}

        array = towpath.asarray([1.0, 2.0], "float32")
        assert imported() <= {{"numpy"}}, imported()
        frame = towpath.convert(array, "polars").to_frame("a")
        assert towpath.convert(towpath.table(frame), "polars").equals(frame)
        assert imported() <= {{"numpy", "polars"}}, imported()
        assert towpath.convert(frame, "torch").tolist() == [[1], [2]]
        assert imported() == {{"numpy", "polars", "torch"}}, imported()
    """)


@pytest.mark.parametrize("device", ["emulated", "emulated_pinned", "emulated_managed"])
@pytest.mark.parametrize("to", ["torch", "jax", "tensorflow", "polars"])
def test_the_emulators_memory_reaches_other_libraries_through_the_host(to, device):
    array = towpath.asarray([1, 2], "int32", device=device)
    shares = device.endswith("pinned")
    assert towpath.explain(array, to).action == ("shares" if shares else "copies")
    assert np.asarray(towpath.convert(array, to)).tolist() == [1, 2]
