"""Running out of memory, and the pool under NumPy."""

import gc
import itertools
import time

import numpy as np
import pandas as pd
import pytest
from numpy._core.multiarray import get_handler_name

import towpath
from comparison import assert_identical
from interpreter import run_python
from resetting import buffers_at_rest
from towpath import _engine

MIB = 1 << 20

CALLS = {
    "group-by": lambda data: data.groupby(["s", "k"])["v"].agg(["sum", "median", "nunique"]),
    "merge": lambda data: data.merge(data.iloc[:40], on="s"),
    "outer merge": lambda data: data.merge(data.iloc[:40], on=["k", "o"], how="outer"),
    "sort": lambda data: data.sort_values(["s", "v"]),
    "filter": lambda data: data[data["v"] > 0.5],
}


def frame():
    random = np.random.default_rng(0)
    words = random.integers(0, 50, 300).astype(str)
    keys, values = random.integers(0, 9, 300), random.random(300)
    return pd.DataFrame({"k": keys, "v": values, "s": words, "o": pd.Series(words, dtype=object)})


def declines_for_memory():
    return sum(entry.kinds["memory"] for entry in towpath.stats().values())


def live_bytes():
    return _engine.pool_usage()[0]


@pytest.fixture(autouse=True)
def _no_garbage_from_other_tests():
    gc.collect()


@pytest.mark.parametrize("name", CALLS)
def test_stock_takes_over_after_any_failed_allocation(name):
    data = frame()
    expected = CALLS[name](data)
    towpath.install(threads=2, min_rows=0)
    _engine.set_step(64)
    buffers, errors, before = buffers_at_rest(), 0, declines_for_memory()
    for successes in itertools.count():
        _engine.fail_after(successes)
        try:
            result = CALLS[name](data)
        except _engine.ResultMemoryError:
            result = None
            errors += 1
        failed = _engine.fail_after(-1) < 0
        if result is None:
            assert failed
        else:  # An op may get by without one of its allocations.
            with towpath.disabled():
                assert_identical(result, expected)
        del result
        if _engine.buffer_count() != buffers:
            gc.collect()
        assert _engine.buffer_count() == buffers
        if not failed:
            break
    towpath.uninstall()
    assert errors + declines_for_memory() - before > successes / 2
    assert_identical(data, frame())


def test_a_real_limit_is_a_memory_error():
    run_python("""
        import resource, towpath, numpy as np, pandas as pd
        from towpath import _engine
        def with_room(mebibytes, work):
            towpath.uninstall()  # Idle blocks would be extra room.
            towpath.install(threads=2)
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            limits = resource.getrlimit(resource.RLIMIT_AS)
            resource.setrlimit(resource.RLIMIT_AS, (used + (mebibytes << 20), limits[1]))
            try:
                work()
            except MemoryError as error:
                return str(error)
            finally:
                resource.setrlimit(resource.RLIMIT_AS, limits)
            raise AssertionError("it fitted")

        keys = np.random.default_rng(0).random(1_000_000)
        frame = pd.DataFrame({"k": keys, "v": 1})
        for work in (
            lambda: frame.groupby("k")["v"].sum(),
            lambda: frame.merge(frame, on="k"),
            lambda: frame.sort_values(["k", "v"]),
            lambda: frame[keys > 0.001],
        ):
            with_room(6, work)
        ones = frame[["v"]].iloc[:200_000]
        for how in "inner", "outer":
            message = with_room(256, lambda: ones.merge(ones, on="v", how=how))
            assert "a join of 40000000000 rows" in message, message
        assert _engine.buffer_count() == 0
        assert (frame["k"] == keys).all() and len(frame.groupby("k")["v"].sum()) == len(keys)
    """)


def test_large_arrays_are_aligned_pool_blocks():
    towpath.install()
    before = live_bytes()
    small = np.empty(1000)
    assert live_bytes() == before
    arrays = [np.empty(MIB + 1, np.uint8), np.zeros(MIB), np.arange(MIB) * 2]
    assert [array.ctypes.data % 64 for array in arrays] == [0, 0, 0]
    assert live_bytes() - before >= sum(array.nbytes for array in arrays)
    del arrays, small
    assert live_bytes() == before


@pytest.mark.parametrize("size", [MIB, 5 * MIB + 3, 40 * MIB])
def test_zeros_are_zero_on_a_reused_block(size):
    towpath.install()
    for _ in range(3):
        np.full(size, 255, np.uint8)
        assert not np.zeros(size, np.uint8).any()


def test_resize_keeps_the_values():
    towpath.install()
    before = live_bytes()
    for sizes in itertools.permutations([10, MIB // 4, MIB]):
        array = np.arange(1, sizes[0] + 1)
        for turn, size in enumerate(sizes):
            array.resize(size, refcheck=False)
            kept = min(sizes[: turn + 1])
            assert (array[:kept] == np.arange(1, kept + 1)).all()
            assert not array[kept:].any()
    del array
    assert live_bytes() == before


def test_an_impossible_array_is_numpys_memory_error():
    towpath.install()
    for make in np.empty, np.zeros:
        with pytest.raises(MemoryError, match="Unable to allocate"):
            make(2**62, np.uint8)


def test_idle_blocks_go_back():
    towpath.install()
    np.ones(MIB)
    deadline = time.monotonic() + 60
    while _engine.pool_usage()[1] and time.monotonic() < deadline:
        time.sleep(0.05)
    assert _engine.pool_usage()[1] == 0


def test_arrays_outlive_uninstall():
    buffers, before, stock_handler = buffers_at_rest(), live_bytes(), get_handler_name()
    expected = CALLS["sort"](frame())
    towpath.install(min_rows=0)
    array, result = np.arange(MIB), CALLS["sort"](frame())
    np.ones(MIB)
    towpath.uninstall()
    assert _engine.pool_usage()[1] == 0
    assert (get_handler_name(), get_handler_name(array)) == (stock_handler, "towpath")
    array.resize(2 * MIB, refcheck=False)
    assert (array[:MIB] == np.arange(MIB)).all()
    assert_identical(result, expected)
    result.iloc[0, 0] = 5
    del array, result
    gc.collect()
    assert (live_bytes(), _engine.buffer_count()) == (before, buffers)


OBJECTS = """
    import pickle, random, tracemalloc
    from towpath import _engine
    MIB = 2**20
    def live():
        return _engine.pool_usage()[0] // MIB
    data = random.Random(0).randbytes(4 * MIB - 999)
"""


def test_large_objects_keep_their_bytes_in_and_out_of_the_pool():
    run_python(
        OBJECTS,
        """
        _engine.pool_objects(True)
        copy, pickled = bytearray(data), pickle.dumps([data])
        assert live() == 8
        for size, pooled in [(2 * MIB - 999, 6), (100, 4)]:
            del copy[size - 1 :]
            assert copy == data[: size - 1] and live() == pooled
        for count, pooled in [(1, 8), (2, 4)]:  # It leaps into the pool, and then outgrows it.
            copy += data
            assert copy == data[:99] + data * count and live() == pooled
        _engine.pool_objects(False)
        assert pickle.loads(pickled) == [data] and live() == 4
        del pickled
        assert live() == 0
        """,
    )


def test_objects_stay_with_an_allocator_that_is_not_malloc():
    check = "_engine.pool_objects(True); copy = bytearray(data); assert live() == 0"
    run_python(OBJECTS, "tracemalloc.start()", check)
    run_python(OBJECTS, check, PYTHONMALLOC="debug")
