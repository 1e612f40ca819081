"""One function's plan, run over every group of a Series or a DataFrame."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, segments
from towpath.compat.arrays import Array
from towpath.rules import engine, rule
from towpath.rules.callbacks.segments import layout
from towpath.rules.callbacks.segments.layout import Packed, Segments
from towpath.rules.callbacks.segments.plan import Callback, Piece, Plan
from towpath.rules.callbacks.segments.values import (
    Column,
    Frame,
    Labels,
    Listed,
    Record,
    Scalars,
    Value,
    Vector,
    is_array,
    is_plain,
)
from towpath.rules.engine import Reduction
from towpath.rules.group_keys import groups_of
from towpath.rules.rule import Kind, decline, pass_on
from towpath.rules.scope import in_stock

# Stock spends 50 microseconds or more on each group, and a plan as much as on a few of them.
MIN_ROWS = 1_000
_FEWEST_SMALL_GROUPS = 32
# Large groups gain only by not being sorted and joined, and lose one group's work by a decline.
_FEWEST_LARGE_GROUPS = 4

_LONGEST_SAMPLE = 256


class Run:
    """Yields the pieces of the result. Stock's own order of the rows serves it too, if it runs."""

    def __init__(self, grouper: Any, data: Any, callback: Callback) -> None:
        if segments.is_stock_step(callback.function):
            pass_on()
        if type(data) not in (pd.Series, pd.DataFrame) or not len(data):
            decline(Kind.DTYPE, "a subclass, or no values")
        if data.attrs or not data.flags.allows_duplicate_labels:
            decline(Kind.DATA, "data that has attrs, or forbids duplicate labels")
        if data.ndim == 2 and (data.columns.nlevels > 1 or not data.columns.is_unique):
            decline(Kind.DATA, "columns that repeat, or have several levels")
        codes = groups_of(grouper)
        fewest = _FEWEST_SMALL_GROUPS if len(data) < rule.MIN_ROWS else _FEWEST_LARGE_GROUPS
        if codes.size < fewest and len(data) >= MIN_ROWS:  # Fewer rows come here only on request.
            decline(Kind.SIZE, "a function of a few groups")
        self._plan, self.data = Plan(callback), data
        self.groups = Packed(engine.aggregate(codes, Reduction.COUNT))
        self.rows: Array = grouper.result_ilocs
        if not self.groups.total or len(codes.values) != len(data):
            decline(Kind.DATA, "an empty group, or none")

    def __iter__(self) -> Iterator[Piece]:
        is_confirmed = False
        for batch in layout.batches(self.groups.lengths):
            for piece in self._plan.run(self.groups, batch, self._bind):
                is_confirmed = is_confirmed or self._confirm(piece)
                yield piece

    def _bind(self, groups: Segments) -> Vector | Frame:
        first, last = groups.begins[0], groups.ends[-1]
        rows = self.rows[first:last] if last - first == groups.total else groups.pack(self.rows)
        labels = Labels(self.data.index, rows)

        def load(name: Hashable) -> Vector:
            return Column(arrays.values_of(self.data[name]), groups.packed, labels)

        if self.data.ndim == 1:
            return Column(arrays.values_of(self.data), groups.packed, labels)
        return Frame(self.data, groups.packed, labels, load)

    def _confirm(self, piece: Piece) -> bool:
        """Compares one group's result with the function's own, if the piece has a short group."""
        lengths = piece.argument.segments.lengths
        place = int(np.argmax(lengths <= _LONGEST_SAMPLE))
        if lengths[place] > _LONGEST_SAMPLE:
            return False
        self._plan.confirm(self._group(piece, place), partial(_agrees, piece.result, place))
        return True

    def name_of(self, piece: Piece) -> Hashable:
        """That of the Series that the function gives, which is the same throughout a piece."""
        lengths = piece.argument.segments.lengths
        if lengths.min() > _LONGEST_SAMPLE + lengths.sum() // 8:
            decline(Kind.SIZE, "a function of a frame that gives a column, for a few large groups")
        name: Hashable = self._plan.call(self._group(piece, int(lengths.argmin()))).name
        return name

    def _group(self, piece: Piece, place: int) -> Any:
        groups, rows = piece.argument.segments, piece.argument.labels.rows
        with in_stock():
            return self.data.take(rows[groups.begins[place] : groups.ends[place]])


def boxed(value: Value, place: int) -> Any:
    if isinstance(value, Scalars):
        return Scalars(value.values[place : place + 1], value.are_python).boxed()[0]
    if isinstance(value, Listed):
        return value.collections[place]
    if not is_plain(value):
        decline(
            Kind.FUNCTION,
            "a function of a group that gives something other than scalars or a Series",
        )
    return value


def _agrees(result: Value, place: int, actual: Any) -> bool:
    if isinstance(result, Frame):
        rows, packed = result.labels.rows, result.segments.packed
        assert rows is not None
        rows = rows[packed.begins[place] : packed.ends[place]]
        return bool(actual.index.equals(result.whole.index.take(rows)))
    if isinstance(result, Vector):
        expected = result.values[result.segments.begins[place] : result.segments.ends[place]]
    elif is_array(result):
        expected = result
    elif isinstance(result, Record):
        expected = pd.Series([boxed(one, place) for one in result.fields], dtype=result.dtype)
    else:
        return str(actual) == str(boxed(result, place))
    ours, theirs = (
        pd.Series(arrays.values_of(x), None, x.dtype, copy=False) for x in (expected, actual)
    )
    return bool(ours.equals(theirs))
