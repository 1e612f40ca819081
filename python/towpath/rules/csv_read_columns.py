"""Gives each column of a CSV the type that stock would.

Stock infers a type for each section of rows, and then joins the sections. The engine reads a column
as the type that its first rows suggest, and reports what each section held. A wrong guess is read
again. A column whose outcome is in any doubt is cut out as text, and converted by stock.
"""

import functools
import io
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.parsers import Field, Nulls, Request
from towpath.rules.csv_read_source import Text
from towpath.rules.engine import to_arrow
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock

_SAMPLE_ROWS = 1000
_MOST_NULL_WORDS = 100  # The engine searches them in turn.


class Type(IntEnum):
    INTEGER = 0
    REAL = 1
    BOOL = 2
    TIME = 3
    TEXT = 4
    RAW = 5


_STORAGE = {Type.INTEGER: "i8", Type.REAL: "f8", Type.BOOL: "?", Type.TIME: "i8"}

NULL, INTEGER, REAL, BOOL, WORD, DOUBTFUL, UNEVEN, EARLY_WORD, _TIME = (1 << i for i in range(9))
_NUMERIC = NULL | INTEGER | REAL | UNEVEN

# What a column of times with one layout is seen as: its format and its unit.
_TIMES = {_TIME << 2: ("%Y-%m-%d", "us")} | {
    _TIME << (2 * layout + has_t): (f"%Y-%m-%d{' T'[has_t]}%H:%M{rest}", unit)
    for layout, (rest, unit) in enumerate(
        [("", "us"), (":%S", "us"), (":%S.%f", "us"), (":%S.%f", "ns")], start=2
    )
    for has_t in (0, 1)
}


@dataclass
class Column:
    asked: Field
    type: Type
    values: Values = None
    seen: list[int] = field(default_factory=list)  # For each section.
    pieces: list[Values] = field(default_factory=list)  # The whole, or else each section.

    @property
    def union(self) -> int:
        return functools.reduce(int.__or__, self.seen)


class Table:
    """The rows between some cuts of a text."""

    def __init__(self, request: Request, text: Text, cuts: Array, *, in_blocks: bool) -> None:
        """With `in_blocks`, columns that are read as one type are the rows of one array."""
        self._request, self._text, self._in_blocks = request, text, in_blocks
        self._cuts = cuts
        self._has_indent = False

    def read(self, sections: list[int], *, low_memory: bool) -> list[Column]:
        """`sections` are the rows, rising, at which stock's chunks end."""
        sizes = np.diff(sections, prepend=0).tolist()
        columns = pending = self._guess()
        if 2 * sum(column.type is Type.RAW for column in columns) > len(columns):
            decline(Kind.DTYPE, "mostly columns of types that stock converts")
        self._require_no_indent(columns[0])
        while pending:
            self._run(pending, self._cuts, sections)
            for column in pending:
                if column.type is Type.RAW:
                    column.pieces = self._convert(column, sizes, low_memory)
                elif (values := self._accept(column)) is not None:
                    column.pieces = [values]
                else:
                    column.type = _second_guess(column)
                column.values = None
            pending = [column for column in pending if not column.pieces]
        self._require_no_indent(columns[0])
        return columns

    def _require_no_indent(self, first: Column) -> None:
        """Stock drops a row's leading blanks where they happen to end one of its buffers."""
        if self._has_indent and (first.asked.position or first.type > Type.REAL):
            decline(Kind.DATA, "rows of text that start with a blank")

    def _guess(self) -> list[Column]:
        columns = [Column(asked, _declared_type(asked)) for asked in self._request.fields]
        begin, end = self._cuts[:2, 0].tolist()
        sample = self._text.split(begin, end, _SAMPLE_ROWS, self._request.width)
        open_columns = [column for column in columns if column.asked.dtype is None]
        self._run(open_columns, sample, [int(sample[-1, 1])])
        for column in open_columns:
            if column.type is Type.TIME:
                column.type = Type.RAW if column.union & WORD else Type.TIME
            elif column.union & WORD:
                column.type = Type.RAW if column.asked.as_objects else Type.TEXT
            elif column.union & BOOL:
                column.type = Type.BOOL
            elif not column.union & (NULL | REAL):
                column.type = Type.INTEGER
        return columns

    def _run(self, columns: list[Column], cuts: Array, sections: list[int]) -> None:
        request, rows = self._request, sections[-1]
        for kind, dtype in _STORAGE.items():
            alike = [column for column in columns if column.type is kind]
            block = (
                np.empty((len(alike), rows), dtype) if self._in_blocks and dtype != "?" else None
            )
            for i, column in enumerate(alike):
                column.values = np.empty(rows, dtype) if block is None else block[i]
        nulls = {each: i for i, each in enumerate({column.asked.nulls for column in columns})}
        seen = np.zeros((len(columns), len(sections)), np.uint32)
        decimal, thousands = request.options.decimal, request.options.thousands
        layouts, texts, has_indent = _engine.csv_read(
            self._text.source,
            cuts,
            np.array(sections, np.int64),
            request.width,
            request.pad,
            (decimal.encode(), (thousands or "\0").encode(), _rounding(bool(thousands))),
            [(c.asked.position, c.type, nulls[c.asked.nulls], c.values) for c in columns],
            [_pack(each) for each in nulls],
            seen,
        )
        self._has_indent |= has_indent
        for column, flags, layout, text in zip(columns, seen.tolist(), layouts, texts, strict=True):
            offsets, validity, null_count = layout
            column.seen = flags
            if column.type is Type.RAW:
                column.values = text
            elif column.type is Type.TEXT:
                column.values = to_arrow(offsets, text, validity, null_count)

    def _accept(self, column: Column) -> Values:
        """The finished column, or None if its type was wrong."""
        dtype, union, values = column.asked.dtype, column.union, column.values
        if column.type is Type.TEXT:
            words = (seen & EARLY_WORD or seen & (WORD | DOUBTFUL) == WORD for seen in column.seen)
            if dtype is None and not all(words):
                return None
            return arrays.text_array(values, dtype or pd.StringDtype("pyarrow", np.nan))
        if column.type is Type.TIME:
            layout, unit = _TIMES.get(union, (None, None))
            if not (layout and self._request.takes_dates_as(column.asked, layout)):
                return None
            return values.view(f"M8[{unit}]")
        if column.type is Type.REAL:
            cast = (seen & (UNEVEN | REAL) == UNEVEN for seen in column.seen)
            fits = not union & ~_NUMERIC and (dtype is not None or not any(cast))
        else:
            fits = union == (INTEGER if column.type is Type.INTEGER else BOOL)
        return _narrow(values, dtype) if fits else None

    def _convert(self, column: Column, sizes: list[int], low_memory: bool) -> list[Values]:
        try:
            with np.errstate(all="raise"):
                pieces = self._request.convert(column.asked, column.values, sizes, low_memory)
        except (ArithmeticError, TypeError, ValueError):
            decline(Kind.DATA, "values that do not fit their column's type")
        return pieces


