import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import CONFIGURATIONS, check, check_declines, totals
from samples import TYPES, fewer_examples, samplers
from towpath.compat import frames

few = fewer_examples(6)
hows = st.sampled_from(["inner", "left", "right", "outer", "left_anti", "right_anti"])
# pandas has no index and no hash table for float16.
KEYS = [kind for kind in TYPES if kind != "float16"]
keys = st.sampled_from(KEYS)
REORDERED = "an inner join that this pandas reorders"
SORTED = "keys that are sorted already"


def sides(sampler, left_kinds, right_kinds=None, value="float64"):
    """Two frames with keys k0, k1 and so on, short enough for every pair of rows to match."""
    left_rows = min(sampler.rows, 513)
    right_rows = sampler.rng.choice([1, 5, 40, 100] if sampler.distinct > 12 else [1, 5, 17])
    return [
        sampler.frame(rows, **{f"k{i}": kind for i, kind in enumerate(kinds)}, v=value)
        for rows, kinds in [(left_rows, left_kinds), (right_rows, right_kinds or left_kinds)]
    ]


def check_join(compute, fast="get_join_indexers"):
    """Two declines depend on the keys' values, and have tests of their own."""
    before = totals()[0]
    reasons = check(compute, fast=())
    if fast and not any(reason.startswith((REORDERED, SORTED)) for reason in reasons):
        assert (totals()[0] - before)[fast] >= len(CONFIGURATIONS), reasons


def check_merge(left, right, **options):
    on = [name for name in left if name != "v"]
    check_join(lambda: left.merge(right, on=on, **options))


@pytest.mark.parametrize("kind", KEYS)
@few
@given(samplers(min_rows=1), hows, st.booleans(), st.booleans(), st.sampled_from(TYPES))
def test_one_key(kind, sampler, how, sort, unique, value):
    left, right = sides(sampler, [kind], value=value)
    check_merge(left, right.drop_duplicates("k0") if unique else right, how=how, sort=sort)


@few
@given(samplers(min_rows=100), st.lists(keys, min_size=1, max_size=2), hows, st.booleans())
def test_a_short_left_side(sampler, kinds, how, unique):
    long, short = sides(sampler, kinds)
    check_merge(short[:5], long.drop_duplicates("k0") if unique else long, how=how)


@given(samplers(min_rows=1), st.lists(keys, min_size=2, max_size=4), hows, st.booleans())
def test_many_keys(sampler, kinds, how, sort):
    left, right = sides(sampler, kinds)
    right = pd.concat([right, left[::-7]], ignore_index=True)
    check_merge(left, right, how=how, sort=sort)


@few
@given(samplers(rows=513, distinct=5000, null_share=0.1), hows, st.booleans())
def test_keys_that_overflow_63_bits(sampler, how, sort):
    left, right = sides(sampler, ["int64", "str", "float64", "datetime64[ns]", "UInt64"] * 2)
    check_merge(left, pd.concat([right, left[::-2], left[:9]]), how=how, sort=sort)


MIXED = [
    ("int8", "int64"),
    ("uint8", "uint64"),
    ("uint32", "int16"),
    ("int64", "float64"),
    ("int8", "float32"),
    ("float32", "float64"),
    ("Int8", "int64"),
    ("Int32", "Int64"),
    ("Float32", "Float64"),
    ("bool", "boolean"),
    ("str", "object"),
    ("str", "string[python]"),
    ("string[pyarrow]", "object"),
    ("category", "str"),
    ("category", "ordered category"),
]


@pytest.mark.parametrize("kinds", MIXED, ids="-".join)
@fewer_examples(8)
@given(samplers(min_rows=1), hows, st.booleans(), st.booleans())
def test_keys_of_two_dtypes(kinds, sampler, how, sort, exchanged):
    first, second = kinds[::-1] if exchanged else kinds
    check_merge(*sides(sampler, [first], [second]), how=how, sort=sort)


