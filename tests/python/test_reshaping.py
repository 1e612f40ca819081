import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from comparison import check, check_declines, result_or_error, totals
from samples import fewer_examples, samplers

KEYS = st.sampled_from(["int64", "str", "float64", "category", "datetime64[ns]"])
VALUES = st.sampled_from(["float64", "float32", "int8", "uint64", "bool", "Int32", "str"])
FEW = samplers(min_rows=9, distinct=12)


def long_table(sampler, keys, values, *, full=False):
    """Indexed by keys that do not repeat. `full` gives every combination of them a row."""
    labels = sampler.frame(**{f"k{i}": kind for i, kind in enumerate(keys)})
    if full:
        levels = [labels[name].drop_duplicates()[:4] for name in labels]
        index = pd.MultiIndex.from_product(levels)
        index = index.sort_values() if sampler.order == "rising" else index
    else:
        index = pd.MultiIndex.from_frame(labels.drop_duplicates())
    frame = sampler.frame(len(index), **{f"v{i}": kind for i, kind in enumerate(values)})
    return frame.set_axis(index).copy()


@fewer_examples(5)
@given(
    sampler=FEW,
    keys=st.lists(KEYS, min_size=2, max_size=3),
    values=st.lists(VALUES, min_size=1, max_size=2),
    level=st.sampled_from([-1, 0, ["k1", "k0"]]),
    fill=st.sampled_from([None, None, 0, 7]),
    full=st.booleans(),
)
def test_unstack(sampler, keys, values, level, fill, full):
    frame = long_table(sampler, keys, values + values[:1], full=full)
    frame = frame.iloc[sampler.seed % 2 : len(frame) // (1 + sampler.seed % 3 // 2) + 1]

    def compute():
        parts = (frame, frame.iloc[:, [0, -1]].copy(), frame["v0"])
        return [result_or_error(part.unstack, level, fill_value=fill) for part in parts]

    check(compute, fast=())


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(3, None)])
def test_pivot_runs_fast_and_shares_memory_as_stock_does(rows):
    def compute():
        cells = np.arange(60)
        frame = pd.DataFrame({"a": cells // 5, "b": cells % 5, "x": cells, "y": cells * 0.5})[rows]
        long = frame.set_index(["a", "b"]).copy()
        wide, part = long.unstack(), long["y"].unstack()
        shares = np.shares_memory(part.to_numpy(), long["y"].to_numpy())
        wide.iloc[0, 0] = part.iloc[0, 0] = -1
        return frame.pivot(index="a", columns="b", values=["x", "y"]), wide, part, long, shares

    check(compute, fast={"_Unstacker._make_selectors": 3, "_Unstacker.get_new_values": 1})


def test_what_unstack_leaves_to_stock():
    series = pd.Series([1.5, 2, 3], index=[[2, 1, 2], ["b", "a", "a"]])
    check_declines(lambda: pd.concat([series, series]).unstack(), "labels that repeat")
    check_declines(lambda: series.unstack(sort=False), "sort=False")
    check_declines(lambda: series.astype("int8").unstack(fill_value=0.5), "cannot hold")
    check(lambda: series.astype("M8[s]").unstack(), fast="get_group_index_sorter")


@fewer_examples(8)
@given(sampler=FEW, margins=st.booleans(), dropna=st.booleans())
def test_pivot_table(sampler, margins, dropna):
    frame = sampler.frame(a="str", b="int64", x="float64").fillna({"a": "?", "x": 1.0})
    check(
        lambda: frame.pivot_table("x", "a", "b", aggfunc="max", margins=margins, dropna=dropna),
        fast="_Unstacker._make_selectors",
    )


@fewer_examples(8)
@given(
    sampler=samplers(min_rows=2),
    keys=st.lists(KEYS, min_size=1, max_size=2),
    kinds=st.lists(
        st.sampled_from(["float64", "float32", "int8", "uint64"]), min_size=2, max_size=4
    ),
    labels=st.sampled_from([list("zxyw"), range(4), pd.CategoricalIndex(list("dcab"), name="c")]),
)
def test_stack(sampler, keys, kinds, labels):
    frame = sampler.frame(**{f"v{i}": kind for i, kind in enumerate(kinds)})
    frame.columns = labels[: len(kinds)]
    indexed = frame.set_index([sampler.series(kind, name=kind) for kind in keys])
    check(lambda: (frame.stack(), indexed.copy().stack()), fast={"stack_v3": 2})


@fewer_examples(5)
@given(
    sampler=FEW,
    kind=KEYS | st.sampled_from(["object", "bool", "Int64"]),
    dummy_na=st.booleans(),
    drop_first=st.booleans(),
    dtype=st.sampled_from([None, int, "float32", np.uint8]),
)
def test_get_dummies(sampler, kind, dummy_na, drop_first, dtype):
    frame = sampler.frame(a=kind, x="float64")
    options = {"dummy_na": dummy_na, "drop_first": drop_first, "dtype": dtype}
    check(
        lambda: (
            pd.get_dummies(frame["a"], **options),
            pd.get_dummies(frame, columns=["a"], **options),
        ),
        fast={"_get_dummies_1d": 2 * (frame["a"].nunique() > 1)},
    )


def test_nullable_dummies_are_left_to_stock():
    words = pd.Series(["a", "b", None], dtype="string")
    check_declines(lambda: pd.get_dummies(words), "nullable")
    check_declines(lambda: pd.get_dummies(words, dtype="Int8"), "dtype Int8")


@fewer_examples(5)
@given(sampler=samplers(min_rows=2), keys=st.lists(KEYS, min_size=2, max_size=3))
def test_steps_on_an_index(sampler, keys):
    labels = sampler.frame(**{f"k{i}": kind for i, kind in enumerate(keys)}, text="str")
    rows = sampler.rng.permutation(len(labels))[1:]

    def compute():
        index = pd.MultiIndex.from_frame(labels)
        some = index.take(rows)
        unique = index.is_unique, some.unique().is_unique, pd.Index(labels["text"]).is_unique
        return some, unique, some[: len(some) // 2].remove_unused_levels(), index.duplicated()

    check(compute, fast={"MultiIndex.take": 1, "Index.is_unique": 2, "get_group_index": 1})


@pytest.mark.parametrize("levels", [["text"], ["text", "number"]])
def test_only_a_long_lookup_has_uniqueness_found_apart_from_stocks_table(levels):
    data = pd.DataFrame({"text": [f"k{n}" for n in range(40)], "number": range(40), "value": 1.5})
    labels = list(data.set_index(levels).index[::-1])

    def times_found(look_up):
        series = data.set_index(levels)["value"]
        towpath.install(min_rows=len(data))
        before, _ = totals()
        look_up(series)
        towpath.uninstall()
        return (totals()[0] - before)["Index.is_unique"]

    assert not times_found(lambda series: series.loc[labels[:3]])
    assert not times_found(lambda series: series.reindex(labels[:3]))
    assert not times_found(lambda series: series.at[labels[0]])
    assert not times_found(lambda series: series.to_frame().loc[labels[0], "value"])
    assert times_found(lambda series: series.reindex(labels[:30]))


@fewer_examples(8)
@given(
    sampler=samplers(min_rows=65, distinct=12, null_share=0.0),
    keys=st.lists(KEYS, min_size=2, max_size=3),
    how=st.sampled_from(["left", "right", "inner", "outer"]),
)
def test_join_on_a_multi_index(sampler, keys, how):
    left, right = (long_table(sampler, keys, ["int64"])[1:] for _ in range(2))
    check(lambda: left.join(right, how=how, rsuffix="r"), fast=())
    labels = right.index.append(right.index[:0:-1])
    check(lambda: left.index.get_indexer(labels), fast="Index._get_indexer")


@fewer_examples(5)
@given(
    sampler=samplers(min_rows=65).filter(lambda sampler: sampler.null_share < 0.5),
    keys=st.lists(KEYS | st.just("object"), min_size=1, max_size=2),
    validate=st.sampled_from(["1:1", "one_to_many", "m:1", "m:m"]),
    by_index=st.booleans(),
)
def test_merge_validates(sampler, keys, validate, by_index):
    kinds = {f"k{i}": kind for i, kind in enumerate(keys)}
    left, right = sampler.frame(min(sampler.rows, 99), **kinds), sampler.frame(9, **kinds)

    def merge(left, right):
        on = {
            "left_on": list(kinds),
            "right_index" if by_index else "right_on": by_index or list(kinds),
        }
        right = right.set_index(list(kinds)) if by_index else right
        return result_or_error(left.merge, right, validate=validate, **on)

    check(
        lambda: (merge(left, right), merge(left.drop_duplicates(), right.drop_duplicates())),
        fast="_MergeOperation._validate_validate_kwd",
    )
