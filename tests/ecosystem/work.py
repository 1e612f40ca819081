"""Work for other libraries to build on, and the check that towpath does not change it."""

import functools
from collections import Counter

import numpy as np
import pandas as pd

import towpath
from comparison import assert_identical

ROWS = 140_000  # A column of floats is then large enough for the pool.
FEATURES = ["amount", "items", "usual", "rank", "area"]
PREPARING = ["DataFrame.merge", "SeriesGroupBy.transform", "DataFrame.sort_values"]


@functools.cache
def tables():
    """Sales and their shops."""
    rng = np.random.default_rng(0)
    names = pd.array([f"shop {number}" for number in range(300)], "str")
    sales = {
        "number": rng.permutation(ROWS),
        "shop": names.take(rng.integers(0, len(names), ROWS)),
        "day": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 90, ROWS), unit="D"),
        "items": rng.integers(1, 9, ROWS),
        "amount": rng.gamma(2, 20, ROWS),
    }
    shops = {
        "shop": names,
        "region": rng.choice(["north", "south", "east"], len(names)),
        "area": rng.uniform(20, 200, len(names)),
    }
    return pd.DataFrame(sales), pd.DataFrame(shops)


def prepare():
    """What a program makes of the tables before it turns to another library."""
    sales, shops = tables()
    frame = sales.merge(shops, on="shop").sort_values(["day", "number"], ignore_index=True)
    amounts = frame.groupby("shop")["amount"]
    frame["usual"], frame["rank"] = amounts.transform("mean"), amounts.rank(pct=True)
    frame["is_large"] = frame["amount"] * frame["items"] > 4 * frame["usual"]
    return frame


def fast_calls():
    return Counter({name: entry.fast for name, entry in towpath.stats().items()})


def compare(work, *fast):
    """Asserts that `work(prepare())` gives the same bits as in stock, and returns them.

    `fast` names the calls that must run fast inside `work`. There are no thresholds, so that the
    library's own small calls meet the fast paths too.
    """
    towpath.uninstall()
    expected = work(prepare())
    towpath.install(min_rows=0, threads=2)
    start = fast_calls()
    frame = prepare()
    prepared = fast_calls()
    actual = work(frame)
    towpath.uninstall()
    assert set(PREPARING) <= set(prepared - start)
    assert set(fast) <= set(fast_calls() - prepared), list(fast_calls() - prepared)
    assert_identical(actual, expected)
    return actual
