"""The engine's own matcher, beneath `contains`, `match`, `replace` and `extract`."""

import functools
import os
import random
import re
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import assert_identical, check, outcome
from towpath import _engine
from towpath.rules import patterns, strings_patterns

PLAIN = [*"aabbAB12  _-.@\t", "ab", "{", "]", ":"]
OTHERS = ["é", "é", "É", "ж", "÷", "\xa0", "\u017f", "\n", "\x0b", "\x1c", "٣", "\u212a"]
MIXED = PLAIN * 3 + OTHERS
SETS = [*"abA1 -.", r"\.", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", "[ab]", "[^a]", r"[^\w\s]"]
SETS += ["[A-b]", r"[\d@-]", "[é1]", "[^é]", "[a-z]", "[]a]"]
COUNTS = ["", "", "", "", "*", "+", "+", "?", "{2}", "{1,2}", "{2,}", "*?", "+?", "??", "{0,2}?"]
SEEDS = int(os.environ.get("TOWPATH_TEST_SEEDS", "2"))


def texts(letters, dtype="str", seed=0):
    rng = random.Random(seed)
    rows = ["".join(rng.choices(letters, k=rng.randrange(9))) for _ in range(130)]
    halves = [pd.Series(half, dtype=dtype, name="text") for half in (rows[:50], [None, *rows[50:]])]
    return pd.concat(halves)[1:]


def draw_pattern(rng, depth=0):
    def part():
        if rng.random() < 0.12:
            return rng.choice(["^", "$", r"\b", r"\A"])
        if depth < 2 and rng.random() < 0.3:
            count = rng.choice(COUNTS) if rng.random() < 0.5 else ""
            inner = 2 if count.strip("?") else depth + 1  # Loops in loops can take stock hours.
            return f"({rng.choice(['', '', '?:'])}{draw_pattern(rng, inner)}){count}"
        return rng.choice(SETS) + rng.choice(COUNTS)

    branches = rng.choice([1, 1, 1, 2, 3])
    return "|".join("".join(part() for _ in range(rng.randint(1, 3))) for _ in range(branches))


@pytest.fixture
def matched(monkeypatch):
    """For each call that the matcher finished, the share of the rows that it left."""
    shares, share_rows = [], strings_patterns._share_rows

    def record(text, pattern, run, stock):
        columns = share_rows(text, pattern, run, stock)
        shares.append(run(text)[1].mean())
        return columns

    monkeypatch.setattr(strings_patterns, "_share_rows", record)
    return shares


@pytest.mark.parametrize("dtype", ["str", "string[pyarrow]"])
@pytest.mark.parametrize("letters", [PLAIN, PLAIN * 5 + OTHERS])
def test_everyday_patterns(dtype, letters, matched):
    text = texts(letters, dtype).str
    calls = [
        lambda: text.replace(r"\s+", " ", regex=True),
        lambda: text.replace(r"[^\w\s]", "", regex=True),
        lambda: text.replace(r"(\d)(a)?|b$", r"<\2é\1>", regex=True),
        lambda: text.replace("a.", "-", case=False),
        lambda: text.replace(re.compile(r"\b a+ # words", re.I | re.X), "", regex=True),
        lambda: text.extract(r"(?P<user>[\w.]+)@(\w*)"),
        lambda: text.extract(r"(\d{2})$", expand=False),
        lambda: text.extract(r"^(.*?)(?:-(a|ab))?\s", re.I),
        lambda: text.contains("^ab|b2", case=False),
        lambda: text.contains(r"\w\s.", flags=re.S, na=True),
        lambda: text.contains(r"a\b", flags=re.I, na=None),
        lambda: text.match(r"^[\w.]+@|1$", na=False),
        lambda: text.match(r"(\w)+\s", case=False),
    ]
    for number, call in enumerate(calls):
        matched.clear()
        check(call, fast=())
        assert max(matched, default=1) < (0.1 if letters is PLAIN else 0.5), number


def test_pythons_own_patterns_are_matched_in_european_text(matched):
    text = (texts([*PLAIN, *"éÉж÷٣\xa0"]) * 20).str  # Too long for a narrow pattern.
    check(
        lambda: [text.replace(r"[^\w\s]|\s+", "-", regex=True), text.extract(r"\b(\w{2})(.*).")],
        fast=(),
    )
    assert max(matched) == 0


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("letters", "is_short"), [(PLAIN, True), (MIXED, True), (MIXED, False)])
def test_random_patterns(letters, is_short, seed, matched, monkeypatch):
    monkeypatch.setattr(strings_patterns, "is_short", lambda _: is_short)
    rng, text = random.Random(seed), texts(letters, seed=seed).str
    for _ in range(40):
        pattern = rng.choice(["", "", "", "(?i)"]) + draw_pattern(rng)
        groups = "".join(rf"\{i + 1}," for i in range(min(re.compile(pattern).groups, 9)))

        def compute(pattern=pattern, groups=groups):
            replaced = text.replace(pattern, f"<{groups}>", regex=True)
            found = text.contains(pattern), text.match(pattern)
            return {pattern: [replaced, found, groups and text.extract(pattern)]}

        towpath.uninstall()
        expected = outcome(compute)
        towpath.install(min_rows=0)
        actual = outcome(compute)
        towpath.uninstall()
        assert_identical(actual, expected)
    assert sum(share < 0.5 for share in matched) > 2


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        *((each, "-") for each in ["[a[:digit:]]", "a{,2}b", "a{01}", r"a\\Z", "(?i)\u0131|a"]),
        *((each, "-") for each in [r"(a)\1", "a(?=b)", "(?i:a)b", r"a\B", "(a|b)+", "(?:a*)+b"]),
        *((each, "-") for each in ["a++", "[[a]", "(", "(?:ab){200}", "(?x)a b", "a{1001}"]),
        *(("(a)", each) for each in [r"\2", r"\0", r"\n", r"\11", r"\\", "\\", "\ud800"]),
    ],
)
def test_what_the_matcher_must_not_try(pattern, replacement, matched):
    text = texts(PLAIN).str

    def compute():
        re.purge()
        return text.replace(pattern, replacement, regex=True)

    check(compute, fast=())
    assert not matched


