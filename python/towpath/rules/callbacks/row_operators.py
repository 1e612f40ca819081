"""Compiles operators and items, by the types of their operands."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from towpath.rules.callbacks import row_collections, row_formats, row_numbers, row_text, row_times
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_collections import COLLECTIONS, SCALARS, Items
from towpath.rules.callbacks.row_numbers import COMPARISONS, is_number
from towpath.rules.callbacks.row_program import (
    ERROR,
    Register,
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

_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NULLS = (type(None), type(pd.NA), type(pd.NaT))


def are_known(*terms: Term) -> bool:
    return all(isinstance(term, Constant) and type(term.value) in SCALARS for term in terms)


def truth(scope: Scope, term: Term) -> Term:
    if are_known(term) or (isinstance(term, Constant) and kind_of(term) in COLLECTIONS):
        return fold(bool, term)
    if storage_of(term) == "b":
        return Register(bool, scope.load(term, "b"))
    if isinstance(term, row_text.Pieces):
        term = row_text.length(scope, term)
    if storage_of(term) is None:
        unsupported("bool", term)
    is_true = row_numbers.compare(scope, "!=", term, Constant(0 if is_number(term) else ""))
    return Register(bool, scope.load(is_true, "b"))


def branch(
    scope: Scope,
    condition: Value,
    then: Callable[[Scope], Term | Value],
    otherwise: Callable[[Scope], Term | Value],
) -> Value:
    verdicts = scope.each(truth, condition)
    return scope.branch(verdicts[0].term, then, otherwise) if verdicts else []


def unary(symbol: str, scope: Scope, term: Term) -> Term:
    if symbol == "not":
        return scope.negate(truth(scope, term))
    return fold(_UNARY[symbol], term) if are_known(term) else row_numbers.unary(scope, symbol, term)


def binary(symbol: str, scope: Scope, a: Term, b: Term) -> Term | Value:
    if symbol in ("not in", "is not"):
        result = scope.attempt(functools.partial(binary, symbol.replace("not", "").strip()), a, b)
        return scope.each(Scope.negate, result)
    if symbol == "in":
        return _contains(scope, b, a)
    if symbol in ("is", "==", "!=") and kind_of(a) is kind_of(b) is type:
        return fold(operator.is_not if symbol == "!=" else operator.is_, a, b)
    if symbol == "is":
        return _is_same(scope, a, b)
    symbol = symbol if symbol in COMPARISONS else symbol.removesuffix("=")
    kinds = {kind_of(a), kind_of(b)}
    if symbol == "%" and kind_of(a) is str:
        return row_formats.format_percent(scope, constant_of(a, str), b)
    if symbol not in _BINARY or not kinds <= SCALARS or (symbol == "*" and str in kinds):
        unsupported(symbol, a, b)
    if are_known(a, b) and not (symbol == "**" and kinds == {int} and vars(b)["value"] > 64):
        return fold(_BINARY[symbol], a, b)
    if symbol in COMPARISONS and (is_number(a, b) or kinds == {str}):
        return row_numbers.compare(scope, symbol, a, b)
    if is_number(a, b):
        return row_numbers.arithmetic(scope, symbol, a, b)
    if symbol == "+" and kinds == {str}:
        return row_text.concatenate(scope, a, b)
    if kinds <= set(row_times.KINDS):
        return row_times.binary(scope, symbol, a, b)
    if kinds == {bool, type(pd.NA)}:  # The logic of three values.
        flag = a if kind_of(a) is bool else b
        sides = (
            [Constant(verdict) if t is flag else t for t in (a, b)] for verdict in (True, False)
        )
        return scope.pick(flag, *(fold(_BINARY[symbol], *terms) for terms in sides))
    # With a null, or between text and a number, any value of the type gives the same.
    is_mixed = str in kinds and (is_number(a) or is_number(b))
    if symbol not in (*COMPARISONS, "+", "-", "*", "/") or not (is_mixed or kinds & set(_NULLS)):
        unsupported(symbol, a, b)
    return fold(_BINARY[symbol], _example(a), _example(b))


def _example(term: Term) -> Constant:
    return term if isinstance(term, Constant) else Constant(term.kind(1))


def _is_same(scope: Scope, a: Term, b: Term) -> Term:
    kind = kind_of(a)
    if kind is not kind_of(b) or kind in _NULLS:
        return Constant(kind is kind_of(b))
    if kind is bool:
        return row_numbers.compare(scope, "==", a, b)
    if not all(isinstance(term, Constant) and term.value is np.nan for term in (a, b)):
        unsupported("is", a, b)
    return Constant(True)


def _contains(scope: Scope, owner: Term, key: Term) -> Term | Value:
    if kind_of(owner) is str:
        return (
            row_text.contains(scope, owner, key)
            if kind_of(key) is str
            else decline(Kind.FUNCTION, ERROR)
        )
    if isinstance(owner, Items) and owner.kind is not slice:
        return _is_among(owner.values, scope, key)
    if not isinstance(owner, Constant) or kind_of(owner) not in COLLECTIONS:
        decline(Kind.FUNCTION, ERROR) if kind_of(owner) in SCALARS else unsupported("in", owner)
    if are_known(key):
        row_collections.require_plain_keys(vars(owner)["value"])
        return fold(operator.contains, owner, key)
    return row_collections.contains(scope, vars(owner)["value"], key)


def _is_among(values: Sequence[Value], scope: Scope, key: Term) -> Term | Value:
    """Python tests identity first, which matters only for a NaN or a null."""
    if storage_of(key) not in ("b", "i", "t"):
        unsupported("in", key)
    if not values:
        return Constant(False)
    equal = scope.each(functools.partial(binary, "=="), values[0], scope.only(key))
    return branch(scope, equal, lambda _: Constant(True), lambda s: _is_among(values[1:], s, key))


def item(scope: Scope, owner: Term, key: Term) -> Term | Value:
    kind = kind_of(owner)
    if kind is str:
        return row_text.item(scope, owner, key)
    if isinstance(owner, row_text.Pieces):
        return row_text.piece(scope, owner, key)
    if isinstance(owner, Items) and kind is not slice:
        return scope.each(lambda _, term: term, fold(owner.values.__getitem__, _int(key)).value)
    if not isinstance(owner, Constant) or kind not in (dict, list, tuple):
        decline(Kind.FUNCTION, ERROR) if kind in SCALARS else unsupported("an item", owner)
    collection = vars(owner)["value"]
    if are_known(key):
        return fold(operator.getitem, owner, key)
    if kind is dict:
        return row_collections.look_up(scope, collection, key, None)
    if storage_of(key) != "i" and kind_of(key) is not bool:
        unsupported("an item", owner, key)
    return row_collections.take(scope, collection, key)


def _int(term: Term) -> Constant:
    return Constant(constant_of(term, int))
