"""An Array behaves as an ndarray does, alone and beside one."""

import copy
import ctypes
import operator
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import towpath
from interpreter import run_python
from layouts import LAYOUTS, address, laid_out
from towpath import array_methods, xp
from versions import needs_numpy
from xp_checks import assert_alike, check, outcome

CUBE = np.arange(1, 61).reshape(3, 4, 5)
BINARY = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor matmul lt le eq ne gt ge"
METHODS = """
    x.all(); x.any(1); x.argmax(0); x.argmin(); x.argsort(); x.astype("float32")
    x.astype("int8", casting="safe"); x.clip(5, 9); x.compress([True, False], 0); x.conj(); x.copy()
    x.cumprod(0); x.cumsum(); x.diagonal(1); x.dot(x[0].T); x.flatten("F"); x.max(axis=(0, 1))
    x.mean(1); x.min(keepdims=True); x.nonzero(); x.prod(0); x.ravel(); x.repeat(2, 1)
    x.reshape(6, -1); x.reshape((60,)); x.round(); x[0, 0].searchsorted(3); x.T; x.mT
    x[:1].squeeze(); x.std(ddof=1); x.sum(dtype="int8"); x.swapaxes(0, 1); x.take([1], 1); x.trace()
    x.var(0); x.transpose(); x.transpose(1, 0, 2); x.transpose((2, 0, 1)); x.view("uint8")
    x.T.view("uint8"); x.real; x.imag; x.view("float64"); x.tobytes(); x.tobytes("F"); x.item(7)
    x.item(1, 2, 3); x.T.flat[3:9]; list(x[0].flat); -x; +x; abs(x); ~x; divmod(x, 7); divmod(7, x)
    3 in x; 0 in x; len(x); bytes(x.data); str(x); str(x[0, 0, 0]); f"{x.mean():.3f}"; f"{x:.3f}"
    complex(x[0, 0, 0]); round(x.mean()); round(x.mean() / 7, 2); bool(x); [9, 8][x[0, 0, 0]]
    [9, 8][x.mean()]; range(x[0, 0, 2]); x.flags.c_contiguous; x.T.flags["F_CONTIGUOUS"]
    x.T.flags.c_contiguous; bool(x.dtype.type(2) == 2); x.copy("F").strides
    x.T.astype("int8").strides
"""


@pytest.mark.parametrize("name", BINARY.split())
def test_operators(name):
    function, square = getattr(operator, name), CUBE[0, :, :4] % 7 + 1
    for other in [
        square,
        square[0],
        square / 2,
        2,
        2.5,
        True,
        np.float32(2),
        [1, 2, 3, 4],
        "a",
        None,
    ]:
        if name in ("eq", "ne") and (other is None or isinstance(other, str)):
            assert function(towpath.asarray(square), other) is (name == "ne")
            continue
        if (name in ("mul", "mod", "matmul") and isinstance(other, str)) or (
            name == "matmul" and other is None
        ):
            continue
        check(lambda _, x, other: function(x, other), square, other)
        check(lambda _, x, other: function(other, x), square, other)
        beside = towpath.asarray(square)  # The other stays an ndarray.
        assert_alike(
            outcome(lambda o=other, x=beside: function(o, x)),
            outcome(lambda o=other: function(o, square)),
        )


@pytest.mark.parametrize("name", BINARY.split()[:13])
def test_operators_in_place(name):
    def compute(_, x, other):
        target = x.copy()
        assert getattr(operator, "i" + name.rstrip("_"))(target, other) is target
        return target

    square = CUBE[0, :, :4] % 7 + 1
    for x in [square, square.astype("float32")]:
        for other in [square, 2, square / 2, np.stack([square] * 2)]:
            check(compute, x, other)
    plain = square.astype(float)
    assert operator.iadd(plain, towpath.asarray(square)) is plain
    assert (plain == 2 * square).all()


@pytest.mark.parametrize(
    "call", [c.strip() for line in METHODS.splitlines() for c in line.split(";") if c.strip()]
)
def test_methods(call):
    check(eval(f"lambda _, x: {call}"), CUBE)


def test_methods_that_write():
    def compute(m):
        x = m.array([[3, 1j], [2, 0]])
        x.sort(0)
        x.imag = [5, 6]
        x.real[0] += 1
        x.T.flat[1] = 9
        x.put([3], 7)
        line = m.array([4, 2, 3])
        line.partition(0)
        line[1:].fill(8)
        line[0], line[1] = line[1], line[0]
        return x, line

    check(compute)


@st.composite
def keys(draw):
    parts, pairs = [], draw(st.sampled_from([(), (2,), (2, 3)]))
    for length in CUBE.shape[: draw(st.integers(1, 3))]:
        places = st.integers(-length, length - 1)
        parts += [None] * draw(st.integers(0, 1))
        parts.append(
            draw(
                places
                | st.slices(length)
                | npst.arrays(draw(st.sampled_from(["int8", "int64"])), pairs, elements=places)
                | st.lists(places, min_size=2, max_size=2)
                | npst.arrays(bool, length)
            )
        )
    return draw(
        st.sampled_from([tuple(parts), (..., parts[-1]), parts[-1]])
        | npst.arrays(bool, (3, 4))
        | st.booleans()
    )


