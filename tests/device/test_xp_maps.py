"""Element-wise functions, casts and creation on a device."""

import itertools

import numpy as np
import pytest
from card_checks import check, download, run, upload, whole_numbers

import towpath
from layouts import DTYPES, LAYOUTS, laid_out
from towpath import _engine, xp
from xp_checks import assert_alike, hard_numbers, outcome

# The functions that each library rounds in its own way: for any number, and for complex ones.
ROUNDED = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp exp2 expm1 hypot log log10
    log1p log2 logaddexp pow sin sinh tan tanh""".split()  # noqa: SIM905
ROUNDED_IF_COMPLEX = ["abs", "divide", "multiply", "reciprocal", "sign", "sqrt", "square"]
NOT_IN_NUMPY = {"half_power": lambda x: x**0.5, "where": np.where, "clip": np.clip}


def is_rounded(name, dtype):
    kind = np.dtype(dtype).kind
    if name == "pow" and kind in "biu":
        return False
    return name in ROUNDED or (kind == "c" and name in ROUNDED_IF_COMPLEX)


def left_to_numpy(name, dtype):
    """NumPy then refuses the types too, but for the `nextafter` of 16-bit floats."""
    zeros = [np.zeros(1, dtype)] * _engine.Ufunc(name).nin
    if name == "half_power":
        return np.dtype(dtype).kind == "c"
    found = outcome(lambda: NOT_IN_NUMPY.get(name, getattr(np, name, None))(*zeros))
    return isinstance(found, TypeError) or (name == "nextafter" and found.dtype == np.float16)


@pytest.mark.parametrize("name", _engine.FUNCTIONS)
def test_every_function_has_the_cpus_bits_unless_libraries_round_it(device, name):
    function, tried = _engine.Ufunc(name), 0
    for dtype in DTYPES:
        if left_to_numpy(name, dtype):
            continue
        inputs = [hard_numbers(dtype, 150, seed) for seed in range(function.nin)]
        if is_rounded(name, dtype):
            inputs = [whole_numbers(dtype, 150, seed) for seed in range(function.nin)]
            inputs = [each * 0.3 + 0.05 if each.dtype.kind in "fc" else each for each in inputs]
        elif name == "pow":
            inputs[1] &= np.array(63).astype(dtype)
        actual = run(device, lambda _, *arrays: function(*arrays), *inputs, reads=name == "pow")
        with np.errstate(all="ignore"):
            if is_rounded(name, dtype):
                expected = getattr(np, name)(*inputs)
                assert actual.dtype == expected.dtype
                tolerance = 32 * np.finfo(expected.dtype).eps
                np.testing.assert_allclose(np.asarray(actual), expected, rtol=tolerance)
            else:
                assert_alike(actual, np.asarray(function(*inputs)))
        tried += 1
    assert tried >= 3


@pytest.mark.parametrize("source", [*DTYPES, "bfloat16"])
def test_every_cast_has_the_cpus_bits(device, transfers, source):
    numbers = hard_numbers("float32" if source == "bfloat16" else source, 300)
    with np.errstate(all="ignore"):
        on_cpu = towpath.asarray(numbers).astype(source)
        moved = on_cpu.to_device(device)
        for target in [*DTYPES, "bfloat16"]:
            if "complex" in source and "complex" not in target and target != "bool":
                continue
            transfers()
            casts = [moved.astype(target), towpath.asarray(moved, target)]
            assert transfers() == (0, 0)
            exact = "float32" if target == "bfloat16" else target
            expected = np.asarray(on_cpu.astype(target).astype(exact))
            for cast in download(casts, device):
                assert_alike(cast.astype(exact), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["int8", "float16", "int32", "float64", "complex128"])
def test_every_layout_is_read_and_written(device, layout, dtype):
    def assign(namespace, x):
        x[...] = 3
        x += namespace.ones_like(x)
        return x

    x = laid_out(layout, dtype)
    check(device, lambda _, x: (x.copy(), x == x, -x, x.T - x.T, x.astype("complex128")), x)
    if x.flags.writeable:
        check(device, assign, x)


@pytest.mark.parametrize("size", [1, 31, 128, 129, 1024, 1025, 5000])
def test_sizes_around_a_block(device, size):
    a, b = whole_numbers("float32", size), whole_numbers("int8", size, 1)
    check(device, lambda xp, a, b: (a * b + 1, xp.where(a < b, a, 7), a[::-1] - b), a, b)


def test_broadcasting_and_many_axes(device):
    shapes = [(), (7,), (5, 1), (3, 1, 7), (1, 5, 1), (0, 1, 1, 1)]
    for first, second in itertools.product(shapes, repeat=2):
        a, b = np.asarray(whole_numbers("int16", (1, *first))[0]), np.ones(second, "float32")
        check(device, lambda _, a, b: a - b, a, b)
    deep = whole_numbers("int32", (2,) * 11)
    check(device, lambda _, a: a - a.T, deep)


def test_out_where_and_overlap(device):
    def compute(xp, a, mask):
        xp.add(a, 100, out=a, where=mask)
        a[1:] += a[:-1]
        a[...] = a[::-1]
        return a, xp.negative(a, out=xp.zeros_like(a, dtype="float32"), where=~mask)

    check(device, compute, whole_numbers("int64", 3000), whole_numbers("bool", 3000, 1))


def test_overlap_with_memory_that_was_exported(device):
    a = xp.arange(3000, device=device)
    owner = towpath.Buffer.from_pointer(a.ptr, a.nbytes, a, device=device)
    alias = towpath.asarray(owner).view("int64")
    a[:-1] += alias[1:]
    expected = np.arange(3000)
    expected[:-1] += expected[1:]
    assert a.tolist() == expected.tolist()


def test_a_negative_power_of_an_integer_is_refused(device):
    x = np.array([2, 1, -1])
    assert isinstance(check(device, lambda _, x: x**x, x, reads=1, may_fail=True), ValueError)
    assert isinstance(check(device, lambda _, x: x**-1, x, reads=1, may_fail=True), ValueError)
    check(device, lambda _, x: x**3, x)
    check(device, lambda xp, x: xp.pow(x, x, out=x * 0, where=x > 0), x, reads=1)


@pytest.mark.parametrize("method", ["reduce", "accumulate"])
def test_a_negative_power_is_refused_along_an_axis(device, method):
    def along(axis):
        return lambda xp, x: getattr(xp.pow, method)(x, axis=axis)

    x = np.array([[2, -1, 3], [1, 2, 2]])
    assert isinstance(check(device, along(1), x, reads=1, may_fail=True), ValueError)
    check(device, along(0), x, reads=1)  # There the negative number is a base.
    check(device, along(0), x[:1])


CREATIONS = [
    lambda xp, **on: xp.zeros((3, 4), **on),
    lambda xp, **on: xp.ones((3, 4), "complex64", "F", **on),
    lambda xp, **on: xp.full(5, -0.0, **on),
    lambda xp, **on: xp.eye(4, 5, k=1, **on),
    lambda xp, **on: xp.tril(xp.ones((4, 5), **on), -1),
    lambda xp, **on: xp.arange(3000, **on),
    lambda xp, **on: xp.arange(0, **on),
    lambda xp, **on: xp.arange(100, -100, -7, dtype="int8", **on),
    lambda xp, **on: xp.arange(0.1, 30, 0.07, **on),
    lambda xp, **on: xp.arange(-1.3, 30, 0.11, dtype="float32", **on),
    lambda xp, **on: xp.arange(3, 50, dtype="float64", **on),
    lambda xp, **on: xp.linspace(0.1, 7, 333, **on),
    lambda xp, **on: xp.linspace(5, -1, 20, endpoint=False, dtype="float32", **on),
    lambda xp, **on: xp.meshgrid(xp.arange(3, **on), xp.arange(4, **on)),
    lambda xp, **on: xp.concat([xp.ones(3, **on), xp.arange(4, **on)]),
]


@pytest.mark.parametrize("create", CREATIONS)
def test_creation_needs_no_transfer(device, monkeypatch, create):
    expected = create(np)
    assert_alike(run(device, lambda xp: create(xp, device=device)), expected)
    monkeypatch.setenv("TOWPATH_DEVICE", device)
    assert_alike(run(device, create), expected)
    assert_alike(create(xp, device="cpu"), expected)


def test_a_result_keeps_its_inputs_order(device):
    x = upload(np.asfortranarray(whole_numbers("float32", (3, 4))), device)
    assert (x + 1).strides == xp.zeros_like(x).strides == x.strides
