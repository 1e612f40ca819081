"""Engines and compilers that read an accelerated program's memory themselves."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy._core.multiarray import get_handler_name
from work import FEATURES, compare, prepare

import towpath
from extension import load_extension


def test_polars():
    import polars as pl

    def work(frame):
        large = pl.from_pandas(frame).filter(pl.col("rank") > 0.2)
        back = large.with_columns(pl.col("amount").cum_sum().over("shop")).to_pandas()
        return back, back.groupby(["region", "items"])["amount"].max()

    compare(work, "SeriesGroupBy.max")


def test_duckdb():
    import duckdb

    def work(frame):
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            database.register("sales", frame)
            query = "from sales qualify amount > median(amount) over (partition by shop)"
            back = database.sql(query).order("number").df()
        return back, back.groupby(["region", "items"])["amount"].sum()

    compare(work, "SeriesGroupBy.sum")


def test_numba_knows_numpy_by_identity():
    import numba

    def summarize(values, keys):
        order = np.argsort(values)
        scores = np.where(keys > 2, np.exp(-values / 50), np.sqrt(values))
        values[:10] = 0
        return np.unique(keys), scores[order].cumsum(), np.median(values)

    def work(frame):
        values = np.array(frame["amount"])
        found = numba.njit(summarize)(values, frame["items"].to_numpy())
        assert not values[:10].any()
        halve = numba.vectorize(["f8(f8)"])(lambda value: value / 2)
        return found, halve(frame["amount"]).groupby(frame["shop"]).sum()

    compare(work, "SeriesGroupBy.sum")


def test_numba_as_the_engine_of_pandas():
    def work(frame):
        means = frame.groupby("shop")["amount"].agg(
            lambda values, index: values.mean(), engine="numba"
        )
        return means, frame.groupby("shop")["amount"].mean()

    compare(work, "SeriesGroupBy.mean")


def test_numexpr():
    import numexpr

    def work(frame):
        amount, usual = (np.tile(frame[name], 8) for name in ("amount", "usual"))
        narrow = pd.Series(amount, dtype=np.float32)  # pandas gives numexpr over a million rows.
        chosen = frame.query("amount * items > 4 * usual", engine="numexpr")
        return numexpr.evaluate("a / u", {"a": amount, "u": usual}), narrow * 1.1, chosen

    compare(work, "DataFrame.query")


@pytest.fixture(scope="module")
def client():
    return load_extension(Path(__file__).with_name("client.c"), np.get_include())


def test_numpy_through_its_c_api(client):
    def work(frame):
        features = np.array(frame[FEATURES], order="C")
        client.double_in_place(features[:, 0])
        assert (features[:, 0] == 2 * frame["amount"]).all()
        padded = client.sort_and_pad(frame["usual"], 3 * len(frame))
        assert padded[0] == frame["usual"].min()
        assert not padded[len(frame) :].any()
        return features, padded, pd.Series(padded, copy=False).value_counts()

    compare(work, "Series.value_counts", "ndarray.sort")


def test_an_array_that_c_makes_comes_from_the_pool(client):
    towpath.install()
    assert get_handler_name(client.sort_and_pad([2.0, 1.0], 2**18)) == "towpath"


def test_a_c_extension_reads_and_writes_the_buffer(client):
    def work(frame):
        # These arrays are the fast paths' own, and not copies of them.
        codes, _ = pd.factorize(frame["shop"])
        amounts = frame["amount"].array.take(np.arange(len(frame))[::-1]).to_numpy()
        totals = client.reverse(codes), client.reverse(amounts)
        assert (amounts == frame["amount"]).all()
        return totals, pd.Series(amounts, copy=False).groupby(codes).sum()

    compare(work, "factorize", "SeriesGroupBy.sum")


def test_a_c_extension_cannot_write_to_a_column(client):
    towpath.install()
    with pytest.raises(ValueError, match="read-only"):
        client.reverse(prepare()["amount"].to_numpy())
