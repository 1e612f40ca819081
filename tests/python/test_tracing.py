"""A traced graph gives what its function gives, and only pure functions pass the purity check.

This needs nothing but the tracer, so it can run on each version of Python that the tracer knows.
"""

import builtins
import cProfile
import datetime
import functools
import math
import operator
import random
import re
import sys

import numpy as np
import pandas as pd
import pytest

from towpath._engine import Declined
from towpath.rules.callbacks import bytecode
from towpath.rules.callbacks import expressions as e
from towpath.rules.callbacks.branches import operands
from towpath.rules.callbacks.purity import is_immutable, require_pure
from towpath.rules.callbacks.tracing import trace

SYMBOLS = {"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "/": "truediv"}
BINARY = {
    **{
        symbol + tail: getattr(operator, name)
        for symbol, name in SYMBOLS.items()
        for tail in ("", "=")
    },
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}
UNARY = {"-": operator.neg, "+": operator.pos, "~": operator.invert, "not": operator.not_}
DISPLAYS = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "slice": lambda items: slice(*items),
    "dict": lambda items: dict(zip(items[::2], items[1::2], strict=True)),
}
CONVERSIONS = {"": lambda value: value, "s": str, "r": repr, "a": ascii}


def evaluate(graph, values):
    @functools.cache
    def of(node):
        match node:
            case e.Argument(name):
                return values[name]
            case e.Constant(value):
                return value
            case e.Attribute(owner, name):
                return getattr(of(owner), name)
            case e.Item(owner, key):
                return of(owner)[of(key)]
            case e.Call(function, arguments, keywords):
                return of(function)(*map(of, arguments), **{k: of(v) for k, v in keywords.items()})
            case e.Unary(symbol, operand):
                return UNARY[symbol](of(operand))
            case e.Binary(symbol, left, right):
                return BINARY[symbol](of(left), of(right))
            case e.Choice(condition, then, otherwise):
                return of(then if of(condition) else otherwise)
            case e.After(first, then):
                return (of(first), of(then))[1]
            case e.Display(kind, items):
                return DISPLAYS[kind](list(map(of, items)))
            case e.Format(value, conversion, specification):
                return format(CONVERSIONS[conversion](of(value)), of(specification))
            case e.Join(parts):
                return "".join(map(of, parts))
            case e.Raise():
                raise ArithmeticError
        pytest.fail(f"a graph holds {node}")

    return of(graph)


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (ArithmeticError, TypeError, ValueError, LookupError, AssertionError):
        return "raises"


def assert_traced(function, inputs, source=""):
    graph = trace(function, [e.Argument("x")])
    for x in inputs:
        assert outcome(evaluate, graph, {"x": x}) == outcome(function, x), (x, source)
    return graph


def define(source):
    namespace = {"math": math, "__name__": "program"}
    exec(source, namespace)
    return namespace["f"]


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "y", "z", "0", "1", "3", "2.5"])
    forms = [
        *("({} + {})", "({} // {})", "({} < {})", "({} < {} <= {})", "({} and {})", "({} or {})"),
        *("(not {})", "({} if {} else {})", "max({}, {})", "helper({}, k={})", "({} in (0, 1, 4))"),
        *("({} and {} or {})", "(-{})", "({} is None)"),
    ]
    form = rng.choice(forms).replace("({} is None)", "(abs({}) is None)")
    return form.format(*(random_expression(rng, rng.randrange(depth)) for _ in range(3)))


def random_block(rng, depth, indent, in_loop=False):
    for _ in range(rng.randint(1, 3)):
        value = random_expression(rng, 2)
        kinds = ["set", "set", "add", "drop", *["if", "if", "for"] * depth, "leave"]
        match rng.choice(kinds):
            case "set":
                yield f"{indent}{rng.choice('yz')} = {value}"
            case "add":
                yield f"{indent}y += {value}"
            case "drop":
                yield f"{indent}{value}"
            case "leave":
                yield f"{indent}if {value}: " + rng.choice(
                    ["return y", "raise ValueError", *["break", "continue"] * in_loop]
                )
            case "for":
                yield f"{indent}for z in (1, 2):"
                yield from random_block(rng, depth - 1, indent + " ", True)
            case "if":
                for head in [f"if {value}:", f"elif {random_expression(rng, 2)}:", "else:"]:
                    if head.startswith("if") or rng.random() < 0.5:
                        yield indent + head
                        yield from random_block(rng, depth - 1, indent + " ", in_loop)


