"""Memory is freed exactly once, whoever lets go of it last."""

import ctypes
import gc
import itertools
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import towpath
from dlpack_structs import Producer, consume
from interpreter import run_python
from resetting import buffers_at_rest
from towpath import _engine
from versions import needs_dlpack_1

HOLDERS = [
    lambda array: array[1:],
    lambda array: array.__dlpack__(),
    lambda array: array.__arrow_c_array__(),
    lambda array: towpath.convert(array, "numpy"),
    lambda array: towpath.table(array[0]),
]


def on_a_thread_of_c(function, argument):
    """Calls a C function on a thread that Python has never seen."""
    libc, thread = ctypes.CDLL(None), ctypes.c_ulong()
    assert (
        libc.pthread_create(
            ctypes.byref(thread), None, ctypes.c_void_p(function), ctypes.c_void_p(argument)
        )
        == 0
    )
    libc.pthread_join(thread, None)


def test_in_every_order():
    for order in itertools.permutations(range(len(HOLDERS))):
        producer = Producer()
        array = towpath.from_dlpack(producer)
        holders = {i: hold(array) for i, hold in enumerate(HOLDERS)}
        del array
        for i in order:
            assert producer.deletions == 0
            del holders[i]
        assert producer.deletions == 1


@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_from_a_thread_without_the_gil(max_version):
    source = np.arange(3)
    alive = weakref.ref(source)
    tensor = consume(towpath.asarray(source).__dlpack__(max_version=max_version))
    del source
    assert alive() is not None
    on_a_thread_of_c(*tensor)
    assert alive() is None


def test_after_the_interpreter_has_ended():
    run_python(
        """
        import ctypes, dlpack_structs, towpath
        for max_version in (None, (1, 0)):
            capsule = towpath.asarray(bytearray(8)).__dlpack__(max_version=max_version)
            arguments = map(ctypes.c_void_p, dlpack_structs.consume(capsule))
            assert ctypes.CDLL(None)["__cxa_atexit"](*arguments, None) == 0
        """,
        PYTHONPATH=":".join([str(Path(__file__).parent), str(Path(towpath.__file__).parents[1])]),
    )


@needs_dlpack_1
def test_a_long_chain_of_hand_overs():
    run_python("""
        import numpy, towpath
        array, buffer = numpy.zeros(1), bytearray(1)
        for _ in range(100_000):
            array = towpath.from_dlpack(towpath.asarray(numpy.from_dlpack(array)).__dlpack__())
            buffer = towpath.Buffer.from_pointer(8, 0, towpath.Buffer(buffer))
        del array, buffer

        import pyarrow, threading
        tables = [pyarrow.table({"a": [1]})]
        for _ in range(5_000):
            tables[0] = pyarrow.table(towpath.table(tables[0]))
        threading.stack_size(512 * 1024)
        threading.Thread(target=tables.clear).start()
    """)


def test_pandas_writes_in_place_again_once_the_other_side_has_let_go():
    frame = pd.DataFrame({"a": np.arange(3)})
    start = frame["a"].to_numpy().ctypes.data
    for to in ("numpy", "pyarrow"):
        towpath.convert(frame, to)
        frame.loc[0, "a"] = 5
        assert frame["a"].to_numpy().ctypes.data == start


FRAME = pd.DataFrame({"a": [1.5, np.nan] * 30_000, "b": 1})
HAND_OVERS = {
    "copy": lambda: towpath.asarray(np.ones((3, 4)).T, "int8"),
    "lists": lambda: towpath.asarray([[1], np.ones(1)]),
    "buffer": lambda: towpath.as_buffer(b"ab", copy=True),
    "dlpack": lambda: towpath.from_dlpack(towpath.asarray(b"ab").__dlpack__(copy=True)),
    "bits": lambda: towpath.asarray(pa.array(towpath.asarray([True]))),
    "stack": lambda: towpath.asarray(FRAME),
    "table": lambda: towpath.asarray(towpath.table(FRAME)),
    "one column": lambda: towpath.asarray(pa.table({"a": [1]}), copy=False),
}


@pytest.mark.parametrize("name", HAND_OVERS)
def test_each_failed_allocation_is_clean(name):
    before = buffers_at_rest()
    for count in itertools.count():
        _engine.fail_after(count)
        try:
            HAND_OVERS[name]()
        except MemoryError:
            pass
        else:
            break
        finally:
            _engine.fail_after(-1)
    gc.collect()
    assert count > 0
    assert _engine.buffer_count() == before
