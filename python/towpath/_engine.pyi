"""The C engine, as `binding/` exports it. `rules/engine.py` is its typed face.

Arrays go in through the buffer protocol, and the numbers of each enum are those of its C header.
An op releases the GIL, and raises `Declined`, `MemoryError`, or what a signal's handler raised.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeAlias

_Array: TypeAlias = Any
_Column: TypeAlias = tuple[tuple[Any, ...], ...]
_Codes: TypeAlias = tuple[_Array, int]  # The codes, and a bound on them.
_NewCodes: TypeAlias = tuple[Memory, int, int]  # The codes, their width, and a bound on them.

VERSION: str
MAX_THREADS: int
disabled: ContextVar[bool]

class Declined(Exception): ...
class ExchangeError(ValueError, BufferError): ...

# It only exports the buffer protocol, for which Python 3.11 has no type.
class Memory(bytearray): ...

class Dispatcher:
    min_rows: int
    small_calls: int
    def __new__(
        cls,
        stock: Callable[..., Any],
        attempt: Callable[..., Any],
        paths: tuple[tuple[int | str, ...], ...],
        /,
    ) -> Dispatcher: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

# Tables

# A name, a format, flags, the nulls in all batches, children, and a dictionary. Nulls are -1 where
# a device has not counted them. Below the top level they include rows that no parent uses.
_Field: TypeAlias = tuple[str, str, int, int, tuple[_Field, ...], _Field | None]

class _ArrowExports:
    def __len__(self) -> int: ...
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...
    def __arrow_c_device_stream__(
        self, requested_schema: object = None, **kwargs: Any
    ) -> object: ...
    # These two are missing where there are several batches.
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __arrow_c_device_array__(
        self, requested_schema: object = None, **kwargs: Any
    ) -> tuple[object, object]: ...

class Column(_ArrowExports): ...

class Table(_ArrowExports):
    @property
    def num_rows(self) -> int: ...
    @property
    def num_columns(self) -> int: ...
    @property
    def column_names(self) -> list[str]: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def device(self) -> str: ...
    @property
    def _batch_count(self) -> int: ...
    def _column(self, index: int, /) -> Column: ...
    def _copy(self) -> Table: ...
    def _fields(self) -> tuple[_Field, ...]: ...
    def _metadata(self) -> dict[bytes, bytes]: ...

def import_table(
    obj: object,
    *,
    as_column: bool = False,
    trusted: bool = False,
    schema_only: bool = False,
    keep: object = None,
) -> Table:
    """Shares what one of Arrow's methods gives.

    `as_column` makes one column even of a struct, `trusted` skips the checks that read every row,
    and `schema_only` reads no batch. `keep` lives as long as the table or any of its memory does.
    """

# Settings

def get_threads() -> int: ...
def set_threads(count: int, /) -> None:
    """0 restores the default."""

def supported_isas() -> list[str]: ...
def get_isa() -> str: ...
def set_isa(name: str | None, /) -> None: ...
def use_pool(wanted: bool, /) -> None:
    """Puts the pool under NumPy's arrays in this context, or takes it away."""

def pool_usage() -> tuple[int, int]:
    """The live and the idle bytes."""

# For tests

def set_step(rows: int, /) -> None:
    """Makes the pieces of every loop this small. 0 restores the default."""

def fail_after(count: int, /) -> int:
    """Fails the allocation after `count` more. Returns what was left of the previous count."""

def buffer_count() -> int: ...

# Ops

def pack_strings(objects: _Array, missing: object, /) -> tuple[Memory, Memory, Memory | None, int]:
    """Offsets, bytes, validity, and how many of None, NaN and `missing` occur."""

def factorize(
    column: _Column, sorted: bool, keep_nulls: bool, codes: bool | _Array, /
) -> tuple[_NewCodes | None, Memory]:
    """`codes` says whether to return them, or is an int64 array to write them to."""

def combine(keys: list[_Codes], sorted: bool, /) -> _NewCodes: ...
def aggregate(
    groups: _Codes, reduction: int, inputs: list[_Column], option: int, out: _Array, /
) -> None: ...
def median(groups: _Codes, values: _Column, out: _Array, /) -> None: ...
def group_slice(groups: _Codes, start: int, stop: int, out: _Array, /) -> None: ...
def group_rows(groups: _Codes, /) -> tuple[Memory, Memory]: ...
def trend(column: _Column, /) -> tuple[int, bool]: ...
def sort_rows(keys: list[_Column], descending: bytes, nulls_first: bool, out: _Array, /) -> bool:
    """False only for one key, on which no two rows tie."""

def join(
    left: list[_Column], right: list[_Column], kind: int, sorted: bool, /
) -> tuple[Memory | None, Memory]: ...
def mark_members(column: _Column, members: _Column, out: _Array, /) -> None: ...
def marked_rows(marks: _Array, /) -> Memory: ...
def take(
    fixed: list[tuple[_Array, bytes, _Array]],
    text: list[_Column],
    length: int,
    rows: _Array,
    negatives: int,
    /,
) -> list[tuple[Memory, Memory, Memory | None, int]]:
    """Each of `fixed` is 2-D values, an item to fill with, and an output.

    Returns the offsets, bytes, validity and count of nulls of each of `text`.
    """

def take_range(
    start: int, step: int, length: int, rows: _Array, negatives: int, out: _Array | None, /
) -> None: ...
