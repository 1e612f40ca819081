"""Puts dispatchers in the place of pandas' and NumPy's functions, and takes them out again."""

import functools
import inspect
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from towpath._engine import Dispatcher
from towpath.rules import tally
from towpath.rules.attempts import make_attempt
from towpath.rules.rule import Rule, override_thresholds, threshold


@dataclass
class _Hook:
    rule: Rule
    owner: object  # A module or a class.
    name: str
    original: object  # Stock's function, or the property around it.
    replacement: object  # The original, if the dispatcher goes beneath it.
    dispatcher: Dispatcher


# Hooks are made once, so that one which a program still holds works after a second install.
_hooks: dict[str, _Hook] = {}


def place_all(rules: Iterable[Rule], min_rows: int | None) -> None:
    for rule in rules:
        if rule.target not in _hooks and (hook := _make_hook(rule)):
            _hooks[rule.target] = hook
    override_thresholds(min_rows)
    for hook in _hooks.values():
        hook.dispatcher.min_rows = threshold(hook.rule.min_rows)
    _swap([(hook, hook.original, hook.replacement) for hook in _hooks.values()])


def remove_all() -> None:
    for hook in _hooks.values():
        hook.dispatcher.min_rows = sys.maxsize
    _swap([(hook, hook.replacement, hook.original) for hook in _hooks.values()])


def placed_rules() -> list[Rule]:
    return [hook.rule for hook in _hooks.values()]


def _swap(changes: list[tuple[_Hook, object, object]]) -> None:
    """Leaves alone whatever the program has patched since."""
    functions = {}
    for hook, old, new in changes:
        if old is new:
            hook.dispatcher.go_beneath(hook.dispatcher.min_rows != sys.maxsize)
        elif isinstance(hook.owner, ModuleType) and not hook.rule.is_for_numpy:
            functions[id(old)] = new
        elif vars(hook.owner).get(hook.name) is old:
            setattr(hook.owner, hook.name, new)
    # Other modules of pandas import these functions by name.
    for module_name, module in list(sys.modules.items()):
        if module_name.partition(".")[0] == "pandas" and isinstance(module, ModuleType):
            namespace = vars(module)
            if functions.keys().isdisjoint(map(id, list(namespace.values()))):
                continue
            for name in [name for name, value in list(namespace.items()) if id(value) in functions]:
                namespace[name] = functions[id(namespace[name])]


def _make_hook(rule: Rule) -> _Hook | None:
    """None if this version has no such function, or the program has replaced it."""
    module_name, _, qualified_name = rule.target.partition(":")
    *classes, name = qualified_name.split(".")
    owner: Any = sys.modules.get(module_name)
    for class_name in classes:
        owner = getattr(owner, class_name, None)
    original: Any = getattr(owner, "__dict__", {}).get(name)
    stock = getattr(original, "fget", original)
    signature = _signature_of(rule, stock)
    if signature is None or not rule.fits(signature):
        return None

    attempt = make_attempt(rule, stock, signature, rule.step)
    dispatcher = Dispatcher(stock, attempt, rule.paths(signature))
    functools.update_wrapper(dispatcher, stock)
    dispatcher.counts_items = rule.is_for_numpy
    if rule.counted:
        tally.watch_small_calls(rule.step, dispatcher)
    if module_name == "numpy":  # Numba and `__array_function__` know it by its identity.
        return _Hook(rule, owner, name, original, original, dispatcher)
    # A property, cached or not, is made again around the dispatcher.
    replacement = dispatcher if original is stock else type(original)(dispatcher)
    return _Hook(rule, owner, name, original, replacement, dispatcher)


def _signature_of(rule: Rule, stock: Any) -> inspect.Signature | None:
    """None unless it is the library's own."""
    if rule.target.startswith("numpy:"):
        is_own = type(stock).__name__ == "_ArrayFunctionDispatcher"
    elif isinstance(stock, BuiltinFunctionType):  # A ufunc's `reduce`, which need have none.
        return inspect.signature(rule.run) if stock.__qualname__ == "ufunc.reduce" else None
    else:
        is_in_library = tally.is_in_numpy if rule.is_for_numpy else tally.is_in_pandas
        is_own = isinstance(stock, FunctionType) and is_in_library(stock.__globals__)
    return inspect.signature(stock) if is_own else None
