"""`asarray` of Python's numbers and sequences."""

import collections

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from interpreter import run_python
from layouts import DTYPES, assert_same_bits

NUMBERS = [st.booleans(), st.integers(-(2**63), 2**63 - 1), st.floats(), st.complex_numbers()]


@st.composite
def nested(draw):
    items = st.one_of(draw(st.lists(st.sampled_from(NUMBERS), min_size=1, max_size=2)))
    for length in draw(st.lists(st.integers(0, 3), max_size=3)):
        lists = st.lists(items, min_size=length, max_size=length)
        items = lists | lists.map(tuple)
    return draw(items)


@given(nested())
def test_equals_numpy(source):
    assert_same_bits(towpath.asarray(source), np.array(source))


@pytest.mark.parametrize(
    "source",
    [
        range(5, 0, -2),
        [range(2), (3, 4.5)],
        collections.deque([1, 2]),
        [np.float32(1), np.int8(2)],
        [np.uint8(1), True],
        [np.arange(3, dtype="i2")[::-1], np.ones(3, "u2")],
        [np.zeros((2, 0))],
        [np.arange(2), [0.5, 1]],
        [2**64 - 1],
        [1e300, 2**70 + 0.0],
    ],
    ids=repr,
)
def test_other_items_and_sequences(source):
    assert_same_bits(towpath.asarray(source), np.array(source))


@pytest.mark.parametrize("dtype", DTYPES)
def test_with_a_dtype(dtype):
    source = [[True, 0], [100, 2.75]]
    assert_same_bits(towpath.asarray(source, dtype), np.array(source, dtype))


@pytest.mark.parametrize("dtype", DTYPES[1:9])
def test_integers_never_wrap(dtype):
    limits = np.iinfo(dtype)
    assert towpath.asarray([limits.min, limits.max], dtype).tolist() == [limits.min, limits.max]
    for outside in (limits.min - 1, limits.max + 1, 1e30, 10**5000):
        with pytest.raises(OverflowError, match=dtype):
            towpath.asarray([outside], dtype)


def test_integers_alone_never_become_floats():
    assert towpath.asarray([1, 2**63 + 1]).tolist() == [1, 2**63 + 1]
    for source in ([-1, 2**63], [2**64], -(2**63) - 1):
        with pytest.raises(OverflowError, match="does not fit"):
            towpath.asarray(source)
    assert towpath.asarray([2**64], float).tolist() == [2.0**64]


@pytest.mark.parametrize(
    "source",
    [[[1], [1, 2]], [1, [2]], [[1], 2], [[], [1]], [[1], []], [np.ones(2), np.ones(3)], [[[]], []]],
    ids=repr,
)
def test_ragged(source):
    with pytest.raises(ValueError, match="ragged"):
        towpath.asarray(source)


@pytest.mark.parametrize("source", [["a"], [1, None], [b"a"], [[1], [{}]]], ids=repr)
def test_not_numbers(source):
    with pytest.raises(TypeError, match="number"):
        towpath.asarray(source)


def test_other_refusals():
    with pytest.raises(TypeError, match="imaginary"):
        towpath.asarray([1j], float)
    with pytest.raises(ValueError, match="NaN"):
        towpath.asarray([float("nan")], int)
    with pytest.raises(towpath.CopyNeeded):
        towpath.asarray([1], copy=False)


def test_too_deep_or_too_large_is_refused_at_once():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="64 dimensions"):
        towpath.asarray(loop)
    with pytest.raises(MemoryError):
        towpath.asarray([[[[0] * 10**4] * 10**4] * 10**4] * 10**4)
    with pytest.raises(ValueError, match="overflows"):
        towpath.asarray([range(2**62)] * 8)


def test_a_list_that_shrinks_meanwhile():
    class Vandal:
        def __array__(self):
            source.clear()
            return np.array(1)

    source = [1.5, Vandal(), 3.5]
    with pytest.raises(IndexError):
        towpath.asarray(source)


def test_no_library_is_imported():
    run_python("""
        import pickle, sys, towpath
        array = towpath.asarray([[1, 2.5]], dtype="float32")
        assert memoryview(towpath.from_dlpack(array.__dlpack__())).tolist() == [[1, 2.5]]
        assert bytes(pickle.loads(pickle.dumps(towpath.as_buffer(array)))) == bytes(array)
        assert not {"numpy", "pandas", "pyarrow"} & set(sys.modules)
        towpath.convert(array, "numpy")
        assert not {"pandas", "pyarrow"} & set(sys.modules)
    """)
