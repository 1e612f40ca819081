import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import CATEGORIES, TIMES, TYPES, fewer_examples, samplers

few = fewer_examples(6)
keeps = st.sampled_from(["first", "last", False])
ARROW = ("str", "string[pyarrow]")


@pytest.mark.parametrize("kind", TYPES)
@few
@given(samplers(), st.booleans(), st.booleans(), keeps)
def test_factorize_unique_and_duplicated(kind, sampler, sort, sentinel, keep):
    series = sampler.series(kind, name="s")
    hooks = ["unique_with_mask", "duplicated"]
    if kind in ARROW:
        hooks = ["ArrowExtensionArray.unique", "ArrowExtensionArray.duplicated"]
    check(
        lambda: (
            series.factorize(sort, sentinel),
            pd.factorize(series.values, sort, sentinel),
            series.unique(),
            series.nunique(sentinel),
            series.duplicated(keep),
            series.drop_duplicates(keep=keep),
        ),
        fast=["factorize", *hooks],
    )


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(8)
@given(samplers(), st.booleans(), st.booleans(), st.booleans(), st.booleans())
def test_value_counts(kind, sampler, normalize, unsorted, ascending, dropna):
    series = sampler.series(kind, name="s")
    hook = "ArrowExtensionArray.value_counts" if kind in ARROW else "value_counts_arraylike"
    check(
        lambda: series.value_counts(normalize, not unsorted, ascending, dropna=dropna),
        fast="Categorical.value_counts" if kind in CATEGORIES else hook,
    )


@given(samplers(), st.sampled_from([kind for kind in TYPES if kind != "float16"]), keeps)
def test_indexes(sampler, kind, keep):
    series = sampler.series(kind, name="s")

    def compute():
        index = pd.Index(series, dtype=series.dtype)
        return index.factorize(), index.unique(), index.duplicated(keep), index.value_counts()

    # Stock numbers sorted times without a hash table.
    in_order = series.is_monotonic_increasing or series.is_monotonic_decreasing
    check(compute, fast=() if kind in TIMES and in_order else "factorize")


@fewer_examples(2)
@given(samplers(min_rows=1), st.lists(st.sampled_from(TYPES), min_size=2, max_size=12), keeps)
def test_duplicated_rows(sampler, kinds, keep):
    frame = sampler.frame(**{f"k{i}": kind for i, kind in enumerate(kinds)})
    frame = pd.concat([frame, frame[::3]])
    frame.attrs["source"] = "test"
    check(
        lambda: (frame.duplicated(keep=keep), frame.drop_duplicates(("k1", "k0"), keep=keep)),
        fast="DataFrame.duplicated",
    )


OPERATIONS = [
    pd.unique,
    pd.factorize,
    lambda values: pd.factorize(values, sort=True, use_na_sentinel=False),
    lambda values: pd.Series(values, dtype=values.dtype).duplicated(),
    lambda values: pd.Series(values, dtype=values.dtype).value_counts(dropna=False),
    lambda values: pd.Series(values, dtype=values.dtype).to_frame().assign(b=0).duplicated(),
]
ODD_VALUES = {
    "kinds of null": np.array(["a", None, np.nan, pd.NA, None, pd.NaT], object),
    "NA alone": np.array(["a", pd.NA, pd.NA], object),
    "NUL in objects": np.array(["a\0b", "a\0c", "a", "a\0b"], object),
    "NUL in Arrow": pd.array(["a\0b", "a\0c", "a", "a\0", "a\0b"], "str"),
    "surrogates": np.array(["\ud800", "a", "\ud800"], object),
    "mixed objects": np.array([1, 1.0, True, "1"], object),
    "NaN payloads": np.array([0xFFF8 << 48, 0x7FF8 << 48 | 1, 0, 1 << 63], "u8").view("f8"),
    "NaN payloads in float16": np.array([0xFE00, 0x7E01, 0x8000, 0], "u2").view("f2"),
    "NaN beside NA": pd.arrays.FloatingArray(np.array([np.nan, 1, np.nan]), np.arange(3) == 1),
    "big-endian": np.array([2, 1, 2], ">i4"),
    "complex": np.array([1j, 2, 1j]),
    "a frequency": pd.date_range("2020", periods=4).array,
    "periods": pd.PeriodIndex(["2021", None, "2020", "2021"], freq="Y").array,
    "NumPy times": np.array([2, "NaT", 1, 2, "NaT"], "M8[s]"),
    "two dimensions": np.eye(2),
}


@pytest.mark.parametrize("name", ODD_VALUES)
def test_odd_values_have_stocks_outcome(name):
    for operation in OPERATIONS:
        check(lambda operation=operation: operation(ODD_VALUES[name]), fast=())


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda f: f["a"].duplicated(keep="all"), "an invalid keep"),
        (lambda f: f.duplicated(["a", "z"]), "a label that is not a column"),
        (lambda f: f["b"].unique(), "more than one kind of null"),
        (lambda f: pd.factorize(f["a"].to_numpy(), size_hint=-1.5), "an invalid size_hint"),
    ],
)
def test_declines(compute, reason):
    frame = pd.DataFrame({"a": [1, 1], "b": np.array([None, np.nan], object)})
    check_declines(lambda: compute(frame), reason)