@pytest.mark.parametrize("wrapped", [False, True])
@given(key=keys(), value=st.sampled_from([7, 2.5, np.array([4]), [[1], [2]]]))
def test_indexing_and_assignment(wrapped, key, value):
    def compute(m, x):
        parts = [
            m.asarray(k) if wrapped and isinstance(k, np.ndarray) else k
            for k in (key if isinstance(key, tuple) else [key])
        ]
        target = x.copy()
        if x[tuple(parts)].ndim or np.ndim(value) == 0:
            target[tuple(parts)] = value
        return x[tuple(parts)], target

    check(compute, CUBE)


def test_bad_assignments():
    x = xp.zeros(3, xp.int8)
    for key, value, error, message in [
        (0, 300, OverflowError, "does not fit int8"),
        ([0], 300, OverflowError, "does not fit int8"),
        (np.s_[:], [1, 2], ValueError, "cannot broadcast"),
        (3, 1, IndexError, "outside"),
        ([3], 1, IndexError, "out of bounds"),
        (0, "a", TypeError, "neither an array"),
        (0, 1j, TypeError, "imaginary"),
    ]:
        with pytest.raises(error, match=message):
            x[key] = value
    assert x.tolist() == [0, 0, 0]
    for key in [0, [0]]:
        with pytest.raises(ValueError, match="read-only"):
            towpath.asarray(b"ab")[key] = 1
    with pytest.raises(TypeError, match="deleted"):
        del x[0]
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


SCALARS = """
    x[1, 1]; x.sum(); x.max() + 1; x.argmax(); x[0] @ x[1]; m.int64(4); x.mean().astype("int64")
    pickle.loads(pickle.dumps(x.sum())); m.count_nonzero(x); m.median(x).astype("int64")
"""


@pytest.mark.parametrize("made", SCALARS.strip().replace("\n", ";").split(";"), ids=str.strip)
def test_what_numpy_gives_as_a_scalar_acts_as_a_number(made):
    def use(m, x):
        before = now = eval(made.strip(), {"m": m, "x": x, "pickle": pickle})
        now += 1
        now /= 2
        return before, now, len([0] * before), len(before * (1, 2)), {before: 7}[int(before)]

    assert check(use, CUBE[0])[-1] == 7


def test_other_arrays_of_no_dimensions_are_arrays():
    def use(m, x):
        held = [m.asarray(2), m.array(x.sum()), m.asarray(x.max()), x[0, 0, ...].copy()]
        for each in held:
            each += 1
        return held, held[0] * [1, 2]

    check(use, CUBE[0])
    with pytest.raises(TypeError, match="unhashable"):
        hash(xp.asarray(2))
    missing = xp.float64(np.nan)
    assert len({missing, *[float("nan") for _ in range(3)], missing}) == 4


def test_writes_reach_only_what_numpys_do():
    def write(m, x):
        x = x.copy()
        x[:, 0].ravel()[0] = -1
        x[1].ravel()[0] = -2
        x[2, 2] += 0.5
        x[3].flat = [7, 8]
        return x, x.flat == 7, x.flat.copy(), x.byteswap(), (x % 2).choose([x, 0])

    assert check(write, CUBE[0])[0][1, 0] == -2


def test_an_array_indexes_an_ndarray():
    plain = np.arange(5) * 10
    for key in [[3, 1], [[0], [4]], 2, [2], [True, False, True, False, False]]:
        picked = plain[xp.asarray(key)]
        assert isinstance(picked, np.ndarray | np.generic)
        assert picked.tolist() == plain[key].tolist()
    plain[xp.asarray([0])] = xp.asarray([7])
    assert plain[: xp.asarray(2)].tolist() == [7, 10]


