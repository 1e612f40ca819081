"""Indexing, sorting and `unique` on a device."""

import numpy as np
import pytest
from card_checks import check, upload, whole_numbers
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from layouts import DTYPES, LAYOUTS, laid_out
from towpath import xp
from xp_checks import hard_numbers

SHAPE = (3, 4, 3, 2)
PARTS = st.one_of(
    st.sampled_from([None, ..., slice(None), slice(None, None, -2), slice(1, 1), True, False]),
    st.integers(-3, 2),
    arrays.arrays(
        st.sampled_from(["int8", "int64"]),
        st.sampled_from([(1,), (2,), (5,), (2, 1), (1, 5)]),
        elements=st.integers(-2, 1) | st.integers(-3, 3),
    ),
    arrays.arrays(bool, st.sampled_from([(3,), (4,), (2,), (3, 4), (4, 3), (3, 2)])),
)


def test_any_key_gets_and_sets(device):
    x = np.arange(np.prod(SHAPE), dtype="int16").reshape(SHAPE)

    def put(_, x, values, *key):
        x[key] = values
        return x

    @settings(max_examples=400)
    @given(st.lists(PARTS, min_size=1, max_size=4))
    def compare(key):
        transfers = {"reads": len(key) + 1, "uploads": sum(type(part) is bool for part in key)}
        taken = check(device, lambda _, x, *key: x[key], x, *key, may_fail=True, **transfers)
        if isinstance(taken, np.ndarray):
            values = -np.arange(taken.size, dtype="float32").reshape(taken.shape)
            for each in (values, 99):
                check(device, put, x.copy(), each, *key, **transfers)

    compare()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["bool", "float16", "int32", "complex64", "complex128"])
def test_every_layout_and_width(device, layout, dtype):
    x = laid_out(layout, dtype)
    mask = np.asarray(whole_numbers("int8", (1, *x.shape))[0] > 0)
    check(device, lambda _, x, mask: (x[mask], x.T[mask.T]), x, mask, reads=2)
    check(device, lambda xp, x: xp.nonzero(x), x, reads=1, may_fail=x.ndim == 0)


def test_long_masks_and_lists(device):
    def compute(xp, x, places):
        x[x < 0] = 5
        x[x == 2] = x[x == 2] * 3
        return x, x[places], xp.nonzero(x), x[:, places]

    places = np.random.default_rng(0).integers(-90, 90, 700).astype("int32")
    check(device, compute, whole_numbers("float32", (90, 101)), places, reads=5)


def test_the_last_value_for_a_place_stays(device):
    def put(xp, x, rows, columns):
        x[rows, columns] = xp.cumsum(xp.ones_like(rows))
        return x

    rows, columns = np.random.default_rng(0).integers(-9, 9, (2, 3000))
    check(device, put, np.zeros((9, 11)), rows, columns, reads=1)


def test_values_that_overlap_their_target(device):
    def put(_, x, places):
        x[places] = x
        return x

    x, places = np.arange(3000), np.random.default_rng(0).permutation(3000)
    expected = np.empty_like(x)
    expected[places] = x
    assert put(xp, upload(x, device), upload(places, device)).tolist() == expected.tolist()


def test_a_bad_index_writes_nothing(device):
    x = xp.arange(5, device=device)
    with pytest.raises(IndexError, match="index -6 is out of bounds for an axis of 5 items"):
        x[[0, 1, -6]] = 9
    with pytest.raises(ValueError, match="do not broadcast"):
        x[[0, 1]] = [7, 8, 9]
    with pytest.raises(IndexError, match="not float64"):
        x[x * 1.0] = 9
    with pytest.raises(IndexError, match=r"shape \(4,\) does not fit"):
        x[x[1:] > 0] = 9
    with pytest.raises(ValueError, match="read-only"):
        xp.broadcast_to(x, (2, 5))[[0]] = 9
    assert x.tolist() == [0, 1, 2, 3, 4]


def test_indices_and_values_from_the_host(device):
    x = xp.arange(5, dtype="uint8", device=device)
    x[[0, 4]] = [200, 201]
    x[np.array([False, True, False, False, False])] = np.uint8(7)
    x[2:4] = [8, 9]
    assert x[np.array([0, 1, 2, 3, -1])].tolist() == [200, 7, 8, 9, 201]
    assert x[[]].shape == (0,)
    x[0], x[1] = x[1], x[0]
    assert [item.item() for item in x[:2]] == [7, 200]


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip", "other"])
@pytest.mark.parametrize("axis", [None, 0, 1, -1, 3])
def test_take(device, axis, mode):
    x = whole_numbers("int32", (3, 4, 5))
    for places in ([[2, -3], [0, 0]], [70, -70, 1], 2, []):
        places = np.array(places, "int64")
        check(
            device,
            lambda xp, x, i: xp.take(x, i, axis, mode=mode),
            x,
            places,
            reads=1,
            may_fail=True,
        )


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_sort_and_take_along_an_axis(device, axis):
    def compute(xp, x):
        places = xp.argsort(x, axis, stable=True)
        return places, xp.sort(x, axis, stable=True), xp.take_along_axis(x, places, axis)

    check(device, compute, hard_numbers("float32", 420).reshape(7, 6, 10), reads=8)


def test_a_descending_sort_is_stable(device):
    x = xp.asarray([1, 3, 1, 2, 3], device=device)
    assert xp.argsort(x, descending=True).tolist() == [1, 4, 3, 0, 2]
    assert xp.sort(x, descending=True).tolist() == [3, 3, 2, 1, 1]


@pytest.mark.parametrize("dtype", DTYPES)
def test_unique(device, dtype):
    x = whole_numbers(dtype, (20, 30))
    check(device, lambda xp, x: xp.unique(x, True, True, True), x, reads=8)
    check(device, lambda xp, x: (xp.unique(x), xp.unique_counts(x)), x, reads=16)
