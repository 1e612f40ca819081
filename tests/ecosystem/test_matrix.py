"""Every library to every library, in every dtype and layout that the first of them can have."""

import jax
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tensorflow as tf
import torch
from handovers import LIBRARIES, TABLE_LIBRARIES, address, aligned, frozen, operate, values

import layouts
import towpath
from layouts import assert_same_bits, random_bits
from towpath import CopyNeeded, convert, explain

DTYPES = [*map(np.dtype, layouts.DTYPES), np.dtype(ml_dtypes.bfloat16)]


def _field(line):
    records = aligned(np.zeros(len(line), [("value", line.dtype), ("pad", "u1")]))
    records["value"] = line
    return records["value"]


LAYOUTS = {
    "line": lambda line: line,
    "c": lambda line: line.reshape(4, 6),
    "transposed": lambda line: line.reshape(6, 4).T,
    "permuted": lambda line: line.reshape(2, 3, 4).transpose(1, 0, 2),
    "stepped": lambda line: line[::2],
    "stepped rows": lambda line: line.reshape(4, 6)[::2],
    "reversed": lambda line: line[::-1],
    "broadcast": lambda line: np.lib.stride_tricks.as_strided(line, (4, 6), (0, line.itemsize)),
    "offset": lambda line: line[3:],
    "unaligned": lambda line: aligned(line, 1),
    "field": _field,
    "big-endian": lambda line: line.byteswap().view(line.dtype.newbyteorder(">")),
    "read-only": frozen,
    "empty": lambda line: line[:0],
    "no rows": lambda line: line.reshape(4, 6)[:0],
    "0-d": lambda line: line[0, ...],
    "one item": lambda line: line[0::-1],
    "one row": lambda line: line[None][::-1],
    "one column": lambda line: line[:, None],
    "transposed about one item": lambda line: line.reshape(6, 1, 4).T,
}
PLAIN = ["line", "c", "empty", "no rows", "0-d", "one row", "one column"]
FORWARD = ["transposed", "permuted", "stepped", "stepped rows", "broadcast", "offset"]

# Which layouts of float64 each library must take without a copy.
ALWAYS = {"line", "empty", "no rows", "one item", "one row", "one column"}
SHARED = {
    "numpy": set(LAYOUTS),
    "torch": {*ALWAYS, *FORWARD, "c", "0-d", "transposed about one item"},
    "jax": ALWAYS
    | {"c", "0-d", "read-only", "transposed", "permuted", "transposed about one item"},
    "tensorflow": ALWAYS | {"c", "0-d", "read-only"},
    "pyarrow": ALWAYS | {"transposed", "offset", "read-only"},
    "pandas": {*ALWAYS, *FORWARD, "c", "reversed", "read-only"} - {"permuted"},
    "polars": ALWAYS | {"transposed", "offset", "read-only"},
}


def laid_out(layout, dtype):
    """Random bits, after the type's extremes."""
    line = aligned(random_bits(dtype, 24))
    if dtype.kind in "iu":
        line[:2] = np.iinfo(dtype).min, np.iinfo(dtype).max
    elif dtype.kind != "b":
        limits = ml_dtypes.finfo(dtype)
        line[:6] = np.nan, -0.0, -np.inf, limits.min, limits.max, limits.smallest_subnormal
    return LAYOUTS[layout](line)


def is_bfloat16(array):
    return array.dtype.name == "bfloat16"


def in_torch(array):
    array = array.copy() if min(array.strides, default=0) < 0 else array
    if is_bfloat16(array):
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def in_jax(array):
    is_plain = is_bfloat16(array) or array.flags.c_contiguous
    return jax.device_put(array.copy()) if is_plain else jax.dlpack.from_dlpack(array)


def in_pyarrow(array):
    if array.dtype.kind not in "biuf" or is_bfloat16(array):
        return None
    return pa.array(np.concatenate([array[:3], array]))[len(array[:3]) :]


def in_polars(array):
    return None if (column := in_pyarrow(array)) is None else pl.Series(column)


def in_pandas(array):
    kind = pd.Series if array.ndim == 1 else pd.DataFrame
    return None if is_bfloat16(array) else kind(array, copy=False)


# How each makes its own object, or None for a dtype that it lacks, and the layouts that it has.
SOURCES = {
    "numpy": (lambda array: array, LAYOUTS),
    "towpath": (towpath.asarray, LAYOUTS),
    "torch": (in_torch, [*PLAIN, *FORWARD]),
    "jax": (in_jax, [*PLAIN, "transposed", "permuted"]),
    "tensorflow": (tf.constant, PLAIN),
    "pyarrow": (in_pyarrow, ["line", "empty"]),
    "polars": (in_polars, ["line", "empty"]),
    "pandas": (
        in_pandas,
        ["line", "c", "transposed", "stepped", "reversed", "offset", "unaligned", "empty"],
    ),
}


