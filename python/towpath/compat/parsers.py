"""What one of pandas' CSV readers has been asked for, and how it converts a column."""

import csv
import io
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import pandas as pd
from pandas._libs import parsers
from pandas.io.parsers import c_parser_wrapper

from towpath.compat.arrays import Values, is_arrow_text_dtype
from towpath.compat.declines import Kind, decline

Reader: TypeAlias = Any  # A TextFileReader.
Chunk: TypeAlias = dict[int, Values]  # Columns, by their position in a row.
Nulls: TypeAlias = tuple[frozenset[str], frozenset[float]]

# Options that change how text is cut or converted, and whether the engine needs each set.
_FIXED = {
    "converters": False,
    "delim_whitespace": False,
    "doublequote": True,
    "escapechar": False,
    "false_values": False,
    "lineterminator": False,
    "skip_blank_lines": True,
    "skipinitialspace": False,
    "true_values": False,
}


@dataclass
class Field:
    position: int
    name: Hashable
    dtype: Any  # None to infer it.
    nulls: Nulls
    is_date: bool = False
    as_objects: bool = False  # Whether stock goes on to treat inferred text as objects.


class Request:
    """Raises `Declined` for options that only stock knows."""

    def __init__(self, reader: Reader) -> None:
        if reader.engine != "c":
            decline(Kind.ARGUMENT, f"the {reader.engine} engine")
        self._wrapper = reader._engine
        self._stock = self._wrapper._reader
        self.options = SimpleNamespace(**self._wrapper.kwds)
        self._check_options()
        self.width: int = self._stock.table_width
        if any(isinstance(key, int) and key >= self.width for key in self._stock.usecols or ()):
            decline(Kind.ARGUMENT, "usecols beyond the last column")
        self.header_rows, self.skipped_lines = self._header_rows(), self._skipped_lines()
        # Otherwise, whether stock takes a short row depends on where its chunks begin.
        self.pad = (self.options.names is None) == bool(self.header_rows) and bool(
            self.header_rows or self._stock.usecols is None
        )
        self.low_memory: bool = self._wrapper.low_memory
        self.fields = list(self._fields())
        self._mark_special_fields()

    def _check_options(self) -> None:
        options = self.options
        for name, value in _FIXED.items():
            if bool(getattr(options, name, None)) != value:
                decline(Kind.ARGUMENT, f"the argument {name}")
        if self._stock.dtype_backend != "numpy":
            decline(Kind.ARGUMENT, "the argument dtype_backend")
        if options.float_precision not in (None, "high"):
            decline(Kind.ARGUMENT, "the argument float_precision")
        if options.quoting not in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONE):
            decline(Kind.ARGUMENT, "the argument quoting")
        if callable(self._stock.usecols):
            decline(Kind.ARGUMENT, "a function for usecols")
        if isinstance(self._stock.dtype, defaultdict):
            decline(Kind.ARGUMENT, "a defaultdict for dtype")
        if not is_arrow_text_dtype(pd.api.types.pandas_dtype(str)):
            decline(Kind.DTYPE, "a str dtype that Arrow does not back")

    def _header_rows(self) -> int:
        header = self.options.header
        if isinstance(header, list) and len(header) == 1:
            header = header[0]
        if header is not None and not pd.api.types.is_integer(header):
            decline(Kind.ARGUMENT, "a header of several rows")
        return 0 if header is None else int(header) + 1

    def _skipped_lines(self) -> int:
        skipped = self._stock.skiprows
        if pd.api.types.is_integer(skipped):
            return max(int(skipped), 0)
        if callable(skipped) or (skipped and set(skipped) != set(range(len(skipped)))):
            decline(Kind.ARGUMENT, "skipped rows other than the first")
        return len(skipped or ())

    def _fields(self) -> Iterator[Field]:
        usecols, leading, used = self._stock.usecols, self._stock.leading_cols, 0
        header, words = self._stock.header, self._stock.na_values
        numbers = self.options.na_fvalues
        if isinstance(words, dict):
            common = self._nulls(parsers.STR_NA_VALUES if self.options.keep_default_na else (), ())
        else:
            common = self._nulls(words, numbers)
        for position in range(self.width):
            name: Hashable = position
            if position >= leading:
                if usecols and used == len(usecols):
                    return
                name = self._name(header, position - leading, used)
                if usecols is not None and position not in usecols and name not in usecols:
                    continue
                used += 1
            keys = (position,) if name is None else (name, position)
            own = [key for key in keys if key in words] if isinstance(words, dict) else []
            nulls = self._nulls(words[own[0]], numbers[own[0]]) if own else common
            yield Field(position, name, self._dtype(name, position), nulls)

    def _name(self, header: Any, place: int, used: int) -> Any:
        names, usecols = self.options.names, self._stock.usecols
        if names is not None and usecols is not None:
            place = used if len(names) == len(usecols) else place
            if place >= len(names):
                decline(Kind.ARGUMENT, "fewer names than columns")
            return names[place]
        if header is None:
            return None
        return header[0][place] if place < len(header[0]) else str(place)

    def _dtype(self, name: Hashable, position: int) -> Any:
        dtypes = self._stock.dtype
        if not isinstance(dtypes, dict):
            return dtypes
        if name not in dtypes and position in dtypes:
            return dtypes[position]
        return dtypes.get(name)

    def _nulls(self, words: Any, numbers: Any) -> Nulls:
        if not self.options.na_filter:
            return frozenset(), frozenset()
        if any(isinstance(word, bytes) for word in words):
            decline(Kind.ARGUMENT, "na_values that are bytes")
        return frozenset(map(str, words)), frozenset(numbers)

    def _mark_special_fields(self) -> None:
        wrapper, fields = self._wrapper, self.fields
        dates, index = wrapper.parse_dates, wrapper.index_col
        index = [] if index is None or index is False else index
        dates = dates if isinstance(dates, list) else index if dates else []
        names_differ = self.options.names is not None and self._stock.usecols is not None
        if not fields or (dates and (self._stock.leading_cols or names_differ)):
            decline(Kind.DATA, "columns that the header does not name one for one")
        for key in dates:
            self._field(key).is_date = True
        gives_arrow = hasattr(self._stock, "defer_pa_wrap")
        if not (gives_arrow and self.options.encoding_errors == "strict"):
            unnamed = fields[self._stock.leading_cols + len(wrapper.orig_names) :]
            for field in [*map(self._field, index), *unnamed]:
                field.as_objects = True

    def _field(self, key: Any) -> Field:
        if pd.api.types.is_integer(key):
            found = self.fields[key : key + 1] if key >= 0 else []
        else:
            found = [field for field in self.fields if field.name == key]
        if len(found) != 1:
            decline(Kind.ARGUMENT, "a date or index column that is not plainly named")
        return found[0]

    @property
    def rows_per_chunk(self) -> int:
        """How many rows `low_memory` infers types from at a time."""
        most: int = parsers.DEFAULT_BUFFER_HEURISTIC // self.width
        return 1 << (max(most, 2) - 1).bit_length() - 1

    def takes_dates_as(self, field: Field, iso_format: str) -> bool:
        given = self._wrapper.date_format
        if isinstance(given, dict):
            given = given.get(field.position if field.name is None else field.name)
        return given in (None, "ISO8601", iso_format) and not self._wrapper.dayfirst

    def convert(self, field: Field, raw: Any, sizes: list[int], low_memory: bool) -> list[Values]:
        """Has stock read one column, from lines that are each a delimiter and a field."""
        shared = "delimiter quotechar quoting decimal thousands na_filter encoding_errors"
        stock = parsers.TextReader(
            io.BytesIO(raw),
            header=None,
            usecols={1},
            dtype=field.dtype,
            na_values=set(field.nulls[0]),
            na_fvalues=set(field.nulls[1]),
            **{name: getattr(self.options, name) for name in shared.split()},
        )
        if field.is_date:
            stock.set_noconvert(1)
        if field.is_date and field.dtype is None:
            sizes, low_memory = [sum(sizes)], False  # No type is inferred, so chunks do not matter.
            if hasattr(stock, "set_datetime_convert") and type(self._wrapper.parse_dates) is list:
                name = field.position if field.name is None else field.name
                if (strict := self._wrapper._parse_dates_fastpath_strictness(name)) is not None:
                    stock.set_datetime_convert(1, strict)
        if not (low_memory and isinstance(field.dtype, pd.CategoricalDtype)):
            return [stock.read(size)[1] for size in sizes]
        pieces = [chunk[1] for size in sizes for chunk in stock.read_low_memory(size)]
        whole = {1: concatenate(pieces)}
        if hasattr(stock, "_maybe_infer_categoricals"):
            stock._maybe_infer_categoricals(whole)
        return [whole[1]]


def concatenate(pieces: list[Values]) -> Values:
    """As stock joins its chunks. It warns if their dtypes differ and the result holds objects."""
    return c_parser_wrapper._concatenate_chunks([{0: piece} for piece in pieces], [0])[0]
