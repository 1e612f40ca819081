"""Items, slices and masks of vectors and frames."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.callbacks.segments import operators, reductions
from towpath.rules.callbacks.segments.caching import cached_property
from towpath.rules.callbacks.segments.layout import Fold, Packed, Segments
from towpath.rules.callbacks.segments.values import (
    Frame,
    Labels,
    Record,
    Scalars,
    Value,
    Vector,
    checked,
    integer,
    kind_of,
    scalars_from,
)
from towpath.rules.rule import Kind, decline


@dataclass
class Indexer:
    """`owner.loc` or `owner.iloc`."""

    owner: Vector | Frame
    by_label: bool
    gives_one: bool = False  # `iat`.


@dataclass
class Index:
    """`owner.index`."""

    owner: Vector | Frame


@dataclass
class Row:
    """A row of each segment of a frame, in which every value has the dtype that they all fit."""

    frame: Frame
    place: Value

    @cached_property
    def dtype(self) -> Any:
        whole = self.frame.whole
        dtype = whole.iloc[0].dtype
        are_numbers = all(isinstance(one, np.dtype) and one.kind in "if" for one in whole.dtypes)
        if dtype != np.dtype(object) and not (are_numbers and dtype.itemsize == 8):
            decline(Kind.DTYPE, "a row of a frame that is neither of objects nor of wide numbers")
        return dtype

    def field(self, name: Value) -> Value:
        if type(name) is not str:
            decline(Kind.FUNCTION, "a key that is not one column's name")
        value = _by_place(self.frame.column(name), self.place)
        return value if self.dtype.kind == "O" else Scalars(value.values.astype(self.dtype))

    def record(self) -> Record:
        columns = self.frame.whole.columns
        if not self.frame.whole.index.is_unique or not columns.identical(pd.Index(list(columns))):
            decline(Kind.DATA, "a row of a frame with labels that repeat, or with named columns")
        return Record(list(columns), [self.field(name) for name in columns], self.dtype)


@dataclass(eq=False, kw_only=True)
class Found(Scalars):
    """Labels that were found at known places."""

    labels: Labels
    place: Value


def item(owner: Vector | Frame | Indexer | Index | Row, key: Value) -> Value:
    if isinstance(owner, Row):
        return owner.field(key)
    if isinstance(owner, Index):
        return _label_at(owner.owner, key)
    if isinstance(owner, Indexer):
        key = integer(key) if owner.gives_one else key
        return (_by_label if owner.by_label else _by_place)(owner.owner, key)
    if isinstance(key, Vector):
        return masked(owner, key)
    if type(key) is slice:
        return _by_place(owner, key)
    if isinstance(owner, Frame):
        return owner.column(key)
    return _by_label(owner, key) if owner.labels else _by_place(owner, key)


def _by_label(owner: Vector | Frame, key: Value) -> Value:
    if isinstance(owner, Frame) and type(key) is tuple and len(key) == 2:
        owner, key = owner.column(key[1]), key[0]
    if isinstance(key, Vector):
        return masked(owner, key)
    if owner.labels and owner.labels.are_places and type(key) is int and key >= 0:
        return _by_place(owner, key)
    is_found = isinstance(key, Found) and key.labels is owner.labels
    if not is_found or (key.labels.are_rows and not key.labels.index.is_unique):
        decline(Kind.FUNCTION, "a look-up by label")
    return _by_place(owner, key.place)


def _by_place(owner: Vector | Frame, key: Value) -> Value:
    if type(key) is slice and key.step is None:
        return sliced(owner, key.start, key.stop)
    if isinstance(owner, Frame):
        _rows_at(owner.segments, key)  # It raises even if no field is read.
        return Row(owner, key)
    return scalars_from(owner.values.take(_rows_at(owner.segments, key)))


def _rows_at(segments: Segments, key: Value) -> Array:
    if isinstance(key, Scalars) and kind_of(key) == "i":
        places = np.where(key.values < 0, segments.lengths, 0) + key.values
        if (places < 0).any() or (places >= segments.lengths).any():
            raise IndexError
        return np.asarray(segments.begins + places)
    place = integer(key)
    if not -segments.shortest <= place < segments.shortest:
        raise IndexError
    return (segments.ends if place < 0 else segments.begins) + place if place else segments.begins


def _narrowed(
    owner: Vector | Frame, segments: Segments, labels: Labels, narrow: Callable[[Vector], Vector]
) -> Value:
    if isinstance(owner, Vector):
        return narrow(owner)
    return Frame(owner.whole, segments, labels, lambda name: narrow(owner.column(name)))


def sliced(owner: Vector | Frame, start: Value, stop: Value) -> Value:
    bounds = [None if one is None else integer(one) for one in (start, stop)]
    labels = Labels()
    if owner.labels and owner.labels.rows is not None:
        labels = owner.labels.at(owner.segments.packed.sliced(*bounds).places())

    def narrow(vector: Vector) -> Vector:
        return vector.view(vector.segments.sliced(*bounds), vector.labels and labels)

    return _narrowed(owner, owner.segments.sliced(*bounds), labels, narrow)


def masked(owner: Vector | Frame, mask: Vector) -> Value:
    if kind_of(mask) != "b":
        decline(Kind.FUNCTION, "a selection by anything but a mask")
    operators.require_aligned(mask, owner)
    rows = engine.marked_rows(mask.flat)
    segments = Packed(mask.packed.count(mask.flat))
    if owner.labels and owner.labels not in mask.selections:
        mask.selections[owner.labels] = owner.labels.at(rows)
    return picked(owner, rows, segments, mask.selections.get(owner.labels))


def picked(owner: Vector | Frame, rows: Array, segments: Packed, labels: Labels | None) -> Value:
    def narrow(vector: Vector) -> Vector:
        return Vector(vector.flat.take(rows), segments, labels)

    return _narrowed(owner, segments, labels or Labels(), narrow)


def head(owner: Vector | Frame, n: Value = 5) -> Value:
    return sliced(owner, None, integer(n))


def tail(owner: Vector | Frame, n: Value = 5) -> Value:
    return sliced(owner, -integer(n), None if n else 0)


def without_nulls(vector: Vector) -> Value:
    return masked(vector, Vector(~vector.nulls, vector.segments, vector.labels))


def label_of_extreme(fold: Fold, vector: Vector) -> Value:
    return _label_at(vector, reductions.place_of_extreme(fold, vector))


def _label_at(owner: Vector | Frame, place: Value) -> Value:
    labels = owner.labels
    if labels is None or labels.index is None or labels.rows is None:
        decline(Kind.FUNCTION, "a label of a window, or of sorted values")
    found = labels.index.take(labels.rows[_rows_at(owner.segments.packed, place)])
    if found.nlevels > 1 or found.hasnans or found.dtype.kind not in "iMO":
        decline(Kind.DTYPE, "labels that are not integers, times or text")
    values = scalars_from(checked(arrays.values_of(found, ranges=True))).values
    return Found(values, labels=labels, place=place)
