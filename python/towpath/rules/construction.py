"""Assigning a `str` column from NumPy's strings, from Python's, or from one string."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath.compat import blocks
from towpath.compat.arrays import Array, Values
from towpath.rules.rule import decline, pass_on, replaces


def _from_buffers(rows: int, offsets: Any, text: Any, validity: Any = None) -> pa.Array:
    buffers = [None if part is None else pa.py_buffer(part) for part in (validity, offsets, text)]
    return pa.Array.from_buffers(pa.large_string(), rows, buffers)


def _encode(strings: Array) -> pa.Array:
    if not strings.dtype.isnative or not strings.itemsize:
        decline(f"values of dtype {strings.dtype}")
    points = np.ascontiguousarray(strings).view(np.uint32).reshape(len(strings), -1)
    return _from_buffers(len(strings), *_engine.encode_text(points))


def _pack(objects: Array) -> pa.Array:
    offsets, text, validity, _ = _engine.pack_strings(objects, pd.NA)
    return _from_buffers(len(objects), offsets, text, validity)


def _repeat(string: str, rows: int) -> pa.Array:
    try:
        text = string.encode()
    except UnicodeError:
        decline("a lone surrogate")
    offsets = np.arange(rows + 1)
    offsets *= len(text)
    return _from_buffers(rows, offsets, text * rows)


@replaces("pandas.core.frame:DataFrame._sanitize_column", rows="self._mgr.axes[1]")
def make_text(self: pd.DataFrame, value: Any) -> tuple[Values, None]:
    rows = len(self)
    is_flat = type(value) is list or (type(value) is np.ndarray and value.ndim == 1)
    first = value[0] if is_flat and 0 < len(value) == rows else value
    if not isinstance(first, str) or not rows:
        pass_on()
    dtype = pd.StringDtype(na_value=np.nan)
    if not blocks.using_string_dtype() or dtype.storage != "pyarrow":
        decline("options under which strings are not Arrow's")

    if type(value) is str:
        text = _repeat(value, rows)
    elif type(value) is list:
        text = _pack(np.fromiter(value, object, rows))
    elif is_flat and value.dtype.kind in "UO":
        text = _encode(value) if value.dtype.kind == "U" else _pack(value)
    else:
        decline("strings of another type")
    return pd.arrays.ArrowStringArray(text, dtype=dtype), None
