import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import NUMBERS, TIMES, TYPES, fewer_examples, samplers
from towpath.compat import frames

few = fewer_examples(6)
types = st.sampled_from(TYPES)
labels = st.sampled_from([kind for kind in TYPES if kind != "float16"])
algorithms = st.sampled_from(["quicksort", "stable", "mergesort", "heapsort"])
positions = st.sampled_from(["last", "first"])
keeps = st.sampled_from(["first", "last", "all"])


def hook_for(key, algorithm):
    if isinstance(key.array, pd.arrays.ArrowStringArray):
        return "ArrowExtensionArray.argsort"
    is_objects = key.dtype in ("object", "string[python]")
    if is_objects and algorithm in ("quicksort", "heapsort") and not key.dropna().is_unique:
        return ()  # Only NumPy's own sort of the objects gives its order of ties.
    return "nargsort"


@pytest.mark.parametrize("kind", TYPES)
@few
@given(samplers(), algorithms, st.booleans(), positions, st.booleans(), types)
def test_one_key(kind, sampler, algorithm, ascending, position, unique, value):
    frame = sampler.frame(k=kind, v=value)
    frame = frame.drop_duplicates("k") if unique else frame
    options = {"kind": algorithm, "ascending": ascending, "na_position": position}
    check(
        lambda: (frame.sort_values("k", **options), frame["k"].sort_values(**options)),
        fast=hook_for(frame["k"], algorithm),
    )


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(8)
@given(samplers(), st.lists(types, min_size=1, max_size=4), positions, st.data())
def test_many_keys(kind, sampler, others, position, data):
    kinds = data.draw(st.permutations([kind, *others]))
    ascending = data.draw(st.booleans() | st.tuples(*[st.booleans()] * len(kinds)).map(list))
    frame = sampler.frame(**{f"k{i}": each for i, each in enumerate(kinds)})
    stock_raises = "float16" in kinds and not frames.SORTS_FLOATS_DIRECTLY
    check(
        lambda: frame.sort_values(list(frame), ascending=ascending, na_position=position),
        fast=() if stock_raises else "lexsort_indexer",
    )


@pytest.mark.parametrize("position", ["first", "last"])
@pytest.mark.parametrize("ascending", [True, False])
def test_nan_beside_infinities(ascending, position):
    frame = pd.DataFrame({"a": [np.inf, np.nan, -np.inf, 0.0, -0.0] * 4, "b": np.arange(20) % 7})
    check(
        lambda: frame.sort_values(["a", "b"], ascending=ascending, na_position=position),
        fast="lexsort_indexer",
    )


@given(samplers(), labels, algorithms, st.booleans(), positions)
def test_flat_index(sampler, kind, algorithm, ascending, position):
    frame = sampler.frame(k=kind, v="int8").set_index("k")
    index = frame.index
    in_order = index.is_monotonic_increasing if ascending else index.is_monotonic_decreasing
    needs_no_sort = in_order or isinstance(index, pd.RangeIndex)
    check(
        lambda: frame.sort_index(kind=algorithm, ascending=ascending, na_position=position),
        fast=() if needs_no_sort else hook_for(index, algorithm),
    )


@given(
    samplers(),
    st.tuples(labels, labels, labels),
    st.sampled_from([None, 0, "b", [2, 0], ["b", "c", "a"]]),
    st.booleans(),
    st.booleans(),
    positions,
)
def test_multiindex(sampler, kinds, level, ascending, remaining, position):
    frame = sampler.frame(**dict(zip("abc", kinds, strict=True)), v="int8").set_index(list("abc"))
    options = {"ascending": ascending, "sort_remaining": remaining, "na_position": position}
    in_order = frame.sort_index(level=level, **options).index.equals(frame.index)
    check(
        lambda: frame.sort_index(level=level, **options),
        fast=() if in_order else "lexsort_indexer",
    )


@pytest.mark.parametrize("kind", NUMBERS + TIMES)
@fewer_examples(8)
@given(samplers(min_rows=9), st.sampled_from(["nlargest", "nsmallest"]), keeps, st.integers(1, 8))
def test_extremes(kind, sampler, method, keep, n):
    frame = sampler.frame(k=kind, tie="int8", label="str")
    series = frame.set_index("label")["k"]
    check(
        lambda: (getattr(series, method)(n, keep), getattr(frame, method)(n, ["k", "tie"], keep)),
        fast="SelectNSeries.compute" if series.count() > n and kind != "float16" else (),
    )


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda f: f["n"].sort_values(kind="bubble"), "an invalid kind"),
        (lambda f: f.sort_values(["n", "s"], na_position="middle"), "an invalid na_position"),
        (lambda f: f.sort_values("s"), "objects that tie"),
        (lambda f: f["n"].nlargest(0), "an n that is not between"),
        (lambda f: f["n"].nlargest(3), "an n that is not between"),
        (lambda f: f["s"].nlargest(1), "values of dtype object"),
    ],
)
def test_declines(compute, reason):
    frame = pd.DataFrame({"n": [2, 1, 3], "s": pd.Series(["b", "a", "b"], dtype=object)})
    check_declines(lambda: compute(frame), reason)


@pytest.mark.parametrize("n", [np.uint8(5), np.uint64(5), np.int8(127)])
def test_an_n_that_can_wrap_declines(n):
    check_declines(lambda: pd.Series(np.arange(300.0) % 17).nlargest(n), "can wrap")
