"""The functions of `towpath.xp` other than ufuncs: the standard's, and NumPy's spellings."""

import array as stdlib_array
import contextlib
import inspect
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import towpath
from layouts import address
from towpath import xp
from towpath.rules import numpy_fast
from towpath.xp import accelerated, spellings
from versions import needs_numpy
from xp_checks import assert_alike, check, hard_numbers, outcome

STANDARD = {
    xp: """
        abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan
        atan2 atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift
        bitwise_xor broadcast_arrays broadcast_shapes broadcast_to can_cast ceil clip concat
        conj copysign cos cosh count_nonzero cumulative_prod cumulative_sum diff divide empty
        empty_like equal exp expand_dims expm1 eye finfo flip floor floor_divide from_dlpack
        full full_like greater greater_equal hypot iinfo imag isdtype isfinite isin isinf isnan
        less less_equal linspace log log10 log1p log2 logaddexp logical_and logical_not
        logical_or logical_xor matmul matrix_transpose max maximum mean meshgrid min minimum
        moveaxis multiply negative nextafter nonzero not_equal ones ones_like permute_dims
        positive pow prod real reciprocal remainder repeat reshape result_type roll round
        searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum take
        take_along_axis tan tanh tensordot tile tril triu trunc unique_all unique_counts
        unique_inverse unique_values unstack var vecdot where zeros zeros_like""",
    xp.linalg: """
        cholesky cross det diagonal eig eigh eigvals eigvalsh inv matmul matrix_norm
        matrix_power matrix_rank matrix_transpose outer pinv qr slogdet solve svd svdvals
        tensordot trace vecdot vector_norm""",
    xp.fft: """
        fft fftfreq fftn fftshift hfft ifft ifftn ifftshift ihfft irfft irfftn rfft rfftfreq
        rfftn""",
}

