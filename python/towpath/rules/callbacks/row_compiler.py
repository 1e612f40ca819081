"""Compiles the graph of a function of elements or rows into a plan."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from towpath.rules.callbacks import row_calls, row_formats, row_operators, row_text
from towpath.rules.callbacks.expressions import (
    After,
    Attribute,
    Binary,
    Call,
    Choice,
    Constant,
    Display,
    Format,
    Item,
    Join,
    Node,
    Raise,
    Unary,
)
from towpath.rules.callbacks.row_collections import Items
from towpath.rules.callbacks.row_program import ERROR, Scope, Term, Value, constant_of
from towpath.rules.rule import Kind, decline

_DISPLAYS: dict[str, type] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "dict": dict,
    "slice": slice,
}


def evaluate(scope: Scope, node: Node, known: dict[Node, Value]) -> Value:
    """`known` has the inputs, and gains whatever is computed for all of the scope's rows."""
    if node not in known:
        known[node] = _evaluate(scope, node, known)
    return known[node]


def _evaluate(scope: Scope, node: Node, known: dict[Node, Value]) -> Value:
    def of(compile_: Callable[..., Term | Value], *operands: Node) -> Value:
        return scope.each(compile_, *(evaluate(scope, each, known) for each in operands))

    def side(node: Node) -> Callable[[Scope], Value]:
        return lambda own: own.each(lambda _, term: term, evaluate(own, node, dict(known)))

    match node:
        case Constant():
            return scope.only(node)
        case After(first, then):
            evaluate(scope, first, known)
            return evaluate(scope, then, known)
        case Choice(condition, then, otherwise):
            verdict = evaluate(scope, condition, known)
            return row_operators.branch(scope, verdict, side(then), side(otherwise))
        case Unary(symbol, operand):
            return of(functools.partial(row_operators.unary, symbol), operand)
        case Binary(operator, left, right):
            return of(functools.partial(row_operators.binary, operator), left, right)
        case Item(owner, key):
            return of(row_operators.item, owner, key)
        case Attribute(owner, name):
            return of(functools.partial(row_calls.attribute, name), owner)
        case Call(function, arguments, keywords):
            return of(functools.partial(_call, keywords), function, *arguments, *keywords.values())
        case Format(value, conversion, specification):
            return of(functools.partial(_format, conversion), value, specification)
        case Join(parts):
            return of(row_text.concatenate, *parts)
        case Display(kind, items):
            return scope.only(_display(_DISPLAYS[kind], [evaluate(scope, n, known) for n in items]))
    if not isinstance(node, Raise):
        decline(Kind.FUNCTION, "a function that passes on a generator or an inner function")
    return decline(Kind.FUNCTION, ERROR)


def _call(keywords: Mapping[str, Node], scope: Scope, function: Term, *terms: Term) -> Term | Value:
    count = len(terms) - len(keywords)
    named = dict(zip(keywords, terms[count:], strict=True))
    return row_calls.call(scope, function, terms[:count], named)


def _format(conversion: str, scope: Scope, term: Term, specification: Term) -> Term:
    return row_formats.format_field(scope, term, conversion, constant_of(specification, str))


def _display(kind: type, values: list[Value]) -> Term:
    terms = [value[0].term for value in values if len(value) == 1]
    if len(terms) < len(values) or not all(isinstance(term, Constant) for term in terms):
        if kind in (set, dict):
            decline(Kind.FUNCTION, "a function that builds a set or a dict")
        return Items(kind, tuple(values))
    keys = terms if kind is set else terms[::2] if kind is dict else []
    if not row_operators.are_known(*keys):
        decline(Kind.FUNCTION, "a collection of other things than numbers and strings")
    items: list[Any] = [vars(term)["value"] for term in terms]
    if kind is dict:
        return Constant(dict(zip(items[::2], items[1::2], strict=True)))
    return Constant(slice(*items) if kind is slice else kind(items))
