"""The ufuncs of `towpath.xp`, beside NumPy's."""

import inspect
import itertools
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import towpath
from layouts import DTYPES, LAYOUTS
from resetting import buffers_at_rest
from towpath import _engine, xp
from towpath.xp import deferred, ufunc_types
from versions import needs_numpy, needs_whole_sums
from xp_checks import CONFIGURATIONS, assert_alike, check, configured, hard_numbers, outcome

NAMES = [name for name in _engine.FUNCTIONS if name not in ("clip", "half_power", "where")]
EXTREMES = ("maximum", "minimum", "fmax", "fmin")  # NumPy's choice of zero depends on the CPU.
OWN_COMPLEX = ("expm1", "log1p", "sign", "tanh")


@pytest.fixture
def engine_only(monkeypatch):
    """Fails a call that NumPy runs in the engine's place, unless NumPy refuses it."""

    def forbid(*args, **options):
        by_numpy(*args, **options)
        pytest.fail(f"NumPy ran {args[:2]}")

    by_numpy = ufunc_types.by_numpy
    for module in (deferred, ufunc_types):
        monkeypatch.setattr(module, "by_numpy", forbid)


def applied(name, method="__call__", **options):
    return lambda m, *arrays: getattr(getattr(m, name), method)(*arrays, **options)


@pytest.mark.usefixtures("engine_only")
@pytest.mark.parametrize("name", NAMES)
@needs_numpy("2.1.0", "the rounding of integers to integers")
def test_each_function_has_numpys_bits(name):
    for dtype in map(np.dtype, DTYPES):
        inputs = [hard_numbers(dtype, 700, seed) for seed in range(getattr(xp, name).nin)]
        if dtype.kind == "c" and name in OWN_COMPLEX:
            continue
        if _is_half(name, dtype) or (name, dtype) == ("positive", bool):  # NumPy 2.6 allows that.
            continue
        if name == "floor_divide":
            inputs = [np.nan_to_num(each) for each in inputs]
        if name == "pow" and dtype.kind == "i":
            inputs[1] &= np.iinfo(dtype).max
        if name == "reciprocal" and dtype.kind in "biu":
            inputs = [each[each != 0] for each in inputs]  # NumPy casts an infinity.
        if dtype.kind == "c" and name not in ("isnan", "isinf", "isfinite", "equal"):
            inputs = [np.where(np.isnan(each), 1, each) for each in inputs]
        check(applied(name), *inputs, zero_signs=name not in EXTREMES)


def _is_half(name, dtype):
    """Whether it runs in float16, where NumPy rounds another library's float32."""
    function = getattr(np, name)
    result = outcome(lambda: function(*[np.ones(1, dtype)] * function.nin))
    exact = "abs add ceil copysign divide floor multiply negative rint sign sqrt square subtract"
    return getattr(result, "dtype", None) == np.float16 and name not in exact.split()


@pytest.mark.parametrize("name", NAMES)
def test_half_floats_and_own_complex_functions_are_close(name):
    generator = np.random.default_rng(0)
    for dtype, tolerance in [("float16", 2e-3), ("complex128", 1e-13)]:
        parts = generator.uniform(-3, 3, (2, getattr(xp, name).nin, 200))
        inputs = (parts[0] + 1j * parts[1] if dtype == "complex128" else parts[0]).astype(dtype)
        expected = outcome(lambda inputs=inputs: getattr(np, name)(*inputs))
        actual = outcome(lambda inputs=inputs: getattr(xp, name)(*inputs))
        if isinstance(expected, Exception):
            assert_alike(actual, expected)
        else:
            assert actual.dtype == expected.dtype
            np.testing.assert_allclose(actual, expected, tolerance)


