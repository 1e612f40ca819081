"""Functions of a group that compile, and those that must not."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

import comparison
from comparison import check, check_declines
from segment_functions import NAMESPACE, Writer, awkward_frame
from towpath.compat import segments
from towpath.rules.callbacks.segments import layout, plan, reductions

AGG, APPLY = "BaseGrouper.agg_series", "GroupBy._python_apply_general"
TRANSFORM, WINDOWS = "SeriesGroupBy._transform_general", "RollingAndExpandingMixin.apply"

# Where stock neither raises nor warns, these are the only reasons to leave the subset to it.
EXCUSES = ("too large for floats", "too long for floats", "0.0 or -0.0", "sign depends", "overflow")
EXCUSES += ("no values, or of missing", "among missing values", "both NaN and infinity")
EXCUSES += ("dtype depends on their values", "may change the dtype", "dot product", "by zero")
EXCUSES += ("different widths",)

# The argument, the types of the result, the call, and the step that must run fast.
CALLS = {
    "agg": ("series", "N", lambda df, g, c, f: g[c].agg(f), AGG),
    "frame agg": ("series", "N", lambda df, g, c, f: g[["a", "b"]].agg(f), AGG),
    "transform": ("series", "S", lambda df, g, c, f: g[c].transform(f), TRANSFORM),
    "spread": ("series", "N", lambda df, g, c, f: g[c].transform(f), TRANSFORM),
    "apply": ("frame", "N", lambda df, g, c, f: g.apply(f), APPLY),
    "table": ("frame", "NNB", lambda df, g, c, f: g.apply(f), APPLY),
    "filter": (
        "frame",
        "B",
        lambda df, g, c, f: df.groupby("k").filter(f),
        "DataFrameGroupBy.filter",
    ),
    "raw": ("array", "N", lambda df, g, c, f: df[c].rolling(9, 2).apply(f, raw=True), WINDOWS),
    "window": ("series", "N", lambda df, g, c, f: df[c][:12].rolling(4, 1).apply(f), WINDOWS),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("seed", range(16))
def test_generated_functions(call, seed, monkeypatch):
    argument, kinds, run, step = CALLS[call]
    draw = random.Random(f"{call}{seed}")
    source = Writer(draw.random(), argument).function(*kinds)
    function, df = eval(source, dict(NAMESPACE)), awkward_frame(draw.getrandbits(32))
    options = {name: draw.random() < 0.7 for name in ("sort", "dropna", "as_index")}
    column = draw.choice("aab")

    def compute():
        return run(df, df.groupby("k", **options), column, function)

    monkeypatch.setattr(comparison, "CONFIGURATIONS", [draw.choice(comparison.CONFIGURATIONS)])
    monkeypatch.setattr(layout, "BATCH", draw.choice([layout.BATCH, 64]))
    monkeypatch.setattr(plan.Plan, "confirm", lambda *_: None)  # It would hide a fault.
    before = comparison.totals()[0][step]
    reasons = check(compute, fast=())
    if comparison.totals()[0][step] == before:
        with warnings.catch_warnings(action="error"):
            fails = isinstance(comparison.result_or_error(compute), Exception)
        assert fails or any(one in " ".join(reasons) for one in EXCUSES), (source, reasons)


@pytest.fixture
def df(monkeypatch):
    monkeypatch.setattr(comparison, "CONFIGURATIONS", comparison.CONFIGURATIONS[-1:])
    rng = np.random.default_rng(0)
    times = pd.date_range("2030-01-01", periods=60, freq="7h")
    columns = {"k": rng.integers(0, 6, 60), "j": rng.choice(["x", "y"], 60), "t": times}
    frame = pd.DataFrame(columns | {"a": rng.normal(size=60), "b": rng.integers(1, 9, 60)})
    frame.loc[[7, 20], "a"] = np.nan
    return frame


def spread(x, scale=1):
    return (x.max() - x.min()) * scale


def rsi(close, n=14):
    delta = close.diff()
    gain = delta.clip(lower=0).ewm(alpha=1 / n, adjust=False).mean()
    loss = (-delta.clip(upper=0)).ewm(alpha=1 / n, adjust=False).mean()
    return 100 - 100 / (1 + gain / loss)


def unobserved(df):
    return df.groupby(pd.Categorical(df.k, categories=range(-1, 8)), observed=False)


WEIGHTS = np.arange(1, 6)
FAST = {
    AGG: [
        lambda df: df.groupby("k").a.agg(
            [spread, lambda x: x.iloc[0], len, np.mean, pd.Series.max]
        ),
        lambda df: df.groupby("k").agg({"a": spread, "t": spread, "j": lambda x: x.iloc[-1]}),
        lambda df: df.groupby(["j", "k"]).agg(n=("j", lambda x: (x == "x").sum()), s=("b", sum)),
        lambda df: df.groupby("k").b.agg(spread, scale=0.5),
        lambda df: df.groupby("k").b.agg(lambda x: "many" if len(x) > 9 else None),
        lambda df: df.astype({"b": "int8"}).groupby("k").b.agg([spread, lambda x: x.sum() * 9]),
        lambda df: df.groupby("k").t.agg(lambda x: x.mean().date()),
        lambda df: df.set_index("t").tz_localize("UTC").groupby("k").a.agg(lambda x: x.idxmax()),
        lambda df: df.set_index("t").resample("5h").a.agg(spread),
        lambda df: df.resample("2D", on="t")[["a", "b"]].agg(lambda x: x.quantile(0.3)),
        lambda df: unobserved(df).b.agg(spread),
    ],
    TRANSFORM: [
        lambda df: df.groupby("k").a.transform(rsi),
        lambda df: df.groupby("k").a.transform(rsi, 7) + df.groupby("k").a.transform(rsi, n=3),
        lambda df: df.set_index("j").groupby("k").a.transform(lambda x: (x - x.mean()) / x.std()),
        lambda df: df.groupby(df.k.where(df.k > 0)).b.transform(lambda x: x > x.median()),
        lambda df: df.groupby("k").t.transform(lambda x: x - x.min()),
        lambda df: df.groupby("k").j.transform(lambda x: x.iloc[0]),
        lambda df: df.j.where(df.b > 2).groupby(df.k).transform(lambda x: x.fillna(x.mode()[0])),
        lambda df: df.t.where(df.b > 2).groupby(df.k).transform(lambda x: x.fillna(x.max())),
        lambda df: df.groupby("k").b.transform(lambda x: np.arange(len(x))),
        lambda df: df.groupby("k").a.transform(lambda x: x.interpolate(limit_direction="both")),
        lambda df: df.set_index("t").resample("1D").a.transform(lambda x: x / x.sum()),
        lambda df: unobserved(df).b.transform(lambda x: x.shift()),
    ],
    APPLY: [
        lambda df: df.groupby(["j", "k"]).a.apply(lambda x: x.cumsum()),
        lambda df: df.groupby("k", group_keys=False).b.apply(lambda x: x / x.sum()),
        lambda df: df.groupby("k").b.apply(lambda x: pd.Series({"n": len(x), "top": x.max()})),
        lambda df: df.groupby("k").apply(lambda g: pd.Series({"n": len(g), "last": g.t.max()})),
        lambda df: df.groupby("k").apply(lambda g: pd.Series({"a": g.t.min(), "z": g.t.max()})),
        lambda df: df.groupby("k", group_keys=False).apply(lambda g: g.a / g.b.sum()),
        lambda df: df.groupby("k").apply(lambda g: g.a * g.b if len(g) > 9 else g.a),
        lambda df: df.groupby("k", as_index=False).b.apply(lambda x: x.diff()),
        lambda df: df.groupby("k").apply(lambda g, n: g.b.tail(n).sum(), 2),
        lambda df: df.groupby(pd.Grouper(key="t", freq="3D")).apply(lambda g: (g.a * g.b).sum()),
    ],
    "DataFrameGroupBy._transform_general": [
        lambda df: df.groupby("k")[["a", "b"]].transform(lambda x: (x - x.mean()) / x.std()),
        lambda df: df.assign(b=-df.a).groupby("k")[["a", "b"]].transform(lambda x: x.ffill()),
        lambda df: df.groupby("k")[["a"]].transform(lambda x: x.fillna(x.median())),
        lambda df: df.groupby("k")[["a", "b"]].transform(lambda x, n=1: x.shift(n), 2),
        lambda df: df[["j", "b", "a"]].groupby("j").transform(lambda x: x.rolling(3).mean()),
        lambda df: df.groupby("k")[["a", "b"]].transform(lambda x: x.max() / x.mean()),
    ],
    "SeriesGroupBy.filter": [
        lambda df: df.groupby("k").a.filter(lambda x: x.mean() > 0, dropna=False),
        lambda df: df.groupby("j").a.filter(lambda x: len(x) > 99),
        lambda df: df.groupby("k").a.filter(lambda x, n, m: n < len(x) < m, True, 7, m=12),
    ],
    WINDOWS: [
        lambda df: df.groupby("k")[["a", "b"]].rolling(3).apply(spread, raw=True, args=(2,)),
        lambda df: df.groupby("k").a.expanding().apply(lambda w: w.iloc[-1] - w.mean()),
        lambda df: df.rolling("1D", on="t")[["a", "b"]].apply(np.median, raw=True),
        lambda df: df.a.rolling(5, center=True).apply(lambda w: w @ WEIGHTS / WEIGHTS.sum(), True),
        lambda df: df.a.rolling(2, min_periods=0, closed="left").apply(len),
    ],
}


@pytest.mark.parametrize(("step", "compute"), [(k, one) for k, v in FAST.items() for one in v])
def test_calls(df, step, compute):
    check(lambda: compute(df), fast=step)


OF_SERIES = [
    lambda x: x.mode()[0],
    lambda x: x.mode().iat[-1] if not x.mode().empty else None,
    lambda x: x.value_counts().index[0],
    lambda x: x.value_counts(normalize=True).iloc[-1],
    lambda x: x.sort_values(ascending=False).values[1],
    lambda x: x.drop_duplicates().index[-1] + x.duplicated().sum() + x.is_unique,
    lambda x: ", ".join(sorted(set(x.astype(str)), reverse=True)),
    lambda x: list(x.unique()),
    lambda x: x.tolist()[-1] in ("x", 2) or "y" in x.tolist(),
]


@pytest.mark.parametrize("function", OF_SERIES)
@pytest.mark.parametrize("column", "bj")
def test_distinct_values_and_lists(df, column, function):
    check(lambda: df.groupby("k")[column].agg(function), fast=AGG)


@pytest.mark.parametrize(
    "function",
    [
        lambda g: g.nlargest(2, "b"),
        lambda g: g.sort_values(["j", "a"], ascending=[False, True]).head(3),
        lambda g: g[g.a > 1],
        lambda g: g.loc[g.a.idxmax()],
        lambda g: g.sort_values("t").iloc[-1].b - g.iloc[0]["a"],
        lambda g: g.a.nsmallest(20).sem(axis=0, skipna=True),
        lambda g: "x" in g.j.head(2).values,
        lambda g: np.dot(g.b / 3, np.arange(len(g.index))) + np.nanpercentile(g.a, 30),
    ],
)
@pytest.mark.parametrize("group_keys", [False, True])
@pytest.mark.parametrize("columns", ["jtab", "ab"])
def test_rows_of_frames(df, columns, group_keys, function):
    def compute():
        return df.groupby("k", group_keys=group_keys)[list(columns)].apply(function)

    check(compute, fast=APPLY if len(columns) > 2 else ())


def test_ties_in_a_sort_that_is_not_stable(df):
    check_declines(lambda: df.groupby("k").apply(lambda g: g.sort_values("b").head(2)), "ties")


def test_integers_beyond_numpys_buffer():
    rng = np.random.default_rng(1)
    series = pd.Series(rng.integers(0, 2**60, 7 * np.getbufsize() + 99))
    check(
        lambda: series.groupby(np.minimum(series.index // 9, 3)).agg(lambda x: x.mean()), fast=AGG
    )


def change_in_place(x):
    x -= x.mean()
    return x.max()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x.skew(), "uses .skew"),
        (lambda x: x.name, "uses .name"),
        (lambda x: x.mean(skipna=False), "mean with these"),
        (lambda x: x.sum(min_count=1), "sum with these arguments"),
        (lambda x: x.sum() / (x.max() - x.max()), "an error"),
        (lambda x: len(x) / 0, "an error"),
        (lambda x: x.iloc[11], "an error"),
        (lambda x: x.count() * 2**62, "an error"),
        (lambda x: x.values[x.values > 9].mean(), "an empty array"),
        (lambda x: (x * 0 + 1e308).sum(), "NumPy warns"),
        (lambda x: (x.iloc[1:] - x.iloc[:-1]).sum(), "aligned"),
        (lambda x: (x * 0).max(), "0.0 or -0.0"),
        (change_in_place, "in place"),
    ],
)
def test_declines(df, function, reason):
    check_declines(lambda: df.groupby("k").a.agg(function), reason)


@pytest.mark.parametrize("function", [lambda x: x - np.mean(x), lambda x: x.diff().mean()])
def test_steps_in_which_a_frame_differs(df, function):
    check_declines(lambda: df.groupby("k")[["a", "b"]].transform(function), "its own way")


def test_windows_as_series_fail_beside_null_keys(df):
    groups = df.groupby(df.k.where(df.k > 0))
    check_declines(lambda: groups.a.rolling(2).apply(spread), "rows in no group")


def test_a_frame_with_a_group_of_nulls(df):
    df.loc[df.k == 3, "a"] = np.nan

    def transform(function):
        return lambda: df.groupby("k")[["a"]].transform(function)

    for function in (lambda x: x.fillna(x.median()), lambda x: x.mean() - x):
        check(transform(function), fast="DataFrameGroupBy._transform_general")
    check_declines(transform(lambda x: x.median()), "median of no values")


def test_an_impure_function_runs_as_often_as_in_stock(df):
    def compute():
        seen = []

        def note(x):
            seen.append(len(x))
            return x.sum()

        return df.groupby("k").a.agg(note), df.a.rolling(50).apply(note), seen

    check_declines(compute, "uses .append")


@pytest.mark.parametrize("owner", [pd.Series, pd.core.generic.NDFrame])
def test_a_replaced_method_is_called(df, monkeypatch, owner):
    monkeypatch.setattr(owner, "mean", lambda self, **_: self.iloc[0])
    check_declines(lambda: df.groupby("k").a.agg(lambda x: x.mean()), "has replaced")


@pytest.mark.parametrize("closed", ["right", "left", "both", "neither"])
@pytest.mark.parametrize("center", [False, True])
def test_windows_across_batches(df, monkeypatch, center, closed):
    monkeypatch.setattr(plan, "_WINDOWS_AT_ONCE", 7)
    for length in (1, 4, 40):
        windows = df.a.rolling(length, 0, center, closed=closed)
        check(lambda w=windows: w.apply(lambda x: x.sum() + len(x), raw=True), fast=WINDOWS)


def test_bottleneck_keeps_its_statistics(df, monkeypatch):
    monkeypatch.setattr(segments, "uses_bottleneck", lambda: True)
    check_declines(lambda: df.groupby("k").a.agg(lambda x: x.std()), "bottleneck")


def test_ignored_errors_do_not_decline(df):
    with np.errstate(all="ignore"):
        check(lambda: df.groupby("k").a.agg(lambda x: x.sum() / (x.max() - x.max())), fast=AGG)


def test_a_wrong_plan_is_caught_by_the_function_itself(df, monkeypatch):
    monkeypatch.setattr(reductions, "float_sum", lambda over, _: np.ones(len(over)))
    check_declines(lambda: df.groupby("k").a.agg(lambda x: x.mean()), "differs from its own")
    check_declines(lambda: df.a.rolling(3).apply(np.mean, raw=True), "differs from its own")
