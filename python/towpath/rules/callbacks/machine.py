"""The stack and variables of a function that is being traced, and what each step does to them."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from towpath.rules.callbacks import functions
from towpath.rules.callbacks.branches import operands
from towpath.rules.callbacks.bytecode import Step
from towpath.rules.callbacks.expressions import (
    Attribute,
    Binary,
    Call,
    Closure,
    Constant,
    Display,
    Format,
    Item,
    Join,
    Node,
    Unary,
)
from towpath.rules.rule import Kind, decline

MAX_LOOP = 64

Caller = Callable[[Node, Sequence[Node], Mapping[str, Node]], Node]


class Loop(Node):
    """An iterator, and what it has left."""

    items: tuple[Node, ...]


class Generator(Node):
    body: Node


class Yield(Node):
    value: Node
    rest: Node


class _Converted(Node):
    """A field of an f-string, between its conversion and its formatting."""

    value: Node
    conversion: str


_NULL = Constant(None)


class Machine:
    """A step that does not jump is the method of its name, after an underscore.

    Attributes:
        computed: Each node that this stretch of the path has evaluated.
        shared: Nodes that something else may hold, so that a change to one would be missed.
    """

    def __init__(self, function: Closure, call: Caller, variables: dict[str, Node]) -> None:
        self.function = function
        self.call = call
        self.variables = variables
        self.stack: list[Node] = []
        self.computed: list[Node] = []
        self.shared = set(variables.values())
        self.captured = set(function.cells)

    def fork(self) -> "Machine":
        other = copy.copy(self)
        other.variables, other.stack, other.computed = dict(self.variables), list(self.stack), []
        return other

    def slots(self) -> dict[str | int, Node]:
        return dict([*self.variables.items(), *enumerate(self.stack)])

    def restore(self, slots: Mapping[str | int, Node]) -> None:
        self.variables = {name: node for name, node in slots.items() if isinstance(name, str)}
        self.stack = [node for name, node in slots.items() if isinstance(name, int)]

    def execute(self, step: Step) -> None:
        if step.name == "comprehend":
            decline(Kind.FUNCTION, "a comprehension")
        if step.name in ("unknown", "handle"):
            decline(Kind.FUNCTION, "a statement that may have side effects")
        getattr(self, f"_{step.name}")(step.argument)

    def pop(self) -> Node:
        return self.stack.pop()

    def next(self, depth: int) -> bool:
        """Pushes an iterator's next item, or drops the iterator and returns False."""
        loop = self.stack[-depth]
        if not isinstance(loop, Loop):
            decline(Kind.FUNCTION, "a loop whose length is not known")
        if not loop.items:
            del self.stack[-depth]
            return False
        self.stack[-depth] = Loop(loop.items[1:])
        self.stack.append(loop.items[0])
        return True

    def _take(self, count: int) -> tuple[Node, ...]:
        return tuple(reversed([self.pop() for _ in range(count)]))

    def _compute(self, node: Node) -> None:
        self.stack.append(node)
        self.shared.update(operands(node))
        if not isinstance(node, Constant | Closure | Display | Generator):
            self.computed.append(node)

    # ---- The stack and variables

    def _null(self, _: None) -> None:
        self.stack.append(_NULL)

    def _constant(self, value: Any) -> None:
        if type(value) is slice:
            self._compute(
                Display("slice", tuple(map(Constant, (value.start, value.stop, value.step))))
            )
        else:
            self.stack.append(Constant(value))

    def _pop(self, _: None) -> None:
        self.pop()

    def _copy(self, depth: int) -> None:
        self.stack.append(self.stack[-depth])

    def _swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    def _load(self, name: str) -> None:
        self.stack.append(
            self.variables.get(name) or decline(Kind.FUNCTION, "a variable that may not be set")
        )

    def _cell(self, _: str) -> None:
        self.stack.append(_NULL)

    def _store(self, name: str) -> None:
        if name in self.captured:
            decline(Kind.FUNCTION, "an assignment to a variable that two functions share")
        self.variables[name] = self.pop()

    def _delete(self, name: str) -> None:
        self._load(name)
        self.pop()
        del self.variables[name]

    def _global(self, name: str) -> None:
        self.stack.append(Constant(functions.find_global(self.function.namespace, name)))

    # ---- Operators

    def _attribute(self, name: str) -> None:
        match self.pop():
            case Constant(module) if type(module) is ModuleType:
                self.stack.append(Constant(functions.find_in_module(module, name)))
            case owner:
                self._compute(Attribute(owner, name))

    def _item(self, _: None) -> None:
        self._compute(Item(*self._take(2)))

    def _unary(self, operator: Any) -> None:
        self._compute(Unary(operator, self.pop()))

    def _binary(self, operator: str) -> None:
        match self._take(2):
            case Constant(left), Constant(right) if operator in ("is", "is not"):
                self.stack.append(Constant((left is right) == (operator == "is")))
            case left, right:
                self._compute(Binary(operator, left, right))

    def _convert(self, argument: tuple[str, int]) -> None:
        conversion, depth = argument
        self.stack[-depth] = _Converted(self.stack[-depth], conversion)

    def _format(self, _: None) -> None:
        match self._take(2):
            case _Converted(value, conversion), specification:
                self._compute(Format(value, conversion, specification))
            case value, specification:
                self._compute(Format(value, "", specification))

    def _join(self, count: int) -> None:
        self._compute(Join(self._take(count)))

    # ---- Collections

    def _display(self, argument: tuple[Any, int]) -> None:
        kind, count = argument
        self._compute(Display(kind, self._take(count)))

    def _dict_of_keys(self, count: int) -> None:
        keys = _items_of(self.pop())
        pairs = zip(keys, self._take(count), strict=True)
        self._compute(Display("dict", tuple(node for pair in pairs for node in pair)))

    def _to_tuple(self, _: None) -> None:
        self._compute(Display("tuple", _items_of(self.pop())))

    def _extend(self, depth: int) -> None:
        more, display = self.pop(), self.stack[-depth]
        if not isinstance(display, Display):
            decline(Kind.FUNCTION, "a comprehension")
        items = _pairs_of(more) if display.kind == "dict" else _items_of(more, MAX_LOOP**2)
        self.stack[-depth] = Display(display.kind, display.items + items)

    def _store_item(self, _: None) -> None:
        value, owner, key = self._take(3)
        if not isinstance(owner, Display) or owner.kind != "dict" or owner in self.shared:
            decline(Kind.FUNCTION, "a statement that may have side effects")
        changed = Display("dict", (*owner.items, key, value))
        if len(_named(changed)) * 2 < len(changed.items):
            decline(Kind.FUNCTION, "a key that is set twice")
        self.shared.add(value)
        self.restore({k: changed if node is owner else node for k, node in self.slots().items()})

    def _unpack(self, count: int) -> None:
        items = _items_of(self.pop())
        if len(items) != count:
            decline(Kind.ARGUMENT, "arguments that do not fit the function")
        self.stack += reversed(items)

    def _iterate(self, _: None) -> None:
        self.stack.append(Loop(_items_of(source := self.pop())))
        if isinstance(source, Call):  # Only a dict's `items`, which cannot fail.
            self.computed[:] = [n for n in self.computed if n not in (source, source.function)]

    # ---- Functions

    def _call(self, count: int) -> None:
        names = vars(self.pop())["value"]
        function, *arguments = (node for node in self._take(count + 2) if node is not _NULL)
        positional = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[positional:], strict=True))
        self._invoke(function, arguments[:positional], keywords)

    def _call_spread(self, _: None) -> None:
        function, arguments, *named = (node for node in self._take(4) if node is not _NULL)
        keywords = _named(named[0]) if named else {}
        if named and len(keywords) * 2 < len(_pairs_of(named[0])):
            decline(Kind.FUNCTION, "a key that is set twice")
        self._invoke(function, _items_of(arguments), keywords)

    def _invoke(self, function: Node, arguments: Sequence[Node], named: Mapping[str, Node]) -> None:
        self.shared.update(arguments, named.values())
        self._compute(self.call(function, arguments, named))

    def _function(self, _: None) -> None:
        code = vars(self.pop())["value"]
        self.captured.update(code.co_freevars)
        for name in code.co_freevars:
            self._load(name)
        cells = dict(zip(code.co_freevars, self._take(len(code.co_freevars)), strict=True))
        self.shared.update(cells.values())
        self.stack.append(Closure(code, self.function.namespace, cells, ()))

    def _function_part(self, part: str) -> None:
        value, function = self._take(2)
        if part == "named" or not isinstance(function, Closure):
            decline(Kind.FUNCTION, "an inner function with named defaults")
        self.stack.append(
            replace(function, defaults=_items_of(value)) if part == "defaults" else function
        )


def _items_of(node: Node, most: int = MAX_LOOP) -> tuple[Node, ...]:
    match node:
        case Display("tuple" | "list", items) | Loop(items):
            return items
        case Constant(value) if type(value) in (tuple, list, range, str, dict, set, frozenset):
            if len(value[: most + 1] if type(value) is range else value) <= most:
                return tuple(map(Constant, value))
        case Call(Attribute(Constant(value), "items"), (), named) if type(value) is dict:
            if len(value) <= most and not named:
                return tuple(map(Constant, value.items()))
    return decline(Kind.FUNCTION, "a loop whose length is not known")


def _pairs_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Display("dict", items):
            return items
        case Constant(value) if type(value) is dict and len(value) <= MAX_LOOP:
            return tuple(Constant(each) for pair in value.items() for each in pair)
    return decline(Kind.FUNCTION, "a loop whose length is not known")


def _named(node: Node) -> dict[str, Node]:
    items = _pairs_of(node)
    keys = [key.value if isinstance(key, Constant) else None for key in items[::2]]
    if any(type(key) is not str for key in keys):
        decline(Kind.FUNCTION, "a key that is not constant text")
    return dict(zip(map(str, keys), items[1::2], strict=True))