@pytest.mark.parametrize("layout", LAYOUTS)
@needs_numpy("2.1.0", "the copy= of reshape")
def test_reshape_gives_a_view_where_numpy_does(layout):
    source = laid_out(layout, "int32")
    for shape in [-1, (1, -1, 1), (3, -1), (-1, 5), (2, -1), (3, 2, -1), (2, 2, -1, 5)]:
        expected = check(lambda m, x, shape=shape: m.reshape(x, shape, copy=False), source)
        if isinstance(expected, np.ndarray) and expected.size:
            assert xp.reshape(source, shape).ptr == address(expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pickles_and_copies(layout):
    x = towpath.asarray(source := laid_out(layout, "int16"))
    for made in [
        copy.copy(x),
        copy.deepcopy(x),
        *(pickle.loads(pickle.dumps(x, p)) for p in (2, 5)),
    ]:
        assert_alike(made, source)
        assert not np.shares_memory(np.asarray(made), source)
        assert made.flags.f_contiguous or not source.flags.f_contiguous
    half = xp.asarray([1.5], xp.bfloat16)
    assert repr(pickle.loads(pickle.dumps(half))) == "Array([1.5], dtype=bfloat16)"


def test_orders():
    source = np.asfortranarray(CUBE)
    for order in "CFAK":
        for call in [
            "m.array(x, order=o)",
            "m.asarray(x, 'f4', o)",
            "m.ones_like(x, order=o)",
            "m.copy(x, o)",
        ]:
            check(eval(f"lambda m, x, o: {call}.strides"), source, order)
    assert xp.asfortranarray(source).ptr == address(source)
    with pytest.raises(towpath.CopyNeeded, match="order"):
        xp.asarray(source, order="C", copy=False)
    with pytest.raises(ValueError, match="order must be"):
        xp.copy(source, "Z")


@pytest.mark.parametrize(
    "source",
    [
        np.array(2.5),
        np.eye(2, dtype="f4"),
        np.zeros((0, 3)),
        np.zeros(0, int),
        np.arange(2000),
        np.array([True]),
    ],
    ids=lambda source: f"{source.dtype}{source.shape}",
)
@needs_numpy("2.2.0", "the shape of a long array to its repr")
def test_repr(source):
    assert repr(towpath.asarray(source)).split() == repr(source).replace("array", "Array").split()


def test_numpys_functions_take_and_give_arrays():
    for call in [
        lambda x: np.add(x, CUBE),
        lambda x: np.sin(x, dtype="float32"),
        lambda x: np.add.reduce(x, axis=1, initial=2),
        lambda x: np.maximum.accumulate(x),
        lambda x: np.multiply.outer(x[0, 0], [1, 2]),
        lambda x: np.modf(x / 7),
        lambda x: np.mean(x, axis=0),
        lambda x: np.concatenate([x, CUBE]),
        lambda x: np.block([[x[0], x[1]]]),
        lambda x: np.linalg.svd(x[0]).S,
        lambda x: np.average(a=x, weights=x),
        lambda x: np.shape(x),
    ]:
        check(lambda _, x, call=call: call(x), CUBE)
    x, out = xp.ones(2), xp.zeros(2)
    assert np.add(x, x, out=out) is out
    assert np.cumsum(out, out=x) is x
    np.copyto(out, x)
    assert out.tolist() == [2, 4]
    assert np.add(xp.arange(2), np.array([1, 2], object)).tolist() == [1, 3]


def test_other_types_keep_their_say():
    class Aloof:
        __array_ufunc__ = None

        def __radd__(self, other):
            return "mine"

    x, series = xp.asarray([1.0, 2]), pd.Series([10.0, 20], ["a", "b"])
    for result in (x + series, series + x, np.add(x, series)):
        pd.testing.assert_series_equal(result, pd.Series([11.0, 22], ["a", "b"]))
    assert (x * np.ma.array([1, 2], mask=[False, True])).tolist() == [1, None]
    assert x + Aloof() == "mine"
    for target in (x, np.asarray(x)):
        with pytest.raises(TypeError, match="'Aloof' does not support ufuncs"):
            target += Aloof()
    assert pd.DataFrame({"x": x})["x"].tolist() == [1, 2]


def test_an_override_is_told_that_an_operator_is_in_place():
    class Metres:
        def __array_ufunc__(self, ufunc, method, *inputs, out=None):
            if out:
                raise TypeError("a plain array cannot hold units")
            return np.ones(2)

    x = xp.asarray([1.0, 2])
    assert (x * Metres()).tolist() == [1, 1]
    with pytest.raises(TypeError, match="cannot hold units"):
        x *= Metres()
    operator.iadd(x, pd.Series([10.0, 20]))
    with pytest.raises(ValueError, match="two dimensions"):
        x @= pd.Series([1.0, 2])
    assert x.tolist() == [11, 22]


def test_a_negative_index_from_c_counts_from_the_end_once():
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_ssize_t)
    item_of, x = signature(("PySequence_GetItem", ctypes.pythonapi)), xp.asarray([1, 2, 3])
    assert item_of(x, -3) == 1
    with pytest.raises(IndexError, match="index -4 is outside"):
        item_of(x, -4)


def test_the_namespace():
    x = xp.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2023.12") is xp
    with pytest.raises(ValueError, match="unknown version"):
        x.__array_namespace__(api_version="1999.01")


def test_methods_load_on_first_use():
    assert all(hasattr(towpath.Array, name) for name in array_methods.NAMES)
    code = """
        import sys, towpath
        x = towpath.asarray([1, 2]) * 2
        assert "numpy" not in sys.modules
        x.real = 3
        print(x.sum())
    """
    assert run_python(code).stdout == "6\n"
