"""Compiles `str`, the fields of f-strings, `str.format` and `%`."""

import functools
import re
import string
from collections.abc import Mapping, Sequence

import numpy as np

from towpath.rules.callbacks import row_collections, row_numbers, row_text
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    ERROR,
    Scope,
    Term,
    Value,
    fold,
    is_numpy,
    kind_of,
    storage_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

_SPECIFICATION = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<plus>\+)?(?P<zero>0)?(?P<width>\d{1,3})?"
    r"(?P<group>[,_])?(?:\.(?P<places>1?\d))?(?P<code>[dfs%]?)",
    re.ASCII,
)
_PERCENT_FIELD = re.compile(r"%(0?\d{0,3}(?:\.1?\d)?f|0?\d{0,3}d|s|%)", re.ASCII)


def to_text(scope: Scope, term: Term) -> Term:
    if isinstance(term, Constant) and type(term.value) in row_collections.SCALARS:
        return Constant(str(term.value))
    storage = storage_of(term) or unsupported("str", term)
    if storage == "b":
        sides = scope.load(Constant("True"), "t"), scope.load(Constant("False"), "t")
        return scope.compute(str, "choose_t", scope.load(term, "b"), *sides)
    if kind_of(term) is np.float64 and np.get_printoptions()["legacy"]:
        decline(Kind.SETTING, "NumPy's legacy printing")
    if storage == "t":
        return term
    return scope.compute(str, f"{storage}_to_t", scope.load(term, storage), option=-1)


def format_field(scope: Scope, term: Term, conversion: str, specification: str) -> Term:
    if conversion not in ("", "s") and (not row_numbers.is_number(term) or is_numpy(term)):
        unsupported("repr", term)
    if conversion not in ("", "s", "r", "a"):
        decline(Kind.FUNCTION, ERROR)
    if conversion or not specification:
        term = to_text(scope, term)
    if not specification:
        return term
    if isinstance(term, Constant) and kind_of(term) in row_collections.SCALARS:
        return fold(format, term, Constant(specification))
    parts = _SPECIFICATION.fullmatch(specification)
    if not parts or (parts["group"] and (parts["zero"] or parts["align"] == "=")):
        decline(Kind.FUNCTION, "a format that is not among the usual ones")
    if storage_of(term) != "t":
        text, align = _format_number(scope, term, parts), "=" if parts["zero"] else ">"
    elif parts["align"] == "=" or parts["code"] not in ("", "s") or parts["plus"] or parts["group"]:
        decline(Kind.FUNCTION, ERROR)
    elif parts["places"]:
        decline(Kind.FUNCTION, "a format that is not among the usual ones")
    else:
        text, align = term, "<"
    if not parts["width"]:
        return text
    width, fill = int(parts["width"]), parts["fill"] or parts["zero"] or " "
    return row_text.pad(parts["align"] or align, scope, text, Constant(width), Constant(fill))


def _format_number(scope: Scope, term: Term, parts: re.Match[str]) -> Term:
    term = row_numbers.to_int(scope, term) if kind_of(term) is bool else term
    storage, code, places = storage_of(term), parts["code"], parts["places"]
    if storage not in ("i", "f"):
        unsupported("a format", term)
    text: Term
    if code in ("f", "%"):
        number = row_numbers.to_float(scope, term)
        if code == "%":
            number = row_numbers.arithmetic(scope, "*", number, Constant(100.0))
        text = scope.compute(str, "f_to_t", number.number, option=int(places or 6))
    elif places or code == "s" or (code == "d" and storage == "f"):
        decline(Kind.FUNCTION, "a format that is not among the usual ones")
    else:
        text = scope.compute(str, f"{storage}_to_t", scope.load(term, storage), option=-1)
    if group := parts["group"]:
        text = scope.compute(str, "group_digits", scope.load(text, "t"), option=ord(group))
    if parts["plus"]:
        is_negative = row_text.has_affix(False, scope, text, Constant("-"))
        sign = scope.pick(is_negative, Constant(""), Constant("+"))[0].term
        text = row_text.concatenate(scope, sign, text)
    return row_text.concatenate(scope, text, Constant("%" if code == "%" else ""))


def format_template(
    scope: Scope, template: str, arguments: Sequence[Term], keywords: Mapping[str, Term]
) -> Term:
    """`template.format(...)`, with fields that are all numbered or none of them."""
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError:
        decline(Kind.FUNCTION, ERROR)
    names = [name for _, name, _, _ in fields if name is not None]
    known = {**keywords, **{str(number): term for number, term in enumerate(arguments)}}
    unnamed = iter(arguments if not any(name.isdigit() for name in names) else ())
    parts: list[Term] = []
    for literal, name, specification, conversion in fields:
        parts.append(Constant(literal))
        if name is None:
            continue
        is_plain = (name.isidentifier() or name.isdigit()) and name in known
        term = (known[name] if is_plain else None) if name else next(unnamed, None)
        if term is None or "{" in (specification or ""):
            decline(Kind.FUNCTION, "a format that is not among the usual ones")
        parts.append(format_field(scope, term, conversion or "", specification or ""))
    return row_text.concatenate(scope, *parts)


def format_percent(scope: Scope, template: str, operand: Term) -> Value:
    is_tuple = kind_of(operand) is tuple
    values = row_collections.items_of(scope, operand) if is_tuple else [scope.only(operand)]
    return scope.each(functools.partial(_fill_in, _PERCENT_FIELD.split(template)), *values)


def _fill_in(pieces: list[str], scope: Scope, *terms: Term) -> Term:
    """`pieces` are literals and fields by turns."""
    if "%" in "".join(pieces[::2]) or len(terms) != sum(each != "%" for each in pieces[1::2]):
        decline(Kind.FUNCTION, "a format that is not among the usual ones")
    waiting, parts = iter(terms), []
    for number, piece in enumerate(pieces):
        if number % 2 == 0 or piece == "%":
            parts.append(to_text(scope, Constant(piece)))
        elif piece == "s":
            parts.append(to_text(scope, next(waiting)))
        elif row_numbers.is_number(term := next(waiting)):
            convert = row_numbers.to_int if piece.endswith("d") else row_numbers.to_float
            parts.append(format_field(scope, convert(scope, term), "", piece))
        else:
            decline(Kind.FUNCTION, ERROR)
    return row_text.concatenate(scope, *parts)