@given(samplers(), st.lists(st.tuples(*[st.sampled_from(TYPES)] * 2), min_size=1, max_size=2), hows)
def test_any_two_dtypes_have_stocks_outcome(sampler, pairs, how):
    left, right = sides(sampler, *zip(*pairs, strict=True))
    check(lambda: left.merge(right, how, on=list(left.columns[:-1])), fast=())


@pytest.mark.parametrize("categories", ["permuted", "different"])
@fewer_examples(2)
@given(samplers(min_rows=1), st.integers(1, 2), hows, st.booleans())
def test_categories(categories, sampler, count, how, sort):
    left, right = sides(sampler, ["category", "bool"][:count])
    own = right["k0"].cat.categories
    own = own[::-1] if categories == "permuted" else own[1:].insert(0, "new")
    right["k0"] = right["k0"].cat.set_categories(own)
    check_merge(left, right, how=how, sort=sort)


@fewer_examples(2)
@given(samplers(min_rows=1), keys, hows, st.sampled_from([None, "1:1", "m:1", "1:m", "m:m"]))
def test_indicator_and_validate(sampler, kind, how, validate):
    left, right = sides(sampler, [kind])
    if validate in ("1:1", "1:m"):
        left = left.drop_duplicates("k0")
    if validate in ("1:1", "m:1"):
        right = right.drop_duplicates("k0")
    check_merge(left, right, how=how, indicator=True, validate=validate)


def test_failed_validation_raises_as_in_stock():
    frame = pd.DataFrame({"k": [2, 1, 2]})
    check(lambda: frame.merge(frame, validate="1:1"), fast=())


@few
@given(samplers(min_rows=1), st.sampled_from(TYPES))
def test_cross(sampler, value):
    left, right = sides(sampler, ["int8"], value=value)
    fast = "BaseBlockManager.reindex_indexer" if len(left) > 1 else ()
    check(lambda: left.merge(right, "cross"), fast=fast)


@given(samplers(min_rows=1), st.lists(keys, min_size=1, max_size=3), hows, st.booleans())
def test_columns_with_an_index(sampler, kinds, how, sort):
    left, right = sides(sampler, kinds)
    on = list(left.columns[:-1])
    if len(on) > 1:
        right = pd.concat([right, left[::-7]]).dropna(subset=on)
    right = right.set_index(on)
    hook = "_left_join_on_index" if how.startswith("left") else "get_join_indexers"
    check_join(
        lambda: left.join(right, on, how, rsuffix="r", sort=sort), hook if len(right) else ()
    )


@given(samplers(), st.lists(keys, min_size=1, max_size=2), hows, st.booleans(), st.booleans())
def test_two_indexes(sampler, kinds, how, sort, unique):
    left, right = sides(sampler, kinds)
    on = list(left.columns[:-1])
    left, right = ((f.drop_duplicates(on) if unique else f).set_index(on) for f in (left, right))

    def compute():  # An index caches what it learns, so each run has its own.
        first, second = (side.set_axis(side.index.copy(deep=True)) for side in (left, right))
        joined = first.join(second, how=how, rsuffix="r", sort=sort)
        return joined, first.index.is_unique, second.index.is_unique

    # Stock merges sorted labels in one pass, and looks up unique ones.
    repeats = len(left) and not left.index.is_unique and not right.index.is_unique
    check_join(compute, "get_join_indexers_non_unique" if repeats and len(on) == 1 else ())


@pytest.mark.parametrize("kind", [kind for kind in KEYS if "category" not in kind])
@fewer_examples(12)
@given(samplers(min_rows=65, distinct=200, null_share=0.1), st.booleans())
def test_unique_labels_are_looked_up(kind, sampler, extra):
    labels = sampler.series(kind)
    labels = labels.dropna() if kind == "object" else labels
    index = pd.Index(labels.drop_duplicates()[int(extra) :], dtype=labels.dtype)
    target = pd.Index(labels, dtype=labels.dtype)
    check(lambda: index.get_indexer(target), fast="Index._get_indexer")
    other = target.unique()[::-1].rename("other")
    check(lambda: other.join(index, how="inner", return_indexers=True), fast=())