@pytest.mark.parametrize(
    "name", ["add", "subtract", "divide", "less", "atan2", "bitwise_or", "pow"]
)
def test_promotion(name):
    numbers = [True, 3, -3, 300, 2**63, 2**70, 2.5, 2j, np.float64(2), np.int8(2), np.float32(2)]
    operands = [np.array([1, 2]).astype(dtype) for dtype in DTYPES]
    pairs = [
        *itertools.product(operands, operands + numbers),
        *itertools.product(numbers, operands),
    ]
    for pair in pairs + list(itertools.product(numbers[:4] + numbers[6:], repeat=2)):
        actual, expected = (
            outcome(lambda m=m, pair=pair: getattr(m, name)(*pair)) for m in (xp, np)
        )
        if name == "less" and isinstance(expected, OverflowError):
            assert actual.dtype == xp.bool  # NumPy compares only integers with so large a one.
        elif isinstance(expected, Exception):
            assert_alike(actual, expected)
        else:
            assert actual.dtype == expected.dtype, pair
            np.testing.assert_allclose(actual, expected, 2e-3)


def test_comparisons_of_integers_are_exact():
    signed, unsigned = (
        np.array([-1, 2**53 + 1, 2**63 - 1]),
        np.array([2**64 - 1, 2**53, 2**63], "u8"),
    )
    for name in ["equal", "less", "greater_equal"]:
        for other in [unsigned, 2**63, -(2**63) - 1, 10**400, -(10**400)]:
            check(applied(name), signed, other)
            check(applied(name), other, signed)


@pytest.mark.usefixtures("engine_only")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    for dtype in ["int16", "float64", "complex64"]:
        first = LAYOUTS[layout](hard_numbers(dtype, 60).reshape(3, 4, 5))
        for second in [first, first.copy("F"), first.astype("complex128"), 2]:
            expected = check(applied("subtract"), first, second)
            if expected.size > 1:
                assert (
                    outcome(lambda a=first, b=second: xp.subtract(a, b)).strides == expected.strides
                )


@given(st.data())
def test_broadcasting(data):
    shapes = data.draw(
        npst.mutually_broadcastable_shapes(num_shapes=3, max_dims=4, min_side=0, max_side=20)
    )
    dtypes = ["bool", data.draw(st.sampled_from(DTYPES)), data.draw(st.sampled_from(DTYPES))]
    mask, first, second = (
        hard_numbers(dtype, int(np.prod(shape)), len(shape)).reshape(shape)
        for dtype, shape in zip(dtypes, shapes.input_shapes, strict=True)
    )
    check(applied("add"), first, second)
    check(lambda m, *arrays: m.where(*arrays), mask, first, second)

    def masked(m, mask, first, second):
        out = m.full(shapes.result_shape, 7, "complex128")
        assert m.add(first, second, out=out, where=mask, dtype="complex128") is out
        return out

    check(masked, mask, first, second)


def test_long_runs_and_short_rows():
    for shape, other in [
        ((3000, 3), (3,)),
        ((3000, 3), (3000, 1)),
        ((3, 3000), (3, 1)),
        ((70_000,), ()),
    ]:
        first = hard_numbers("int32", int(np.prod(shape))).reshape(shape)
        check(
            applied("multiply"), first, hard_numbers("float32", int(np.prod(other))).reshape(other)
        )


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (np.s_[:-1], np.s_[1:]),
        (np.s_[1:], np.s_[:-1]),
        (np.s_[::-1], np.s_[:]),
        (np.s_[5:6], np.s_[:]),
        (np.s_[:], np.s_[:]),
    ],
)
def test_overlap(source, target):
    def compute(m):
        whole = m.arange(3000)
        m.add(whole[source], whole[target], out=whole[target])
        whole[target] = whole[source]
        return whole

    check(compute)


def test_out_may_be_any_writable_array():
    out, buffer = np.zeros(2), bytearray(2)
    assert xp.add([1, 2], 1, out) is out
    assert xp.negative(np.array([255, 254], "u1"), out=(buffer,)) is buffer
    assert (out.tolist(), list(buffer)) == ([2, 3], [1, 2])
    for bad, error, message in [
        ([0, 0], TypeError, "must be an array"),
        (bytearray(2), TypeError, "cast"),
        (np.broadcast_to(0.0, 2), ValueError, "read-only"),
        (np.zeros(3), ValueError, r"shape \(2,\) into the shape \(3,\)"),
        (np.zeros(2, ">f8"), ValueError, "big-endian"),
    ]:
        with pytest.raises(error, match=message):
            xp.add([1.5, 2], 1, out=bad)


