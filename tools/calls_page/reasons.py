"""Finds the reasons that a rule can give, by following the names in its code."""

import ast
import functools
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from towpath.rules.callbacks.segments.caching import cached_property
from towpath.rules.rule import Rule

# They are part of every rule, and the page describes them in words.
_PLUMBING = ("towpath.rules.rule", "towpath.rules.tally", "towpath.compat.declines")


def reasons_by_module(rule: Rule) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for function in _reachable(rule.run):
        lines = {line for code in _codes(function.__code__) for *_, line in code.co_lines()}
        for line, reason in _reasons_in(function.__module__):
            if line in lines:
                found.setdefault(function.__module__, set()).add(reason)
    return found


def home_of(rule: Rule) -> str:
    """The module that holds the rule's own code, behind any wrapper that registered it."""
    wrapped = [cell.cell_contents for cell in rule.run.__closure__ or ()]
    return next((each for each in wrapped if _is_ours(each)), rule.run).__module__


def _is_ours(thing: object) -> bool:
    is_code = isinstance(thing, FunctionType | type | ModuleType)
    module = getattr(thing, "__name__" if isinstance(thing, ModuleType) else "__module__", "")
    return (
        is_code
        and module.startswith(("towpath.rules", "towpath.compat"))
        and module not in _PLUMBING
    )


def _reachable(start: Any) -> Iterator[FunctionType]:
    waiting, seen = [start], {}
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen:
            continue
        seen[id(thing)] = thing
        if isinstance(thing, dict | tuple | list):
            waiting += thing.values() if isinstance(thing, dict) else thing
        elif isinstance(thing, functools.partial):
            waiting += [thing.func, thing.args, thing.keywords]
        elif isinstance(thing, property | cached_property):
            waiting.append(thing.fget if isinstance(thing, property) else thing.func)
        elif inspect.isroutine(thing) and hasattr(thing, "__wrapped__"):
            waiting.append(thing.__wrapped__)
        elif isinstance(thing, type) and _is_ours(thing):
            waiting += [*vars(thing).values(), *thing.__bases__]
        elif isinstance(thing, FunctionType) and _is_ours(thing):
            yield thing
            waiting += _named_by(thing)


def _named_by(function: FunctionType) -> Iterator[object]:
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    names = {name for code in _codes(function.__code__) for name in code.co_names}
    for thing in (function.__globals__[name] for name in names & function.__globals__.keys()):
        if isinstance(thing, ModuleType) and _is_ours(thing):
            yield from (vars(thing)[name] for name in names & vars(thing).keys())
        yield thing


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


@functools.cache
def _reasons_in(module: str) -> list[tuple[int, str]]:
    return [
        (node.lineno, text)
        for node in ast.walk(ast.parse(inspect.getsource(sys.modules[module])))
        if isinstance(node, ast.Call) and node.args
        if ast.unparse(node.func) in ("decline", "Declined")
        for text in _texts(node.args[-1])
    ]


def _texts(node: ast.expr) -> list[str]:
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(parts):
            return ["".join((_texts(part) or ["…"])[0] for part in parts)]
        case ast.IfExp(_, body, otherwise):
            return _texts(body) + _texts(otherwise)
    return []
