"""The engine's ops, on NumPy and Arrow arrays. The headers in `src/ops` say what each one does."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from towpath import _engine
from towpath.compat.ndarrays import Array, Column, Text
from towpath.rules import offload
from towpath.rules.rule import Kind, decline

if TYPE_CHECKING:
    import pyarrow as pa


class Codes(NamedTuple):
    """A number below `size` for each row, or -1. Any signed width will do."""

    values: Array
    size: int


class Reduction(IntEnum):
    COUNT = 0
    COUNT_NONZERO = 1
    FIRST_ROW = 2
    LAST_ROW = 3
    LOWEST_ROW = 4
    HIGHEST_ROW = 5
    SUM_INT = 6
    PRODUCT_INT = 7
    MEAN_INT = 8
    SUM_F32 = 9
    PRODUCT_F32 = 10
    MEAN_F32 = 11
    VARIANCE_F32 = 12
    SUM_F64 = 13
    PRODUCT_F64 = 14
    MEAN_F64 = 15
    VARIANCE_F64 = 16
    CORRELATION = 17


CORRELATION = np.dtype([("rows", "f8"), ("xy", "f8"), ("xx", "f8"), ("yy", "f8")])


class Negatives(IntEnum):
    DECLINE = 0
    WRAP = 1
    FILL = 2


class Trend(IntEnum):
    UNORDERED = 0
    RISING = 1
    FALLING = 2


_JOIN_KINDS = {"inner": 0, "left": 1, "outer": 2}


def length(column: Column) -> int:
    return sum(len(chunk[0]) - isinstance(chunk, Text) for chunk in column)


def factorize(
    column: Column, *, sort: bool = False, keep_nulls: bool = False, wide: bool = False
) -> tuple[Codes, Array]:
    """The codes, as narrow as they can be unless `wide`, and each code's first row."""
    into = np.empty(length(column), np.intp) if wide else None
    narrow, memory = _factorize(column, sort, keep_nulls, True if into is None else into)
    rows = _wrap(memory)
    if into is not None:
        return Codes(into, len(rows)), rows
    assert narrow is not None
    return _codes(*narrow), rows


def first_rows(column: Column, *, sort: bool = False, keep_nulls: bool) -> Array:
    """Where each key first appears: in rising order, or in the keys' own if `sort`."""
    return _wrap(_factorize(column, sort, keep_nulls, False)[1])


def _factorize(
    column: Column, sort: bool, keep_nulls: bool, codes: bool | Array
) -> tuple[tuple[_engine.Buffer, int, int] | None, _engine.Buffer]:
    return offload.run(
        "factorize", length(column), _engine.factorize, column, sort, keep_nulls, codes
    )


def combine(keys: Sequence[Codes], *, sort: bool = False) -> Codes:
    return _codes(*_engine.combine(list(keys), sort))


def aggregate(
    groups: Codes,
    reduction: Reduction,
    *inputs: Column,
    option: int = 0,
    out: Array | None = None,
    dtype: DTypeLike = np.int64,
) -> Array:
    if out is None:
        out = np.empty(groups.size, dtype)
    _engine.aggregate(groups, reduction, list(inputs), option, out)
    return out


def median(groups: Codes, values: Column, out: Array) -> None:
    _engine.median(groups, values, out)


def group_slice(groups: Codes, start: int, stop: int) -> Array:
    marks = np.empty(len(groups.values), np.bool_)
    _engine.group_slice(groups, start, stop, marks)
    return marks


def group_rows(groups: Codes) -> tuple[Array, Array]:
    """Where each group starts, and the rows in group order."""
    starts, rows = _engine.group_rows(groups)
    return _wrap(starts, np.uint32), _wrap(rows, np.uint32)


def trend(column: Column) -> tuple[Trend, bool]:
    """Whether the keys are in order and, if so, whether any repeats."""
    found, has_ties = _engine.trend(column)
    return Trend(found), has_ties


def sort_rows(
    keys: Sequence[Column], ascending: Sequence[bool], *, nulls_first: bool
) -> tuple[Array, bool]:
    """The rows in stable order, and whether an unstable sort could have given another."""
    rows = np.empty(length(keys[0]), np.intp)
    descending = bytes(not rising for rising in ascending)
    arguments = list(keys), descending, nulls_first, rows
    return rows, offload.run("sort", len(rows), _engine.sort_rows, *arguments)


