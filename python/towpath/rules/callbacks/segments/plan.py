"""Walks a function's graph for each batch of segments, and splits the batches that ask for it."""

import inspect
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from towpath.compat import segments as compat
from towpath.compat.arrays import Array
from towpath.rules import windows
from towpath.rules.callbacks import expressions as graph
from towpath.rules.callbacks import tracing
from towpath.rules.callbacks.expressions import Node
from towpath.rules.callbacks.segments import (
    functions,
    layout,
    listing,
    methods,
    moving,
    operators,
    selection,
)
from towpath.rules.callbacks.segments.layout import Crowded, Segments, Split
from towpath.rules.callbacks.segments.values import (
    Frame,
    Labels,
    Listed,
    Method,
    Value,
    Vector,
    each,
    integer,
    is_plain,
    is_scalar,
    kind_of,
    require_stock,
    truth,
)
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import Kind, decline

# Beyond this mean length, stock's cost for each call no longer matters.
_LONGEST_WINDOW = {True: 2_000, False: 20_000}
_WINDOWS_AT_ONCE = 2**17


class Callback(NamedTuple):
    function: Any
    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = {}

    def traced(self, argument: Node) -> Node:
        keywords = {name: graph.Constant(one) for name, one in self.kwargs.items()}
        return tracing.trace(self.function, [argument, *map(graph.Constant, self.args)], keywords)


class Piece(NamedTuple):
    """The function's result for some of the segments."""

    numbers: Array | slice
    argument: Value
    result: Value


class Plan:
    def __init__(self, callback: Callback) -> None:
        if compat.unboxes_scalars() or np.geterr()["under"] != "ignore":
            decline(Kind.SETTING, "the option python_scalars, or reports of underflow")
        for owner in (pd.Series, pd.DataFrame):
            for name in ("__getitem__", "__getattr__", "__len__", "__iter__", "__array__"):
                require_stock(owner, name)
        self.callback = callback
        self.packs = False  # Whether it has been seen to copy each segment's elements.
        self._argument = graph.Argument("segment")
        self._result = callback.traced(self._argument)

    def run(
        self, segments: Segments, chosen: Array | slice, bind: Callable[[Segments], Value]
    ) -> Iterator[Piece]:
        """`bind` makes the function's argument."""
        waiting = [chosen]
        splits_left = 16 + len(segments.begins[chosen]) // 8
        while waiting:
            numbers = waiting.pop()
            argument = bind(segments[numbers])
            with _quietly():
                try:
                    result = _Walk({self._argument: argument}).value(self._result)
                    result = result.record() if isinstance(result, selection.Row) else result
                except Split as split:
                    self.packs |= isinstance(split, Crowded)
                    splits_left -= 0 if isinstance(split, Crowded) else len(split.parts) - 1
                    if splits_left < 0:
                        decline(Kind.FUNCTION, "a function that treats most groups differently")
                    if isinstance(numbers, slice):
                        numbers = np.arange(numbers.start, numbers.stop)
                    waiting += [numbers[part] for part in split.parts]
                    continue
            yield Piece(numbers, argument, result)

    def call(self, argument: object) -> Any:
        """Calls the function itself, once a run has shown that it is pure for this argument."""
        function, args, kwargs = self.callback
        with _quietly():
            return function(argument, *args, **kwargs)

    def confirm(self, argument: object, agrees: Callable[[Any], bool]) -> None:
        if isinstance(self.callback.function, Node):
            return  # The function around it is confirmed.
        with _quietly():
            if not agrees(self.call(argument)):
                decline(Kind.FUNCTION, "a function whose compiled result differs from its own")


@contextmanager
def _quietly() -> Iterator[None]:
    """Declines on an error or a warning, however NumPy is set to report it."""
    modes: dict[str, Any] = {k: "raise" for k, mode in np.geterr().items() if mode != "ignore"}
    with quiet_stock(), np.errstate(**modes):
        yield


class _Walk:
    def __init__(self, known: dict[Node, Value]) -> None:
        self._known = known

    def value(self, node: Node) -> Value:
        if node not in self._known:
            self._known[node] = self._compute(node)
        return self._known[node]

    def _compute(self, node: Node) -> Value:
        value = self.value
        match node:
            case graph.Constant(constant):
                return constant
            case graph.Closure():
                return node
            case graph.Attribute(owner, name):
                return _attribute(value(owner), name)
            case graph.Item(owner, key):
                return _item(value(owner), value(key))
            case graph.Call(function, arguments, keywords):
                callee, args = value(function), [value(one) for one in arguments]
                return _call(callee, args, {name: value(one) for name, one in keywords.items()})
            case graph.Unary("not", operand):
                return not truth(value(operand))
            case graph.Unary(symbol, operand):
                return operators.unary(symbol, value(operand))
            case graph.Binary(symbol, left, right):
                return _binary(symbol, value(left), value(right))
            case graph.Choice(condition, then, otherwise):
                return value(then if truth(value(condition)) else otherwise)
            case graph.After(first, then):
                value(first)
                return value(then)
            case graph.Display(kind, items) if kind != "set":
                return _display(kind, [value(one) for one in items])
        if not isinstance(node, graph.Raise):
            decline(
                Kind.FUNCTION,
                "a function that makes text, a set or a generator, or uses an outer group",
            )
        raise RuntimeError


def _attribute(owner: Value, name: str) -> Value:
    if isinstance(owner, moving.Moving) and name == "apply" and owner.shape != "ewm":
        require_stock(type(owner.window), name)
        return Method(name, partial(_apply_within, owner))
    if owner is pd.Series and inspect.isroutine(method := getattr(owner, name)):
        return method
    return methods.attribute(owner, name)


