"""The reductions of a group-by, over every type of value."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import (
    CATEGORIES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    PERIOD,
    TEXT,
    TIMES,
    TYPES,
    Sampler,
    fewer_examples,
    group_options,
    samplers,
)
from towpath.compat import grouping
from towpath.rules import probe

REDUCE = "BaseGrouper._cython_operation"
CHOICES = ["first", "last", "min", "max", "idxmin", "idxmax"]
REDUCTIONS = [*CHOICES, "sum", "prod", "mean", "median", "var", "std", "any", "all"]
WITH_MIN_COUNT = ["first", "last", "min", "max", "sum", "prod"]
KEY = np.array([1, 0, 1, 0])
FLOAT = pd.Series([1.5, 2.5, 4.0, 8.0])


def promised(kind):
    """The others are errors, or treat strings as Python objects: `sum`, `any` and `all`."""
    if kind in NUMBERS:
        return REDUCTIONS
    if kind == "category":
        return ["first", "last"]
    if kind in TEXT + CATEGORIES:
        return CHOICES
    more = {PERIOD: [], "timedelta64[us]": ["std", "sum", "any", "all"]}.get(kind, ["std"])
    return [*CHOICES, "mean", "median", *more]


def is_exempt(how, keywords, values, ids):
    """Whether one column, whose rows are in the groups `ids`, is among the stated declines."""
    dtype = values.dtype
    if dtype == "bool":  # From pandas 3.1 these are the same reductions.
        how = {"any": "max", "all": "min"}.get(how, how)
    is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf" and not values.hasnans
    if how in grouping.SEGMENTED_WHEN_SORTED and is_plain and ids.is_monotonic_increasing:
        return True  # Stock reduces sorted groups with NumPy's reduceat.
    if how == "sum" and dtype.kind == "m":  # Whether an overflow raises depends on the version.
        return np.abs(values.dropna().astype("int64").to_numpy(np.float64)).sum() > 2**62
    if str(dtype) in ("str", "string", "object"):
        if values.empty:  # There is no row to take a result from.
            return True
        # Stock may call each group's own method, which has other ideas of nulls and min_count.
        differs = keywords.get("min_count", 0) > 1 or (dtype == "object" and values.hasnans)
        return how in ("min", "max") and differs
    # The result's dtype depends on what stock leaves under the mask.
    return how == "std" and dtype == "Float32" and keywords.get("ddof", 1) > 1


def check_reductions(data, key, calls, hows, **options):
    """Makes each of `calls`. Those among `hows` must be fast, unless a column is exempt."""
    ids = data.groupby(key, **options).ngroup().fillna(-1)
    columns = [data] if data.ndim == 1 else [column for _, column in data.items()]

    def reduce(some):
        grouped = data.groupby(key, **options)
        return {how: result_or_error(getattr(grouped, how), **calls[how]) for how in some}

    fast = [
        how
        for how, keywords in calls.items()
        if how in hows and not any(is_exempt(how, keywords, each, ids) for each in columns)
    ]
    check(lambda: reduce(fast), fast={REDUCE: len(fast)})
    if others := [how for how in calls if how not in fast]:
        check(lambda: reduce(others), fast=())


def few_keys(sampler):
    """Stock calls Python for each group of some types, which is slow."""
    keys = sampler.rng.integers(0, min(sampler.distinct, 9), sampler.rows)
    return np.where(keys == 3, np.nan, keys)


def keys_for(sampler, kind):
    return few_keys(sampler) if kind in TEXT else sampler.array("float64")


@pytest.mark.parametrize("kind", [*TYPES, PERIOD])
@fewer_examples(6)
@given(sampler=samplers(), as_frame=st.booleans(), options=group_options(as_index=True))
def test_every_type_of_value(kind, sampler, as_frame, options):
    data = sampler.frame(v=kind) if as_frame else sampler.series(kind, name="v")
    calls = {how: {} for how in REDUCTIONS}
    check_reductions(data, keys_for(sampler, kind), calls, promised(kind), **options)


@pytest.mark.parametrize("kinds", [NUMBERS[:12], NUMBERS[12:], [*TIMES, PERIOD], TEXT + CATEGORIES])
@fewer_examples(2)
@given(sampler=samplers(), data=st.data(), min_count=st.integers(-1, 4), ddof=st.integers(-1, 3))
def test_min_count_and_ddof(kinds, sampler, data, min_count, ddof):
    kind = data.draw(st.sampled_from(kinds))
    calls = {how: {"min_count": min_count} for how in WITH_MIN_COUNT}
    calls |= {"var": {"ddof": ddof}, "std": {"ddof": ddof}}
    check_reductions(sampler.series(kind), keys_for(sampler, kind), calls, promised(kind))


@pytest.mark.parametrize("order", ["C", "F"])
@fewer_examples(2)
@given(
    sampler=samplers(),
    kind=st.sampled_from([*FLOATS, *INTEGERS, "bool", "datetime64[ns]", "timedelta64[us]"]),
)
def test_a_block_of_several_columns(order, sampler, kind):
    block = np.array([np.asarray(sampler.array(kind)) for _ in range(3)], order=order)
    frame = pd.DataFrame(block.T, copy=False)
    calls = {how: {} for how in REDUCTIONS}
    check_reductions(frame, sampler.array("float64"), calls, promised(kind))


@given(sampler=samplers(), kind=st.sampled_from([*TYPES, PERIOD]), as_frame=st.booleans())
def test_groups_without_rows(sampler, kind, as_frame):
    key = pd.Categorical(few_keys(sampler), categories=np.arange(-1.0, 10.0))
    data = sampler.frame(v=kind) if as_frame else sampler.series(kind)
    # An empty group has no idxmin, and no extreme object.
    left_out = CHOICES[2:] if kind == "object" else CHOICES[4:]
    hows = [how for how in promised(kind) if how not in left_out]
    check_reductions(data, key, {how: {} for how in REDUCTIONS}, hows, observed=False)


@fewer_examples(2)
@given(sampler=samplers(min_rows=65, order="random", distinct=12), options=group_options())
def test_list_dict_and_named_agg(sampler, options):
    frame = sampler.frame(x="float64", n="Int32", t="datetime64[ns]", s="str").copy()
    frame["k"] = sampler.rng.integers(0, 5, len(frame))
    frame.attrs["unit"] = "m"

    def compute():
        grouped = frame.groupby("k", **options)
        return (
            grouped[["x", "n"]].agg(["sum", "var", "count"]),
            grouped.agg({"x": ["mean", "size"], "t": "max", "s": "first"}),
            grouped.agg(low=("s", "min"), mid=("n", "median"), kinds=("t", "nunique")),
            grouped["x"].agg(total="sum", spread="std"),
            grouped.last(),
            grouped.mean(numeric_only=True),
        )

    check(compute, fast={REDUCE: 17, "GroupBy.count": 2, "SeriesGroupBy.nunique": 1})


@pytest.mark.parametrize("kind", ["float16", "float32", "float64", "Float32", "Float64"])
def test_every_short_run_of_awkward_floats(kind):
    top = np.finfo(kind.lower()).max
    awkward = np.array([-0.0, 0.0, 1.5, np.inf, -np.inf, np.nan, top, -top])
    runs = np.stack(np.meshgrid(*[awkward] * 3)).reshape(3, -1)
    values, key = pd.Series(runs.ravel(), dtype=kind), np.tile(np.arange(runs.shape[1]), 3)
    check_reductions(values, key, {how: {} for how in REDUCTIONS}, REDUCTIONS)


@pytest.mark.filterwarnings("ignore:.*infer_string")
@pytest.mark.parametrize("infer_string", [True, False])
def test_the_extremes_of_objects(infer_string):
    frame = pd.DataFrame({"a": list("badc"), "b": list("xyzw")}, dtype=object)
    with pd.option_context("future.infer_string", infer_string):
        for data in (frame, frame.a):
            check_reductions(data, KEY, {how: {} for how in CHOICES}, CHOICES)


@pytest.mark.parametrize("kind", [*TIMES, PERIOD])
def test_a_group_of_only_nat(kind):
    times = Sampler(0, 4, 4, 0.0, False, "plain", "random").frame(v=kind)
    times.iloc[::2] = pd.NaT
    check_reductions(times, KEY, {how: {} for how in REDUCTIONS}, promised(kind))


def test_nan_that_is_not_na():
    values = pd.Series([np.inf, 1, -np.inf, None, 2, None], dtype="Float64")
    calls = {how: {} for how in REDUCTIONS}
    with pd.option_context("future.distinguish_nan_and_na", True):
        check_reductions(values, np.array([0, 1, 0, 2, 1, 2]), calls, REDUCTIONS)


@fewer_examples(3)
@given(sampler=samplers(min_rows=1), kind=st.sampled_from(["float64", "Int64", "int8"]))
def test_resample(sampler, kind):
    times = pd.to_datetime(sampler.rng.integers(0, 40, sampler.rows), unit="D")
    frame = sampler.frame(v=kind).assign(k=few_keys(sampler))
    frame.index = times.where(sampler.rng.random(len(times)) > min(sampler.null_share, 0.1))

    def compute():
        both = frame.groupby([pd.Grouper(freq="W"), "k"])
        weekly = [frame.resample("W"), frame.v.resample("W"), frame.groupby(pd.Grouper(freq="W"))]
        hows = ["sum", "median", "last", "count", "size", "nunique"]
        return [both.var(), [result_or_error(each.agg, how) for each in weekly for how in hows]]

    check(compute, fast=REDUCE if frame.index.notna().any() else ())


@pytest.mark.parametrize(
    ("values", "how", "keywords", "reason"),
    [
        (FLOAT, "sem", {}, "no fast path for sem"),
        (FLOAT, "sum", {"skipna": False}, "skipna=False"),
        (FLOAT, "sum", {"min_count": 1.5}, "not a small integer"),
        (FLOAT, "var", {"ddof": 2**40}, "not a small integer"),
        (FLOAT * 1j, "sum", {}, "complex128"),
        (FLOAT.astype("float64[pyarrow]"), "sum", {}, "ArrowExtensionArray"),
        (FLOAT.astype("Float32"), "std", {"ddof": 2}, "ddof above 1"),
        (FLOAT.astype("str"), "sum", {}, "sum of dtype"),
        (FLOAT.astype("str"), "any", {}, "any of dtype"),
        (FLOAT.astype("str"), "min", {"min_count": 3}, "extreme of strings"),
        (FLOAT.astype("category"), "max", {}, "unordered categories"),
        (pd.Series(["a", None, "b", "c"], dtype=object), "max", {}, "extreme of objects"),
        (pd.Series([2**62] * 4, dtype="m8[ns]"), "sum", {}, "may overflow"),
    ],
)
def test_declines(values, how, keywords, reason):
    check_declines(lambda: getattr(values.groupby(KEY), how)(**keywords), reason)


@pytest.mark.skipif(not grouping.SEGMENTED_WHEN_SORTED, reason="stock has no such path")
def test_sorted_groups_decline():
    check_declines(lambda: FLOAT.groupby(np.sort(KEY)).sum(), "sorted groups")


@pytest.mark.skipif(not grouping.SEGMENTED_WHEN_SORTED, reason="stock has no such path")
@given(samplers(min_rows=1), st.sampled_from(sorted(grouping.SEGMENTED_WHEN_SORTED) or [None]))
def test_the_segments_of_sorted_groups(sampler, how):
    key = sampler.series("category").sort_values(na_position="first", ignore_index=True)
    values = sampler.series("float64").fillna(1.5)
    check(
        lambda: values.groupby(key, observed=bool(sampler.seed % 2)).agg(how),
        fast="BaseGrouper._reduceat_segment_info",
    )


@pytest.mark.parametrize("kind", [kind for kind in NUMBERS if kind.islower() and kind != "boolean"])
@pytest.mark.parametrize("width", [None, 1, 3])
def test_groups_of_one_row(kind, width):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame((rng.normal(size=(200, width or 1)) * 40).astype("i1").astype(kind))
    if kind.startswith("float"):
        frame.iloc[:3, 0] = np.array([-0.0, np.inf, -np.inf], kind)
    data = frame[0] if width is None else frame
    keys = [rng.permutation(200) // 2, np.arange(200)]
    for how in ("sum", "prod", "min", "max", "mean"):
        check(lambda how=how: data.groupby(keys, sort=False).agg(how), fast=REDUCE)
    check(lambda: data.groupby(keys, sort=False).sum(min_count=2), fast=())
    unused = pd.Categorical(np.arange(200) // 2, categories=range(200))
    check(lambda: data.groupby(unused, observed=False).sum(), fast=())


def test_other_arithmetic_declines(monkeypatch):
    monkeypatch.setattr(probe, "_agrees", lambda how: False)
    check_declines(lambda: FLOAT.groupby(KEY).std(), "rounds differently")


def test_a_wide_row_major_block_declines():
    frame = pd.DataFrame(np.arange(200.0).reshape(20, 10), copy=False)
    check_declines(lambda: frame.groupby(np.arange(20) % 3).sum(), "wide block")


def test_calls_that_stock_refuses_are_refused():
    frame = pd.DataFrame({"a": [1.0, 2.0, 4.0], "b": [3.0, 1.0, 0.0]})
    check_declines(lambda: frame.astype("Sparse[float]").groupby([1, 0, 1]).count(), "Sparse")
    check_declines(lambda: frame.groupby(np.array([1, 0, 1], "g")).corr(), "long double")
