"""String methods, `+`, comparisons and casts, and the two general mechanisms beneath them."""

import gc
import re
import threading
import warnings
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import towpath
from comparison import assert_identical, check, check_declines, result_or_error, totals
from towpath._engine import Declined
from towpath.rules import per_value
from towpath.rules.per_value import quiet_stock
from versions import numpy_is_before

ASCII = ["a", "ab", "B", "Z", "@[`{", " ", "\t", "\x1c", "-", "12", "7", ",", "\n", "x" * 35]
UNICODE = [*ASCII, "é", "ß", "İ", "漢", "😀", "\u2003", "٣"]
ARROW = ["str", "string[pyarrow]"]


def words(kind="str", letters=UNICODE, rows=60, distinct=25, nulls=True, seed=0):
    """Sliced, and in chunks of which one is empty, if Arrow holds it."""
    rng = np.random.default_rng(seed)
    pool = ["".join(rng.choice(letters, rng.integers(0, 6))) for _ in range(distinct)]
    picks = [None if nulls and rng.random() < 0.1 else rng.choice(pool).item() for _ in range(rows)]
    values = pd.array(picks, dtype=kind)
    if kind in ARROW:
        whole = pa.array(["before", *picks], pa.large_string())
        chunks = [whole[1:12], whole[12:12], whole[12:]]
        values = pd.arrays.ArrowStringArray(pa.chunked_array(chunks), dtype=values.dtype)
    series = pd.Series(values, index=np.arange(rows)[::-1], name="word", dtype=kind)
    series.attrs["source"] = "test"
    return series


def each(series, calls):
    return {call: result_or_error(eval, call, {"s": series, "pd": pd, "re": re}) for call in calls}


METHODS = [
    *(f"s.str.{name}()" for name in ["lower", "title", "swapcase", "strip", "len", "isdigit"]),
    *("s.str.casefold()", "s.str.zfill(5)", "s.str.pad(6, 'both')", "s.str.find('b')"),
    *("s.str[1:3]", "s.str[::-1]", "s.str[2]", "s.str.removeprefix('a')", "s.str.strip('é-')"),
    *("s.str.startswith(('a', 'B'))", "s.str.endswith('b', na=True)", "s.str.count('a|b')"),
    *(r"s.str.contains(r'\w\d')", "s.str.contains('b', case=False)", "s.str.contains('b$')"),
    *("s.str.contains('A', flags=re.I)", "s.str.match('a.')", "s.str.fullmatch(re.compile('a.*'))"),
    *("s.str.replace('a', 'é')", r"s.str.replace(r'(\d)', r'<\1>', regex=True)"),
    *("s.str.replace('', '.')", "s.str.contains('(')", "s.str.contains('a', na='x')"),
    *("s.str.split()", "s.str.rsplit('-', n=1)", "s.str.findall('a')", "s.str.split('-').str[1]"),
    *("s < 'a'", "s != 'ab'", "pd.Index(s).str.upper()"),
]


@pytest.mark.parametrize("kind", [*ARROW, "string[python]", "object"])
def test_methods_on_few_distinct_values(kind):
    series = words(kind)
    owner = "ArrowStringArray" if kind in ARROW else "ObjectStringArrayMixin"
    fast = [f"{owner}._str_{name}" for name in ("count", "contains", "replace", "match")]
    check(lambda: each(series, METHODS), fast=[*fast, "ObjectStringArrayMixin._str_split"])


@pytest.mark.parametrize("kind", ARROW)
def test_methods_on_slices(kind):
    # Only the last slice has nulls or other characters than ASCII, on which stock's choices depend.
    series = pd.concat([words(kind, ASCII, 200, 900, nulls=False), words(kind, UNICODE, 40, 900)])
    before = totals()[0]
    check(lambda: each(series, METHODS), fast=())
    ran = totals()[0] - before
    assert ran["StringMethods.swapcase"] == ran["StringMethods.isdigit"] > 0
    assert ran["ArrowStringArray._str_match"]


