"""Measures what the hooks cost calls that are too small for a fast path.

Stock and towpath take turns in one process, and each keeps its best round, so that neither the
layout of a process nor a busy neighbour favours one of them.
"""

import argparse
import io
import math
import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd

import towpath
from bench.report import environment

ROWS = 300
CALLS_PER_ROUND = 5

Calls = dict[str, Callable[[], object]]


def small_calls() -> Calls:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "key": rng.integers(0, 20, ROWS),
            "text": rng.choice(["ash", "beech", "elm", "oak", "yew"], ROWS),
            "count": rng.integers(0, 1000, ROWS),
            "value": np.where(rng.random(ROWS) < 0.05, np.nan, rng.random(ROWS)),
        }
    )
    lookup = pd.DataFrame({"key": np.arange(20), "weight": rng.random(20)})
    indexed_lookup = lookup.set_index("key")
    positions = rng.permutation(ROWS)
    shuffled = frame.take(positions)
    text = frame.to_csv()
    return {
        "groupby sum": lambda: frame.groupby("key")["value"].sum(),
        "groupby two keys": lambda: frame.groupby(["text", "key"])["value"].mean(),
        "groupby agg": lambda: frame.groupby("text").agg({"count": "max", "value": "std"}),
        "groupby head": lambda: frame.groupby("key").head(2),
        "merge": lambda: frame.merge(lookup, on="key"),
        "join": lambda: frame.join(indexed_lookup, on="key"),
        "sort_values": lambda: frame.sort_values("value"),
        "sort_values two keys": lambda: frame.sort_values(["text", "count"]),
        "sort_index": lambda: shuffled.sort_index(),
        "nlargest": lambda: frame.nlargest(5, "count"),
        "filter": lambda: frame[frame["count"] > 500],
        "take": lambda: frame.take(positions),
        "dropna": lambda: frame.dropna(),
        "drop_duplicates": lambda: frame.drop_duplicates(["key", "text"]),
        "unique": lambda: frame["key"].unique(),
        "factorize": lambda: frame["text"].factorize(),
        "value_counts": lambda: frame["text"].value_counts(),
        "isin": lambda: frame["key"].isin([1, 2, 3]),
        "read_csv": lambda: pd.read_csv(io.StringIO(text)),
        "str.lower": lambda: frame["text"].str.lower(),
        "rolling mean": lambda: frame["value"].rolling(5).mean(),
        "fillna": lambda: frame["value"].fillna(0),
        "sum": lambda: frame["value"].sum(),
        "apply": lambda: frame["count"].apply(lambda count: count + 1),
        "column": lambda: frame["value"],
        "row": lambda: frame.iloc[7],
        "arithmetic": lambda: frame["value"] * frame["count"] + 1,
        "new array": lambda: np.arange(ROWS) * 2.0,
    }


def run_round(calls: Calls, best: dict[str, float]) -> None:
    """Lowers each call's time in `best` if this round beats it."""
    for name, call in calls.items():
        call()  # Patching a class empties the interpreter's caches for it.
        seconds = timeit.timeit(call, number=CALLS_PER_ROUND) / CALLS_PER_ROUND
        best[name] = min(best[name], seconds)


def print_row(name: str, stock: float, hooked: float) -> None:
    print(f"| {name} | {stock * 1e6:.1f} | {hooked * 1e6:.1f} | {hooked / stock:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.small_calls", description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="default: %(default)s")
    rounds = parser.parse_args().rounds

    calls = small_calls()
    stock, hooked = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, math.inf)
    for _ in range(rounds):
        run_round(calls, stock)
        towpath.install()
        run_round(calls, hooked)
        towpath.uninstall()

    print(f"### Small calls, {ROWS} rows\n\n{environment(['towpath'])}\n")
    print("| Call | stock µs | towpath µs | Ratio |\n| --- | --: | --: | --: |")
    for name in calls:
        print_row(name, stock[name], hooked[name])
    print_row("**The whole loop**", sum(stock.values()), sum(hooked.values()))


if __name__ == "__main__":
    main()