@pytest.mark.parametrize("how", ["left", "right", "inner", "outer"])
def test_an_index_join_builds_no_hash_table(how):
    rng = np.random.default_rng(0)
    orders, hashed = [(rng.permutation(500), shift) for shift in (0, 50)], []

    def compute():
        left, right = (pd.Index(np.arange(500)[order] + shift) for order, shift in orders)
        joined = left.join(right, how=how, return_indexers=True)
        hashed.append(left._engine.is_mapping_populated or right._engine.is_mapping_populated)
        return joined

    check(compute, fast="Index._join_via_get_indexer" if how == "inner" else "Index._get_indexer")
    assert hashed[0]
    assert not any(hashed[1:])


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        (np.array([], np.int64), [1], "an empty side"),
        (np.array([2, 1], np.uint64), [1, 2], "signed and unsigned"),
        (np.array([2, 1], np.float16), np.array([1, 2], np.int8), "float16"),
        (pd.Categorical(["b", "a"], ["b", "a"]), ["a", "c"], SORTED),
        (np.array([None], object), ["a", "c"], SORTED),
        (np.array([2, 1], "M8[s]"), np.array([1, 2], "M8[ms]"), "different kinds or units"),
        (pd.Categorical([2, 1]), pd.Categorical([1, 3]), "keys of dtypes"),
        ([1, 10**6, 10**9], [1, 10**9], SORTED),
    ],
)
def test_declines(left, right, reason):
    left, right = pd.DataFrame({"k": left}), pd.DataFrame({"k": right})
    check_declines(lambda: left.merge(right), reason)


@pytest.mark.parametrize("how", ["left", "right", "inner", "outer"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        (np.array([None], object), np.array(["a", "b"], object)),
        (np.array([None], object), np.array([np.nan], object)),
        (pd.array([None], "str"), pd.array(["a", "b"], "str")),
        (pd.array([None], "Int8"), pd.array([1, 2], "Int8")),
        (np.array(["NaT"], "M8[s]"), np.array([1, 2], "M8[s]")),
        (pd.Categorical(["b", "a"], ["b", "a"]), pd.Categorical(["a", "b"], ["a", "b"])),
        (pd.Categorical([None, "a"]), pd.Categorical(["a", "a"])),
        (np.array([2**53, 2**53 + 1]), np.array([1.0, 2.0**53])),
    ],
)
def test_keys_that_may_count_as_sorted(left, right, how):
    left, right = (pd.Series(k, dtype=k.dtype, name="k").reset_index() for k in (left, right))
    check(lambda: [left.merge(right, how, "k", sort=sort) for sort in (False, True)], fast=())


def test_a_multiindex_sorts_by_its_own_categories():
    left = pd.DataFrame({"a": pd.Categorical(list("xyx")), "b": 1})
    right = pd.DataFrame({"a": pd.Categorical(list("xy"), list("yx")), "b": 1, "v": [3, 4]})
    right = right.set_index(["a", "b"])
    check(lambda: left.join(right, ["a", "b"], sort=True), fast="_left_join_on_index")


def test_nulls_in_a_multiindex_decline():
    left = pd.DataFrame({"a": [1.0, np.nan], "b": [1, 2]})
    right = left.assign(v=[3, 4]).set_index(["a", "b"])
    check_declines(lambda: left.join(right, on=["a", "b"]), "nulls in a MultiIndex")


def test_an_inner_join_as_long_as_its_left_side():
    left, right = pd.DataFrame({"k": [3, 1, 2, 1]}), pd.DataFrame({"k": [2, 1, 2], "v": [0, 1, 2]})
    if frames.INNER_JOIN_ASSUMES_ONE_TO_ONE:
        check_declines(lambda: left.merge(right), REORDERED)
    else:
        check(lambda: left.merge(right), fast="get_join_indexers")