# Each runs with `m` as NumPy and as xp. `x` is a matrix, `s` a square one, `v` a vector, `c` a cube
# and `i` some indices.
CALLS = """
    m.all(x, axis=0); m.any(x, keepdims=True); m.argmax(x); m.argmin(c, axis=1, keepdims=True)
    m.argsort(x, axis=0, stable=True); m.argsort(x, None, stable=True); m.sort(x); m.sort(x, None)
    m.astype(x, "float32"); m.broadcast_arrays(x, v); m.broadcast_to(v, (2, 1, 4))
    m.broadcast_to(x, 4); m.clip(x, 1, 5); m.clip(x, None, v); m.clip(x, 0.5, 2.5); m.clip(x, 5, 1)
    m.clip(x, max=3); m.concat([x, x], axis=1); m.concatenate([x, v], None)
    m.concat([x, s.astype("float32")]); m.concat([x, v]); m.concat([]); m.concat([x, x], axis=2)
    m.stack([x, x], axis=-1); m.stack([x, s]); m.vstack([v, x]); m.hstack([v, v]); m.hstack([x, x])
    m.count_nonzero(x, axis=1); m.count_nonzero(x); m.cumsum(x); m.cumprod(x, 1)
    m.cumulative_sum(x, axis=1, include_initial=True); m.cumulative_sum(x)
    m.cumulative_prod(v, dtype="complex128", include_initial=True); m.diff(x, 2); m.diff(x, 9)
    m.diff(x, axis=0, prepend=0, append=x); m.expand_dims(x, (0, -1)); m.expand_dims(x, 3)
    m.flip(c, (0, 2)); m.flip(x); m.full_like(x, 2); m.ones_like(c, "int8")
    m.zeros_like(x, shape=(2,)); m.imag(x); m.real(x); m.isin(x, v); m.isin(x, [2], invert=True)
    m.matmul(x, s); m.matrix_transpose(c); m.matrix_transpose(v); m.max(c, (0, 2))
    m.amin(x, initial=-1); m.max(x[:0], 0); m.max(x[:0], 1); m.ptp(x, 0); m.prod(x, 1); m.mean(x)
    m.mean(c, (0, 1), keepdims=True); m.mean(x, 1, where=v != 2); m.mean(x, dtype="complex64")
    m.sum(x, 2); m.sum(x, (0, 0)); m.std(x, 0); m.var(x, ddof=1)
    m.var(c, 1, keepdims=True, correction=1.5); m.var(x, 1, where=v != 2); m.meshgrid(v, i)
    m.meshgrid(v, i, v, indexing="ij", sparse=True); m.moveaxis(c, (0, 1), (-1, 0))
    m.swapaxes(c, 0, -1); m.permute_dims(c, (1, 2, 0)); m.transpose(c); m.transpose(c, (0, 0, 1))
    m.nonzero(x); m.where(x); m.where(x, v, 2); m.ravel(x.T); m.ravel(x.T, "K"); m.repeat(x, 2)
    m.repeat(x, i, axis=0); m.reshape(c, (4, -1)); m.reshape(x.T, (2, 6)); m.reshape(x, 5)
    m.reshape(c, (6, 4), order="F"); m.reshape(x.T, -1, copy=False); m.reshape(x[:0], (0, -1))
    m.roll(x, 5); m.roll(c, (1, -1), (0, 2)); m.roll(x, 0, 1); m.round(x / 3); m.round(x / 3, 2)
    m.round(x > 0); m.round(x / 3e23, 25); m.round(x * 1e27, -25); m.round(x, 400)
    m.round(x * 7, -1); m.searchsorted(m.sort(v), x, side="right"); m.squeeze(c[:1, :, :1])
    m.squeeze(c, 0); m.take(x, i); m.take(x, i, axis=1); m.take(x, [99])
    m.take_along_axis(x, m.stack([i, i], 1), 1); m.tensordot(x, s, 1); m.tile(x, 2)
    m.tile(v, (2, 1, 3)); m.tile(x, (0, 1)); m.tril(c, -1); m.triu(x, 1); m.triu(v); m.unique(x)
    m.unique(x, True, True, True); m.unique(x, axis=0); m.unique_all(x); m.unique_counts(x)
    m.unique_inverse(x); m.unstack(c, axis=1); m.vecdot(x, v); m.diagonal(c, 1, 1, 2)
    m.diagonal(x, -9); m.trace(c, -1); m.atleast_2d(v); m.atleast_1d(v[0], x); m.median(x, 1)
    m.copy(x); m.quantile(x, [0.1, 0.9]); m.percentile(x, 30, 0, method="lower")
    m.histogram(v, 3, (0, 9)); m.histogram(v, weights=v); m.dot(x, v); m.einsum("ij,j", x, v)
    m.isclose(x, 2); m.allclose(x, x); m.column_stack([v, v]); m.split(x, 2, 1)
    m.nanmean(x, axis=0); m.interp(v, [0, 9], [1, 2]); m.pad(x, 1); m.shape(x); m.outer(v, i)
    m.average(x, axis=1, weights=v); m.bincount(i); m.linalg.norm(x)
    m.linalg.cholesky(s @ s.T, upper=True); m.linalg.cross(x[:, :3], v[:3]); m.linalg.det(s)
    m.linalg.diagonal(c, offset=1); m.linalg.eigh(s); m.linalg.eigvalsh(s); m.linalg.inv(s)
    m.linalg.inv(x); m.linalg.matrix_norm(c, ord=1); m.linalg.matrix_power(s, 3)
    m.linalg.matrix_rank(c); m.linalg.qr(x); m.linalg.outer(v, i); m.linalg.outer(x, v)
    m.linalg.pinv(x, rtol=0.01); m.linalg.slogdet(s); m.linalg.solve(s, v)
    m.linalg.svd(x, full_matrices=False); m.linalg.svdvals(x); m.linalg.trace(c)
    m.linalg.vector_norm(c, axis=(0, 1), ord=3); m.fft.fft(x, n=3); m.fft.ifft(x, axis=0)
    m.fft.fftn(c); m.fft.ifftn(c, s=(2, 2), axes=(0, 1)); m.fft.rfft(v, norm="ortho")
    m.fft.irfft(x); m.fft.rfftn(c); m.fft.irfftn(c); m.fft.hfft(v); m.fft.ihfft(v); m.fft.fft2(c)
    m.fft.fftshift(x); m.fft.ifftshift(x, 1); m.diff(v, 0, prepend=1); m.hstack([1, v])
    m.concat([v, v], dtype="int8", casting="unsafe"); m.concat([v, v], out=m.zeros(8, "int32"))
    m.stack([v, i[[0, 0, 1, 2]]], casting="no"); m.median(x, 0, None, False, True)
    m.quantile(x, 0.3, 0, None, False, "lower", True); m.isin(x, i, kind="sort")
    m.std(x, 1, mean=x.mean(1, keepdims=True)); m.fft.fft(v, out=m.zeros(4, "complex128")) != 0
    m.block([[x], [v]]); m.block([(v, v)])
    m.r_[v, 1, 2:5]; m.c_[v, v]; m.vectorize(lambda a, b: a + b)(x, v); m.ravel(x[:, 1]).strides
    m.apply_along_axis(m.sum, 0, x); m.piecewise(v, [v < 0], [m.abs, 0]); m.roots(v)
    (m.copyto(y := x.copy(), v, where=v > 0), m.put(y, i, 7), m.fill_diagonal(y, 9), y)
    (m.putmask(y := x.copy(), x > 1, v), m.put_along_axis(y, i[:, None], 0, 1), y)
    m.isscalar(x.sum()); m.isscalar(m.asarray(1)); m.issubdtype(x.dtype, m.floating)
"""
CREATIONS = """
    m.arange(5); m.arange(9, 2, -3, dtype="uint8"); m.arange(0, 1, 0.3)
    m.arange(3, dtype="float32"); m.arange(5, 2); m.arange(2**63 - 3, 2**63 - 1); m.eye(2, 4, k=1)
    m.eye(3, k=-5, dtype="bool"); m.identity(2); m.full((2, 1), 3); m.full(2, [1.5, 2])
    m.full(2, 300, "int8"); m.zeros((2, 0)); m.zeros(-1); m.ones((2, 3), "complex64", "F")
    m.linspace(0, 1, 7); m.linspace(1, 2j, 3, endpoint=False); m.array([[1, 2]], ndmin=3)
    m.asarray(range(3), "float16"); m.fft.fftfreq(5, d=2); m.fft.rfftfreq(4)
    m.broadcast_shapes((2, 1), 3); m.result_type("int8", "uint8", 3); m.result_type("float32", 1j)
    m.result_type(m.bool, 1); m.can_cast("int64", "float32"); m.can_cast("uint8", "int16")
    m.can_cast("float64", "float32", "same_kind"); m.isdtype(m.int8, ("bool", "integral"))
    m.isdtype(m.bool, "numeric"); m.iinfo(m.uint16).max; m.iinfo(m.int64).min; m.float32(2.5)
    m.arange(stop=3); m.arange(1, 5, None); m.linspace(start=0, stop=1, num=3); m.mgrid[:2, 0:1:3j]
    m.ogrid[: m.sum([1, 1]), :3]; m.zeros((2, 3), order="f").strides; m.ones(2, m.uintc, None)
    m.hanning(4); m.fromfunction(m.add, (2, 3))
"""