@pytest.mark.parametrize("letters", [ASCII, UNICODE])
@pytest.mark.parametrize("nulls", [False, True])
def test_the_engines_own_ops(letters, nulls):
    series = words("str", letters, 90, 900, nulls)
    ends = [None, -40, -2, 0, 1, 3]
    patterns = ["", "a", "ab", "aba", "é", "x" * 9, "b1", "\n"]
    calls = [
        *(f"s.str[{start}:{stop}]" for start in ends for stop in ends),
        *(f"s.str.{m}({p!r})" for m in ("contains", "startswith", "endswith") for p in patterns),
        *(f"s == {pattern!r}" for pattern in patterns),
        *("s.str.lstrip('ax ')", "s.str.rstrip('')", "s.str.len()", "s.str.contains('a', na=True)"),
        *("s + 'é'", "'y' * 40 + s", "s + s.shift()", "s + s.astype('string')", "s + '\\ud800'"),
        *(f"s.str[{i}]" for i in (0, 2, -1, -3)),
        *(f"s.str.pad({n}, {side!r}, '*')" for n in (4, 41) for side in ("left", "right", "both")),
        *("s.str.zfill(6)", "s.str.replace('a', '')", "s.str.replace('xx', 'é' * 20, n=2)"),
        *("s.str.replace('ab', '-', regex=True)", "s.str.replace('é', 'e', n=0)", "s.str.strip()"),
        *(f"s {op} s.sample(frac=1, random_state=1).values" for op in ("<", "<=", "!=", ">")),
        *("s == s.str.strip()", "s >= s.str[:9]", "s == s.astype('string')"),
    ]
    fast = {
        "StringMethods.__getitem__": 40,
        "StringMethods.pad": 6,
        "ArrowStringArray._str_replace": 4,
        "StringMethods.endswith": 8,
        "ArrowStringArray._str_contains": 9,
        "ArrowStringArray._cmp_method": 14,
        "ArrowExtensionArray._evaluate_op_method": 4,
    }
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize("nulls", [False, True])
def test_searches_and_lengths_where_the_null_is_na(nulls):
    series = words("string[pyarrow]", UNICODE, 90, 900, nulls)
    nas = ["", ", na=True", ", na=False", ", na=None"]
    calls = [f"s.str.{method}('a'{na})" for method in ("contains", "endswith") for na in nas]
    calls += ["s.str.len()", "pd.Index(s).str.len()", "pd.Index(s.astype('str')).str.len()"]
    check(lambda: each(series, calls), fast={"StringMethods.endswith": 4, "StringMethods.len": 3})


def test_edits_that_change_few_rows():
    series = words("str", ["a", "é", "漢字"], 200, 900, nulls=False) + "z"
    series.iloc[[70, 150]] = [" a ", None]
    calls = ["s.str.strip()", "s.str.rstrip('a ')", "s.str[:10]", "s.str.zfill(2)"]
    check(lambda: each(series, calls), fast=["StringMethods.strip", "StringMethods.zfill"])


def test_quick_kernels_get_threads_only_for_many_rows():
    few = pd.Series(["é", "ß", None] * 30, dtype="str")
    calls = ["s.str.lower()", "s.str[::2]", "s < 'b'"]
    many = few.repeat(12_000)
    expected = each(many, calls)
    towpath.install(threads=2)
    before = totals()[1]
    each(many[:100_000], calls)
    assert (totals()[1] - before)["too few rows to repay threads"] == len(calls)
    before = totals()[0]
    actual = each(many, calls)
    assert (totals()[0] - before).total() == len(calls)
    towpath.uninstall()
    assert all(actual[call].equals(expected[call]) for call in calls)


