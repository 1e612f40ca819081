"""Whether calling a function less often, on immutable values, could go unnoticed.

Everything that the function can reach is checked against lists of what is allowed, without regard
to the order of its steps. It may read the program's lists, dicts and arrays, or change its own,
but not both, since then nothing tells the two apart.
"""

import functools
import itertools
from collections.abc import Collection
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    ModuleType,
    NoneType,
)
from typing import Any

import numpy as np
import pandas as pd

from towpath.rules.callbacks import bytecode, functions, harmless
from towpath.rules.callbacks.bytecode import Step
from towpath.rules.callbacks.harmless import ARRAYS, CLASSES, COLLECTIONS, IMMUTABLE, INERT, MUTABLE
from towpath.rules.rule import Kind, decline

# Objects that are the same object whenever they are equal.
_SINGLETONS = [None, True, False, ..., np.nan, pd.NA, pd.NaT, *CLASSES]
_IN_PLACE = {"+=": "__iadd__", "-=": "__isub__", "*=": "__imul__"}
_IN_PLACE |= {"&=": "__iand__", "|=": "__ior__", "^=": "__ixor__"}
_CALL_WITHOUT_ARGUMENTS = (Step("null"), Step("constant", ()), Step("call", 0))

# In what it costs to look at one item of a collection.
_COST_OF_COLLECTION = 5
_FREE = 20_000


def is_immutable(value: object) -> bool:
    """Whether rows may share it."""
    if type(value) in (tuple, frozenset):
        return all(map(is_immutable, value))  # type: ignore[call-overload]
    return type(value) in IMMUTABLE


def require_pure(
    function: object,
    *arguments: object,
    fields: Collection[object] = (),
    most_items: int = 0,
) -> None:
    """Declines unless it is pure, given a scalar or a row with `fields`, and then `arguments`.

    `most_items` says how many items of the program's collections are worth looking at.
    """
    bytecode.require_unwatched()
    check = _Check(fields, _FREE + most_items)
    try:
        for value in (function, *arguments):
            check.value(value)
    except RecursionError:
        decline(Kind.FUNCTION, "a function that recurses or nests deeply")
    if check.held & check.changed:
        decline(Kind.FUNCTION, "a function that may change a list, dict, set or array")


