import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import NULLABLE, TYPES, fewer_examples, samplers

few = fewer_examples(6)
containers = st.sampled_from([list, set, tuple, pd.Series.copy, lambda members: members.array])


def hook_for(kind):
    return "ArrowStringArray.isin" if kind in ("str", "string[pyarrow]") else "isin"


@pytest.mark.parametrize("kind", TYPES)
@few
@given(samplers(min_rows=1), st.sampled_from([5, 1, 40, 900]), containers)
def test_members_of_the_same_type(kind, sampler, count, container):
    series, members = sampler.series(kind, name="s"), sampler.series(kind, count)
    # Stock tells the kinds of null apart among objects, which is what these members become.
    nulls_differ = members.hasnans and kind in (*NULLABLE, "object", "string[python]")
    plain = members.dropna() if nulls_differ else members
    # Stock refuses two arrays of float16, and has nothing to do without members.
    is_fast = kind != "float16" and len(plain)
    check(lambda: series.isin(container(plain)), fast=hook_for(kind) if is_fast else ())
    if nulls_differ:
        check(lambda: series.isin(container(members)), fast=())


@given(samplers(), st.sampled_from(TYPES), st.sampled_from(TYPES), containers)
def test_members_of_any_type_have_stocks_outcome(sampler, kind, other, container):
    series, members = sampler.series(kind), container(sampler.series(other, 30))
    check(lambda: series.isin(members), fast=())


@pytest.mark.parametrize(
    "kind", ["int8", "uint8", "int64", "uint64", "float32", "float64", "Int64"]
)
@pytest.mark.parametrize("members", [[], [1, -1, 300], range(3), [1.0, 2.5, np.nan], [1, 2.5]])
def test_python_numbers(kind, members):
    series = pd.Series([0, 1, 2, 44, 127], dtype=kind)
    check(lambda: series.isin(members), fast="isin")


NEAR_THE_LIMITS = [0, 1, 2**24, 2**24 + 1, 2**53, 2**53 + 1, 2**63 - 1]


@pytest.mark.parametrize("kind", ["int64", "uint64", "float32", "float64", "bool", "str", "object"])
def test_odd_members_have_stocks_outcome(kind):
    series = pd.Series(NEAR_THE_LIMITS).astype(kind)
    if kind.startswith("float"):
        series = pd.concat([series, pd.Series([np.nan, 0.1, np.inf], dtype=kind)])
    for members in [
        *([each] for each in [2**24 + 1, 2**53, 2**53 + 1, 2.0**53, 2**63, -(2**63), 2**70]),
        *([each] for each in [True, None, pd.NA, pd.NaT, "1", b"1", (1, 2), -0.0, 0.1]),
        *([each] for each in [np.float64("nan"), np.float32("nan"), np.float32(0.1), np.inf]),
        [2**53 + 1, 0.5],
        [2**63, -1],
        np.array([2**53 + 1], np.uint64),
        np.array([], "M8[s]"),
        np.array(["1"]),
        np.eye(2),
        "1",
    ]:
        check(lambda members=members: series.isin(members), fast=())


def test_past_a_million_rows_stock_compares_another_way():
    series = pd.Series(np.resize(np.array([0.1, 3, np.nan, 2**24], np.float32), 1_000_001))
    check(lambda: series.isin([0.1, 3, np.nan, 2**24 + 1]), fast="isin")


@pytest.mark.parametrize("null", [None, np.nan, pd.NA, pd.NaT, np.float32("nan")])
@pytest.mark.parametrize("kind", ["str", "string[pyarrow]", "string[python]", "object"])
def test_null_members_of_strings(kind, null):
    series = pd.Series(["a", None, "b"], dtype=kind)
    check(lambda: (series.isin([null]), series.isin(["a", null])), fast=())


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda: pd.Series([1, 2]).isin(iter([1])), "members of type"),
        (lambda: pd.Series([1, 2]).isin(["1"]), "members of dtype"),
        (lambda: pd.Series(["a", None], dtype=object).isin([None]), "a null among the members"),
    ],
)
def test_declines(compute, reason):
    check_declines(compute, reason)


def test_long_object_strings_stay_with_their_cached_hashes():
    words = pd.Series(["x" * 40, "y" * 40] * 6000, dtype=object)
    for compute in (lambda: words.isin(["x" * 40]), words.value_counts, words.duplicated):
        check_declines(compute, "long strings")