def test_other_arguments():
    x = np.arange(1, 7).reshape(2, 3)
    for options in [
        {"dtype": "float32"},
        {"dtype": "int8"},
        {"dtype": "uint8"},
        {"dtype": "bool"},
        {"dtype": "uint8", "casting": "unsafe"},
        {"order": "F"},
        {"unknown": 1},
    ]:
        for name in ["add", "divide", "less", "gcd"]:
            check(applied(name, **options), x, x)
    check(applied("divmod"), x, 4)
    check(applied("add"), x)
    assert xp.divide([1, 1], [0, 2], where=[False, True]).tolist() == [0, 0.5]
    with pytest.raises(TypeError, match="booleans"):
        xp.add(1, 1, where=[1])
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(2,\) cannot be broadcast"):
        xp.add(x, [1, 2])
    with pytest.raises(ValueError, match="negative integer powers"):
        xp.pow([2], [-1])


@pytest.mark.usefixtures("engine_only")
@pytest.mark.parametrize("step", [0, 8])
def test_errstate_hears_from_every_thread(step):
    _engine.set_step(step)
    ones, last_is_zero = np.ones(500), np.arange(500.0)[::-1]
    for call, words in [
        (lambda: xp.divide(ones, last_is_zero), "divide by zero"),
        (lambda: xp.log(last_is_zero), "divide by zero"),
        (lambda: xp.floor_divide(1, last_is_zero.astype(int)), "divide by zero"),
        (lambda: xp.sqrt(last_is_zero - 1), "invalid value"),
        (lambda: xp.sum(ones * 1e308), "overflow"),
        (lambda: xp.cumprod(ones * 1e100), "overflow"),
    ]:
        with pytest.warns(RuntimeWarning, match=words):
            call()
        with np.errstate(all="raise"), pytest.raises(FloatingPointError, match=words):
            call()
    with warnings.catch_warnings(action="error"):
        xp.divide(ones, last_is_zero, where=last_is_zero != 0)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("bitwise")])
def test_warnings_are_numpys(name):
    def raised(module, inputs):
        kinds = set()
        with np.errstate(all="call", call=lambda kind, _: kinds.add(kind)):
            getattr(module, name)(*inputs)
        return kinds

    # The standard gives floor_divide an answer for an infinity, where NumPy has none.
    numbers = [np.nan, 0.0, -1.5, 3.0] + [np.inf] * (name != "floor_divide")
    for dtype, configuration in itertools.product(["float32", "float64"], CONFIGURATIONS):
        with configured(*configuration):
            for values in itertools.product(numbers, repeat=getattr(np, name).nin):
                inputs = [np.full(50, value, dtype) for value in values]
                assert raised(xp, inputs) == raised(np, inputs), (dtype, configuration, values)


def test_where_the_standard_departs_from_numpy():
    inf = np.inf
    assert (
        repr(xp.floor_divide([inf, -inf, 1, -1], [2, 2, -inf, inf]).tolist())
        == "[inf, -inf, -0.0, -0.0]"
    )
    assert repr((xp.asarray([-inf, -0.0, 4]) ** 0.5).tolist()) == "[inf, 0.0, 2.0]"
    assert xp.expm1([complex(inf, 0), complex(-inf, inf)]).tolist() == [complex(inf, 0), -1]
    assert xp.log1p(1e-20 + 1e-20j).item() == 1e-20 + 1e-20j


@pytest.mark.parametrize("power", [2, 2.0, 0.5, -1, -1.0, 3])
@needs_numpy("2.2.0", "square roots for powers of integers")
def test_common_powers(power):
    for dtype in ["int32", "float32", "float64"]:
        check(lambda _, x: x**power, np.arange(1, 900).astype(dtype))


FOLDS = [
    "add",
    "multiply",
    "maximum",
    "fmin",
    "logical_or",
    "logical_and",
    "bitwise_xor",
    "subtract",
]