@pytest.mark.parametrize("pattern", ["a*", "(?:a|aa)+b", "(?:a|ba)+$"])
def test_rows_with_an_empty_match_or_a_long_search_are_left(pattern, matched):
    series = pd.concat([texts(PLAIN), pd.Series(["a" * 24, "ba" * 400], dtype="str")])
    check(lambda: series.str.replace(pattern, "-", regex=True), fast=())
    assert min(matched) > 0


def test_long_rows_stay_with_re2(matched):
    text = (texts(PLAIN) * 30).str
    check(lambda: text.match("ab|ba"), fast=())
    assert not matched
    check(lambda: text.contains("ab|ba", flags=re.I), fast="ArrowStringArray._str_contains")


def test_a_sample_finds_text_that_is_mostly_left(monkeypatch):
    series = "漢" + pd.Series(np.arange(2100)).astype(str)
    substitute = Mock(wraps=_engine.text_substitute)
    monkeypatch.setattr(_engine, "text_substitute", substitute)
    check(lambda: series.str.replace("[1-3]", "", case=False, regex=True), fast=())
    assert 0 < max(len(call.args[-1]) for call in substitute.call_args_list) < 300


@pytest.mark.parametrize(("pattern", "is_matched"), [("[0-9]$", True), ("77$", False)])
def test_re2_keeps_a_replace_that_changes_few_rows(pattern, is_matched, matched):
    text = pd.Series(np.arange(2100)).astype(str).str
    check(lambda: text.replace(pattern, "-", regex=True), fast="ArrowStringArray._str_replace")
    assert bool(matched) == is_matched


@pytest.mark.parametrize("dtype", ["str", "string[pyarrow]"])
@pytest.mark.parametrize("method", ["contains", "match", "replace"])
def test_the_text_is_read_once_to_choose_an_engine(method, dtype, monkeypatch):
    text = (texts(PLAIN, dtype) * 30).str
    options = {"repl": "-", "regex": True} if method == "replace" else {"case": False}
    check(lambda: getattr(text, method)(r"a\Z|\d", **options), fast=())
    call = functools.partial(getattr(text, method), r"a$|\d", **options)
    check(call, fast=f"ArrowStringArray._str_{method}")

    choices = Mock(return_value=False)
    monkeypatch.setattr(pd.arrays.ArrowStringArray, "_needs_python_regex", choices, raising=False)
    towpath.install(min_rows=0)
    call()
    assert choices.call_count == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda code, value: ("NEW", value),
        lambda code, value: (code, value, None),
        lambda code, value: (code, (*value, None)),
        lambda code, value: (code, None),
    ],
)
@pytest.mark.parametrize("source", ["(a)", "ab|cd", "a+"])
def test_a_node_of_an_unknown_shape_declines(source, change, monkeypatch):
    tree = re._parser.parse(source)
    tree[0] = change(*tree[0])
    parser = Mock(wraps=re._parser, parse=lambda *_: tree)
    monkeypatch.setattr(patterns, "_parser", parser)
    with pytest.raises(_engine.Declined):
        patterns.compiled.__wrapped__(source, 0, is_wide=True)
