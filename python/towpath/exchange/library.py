"""What `convert` knows of any library, and the two kinds that adapters are."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from towpath._engine import (
    ALIGNED,
    DENSE,
    WRITABLE,
    Array,
    CopyNeeded,
    DType,
    Table,
    allow_copy,
    asarray,
    find_lack,
    import_table,
    read,
    stack,
)

Copy: TypeAlias = bool | None
Step: TypeAlias = Callable[[Any], Any]

_ARROW_METHODS = (
    "__arrow_c_stream__",
    "__arrow_c_array__",
    "__arrow_c_device_stream__",
    "__arrow_c_device_array__",
)


class Columns(NamedTuple):
    """Data in Arrow's form."""

    table: Table
    is_series: bool  # Its one column is the whole of the data, and not a table's.
    # The same as a pyarrow table, if it began as one. There, each column can be freed alone.
    original: Any = None


def import_columns(obj: object, copy: Copy, *, is_series: bool | None = None) -> Columns:
    """Unless `is_series` says otherwise, a struct is a table and any other type is a series."""
    if isinstance(obj, Table):
        columns = Columns(obj, False)
    elif is_series is None:
        columns = spread_struct(Columns(import_table(obj, as_column=True), True))
    else:
        columns = Columns(import_table(obj, as_column=is_series), is_series)
    return Columns(columns.table._copy(), columns.is_series) if copy else columns


def spread_struct(columns: Columns) -> Columns:
    """Makes a series of structs into a table of their fields."""
    if not columns.is_series or columns.table._fields()[0][1] != "+s":
        return columns
    return Columns(import_table(columns.table._column(0), trusted=True), False)


def read_table(table: Table, dtype: DType | None, copy: Copy) -> Array:
    """As for a frame, the columns that hold a pandas index are left behind."""
    names = table.column_names
    try:
        index = [
            name
            for name in json.loads(table._metadata()[b"pandas"])["index_columns"]
            if name in names
        ]
    except (ValueError, TypeError, LookupError):
        index = []
    if not index:
        return read(table, dtype, copy)
    allow_copy(copy, "a table's columns lie apart, and must be put side by side")
    columns = tuple(
        (name, import_table(table._column(i), as_column=True, trusted=True), None)
        for i, name in enumerate(names)
        if name not in index
    )
    return stack(columns, table.num_rows, dtype)


def arrow_methods_of(obj: object) -> list[str]:
    return [name for name in _ARROW_METHODS if hasattr(obj, name)]


def may_be_read_once(obj: object) -> bool:
    offered = arrow_methods_of(obj)
    return (
        bool(offered) and all("stream" in name for name in offered) and not hasattr(obj, "__len__")
    )


def name_columns(names: list[Any]) -> str:
    """For a message, such as "columns 'a', 'b', 'c' and 2 more"."""
    if names == [""]:
        return "the data"
    listed = ", ".join(map(repr, names[:3]))
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return f"column{'s' * (len(names) > 1)} {listed}{more}"


class Source:
    """How to read a library's objects. As it stands, it reads those that have no adapter."""

    nan_is_null = False
    names_series = False

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        """`asarray` and `from_dlpack` call this."""
        return read(obj, dtype, copy, on_host)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        """None if `read_array` gives all that the object means."""
        if isinstance(obj, Array) or not arrow_methods_of(obj):
            return None
        return import_columns(obj, copy)

    def viewer(self, kind: type) -> Step | None:
        """For `convert`'s shortcut: the quickest way to an ndarray in an object's own memory.

        For anything unusual it may raise, or give something else.
        """
        return None

    def remarks(self, obj: Any, target: "Library") -> Iterator[str]:
        """What `explain` should say is left behind."""
        return iter(())


class Tables(Source):
    """towpath's own."""

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        return read_table(obj, dtype, copy)


def _is_plain_array(obj: object, source: Source) -> bool:
    try:
        return source.read_columns(obj, False) is None and asarray(obj, copy=False).device == "cpu"
    except (CopyNeeded, TypeError):
        return False


