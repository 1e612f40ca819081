"""Compiles attributes, and calls of the functions and methods that a plan knows."""

import builtins
import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, UnionType
from typing import Any

import numpy as np

from towpath.rules.callbacks import (
    row_collections,
    row_formats,
    row_numbers,
    row_numpy,
    row_operators,
    row_text,
    row_times,
)
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_collections import COLLECTIONS, SCALARS, Items
from towpath.rules.callbacks.row_operators import are_known
from towpath.rules.callbacks.row_program import (
    ERROR,
    Computed,
    Scope,
    Term,
    Value,
    constant_of,
    fold,
    kind_of,
    storage_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

_NONE = Constant(None)
# Here and below, a class is found from an instance, since a program may have rebound its name.
_CONVERTERS = [type(each) for each in (False, 0, 0.0, "")]


@dataclass(frozen=True, eq=False)
class _Method(Computed):
    owner: Term
    name: str


def attribute(name: str, scope: Scope, owner: Term) -> Term:
    kind = kind_of(owner)
    if kind not in SCALARS and not (kind is dict and isinstance(owner, Constant)):
        unsupported(f".{name}", owner)
    if not hasattr(kind, name):
        decline(Kind.FUNCTION, ERROR)
    if name not in row_times.FIELDS:
        is_method = callable(getattr(kind, name))
        return _Method(MethodType, owner, name) if is_method else unsupported(f".{name}", owner)
    if isinstance(owner, row_times.Time):
        return row_times.field(scope, owner, name)
    return fold(lambda value: getattr(value, name), owner)


def call(
    scope: Scope, function: Term, arguments: Sequence[Term], keywords: Mapping[str, Term]
) -> Term | Value:
    if isinstance(function, _Method):
        return _call_method(scope, function.owner, function.name, arguments, keywords)
    if not isinstance(function, Constant):
        decline(Kind.FUNCTION, ERROR)
    callee = function.value
    if type(callee) is MethodDescriptorType and arguments:
        if kind_of(arguments[0]) is not callee.__objclass__:
            unsupported(f".{callee.__name__}", arguments[0])
        return _call_method(scope, arguments[0], callee.__name__, arguments[1:], keywords)
    if type(callee) is BuiltinFunctionType and type(callee.__self__) in (str, dict):
        return _call_method(scope, Constant(callee.__self__), callee.__name__, arguments, keywords)
    if callee is type(range(0)) and are_known(*arguments) and not keywords:
        return fold(callee, *arguments)
    if (
        callee is type(int)
        and len(arguments) == 1
        and kind_of(arguments[0]) in SCALARS
        and not keywords
    ):
        return Constant(kind_of(arguments[0]))
    name = _name_of(callee)
    if name not in _FUNCTIONS:
        decline(Kind.FUNCTION, f"a function that calls {name}")
    if name == "round" and list(keywords) == ["ndigits"] and len(arguments) == 1:
        arguments, keywords = [*arguments, *keywords.values()], {}
    _require_fit(_FUNCTIONS[name], name, arguments, keywords)
    if are_known(*arguments) and name not in ("pow", "format"):
        return fold(callee, *arguments)
    return _FUNCTIONS[name](scope, *arguments)


def _call_method(
    scope: Scope, owner: Term, name: str, arguments: Sequence[Term], keywords: Mapping[str, Term]
) -> Term | Value:
    kind = kind_of(owner)
    if kind is str and name == "format":
        return row_formats.format_template(scope, constant_of(owner, str), arguments, keywords)
    if name in row_times.METHODS and not arguments and not keywords:
        if isinstance(owner, row_times.Time):
            return row_times.method(scope, owner, name)
        return fold(lambda value: getattr(value, name)(), owner)
    methods = row_text.METHODS if kind is str else {"get": _get} if kind is dict else {}
    if name not in methods:
        unsupported(f".{name}", owner)
    _require_fit(methods[name], name, [owner, *arguments], keywords)
    return methods[name](scope, owner, *arguments)


def _require_fit(
    compile_: Callable[..., Any], name: str, arguments: Sequence[Term], keywords: Mapping[str, Term]
) -> None:
    if keywords or len(arguments) not in _argument_counts(compile_):
        decline(Kind.FUNCTION, f"a function that calls {name} with unusual arguments")


@functools.cache
def _argument_counts(compile_: Callable[..., Any]) -> range:
    parameters = list(inspect.signature(compile_).parameters.values())[1:]
    if any(each.kind is each.VAR_POSITIONAL for each in parameters):
        return range(1, 64)
    positional = [each for each in parameters if each.kind is not each.KEYWORD_ONLY]
    return range(sum(each.default is each.empty for each in positional), len(positional) + 1)


def _name_of(function: Any) -> str:
    """By what it is, not by where it was found, since a program can put anything there."""
    kind = type(function)
    if kind is BuiltinFunctionType and any(function.__self__ is m for m in (builtins, math)):
        return f"{'math.' if function.__self__ is math else ''}{function.__name__}"
    if kind is type and function in _CONVERTERS:
        return str(function.__name__)
    if kind is np.ufunc and vars(np).get(name := function.__name__) is function:
        return f"np.{name}"
    if kind is type(np.sum) and function.__module__ == "numpy":
        return f"np.{function.__name__}"
    if isinstance(function, FunctionType):  # A dispatcher answers for the function that it hides.
        module = str(function.__globals__.get("__name__"))
        name = function.__code__.co_qualname
        return f"pd.{name}" if module == "pandas.core.dtypes.missing" else f"{module}'s {name}"
    is_named = kind in (type, BuiltinFunctionType)
    return f"{function.__qualname__}()" if is_named else f"an object of type {kind.__name__}"


def _get(scope: Scope, mapping: Term, key: Term, default: Term = _NONE) -> Term | Value:
    if not are_known(key):
        return row_collections.look_up(scope, constant_of(mapping, dict), key, default)
    found = fold(lambda own, known: own.get(known, default), mapping, key)
    return default if found.value is default else found


def _is_null(scope: Scope, term: Term) -> Term:
    if kind_of(term) not in SCALARS:
        unsupported("pd.isna", term)
    return row_numbers.is_nan(scope, term) if storage_of(term) == "f" else Constant(False)


def _length(scope: Scope, term: Term) -> Term:
    if isinstance(term, Items) and term.kind is not slice:
        return Constant(len(term.values))
    if isinstance(term, Constant) and kind_of(term) in COLLECTIONS:
        return fold(len, term)
    return row_text.length(scope, term)


def _is_instance(scope: Scope, term: Term, classes: Term) -> Constant:
    """Any other metaclass may run the program's code."""
    wanted = classes.value if isinstance(classes, Constant) else None
    wanted = wanted.__args__ if type(wanted) is UnionType else wanted
    options = wanted if type(wanted) is tuple else (wanted,)
    if kind_of(term) not in SCALARS or any(type(each) is not type for each in options):
        unsupported("isinstance", term, classes)
    return Constant(issubclass(kind_of(term), options))


def _extreme(symbol: str, scope: Scope, *terms: Term) -> Value:
    """`min` and `max` keep the earlier of two that are equal, or that do not compare."""

    def better(scope: Scope, best: Term, other: Term) -> Value:
        wins = scope.attempt(functools.partial(row_operators.binary, symbol), other, best)
        return row_operators.branch(scope, wins, lambda _: other, lambda _: best)

    values = [scope.only(term) for term in terms]
    values = values if len(terms) > 1 else list(row_collections.items_of(scope, terms[0]))
    return functools.reduce(
        functools.partial(scope.each, better), values or decline(Kind.FUNCTION, ERROR)
    )


def _format(scope: Scope, term: Term, specification: Term) -> Term:
    return row_formats.format_field(scope, term, "", constant_of(specification, str))


_FUNCTIONS: dict[str, Callable[..., Term | Value]] = {
    **row_numbers.FUNCTIONS,
    **row_numpy.FUNCTIONS,
    "bool": row_operators.truth,
    "format": _format,
    "isinstance": _is_instance,
    "len": _length,
    "max": functools.partial(_extreme, ">"),
    "min": functools.partial(_extreme, "<"),
    "pd.isna": _is_null,
    "pd.notna": lambda scope, term: scope.negate(_is_null(scope, term)),
    "pow": functools.partial(row_operators.binary, "**"),
    "str": row_formats.to_text,
}
