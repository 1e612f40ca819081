"""The columns that a function of elements or rows reads, and how their values reach it.

That depends on the version of pandas, its options and the rest of the row. So stock is asked: it
passes one present and one absent value of each column to a function that only records them.
"""

from collections.abc import Collection, Mapping
from typing import cast

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns
from towpath.compat.arrays import Array, Values
from towpath.rules import per_value
from towpath.rules.callbacks import purity, row_times
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import STORAGE, Register, Scope, Term, Value
from towpath.rules.per_value import Distinct
from towpath.rules.rule import Kind, decline

# The dtypes' kinds that may reach a function as each type.
_SOURCES = {"b": "b", "i": "iu", "f": "iuf"}


class Input:
    """One column.

    Attributes:
        examples: The first row that is not null, and the first that is, of those that exist.
    """

    def __init__(self, values: Values, *, keeps_nan: bool) -> None:
        """`keeps_nan` says that a NaN among NumPy's floats reaches the function as it is."""
        self.values, self.nulls = _without_categories(values)
        self.column = columns.column(self.values)
        is_plain = type(self.values) is np.ndarray and self.values.dtype.kind in "biuf"
        if self.nulls is None and not (is_plain and keeps_nan):
            self.nulls = _find_nulls(self.values, self.column)
        if self.nulls is not None and not self.nulls.any():
            self.nulls = None
        if self.nulls is not None and _holds_objects(values):
            _require_one_null(np.asarray(values), self.nulls)
        nulls = np.zeros(1, bool) if self.nulls is None else self.nulls
        self.examples = [int(nulls.argmin()), int(nulls.argmax())]

    def load(self, scope: Scope, seen: Mapping[int, object]) -> Value:
        """`seen` has what stock passed for each of `examples`."""
        present, absent = (seen[row] for row in self.examples)
        if self.nulls is None:
            return scope.only(self._term(scope, type(present)))
        if self.nulls[self.examples[0]]:
            return scope.only(Constant(absent))
        term = self._term(scope, type(present))
        is_null = scope.compute(bool, "load_b", source=columns.numbers(self.nulls))
        return scope.pick(is_null, Constant(absent), term)

    def _term(self, scope: Scope, kind: type) -> Term:
        if kind in row_times.KINDS and type(self.values) in arrays.TIMES:
            ticks = scope.compute(int, "load_i", source=self.column)
            return row_times.of_column(kind, ticks, self.values)
        storage, dtype = STORAGE.get(kind, ""), self.values.dtype
        is_text = columns.is_text(self.column)
        fits = storage == "t" if is_text else dtype.kind in _SOURCES.get(storage, "")
        if not fits or (storage == "i" and dtype.kind == "u" and dtype.itemsize == 8):
            decline(Kind.DTYPE, f"values that reach the function as {kind.__name__}")
        return Register(kind, scope.emit(f"load_{storage}", source=self.column))


def _without_categories(values: Values) -> tuple[Values, Array | None]:
    if type(values) is not pd.Categorical:
        return values, None
    if not len(values.categories):
        decline(Kind.DATA, "a categorical without categories")
    categories = arrays.values_of(values.categories, ranges=True)
    if isinstance(categories, pd.MultiIndex):
        decline(Kind.DTYPE, "categories that are tuples")
    codes = values.codes
    return per_value.spread(categories, np.maximum(codes, 0).astype(np.intp)), codes < 0


def _holds_objects(values: Values) -> bool:
    return type(values) is np.ndarray and values.dtype == object


def _find_nulls(values: Values, column: columns.Column) -> Array | None:
    if columns.is_text(column) and not columns.has_null_text(column):
        return None
    if not _holds_objects(values):
        return np.asarray(pd.isna(values))
    (text,) = column
    assert isinstance(text, columns.Text)
    bits = np.frombuffer(cast(bytes, text.validity), np.uint8)
    return np.unpackbits(~bits, count=len(values), bitorder="little").view(bool)


def _addresses(objects: Array) -> Array:
    return np.frombuffer(objects.tobytes(), np.intp)


def _require_one_null(objects: Array, nulls: Array) -> None:
    """`x is np.nan` tells one NaN from another."""
    addresses = _addresses(objects[nulls])
    if (addresses != addresses[:1]).any():
        decline(Kind.FUNCTION, "more than one kind of null among objects")


def find_distinct(values: Values, share: float) -> Distinct | None:
    """As in `per_value`, of values that cannot change, and that no function can tell apart."""
    if not _holds_objects(values):
        return per_value.find_distinct(values, share)
    if same := per_value.find_distinct(_addresses(values), share):
        rows = np.empty(len(same.values), np.intp)
        rows[same.codes] = np.arange(len(values))
        distinct = Distinct(values.take(rows), same.codes)
        require_immutable(distinct.values)
        return distinct
    if equal := per_value.find_distinct(values, share):
        for code in np.flatnonzero(pd.isna(equal.values)):
            _require_one_null(values, equal.codes == code)
    return equal


def are_immutable(objects: Collection[object]) -> bool:
    """One of each type speaks for the rest, unless it holds other objects."""
    examples = dict(zip(map(type, objects), objects, strict=True))
    holds_others = tuple in examples or frozenset in examples
    return all(map(purity.is_immutable, objects if holds_others else examples.values()))


def require_immutable(objects: Collection[object]) -> None:
    if not are_immutable(objects):
        decline(Kind.FUNCTION, "values that a function could change")