def test_random_functions_keep_their_results_and_their_errors():
    reasons = []
    for seed in range(300):
        rng = random.Random(seed)
        lines = [
            "def helper(a, b=2, *, k): return a * b if k else 1 // a",
            "def f(x):",
            " y = z = 1",
        ]
        lines += [
            *random_block(rng, rng.randint(0, 2), " "),
            f" return {random_expression(rng, 3)}",
        ]
        source = "\n".join(lines)
        try:
            assert_traced(define(source), [-2, 0, 1, 2, 4, 0.5], source)
        except Declined as declined:
            reasons.append(str(declined))
    assert len(reasons) < 10
    assert all("many paths" in reason for reason in reasons)


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda x: f'{x!r:>{6}} {x} {len(x):.2f}' + '%s-%s' % (x, x)",
        "f = lambda x: (x[1:], x[::2], x[:len(x) - 1], x.split('a', maxsplit=1))",
        "f = lambda x: ({'a': x, 'b': 1}, {x: 1}, [1, 2, 3], {x}, x in {'a', 'b', 'c'})",
        "f = lambda x: any(k in x for k in ['a', 'z'] if k != x)",
        "f = lambda x: all(x[k] for k in range_)\nrange_ = range(2)",
        "f = lambda x: (lambda a, b=x: a + b + x)('q')",
        "f = lambda x: g(*[x, x], **{'c': x})\ndef g(a, *b, **c): return a + b[0] + c['c']",
        "f = lambda x: math.sqrt(len(x))",
        "def f(x):\n for k, v in D.items():\n  if k in x: return v\nD = {'a': 1, 'b': 2}",
        "def f(x):\n a, b = x, 'b'\n d = {}\n d['a'] = a\n d['b'] = b\n return d",
        "def f(x):\n try: return len(x)\n except ValueError: print(x)",
        "def f(x):\n assert x, 'empty'\n unused = x[1]\n return 0",
        "import functools\nf = functools.partial(lambda a, x, b: a + x + b, 'a', b='b')",
    ],
)
def test_constructs(source):
    assert_traced(define(source), ["", "a", "banana", "z"])


@functools.cache
def size_as_tree(node):
    return 1 + sum(map(size_as_tree, operands(node)))


def test_a_chain_of_conditions_grows_as_its_source_does():
    lines = [f" if {n} < x <= {n + 1} and x != 3 or x == -{n}: return {n}" for n in range(20)]
    graph = assert_traced(define("\n".join(["def f(x):", *lines])), range(-22, 22))
    size = size_as_tree(graph)
    assert size < 40 * len(lines)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def f(x):\n global n\n n = x", "side effects"),
        ("def f(x):\n D[x] = 1\nD = {}", "side effects"),
        ("def f(x):\n d = {}\n both = [d]\n d['a'] = x\n return both", "side effects"),
        ("def f(x):\n g = lambda: x\n x = 1\n return g()", "two functions share"),
        ("def f(x):\n if x: y = 1\n x = x + x + x\n return y", "may not be set"),
        ("def f(x):\n while x: x -= 1", "many paths|recurses"),
        ("def f(x):\n yield x", "generator"),
        ("f = lambda x: f(x)", "recurses"),
        ("f = lambda x: missing", "not defined"),
        ("f = lambda x, y: x", "do not fit"),
        ("f = lambda x: [a for a in x]", "comprehension|not known"),
    ],
)
def test_what_cannot_be_traced(source, reason):
    with pytest.raises(Declined, match=reason):
        trace(define(source), [e.Argument("x")])


TABLE, SEEN, PATTERN = {"a": [1]}, [], re.compile("a")


def tidy(x):
    words = []
    for word in x.split():
        words.append(word.lower())
    try:
        return " ".join(w for w in words if w) + f"{float(x):.1f}"
    except ValueError as error:
        return str(error)


def alias(x):
    seen = SEEN
    seen += [x]


