"""The C engine, as `binding/` exports it. `rules/engine.py` is its typed face.

Arrays go in through the buffer protocol, and the numbers of each enum are those of its C header.
An op releases the GIL, and raises `Declined`, `MemoryError`, or what a signal's handler raised.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from types import CodeType
from typing import Any, Self, TypeAlias

_Numbers: TypeAlias = Any
_Column: TypeAlias = tuple[tuple[Any, ...], ...]
_Codes: TypeAlias = tuple[_Numbers, int]  # The codes, and a bound on them.
_NewCodes: TypeAlias = tuple[Buffer, int, int]  # The codes, their width, and a bound on them.

VERSION: str
MAX_THREADS: int
C_API: object  # The capsule that `towpath/python.h` imports.
disabled: ContextVar[object]  # False, or what `new_mark` gives.

def new_mark() -> object: ...

class Declined(Exception):
    """Its arguments are a kind of reason and a text, or none where nothing is to be recorded."""

class ResultMemoryError(MemoryError):
    """The result itself does not fit, so it would not in stock."""

class ExchangeError(ValueError, BufferError): ...
class DeviceError(RuntimeError): ...

class CopyNeeded(ExchangeError):
    reason: str

class Dispatcher:
    min_rows: int
    counts_items: bool
    small_calls: int
    def __new__(
        cls,
        stock: Callable[..., Any],
        attempt: Callable[..., Any],
        paths: tuple[tuple[object, ...], ...],
        /,
    ) -> Dispatcher: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def go_beneath(self, wanted: bool, /) -> None:
        """Takes stock's vectorcall slot, so that its own calls arrive here, or leaves it."""

# Beneath NumPy

class Loops:
    """Hooks for a ufunc's loops, each a number in its `types`, a merging and a threshold."""

    def __new__(cls, ufunc: object, loops: list[tuple[int, int, int]], /) -> Loops: ...
    def place(self, min_items: int | None, /) -> None: ...
    def remove(self) -> None: ...
    def counts(self) -> tuple[int, int]:
        """How many long loops were split, and how many were not."""

def check_loops(
    judge: Callable[[Any, int, tuple[bytes, ...], tuple[bytes, ...]], None] | None, /
) -> None:
    """Has stock run after each split loop. `judge` is given outputs that differ in their bytes."""

def running_split() -> tuple[int, int]:
    """The thread that last began to split a loop, or 0 once that has ended, and its number."""

def array_size(thing: object, /) -> int | None: ...
def place_sorts(sort: Callable[..., Any], order: Callable[..., Any], min_items: int, /) -> None:
    """They get a flat array, and then `stable`, or the rows to reorder (None if in order)."""

def remove_sorts() -> None: ...
def sort_values(column: _Column, type_number: int, out: _Numbers, /) -> None: ...
def sort_lines(
    lines: _Numbers, type_number: int, stable: bool, gives_rows: bool, out: _Numbers, /
) -> None: ...
def reduce_lines(
    ufunc: object, number: int, merging: int, lines: _Numbers, along: bool, totals: _Numbers, /
) -> bool:
    """Returns whether a floating-point flag was raised that NumPy can report."""

def measure_input(paths: tuple[tuple[object, ...], ...], /, *args: Any, **kwargs: Any) -> int:
    """The size that a dispatcher with these paths compares with its threshold."""

# A frame's code, the offset of its instruction, its line, its globals, and its first variables:
# all in the innermost frame, and two in the others. Each is a type, a string, or None if unset.
_Frame: TypeAlias = tuple[CodeType, int, int, dict[str, Any], tuple[type | str | None, ...]]

def describe_stack() -> list[_Frame]:
    """This thread's frames, innermost first."""

def describe_stacks() -> dict[int, list[_Frame]]:
    """Every thread's at one instant, without a reference to any frame or to what it holds."""

def fail_at_exit() -> None:
    """Makes the exit status 1, after Python has shut down as usual."""

