"""Times `towpath.xp` on a GPU beside CuPy and beside the CPU, and pandas with and without the GPU.

Each figure is the best of several runs after a first, which compiles, and includes the wait for the
result. Every result is compared with NumPy's or stock's. pandas runs without thresholds, so that
the table shows where they belong.
"""

import argparse
import importlib
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

import towpath
from bench.report import environment, table_row
from towpath import _engine, devices
from towpath.rules import offload

RUNS = 10
COLUMNS = 1024

# Of a namespace and two vectors. Only `a` is summed: it is whole, so its sums are exact.
ARRAY_CALLS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "a + b": lambda xp, a, b: a + b,
    "a * b + a": lambda xp, a, b: a * b + a,
    "a[::2] + b[1::2]": lambda xp, a, b: a[::2] + b[1::2],
    "exp(b)": lambda xp, a, b: xp.exp(b),
    "where(a < b, a, b)": lambda xp, a, b: xp.where(a < b, a, b),
    "sum": lambda xp, a, b: xp.sum(a),
    "max": lambda xp, a, b: xp.max(b),
    "sum of each row": lambda xp, a, b: xp.sum(xp.reshape(a, (-1, COLUMNS)), axis=1),
    "sum of each column": lambda xp, a, b: xp.sum(xp.reshape(a, (-1, COLUMNS)), axis=0),
    "running sum": lambda xp, a, b: _running_sum(xp)(a),
    "running sum of each row": lambda xp, a, b: _running_sum(xp)(
        xp.reshape(a, (-1, COLUMNS)), axis=1
    ),
    "sort": lambda xp, a, b: xp.sort(b),
}

PANDAS_CALLS: dict[str, Callable[[Any, Any], Any]] = {
    "factorize": lambda left, right: pd.Series(pd.factorize(left["key"])[0]),
    "grouped sum": lambda left, right: left.groupby("key")["value"].sum(),
    "stable sort": lambda left, right: left.sort_values("key", kind="stable"),
    "merge": lambda left, right: left.merge(right, on="key"),
}


def _running_sum(xp: Any) -> Any:
    return getattr(xp, "cumulative_sum", None) or xp.cumsum


def best_ms(call: Callable[[], Any], device: str, runs: int) -> tuple[float, Any]:
    """CuPy works on the same stream as towpath, so one wait does for both."""
    times, result = [], None
    for _ in range(runs + 1):
        result = None
        start = time.perf_counter()
        result = call()
        _engine.synchronize(device)
        times.append(time.perf_counter() - start)
    return 1000 * min(times[1:]), result


def array_rows(device: str, peer: Any, size: int, runs: int) -> Iterator[list[str]]:
    xp = importlib.import_module("towpath.xp")
    for dtype in ("float32", "float64"):
        random = np.random.default_rng(0)
        inputs = np.array([random.integers(-2, 3, size), random.normal(size=size)], dtype)
        contestants = [
            (xp, [towpath.asarray(vector, device=device) for vector in inputs]),
            (peer, [peer.asarray(vector) for vector in inputs]),
            (xp, [towpath.asarray(vector) for vector in inputs]),
        ]
        for name, call in ARRAY_CALLS.items():
            expected, times = call(np, *inputs), []
            for namespace, vectors in contestants:
                ms, result = best_ms(partial(call, namespace, *vectors), device, runs)
                np.testing.assert_allclose(towpath.convert(result, "numpy"), expected, rtol=1e-6)
                times.append(ms)
            ours, theirs, on_cpu = times
            yield [
                f"`{name}`",
                dtype,
                *(f"{ms:.3f}" for ms in times),
                f"{theirs / ours:.2f}",
                f"{on_cpu / ours:.1f}",
            ]


def ops_on_device() -> int:
    entry = towpath.stats().get("on_device")
    return entry.fast if entry else 0


def pandas_rows(device: str, size: int, runs: int) -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    keys = random.permutation(size // 8) * 1_000_003
    left = pd.DataFrame({"key": random.choice(keys, size), "value": random.random(size)})
    right = pd.DataFrame({"key": keys, "weight": random.random(len(keys))})
    for name, call in PANDAS_CALLS.items():
        stock, expected = best_ms(partial(call, left, right), device, 1)
        times, before = [], ops_on_device()
        for chosen in (device, "cpu"):
            towpath.install(device=chosen, min_rows=0)
            ms, result = best_ms(partial(call, left, right), device, runs)
            towpath.uninstall()
            assert result.equals(expected), name
            times.append(ms)
        assert ops_on_device() > before, f"{name} did not use the device"
        cells = (f"{ms:.2f}" for ms in (*times, stock))
        yield [name, f"{size:,}", *cells, f"{times[1] / times[0]:.2f}"]


def print_table(heads: list[str], rows: Iterator[list[str]]) -> None:
    print(f"\n{table_row(heads)}\n{table_row(['---'] * len(heads))}")
    for row in rows:
        print(table_row(row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument(
        "--power",
        type=int,
        default=26,
        help="vectors have 2**POWER items, and the largest frames a quarter as many rows",
    )
    parser.add_argument("--rehearse", action="store_true", help="a small run, with NumPy for CuPy")
    options = parser.parse_args()
    size, runs = (1 << 13, 1) if options.rehearse else (1 << options.power, RUNS)
    peer = np if options.rehearse else importlib.import_module("cupy")
    device = devices.read(options.device, "--device")

    if options.rehearse:
        print("A rehearsal: these times say nothing about any GPU.\n")
    print(
        f"{_engine.describe_device(device)}. {peer.__name__} {peer.__version__}. {environment([])}"
    )
    print(f"Vectors of {size:,} items. Times are in ms.")
    heads = [
        "Call",
        "Type",
        device,
        peer.__name__,
        "CPU",
        f"{peer.__name__} / {device}",
        f"CPU / {device}",
    ]
    print_table(heads, array_rows(device, peer, size, runs))
    # The first size is the threshold, at which the device should already be no slower.
    sizes = [size // 4] if options.rehearse else [offload.MIN_ROWS, size // 64, size // 4]
    heads = ["pandas", "Rows", device, "CPU", "Stock", f"CPU / {device}"]
    print_table(heads, chain.from_iterable(pandas_rows(device, rows, runs) for rows in sizes))


if __name__ == "__main__":
    main()