def test_a_sample_finds_rows_beyond_ascii(monkeypatch):
    series = pd.Series(["Ab"] * 2900 + ["Éa"] * 200, dtype="str")
    in_slices = Mock(wraps=per_value.in_slices)
    monkeypatch.setattr(per_value, "in_slices", in_slices)
    check(lambda: series.str.title(), fast="StringMethods.title")
    in_slices.assert_not_called()
    check(lambda: series.str.lower(), fast=())
    in_slices.assert_called()


def test_every_ascii_character_and_every_space():
    others = [*range(0x2000, 0x200C), *range(0x2027, 0x2031), 0x85, 0xA0, 0xE9, 0x1680, 0x180E]
    points = [*range(128), *range(128), *others, 0x205F, 0x3000]
    series = pd.Series([f"{chr(i)}mM{chr(i)}" for i in points] + [None], dtype="str")[1:]
    names = ["lower", "upper", "title", "capitalize", "strip", "lstrip", "rstrip"]
    calls = [f"s.str.{name}()" for name in names] + ["s.str.split()", "s.str.zfill(7)"]
    check(lambda: each(series, calls), fast=[f"StringMethods.{name}" for name in names])


@pytest.mark.parametrize("letter", ["é", "ß", "İ", "ǆ"])
def test_the_case_of_a_few_rows_beyond_ascii(letter):
    series = words("str", [*ASCII * 3, letter], 200, 900)
    calls = [f"s.str.{name}()" for name in ["lower", "upper", "title", "capitalize"]]
    check(lambda: each(series, calls), fast={"StringMethods.title": letter == "é"})


@pytest.mark.parametrize("kind", ARROW)
@pytest.mark.parametrize("shape", [(60, 25), (150, 900)])
def test_results_with_several_columns(kind, shape):
    series = words(kind, UNICODE, *shape)
    calls = [
        *(f"s.str.split({how}, expand=True)" for how in ["'-'", "'a', n=1", "None", "'a|b'"]),
        *("s.str.split('ab', regex=False, expand=True)", "s.str.split('', expand=True)"),
        *("s.where(s == '?').str.split('-', expand=True)", "s.str.extract('a')"),
        *(r"s.str.extract(r'(?P<n>\d)(\w)?')", "s.str.extract('(?P<n>b)', re.I, expand=False)"),
        *("s.str.extract('(a*)', expand=False)", "s.str.extract('(q)')"),
        *("s.str.cat(s.shift(), sep='-')", "s.str.cat([s.shift(), s], na_rep='?')"),
        *("s.str.rsplit('a', n=1, expand=True)", "s.str[:0].str.split(expand=True)"),
        *("s.str.split(n=1, expand=True)", "s.astype(object).str.extract('(a)|b', expand=False)"),
        *("s.str.cat(s[::-1])", "s.str.cat(sep=',')"),
    ]
    fast = {"StringMethods.split": 6, "StringMethods.extract": 4, "StringMethods.cat": 2}
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize("kind", ["str", "string[pyarrow]", "object"])
@pytest.mark.parametrize(
    "texts",
    [
        ["1", "007", "9" * 18],
        ["1", "9" * 19],
        ["-0", "1.5", None, "1e3"],
        ["0x1f", "", " 2", "9" * 30],
    ],
)
def test_text_as_numbers(kind, texts):
    series = pd.Series(texts * 3, dtype=kind, name="n")
    calls = [
        *("pd.to_numeric(s)", "pd.to_numeric(s, 'coerce', downcast='integer')"),
        *("pd.to_numeric(s, 'coerce', dtype_backend='numpy_nullable')", "s.astype(int)"),
        "s.astype('float32')",
    ]
    check(lambda: each(series, calls), fast="to_numeric")


def decimals(rows=150):
    rng = np.random.default_rng(1)
    values = rng.normal(size=rows) * 10.0 ** rng.integers(-9, 15, rows)
    forms = ["{:.0f}", "{:.2f}", "{!r}", "{:.20f}", "{:.12e}", "{:019.0f}"]
    return [forms[i % len(forms)].format(value) for i, value in enumerate(values.tolist())]


