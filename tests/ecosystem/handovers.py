"""Looks at each library's objects without towpath's help, and checks a hand-over's verdict."""

import jax
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tensorflow as tf
import torch

import towpath
from dlpack_structs import contents
from layouts import assert_same_bits
from towpath import CopyNeeded, ExchangeError, convert, explain

TENSOR_LIBRARIES = ["numpy", "torch", "jax", "tensorflow"]
TABLE_LIBRARIES = ["pyarrow", "pandas", "polars"]
LIBRARIES = TENSOR_LIBRARIES + TABLE_LIBRARIES


def aligned(values, past=0):
    """A copy that starts `past` bytes after a multiple of 64."""
    values = np.asarray(values)
    room = np.empty(values.nbytes + 64 + past, np.uint8)
    start = -room.ctypes.data % 64 + past
    copy = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def floats(count=16, past=0):
    return aligned(np.arange(count, dtype=np.float32), past)


def frozen(array):
    array.flags.writeable = False
    return array


def _columns(x):
    """None unless `x` is a table in Arrow's memory."""
    if isinstance(x, pl.DataFrame):
        return x.get_columns()
    return x.columns if isinstance(x, pa.Table) else None


def chunks(column):
    return [column] if isinstance(column, pa.Array) else pa.chunked_array(column).chunks


def _items(chunk):
    """Those under a null too."""
    if chunk.type == pa.bool_() or len(chunk) == 0:
        return chunk.to_numpy(zero_copy_only=False)
    dtype = np.dtype(chunk.type.to_pandas_dtype())
    return np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)


def values(x):
    if columns := _columns(x):
        return np.column_stack([values(column) for column in columns])
    if isinstance(x, (pa.Array, pa.ChunkedArray, pl.Series)):
        parts = chunks(x) or [pa.array([], pa.chunked_array(x).type)]
        return np.concatenate([_items(chunk) for chunk in parts])
    if isinstance(x, torch.Tensor) and x.dtype == torch.bfloat16:
        return x.detach().view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    if isinstance(x, (torch.Tensor, tf.Tensor, tf.Variable)):
        return np.asarray(x.numpy(force=True) if isinstance(x, torch.Tensor) else x.numpy())
    array = np.asarray(x)
    return array if array.dtype.isnative else array.byteswap().view(array.dtype.newbyteorder())


def address(x):
    """That of the first item."""
    if columns := _columns(x):
        return address(columns[0])
    if isinstance(x, (pa.Array, pa.ChunkedArray, pl.Series)):
        chunk = chunks(x)[0]
        return chunk.buffers()[1].address + chunk.offset * chunk.type.bit_width // 8
    if isinstance(x, pd.DataFrame):
        return address(x.iloc[:, 0])
    if isinstance(x, torch.Tensor):
        return x.data_ptr()
    if isinstance(x, jax.Array):
        return x.unsafe_buffer_pointer()
    if isinstance(x, tf.Tensor):
        managed = contents(tf.experimental.dlpack.to_dlpack(x))
        return managed.tensor.data + managed.tensor.byte_offset
    return x.ptr if isinstance(x, towpath.Array) else np.asarray(x).ctypes.data


def operate(x):
    """Runs one of the library's own kernels over all of `x`, and gives what that read."""
    if isinstance(x, torch.Tensor):
        return torch.stack([x, x])[1]
    if isinstance(x, jax.Array):
        return x[None][0]
    if isinstance(x, tf.Tensor):
        return tf.raw_ops.SelectV2(condition=True, t=x, e=x)
    if isinstance(x, (pl.Series, pl.DataFrame)):
        return x.reverse().reverse()
    if isinstance(x, (pa.Array, pa.ChunkedArray, pa.Table, pd.Series, pd.DataFrame)):
        return x.take(np.arange(len(x)))
    return x.copy()


def assert_shared(source, to):
    assert explain(source, to).action == "shares", explain(source, to)
    for copy in None, False:
        result = convert(source, to, copy)
        assert address(result) == address(source)
        assert_same_bits(values(result), values(source))
    return result


def assert_copied(source, to, why, expected=None):
    """Checks that it takes one copy, for that reason, and returns the copy."""
    verdict = explain(source, to)
    assert (verdict.action, why in verdict.reason) == ("copies", True), verdict
    with pytest.raises(CopyNeeded, match=why):
        convert(source, to, copy=False)
    result = convert(source, to)
    assert address(result) != address(source)
    assert_same_bits(values(operate(result)), values(source) if expected is None else expected)
    return result


def assert_refused(source, to, error, why):
    verdict = explain(source, to)
    assert (verdict.action, why in verdict.reason) == ("refused", True), verdict
    for copy in None, True:
        with pytest.raises(error, match=why):
            convert(source, to, copy)
    with pytest.raises((TypeError, ExchangeError)):  # It may find first that it would copy.
        convert(source, to, copy=False)
