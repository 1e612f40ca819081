"""Steps that sort each segment, or find its distinct values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from towpath.compat import columns
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.callbacks.segments import reductions, selection
from towpath.rules.callbacks.segments.layout import Fold
from towpath.rules.callbacks.segments.values import (
    Frame,
    Labels,
    Scalars,
    Value,
    Vector,
    integer,
    kind_of,
    require_numbers,
    require_one_zero,
)
from towpath.rules.rule import Kind, decline


def _key(vector: Vector) -> columns.Column:
    values = vector.flat
    if type(values) is pd.Categorical:
        return columns.numbers(values.codes, values.codes < 0)
    return columns.column(values)


def _order(keys: Sequence[Vector], ascending: Value) -> Array:
    """Stable, with nulls last."""
    directions = ascending if type(ascending) is list else [ascending] * len(keys)
    if len(directions) != len(keys) or any(type(one) is not bool for one in directions):
        decline(Kind.FUNCTION, "an ascending that is not a bool")
    segments = columns.numbers(keys[0].packed.codes.values)
    return engine.sort_rows([segments, *map(_key, keys)], [True, *directions], nulls_first=False)[0]


def _sorted(owner: Vector | Frame, keys: Sequence[Vector], ascending: Value) -> Value:
    rows = _order(keys, ascending)
    return selection.picked(owner, rows, keys[0].packed, owner.labels and owner.labels.at(rows))


def sort_series(vector: Vector, *, ascending: Value = True) -> Vector:
    """Stock's sort is not stable, so the labels are unknown afterwards."""
    if kind_of(vector) == "f":
        require_one_zero(vector.values)
    ordered: Vector = _sorted(vector, [vector], ascending)
    return ordered.view(vector.packed, Labels())


def sort_frame(frame: Frame, by: Value, *, ascending: Value = True, kind: Value = None) -> Value:
    keys = [frame.column(name) for name in (by if type(by) is list else [by])]
    if not keys or type(kind) not in (str, type(None)) or kind not in (None, "stable", "mergesort"):
        decline(Kind.FUNCTION, "a sort by no column, or of another kind")
    is_stable = len(keys) > 1 or kind is not None
    if not is_stable and (reductions.count_distinct(keys[0]).values < keys[0].counts).any():
        decline(Kind.DATA, "ties in a sort that is not stable")
    return _sorted(frame, keys, ascending)


def extremes(ascending: bool, owner: Vector | Frame, n: Value = 5, columns: Value = None) -> Value:
    """`nsmallest` and `nlargest`."""
    key = owner.column(columns) if isinstance(owner, Frame) else owner
    require_numbers(key, kinds="ifMm")
    if integer(n) < 1 or (key is owner and columns is not None):
        decline(Kind.FUNCTION, "no extremes, or a way to keep ties")
    if key is not owner and key.nulls.any():
        decline(Kind.DATA, "a frame's extremes among missing values")
    return selection.head(_sorted(owner, [key], ascending), n)


def _firsts(vector: Vector, pairs: Array) -> Vector:
    marks = np.zeros(len(pairs), bool)
    marks[engine.first_rows(columns.codes(pairs), keep_nulls=False)] = True
    return vector.like(marks)


def _are_first(vector: Vector) -> Vector:
    return _firsts(vector, reductions.distinct_pairs(vector, keep_nulls=True))


def duplicated(vector: Vector) -> Vector:
    return vector.like(~_are_first(vector).flat)


def without_duplicates(vector: Vector) -> Value:
    return selection.masked(vector, _are_first(vector))


def unique(vector: Vector) -> Value:
    return without_duplicates(vector).bare()


def is_unique(vector: Vector) -> Scalars:
    counts = reductions.count_distinct(vector, dropna=False).values
    return Scalars(counts == vector.segments.lengths, are_python=True)


def _tallied(vector: Vector) -> tuple[Vector, Vector]:
    """The distinct values that are not null, as they first appear, and how often each does."""
    pairs = reductions.distinct_pairs(vector, keep_nulls=False).astype(np.intp)
    firsts = _firsts(vector, pairs)
    distinct = selection.masked(vector, firsts)
    return distinct, distinct.like(np.bincount(pairs + 1)[pairs[firsts.flat] + 1])


def mode(vector: Vector) -> Vector:
    if kind_of(vector) == "f":
        require_one_zero(vector.values)
    distinct, counts = _tallied(vector)
    most = counts.packed.spread(counts.packed.reduce(Fold.HIGHEST, counts.flat))
    modes = selection.masked(distinct, counts.like(counts.flat == most))
    ordered: Vector = _sorted(modes, [modes], True)
    return ordered.view(modes.packed, Labels(are_places=True))


def value_counts(vector: Vector, normalize: Value = False) -> Vector:
    if type(normalize) is not bool or type(vector.values) is pd.Categorical:
        decline(Kind.FUNCTION, "counts of categories, or a normalize that is not a bool")
    distinct, counts = _tallied(vector)
    rows = _order([counts], False)
    values = counts.flat[rows]
    if normalize:
        values = values / counts.packed.spread(vector.counts)
    return Vector(values, counts.packed, Labels(pd.Index(distinct.flat, copy=False), rows, False))
