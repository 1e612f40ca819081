"""pandas' keys, sorts and joins on a device, beside stock."""

import os
import warnings
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import comparison
import towpath
from comparison import assert_identical, check, result_or_error
from samples import CATEGORIES, NUMBERS, TIMES, Sampler, fewer_examples, group_options, samplers
from towpath import _engine, devices
from towpath.compat.columns import column
from towpath.rules import engine, offload
from towpath.rules.modes import FastPathWarning

pytestmark = pytest.mark.usefixtures("two_configurations")

KEYS = [kind for kind in NUMBERS + TIMES if kind != "float16"]
HOWS = ["inner", "left", "right", "outer"]


@pytest.fixture(autouse=True)
def _chosen(device, monkeypatch):
    monkeypatch.setenv("TOWPATH_DEVICE", device)


def totals():
    entry = towpath.stats().get("on_device")
    return (entry.steps, entry.reasons) if entry else (Counter(), Counter())


@contextmanager
def counting():
    """Gives the ops that the device ran inside the block, and the reasons why others did not."""
    before, found = totals(), (Counter(), Counter())
    yield found
    for counts, then, now in zip(found, before, totals(), strict=True):
        counts.update(now - then)


def check_on_device(compute, step):
    with counting() as (steps, reasons):
        check(compute, fast=())
    assert steps[step] >= len(comparison.CONFIGURATIONS), reasons
    assert set(reasons) <= {"keys that are text"}


def check_on_cpu(compute, reason):
    with counting() as (steps, reasons):
        check(compute, fast=())
    assert (steps, set(reasons)) == ({}, {reason})


def scattered(rows, seed=0):
    """Keys that repeat, over a wide range."""
    return pd.Series(np.random.default_rng(seed).integers(0, rows, rows) * 1001, name="key")


@pytest.mark.parametrize("kind", KEYS)
@fewer_examples(4)
@given(sampler=samplers(min_rows=2), sort=st.booleans(), sentinel=st.booleans())
def test_factorize(kind, sampler, sort, sentinel):
    series = sampler.series(kind)
    check_on_device(lambda: series.factorize(sort=sort, use_na_sentinel=sentinel), "factorize")


@fewer_examples(2)
@given(sampler=samplers(min_rows=9), kinds=st.tuples(*[st.sampled_from(KEYS)] * 2))
def test_distinct_rows(sampler, kinds):
    frame = sampler.frame(a=kinds[0], b=kinds[1])
    check_on_device(lambda: (frame["a"].unique(), frame.drop_duplicates()), "factorize")


@given(
    sampler=samplers(min_rows=9),
    kinds=st.tuples(st.sampled_from(KEYS), st.sampled_from([*KEYS, "str"])),
    options=group_options(),
)
def test_grouped_float_sums_keep_their_bits(sampler, kinds, options):
    frame = sampler.frame(a=kinds[0], b=kinds[1], value="float64")
    check_on_device(lambda: frame.groupby(["a", "b"], **options)["value"].sum(), "factorize")


@pytest.mark.parametrize("kind", [*KEYS, *CATEGORIES, "str"])
@fewer_examples(6)
@given(sampler=samplers(min_rows=2), rising=st.booleans(), nulls=st.sampled_from(["first", "last"]))
def test_stable_sort(kind, sampler, rising, nulls):
    series = sampler.series(kind)
    options = {"kind": "stable", "ascending": rising, "na_position": nulls}
    check_on_device(lambda: series.sort_values(**options), "sort")


@given(
    sampler=samplers(min_rows=2),
    keys=st.lists(
        st.tuples(st.sampled_from([*KEYS, "str"]), st.booleans()), min_size=2, max_size=4
    ),
    nulls=st.sampled_from(["first", "last"]),
)
def test_sort_by_several_keys(sampler, keys, nulls):
    frame = sampler.frame(**{f"key{i}": kind for i, (kind, _) in enumerate(keys)})
    options = {"ascending": [rising for _, rising in keys], "na_position": nulls}
    check_on_device(lambda: frame.sort_values(list(frame), **options), "sort")


@pytest.mark.parametrize("nulls_first", [False, True])
@pytest.mark.parametrize(
    ("values", "has_ties"),
    [
        ([3, 1, 2], False),
        ([3, 1, 3], True),
        ([np.nan, 1, np.nan, 0], False),
        ([0, np.nan, 0], True),
    ],
)
def test_ties_are_found_since_they_decide_who_sorts(values, has_ties, nulls_first):
    towpath.install(min_rows=0)
    with counting() as (steps, _):
        found = engine.sort_rows([column(np.array(values, float))], [True], nulls_first=nulls_first)
    assert (steps, found[1]) == ({"sort": 1}, has_ties)


