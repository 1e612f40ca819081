"""What a node of the graph stands for, across a batch. Any other object is a constant."""

import datetime as dt
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from towpath._engine import Dispatcher
from towpath.compat import arrays, columns
from towpath.compat.arrays import Array, Values
from towpath.rules import engine, tally
from towpath.rules.callbacks.segments.caching import cached_property
from towpath.rules.callbacks.segments.layout import Packed, Segments, Split, uniform
from towpath.rules.rule import Kind, decline

Value: TypeAlias = Any

EXACT = 2**52  # Integers up to this, and their differences, are floats too.
PYTHON_NUMBERS = (bool, int, float)
NUMBERS = (*PYTHON_NUMBERS, np.bool_, np.int8, np.int16, np.int32, np.int64, np.float64)
_TIMES = (pd.Timestamp, pd.Timedelta, dt.datetime, dt.date, dt.timedelta)
_PLAIN = (*NUMBERS, *_TIMES, np.datetime64, np.timedelta64, str, type(None), type(pd.NaT))


@dataclass(eq=False)
class Scalars:
    """A number, a time that is not NaT, or a plain object for each segment."""

    values: Values
    are_python: bool = False  # Python's numbers, and not NumPy's.

    def boxed(self) -> list[Any]:
        return list(self.values.tolist() if self.are_python else self.values)


@dataclass(eq=False)
class Labels:
    """Series that share one have equal indexes. Those are `rows` of `index`, if they are known."""

    index: pd.Index | None = None
    rows: Array | None = None
    are_rows: bool = True  # Of the data, and not its values.
    are_places: bool = False  # 0, 1, 2 and so on in each segment.

    def at(self, places: Array) -> "Labels":
        rows = None if self.rows is None else self.rows[places]
        return Labels(self.index, rows, self.are_rows)


@dataclass(eq=False)
class Listed:
    """A new list, tuple or set of plain objects for each segment."""

    collections: list[Any]


class Vector:
    """A Series for each segment, or an ndarray if it has no labels."""

    may_be_strided = False  # In stock.

    def __init__(self, values: Values, segments: Segments, labels: Labels | None) -> None:
        self.values, self.segments, self.labels = checked(values), segments, labels

    @cached_property
    def flat(self) -> Values:
        """The elements of one segment after the other."""
        return self.segments.pack(self.values)

    @property
    def packed(self) -> Packed:
        return self.segments.packed

    @cached_property
    def nulls(self) -> Array:
        return np.asarray(pd.isna(self.values))

    @cached_property
    def counts(self) -> Array:
        """Of the values that are not null."""
        lengths = self.segments.lengths
        return lengths - self.segments.count(self.nulls) if self.nulls.any() else lengths

    @cached_property
    def selections(self) -> dict[Labels | None, Labels]:
        """The labels that a mask leaves of others."""
        return {}

    def series(self) -> pd.Series:
        return pd.Series(self.flat, copy=False)

    def like(self, flat: Values) -> "Vector":
        return Vector(arrays.values_of(flat), self.packed, self.labels)

    def view(self, segments: Segments, labels: Labels | None) -> "Vector":
        view = Vector(self.values, segments, labels)
        view.may_be_strided = self.may_be_strided
        return view

    def bare(self) -> "Vector":
        """`values`, which for text is pandas' own array."""
        is_text = arrays.is_arrow_text(self.values)
        return self.view(self.segments, None) if is_text else self.unlabelled()

    def unlabelled(self) -> "Vector":
        require_numbers(self)
        return self if self.labels is None else self.view(self.segments, None)


class Column(Vector):
    """A group's rows of a column, which are fetched only if a step reads them."""

    def __init__(self, source: Values, segments: Packed, labels: Labels) -> None:
        self._source, self._rows, self.segments, self.labels = source, labels.rows, segments, labels
        self.may_be_strided = type(source) is np.ndarray and not source.flags.c_contiguous

    @cached_property
    def values(self) -> Values:
        assert self._rows is not None
        return taken(checked(self._source), self._rows)


@dataclass(eq=False)
class Frame:
    whole: pd.DataFrame
    segments: Segments
    labels: Labels
    load: Callable[[Hashable], Vector]
    _loaded: dict[Hashable, Vector] = field(default_factory=dict)

    def column(self, name: Value) -> Vector:
        if type(name) not in (str, int) or name not in self.whole.columns:
            decline(Kind.FUNCTION, "a key that is not one column's name")
        if name not in self._loaded:
            self._loaded[name] = self.load(name)
        return self._loaded[name]


class Record(NamedTuple):
    """A Series of scalars, under the same labels in every segment."""

    names: list[str]
    fields: list[Value]
    dtype: Any = None  # That of a frame's row. Any other is inferred.


@dataclass
class Method:
    name: str
    run: Callable[..., Value]


def is_plain(value: object) -> bool:
    """Whether it is immutable, and none of its operations runs the program's code."""
    return type(value) in _PLAIN


def is_scalar(value: Value) -> bool:
    return isinstance(value, Scalars) or is_plain(value)


def is_array(value: object) -> bool:
    """Whether it is a constant array of numbers."""
    return type(value) is np.ndarray and value.ndim == 1 and value.dtype in (np.int64, np.float64)


