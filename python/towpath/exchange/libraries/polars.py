"""Polars. A column counts as shared even if Polars rewrites its bitmap of nulls."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from towpath._engine import Array, DType, ExchangeError, Table, allow_copy, import_table, read
from towpath.exchange.library import (
    Columns,
    Copy,
    Source,
    Step,
    TableLibrary,
    import_columns,
    name_columns,
)

_ORDERED = 1  # Arrow's flag for a dictionary.
# By the start of Arrow's format. It has no type for the first, lays out the second in its own way,
# and wraps or drops those of the third that are out of its range.
_UNSUPPORTED = ("+u", "+r", "+v", "ti")
_REBUILT = ("u", "U", "z", "Z", "w:", "+l", "+m", "tts", "ttm", "ttu", "tss", "tDs", "dictionary")
_BOUNDED = ("tt", "tss", "tDs")


def _formats(field: tuple[Any, ...]) -> Iterator[str]:
    """Those of the field and of all that it nests. A dictionary's is "dictionary"."""
    _, format_, _, _, children, dictionary = field
    yield "dictionary" if dictionary else format_
    for child in (*children, dictionary) if dictionary else children:
        yield from _formats(child)


def _names_where(table: Table, test: Callable[[str], bool]) -> list[str]:
    return [field[0] for field in table._fields() if any(map(test, _formats(field)))]


def _decimal_bits(format_: str) -> str | None:
    return [*format_.split(","), "128"][2] if format_.startswith("d:") else None


def _is_unsupported(format_: str) -> bool:
    return format_.startswith(_UNSUPPORTED) or _decimal_bits(format_) == "256"


def _is_rebuilt(format_: str) -> bool:
    return format_.startswith(_REBUILT) or _decimal_bits(format_) in ("32", "64")


def _check_values(table: Table, copy: Copy) -> None:
    for i, field in enumerate(table._fields()):
        formats = list(_formats(field))
        in_doubt = copy is False or any(format_.startswith(_BOUNDED) for format_ in formats)
        # Formats of Polars' own come only from Polars.
        if in_doubt and not any(format_.startswith("_pl") for format_ in formats):
            from towpath.exchange.libraries.polars_values import check_column

            check_column(table._column(i), name_columns([field[0]]), copy)


def _kinds(dtype: Any) -> Iterator[str]:
    """The names of a Polars type and of all that it nests."""
    yield (kind := type(dtype).__name__)
    if kind == "Struct":
        for field in dtype.fields:
            yield from _kinds(field.dtype)
    for part in {"List": ["inner"], "Array": ["inner"], "Map": ["key", "value"]}.get(kind, ()):
        yield from _kinds(getattr(dtype, part))


def _check_export(obj: Any, copy: Copy) -> None:
    dtypes = {"": obj.dtype} if isinstance(obj, pl.Series) else obj.schema
    kinds = {name: set(_kinds(dtype)) for name, dtype in dtypes.items()}
    # It would export each as its address.
    if names := [name for name in kinds if "Object" in kinds[name]]:
        raise TypeError(f"Python objects cannot leave Polars: cast or drop {name_columns(names)}")
    if len(obj) and (names := [name for name in kinds if kinds[name] & {"Categorical", "Map"}]):
        allow_copy(copy, f"Polars has its own layout for {name_columns(names)}")


def _exporter(obj: Any) -> Any:
    """A frame's own export joins its chunks, by a copy. A struct's keeps them if they line up."""
    if isinstance(obj, pl.LazyFrame):
        raise TypeError("a LazyFrame holds no data: collect it first")
    if not isinstance(obj, pl.DataFrame) or max(obj.n_chunks("all"), default=1) == 1:
        return obj
    cuts = {tuple(itertools.accumulate(column.chunk_lengths())) for column in obj}
    if len(cuts) > 1 and len(obj):
        spans = itertools.pairwise(sorted({0}.union(*cuts)))
        obj = pl.concat([obj.slice(start, end - start) for start, end in spans], rechunk=False)
    return obj.to_struct()


class Polars(TableLibrary):
    title = "Polars"
    names_series = True

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        return read(_exporter(obj), dtype, copy, readonly=True)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        if not isinstance(obj, (pl.Series, pl.DataFrame)):
            return super().read_columns(_exporter(obj), copy)
        _check_export(obj, copy)
        return import_columns(_exporter(obj), copy, is_series=isinstance(obj, pl.Series))

    def viewer(self, kind: type) -> Step | None:
        return (lambda series: series.to_numpy(allow_copy=False)) if kind is pl.Series else None

    def wrapper(self, source: Source) -> Step | None:
        # An ndarray is quicker, but Polars may then keep it until its own next call.
        return lambda array: pl.Series(read(array))

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if source is self and not copy and isinstance(obj, (pl.Series, pl.DataFrame)):
            return obj.clone()
        return super().receive(obj, source, copy)

    def from_array(self, array: Array, copy: Copy) -> Any:
        columns = [pl.Series(column) for column in self.arrow_ready(array, copy)]
        if array.ndim == 1:
            return columns[0]
        return pl.DataFrame({f"column_{i}": column for i, column in enumerate(columns)})

    def from_columns(self, columns: Columns, copy: Copy) -> Any:
        table = columns.table
        if names := _names_where(table, _is_unsupported):
            raise TypeError(f"Polars has no type for {name_columns(names)}: cast or drop it first")
        if copy is False and table.num_rows and (names := _names_where(table, _is_rebuilt)):
            allow_copy(copy, f"Polars has its own layout for {name_columns(names)}")
        _check_values(table, copy)
        try:
            if columns.is_series and table._batch_count <= 1:
                return pl.Series(table._column(0))
            # From a stream of lists of categories, a Series can lose rows that a frame keeps.
            frame = pl.DataFrame(table)
            return frame.to_series() if columns.is_series else frame
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError) as error:
            raise ExchangeError(f"Polars refuses the data: {error}") from error

    def losses(self, obj: Any, source: Source) -> Iterator[str]:
        if source is self or (columns := source.read_columns(obj, None)) is None:
            return
        table = columns.table
        dtypes = pl.DataFrame(import_table(table, schema_only=True)).dtypes
        if names := [
            name
            for (name, _, flags, *_, dictionary), dtype in zip(table._fields(), dtypes, strict=True)
            if dictionary and flags & _ORDERED and dtype != pl.Enum
        ]:
            yield f"Polars drops the order of the categories in {name_columns(names)}"
        if names := _names_where(table, "tdm".__eq__):
            yield f"Polars makes datetimes of the dates in {name_columns(names)}"


LIBRARY = Polars()