@pytest.mark.usefixtures("engine_only")
@pytest.mark.parametrize("name", FOLDS)
@given(data=st.data())
def test_reduce_and_accumulate(name, data):
    kinds = [
        dtype
        for dtype in DTYPES
        if dtype != "float16" and ("complex" not in dtype or name == "add")
    ]
    dtype = np.dtype(data.draw(st.sampled_from(kinds)))
    shape = data.draw(
        st.lists(st.sampled_from([0, 1, 2, 3, 9, 140, 700]), max_size=3).filter(
            lambda shape: np.prod(shape) < 100_000
        )
    )
    size = int(np.prod(shape))
    x = hard_numbers(dtype, size)
    if dtype.kind in "fc" and data.draw(st.booleans()):
        x = (1 + np.random.default_rng(0).normal(size=size) / 9).astype(dtype)
    x = x.reshape(shape).transpose(data.draw(st.permutations(range(len(shape)))))
    axis = data.draw(st.none() | npst.valid_tuple_axes(x.ndim) | st.integers(-x.ndim - 1, x.ndim))
    options = {"axis": axis, "keepdims": data.draw(st.booleans())}
    if data.draw(st.booleans()):
        options["initial"] = 3
    check(applied(name, "reduce", **options), x, zero_signs=name not in EXTREMES)
    if x.ndim and isinstance(axis, int):
        check(applied(name, "accumulate", axis=axis), x, zero_signs=name not in EXTREMES)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "int8", "bool"])
@needs_whole_sums
def test_long_lines(dtype):
    x = (np.random.default_rng(0).normal(size=300_001) * 50).astype(dtype)
    for view in [x, x[::-2], x[:300_000].reshape(2, -1)]:
        check(lambda m, x: [m.sum(x, -1), m.cumsum(x, -1), m.max(x, -1), m.argmin(x)], view)


def test_reductions_with_where_and_out():
    x = np.arange(-5, 7, dtype="int8").reshape(3, 4)
    for name, options in itertools.product(
        ["add", "minimum", "logical_and", "hypot", "subtract"], [{}, {"initial": 2}]
    ):
        check(applied(name, "reduce", axis=1, where=x[0] % 2 == 0, **options), x)
    out = np.zeros(4, "float32")
    assert xp.multiply.reduce(x, out=out) is out
    assert out.tolist() == x.prod(0).tolist()
    with pytest.raises(ValueError, match="out has the shape"):
        xp.add.accumulate(x, out=out)


def test_outer_reduceat_and_at():
    x = np.arange(6).reshape(2, 3)
    check(applied("subtract", "outer"), x, x[0])
    check(applied("negative", "outer"), x, x)
    check(applied("negative", "reduce"), x)
    check(applied("less", "reduce"), x)
    check(applied("gcd", "reduce"), x)
    check(applied("add", "reduceat", axis=1), x, [0, 2])
    totals = xp.zeros(3)
    xp.add.at(totals, [0, 0, 2], 1.5)
    assert totals.tolist() == [3, 0, 1.5]


def test_bfloat16_is_worked_out_as_float32():
    x = xp.asarray([1.5, -2, 256], xp.bfloat16)
    assert ((x + 1).dtype, (x + 1).tolist()) == (xp.bfloat16, [2.5, -1, 256])
    assert (xp.sum(x).item(), xp.sort(x).tolist(), x[x > 0].tolist()) == (
        256,
        [-2, 1.5, 256],
        [1.5, 256],
    )


def test_a_ufunc_describes_itself():
    for name in [*NAMES, "gcd"]:
        ours, theirs = getattr(xp, name), getattr(np, name)
        assert isinstance(ours, xp.ufunc)
        assert (ours.nin, ours.nout, ours.identity) == (theirs.nin, theirs.nout, theirs.identity)
        assert pickle.loads(pickle.dumps(ours)) is ours
    assert list(inspect.signature(xp.add).parameters)[:3] == ["x1", "x2", "out"]


def test_a_failed_allocation_leaks_nothing():
    x = towpath.asarray(np.arange(600, dtype="float16").reshape(20, 30))
    before = buffers_at_rest()
    for compute in [
        lambda: xp.add(x, x[::-1], out=x),
        lambda: xp.max(x, 0),
        lambda: xp.concat([x, x]),
    ]:
        for successes in itertools.count():
            _engine.fail_after(successes)
            try:
                compute()
                break
            except MemoryError:
                assert _engine.buffer_count() == before
        assert successes > 0
