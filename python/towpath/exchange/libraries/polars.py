"""Polars."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from towpath._engine import Array, DType, ExchangeError, allow_copy, read
from towpath.exchange.library import (
    Columns,
    Copy,
    Source,
    TableLibrary,
    import_columns,
    name_columns,
)

_ORDERED = 1  # Arrow's flag for a dictionary.
# By the start of Arrow's format. It panics at the first, and lays out the second in its own way.
_UNSUPPORTED = ("+ud", "+us", "+r", "+vl", "+vL", "tiM", "tiD", "tin")
_REBUILT = ("u", "U", "z", "Z", "w:", "+l", "+m", "tdm", "tts", "ttm", "ttu", "tss", "tDs")


def _formats(field: tuple[Any, ...]) -> Iterator[str]:
    """Those of the field and of all that it nests. A dictionary's is "dictionary"."""
    _, format_, _, _, children, dictionary = field
    yield "dictionary" if dictionary else format_
    for child in (*children, dictionary) if dictionary else children:
        yield from _formats(child)


def _is_unsupported(format_: str) -> bool:
    return format_.startswith(_UNSUPPORTED) or (
        format_.startswith("d:") and format_.endswith(",256")
    )


def _is_rebuilt(format_: str) -> bool:
    is_narrow_decimal = (
        format_.startswith("d:") and format_.count(",") == 2 and not format_.endswith(",128")
    )
    return format_.startswith(_REBUILT) or format_ == "dictionary" or is_narrow_decimal


class Polars(TableLibrary):
    title = "Polars"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        return read(obj, dtype, copy, readonly=True)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        if not isinstance(obj, (pl.Series, pl.DataFrame)):
            raise TypeError(f"a {type(obj).__name__} holds no data: collect it first")
        return import_columns(obj, copy, is_series=isinstance(obj, pl.Series))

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
        table, fields = columns.table, columns.table._fields()
        if names := [field[0] for field in fields if any(map(_is_unsupported, _formats(field)))]:
            raise TypeError(f"Polars has no type for {name_columns(names)}: cast or drop it first")
        if table.num_rows and (
            names := [field[0] for field in fields if any(map(_is_rebuilt, _formats(field)))]
        ):
            allow_copy(copy, f"Polars has its own layout for {name_columns(names)}")
        try:
            return pl.Series(table._column(0)) if columns.is_series else pl.DataFrame(table)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise ExchangeError(f"Polars refuses the data: {error}") from error

    def losses(self, obj: Any, source: Source) -> Iterator[str]:
        columns = None if source is self else source.read_columns(obj, None)
        fields = columns.table._fields() if columns else ()
        if names := [
            name for name, _, flags, *_, dictionary in fields if dictionary and flags & _ORDERED
        ]:
            yield f"Polars drops the order of the categories in {name_columns(names)}"


LIBRARY = Polars()