class Library(Source):
    """A source that is a target too."""

    title: str
    needs = 0  # The traits without which it would copy, fail or abort.
    ignores_readonly = False
    keeps_metadata = False  # Arrow's, in which pandas notes its index.

    def wrapper(self, source: Source) -> Step | None:
        """For `convert`'s shortcut: the quickest way to share an ndarray that has what it `needs`.

        That has integers or floats of 32 or 64 bits, and one dimension if this is a table library.
        For anything unusual it may raise, or give None.
        """
        return None

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        raise NotImplementedError

    def foresee(self, obj: Any, source: Source) -> str | None:
        """Why `receive` would copy, or None. It raises what that would raise."""
        try:
            self.receive(obj, source, False)
        except CopyNeeded as needed:
            # Of a plain array, whatever would be refused has been by now.
            if not _is_plain_array(obj, source):
                self.receive(obj, source, None)
            return needed.reason
        return None

    def losses(self, obj: Any, source: Source) -> Iterator[str]:
        """What `explain` should say that this library cannot keep."""
        return iter(())


class ArrayLibrary(Library):
    array_type: type | tuple[type, ...]
    device: str | None = None  # "cpu" if it takes nothing else.

    def check(self, array: Array) -> None:
        """Raises if the library cannot hold these values."""

    def adopt(self, array: Array) -> Any:
        """The library's own array in the same memory, which has what it `needs`."""
        raise NotImplementedError

    def clone(self, own: Any) -> Any:
        raise NotImplementedError

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if source is self and isinstance(obj, self.array_type):
            return self.clone(obj) if copy else obj
        array = self._read(obj, copy)
        self.check(array)
        # copy=False is how a caller opts in to sharing read-only memory.
        protects = self.ignores_readonly and copy is None
        if lack := find_lack(array, self.needs | WRITABLE if protects else self.needs):
            allow_copy(copy, self._reason(lack))
            array = asarray(array, copy=True)
        return self.adopt(array)

    def foresee(self, obj: Any, source: Source) -> str | None:
        if source is self and isinstance(obj, self.array_type):
            return None
        try:
            array = self._read(obj, False)
        except (CopyNeeded, TypeError):
            return super().foresee(obj, source)
        self.check(array)
        lack = find_lack(array, self.needs)
        if lack is None and not (self.ignores_readonly and array.readonly):
            return None
        asarray(array[(slice(0),) * array.ndim], copy=True)  # Refuses an unknown device.
        if lack is None:
            return f"the array is read-only, which {self.title} ignores (copy=False accepts that)"
        return self._reason(lack)

    def _read(self, obj: Any, copy: Copy) -> Array:
        array = asarray(obj, device=self.device, copy=copy)
        if (device := array.device) == "cpu":
            return array
        # Other libraries know neither the emulator nor, for the most part, the other spaces.
        known = (
            "cpu"
            if device.startswith(("emulated", "pinned"))
            else device.replace("managed", "cuda")
        )
        return (
            array if known == device else asarray(array, device=known, copy=None if copy else copy)
        )

    def _reason(self, lack: str) -> str:
        return f"the array {lack}, which {self.title} cannot take"


class TableLibrary(Library):
    needs = DENSE | ALIGNED

    def from_array(self, array: Array, copy: Copy) -> Any:
        """The array is on the host, and has one dimension or two."""
        raise NotImplementedError

    def from_columns(self, columns: Columns, copy: Copy) -> Any:
        """If a copy was asked for, the columns are that copy."""
        raise NotImplementedError

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if (columns := source.read_columns(obj, copy)) is not None:
            return self.from_columns(columns, copy)
        array = asarray(obj, device="cpu", copy=None if copy else copy)
        if not 1 <= array.ndim <= 2:
            raise TypeError(
                f"{self.title} takes one dimension or two, not {array.ndim}: reshape the array"
            )
        return self.from_array(array, copy)

    def arrow_ready(self, array: Array, copy: Copy) -> list[Array]:
        """The array's columns, each of which Arrow can take as it is."""
        rows = array.T if array.ndim == 2 else array[None]
        array[:0].__arrow_c_schema__()  # Refuses a type that Arrow lacks.
        if array.dtype == "bool" and array.size:
            allow_copy(copy, f"{self.title} holds booleans as bits")
        elif lack := len(rows) and find_lack(rows[0], self.needs):
            what = "array" if array.ndim == 1 else "array has a column that"
            allow_copy(copy, f"the {what} {lack}, which {self.title} cannot take")
            rows = asarray(rows, copy=True)
        elif copy:
            rows = asarray(rows, copy=True)
        return list(rows)