@pytest.mark.parametrize("kind", ["str", "object"])
@pytest.mark.parametrize(
    "odd",
    [
        [None, "-0", ".5", "5.", "-.5", "1e-400", "+1", " 2 ", "inf", "1e999", "9" * 18],
        ["", "-", ".", "1,5", "1_0", "1e 5", "nan", "0x1f", "1.2.3", "1e", "--1", "\u0663"],
    ],
)
def test_distinct_decimals(kind, odd):
    series = pd.Series(decimals() + odd, dtype=kind)
    calls = ["pd.to_numeric(s, 'coerce')", "pd.to_numeric(s, 'coerce', downcast='float')"]
    calls += ["pd.to_numeric(s)", "s.astype(float)", "s[:150].astype('f4')"]
    fast = {"to_numeric": 2, "ArrowStringArray.astype": kind == "str"}
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize(
    "last", ["7", None, "x", "", " 7", "7.0", "9" * 19, "9" * 20, "-" + "9" * 19]
)
def test_one_row_decides_the_dtype_of_integers(last):
    series = pd.Series([*map(str, range(-99, 99)), "9" * 18, last], dtype="str")
    calls = [
        "pd.to_numeric(s)",
        "pd.to_numeric(s, 'coerce')",
        "pd.to_numeric(s[:99], downcast='signed')",
    ]
    calls += [f"s[:{rows}].astype({dtype!r})" for rows in (99, 200) for dtype in ("i1", "u8", "i8")]
    check(lambda: each(series, calls), fast={"to_numeric": 1, "ArrowStringArray.astype": 2})


@pytest.mark.parametrize("kind", ["int8", "int64", "uint64", "float32", "float64"])
def test_distinct_numbers_as_text(kind):
    bits = np.random.default_rng(2).bytes(200 * np.dtype(kind).itemsize)
    powers = (7.0 ** np.arange(-8, 22) if "float" in kind else np.arange(11)).astype(kind)
    series = pd.Series(np.append(np.frombuffer(bits, kind), powers))
    if kind == "float32" and numpy_is_before("2.3.0"):
        check_declines(lambda: series.astype(str), "signalling NaN")
        series = series.dropna()
    check(lambda: [series.astype(str), series[::-2].astype("string")], fast={"_astype_nansafe": 2})


def test_floats_as_text_keep_the_sign_of_zero():
    series = pd.Series([0.0, -0.0, np.nan, 0.1, 1e22, np.inf] * 3)
    check(
        lambda: [series.astype(str), series.astype("f4").astype("string")], fast="_astype_nansafe"
    )


@pytest.mark.parametrize("kind", ARROW)
def test_map(kind):
    series = pd.Series(["a", "b", None, "c", "a"], dtype=kind)
    mappers = [{"a": 1}, {"a": "x", np.nan: "y"}, {}, pd.Series(pd.Categorical([1, 2]), ["b", "a"])]
    check(lambda: [series.map(mapper) for mapper in mappers], fast={"IndexOpsMixin._map_values": 4})


def test_kinds_of_null_stay_apart():
    series = pd.Series(["a", None, np.nan, pd.NA, "a"], dtype=object)
    check_declines(series.str.upper, "more than one kind of null")


@pytest.mark.parametrize("kind", [*ARROW, "string[python]", "object"])
def test_splitting_distinct_text(kind):
    series = words(kind, [*UNICODE, " ", "a"], 80, 900)
    ways = ["", "n=1", "'a'", "'a', n=2", "'ab', n=0", "'xx', n=1", "'é'", "'.'", "'a.'", "''"]
    calls = [f"s.str.{method}({way})" for method in ("split", "rsplit") for way in ways]
    calls += ["s.str.split('.', regex=True)", "s.where(s == '?').str.split()"]
    check(lambda: each(series, calls), fast={"ObjectStringArrayMixin._str_split": 9})


