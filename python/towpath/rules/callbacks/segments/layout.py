"""Where a batch's segments lie, and the engine's ops on them, which `src/ops/segment.h` lists."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from towpath import _engine
from towpath.compat.arrays import Array, Values
from towpath.rules.callbacks.segments.caching import cached_property
from towpath.rules.engine import Codes
from towpath.rules.rule import Kind, decline
from towpath.rules.summaries import require_one_pairwise_sum

# The elements of a batch, unless one segment has more. pandas gives numexpr no array this short.
BATCH = 2**18


class Split(Exception):
    """Asks for the batch to be run again, in these parts."""

    def __init__(self, parts: Sequence[Array | slice]) -> None:
        self.parts = parts


class Crowded(Split):
    """The segments overlap, and are too long to be laid end to end."""


def uniform(marks: Array) -> bool:
    """The answer, which is the same for every segment because the batch is split if it is not."""
    marked = np.count_nonzero(marks)
    if 0 < marked < len(marks):
        raise Split([np.flatnonzero(marks), np.flatnonzero(~marks)])
    return bool(marked)


def same(values: Array) -> int:
    """Likewise for an integer. A part takes as long to start as stock does for many windows."""
    if values.min() == values.max():
        return int(values[0])
    order = np.argsort(values, kind="stable")
    edges = np.flatnonzero(np.diff(values[order])) + 1
    if len(edges) > 16 + len(values) // 256:
        decline(Kind.FUNCTION, "a dot product or a range, of many different lengths")
    raise Split(np.split(order, edges))


def batches(lengths: Array) -> Iterator[slice]:
    ends, start = np.cumsum(lengths), 0
    while start < len(ends):
        stop = int(np.searchsorted(ends, ends[start] - lengths[start] + BATCH, "right"))
        yield slice(start, start := max(stop, start + 1))


class Fold(IntEnum):
    SUM = 0
    PRODUCT = 1
    LOWEST = 2
    HIGHEST = 3


class Segments:
    def __init__(self, begins: Array, ends: Array) -> None:
        self.begins, self.ends = begins, ends

    def __len__(self) -> int:
        return len(self.begins)

    def __getitem__(self, chosen: Array | slice) -> "Segments":
        if isinstance(chosen, slice) and chosen == slice(0, len(self)):
            return self
        return Segments(self.begins[chosen], self.ends[chosen])

    @cached_property
    def lengths(self) -> Array:
        lengths: Array = self.ends - self.begins
        return lengths

    @cached_property
    def shortest(self) -> int:
        return int(self.lengths.min())

    @cached_property
    def total(self) -> int:
        return int(self.lengths.sum())

    @property
    def packed(self) -> "Packed":
        return self._packed

    @cached_property
    def _packed(self) -> "Packed":
        if self.total > BATCH and len(self) > 1:
            raise Crowded(list(batches(self.lengths)))
        return Packed(self.lengths)

    def sliced(self, start: int | None, stop: int | None) -> "Segments":
        def place(index: int) -> Array:
            unbounded = (self.ends if index < 0 else self.begins) + index
            bounded: Array = np.minimum(np.maximum(unbounded, self.begins), self.ends)
            return bounded

        begins = self.begins if start is None else place(start)
        return Segments(begins, self.ends if stop is None else np.maximum(begins, place(stop)))

    def places(self) -> Array:
        """Of every element, one segment after the other."""
        shifts = self.ends - np.cumsum(self.lengths)
        places: Array = np.repeat(shifts, self.lengths) + np.arange(self.total)
        return places

    def pack(self, values: Values) -> Values:
        total = self.packed.total
        if type(values) is not np.ndarray:
            return values.take(self.places())
        out = np.empty(total, values.dtype)
        _engine.segments_pack(self._over(values), out)
        return out

    def count(self, marks: Array) -> Array:
        counts = np.empty(len(self), np.int64)
        _engine.segments_count(self._over(marks), counts)
        return counts

    def reduce(self, fold: Fold, values: Array) -> Array:
        """Gives float64 or int64, and declines where NumPy would warn."""
        if fold is Fold.SUM and values.dtype.kind == "f":
            require_one_pairwise_sum(int(self.lengths.max(initial=0)))
        return self._fold(fold, values, accumulates=False)

    def select(self, values: Array, ranks: Array) -> tuple[Array, Array]:
        """The values of the ranks before `ranks`, and of those."""
        pairs = np.empty((len(self), 2))
        _engine.segments_select(self._over(values.astype(np.float64, copy=False)), ranks, pairs)
        return pairs[:, 0], pairs[:, 1]

    def _fold(self, fold: Fold, values: Array, *, accumulates: bool) -> Array:
        of_floats = values.dtype.kind == "f"
        values = values.astype(np.float64 if of_floats else np.int64, copy=False)
        out = np.empty(len(values) if accumulates else len(self), values.dtype)
        _engine.segments_fold(self._over(values), fold, of_floats, warns(), accumulates, out)
        return out

    def _over(self, values: Array) -> tuple[Array, Array, Array]:
        return np.require(values, requirements=("C", "A")), self.begins, self.ends


class Packed(Segments):
    """Segments that lie end to end, and cover their values."""

    def __init__(self, lengths: Array) -> None:
        self.lengths, self.starts = lengths, np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=self.starts[1:])
        super().__init__(self.starts[:-1], self.starts[1:])

    @property
    def packed(self) -> "Packed":
        return self

    @cached_property
    def codes(self) -> Codes:
        """Each element's segment."""
        return Codes(self.spread(np.arange(len(self), dtype=np.int32)), len(self))

    def pack(self, values: Values) -> Values:
        return values

    def spread(self, values: Values) -> Values:
        """Each segment's value, for each of its elements."""
        return values.repeat(self.lengths)

    def accumulate(self, fold: Fold, values: Array) -> Array:
        return self._fold(fold, values, accumulates=True)


def warns() -> bool:
    """Whether NumPy reports an overflow or an invalid operation at present."""
    errors = np.geterr()
    return errors["over"] != "ignore" or errors["invalid"] != "ignore"