def join(
    left: Sequence[Column], right: Sequence[Column], how: str, *, sort: bool
) -> tuple[Array | None, Array | None]:
    """Each side's rows. None may stand for all of them, in order."""
    if how == "right":
        right_rows, left_rows = join(right, left, "left", sort=sort)
        return left_rows, right_rows
    arguments = list(left), list(right), _JOIN_KINDS[how], sort
    kept, found = offload.run("join", length(left[0]) + length(right[0]), _engine.join, *arguments)
    return None if kept is None else _wrap(kept), _wrap(found)


def mark_members(column: Column, members: Column) -> Array:
    marks = np.empty(length(column), np.bool_)
    _engine.mark_members(column, members, marks)
    return marks


def marked_rows(marks: Array) -> Array:
    return _wrap(_engine.marked_rows(np.ascontiguousarray(marks)))


def as_rows(indices: object) -> Array:
    if type(indices) is not np.ndarray or indices.ndim != 1 or indices.dtype.kind != "i":
        decline(Kind.DTYPE, "positions that are not a flat array of signed integers")
    return np.ascontiguousarray(indices, np.intp)


def check_rows(rows: Array, negatives: Negatives, length: int) -> None:
    _engine.take_range(0, 1, length, rows, negatives, None)


def take_range(start: int, step: int, length: int, rows: Array) -> Array:
    out = np.empty(len(rows), np.int64)
    _engine.take_range(start, step, length, rows, Negatives.WRAP, out)
    return out


class Take:
    """Takes the same rows from several arrays of one length, in one pass over the rows."""

    def __init__(self, rows: Array, negatives: Negatives, length: int) -> None:
        self.rows, self.negatives, self.length = rows, negatives, length
        self._fixed: list[tuple[Array, bytes, Array]] = []
        self._text: list[Column] = []
        self._taken_text: list[pa.Array] = []

    def add(self, values: Array, fill: bytes = b"") -> Array:
        """Takes along the last axis of a 1-D or 2-D array, into a result that `run` fills."""
        if values.dtype.hasobject or values.dtype.kind not in "biufcmMV" or not values.itemsize:
            decline(Kind.DTYPE, f"values of dtype {values.dtype}")
        out = np.empty((*values.shape[:-1], len(self.rows)), values.dtype)
        plain = f"V{values.itemsize}"  # Times have no buffer format, and only the width matters.
        self._fixed.append((np.atleast_2d(values.view(plain)), fill, out.view(plain)))
        return out

    def add_text(self, column: Column) -> Callable[[], "pa.Array"]:
        """Returns a function that gives the result after `run`."""
        position = len(self._text)
        self._text.append(column)
        taken = self._taken_text
        return lambda: taken[position]

    def run(self) -> None:
        results = _engine.take(self._fixed, [*self._text], self.length, self.rows, self.negatives)
        self._taken_text += (to_arrow(*parts) for parts in results)


def take(values: Array, rows: Array, negatives: Negatives = Negatives.DECLINE) -> Array:
    batch = Take(rows, negatives, values.shape[-1])
    out = batch.add(values)
    batch.run()
    return out


def to_arrow(offsets: Any, text: Any, validity: Any = None, nulls: int = -1) -> "pa.Array":
    """Shares the buffers in which the engine gives text. Arrow counts the nulls if need be."""
    import pyarrow as pa  # A program that uses only NumPy never loads it.

    buffers = [None if part is None else pa.py_buffer(part) for part in (validity, offsets, text)]
    rows = memoryview(offsets).nbytes // 8 - 1
    return pa.Array.from_buffers(pa.large_string(), rows, buffers, nulls)


def _wrap(memory: _engine.Buffer, dtype: DTypeLike = np.intp) -> Array:
    return np.frombuffer(memoryview(memory), dtype)


def _codes(memory: _engine.Buffer, width: int, size: int) -> Codes:
    return Codes(_wrap(memory, f"i{width}"), size)
