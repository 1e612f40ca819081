"""Compiles the methods of `str`, its items and its slices."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from towpath.rules.callbacks import row_collections, row_numbers, row_unicode
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    ERROR,
    OR,
    Computed,
    Register,
    Scope,
    Term,
    Value,
    constant_of,
    kind_of,
    storage_of,
    unsupported,
)
from towpath.rules.rule import Kind, decline

_NONE, _EMPTY, _ZERO, _SPACE = Constant(None), Constant(""), Constant(0), Constant(" ")
_END = Constant(2**63 - 1)
_RARE = "a rare character, in a method that depends on Unicode's tables"


@dataclass(frozen=True, eq=False)
class Pieces(Computed):
    """The list that `split` gives."""

    text: Term
    separator: Term | None


def _of_texts(kind: type, name: str, scope: Scope, *texts: Term, option: int = 0) -> Register:
    return scope.compute(kind, name, *(scope.load(text, "t") for text in texts), option=option)


def _index(scope: Scope, term: Term) -> int:
    if storage_of(term) != "i" and kind_of(term) is not bool:
        decline(Kind.FUNCTION, ERROR)
    return scope.load(term, "i")


def concatenate(scope: Scope, *texts: Term) -> Term:
    parts = [part for part in texts if not isinstance(part, Constant) or _is_needed(part)]
    result, rest = (parts[0], parts[1:]) if parts else (_EMPTY, [])
    if storage_of(result) != "t":
        decline(Kind.FUNCTION, ERROR)
    for start in range(0, len(rest), 2):
        result = _of_texts(str, "concatenate", scope, result, *[*rest[start:], _EMPTY][:2])
    return result


def _is_needed(part: Constant) -> bool:
    return type(part.value) is not str or bool(part.value)


def contains(scope: Scope, text: Term, part: Term) -> Register:
    return _of_texts(bool, "contains", scope, text, part)


def length(scope: Scope, term: Term) -> Register:
    if not isinstance(term, Pieces):
        return _of_texts(int, "length", scope, term)
    if term.separator is None:
        return scope.compute(
            int, "count_words", scope.load(term.text, "t"), source=row_unicode.spaces()
        )
    separators = _count(scope, term.text, term.separator)
    return row_numbers.arithmetic(scope, "+", separators, Constant(1))


def item(scope: Scope, text: Term, key: Term) -> Term | Value:
    if kind_of(key) is not slice:
        return scope.compute(str, "character", scope.load(text, "t"), _index(scope, key))

    def cut(scope: Scope, start: Term, stop: Term, step: Term) -> Register:
        if kind_of(step) is not type(None):
            decline(Kind.FUNCTION, "a slice with a step")
        start = _ZERO if kind_of(start) is type(None) else start
        stop = _END if kind_of(stop) is type(None) else stop
        bounds = _index(scope, start), _index(scope, stop)
        return scope.compute(str, "slice", scope.load(text, "t"), *bounds)

    return scope.each(cut, *row_collections.bounds_of(scope, key))


def piece(scope: Scope, pieces: Pieces, key: Term) -> Register:
    position, text = constant_of(key, int), scope.load(pieces.text, "t")
    if position < 0:
        key = row_numbers.arithmetic(scope, "+", length(scope, pieces), key)
    if pieces.separator is None:
        return scope.compute(str, "word", text, _index(scope, key), source=row_unicode.spaces())
    return scope.compute(str, "piece", text, scope.load(pieces.separator, "t"), _index(scope, key))


def pad(align: str, scope: Scope, text: Term, width: Term, fill: Term = _SPACE) -> Register:
    if len(constant_of(fill, str)) != 1:
        decline(Kind.FUNCTION, ERROR)
    operands = scope.load(text, "t"), _index(scope, width), scope.load(fill, "t")
    return scope.compute(str, "pad", *operands, option=ord(align))


def has_affix(at_end: bool, scope: Scope, text: Term, affix: Term) -> Term:
    affixes: Sequence[Term] = [affix]
    if isinstance(affix, Constant) and type(affix.value) is tuple and affix.value:
        affixes = [Constant(each) for each in affix.value]
    tests = [_of_texts(bool, "has_affix", scope, text, each, option=at_end) for each in affixes]
    either = functools.partial(scope.program.logic, OR)
    return Register(bool, functools.reduce(either, (test.number for test in tests)))


def _remove_affix(at_end: bool, scope: Scope, text: Term, affix: Term) -> Value:
    size = len(constant_of(affix, str))
    rest = Constant(slice(None, -size or None) if at_end else slice(size, None))
    is_there = has_affix(at_end, scope, text, affix)
    return scope.branch(is_there, lambda there: item(there, text, rest), lambda _: text)


def _split(scope: Scope, text: Term, separator: Term = _NONE) -> Pieces:
    if kind_of(separator) is type(None):
        return Pieces(list, text, None)
    return (
        Pieces(list, text, separator)
        if constant_of(separator, str)
        else decline(Kind.FUNCTION, ERROR)
    )


def _strip(sides: int, scope: Scope, text: Term, characters: Term = _NONE) -> Register:
    is_default = kind_of(characters) is type(None)
    table = (
        row_unicode.spaces() if is_default else row_unicode.set_table(constant_of(characters, str))
    )
    return scope.compute(str, "strip", scope.load(text, "t"), option=sides, source=table)


def _join(scope: Scope, separator: Term, items: Term) -> Value:
    if isinstance(items, Pieces):
        unsupported("join", items)

    def join(scope: Scope, *texts: Term) -> Term:
        return concatenate(scope, *[part for text in texts for part in (separator, text)][1:])

    return scope.each(join, *row_collections.items_of(scope, items))


def _change_case(method: str, scope: Scope, text: Term) -> Register:
    table, operand = row_unicode.case_table(method), scope.load(text, "t")
    flips = ord({"lower": "A", "casefold": "A", "upper": "a"}.get(method, "\0"))
    return scope.compute(str, "translate", operand, option=flips, source=table, fault=_RARE)


def _classify(method: str, scope: Scope, text: Term) -> Register:
    table = row_unicode.class_table(method)
    return scope.compute(bool, "accepts", scope.load(text, "t"), source=table, fault=_RARE)


def _count(scope: Scope, text: Term, part: Term) -> Register:
    return _of_texts(int, "count", scope, text, part)


def _find(scope: Scope, text: Term, part: Term) -> Register:
    return _of_texts(int, "find", scope, text, part)


def _replace(scope: Scope, text: Term, old: Term, new: Term) -> Register:
    return _of_texts(str, "replace", scope, text, old, new)


def _zero_fill(scope: Scope, text: Term, width: Term) -> Register:
    return pad("=", scope, text, width, Constant("0"))


METHODS: dict[str, Callable[..., Term | Value]] = {
    **{name: functools.partial(_change_case, name) for name in row_unicode.CASES},
    **{name: functools.partial(_classify, name) for name in row_unicode.CLASSES},
    "count": _count,
    "endswith": functools.partial(has_affix, True),
    "find": _find,
    "join": _join,
    "ljust": functools.partial(pad, "<"),
    "lstrip": functools.partial(_strip, 1),
    "removeprefix": functools.partial(_remove_affix, False),
    "removesuffix": functools.partial(_remove_affix, True),
    "replace": _replace,
    "rjust": functools.partial(pad, ">"),
    "rstrip": functools.partial(_strip, 2),
    "split": _split,
    "startswith": functools.partial(has_affix, False),
    "strip": functools.partial(_strip, 3),
    "zfill": _zero_fill,
}
