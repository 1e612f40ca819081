"""Describes columns to the CSV writer. What it has no form for, stock turns into text."""

import csv
import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal
from enum import IntEnum
from types import BuiltinMethodType
from typing import NamedTuple, TypeAlias
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.arrays import ArrowExtensionArray, DatetimeArray, IntervalArray, SparseArray

from towpath._engine import Declined
from towpath.compat import arrays, columns, formats
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.compat.formats import Options
from towpath.rules.rule import Kind, decline


class Form(IntEnum):
    TEXT = 0
    LABEL = 1
    BOOL = 2
    INTEGER = 3
    SHORTEST = 4
    WIDENED = 5
    FIXED = 6
    TIME = 7
    ZONED = 8
    DURATION = 9


class Field(NamedTuple):
    """As `tow_csv_write_field`."""

    form: Form
    values: Column
    is_quoted: bool
    other: Column | None = None
    digits: int = 0
    tick_places: int = 0
    point: bytes = b"0"


# A field of every row, or a function that makes one for a chunk of them.
Source: TypeAlias = Field | Callable[[slice], Field]

_DATE_ONLY, _SHARED_PLACES, _OWN_PLACES = -1, -2, -3
_TICK_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_DATE_FORMATS = {
    None: _SHARED_PLACES,
    "%Y-%m-%d": _DATE_ONLY,
    "%Y-%m-%d %H:%M:%S": 0,
    "%Y-%m-%d %H:%M:%S.%f": 6,
}
# By how stock writes 0.1 and 1e6 as float32, which depends on NumPy, pandas and the options.
_FLOAT32_FORMS = {
    ("0.1", "1e+06"): (Form.SHORTEST, 6),
    ("0.1", "1000000.0"): (Form.SHORTEST, 16),
    ("0.10000000149011612", "1000000.0"): (Form.WIDENED, 16),
}

# Making text of these runs none of the program's code, so it can be done again after a decline.
_NUMBERS = {bool, int, float, complex, Decimal, UUID}  # To the csv module, whatever has `__int__`.
_NUMBERS |= {np.dtype(code).type for code in "?bhilqBHILQefdFD"}
_WORDS = {str, dt.date, dt.time, dt.datetime, dt.timedelta}
_WORDS |= {pd.Timestamp, pd.Timedelta, pd.Period, pd.Interval}
_KNOWN_ARRAYS = {np.ndarray, *arrays.MASKED, *arrays.BACKED_BY_NUMPY}
_KNOWN_ARRAYS |= {ArrowExtensionArray, IntervalArray, SparseArray}


def depends_on_chunk(source: Source) -> bool:
    """Whether a row's text may depend on which others are written with it."""
    if not isinstance(source, Field):
        return True
    return source.digits == _SHARED_PLACES or source.form is Form.DURATION  # "1 days", if all are.


