"""Making `str` values from NumPy's strings, from Python's, or from one string."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays, blocks
from towpath.compat.arrays import Array, Values
from towpath.rules.engine import to_arrow
from towpath.rules.rule import Kind, decline, pass_on, replaces


def _encode(strings: Array) -> pa.Array:
    if not strings.dtype.isnative or not strings.itemsize:
        decline(Kind.DTYPE, f"values of dtype {strings.dtype}")
    points = np.ascontiguousarray(strings).view(np.uint32).reshape(len(strings), -1)
    return to_arrow(*_engine.encode_text(points))


def _pack(objects: Array) -> pa.Array:
    try:
        offsets, text, validity, _ = _engine.pack_strings(objects, pd.NA)
    except _engine.Declined:
        pass_on()  # Mixed objects are not text at all.
    return to_arrow(offsets, text, validity)


def _count_strings(data: Any) -> int:
    """Or -1, which keeps every other large input from the cost of an attempt."""
    is_flat = type(data) is list or (type(data) is np.ndarray and data.dtype.kind in "UO")
    return len(data) if is_flat and isinstance(data[0], str) else -1


@replaces("pandas.core.construction:sanitize_array", rows="data", size=_count_strings)
def make_text(
    data: Any, index: Any, dtype: Any = None, copy: bool = False, *, allow_2d: bool = False
) -> Values:
    if dtype is None and blocks.using_string_dtype():
        dtype = pd.StringDtype(na_value=np.nan)
    if not arrays.is_arrow_text_dtype(dtype) or len(data) == 1:  # Stock may repeat one string.
        pass_on()
    if type(data) is list:
        data = np.fromiter(data, object, len(data))
    return arrays.text_array(_encode(data) if data.dtype.kind == "U" else _pack(data), dtype)


@replaces("pandas.core.dtypes.cast:construct_1d_arraylike_from_scalar", rows="length")
def repeat_text(value: object, length: int, dtype: Any) -> Values:
    if type(value) is not str or not arrays.is_arrow_text_dtype(dtype) or not length:
        pass_on()
    try:
        text = value.encode()
    except UnicodeError:
        decline(Kind.DATA, "a lone surrogate")
    offsets = np.arange(length + 1)
    offsets *= len(text)
    return arrays.text_array(to_arrow(offsets, text * length), dtype)