@pytest.mark.parametrize("how", HOWS)
@fewer_examples(2)
@given(
    sampler=samplers(min_rows=2, order="random"),
    kinds=st.lists(st.sampled_from(KEYS + CATEGORIES), min_size=1, max_size=3),
    right_rows=st.sampled_from([2, 9, 40]),
    sort=st.booleans(),
)
def test_merge(how, sampler, kinds, right_rows, sort):
    keys = {f"key{i}": kind for i, kind in enumerate(kinds)}
    left = sampler.frame(min(sampler.rows, 300), **keys).reset_index()
    right = sampler.frame(right_rows, **keys).reset_index()
    with counting() as (steps, reasons):
        declines = check(lambda: left.merge(right, how, list(keys), sort=sort), fast=())
    # Stock joins keys that happen to be sorted, and the engine's own rules have their limits.
    assert steps["join"] or any("sorted already" in each or "reorders" in each for each in declines)
    assert set(reasons) <= {"keys that are text"}  # The labels of the columns.


@pytest.mark.parametrize("how", HOWS)
@pytest.mark.parametrize("share", [1.0, 0.5], ids=["all match", "half match"])
def test_merge_with_unique_keys(how, share):
    left = scattered(2500).to_frame().assign(a=1.5)
    right = left[["key"]].drop_duplicates().sample(frac=share, random_state=0).reset_index()
    check_on_device(lambda: left.merge(right, how, "key"), "join")


def test_labels_are_found():
    series = pd.Series(np.arange(300.0), index=np.random.default_rng(0).permutation(300) * 1001)
    check_on_device(lambda: series.reindex(scattered(500).to_numpy()), "join")


def test_text_keys_stay_on_the_cpu():
    frame = Sampler(0, 300, 12, 0.1, True, "plain", "random").frame(key="str")
    check_on_cpu(lambda: (frame["key"].factorize(), frame.merge(frame[:9])), "keys that are text")


def test_very_many_keys_stay_on_the_cpu():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 33)))
    check_on_cpu(lambda: frame.sort_values(list(frame)), "keys of more than 32 words")


def test_only_what_repays_the_transfer_goes(monkeypatch):
    monkeypatch.setattr(offload, "MIN_ROWS", 60_000)
    monkeypatch.delenv("TOWPATH_MIN_ROWS", raising=False)
    keys = scattered(60_000) // 1001 * 2
    ordered, frame = keys.sort_values(), keys.to_frame()
    towpath.install()
    for compute, expected in [
        (keys[1:].factorize, ({}, {})),
        (keys.factorize, ({"factorize": 1}, {})),
        ((keys % 1000).factorize, ({}, {"keys in a narrow range": 1})),
        (ordered.factorize, ({}, {"keys that are in order already": 1})),
        (lambda: frame.merge(frame[:9], "left"), ({}, {"a join to a small table": 1})),
    ]:
        with counting() as found:
            compute()
        assert found == expected


def test_the_cpu_is_the_default(monkeypatch, transfers):
    monkeypatch.delenv("TOWPATH_DEVICE")
    check(lambda: pd.factorize(scattered(300)), fast="factorize")
    assert transfers() == (0, 0)


def test_a_full_card_keeps_its_arrays(device, leave_room):
    array, keys = towpath.asarray(np.arange(1 << 21), device=device), scattered(200_000)
    leave_room(4 << 20)
    check_on_cpu(keys.factorize, "too little free memory on the device")
    assert towpath.memory_stats().devices[device].spilled == 0
    assert array[-1:].tolist() == [(1 << 21) - 1]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_uses_the_cpu():
    keys = scattered(300)
    check_on_device(keys.factorize, "factorize")
    if (child := os.fork()) == 0:
        try:
            check_on_cpu(keys.factorize, "a forked process")
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


FRAME = (scattered(70) // 1001).to_frame().reset_index()
STEPS = {
    "factorize": FRAME["key"].factorize,
    "sort": lambda: FRAME.sort_values("key", kind="stable"),
    "join": lambda: FRAME.merge(FRAME, "outer", "key"),
}


@pytest.mark.parametrize("step", STEPS)
def test_every_failure_of_the_driver_warns_once_and_changes_no_result(emulated, step):
    compute = STEPS[step]
    expected = compute()
    _engine.synchronize(emulated)
    pinned = towpath.memory_stats().devices[emulated].pinned
    for count in range(1000):
        devices.trim()
        towpath.install(min_rows=0, device=emulated)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            devices.fail_emulated_after(count)
            results = [compute()]
            is_over = devices.fail_emulated_after(-1) >= 0
            with counting() as (steps, reasons):
                results.append(compute())
        towpath.uninstall()
        assert_identical(results, [expected] * 2)
        assert towpath.memory_stats().devices[emulated].pinned == pinned
        if is_over:
            break
        assert [(w.category, w.filename) for w in caught] == [(FastPathWarning, __file__)]
        assert not steps
        assert all("an injected error" in reason for reason in reasons)
    assert steps[step]
    assert count > 10


@pytest.mark.parametrize("step", STEPS)
def test_every_lack_of_memory_changes_no_result(step):
    compute = STEPS[step]
    expected = compute()
    towpath.install(min_rows=0)
    with counting() as (_, reasons):
        for count in range(60):
            _engine.fail_after(count)
            result = result_or_error(compute)
            _engine.fail_after(-1)
            with towpath.disabled():
                if not isinstance(result, _engine.ResultMemoryError):  # As on the CPU.
                    assert_identical(result, expected)
    assert reasons["too little memory for the device's scratch"] > 10
