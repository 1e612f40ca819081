"""What a function object holds: its variables from outside, and how a call fills its parameters."""

import sys
from collections.abc import Mapping, Sequence
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

from towpath.rules.callbacks.expressions import Closure, Constant, Display, Node
from towpath.rules.rule import Kind, decline


def is_followed(function: object) -> TypeGuard[FunctionType]:
    """Whether it is the program's own, or one in which pandas has wrapped such a function."""
    if type(function) is not FunctionType:
        return False
    module = str(function.__globals__.get("__name__"))
    if module.startswith("pandas.core."):
        return "<locals>" in function.__code__.co_qualname
    package = module.partition(".")[0]
    is_library = package in ("numpy", "pandas") or package in sys.stdlib_module_names
    return not is_library or module.startswith("pandas.tests.")


def namespace_of(function: FunctionType) -> dict[str, Any]:
    """Its globals, if finding a name there runs no code and falls back on their builtins."""
    namespace = function.__globals__
    builtins = getattr(function, "__builtins__")  # noqa: B009  mypy's cache drops this name.
    if type(namespace) is not dict or _builtins_of(namespace) is not builtins:
        decline(Kind.FUNCTION, "a function with unusual globals")
    return namespace


def find_global(namespace: dict[str, Any], name: str) -> Any:
    scope = namespace if name in namespace else _builtins_of(namespace)
    if type(scope) is not dict or name not in scope:
        decline(Kind.FUNCTION, "a name that is not defined")
    return scope[name]


def _builtins_of(namespace: dict[str, Any]) -> Any:
    builtins = namespace.get("__builtins__")
    return vars(builtins) if type(builtins) is ModuleType else builtins


def find_in_module(module: ModuleType, name: str) -> Any:
    """A module's own `__getattr__` may import or warn, so it is not asked."""
    if name not in vars(module):
        decline(Kind.FUNCTION, "a name that is not defined")
    return vars(module)[name]


def cells_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    try:
        return {name: cell.cell_contents for name, cell in cells}
    except ValueError:
        decline(Kind.FUNCTION, "a name that is not defined")


def closure_of(function: FunctionType) -> Closure:
    cells = {name: Constant(value) for name, value in cells_of(function).items()}
    defaults = tuple(map(Constant, function.__defaults__ or ()))
    return Closure(function.__code__, namespace_of(function), cells, defaults)


def bind(
    code: CodeType,
    defaults: Mapping[str, Node],
    arguments: Sequence[Node],
    keywords: Mapping[str, Node],
) -> dict[str, Node]:
    """Each parameter's value."""
    positional, count = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    names, collectors = code.co_varnames[:count], iter(code.co_varnames[count:])
    given = dict(zip(names[:positional], arguments, strict=False))
    named = {
        key: value for key, value in keywords.items() if key in names[code.co_posonlyargcount :]
    }
    spare_arguments = tuple(arguments[positional:])
    spare_keywords = [(key, value) for key, value in keywords.items() if key not in named]
    bound = {**defaults, **given, **named}
    if (
        len(bound) < count
        or given.keys() & named.keys()
        or (spare_arguments and not code.co_flags & CO_VARARGS)
        or (spare_keywords and not code.co_flags & CO_VARKEYWORDS)
    ):
        decline(Kind.ARGUMENT, "arguments that do not fit the function")
    if code.co_flags & CO_VARARGS:
        bound[next(collectors)] = Display("tuple", spare_arguments)
    if code.co_flags & CO_VARKEYWORDS:
        items = tuple(node for key, value in spare_keywords for node in (Constant(key), value))
        bound[next(collectors)] = Display("dict", items)
    return bound