def _item(owner: Value, key: Value) -> Value:
    if isinstance(owner, Vector | Frame | selection.Indexer | selection.Index | selection.Row):
        return selection.item(owner, key)
    if isinstance(owner, Listed):
        return listing.apply(operator.itemgetter(integer(key)), owner)
    is_looked_up = type(owner) is dict and all(map(is_plain, owner)) and is_plain(key)
    if not is_looked_up and not (type(owner) in (tuple, list) and type(key) is int):
        decline(Kind.FUNCTION, "an item of an object that is not a group, a list or a dict")
    return owner[key]


def _call(callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    name, run = (
        (callee.name, callee.run)
        if isinstance(callee, Method)
        else (functions.name_of(callee), functions.compiled(callee))
    )
    try:
        return run(*args, **kwargs)
    except TypeError:
        decline(Kind.FUNCTION, f"{name} with these arguments")


def _binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("is", "is not") and right is None:
        is_none = truth(each(lambda one: one is None, left)) if is_scalar(left) else False
        return is_none == (symbol == "is")
    if symbol in ("in", "not in"):
        return truth(listing.contains(right, left)) == (symbol == "in")
    if symbol.endswith("=") and symbol not in operators.COMPARISONS:
        if not is_scalar(left):
            decline(Kind.FUNCTION, "a function that changes an array in place")
        symbol = symbol[:-1]
    if symbol == "@" and isinstance(left, Vector) and isinstance(right, Vector):
        operators.require_aligned(left, right)
    return functions.dot(left, right) if symbol == "@" else operators.binary(symbol, left, right)


def _display(kind: str, items: list[Value]) -> Value:
    if kind == "dict":
        if not all(map(is_plain, items[::2])):
            decline(Kind.FUNCTION, "a dict whose keys are not constants")
        return dict(zip(items[::2], items[1::2], strict=True))
    return slice(*items) if kind == "slice" else tuple(items) if kind == "tuple" else items


def _apply_within(owner: moving.Moving, func: Value, raw: Value = False) -> Vector:
    return owner.run(windows.run_on_bounds, WindowKernel(Callback(func), raw))


class WindowKernel:
    """Does as stock's `roll_apply`."""

    def __init__(self, callback: Callback, raw: object) -> None:
        if type(raw) is not bool:
            decline(Kind.ARGUMENT, "a raw that is not a bool")
        self._plan, self._raw, self._is_confirmed = Plan(callback), raw, False

    def __call__(self, values: Array, begins: Array, ends: Array, fewest: int) -> Array:
        stride = 1 + len(begins) // 1000
        length = int((ends[::stride] - begins[::stride]).mean())
        results = np.empty(len(begins))
        for batch in self._batches(0, len(results), length):
            low, high = begins[batch.start], ends[batch.stop - 1]  # Neither bound ever falls.
            within = Segments(begins[batch] - low, ends[batch] - low)
            self._fill(results[batch], values[low:high], within, fewest)
        return results

    def slide(self, values: Array, *, behind: int, ahead: int, fewest: int) -> Array:
        """Windows of one length. Away from the ends, every batch of them lies alike."""
        size, length = len(values), behind + ahead + 1
        results, within = np.empty(size), Segments(*np.empty((2, 0), np.int64))
        first, last = behind, size - max(ahead, 0)
        for batch in self._batches(first, last, length):
            if len(within) != (count := batch.stop - batch.start):
                within = Segments(np.arange(count), np.arange(length, length + count))
            reach = values[batch.start - behind : batch.stop + ahead]
            self._fill(results[batch], reach, within, fewest)
        for rows in filter(len, (np.arange(first), np.arange(last, size))):
            begins, ends = np.maximum(rows - behind, 0), np.minimum(rows + ahead + 1, size)
            results[rows] = self(values, begins, ends, fewest)
        return results

    def _batches(self, start: int, stop: int, length: int) -> Iterator[slice]:
        if length > _LONGEST_WINDOW[self._raw]:
            decline(Kind.SIZE, "a function of long windows")
        while start < stop:
            count = 1 + layout.BATCH // (length + 2) if self._plan.packs else _WINDOWS_AT_ONCE
            yield slice(start, start := min(start + count, stop))

    def _fill(self, out: Array, values: Array, windows: Segments, fewest: int) -> None:
        def bind(part: Segments) -> Vector:
            vector = Vector(values, part, None if self._raw else Labels())
            vector.may_be_strided = not self._raw
            return vector

        is_full = bind(windows).counts >= fewest
        full: Array | slice = slice(0, len(out))
        if not is_full.all():
            out[:], full = np.nan, np.flatnonzero(is_full)
        for piece in self._plan.run(windows, full, bind) if is_full.any() else ():
            if not is_scalar(piece.result) or kind_of(piece.result) not in "bif":
                decline(Kind.FUNCTION, "a function of a window that does not give a number")
            out[piece.numbers] = getattr(piece.result, "values", piece.result)
            if not self._is_confirmed:
                self._confirm(piece.argument, out[piece.numbers][0])

    def _confirm(self, windows: Vector, first: np.float64) -> None:
        sample = windows.values[windows.segments.begins[0] : windows.segments.ends[0]].copy()
        argument = sample if self._raw else pd.Series(sample)
        self._plan.confirm(argument, lambda actual: np.float64(actual).tobytes() == first.tobytes())
        self._is_confirmed = True
