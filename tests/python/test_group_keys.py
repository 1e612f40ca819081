"""Which group each row is in, and what stock does with a grouper that the rules have filled."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from comparison import assert_identical, check, check_declines, result_or_error
from samples import PERIOD, TYPES, fewer_examples, group_options, samplers

SIZE = "BaseGrouper.size"
NUMBER = "Grouping._codes_and_uniques"
# An index cannot hold float16, so stock refuses most such keys.
KEYS = [kind for kind in [*TYPES, PERIOD] if kind != "float16"]


def with_values(sampler, kinds):
    frame = sampler.frame(**{f"k{i}": kind for i, kind in enumerate(kinds)})
    keys = list(frame.columns)
    frame["v"] = sampler.rng.normal(size=sampler.rows)
    return frame, keys


def summary(grouped):
    return grouped.size(), grouped["v"].var(), grouped.ngroup()


def numbered(frame, keys, options):
    """The keys that the rule numbers. Stock adds the unobserved and null groups of categories."""
    categorical = [frame[key] for key in keys if frame[key].dtype == "category"]
    left = sum(
        not options["observed"] or (key.hasnans and not options["dropna"]) for key in categorical
    )
    return {NUMBER: len(keys) - left, SIZE: 1}


@pytest.mark.parametrize("kind", KEYS)
@fewer_examples(5)
@given(sampler=samplers(), options=group_options())
def test_every_type_of_key(kind, sampler, options):
    frame, keys = with_values(sampler, [kind])
    check(lambda: summary(frame.groupby(keys, **options)), fast=numbered(frame, keys, options))


@given(sampler=samplers(), options=group_options())
@fewer_examples(5)
def test_float16_keys(sampler, options):
    frame, keys = with_values(sampler, ["float16"])
    check(lambda: summary(frame.groupby(keys, **options)), fast=())


@pytest.mark.parametrize("observed", [True, False])
@given(sampler=samplers(), data=st.data())
def test_several_keys(observed, sampler, data):
    kinds = data.draw(st.lists(st.sampled_from(KEYS), min_size=2, max_size=3))
    options = data.draw(group_options(observed=observed))
    if not observed:  # The result has a row for each combination.
        sampler.distinct, kinds[0] = min(sampler.distinct, 12), "category"
    frame, keys = with_values(sampler, kinds)
    # pandas 3.0 fails on unobserved categories beside a key that is all null.
    fails = isinstance(result_or_error(frame.groupby(keys, **options).size), IndexError)
    fast = () if fails else numbered(frame, keys, options)
    check(lambda: summary(frame.groupby(keys, **options)), fast=fast)


@fewer_examples(3)
@given(sampler=samplers(min_rows=513, distinct=200, null_share=0.01), options=group_options())
def test_keys_that_overflow_63_bits(sampler, options):
    frame, keys = with_values(sampler, ["float64", "str", "Int32"] * 6)
    frame = pd.concat([frame, frame[::2]], ignore_index=True)
    check(lambda: summary(frame.groupby(keys, **options)), fast={NUMBER: len(keys), SIZE: 1})


@given(
    sampler=samplers(distinct=12),
    kinds=st.lists(st.sampled_from(KEYS), min_size=1, max_size=2),
    options=group_options(),
)
def test_index_levels_as_keys(sampler, kinds, options):
    frame, keys = with_values(sampler, kinds)
    frame = frame.set_index(keys).assign(c=sampler.array("int8"))
    check(
        lambda: [summary(frame.groupby(by, **options)) for by in (keys, [keys[-1], "c"])],
        fast={SIZE: 2},
    )


@pytest.mark.parametrize("count", [126, 127, 128, 129, 32767, 32768])
@pytest.mark.parametrize("dtype", ["float64", "category"])
def test_counts_at_the_end_of_a_width(count, dtype):
    key = pd.Series(np.append(np.nan, np.arange(count)[::-1])).astype(dtype)
    check(
        lambda: [key.groupby(key, sort=sort, dropna=False).size() for sort in (True, False)],
        fast=SIZE,
    )


@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("key", [[1, 0.0, -0.0, -1], [-1, -0.0, 0.0, 1], [0.0, 1, -0.0, -1]])
def test_which_zero_stands_for_a_group(key, sort):
    check(lambda: pd.Series(range(4)).groupby(np.array(key), sort=sort).size(), fast=SIZE)


USES = {
    "transform": lambda grouped: grouped["v"].transform("mean"),
    "cumsum": lambda grouped: grouped["v"].cumsum(),
    "shift": lambda grouped: grouped["v"].shift(),
    "quantile": lambda grouped: grouped["v"].quantile(0.3),
    "apply": lambda grouped: grouped["v"].apply(lambda values: values.sum()),
    "filter": lambda grouped: grouped.filter(lambda group: len(group) > 2),
    "iteration": list,
    "groups": lambda grouped: dict(grouped.groups),
    "indices": lambda grouped: grouped.indices,
    "ngroup": lambda grouped: grouped.ngroup(ascending=False),
    "cumcount": lambda grouped: grouped.cumcount(),
    "rolling": lambda grouped: grouped["v"].rolling(2).sum(),
    "value_counts": lambda grouped: grouped["w"].value_counts(normalize=True),
    "binned value_counts": lambda grouped: grouped["w"].value_counts(bins=2),
}


@pytest.mark.parametrize("width", [1, 2])
@fewer_examples(4)
@given(sampler=samplers(distinct=3, extremes=False), data=st.data(), options=group_options())
def test_stock_uses_the_grouper_afterwards(width, sampler, data, options):
    kinds = [data.draw(st.sampled_from(KEYS)) for _ in range(width)]
    frame, keys = with_values(sampler, kinds)
    frame["w"] = sampler.rng.integers(0, 3, len(frame))

    def compute():
        grouped = frame.groupby(keys, **options)
        grouped.size()
        return {name: result_or_error(use, grouped) for name, use in USES.items()}

    check(compute, fast=SIZE)


@pytest.mark.parametrize("kinds", [["str"], ["category"], ["int16", "ordered category"]])
@fewer_examples(8)
@given(sampler=samplers(distinct=12), options=group_options())
def test_a_used_groupby_pickles_for_stock(kinds, sampler, options):
    frame, keys = with_values(sampler, kinds)
    towpath.install(min_rows=0)
    grouped = frame.groupby(keys, **options)
    grouped.size()
    pickled = pickle.dumps(grouped)
    towpath.uninstall()
    assert b"towpath" not in pickled
    assert_identical(summary(pickle.loads(pickled)), summary(frame.groupby(keys, **options)))


@pytest.mark.parametrize("observed", [True, False])
@pytest.mark.parametrize("dtype", ["int8", "category"])
def test_a_used_groupby_ignores_a_change_of_key(dtype, observed):
    def compute():
        frame = pd.DataFrame({"k": [1, 0, 1], "v": [1, 2, 4]}).astype({"k": dtype})
        grouped = frame.groupby("k", observed=observed)
        grouped.size()
        frame.iloc[0, 0] = 0
        return grouped.size()

    check(compute, fast={SIZE: 2})


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("dropna", [False, True])
@pytest.mark.parametrize("used", [0, 5, 150])
def test_a_few_of_many_categories(used, dropna, sort, ordered):
    rng = np.random.default_rng(0)
    codes = rng.choice([-1, *rng.permutation(300)[:used]], 500)
    key = pd.Categorical.from_codes(codes, [f"c{i}" for i in rng.permutation(300)], ordered)
    frame = pd.DataFrame({"k": key, "other": codes % 2, "v": rng.normal(size=500)})
    for keys in ("k", ["other", "k"]):
        check(
            lambda keys=keys: summary(frame.groupby(keys, sort=sort, dropna=dropna)),
            fast="recode_for_groupby",
        )


def test_times_with_a_frequency():
    times = pd.date_range("2020-01-01", periods=5)
    values = pd.Series(range(5), times)
    keys = [times, times[::-1], times.array, pd.Series(times, times)]
    check(lambda: [values.groupby(key).size() for key in keys], fast={SIZE: len(keys)})


@pytest.mark.parametrize("key", [[1, "a", 1], [(1, 2), (0, 1), (1, 2)], [b"a", b"b", b"a"]])
def test_objects_other_than_strings_decline(key):
    check_declines(lambda: pd.Series(range(3)).groupby(pd.Series(key)).sum(), "object")
