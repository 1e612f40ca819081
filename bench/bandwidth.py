"""Compares each kind of kernel with the speed at which this machine reads and copies memory.

A call's bytes are those of its inputs and its result, once each, which is the least that any way
of computing it must move.
"""

import argparse
import os
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

import towpath
from bench.data import SEED
from bench.report import environment, table_row
from towpath import xp

RUNS = 5
# Each call, and the bytes that it must move for a row.
CALLS = {
    "sum": ("x.sum()", 8),
    "add": ("xp.add(x, y)", 24),
    "cast": ("xp.astype(x, xp.float32)", 12),
    "running sum": ("xp.cumsum(x)", 16),
    "filter, half of the rows": ("pair[half]", 29),
    "take, at random": ("pair.take(order)", 48),
    "factorize, 100 integers": ("pd.factorize(few)", 16),
    "factorize, 100,000 hashed integers": ("pd.factorize(hashed)", 16),
    "factorize, 100 strings": ("pd.factorize(text)", 24),
    "grouped integer sum": ("frame.groupby('few')['hashed'].sum()", 16),
    "grouped float sum": ("frame.groupby('few')['x'].sum()", 16),
    "join to 100 rows": ("frame[['few']].merge(small, 'left', 'few')", 16),
    "stable argsort": ("np.argsort(x, kind='stable')", 16),
    "rolling mean": ("frame['x'].rolling(50).mean()", 16),
    "search of text": ("text.str.contains('77', regex=False)", 17),
    "hour of a time": ("times.dt.hour", 12),
}


def make_inputs(rows: int) -> dict[str, Any]:
    rng = np.random.default_rng(SEED)
    x, y, few = rng.random(rows), rng.random(rows), rng.integers(0, 100, rows)
    hashed = rng.choice(rng.integers(0, 2**62, 100_000), rows)
    labels = pd.Series([f"key {number:04}" for number in range(100)])
    return {
        "np": np,
        "pd": pd,
        "xp": xp,
        "x": x,
        "y": y,
        "few": few,
        "hashed": hashed,
        "frame": pd.DataFrame({"x": x, "few": few, "hashed": hashed}),
        "pair": pd.DataFrame({"x": x, "y": y}),
        "small": pd.DataFrame({"few": range(100), "z": rng.random(100)}),
        "half": x > 0.5,
        "order": rng.permutation(rows),
        "text": labels.take(few).reset_index(drop=True),
        "times": pd.Series(rng.integers(0, 10**9, rows).astype("M8[s]")),
    }


def machine_rate(work: Callable[..., object], arrays: list[Any], threads: int) -> float:
    """Bytes a second, as stock NumPy works on a part of the arrays on each thread."""
    parts = [np.array_split(array, threads) for array in arrays]
    with ThreadPoolExecutor(threads) as pool:
        seconds = min(timeit.repeat(lambda: list(pool.map(work, *parts)), number=1, repeat=RUNS))
    return sum(array.nbytes for array in arrays) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.bandwidth", description=__doc__)
    parser.add_argument("--rows", type=float, default=2e7, help="far beyond the cache: 2e7")
    rows = int(parser.parse_args().rows)
    names, counts = make_inputs(rows), [1, len(os.sched_getaffinity(0))]
    print(f"### Bandwidth, {rows:,} rows\n\n{environment(['towpath'])}\n")
    print("| Call | GB/s, one thread | GB/s, all | Gain | Share of a copy's rate |")
    print(table_row(["---", *["--:"] * 4]))
    reading = [machine_rate(np.max, [names["x"]], threads) for threads in counts]
    copying = [machine_rate(np.copyto, [names["x"].copy(), names["y"]], n) for n in counts]

    def show(name: str, rates: list[float]) -> None:
        cells = [f"{rate / 1e9:.1f}" for rate in rates]
        print(
            table_row([name, *cells, f"{rates[1] / rates[0]:.1f}x", f"{rates[1] / copying[1]:.0%}"])
        )

    show("**The machine reads**", reading)
    show("**The machine copies**", copying)
    for name, (call, row_bytes) in CALLS.items():
        rates = []
        for threads in counts:
            towpath.install(threads=threads)
            seconds = min(timeit.repeat(call, number=1, repeat=RUNS, globals=names))
            rates.append(rows * row_bytes / seconds)
        show(name, rates)


if __name__ == "__main__":
    main()