def kind_of(value: Value) -> str:
    """As NumPy names kinds: "b", "i", "f", "M", "m", or "O" for any other."""
    if isinstance(value, Scalars | Vector):
        return str(value.values.dtype.kind)
    if type(value) in NUMBERS or is_array(value):
        return np.asarray(value).dtype.kind
    return "O"


def taken(values: Values, rows: Array) -> Values:
    data, _ = arrays.numpy_parts(values)
    if data is not None:
        return arrays.from_numpy(values, engine.take(data, rows))
    take = engine.Take(rows, engine.Negatives.DECLINE, len(values))
    text = take.add_text(columns.column(values))
    take.run()
    return arrays.from_arrow(values, text())


def checked(values: Values) -> Values:
    dtype = values.dtype
    if type(values) is np.ndarray:
        is_known = dtype.isnative and (dtype.kind in "bi" or dtype == np.float64)
    elif type(values) is pd.Categorical:
        is_known = values.categories.dtype != object
    elif arrays.is_arrow_text(values):
        is_known = dtype == "str"
    else:
        is_known = type(values) in arrays.TIMES_IN_TICKS
    if not is_known:
        decline(Kind.DTYPE, f"a function of values of dtype {dtype}")
    return values


def require_numbers(*values: Value, kinds: str = "bif") -> None:
    if any(kind_of(value) not in kinds for value in values):
        decline(Kind.FUNCTION, "a step that is compiled only for other types")


def require_exact(integers: Array) -> None:
    if not are_exact(integers):
        decline(Kind.DATA, "integers that are too large for floats")


def are_exact(numbers: Array) -> bool:
    """False for integers that floats may round."""
    if numbers.dtype.kind != "i":
        return True
    return bool(numbers.min(initial=0) >= -EXACT and numbers.max(initial=0) <= EXACT)


def require_one_zero(values: Array) -> None:
    """Which of 0.0 and -0.0 is an extreme or a quantile depends on NumPy's vector instructions."""
    if values.dtype.kind == "f" and len(np.unique(np.signbit(values[values == 0]))) > 1:
        decline(Kind.DATA, "a result that may be either 0.0 or -0.0")


def require_date(text: Value) -> None:
    """Other text may mean the present time."""
    if type(text) is str and not re.match(r"\d{4}-\d\d", text):
        decline(Kind.FUNCTION, "a time that is not written as in ISO 8601")


def require_stock(owner: type, name: str) -> None:
    """A method may hand its work to that of a base class."""
    bases = (base for base in owner.__mro__ if base.__module__.startswith("pandas"))
    if not all(_is_stock(getattr(base, name)) for base in bases if name in vars(base)):
        decline(Kind.SETTING, "a method that the program has replaced")


def _is_stock(attribute: object) -> bool:
    function = getattr(attribute, "fget", attribute)
    if isinstance(function, FunctionType):
        return tally.is_in_pandas(function.__globals__)
    module = function.__module__ if isinstance(function, type) else type(function).__module__
    return isinstance(function, Dispatcher) or module.startswith("pandas.")


def integer(value: Value) -> int:
    if type(value) not in (int, np.int64) or abs(int(value)) >= 2**31:
        decline(Kind.FUNCTION, "an argument that is not one small integer for every group")
    return int(value)


def scalars_from(values: Values) -> Value:
    """What indexing an array gives, given one element of it for each segment."""
    if type(values) is np.ndarray:
        return Scalars(values)
    if type(values) in arrays.TIMES_IN_TICKS:
        return pd.NaT if uniform(values.isna()) else Scalars(values)
    if type(values) is pd.Categorical and values.categories.dtype != "str":
        decline(Kind.DTYPE, "an element of categories that are not text")
    return np.nan if uniform(np.asarray(values.isna())) else Scalars(np.asarray(values, object))


def each(function: Callable[..., Any], *operands: Value) -> Value:
    """Calls a pure function on each segment's scalars, or once if they are constants."""
    if not all(is_scalar(one) or is_array(one) for one in operands):
        decline(Kind.FUNCTION, "an object that a compiled function cannot use")
    varying = [one for one in operands if isinstance(one, Scalars)]
    if not varying:
        return function(*operands)
    count = len(varying[0].values)
    lists = [one.boxed() if isinstance(one, Scalars) else [one] * count for one in operands]
    return unboxed(list(map(function, *lists)))


def unboxed(results: Sequence[Any]) -> Value:
    kinds = list(dict.fromkeys(map(type, results)))
    if len(kinds) > 1:
        raise Split([np.flatnonzero([type(one) is kind for one in results]) for kind in kinds])
    if kinds[0] in NUMBERS:
        return Scalars(np.array(results, kinds[0]), kinds[0] in PYTHON_NUMBERS)
    if not is_plain(results[0]):
        decline(Kind.FUNCTION, "an object that a compiled function cannot use")
    return Scalars(np.fromiter(results, object, len(results)))


def truth(value: Value) -> bool:
    if isinstance(value, Scalars) and kind_of(value) in "bif":
        return uniform(value.values.astype(bool))
    answer = each(bool, value)
    return uniform(answer.values) if isinstance(answer, Scalars) else bool(answer)