@pytest.mark.parametrize("odd", [np.nan, None, "text", ("a", "b"), [1], ["a", None], [["a"]]])
def test_what_follows_a_split(odd):
    lists = words("str", UNICODE, 70, 900, nulls=odd is np.nan).str.split()
    lists.iloc[[69]] = pd.Series([odd], dtype=object).to_numpy()
    calls = [f"s.str[{i}]" for i in (0, 1, -1, -2, 9)] + ["s.str.len()", "s.dropna().str.len()"]
    calls += [
        "s.explode()",
        "s.explode(True)",
        "s.to_frame().explode('word')",
        "s.str[:0].explode()",
    ]
    names = ["ObjectStringArrayMixin._str_get", "ObjectStringArrayMixin._str_len", "Series.explode"]
    check(lambda: each(lists, calls), fast=names if odd is np.nan else ())


@pytest.mark.parametrize("odd", ["", "a\0b", "\ud800", None, np.nan, pd.NA, pd.NaT, 1, b"b"])
def test_strings_held_as_objects(odd):
    objects = pd.Series([*words("object"), *"ab" * 40, odd, "é"], dtype=object)
    calls = ["s.astype(str)", "s[::-3].astype('string')", "s.isna()", "s.to_frame().notna()"]
    calls += ["s == 'a'", "s[::-1] != 'é'", "s.to_frame() == ''", "s[:99] == 'b'", "s[:99].isna()"]
    check(lambda: each(objects, calls), fast=["_isna_string_dtype", "comp_method_OBJECT_ARRAY"])


@pytest.mark.parametrize("kind", ARROW)
def test_replacing_in_distinct_text_with_pythons_re(kind):
    series = words(kind, UNICODE, 150, 900)
    calls = [
        "s.str.replace('B.', '-', case=False)",
        r"s.str.replace(r'(?<=a)(.)', r'\1\1', 1, regex=True)",
    ]
    calls += [
        "s.str.replace(re.compile('a*'), 'é', regex=True)",
        "s.str.replace('b', '', flags=re.I)",
    ]
    calls += [
        r"s.str.replace('(?=a)', r'\2', regex=True)",
        "s.str.replace('a', '\\ud800', case=False)",
    ]
    calls += [r"s.str.replace(r'(?i)a\B', r'\g<0>-', regex=True)"]
    fast = {"ObjectStringArrayMixin._str_replace": 2, "ArrowStringArray._str_replace": 3}
    check(lambda: each(series, calls), fast=fast)


def test_rows_do_not_share_lists():
    towpath.install(min_rows=0)
    lists = pd.Series(["a b", None, "a b"]).str.split()
    lists[0].append("c")
    assert lists[2] == ["a", "b"]
    assert gc.isenabled()


def test_a_callable_is_called_for_each_row():
    def compute():
        counter = iter(range(9))
        return pd.Series(["a"] * 5).str.replace("a", lambda _: str(next(counter)), regex=True)

    check_declines(compute, "a repl of type function")


def test_a_pattern_warns_as_in_stock():
    def compute():
        re.purge()
        return words("object").str.count("[[a]")

    check_declines(compute, "a warning in stock")


def test_quiet_stock_leaves_other_threads_warnings_alone():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        before = list(warnings.filters)
        with quiet_stock():
            other = threading.Thread(target=warnings.warn, args=("theirs",))
            other.start()
            other.join()
        with pytest.raises(Declined, match="a warning"), quiet_stock():
            warnings.warn("ours", stacklevel=1)
        assert_identical(warnings.filters, before)
    assert [str(warning.message) for warning in caught] == ["theirs"]


def test_a_sample_tells_repeated_values_from_distinct_ones():
    distinct = pd.Series(np.arange(30_000)).astype(str)
    towpath.install(min_rows=0, threads=1)
    for series, is_fast in (distinct, False), (distinct[:300].repeat(100), True):
        before = totals()[0]
        series.str.swapcase()
        assert (totals()[0] - before)["StringMethods.swapcase"] == is_fast
