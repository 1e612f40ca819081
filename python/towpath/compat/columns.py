"""Describes pandas' arrays to the engine, which then reads their memory in place."""

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.declines import Kind, decline
from towpath.compat.ndarrays import NAT as NAT
from towpath.compat.ndarrays import Column as Column
from towpath.compat.ndarrays import Numbers as Numbers
from towpath.compat.ndarrays import Text as Text
from towpath.compat.ndarrays import numbers as numbers


def column(values: Values, *, nulls_differ: bool = False) -> Column:
    """A view of `values` whose nulls are those of `pandas.isna`, or else declines.

    Set `nulls_differ` where stock tells None, NaN and NA apart in an array of objects.
    """
    if arrays.is_arrow_text(values):
        return texts(values)
    data, mask = arrays.numpy_parts(values)
    if data is None or data.ndim != 1:
        decline(Kind.DTYPE, f"values of type {type(values).__name__}")
    if data.dtype.kind == "O":
        return _strings(data, nulls_differ)
    if type(values) is pd.Categorical:
        return codes(data)
    if type(values) in arrays.TIMES:
        return numbers(data.view("M8[ns]"))
    if mask is not None and data.dtype.kind == "f" and (np.isnan(data) > mask).any():
        decline(Kind.DATA, "NaN beside NA in a nullable array")
    return numbers(data, mask)


def texts(*parts: Values) -> tuple[Text, ...]:
    """Arrow-backed strings, one array after the other."""
    chunks = (chunk for part in parts for chunk in _sizeable_chunks(arrays.arrow_of(part)))
    return tuple(map(_text, chunks)) or (_NO_TEXT,)


def _sizeable_chunks(text: pa.ChunkedArray) -> list[pa.Array]:
    """Describing a chunk costs about as much as copying a thousand of its strings."""
    are_crumbs = text.num_chunks > 16 + len(text) // 1000
    return [text.combine_chunks()] if are_crumbs else list(text.chunks)


def require_short_objects(data: Values) -> None:
    """For the calls in which stock uses the hash that each string caches, and reads no bytes."""
    if type(data) is np.ndarray and data.dtype == object and data.ndim == 1:
        sample = data[:: max(len(data) // 64, 1)]
        if len(data) > 10_000 and sum(len(x) for x in sample if type(x) is str) > 24 * len(sample):
            decline(Kind.SIZE, "long strings as objects")


def codes(data: Array) -> tuple[Numbers]:
    """Signed integers, null where they are negative."""
    if data.dtype.kind != "i":
        decline(Kind.DTYPE, f"codes of dtype {data.dtype}")
    return (Numbers(data, 0),)


def nulls_as_lowest(of: Column) -> Column:
    """NaT, or a code of -1, as the ordinary integer that it is stored as."""
    return tuple(Numbers(chunk[0], None) for chunk in of)


def is_text(of: Column) -> bool:
    return isinstance(of[0], Text)


def has_null_text(of: Column) -> bool:
    return any(isinstance(chunk, Text) and chunk.validity is not None for chunk in of)


_NO_TEXT = Text(np.zeros(1, np.int64), b"", None, 0)


def _text(chunk: pa.Array) -> Text:
    if not len(chunk):  # Its buffers may be missing.
        return _NO_TEXT
    validity, offsets, text = chunk.buffers()
    return Text(
        np.frombuffer(memoryview(offsets), np.int64, len(chunk) + 1, chunk.offset * 8),
        b"" if text is None else text,
        validity if chunk.null_count else None,
        chunk.offset,
    )


def _strings(objects: Array, nulls_differ: bool) -> Column:
    offsets, text, validity, kinds_of_null = _engine.pack_strings(objects, pd.NA)
    if nulls_differ and kinds_of_null > 1:
        decline(Kind.DATA, "more than one kind of null among objects")
    return (Text(np.frombuffer(memoryview(offsets), np.int64), text, validity, 0),)
