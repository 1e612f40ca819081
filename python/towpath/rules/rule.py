"""The API that rules are written in: `replaces`, `decline` and `pass_on`."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any, NoReturn, TypeVar

from towpath._engine import Declined
from towpath.compat.declines import Kind as Kind
from towpath.compat.declines import decline as decline

# Below these, a rule's own overhead outweighs its gain. Copying gains the least for each row.
MIN_ROWS = 50_000
MIN_ROWS_TO_COPY = 100_000

Binder = Callable[[tuple[Any, ...], Mapping[str, Any]], dict[str, Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

_override: int | None = None


def pass_on() -> NoReturn:
    """Lets stock run without a record, where it only hands the work to another hooked function."""
    raise Declined


def override_thresholds(min_rows: int | None) -> None:
    global _override
    _override = min_rows


def threshold(default: int) -> int:
    """The size from which a way of computing is tried, unless the user has set one for all."""
    return default if _override is None else _override


@dataclass(frozen=True)
class Rule:
    target: str
    run: Callable[..., Any]
    rows: tuple[str, ...]
    size: Callable[[Any], int | None] | None
    without: tuple[str, ...]
    min_rows: int
    counted: bool
    check: Callable[..., Any] | None = None
    name: str = ""

    @property
    def step(self) -> str:
        """As `stats()` lists it."""
        return self.name or self.target.partition(":")[2]

    @property
    def is_for_numpy(self) -> bool:
        return self.target.startswith("numpy")

    @property
    def is_variadic(self) -> bool:
        """Whether it takes `*args` and `**kwargs`, and so every call as it is made."""
        return bool(self.run.__code__.co_flags & inspect.CO_VARARGS)

    def fits(self, stock: Signature) -> bool:
        """Whether stock has the parameters, and the defaults, that the rule was written for."""
        if self.is_variadic:
            ours, theirs = (
                [(p.name, p.kind, p.default) for p in signature.parameters.values()]
                for signature in (inspect.signature(self.run), stock)
            )
            return ours == theirs
        named = [p for p in stock.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
        takes_more = len(named) < len(stock.parameters)
        expected = [
            (p.name, p.default)
            for p in inspect.signature(self.run).parameters.values()
            if p.name in stock.parameters or not (takes_more and p.kind is Parameter.KEYWORD_ONLY)
        ]
        found = [(p.name, p.default) for p in named if p.name not in self.without]
        return found == expected and set(self.without) <= stock.parameters.keys()

    def paths(self, stock: Signature) -> tuple[tuple[object, ...], ...]:
        """`rows` as the dispatcher reads it: "keys[0].size" is (position, "keys", 0, "size")."""
        positional = [n for n, p in stock.parameters.items() if p.kind is not p.KEYWORD_ONLY]
        paths = []
        for expression in self.rows:
            name, *steps = re.findall(r"\w+", expression)
            position = positional.index(name) if name in positional else -1
            path = (position, name, *(int(s) if s.isdigit() else s for s in steps))
            paths.append((*path, self.size) if self.size else path)
        return tuple(paths)

    def binder(self, stock: Signature) -> Binder:
        """Makes a function that names a call's arguments, and declines any that the rule lacks."""
        positional = [n for n, p in stock.parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
        defaults = {name: stock.parameters[name].default for name in self.without}
        accepted = frozenset(inspect.signature(self.run).parameters)

        def bind(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
            arguments = dict(zip(positional, args, strict=False), **kwargs)
            if len(arguments) != len(args) + len(kwargs):
                decline(Kind.ARGUMENT, "arguments that do not fit")
            for name in arguments.keys() - accepted:
                if name not in defaults or arguments.pop(name) is not defaults[name]:
                    decline(Kind.ARGUMENT, "the argument " + name)  # Formatting may run its code.
            return arguments

        return bind


REGISTERED: list[Rule] = []


def replaces(
    target: str,
    *,
    rows: str | tuple[str, ...],
    size: Callable[[Any], int | None] | None = None,
    without: tuple[str, ...] = (),
    min_rows: int = MIN_ROWS,
    counted: bool = True,
    check: Callable[..., Any] | None = None,
    name: str = "",
) -> Callable[[Function], Function]:
    """Registers a fast path for a function, method or property of pandas or NumPy.

    The rule has stock's parameters and defaults, or it is not hooked. Where versions of pandas
    differ, give the same target a rule for each. A rule that takes `*args` leaves none out.
    One that returns NotImplemented has done its part, and stock then finishes the call.

    Args:
        target: "module:qualified.name".
        rows: How to reach the input's size from an argument, by attributes and item numbers, as in
            "keys[0]". It ends at an int or at something with a length. Of several, the largest
            counts.
        size: Measures what `rows` ends at, if that has no length. Every call pays for it.
        without: Stock's parameters that the rule leaves out. A call that sets one declines. If
            stock takes `**kwargs`, the rule lists those that it knows as keyword-only.
        min_rows: The size from which the rule is tried.
        counted: False for plumbing, whose calls `stats()` should not list.
        check: What `--check` runs, if it is not enough to call stock again and compare the results.
            See `checking`.
        name: What `stats()` calls the step, if not by the target's own name.
    """

    def register(run: Function) -> Function:
        sizes = (rows,) if isinstance(rows, str) else rows
        REGISTERED.append(Rule(target, run, sizes, size, without, min_rows, counted, check, name))
        return run

    return register
