"""What a function computes, as a graph that is the same on every version of Python.

Nodes compare by identity. One that is used twice stands for a value that was computed once.
Operands are evaluated in the order of their fields. Nothing here says that a node is pure: whoever
compiles a graph accepts only the constants, attributes and calls that it knows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal, dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True)
class Node:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)


class Argument(Node):
    """An input. Whoever traces a function makes these, or any other node, for its parameters."""

    name: str


class Constant(Node):
    """A literal, or the present value of a global, a builtin, a cell or a module's attribute."""

    value: Any


class Attribute(Node):
    owner: Node
    name: str


class Item(Node):
    """`owner[key]`. A slice is a `Display`."""

    owner: Node
    key: Node


class Call(Node):
    """A method's function is an `Attribute`. Calls of the program's own functions are inlined."""

    function: Node
    arguments: tuple[Node, ...]
    keywords: Mapping[str, Node]


class Unary(Node):
    operator: Literal["-", "+", "~", "not"]
    operand: Node


class Binary(Node):
    """`operator` is as Python spells it: "+", "//", "<=", "in", "not in", "is", "is not".

    That of an augmented assignment keeps its sign, as in "+=", since it changes a mutable `left`.
    """

    operator: str
    left: Node
    right: Node


class Choice(Node):
    """Evaluates one side only, by the truth of `condition`. `a or b` is `Choice(a, a, b)`."""

    condition: Node
    then: Node
    otherwise: Node


class After(Node):
    """Evaluates `first`, which may raise or warn though nothing uses it, and gives `then`."""

    first: Node
    then: Node


class Display(Node):
    """A dict's items are its keys and values by turns. A slice has three."""

    kind: Literal["tuple", "list", "set", "dict", "slice"]
    items: tuple[Node, ...]


class Format(Node):
    """One field of an f-string. `conversion` is "", "s", "r" or "a"."""

    value: Node
    conversion: str
    specification: Node


class Join(Node):
    """An f-string of several parts, each of them text."""

    parts: tuple[Node, ...]


class Closure(Node):
    """A function that the traced one defines. `trace` takes it as it takes a real function."""

    code: CodeType
    namespace: dict[str, Any]
    cells: Mapping[str, Node]
    defaults: tuple[Node, ...]


class Raise(Node):
    """A path on which the function raises. A plan that gets here is thrown away."""
