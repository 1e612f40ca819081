"""The parts of pandas' `CSVFormatter`, and stock's own way from an array to cells."""

import copy
import csv
import gc
import inspect
import io
from typing import Any, NamedTuple, TypeAlias

import pandas as pd
from pandas.core.indexes.base import get_values_for_csv
from pandas.io.formats.csvs import CSVFormatter

from towpath.compat.arrays import Array, Values
from towpath.compat.declines import Kind, decline

# pandas would load its module only in the first `to_csv`, which is too late to hook it.
Formatter: TypeAlias = CSVFormatter


class Options(NamedTuple):
    na_rep: str
    float_format: Any
    date_format: Any
    quoting: int
    decimal: Any


def options_of(formatter: Formatter) -> Options:
    return Options(**formatter._number_format)


def stream_of(formatter: Formatter) -> io.TextIOWrapper | io.StringIO:
    """Where the rows go. Any other kind of stream might count on one `write` for each row."""
    for referent in gc.get_referents(formatter.writer):  # Nothing else keeps the open stream.
        if (
            inspect.isfunction(referent)
            and "_TemporaryFileWrapper" in referent.__code__.co_qualname
        ):
            referent = inspect.unwrap(referent)
        stream = referent.__self__ if inspect.isbuiltin(referent) else None
        if type(stream) is io.TextIOWrapper or type(stream) is io.StringIO:
            return stream
    return decline(Kind.ARGUMENT, "a stream with its own write method")


def writing_to_string(formatter: Formatter) -> tuple[Formatter, io.StringIO]:
    twin, stream = copy.copy(formatter), io.StringIO(newline="")
    twin.writer = csv.writer(stream, formatter.writer.dialect)
    return twin, stream


def index_array(index: pd.Index) -> Values:
    return index._values


def stock_cells(values: Values, options: Options) -> Array:
    """The objects that stock gives to the csv module."""
    cells: Array = get_values_for_csv(values, **options._asdict())
    return cells