def split(calls):
    return [call.strip() for line in calls.splitlines() for call in line.split(";") if call.strip()]


@pytest.mark.parametrize("module", STANDARD, ids=lambda module: module.__name__)
def test_the_standard_is_whole(module):
    for name in STANDARD[module].split():
        assert inspect.signature(getattr(module, name)).parameters


@pytest.mark.parametrize("call", split(CALLS))
@needs_numpy("2.1.0", "more of the standard")
def test_calls_equal_numpys(call):
    for dtype in ["float64", "float32", "int16"]:
        numbers = (np.random.default_rng(1).normal(size=60) * 4).round(1).astype(dtype)
        arrays = numbers[:12].reshape(3, 4), numbers[12:28].reshape(4, 4), numbers[28:32]
        arrays += numbers[36:].reshape(2, 3, 4), np.array([2, 0, 1])
        check(eval(f"lambda m, x, s, v, c, i: {call}"), *arrays, zero_signs=False)


@pytest.mark.parametrize("call", split(CREATIONS))
@needs_numpy("2.1.0", "the check of a fill value")
def test_creation_and_dtypes_equal_numpys(call):
    check(eval(f"lambda m: {call}"))


@pytest.mark.parametrize("module", STANDARD, ids=lambda module: module.__name__)
@needs_numpy("2.4.0", "the names that its parameters have now")
def test_numpys_keywords_are_taken(module):
    # The last is that of a sort of records.
    absent = {"like", "subok", "ndmax", "order"}
    stock = {xp: np, xp.linalg: np.linalg, xp.fft: np.fft}[module]
    compared = 0
    for name, function in vars(module).items():
        if not inspect.isfunction(function) or not hasattr(stock, name) or name == "vecdot":
            continue
        with contextlib.suppress(ValueError):  # Before 2.4, some have no signature.
            theirs = inspect.signature(getattr(stock, name)).parameters.values()
            named = {p.name for p in theirs if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
            inspect.signature(function).bind_partial(**dict.fromkeys(named - absent))
            compared += 1
    assert compared >= len(STANDARD[module].split()) - 2


def test_random_numbers_are_numpys():
    def draw(m):
        m.random.seed(3)
        generator, rows = m.random.default_rng(4), m.arange(12).reshape(4, 3)
        generator.shuffle(rows)
        generator.shuffle(listed := list(rows))
        child = pickle.loads(pickle.dumps(generator.spawn(1)[0]))
        return (
            rows,
            listed,
            m.random.randn(2, 2),
            m.random.RandomState(1).permutation(rows),
            m.random.default_rng(generator).choice(rows, 2, p=m.full(4, 0.25)),
            m.random.Generator(m.random.PCG64(5)).normal(rows, size=rows.shape),
            child.integers(9),
            child.random(),
        )

    check(draw)


def test_files_and_assertions(tmp_path):
    x = xp.arange(6.0).reshape(2, 3)
    xp.save(tmp_path / "x.npy", x)
    xp.savetxt(tmp_path / "x.txt", x)
    x.T.tofile(tmp_path / "x")
    read = xp.load(tmp_path / "x.npy"), xp.loadtxt(tmp_path / "x.txt")
    for each in (*read, xp.fromfile(tmp_path / "x").reshape(3, 2).T):
        assert_alike(each, np.asarray(x))
    xp.testing.assert_almost_equal(x, x)
    with pytest.raises(AssertionError, match="not almost equal"):
        xp.testing.assert_almost_equal(x, x + 1)
    with pytest.raises(TypeError, match="must be an array"):
        xp.copyto([0.0], 1)


def test_every_spelling_is_numpys():
    for name in spellings.__all__:
        assert callable(getattr(np, name))
    assert (xp.arccos, xp.concatenate, xp.power) == (xp.acos, xp.concat, xp.pow)


ARRAY_LIKES = {
    "list": [3.0, 1.0, 2.0],
    "tuple": (3.0, 1.0, 2.0),
    "range": range(3, 0, -1),
    "array": stdlib_array.array("f", [3, 1, 2]),
    "memoryview": memoryview(np.array([3, 1, 2], "int16")),
    "bytes": b"\3\1\2",
    "ndarray": np.array([3.0, 1, 2]),
    "big-endian": np.array([3, 1, 2], ">f8"),
    "series": pd.Series([3.0, 1, 2]),
    "nullable": pd.array([3, 1, 2], "Int64"),
    "index": pd.Index([3, 1, 2]),
    "arrow": pa.array([3.0, 1, 2]),
    "chunked": pa.chunked_array([[3.0], [1.0, 2.0]]),
}
FUNCTIONS = [
    (f"{module.__name__}.{name}", function)
    for module in STANDARD
    for name, function in vars(module).items()
    if callable(function)
    and not isinstance(function, type | xp.DType)
    and name[0] != "_"
    and function.__module__.startswith("towpath.xp")
    and name not in ("coerce", "deliver", "operand")
]
# Their arguments are shapes, counts, dtypes or files, or their result is uninitialised.
NOT_OF_ARRAYS = """
    block broadcast_shapes diag_indices einsum empty empty_like from_numpy frombuffer fromiter full
    indices may_share_memory ones shares_memory zeros bartlett blackman hamming hanning kaiser
    fromfile fromfunction genfromtxt load loadtxt save savetxt savez savez_compressed
""".split()  # noqa: SIM905


@pytest.mark.parametrize("kind", ARRAY_LIKES)
def test_every_function_takes_any_array_like(kind):
    given = ARRAY_LIKES[kind]
    array, worked = towpath.asarray(given), set()
    for name, function in FUNCTIONS:
        if name.rpartition(".")[2] in NOT_OF_ARRAYS:
            continue
        forms = [lambda x: [x], lambda x: [x, x], lambda x: [[x, x]]]
        if name.endswith("stack"):
            forms.reverse()
        elif kind == "bytes":
            forms.pop()  # Within a list they are text.
        for arguments in forms:
            expected = None
            with contextlib.suppress(AttributeError):  # An array where a word is expected.
                expected = outcome(lambda f=function, a=arguments: f(*a(array.copy())))
            if isinstance(expected, towpath.Array):
                actual = outcome(lambda f=function, a=arguments: f(*a(given)))
                assert type(actual) is towpath.Array, (name, actual)
                np.testing.assert_array_equal(actual, expected, name, strict=True)
                worked.add(name)
                break
    assert len(worked) > 220


@pytest.mark.parametrize("name", ["ndarray", "series", "arrow", "memoryview", "array"])
def test_memory_is_shared(name):
    given = ARRAY_LIKES[name]
    for view in (xp.asarray(given), xp.reshape(given, (1, 3)), xp.real(given), xp.squeeze(given)):
        assert view.ptr == address(given)


@pytest.mark.parametrize(
    "function", [xp.sqrt, xp.sum, xp.sort, xp.median, xp.diag, xp.linalg.det, xp.fft.fft]
)
def test_bad_input_is_named(function):
    for bad, error, message in [
        ([[1, 2], [3]], ValueError, "ragged"),
        (["a"], TypeError, "'str' is neither an array nor a number"),
        (None, TypeError, "'NoneType' is neither"),
        (np.array([1], object), TypeError, "not numbers"),
        (pa.array([1, None]), ValueError, "null"),
    ]:
        with pytest.raises(error, match=message):
            function(bad)


def test_where_the_standard_departs_from_numpy():
    small = xp.asarray([1, 5, 9], xp.uint8)
    for limits in [(-7, 6), (xp.asarray(-7), xp.asarray([6, 6, 6])), (None, 6), (0, [600, 6, 6])]:
        assert_alike(xp.clip(small, *limits), np.array([1, 5, 6], "uint8"))
    assert xp.clip(xp.float32([1]), xp.float64(2), 3).dtype == xp.float32
    assert np.isnan(xp.var([1, 2], correction=2).item())
    assert xp.linalg.eig(xp.eye(2, dtype=xp.float32)).eigenvectors.dtype == xp.complex64
    assert xp.linalg.eigvals(xp.eye(2)).dtype == xp.complex128
    assert xp.argsort([1, 2, 1, 2], descending=True).tolist() == [1, 3, 0, 2]
    assert repr(xp.sort([0.0, 1, -0.0], descending=True).tolist()) == "[1.0, 0.0, -0.0]"
    assert len(xp.unique_values([np.nan, np.nan])) == 2
    assert xp.arange(2**60, 2**60 + 7, 3).tolist() == [2**60, 2**60 + 3, 2**60 + 6]
    assert xp.fft.fftfreq(2, dtype=xp.float32).dtype == xp.float32
    assert xp.repeat([1, 2], xp.uint64([2, 0])).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_finfo(dtype):
    ours, theirs = xp.finfo(xp.zeros(1, dtype)), np.finfo(dtype)
    names = "bits eps epsneg max min smallest_normal smallest_subnormal tiny nmant dtype"
    for name in [*names.split(), "precision", "resolution", "maxexp", "minexp"]:
        assert getattr(ours, name) == getattr(theirs, name)
    assert type(ours.eps) is float


def test_inspection():
    info = xp.__array_namespace_info__()
    assert xp.__array_api_version__ == "2025.12"
    assert info.default_device() in info.devices()
    assert info.capabilities()["max dimensions"] == xp.zeros((1,) * 64).ndim
    assert info.default_dtypes()["indexing"] == xp.argmax([1]).dtype
    assert list(info.dtypes(kind=("bool", "complex floating"))) == [
        "bool",
        "complex64",
        "complex128",
    ]
    with pytest.raises(ValueError, match="unknown device"):
        info.dtypes(device="abacus")


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("sort", lambda m, x: m.sort(x, stable=True)),
        ("argsort", lambda m, x: m.argsort(x, stable=True)),
        ("unique", lambda m, x: m.unique(m.abs(x), return_counts=True)),
        ("isin", lambda m, x: m.isin(x, x[:9])),
        ("histogram", lambda m, x: m.histogram(x, 7)),
        ("median", lambda m, x: m.median(x + 99)),
        ("quantile", lambda m, x: m.quantile(x + 99, 0.3)),
        ("var", lambda m, x: m.std(x, ddof=1)),
        ("nansum", lambda m, x: m.nansum(m.where(x > 9, np.nan, x))),
        ("nanmean", lambda m, x: m.nanmean(m.where(x > 9, np.nan, x).reshape(30, -1), axis=1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_large_arrays_run_on_the_engine(name, call, monkeypatch):
    def watched(*args):
        results.append(fast(*args))
        return results[-1]

    results, fast = [], getattr(numpy_fast, name)
    monkeypatch.setattr(numpy_fast, name, watched)
    monkeypatch.setattr(accelerated, "fewest_items", 0)
    check(call, (np.random.default_rng(0).normal(size=3000) * 9).round(1))
    assert results
    check(call, hard_numbers("float64", 3000), zero_signs=name == "sort")