# Buffers and arrays

class _View:
    @property
    def ptr(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def device(self) -> str: ...
    @property
    def readonly(self) -> bool: ...
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...
    def to_device(self, device: str, /, *, stream: None = None) -> Self: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __len__(self) -> int: ...

class Buffer(_View):
    def __new__(cls, obj: object) -> Buffer: ...
    @classmethod
    def from_pointer(
        cls, ptr: int, size: int, owner: object, *, device: str = "cpu", readonly: bool = False
    ) -> Buffer: ...
    @property
    def owner(self) -> object: ...
    def __getitem__(self, key: slice, /) -> Self: ...

class SpillableBuffer(Buffer):
    @property
    def is_spilled(self) -> bool: ...
    def spill(self) -> bool: ...
    def pinned(self) -> AbstractContextManager[Self]: ...

def as_buffer(obj: object, copy: bool = False) -> Buffer: ...

class DType:
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def dtype(self) -> Any: ...
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def type(self) -> Any: ...
    def __hash__(self) -> int: ...
    def __call__(self, value: Any = ..., /) -> Array: ...

bool_: DType
int8: DType
int16: DType
int32: DType
int64: DType
uint8: DType
uint16: DType
uint32: DType
uint64: DType
float16: DType
bfloat16: DType
float32: DType
float64: DType
complex64: DType
complex128: DType

class Array(_View):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def dtype(self) -> DType: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def T(self) -> Array: ...
    @property
    def __array_interface__(self) -> dict[str, Any]: ...
    def tolist(self) -> Any: ...
    def item(self, *index: int | tuple[int, ...]) -> Any: ...
    def __getitem__(self, key: Any, /) -> Array: ...
    def __setitem__(self, key: Any, value: Any, /) -> None: ...
    def __contains__(self, value: object, /) -> bool: ...
    def __index__(self) -> int: ...
    def __neg__(self) -> Array: ...
    def __pos__(self) -> Array: ...
    def __abs__(self) -> Array: ...
    def __invert__(self) -> Array: ...
    def __add__(self, other: Any, /) -> Array: ...
    def __radd__(self, other: Any, /) -> Array: ...
    def __sub__(self, other: Any, /) -> Array: ...
    def __rsub__(self, other: Any, /) -> Array: ...
    def __mul__(self, other: Any, /) -> Array: ...
    def __rmul__(self, other: Any, /) -> Array: ...
    def __truediv__(self, other: Any, /) -> Array: ...
    def __rtruediv__(self, other: Any, /) -> Array: ...
    def __floordiv__(self, other: Any, /) -> Array: ...
    def __rfloordiv__(self, other: Any, /) -> Array: ...
    def __mod__(self, other: Any, /) -> Array: ...
    def __rmod__(self, other: Any, /) -> Array: ...
    def __pow__(self, other: Any, /) -> Array: ...
    def __rpow__(self, other: Any, /) -> Array: ...
    def __lshift__(self, other: Any, /) -> Array: ...
    def __rlshift__(self, other: Any, /) -> Array: ...
    def __rshift__(self, other: Any, /) -> Array: ...
    def __rrshift__(self, other: Any, /) -> Array: ...
    def __and__(self, other: Any, /) -> Array: ...
    def __rand__(self, other: Any, /) -> Array: ...
    def __or__(self, other: Any, /) -> Array: ...
    def __ror__(self, other: Any, /) -> Array: ...
    def __xor__(self, other: Any, /) -> Array: ...
    def __rxor__(self, other: Any, /) -> Array: ...
    def __matmul__(self, other: Any, /) -> Array: ...
    def __rmatmul__(self, other: Any, /) -> Array: ...
    def __lt__(self, other: Any, /) -> Array: ...
    def __le__(self, other: Any, /) -> Array: ...
    def __gt__(self, other: Any, /) -> Array: ...
    def __ge__(self, other: Any, /) -> Array: ...
    def __eq__(self, other: Any, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: Any, /) -> Array: ...  # type: ignore[override]
    def astype(
        self, dtype: Any, order: str = ..., casting: str = ..., *, copy: bool = ...
    ) -> Array: ...
    def copy(self, order: str = ...) -> Array: ...
    def reshape(self, *shape: Any, order: str = ..., copy: bool | None = ...) -> Array: ...
    def view(self, dtype: Any = ...) -> Array: ...
    # The rest of those in xp/methods.py.
    def __getattr__(self, name: str) -> Any: ...
    def __iter__(self) -> Iterator[Array]: ...
    def __int__(self) -> int: ...
    def __float__(self) -> float: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __arrow_c_device_array__(
        self, requested_schema: object = None, **kwargs: Any
    ) -> tuple[object, object]: ...

def asarray(
    obj: object, dtype: object = None, *, device: str | None = None, copy: bool | None = None
) -> Array: ...
def from_dlpack(obj: object, *, device: str | None = None, copy: bool | None = None) -> Array: ...
def read(
    obj: object,
    dtype: DType | None = None,
    copy: bool | None = None,
    on_host: bool = False,
    *,
    readonly: bool | None = None,
    keep: object = None,
) -> Array:
    """`asarray` for an adapter: by the protocols alone, or from a DLPack capsule.

    If the result shares memory, `readonly` overrides its flag, and it keeps `keep` alive.
    """

# Devices. A stream is numbered as in DLPack, and 0 stands for all of a card's.

def default_device() -> str:
    """What `set_default_device` chose, or else TOWPATH_DEVICE, or else "cpu"."""

def list_cards() -> tuple[str, ...]: ...
def check_default_device(source: str, name: str | None, /) -> str:
    """Opens the device, or that of the variable, and gives its usual name."""

def set_default_device(name: str | None, /) -> None: ...
def describe_device(name: str, /) -> str:
    """Opens it, or raises DeviceError."""

def synchronize(device: str, stream: int = 0, /) -> None: ...
def device_usage() -> dict[str, tuple[int, int, int, int]]:
    """The resident, pinned, spilled and pooled bytes of each card that is open."""

def device_traffic() -> tuple[tuple[int, int], tuple[int, int]]:
    """The transfers and their bytes: to devices, and to the host."""

def trim_device(name: str, /) -> tuple[int, int]:
    """Empties its pool, and gives its free and total bytes."""

# For tests, and for the conformance suite's reference, which plays another library.
def empty_bytes(device: str, size: int, /) -> Array: ...
def add_stream(device: str, /) -> int: ...
def queue_copy(device: str, stream: int, to: int, source: int, size: int, /) -> None: ...
def record_event(device: str, stream: int, /) -> int: ...
def follow_event(device: str, stream: int, event: int, /) -> None: ...
def forget_event(device: str, event: int, /) -> None: ...
def set_emulated_capacity(size: int, /) -> int: ...
def fail_emulated_after(count: int, /) -> int: ...
def device_kernels() -> list[str]: ...
def compile_kernel(name: str, architecture: int, choices: tuple[int, ...] | None, /) -> bytes: ...

# Adapters

def set_adapters(readers: Mapping[type, Callable[..., Array] | None], /) -> None: ...
def copy_rule(copy: object, /) -> bool | None: ...
def allow_copy(copy: bool | None, reason: str, /) -> None:
    """Raises `CopyNeeded` if `copy` is False."""

# What `towpath.xp` is made of. Where an array is `object`, any array-like will do.

FUNCTIONS: tuple[str, ...]

class Ufunc:
    """A function of src/kernels/function_table.h. `_call_rarely` gets any unusual call."""

    nin: int
    identity: Any
    def __new__(cls, name: str, /) -> Self: ...
    def __call__(self, *args: Any, **options: Any) -> Any: ...
    def _reduce(self, x: object, axis: Any, dtype: Any, keepdims: bool, initial: Any, /) -> Any:
        """This and `_accumulate` give NotImplemented for a dtype that the engine declines."""
    def _accumulate(self, x: object, axis: int, dtype: Any, /) -> Any: ...

def allocate(shape: Any, dtype: Any, device: str | None, model: Array | None, /) -> Array:
    """In C order, or with its axes in the order that the model has its own."""

def cast(x: Array, dtype: Any, keeps_order: bool, /) -> Array: ...
def join_arrays(parts: tuple[Array, ...], axis: int, dtype: Any, /) -> Array: ...
def share(x: object, /) -> Array:
    """An Array whose writes reach `x`."""

def reshape(x: object, shape: Any, /) -> Array | None:
    """None if no view has that shape."""

def permute(x: object, axes: tuple[int, ...], /) -> Array: ...
def broadcast_to(x: object, shape: Any, /) -> Array: ...
def restride(x: object, dtype: Any, shape: Any, strides: Any, offset: int, /) -> Array:
    """Any view that lies within `x`. The strides and the offset are in bytes."""

def read_dtype(dtype: Any, /) -> DType: ...
def promote(*dtypes_arrays_and_numbers: Any) -> DType: ...
def through_numpy(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """Calls it with ndarrays for Arrays, and gives Arrays for its ndarrays and scalars."""

def on_card(x: object, /) -> bool:
    """Whether it is an Array on a GPU that towpath can compute on."""

def site_of(x: Array, other: Array = ..., /) -> str:
    """The device on which results from these are made. It refuses a mix."""

# These run only on a card. src/device/arrays.h and sort.h describe them.
def count_up(count: int, first: int, step: int, dtype: DType, device: str, /) -> Array: ...
def find_extreme(x: Array, axis: int, greatest: bool, /) -> Array: ...
def list_true(mask: Array, /) -> Array: ...
def gather_on_card(
    table: Array, places: tuple[Array, ...], leading: int, mode: str, /
) -> Array: ...
def scatter_on_card(
    table: Array,
    places: tuple[Array, ...],
    leading: int,
    mode: str,
    values: Array,
    may_repeat: bool,
    /,
) -> None: ...
def sort_on_card(x: Array, axis: int, descending: bool, places: bool, /) -> Array: ...
def unique_on_card(
    x: Array, indices: bool, inverse: bool, counts: bool, equal_nan: bool, /
) -> tuple[Array, ...]: ...
def extend_array(name: str, attribute: object, /) -> None: ...

# The traits that a consumer may need of an array, which src/array/array.h describes.
C_ORDER: int
DENSE: int
FORWARD: int
WHOLE_STEPS: int
ALIGNED: int
LINE_ALIGNED: int
WRITABLE: int

def find_lack(array: Array, traits: int, /) -> str | None:
    """What is wrong with an array that lacks some of the traits, as in "is read-only"."""

def is_plain(obj: object, traits: int, is_row: bool, /) -> bool:
    """Whether it is an ndarray of native integers or of 32- or 64-bit floats, with those traits."""

def stack(
    columns: tuple[tuple[str | None, Array | Table, Array | None], ...],
    rows: int,
    dtype: DType | None,
    /,
) -> Array:
    """Each column is a name, its values, and a mask of its nulls."""

def validity(column: _Column, /) -> tuple[Buffer | None, int]:
    """Arrow's bitmap, if there are any nulls, and their count."""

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

def join_team(team: int, callers: int, /) -> None: ...
def supported_isas() -> list[str]: ...
def get_isa() -> str: ...
def set_isa(name: str | None, /) -> None: ...
def pool_objects(wanted: bool, /) -> None: ...
def use_pool(wanted: bool, /) -> None:
    """Puts the pool under NumPy's arrays in this context, or takes it away."""

def start_spilling(limit: int, folder: str, /) -> None:
    """Raises ValueError, with the reason, if the folder will not do."""

def stop_spilling() -> None: ...
def cover_process() -> bool:
    """Puts Python's objects under the limit. Returns whether the shim does so for `malloc`."""

def measure_memory() -> tuple[int, int, int, int]:
    """Bytes of ordinary memory, and those of spill files that are cached, spilled and live."""

def machine_memory() -> int: ...
def pool_usage() -> tuple[int, int]:
    """The live and the idle bytes."""

# For tests

def set_step(rows: int, /) -> None:
    """Makes the pieces of every loop this small. 0 restores the default."""

def set_room(size: int, /) -> None:
    """Lets every op touch only this many bytes at random. 0 restores the default."""

def split_count() -> int:
    """How often ops have split their work to fit their room."""

def fail_after(count: int, /) -> int:
    """Fails the allocation after `count` more. Returns what was left of the previous count."""

def buffer_count() -> int: ...

# Ops

def pack_strings(
    objects: _Numbers, missing: object, /
) -> tuple[Buffer, Buffer, Buffer | None, int]:
    """Offsets, bytes, validity, and how many of None, NaN and `missing` occur."""

def pack_results(text: _Column, function: Callable[[str], str], /) -> _NewText:
    """A null stays a null."""

def mark_objects(objects: _Numbers, sought: str | None, missing: object, out: _Numbers, /) -> None:
    """The rows that equal `sought`, or with None the nulls. Declines as `pack_strings` does."""

def pack_lists(lists: _Numbers, total: int, missing: object, /) -> _NewText:
    """The `total` items of the lists. An empty list gives a null, and any other object itself."""

def pack_matches(text: _Column, search: Callable[[str], object], groups: int, /) -> list[_NewText]:
    """A column for each group of the matches that `search` finds."""

def make_lists(parts: _Column, counts: _Numbers, out: _Numbers, /) -> None:
    """Leaves a row of `out` as it is where the count is negative."""

def list_sizes(lists: _Numbers, out: _Numbers, /) -> None:
    """-1 for NaN. Declines any other object."""

def list_items(lists: _Numbers, position: int, missing: object, out: _Numbers, /) -> bool:
    """Whether any list has such an item. Declines one that is not a string."""

_Offload = tuple[str, int]  # The only device to try, and its threshold.

def factorize(
    column: _Column, sorted: bool, keep_nulls: bool, codes: bool | _Numbers, to: _Offload = ..., /
) -> tuple[_NewCodes | None, Buffer]:
    """`codes` says whether to return them, or is an int64 array to write them to."""

def combine(keys: list[_Codes], sorted: bool, /) -> _NewCodes: ...
def aggregate(
    groups: _Codes, reduction: int, inputs: list[_Column], option: int, out: _Numbers, /
) -> None: ...
def median(groups: _Codes, values: _Column, out: _Numbers, /) -> None: ...
def group_slice(groups: _Codes, start: int, stop: int, out: _Numbers, /) -> None: ...
def group_rows(groups: _Codes, /) -> tuple[Buffer, Buffer]: ...
def scatter(values: _Numbers, places: _Codes, out: _Numbers, /) -> None: ...
def concatenate(runs: list[_Numbers], out: _Numbers, /) -> None: ...
def group_places(groups: _Codes, from_end: bool, out: _Numbers, /) -> None: ...
def group_running(groups: _Codes, kind: int, columns: list[_Column], out: _Numbers, /) -> None:
    """`out` is int64, float32 or float64, with the columns' results for one row side by side."""

def group_shift(groups: _Codes, periods: int, out: _Numbers, /) -> None: ...
def group_fill(
    groups: _Codes, values: _Column, backward: bool, limit: int, out: _Numbers, /
) -> None: ...
def group_rank(
    groups: _Codes, values: _Column, ties: int, descending: bool, as_share: bool, out: _Numbers, /
) -> None: ...
def group_quantiles(
    groups: _Codes, values: _Column, shares: list[float], between: int, out: _Numbers, /
) -> None: ...

_Segmented: TypeAlias = tuple[_Numbers, _Numbers, _Numbers]  # Values, beginnings and ends.

def segments_fold(
    input: _Segmented,
    fold: int,
    of_floats: bool,
    must_not_warn: bool,
    accumulates: bool,
    out: _Numbers,
    /,
) -> None: ...
def segments_count(input: _Segmented, out: _Numbers, /) -> None: ...
def segments_select(input: _Segmented, ranks: _Numbers, out: _Numbers, /) -> None: ...
def segments_pack(input: _Segmented, out: _Numbers, /) -> None: ...
def window_apply(
    windows: tuple[_Numbers, _Numbers | None, int, int, bool],
    statistic: tuple[int, int, int, float, int, float, bool, bool],
    columns: list[_Numbers],
    out: _Numbers,
    /,
) -> None:
    """The tuples hold the fields of `tow_windows` and `tow_window_statistic`, in order."""

def window_bounds(
    windows: tuple[_Numbers, _Numbers | None, int, int, bool], begins: _Numbers, ends: _Numbers, /
) -> None: ...
def asof(
    left: tuple[_Numbers, _Numbers],
    right: tuple[_Numbers, _Numbers],
    group_count: int,
    strict: bool,
    tolerance: int,
    out: _Numbers,
    /,
) -> None:
    """Each side is its int64 keys and its uint32 groups."""

def trend(column: _Column, /) -> tuple[int, bool]: ...
def sort_rows(
    keys: list[_Column], descending: bytes, nulls_first: bool, out: _Numbers, to: _Offload = ..., /
) -> bool:
    """False only for one key, on which no two rows tie."""

def join(
    left: list[_Column], right: list[_Column], kind: int, sorted: bool, to: _Offload = ..., /
) -> tuple[Buffer | None, Buffer]: ...
def mark_members(column: _Column, members: _Column, out: _Numbers, /) -> None: ...
def marked_rows(marks: _Numbers, /) -> Buffer: ...
def take(
    fixed: list[tuple[_Numbers, bytes, _Numbers]],
    text: list[_Column],
    length: int,
    rows: _Numbers,
    negatives: int,
    /,
) -> list[tuple[Buffer, Buffer, Buffer | None, int]]:
    """Each of `fixed` is 2-D values, an item to fill with, and an output.

    Returns the offsets, bytes, validity and count of nulls of each of `text`.
    """

_NewText: TypeAlias = tuple[Buffer, Buffer, Buffer | None, int]  # As `take` gives it.
_Bins: TypeAlias = tuple[int, int]  # The origin and the width.

def text_has(
    text: _Column, pattern: bytes, place: int, if_null: bool, out: _Numbers, /
) -> None: ...
def text_lengths(text: _Column, out: _Numbers, /) -> None: ...
def text_compare(left: _Column, right: _Column, outcomes: int, out: _Numbers, /) -> None: ...
def text_slice(text: _Column, start: int, stop: int, empty_is_null: bool, /) -> _NewText: ...
def text_trim(text: _Column, sides: int, dropped: bytes | None, /) -> _NewText: ...
def text_pad(text: _Column, width: int, sides: int, byte: int, keeps_sign: bool, /) -> _NewText: ...
def text_replace(text: _Column, old: bytes, new: bytes, most: int, /) -> _NewText: ...
def text_split(
    text: _Column, separator: bytes, most_cuts: int, cuts_last: bool, counts: _Numbers, /
) -> _NewText: ...
def text_concatenate(
    before: bytes, left: _Column, between: bytes, right: _Column | None, /
) -> _NewText: ...
def run_row_plan(
    instructions: tuple[tuple[str, int, tuple[int, ...], int, object, str], ...],
    outputs: tuple[tuple[int, int, _Numbers | None], ...],
    rows: int,
    /,
) -> list[_NewText]:
    """An instruction is a name, a mask, operands, an option, a column or table, and a reason to
    decline. An output is a register, a mask and its memory. Those of text are returned."""

def text_change_case(chunk: _Column, to: int, out: _Numbers, marks: _Numbers, /) -> None: ...
def text_from_numbers(numbers: _Column, whole_digits: int, /) -> _NewText: ...
def text_from_times(ticks: _Column, tick_places: int, format: str, places: int, /) -> _NewText: ...
def text_to_integers(text: _Column, out: _Numbers, /) -> None: ...
def text_to_floats(text: _Column, rounding: int, out: _Numbers, /) -> bool: ...
def times_span(times: _Numbers, /) -> tuple[int, int, bool]: ...
def times_look_up(times: _Numbers, bins: _Bins, table: _Numbers, out: _Numbers, /) -> None: ...
def times_shift(times: _Numbers, bins: _Bins, table: _Numbers, out: _Numbers, /) -> None: ...
def times_floor(times: _Numbers, bins: _Bins, lead: int, out: _Numbers, /) -> None: ...
def times_round(times: _Numbers, bins: _Bins, unused: None, out: _Numbers, /) -> None: ...
def times_divide(times: _Numbers, bins: _Bins, form: int, out: _Numbers, /) -> None: ...
def times_cycle(times: _Numbers, bins: _Bins, cycle: int, out: _Numbers, /) -> None: ...
def times_read(
    text: _Column,
    format: str,
    is_iso: bool,
    in_nanoseconds: bool,
    offset: int | None,
    out: _Numbers,
    /,
) -> None: ...
def take_range(
    start: int, step: int, length: int, rows: _Numbers, negatives: int, out: _Numbers | None, /
) -> None: ...
def choose(
    values: _Numbers, others: _Numbers, marks: _Numbers, marks_kept: bool, out: _Numbers, /
) -> None: ...
def encode_text(points: _Numbers, /) -> tuple[Buffer, Buffer]:
    """Returns the offsets and the bytes."""

def run_loop(
    ufunc: object, number: int, inputs: list[_Column], length: int, out: _Numbers, /
) -> None:
    """`number` is the loop's place in `ufunc.types`."""

def summarize(
    lines: _Numbers, kind: int, pairwise: bool, centres: _Numbers | None, out: _Numbers, /
) -> None: ...
def find_neighbours(lines: _Numbers, shares: _Numbers, out: _Numbers, /) -> None: ...
def covary(columns: list[_Column], out: _Numbers, /) -> None: ...
def count_bins(column: _Column, edges: _Numbers, out: _Numbers, /) -> None: ...
def count_edges(column: _Column, edges: _Numbers, out: _Numbers, /) -> None: ...
def csv_lines(
    style: tuple[bytes, ...], fields: list[tuple[object, ...]], start: int, stop: int, /
) -> str:
    """The column of a field holds either those rows alone, or every row of the table."""

# Bytes or a file descriptor, their size, and the delimiter, quote and comment as three bytes.
# Then an int64, which other threads may watch, for the offset that reading has reached.
_CsvSource: TypeAlias = tuple[bytes | bytearray | int, int, bytes, _Numbers]

def csv_split(
    source: _CsvSource, begin: int, end: int, most_rows: int, width: int, every_line: bool, /
) -> bytes:
    """Returns the cuts, as pairs of int64: an offset and a row."""

def csv_read(
    source: _CsvSource,
    cuts: _Numbers,
    sections: _Numbers,
    width: int,
    pad: bool,
    syntax: tuple[bytes, bytes, int],
    columns: list[tuple[int, int, int, _Numbers | None]],
    nulls: list[tuple[bytes, _Numbers]],
    seen: _Numbers,
    /,
) -> tuple[list[tuple[Buffer | None, Buffer | None, int]], list[Buffer | None], bool]:
    """Each column is a position, a type, an index into `nulls`, and an output unless it is text.

    Returns each one's offsets, validity and count of nulls, its bytes, and if a row is indented.
    """