class Describer:
    """For a wide frame it prefers copying a column once to describing it for each chunk."""

    def __init__(self, options: Options, *, is_wide: bool) -> None:
        if options.date_format is not None and type(options.date_format) is not str:
            decline(Kind.ARGUMENT, "a date_format that is not a string")
        self._options = options
        self._is_wide = is_wide
        self._quotes_numbers = options.quoting == csv.QUOTE_ALL
        self._quotes_words = options.quoting in (csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC)
        self._float_fields: dict[object, Field | None] = {}

    def index(self, index: pd.Index) -> list[Source]:
        if type(index) is pd.RangeIndex and not self._is_wide:
            return [lambda rows: self._integers(index[rows].to_numpy())]
        if not isinstance(index, pd.MultiIndex):
            return [self.array(formats.index_array(index))]
        if index.nlevels == 1:
            decline(Kind.DATA, "a MultiIndex of one level")
        return list(map(self._level, index.levels, index.codes))

    def array(self, values: Values) -> Source:
        if arrays.is_arrow_text(values):
            return self._arrow_text(values)
        if type(values) not in _KNOWN_ARRAYS:
            decline(Kind.DTYPE, f"values of type {type(values).__name__}")
        try:
            source = self._native(values)
        except Declined:
            source = None
        if source is None:
            self._require_quiet_stock(values)
        return source or (lambda rows: self._stock_text(values[rows]))

    def _native(self, values: Values) -> Source | None:
        if type(values) is pd.Categorical:
            return self._categorical(values)
        if type(values) is DatetimeArray:
            return self._times(values) if values.tz is None else self._zoned_times(values)
        if type(values) is pd.arrays.TimedeltaArray:
            places, ticks = self._places_like(np.array([0, 1], "m8[ms]")), _TICK_PLACES[values.unit]
            return Field(Form.DURATION, column(values), self._quotes_words, None, places, ticks)
        data, _ = arrays.numpy_parts(values)
        if data is None or type(values) in arrays.TIMES or not data.flags.aligned:
            return None
        if data.dtype.kind == "O":
            return lambda rows: self._objects(values[rows])
        if data.dtype.kind in "biu":
            return self._integers(values)
        if data.dtype not in (np.float32, np.float64):
            return None
        if values.dtype not in self._float_fields:
            self._float_fields[values.dtype] = self._float_field(values.dtype)
        field = self._float_fields[values.dtype]
        return field and field._replace(values=column(values))

    def _integers(self, values: Values) -> Field:
        form = Form.BOOL if values.dtype.kind == "b" else Form.INTEGER
        return Field(form, column(values), self._quotes_numbers)

    def _float_field(self, dtype: Values) -> Field | None:
        """Without its values."""
        pattern, point = self._options.float_format, self._options.decimal
        if type(point) is not str or len(point) != 1 or not " " <= point <= "~":
            return None
        if (template := _template_of(pattern)) is not None:
            places, point = re.fullmatch(r"\{0?:\.(1?[0-9])f\}", template), "."
        else:
            places = re.fullmatch(r"%0?\.(1?[0-9])f", pattern) if type(pattern) is str else None
        if places:
            return Field(
                Form.FIXED, (), self._quotes_words, None, int(places[1]), 0, point.encode()
            )
        if pattern is not None or np.get_printoptions()["legacy"]:
            return None

        form, digits = Form.SHORTEST, 16
        if dtype.itemsize == 4:
            sample = arrays.values_of(pd.Series([0.1, 1e6], dtype=dtype))
            tenth, million = formats.stock_cells(sample, self._options)
            written = str(tenth).replace(point, ".", 1), str(million).replace(point, ".", 1)
            if written not in _FLOAT32_FORMS:
                return None
            form, digits = _FLOAT32_FORMS[written]
        is_quoted = self._quotes_numbers if point == "." else self._quotes_words
        return Field(form, (), is_quoted, None, digits, 0, point.encode())

    def _times(self, values: Values) -> Field | None:
        if (places := _DATE_FORMATS.get(self._options.date_format)) is None:
            return None
        tick_places = _TICK_PLACES[values.unit]
        return Field(Form.TIME, column(values), self._quotes_words, None, places, tick_places)

    def _zoned_times(self, values: Values) -> Source | None:
        if self._options.date_format is not None or type(values.tz) not in (dt.timezone, ZoneInfo):
            return None
        places = self._places_like(pd.array(np.array([0, 1], "M8[ms]")).tz_localize(dt.UTC))
        tick_places = _TICK_PLACES[values.unit]

        def describe(rows: slice) -> Field:
            times = values[rows]
            local = times.tz_localize(None)
            minutes, rest = np.divmod(local.asi8 - times.asi8, 60 * 10**tick_places)
            if rest.any() or (np.abs(minutes) >= 24 * 60).any():
                return self._stock_text(times)
            ahead = columns.numbers(minutes.astype(np.int16))
            return Field(Form.ZONED, column(local), self._quotes_words, ahead, places, tick_places)

        return describe

    def _places_like(self, whole_and_fraction: Values) -> int:
        """From pandas 3.1, a whole second gets as many places as its neighbours."""
        whole, _ = formats.stock_cells(whole_and_fraction, self._options)
        return _SHARED_PLACES if "." in whole else _OWN_PLACES

    def _arrow_text(self, values: Values) -> Source:
        if self._is_wide or arrays.arrow_of(values).num_chunks == 1:
            return Field(Form.TEXT, _in_one_chunk(values), self._quotes_words)
        return lambda rows: Field(Form.TEXT, _in_one_chunk(values[rows]), self._quotes_words)

    def _objects(self, values: Values) -> Field:
        try:
            return Field(Form.TEXT, column(values), self._quotes_words)
        except Declined:
            nulls = pd.isna(values)
        kinds = set(map(type, values[~nulls]))
        if kinds == {dt.date}:
            days = pa.array(values, pa.date32(), mask=nulls).view(pa.int32()).fill_null(0)
            seconds = columns.numbers(days.to_numpy() * np.int64(86400), nulls)
            return Field(Form.TIME, seconds, self._quotes_words, None, _DATE_ONLY)
        _require_plain(kinds)
        return self._stock_text(values)

    def _categorical(self, values: pd.Categorical) -> Field | None:
        labels = formats.index_array(values.categories)
        if arrays.is_arrow_text(labels):
            return self._labelled(
                values.codes, Field(Form.TEXT, _in_one_chunk(labels), self._quotes_words)
            )
        if labels.dtype.kind in "mM" or len(labels) > len(values):
            return None
        self._require_quiet_stock(values)
        each = arrays.categorical(np.arange(len(labels)), values.categories, values.ordered)
        return self._labelled(values.codes, self._stock_text(each))

    def _level(self, level: pd.Index, codes: Array) -> Field:
        """Stock formats a whole level, and then infers a dtype for the cells."""
        labels = formats.index_array(level)
        if arrays.is_arrow_text(labels) and not level.hasnans and codes.min() >= 0:
            return self._labelled(
                codes, Field(Form.TEXT, _in_one_chunk(labels), self._quotes_words)
            )
        self._require_quiet_stock(labels)
        cells = formats.stock_cells(labels, self._options)
        kinds = set(map(type, cells))
        if not kinds <= {str, int, float, bool, dt.date, pd.Interval}:
            decline(Kind.DTYPE, "a level of objects that stock converts")
        # With a null, stock makes strings of the whole level.
        return self._labelled(codes, self._text(cells.astype(str) if codes.min() < 0 else cells))

    def _labelled(self, codes: Array, labels: Field) -> Field:
        return Field(Form.LABEL, columns.codes(codes), labels.is_quoted, labels.values)

    def _require_quiet_stock(self, values: Values) -> None:
        """Declines where stock's formatting might warn, or call the program's own code."""
        pattern, dtype = self._options.float_format, values.dtype
        if type(values) not in _KNOWN_ARRAYS and not arrays.is_arrow_text(values):
            decline(Kind.DTYPE, f"values of type {type(values).__name__}")
        if dtype.kind == "f" and callable(pattern) and _template_of(pattern) is None:
            decline(Kind.ARGUMENT, "a float_format that is a function")
        if self._options.date_format is not None and isinstance(dtype, pd.PeriodDtype):
            decline(Kind.ARGUMENT, "periods with a date_format")
        inner = values.categories if type(values) is pd.Categorical else values
        if isinstance(inner.dtype, pd.PeriodDtype) and inner.dtype.freq.rule_code == "B":
            decline(Kind.DTYPE, "periods of business days")
        if inner.dtype == object:
            _require_plain(set(map(type, inner)))

    def _stock_text(self, values: Values) -> Field:
        return self._text(formats.stock_cells(values, self._options))

    def _text(self, cells: Array) -> Field:
        if cells.dtype != object:
            cells = cells.astype(object)
        kinds = set(map(type, cells))
        _require_plain(kinds)
        is_quoted = self._quotes_numbers if kinds & _NUMBERS else self._quotes_words
        if self._options.quoting == csv.QUOTE_NONNUMERIC and kinds & _NUMBERS and kinds & _WORDS:
            decline(Kind.DTYPE, "numbers among other objects, with QUOTE_NONNUMERIC")
        if kinds != {str}:
            cells = np.fromiter(map(str, cells), object, len(cells))
        return Field(Form.TEXT, column(cells), is_quoted)


def _require_plain(kinds: set[type]) -> None:
    if others := kinds - _NUMBERS - _WORDS:
        decline(Kind.DTYPE, f"objects of type {min(kind.__name__ for kind in others)}")


def _template_of(pattern: object) -> str | None:
    """The string of which `pattern` is the `format` method."""
    if type(pattern) is BuiltinMethodType and pattern.__name__ == "format":
        return pattern.__self__ if type(pattern.__self__) is str else None
    return None


def _in_one_chunk(text: Values) -> Column:
    chunks = arrays.arrow_of(text)
    return column(
        arrays.from_arrow(text, chunks.combine_chunks()) if chunks.num_chunks > 1 else text
    )