class _Check:
    def __init__(self, fields: Collection[object], budget: int) -> None:
        self.fields, self.budget = fields, budget
        self.seen: dict[int, object] = {}
        self.held: set[type] = set()  # The kinds of mutable object that outlive a call.
        self.changed: set[type] = set()  # Those that a step may change.

    def value(self, value: Any) -> None:
        kind = type(value)
        if kind is str and value in ("now", "today"):
            decline(Kind.FUNCTION, "a function that may read the clock")
        if kind in IMMUTABLE or kind in INERT or id(value) in self.seen:
            return
        self.seen[id(value)] = value
        if kind in COLLECTIONS:
            self._collections([value])
        elif kind in ARRAYS and harmless.holds_scalars(value):
            self.held |= ARRAYS  # Each leads to the others.
        elif kind is slice:
            self._values([value.start, value.stop, value.step])
        elif kind is functools.partial:
            self._values([value.func, *value.args, *value.keywords.values(), *vars(value).values()])
        elif functions.is_followed(value):
            self._values([*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()])
            self._values(vars(value).values())
            cells = functions.cells_of(value)
            self._code(value.__code__, functions.namespace_of(value), cells)
        elif kind is MethodDescriptorType:
            self._method(value.__objclass__, value.__name__)
        elif kind is BuiltinFunctionType and type(value.__self__) not in (ModuleType, NoneType):
            self._method(value.__self__, value.__name__)
        elif harmless.is_numpy_function(value):
            self.changed |= ARRAYS
        elif not harmless.is_function(value):
            decline(Kind.FUNCTION, f"a function that uses {_name_of(value)}")

    def _values(self, values: Collection[object]) -> None:
        for each in values:
            self.value(each)

    def _collections(self, collections: list[Any]) -> None:
        """A whole level of nested ones at a time, since there may be many."""
        self.held |= set(map(type, collections)) & MUTABLE
        parts = [*collections, *(each.values() for each in collections if isinstance(each, dict))]
        self.budget -= _COST_OF_COLLECTION * len(parts) + sum(map(len, parts))
        if self.budget < 0:
            decline(Kind.FUNCTION, "a function that uses a large collection")
        items = list(itertools.chain.from_iterable(parts))
        kinds = set(map(type, items)) - IMMUTABLE
        if kinds - COLLECTIONS:
            self._values([each for each in items if type(each) not in COLLECTIONS])
        if kinds & COLLECTIONS:
            self._collections([each for each in items if type(each) in COLLECTIONS])

    def _method(self, owner: object, name: str) -> None:
        self.value(owner)
        self._attribute(name)

    def _attribute(self, name: str) -> None:
        if name in harmless.WRITERS:
            self._change(name, MUTABLE)
        elif name.startswith("_") or not (name in harmless.READERS or self._is_field(name)):
            decline(Kind.FUNCTION, f"a function that uses .{name}")
        if name not in harmless.LOOK_UPS and any(hasattr(kind, name) for kind in ARRAYS):
            self.changed |= ARRAYS

    def _change(self, method: str, kinds: set[type]) -> None:
        self.changed |= {kind for kind in kinds if hasattr(kind, method)}

    def _is_field(self, name: str) -> bool:
        """Its owner may be anything else too, so it must not be the name of a method."""
        kinds = (*CLASSES, *INERT, *ARRAYS, np.ufunc)
        return name in self.fields and not any(callable(getattr(k, name, None)) for k in kinds)

    def _code(self, code: CodeType, namespace: dict[str, Any], cells: dict[str, Any]) -> None:
        steps = bytecode.decode(code)
        labels = {step.target for step in steps}
        known: list[Any] = []  # What the last step pushed, if that is known.
        for position, (name, argument, _) in enumerate(steps):
            operand = [] if position in labels else known
            if operand and name == "attribute" and type(operand[0]) is ModuleType:
                known = [functions.find_in_module(operand[0], argument)]
                continue
            self._values(known)
            known = []
            if name == "constant" and type(argument) is CodeType:
                inherited = {key: cells[key] for key in argument.co_freevars if key in cells}
                self._code(argument, namespace, inherited)
            elif name == "constant":
                known = [argument]
            elif name == "global":
                known = [functions.find_global(namespace, argument)]
            elif name == "load" and argument in cells:
                known = [cells[argument]]
            elif name == "attribute" and not _is_reduction(steps[position : position + 4]):
                self._attribute(argument)
            elif name == "binary":
                self._operator(argument, operand)
            elif name == "store_item":
                self._change("__setitem__", MUTABLE | ARRAYS)
            elif name == "unknown" or (name == "store" and argument in cells):
                decline(Kind.FUNCTION, "a statement that may have side effects")

    def _operator(self, symbol: str, right: list[Any]) -> None:
        """`right` has the right operand, if that is known."""
        if symbol in ("is", "is not") and not any(a is b for a in right for b in _SINGLETONS):
            decline(Kind.FUNCTION, "a function that compares identities")
        if symbol.endswith("=") and symbol not in ("==", "!=", "<=", ">="):
            self.changed |= ARRAYS
        is_number = any(type(each) in (int, float) for each in right)
        if symbol in _IN_PLACE and (symbol == "*=" or not is_number):
            self._change(_IN_PLACE[symbol], MUTABLE)


def _is_reduction(steps: tuple[Step, ...]) -> bool:
    return steps[0].argument in harmless.REDUCTIONS and steps[1:] == _CALL_WITHOUT_ARGUMENTS


def _name_of(value: Any) -> str:
    is_named = isinstance(value, type | ModuleType | FunctionType | BuiltinFunctionType)
    return str(value.__name__) if is_named else f"an object of type {type(value).__name__}"