def score(x):
    total, kept = 0, []
    for word in x.split():
        total += 1
        if word not in STOP_WORDS:
            kept.append(word)
    return total + len(kept)


def remember(x):
    remember.values.append(x)


def accumulate(x, total=np.zeros(1)):  # noqa: B008
    total += 1


remember.values = []
STOP_WORDS, COUNTS = {"a"}, pd.Series({"a": 1.0})


@pytest.mark.parametrize(
    "function",
    [
        *(len, str, str.lower, "; ".join, TABLE.get, math.sqrt, np.log, pd.isna, tidy, score),
        lambda x: COUNTS.loc[x] / COUNTS.max() if x in COUNTS.index else COUNTS.get(x),
        lambda x: TABLE.get(x, [0])[0] + len(PATTERN.sub(lambda m: m.group(0), x)),
        lambda x: re.sub(r"\d", "", x) if x is not None and x is not np.nan else [c + c for c in x],
        lambda x: datetime.datetime.strptime(x, "%Y").year,
        functools.partial(round, ndigits=2),
    ],
)
def test_pure(function):
    assert require_pure(function) is None


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (print, "uses print"),
        (lambda x: print(x), "uses print"),
        (SEEN.append, "may change"),
        (lambda x: TABLE[x].append(1), "may change"),
        (alias, "may change"),
        (remember, "may change"),
        (accumulate, "may change"),
        (lambda x: COUNTS.pop(x), "may change"),
        (lambda x: COUNTS.replace(x, 0, inplace=True), "may change"),
        (lambda x: np.add(x, 1, COUNTS.values), "may change"),
        (lambda x: COUNTS.values.sum(0, None, COUNTS.values), r"uses \.sum"),
        (lambda x, lists=pd.Series([[]]): lists[x], "type Series"),  # noqa: B008
        (lambda x: random.random(), "type Random"),
        (lambda x: np.random.rand(), "uses|not defined"),
        (lambda x: datetime.datetime.now(), r"uses \.now"),
        (lambda x: pd.Timestamp("now"), "clock"),
        (lambda x: id(x), "uses id"),
        (lambda x: x is TABLE, "identities"),
        (lambda x: x.__class__, "__class__"),
        (lambda x: (sys if x else math).exit(), "uses (sys|exit)"),
        (lambda x: [tidy(x), lambda: input(x)], "uses input"),
        (np.frompyfunc(SEEN.append, 1, 1), "type ufunc"),
        (functools.partial(map, print), "uses print"),
    ],
)
def test_impure(function, reason):
    with pytest.raises(Declined, match=reason):
        require_pure(function)


def test_a_list_that_holds_itself():
    loop = [(1, {"a": 2})]
    loop.append(loop)
    with pytest.raises(Declined, match=r"large collection|nests deeply"):
        require_pure(lambda x: loop[x])


def test_a_counter_in_a_cell_is_impure():
    count = 0

    def counting(x):
        def inner():
            nonlocal count
            count += 1

        return inner()

    with pytest.raises(Declined, match="side effects"):
        require_pure(counting)


def test_a_row_has_fields_but_no_other_attributes():
    assert require_pure(lambda row: row.price + row.key, fields=["price", "key"]) is None
    with pytest.raises(Declined, match="to_csv"):
        require_pure(lambda row: row.to_csv("a"), fields=["to_csv"])


def test_a_patched_builtin_is_followed(monkeypatch):
    monkeypatch.setattr(builtins, "oct", lambda x: SEEN.append(x))
    with pytest.raises(Declined, match="may change"):
        require_pure(lambda x: oct(x))


def test_a_watched_function_and_an_unknown_python_are_left_alone(monkeypatch):
    with cProfile.Profile(), pytest.raises(Declined, match="attached"):
        require_pure(len)
    monkeypatch.setattr(bytecode, "VERSION", (3, 99))
    for attempt in (require_pure, lambda function: trace(function, [e.Argument("x")])):
        with pytest.raises(Declined, match="unknown version"):
            attempt(lambda x: x)


def test_only_immutable_results_may_be_shared():
    assert is_immutable((1, "a", (pd.Timestamp(0), None)))
    assert not is_immutable((1, []))