def _declared_type(asked: Field) -> Type:
    dtype = asked.dtype
    if dtype is None:
        return Type.TIME if asked.is_date else Type.REAL
    if arrays.is_arrow_text_dtype(dtype):
        return Type.TEXT
    if isinstance(dtype, np.dtype) and dtype.kind in "iufbO":
        types = {"i": Type.INTEGER, "u": Type.INTEGER, "f": Type.REAL, "b": Type.BOOL}
        return types.get(dtype.kind, Type.RAW)
    if type(dtype) is pd.CategoricalDtype and dtype.categories is None:
        return Type.RAW
    if isinstance(dtype, np.dtype) or dtype.construct_array_type() not in arrays.MASKED:
        # Converting might warn, or run the program's code.
        decline(Kind.DTYPE, f"the dtype {dtype.name}")
    return Type.RAW


def _second_guess(column: Column) -> Type:
    if column.asked.dtype is None and column.type < Type.TIME:
        if column.union & WORD and not column.asked.as_objects:
            return Type.TEXT
        if column.type is Type.INTEGER and not column.union & ~_NUMERIC:
            return Type.REAL
    return Type.RAW


def _narrow(values: Array, dtype: Any) -> Array | None:
    if dtype is None or dtype == values.dtype:
        return values
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if int(values.min()) < limits.min or int(values.max()) > limits.max:
            return None
    try:
        with np.errstate(all="raise"):
            return values.astype(dtype)
    except FloatingPointError:
        return None


def _pack(nulls: Nulls) -> tuple[bytes, Array]:
    words, numbers = nulls
    plain = all(word.isprintable() and (word == word.lstrip() or word.isspace()) for word in words)
    if len(words) > _MOST_NULL_WORDS or not plain:
        decline(Kind.ARGUMENT, "very many or unusual na_values")
    return "".join(f"{word}\0" for word in sorted(words)).encode(), np.array([*numbers], float)


@functools.cache
def _rounding(has_thousands: bool) -> int:
    """Finds the way of rounding long numbers that gives this pandas' bits."""
    lines = [f"{'0.00' * (i % 2)}{7 ** (i + 15)}e{i * 7 % 61 - 30}\n" for i in range(64)]
    lines += [f"{1 / i!r}\n" for i in range(3, 67)]
    data, thousands = "".join(lines).encode(), "_" if has_thousands else None
    with in_stock():
        stock = pd.read_csv(io.BytesIO(data), header=None, thousands=thousands)[0].to_numpy()
    text, values = Text(data, len(data), b",\0\0"), np.empty(len(lines))
    for rounding in range(3):
        _engine.csv_read(
            text.source,
            text.split(0, text.size),
            np.array([len(lines)], np.int64),
            1,
            False,
            (b".", b"\0", rounding),
            [(0, Type.REAL, 0, values)],
            [(b"", np.empty(0))],
            np.zeros(1, np.uint32),
        )
        if np.array_equal(values, stock):
            break
    else:
        decline(Kind.VERSION, "a pandas that rounds numbers differently")
    return rounding