@pytest.fixture(autouse=True)
def _wide_types_in_jax():
    with jax.enable_x64(True):
        yield


def samples(layout):
    for dtype in DTYPES:
        if layout != "big-endian" or dtype.name != "bfloat16":
            yield laid_out(layout, dtype)


def cannot_hold(to, array):
    lacks_type = is_bfloat16(array) or (array.dtype.kind == "c" and to != "pandas")
    return to in TABLE_LIBRARIES and (lacks_type or array.ndim not in (1, 2))


def check_refusal(source, to):
    assert explain(source, to).action == "refused"
    for copy in None, True:
        with pytest.raises(TypeError, match=r"dimension|complex|bfloat16|Unsupported"):
            convert(source, to, copy)
    with pytest.raises((TypeError, CopyNeeded)):
        convert(source, to, copy=False)


def check_handover(source, to):
    expected, verdict = values(source).copy(), explain(source, to)
    assert verdict.action != "refused", verdict
    # To pandas a NaN is a null, and an operation need not keep the bits under one.
    valid = pd.notna(expected) if isinstance(source, (pd.Series, pd.DataFrame)) else ...
    shares_on_request = verdict.action == "shares" or "copy=False accepts" in verdict
    for copy, shares in (None, verdict.action == "shares"), (True, False), (False, True):
        if copy is False and not shares_on_request:
            with pytest.raises(CopyNeeded):
                convert(source, to, copy)
            continue
        result = convert(source, to, copy)
        assert type(result).__module__.startswith(to)
        assert_same_bits(values(result), expected)
        assert_same_bits(values(operate(result))[valid], expected[valid])
        assert expected.size == 0 or (address(result) == address(source)) == shares, (copy, verdict)


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize(
    ("library", "layout"), [(name, layout) for name in SOURCES for layout in SOURCES[name][1]]
)
def test_bits_are_kept_and_explain_is_true_by_pointer(library, layout, to):
    for array in samples(layout):
        if (source := SOURCES[library][0](array)) is not None:
            print(array.dtype)  # Shown if it fails.
            (check_refusal if cannot_hold(to, array) else check_handover)(source, to)


@pytest.mark.parametrize("to", LIBRARIES)
def test_all_that_can_be_shared_is(to):
    verdicts = {name: explain(laid_out(name, np.dtype("float64")), to) for name in LAYOUTS}
    assert {name for name in LAYOUTS if verdicts[name].action == "shares"} == SHARED[to]


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize("library", ["numpy", "towpath", "torch", "pandas"])
@pytest.mark.parametrize("layout", ["line", "c", "transposed"])
def test_a_copy_is_isolated(library, layout, to):
    array = laid_out(layout, np.dtype("int32"))
    expected, result = array.copy(), convert(SOURCES[library][0](array), to, copy=True)
    array[...] = 0
    assert_same_bits(values(result), expected)


# With the layouts that each can take. A consumer cannot tell `__dlpack__` what it needs.
CONSUMERS = {
    "numpy": (np.from_dlpack, set(LAYOUTS)),
    "torch": (torch.from_dlpack, set(LAYOUTS) - {"unaligned"}),
    "jax": (jax.dlpack.from_dlpack, SHARED["jax"] - {"read-only"}),
    "tensorflow": (
        lambda array: tf.experimental.dlpack.from_dlpack(array.__dlpack__()),
        SHARED["tensorflow"] - {"read-only"},
    ),
    "pyarrow": (pa.array, {"line", "stepped", "reversed", "offset", "unaligned", "read-only"}),
    "polars": (pl.Series, {"line", "stepped", "reversed", "offset", "unaligned", "read-only"}),
}


@pytest.mark.parametrize(
    ("to", "layout"),
    [(name, layout) for name in CONSUMERS for layout in sorted(CONSUMERS[name][1])],
)
def test_a_librarys_own_function_reads_an_array(to, layout):
    for array in samples(layout):
        if cannot_hold(to, array) or (to == "numpy" and is_bfloat16(array)):
            continue
        source = towpath.asarray(array)
        result = CONSUMERS[to][0](source)
        assert_same_bits(values(operate(result)), values(array))
        if array.size and layout in SHARED[to] - {"field"} and array.dtype != bool:
            assert address(result) == source.ptr
