"""`asarray` of arrays, and the Array itself."""

import array as stdlib_array
import collections
import ctypes
import hashlib
import io
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import towpath
from layouts import (
    DTYPES,
    LAYOUTS,
    Only,
    address,
    assert_same_bits,
    assert_shares,
    laid_out,
    random_bits,
)
from towpath import CopyNeeded, ExchangeError, _engine

WAYS = {
    "ndarray": lambda source: source,
    "buffer": memoryview,
    "interface": lambda source: Only(source, "__array_interface__"),
    "method": lambda source: Only(source, "__array__"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_protocol_shares_in_and_out(way, layout):
    for dtype in DTYPES:
        source = laid_out(layout, dtype)
        array = towpath.asarray(WAYS[way](source), copy=False)
        assert (array.shape, array.size, array.nbytes) == (source.shape, source.size, source.nbytes)
        assert (array.dtype, array.device, array.readonly) == (
            dtype,
            "cpu",
            not source.flags.writeable,
        )
        back = np.asarray(WAYS[way](array))
        assert_shares(back, source)
        assert back.flags.writeable == source.flags.writeable


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("dtype", [">i2", ">u4", ">f2", ">f8", ">c8", ">c16"])
def test_big_endian_is_copied_to_native(way, dtype):
    source = (np.arange(1200).reshape(2, 600) * (1 + 2j if "c" in dtype else 1)).astype(dtype)[
        :, ::-1
    ]
    assert_same_bits(towpath.asarray(WAYS[way](source)), source.astype(dtype[1:]))
    assert_same_bits(towpath.asarray(WAYS[way](source), complex), source.astype(complex))
    with pytest.raises(CopyNeeded, match="big-endian"):
        towpath.asarray(WAYS[way](source), copy=False)


@st.composite
def views(draw):
    shape = draw(
        st.lists(st.sampled_from([1, 2, 3, 17, 70, 130]), max_size=4).filter(
            lambda shape: np.prod(shape) < 200_000
        )
    )
    whole = random_bits(draw(st.sampled_from(DTYPES)), int(np.prod(shape))).reshape(shape)
    steps = tuple(slice(None, None, draw(st.sampled_from([1, 1, -1, 2]))) for _ in shape)
    return whole[(*steps, ...)].transpose(draw(st.permutations(range(len(shape)))))


@pytest.mark.parametrize("step", [8, 1024, 0])
@given(source=views())
def test_a_copy_is_fresh_aligned_and_in_c_order(source, step):
    _engine.set_step(step)
    source.flags.writeable = False
    copy = np.asarray(towpath.asarray(source, copy=True))
    assert_same_bits(copy, source)
    assert (copy.flags.c_contiguous, copy.flags.writeable, address(copy) % 64) == (True, True, 0)
    assert not np.shares_memory(copy, source)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("to", DTYPES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_casts_equal_numpys(dtype, to):
    source = random_bits(dtype, 70_000)
    if source.dtype.kind == "c" and np.dtype(to).kind in "iuf":
        with pytest.raises(TypeError, match="imaginary"):
            towpath.asarray(source, to)
        return
    if (
        source.dtype.kind == "f" and np.dtype(to).kind in "iu"
    ):  # Past the range NumPy's is the CPU's.
        wide = source.astype(float)
        source = source[(wide >= np.iinfo(to).min) & (wide < np.iinfo(to).max)]
    try:
        for isa in _engine.supported_isas()[:2]:
            _engine.set_isa(isa)
            actual, expected = np.asarray(towpath.asarray(source, to)), source.astype(to)
            numbers = expected == expected
            assert_same_bits(actual[numbers], expected[numbers])
            assert np.isnan(actual[~numbers]).all()
    finally:
        _engine.set_isa(None)


def test_half_floats_round_to_even_at_every_tie():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(float)
    ties = (halves + np.append(halves[1:], 65536)) / 2
    numbers = np.concatenate(
        [halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), -ties]
    )
    with np.errstate(over="ignore"):
        assert_same_bits(towpath.asarray(numbers, "float16"), numbers.astype(np.float16))


def test_bfloat16_is_the_top_half_of_a_float32():
    bits = np.arange(0x7F80, dtype=np.uint32)
    for below, rounded in [
        (0, bits),
        (0x7FFF, bits),
        (0x8000, bits + (bits & 1)),
        (0x8001, bits + 1),
    ]:
        narrow = towpath.asarray((bits << 16 | below).view(np.float32), towpath.bfloat16)
        assert_same_bits(towpath.asarray(narrow, "float32"), (rounded << 16).view(np.float32))
    assert not hasattr(narrow, "__array_interface__")
    with pytest.raises(BufferError, match="bfloat16"):
        memoryview(narrow)


def test_copy_false_allows_no_cast():
    source = np.arange(3)
    assert_shares(towpath.asarray(source, np.int64, copy=False), source)
    with pytest.raises(CopyNeeded, match="int64 to float32"):
        towpath.asarray(source, "f4", copy=False)
    array = towpath.asarray(source)
    assert towpath.asarray(array) is array
    with pytest.raises(ValueError, match="cast"):
        array.__array__(np.float32, copy=False)
    assert_same_bits(array.__array__("U1"), source.astype("U1"))
    assert not np.shares_memory(array.__array__(copy=True), source)


def test_an_array_method_that_promises_no_view():
    class Old:
        def __array__(self):
            return np.arange(2)

    assert towpath.asarray(Old()).tolist() == [0, 1]
    with pytest.raises(CopyNeeded, match="__array__"):
        towpath.asarray(Old(), copy=False)


def test_an_array_method_that_never_ends():
    class Endless:
        def __array__(self):
            return self

    with pytest.raises(RecursionError):
        towpath.asarray(Endless())


def test_a_refused_protocol_gives_way_to_the_next():
    class Picky:
        def __dlpack__(self, **_):
            raise BufferError("not this way")

    with pytest.raises(BufferError, match="not this way"):
        towpath.asarray(Picky())
    Picky.__array__ = lambda _: np.ones(1)
    assert towpath.asarray(Picky()).tolist() == [1]


@pytest.mark.parametrize(
    ("source", "dtype", "items"),
    [
        (b"ab", "uint8", [97, 98]),
        (stdlib_array.array("q", [-1]), "int64", [-1]),
        ((ctypes.c_long * 2 * 1)((1, 2)), "int64", [[1, 2]]),
        ((ctypes.c_int16.__ctype_be__ * 1)(258), "int16", [258]),
        (ctypes.c_float(1.5), "float32", 1.5),
        (np.float16(2), "float16", 2),
        (np.True_, "bool", True),
        (np.ma.array([1, 2], mask=False), "int64", [1, 2]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_exporters(source, dtype, items):
    array = towpath.asarray(source)
    assert (array.dtype, array.tolist()) == (dtype, items)


@pytest.mark.parametrize(
    "source",
    [
        np.array(["a"]),
        np.array([1], object),
        np.zeros(1, "M8[s]"),
        np.datetime64(1, "s"),
        np.zeros(1, "i4,f4"),
        np.zeros(1, np.longdouble),
        memoryview(np.array([1], object)),
        "abc",
        None,
        {1: 2},
        collections.UserDict({0: 1}),
        {1},
        object(),
        np.ndarray,
        iter([1]),
    ],
    ids=lambda source: str(getattr(source, "dtype", type(source).__name__))[:20],
)
def test_what_is_not_numbers(source):
    with pytest.raises(TypeError, match=r"not numbers|neither an array"):
        towpath.asarray(source)


def test_a_mask_is_never_dropped():
    for read in (towpath.asarray, towpath.from_dlpack, lambda masked: towpath.asarray([masked])):
        with pytest.raises(ExchangeError, match="masked"):
            read(np.ma.array([1, 2], mask=[False, True]))


def test_an_export_holds_its_exporter_still():
    source = bytearray(4)
    view = towpath.asarray(source)[1:]
    with pytest.raises(BufferError):
        source.clear()
    del view
    source.clear()


def test_the_buffer_protocol_gives_only_what_was_asked():
    source = np.arange(6, dtype=np.uint8).reshape(2, 3)
    assert hashlib.md5(towpath.asarray(source)).digest() == hashlib.md5(source).digest()
    with pytest.raises(BufferError, match="contiguous"):
        hashlib.md5(towpath.asarray(source.T))
    assert io.BytesIO(b"\7").readinto(towpath.asarray(source)) == 1
    assert source[0, 0] == 7
    with pytest.raises(TypeError, match="read-write"):
        io.BytesIO(b"\7").readinto(towpath.asarray(b"a"))
    with pytest.raises(ValueError, match="WRITEABLE"):
        towpath.convert(b"a", "numpy").flags.writeable = True


@given(
    key=npst.basic_indices((3, 4, 5), allow_newaxis=True),
    layout=st.sampled_from(["c", "reversed", "field"]),
)
def test_basic_indices_give_numpys_views(key, layout):
    source = laid_out(layout, "int32")
    key = key if isinstance(key, tuple) else (key,)
    expected = source[key if ... in key else (*key, ...)]
    view = towpath.asarray(source)[key]
    if expected.ndim or ... in key:  # One item is a copy, as NumPy's scalar is.
        assert_shares(view, expected)
        assert_shares(view.T, expected.T)
    assert view.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "key",
    [3, -4, (0, 0), (..., ...), 1.0, [3], [0.5], "a", (None,) * 200, 2**70],
    ids=lambda key: str(key)[:12],
)
def test_bad_indices(key):
    with pytest.raises(IndexError):
        towpath.asarray([1, 2, 3])[key]


def test_items():
    array = towpath.asarray([[0, 2.5]])
    assert [float(item) for item in array[0]] == [0, 2.5]
    assert (len(array), int(array[0, 1]), bool(array[0, 0]), array[0, :: 2**62].item()) == (
        1,
        2,
        False,
        0,
    )
    assert repr(array) == "Array([[0. , 2.5]])"
    with pytest.raises(ValueError, match="2 items"):
        bool(array)
    with pytest.raises(TypeError, match="no dimensions"):
        list(array[0, 0])


@pytest.mark.parametrize("name", DTYPES)
def test_dtypes(name):
    dtype, numpys = getattr(towpath, name), np.dtype(name)
    assert (str(dtype), dtype.kind, dtype.itemsize) == (name, numpys.kind, numpys.itemsize)
    for spelling in (dtype, name, numpys, numpys.type, numpys.str):
        assert dtype == spelling
        assert towpath.asarray([], spelling).dtype is dtype
    assert np.dtype(dtype) == numpys
    assert {name: 1}[dtype] == 1
    assert pickle.loads(pickle.dumps(dtype)) is dtype
    assert dtype != towpath.bfloat16


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"dtype": "float128"}, TypeError, "not a dtype"),
        ({"dtype": np.dtype(">f4")}, TypeError, "native"),
        ({"dtype": object}, TypeError, "not a dtype"),
        ({"device": "gpu"}, ValueError, "unknown device"),
        ({"device": "cuda:-1"}, ValueError, "unknown device"),
        ({"device": 0}, TypeError, "device"),
        ({"copy": "never"}, TypeError, "copy"),
        ({"order": "C"}, TypeError, "order"),
        ({"obj": 1}, TypeError, "two values"),
    ],
    ids=str,
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        towpath.asarray([1], **arguments)
