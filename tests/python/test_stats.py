"""What stats() says, and which sizes run fast by default."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import towpath
from towpath.rules import catalogue, tally

CALLS = {
    "SeriesGroupBy.sum": lambda data: data.groupby("k")["v"].sum(),
    "DataFrameGroupBy.mean": lambda data: data.groupby("k").mean(),
    "DataFrameGroupBy.aggregate": lambda data: data.groupby("k").agg({"v": "max"}),
    "DataFrame.merge": lambda data: data.merge(data.iloc[:50], on="k"),
    "merge": lambda data: pd.merge(data, data.iloc[:50], on="k"),
    "DataFrame.sort_values": lambda data: data.sort_values(["k", "v"]),
    "DataFrame.__getitem__": lambda data: data[data["v"].to_numpy() > 0.5],
    "DataFrame.duplicated": lambda data: data.duplicated(),
    "Series.isin": lambda data: data["k"].isin([1, 2]),
    "Series.value_counts": lambda data: data["k"].value_counts(),
    "factorize": lambda data: pd.factorize(data["k"].to_numpy()),
}


@pytest.fixture(autouse=True)
def _default_thresholds(monkeypatch):
    monkeypatch.delenv("TOWPATH_MIN_ROWS", raising=False)
    towpath.install()


def frame(rows):
    random = np.random.default_rng(0)
    return pd.DataFrame({"k": random.integers(0, 100, rows), "v": random.random(rows)})


def counted(call, data):
    """The fast steps and the reasons that one call adds, each by call name."""
    before = towpath.stats()
    call(data)
    fast, reasons = Counter(), {}
    for name, entry in towpath.stats().items():
        earlier = before.get(name, towpath.CallStats())
        fast[name] = entry.fast - earlier.fast
        if entry.stock > earlier.stock:
            reasons[name] = entry.reasons - earlier.reasons
    return +fast, reasons


@pytest.mark.parametrize("name", CALLS)
def test_100_000_rows_run_fast_under_the_public_name(name):
    fast, _ = counted(CALLS[name], frame(100_000))
    assert list(fast) == [name]


@pytest.mark.parametrize("name", CALLS)
def test_small_inputs_go_to_stock(name):
    fast, reasons = counted(CALLS[name], frame(300))
    assert not fast
    assert set().union(*reasons.values()) == {tally.SMALL}


def test_no_threshold_is_above_100_000_rows():
    assert max(rule.min_rows for rule in catalogue.RULES) <= 100_000


def test_a_decline_gives_its_reason():
    fast, reasons = counted(pd.Series.factorize, pd.Series(np.arange(100_000) * 1j))
    assert not fast
    assert any("complex" in reason for reason in reasons["Series.factorize"])


def test_a_call_in_a_callback_has_its_own_name():
    fast, _ = counted(lambda data: data.pipe(CALLS["Series.isin"]), frame(100_000))
    assert list(fast) == ["Series.isin"]


@pytest.mark.parametrize("rows", [300, 100_000])
def test_nothing_is_counted_while_disabled(rows):
    with towpath.disabled():
        assert counted(CALLS["SeriesGroupBy.sum"], frame(rows)) == ({}, {})


def test_stats_are_a_snapshot():
    CALLS["factorize"](frame(100_000))
    entry = towpath.stats()["factorize"]
    assert f"fast={entry.fast}, stock={entry.stock}" in repr(entry)
    entry.steps.clear()
    assert towpath.stats()["factorize"].fast
