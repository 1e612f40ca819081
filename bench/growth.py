"""Shows how the time and memory of reading and writing text grow at ten times the size."""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import towpath
from bench.data import SEED
from bench.measure import RUNS, memory_status, reset_peak
from bench.report import environment, table_row


def long_table(scale: int) -> pd.DataFrame:
    rng, rows = np.random.default_rng(SEED), 200_000 * scale
    times = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 1e8, rows), unit="s"))
    return pd.DataFrame({"time": times, "count": rng.integers(0, 999, rows), "x": rng.random(rows)})


def wide_table(scale: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    kinds = [rng.random(1000).round(3), rng.integers(0, 999, 1000), rng.choice(["ab", "c"], 1000)]
    return pd.DataFrame({f"c{number}": kinds[number % 3] for number in range(1000 * scale)})


def huge_field(scale: int) -> pd.DataFrame:
    texts = ["short"] * 1000
    texts[500] = 'a "b",\nc d' * 10**6 * scale
    return pd.DataFrame({"number": range(1000), "text": texts})


SHAPES = {
    "200,000 and 2 million rows": long_table,
    "1,000 and 10,000 columns": wide_table,
    "a field of 10 and 100 MB": huge_field,
}

# Each takes the file, and gives the call to time.
CALLS: dict[str, Callable[[Path], Callable[[], object]]] = {
    "read_csv": lambda path: partial(pd.read_csv, path),
    "to_csv": lambda path: partial(pd.read_csv(path).to_csv, path.with_suffix(".out")),
    "to_numeric": lambda path: partial(pd.to_numeric, pd.read_csv(path, dtype=str)["x"]),
    "to_datetime": lambda path: partial(pd.to_datetime, pd.read_csv(path)["time"]),
}


def measure(name: str, path: Path) -> tuple[float, int]:
    """The best time, and how far the first run raises the resident size."""
    towpath.install()
    call = CALLS[name](path)
    time.sleep(2.5)  # For the pool to give back what it holds idle.
    reset_peak()
    before, seconds, peaks = memory_status("VmRSS"), [], []
    fast_before = fast_steps()
    for _ in range(RUNS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
        peaks.append(memory_status("VmHWM") - before)
    if fast_steps() == fast_before:
        raise RuntimeError(f"{name} ran in stock: {towpath.stats()}")
    return min(seconds), peaks[0]


def fast_steps() -> int:
    return sum(entry.fast for entry in towpath.stats().values())


def measure_apart(name: str, path: Path) -> tuple[float, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, name, path).result()


def main() -> int:
    print(f"### Growth\n\n{environment(['towpath'])}\n")
    print("| Call | Sizes | ms | Time grows | MiB | Memory grows |")
    print(table_row(["---", "---", *["--:"] * 4]))
    towpath.install()
    for shape, make in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{scale}.csv") for scale in (1, 10)]
            for path in paths:
                make(int(path.stem)).to_csv(path, index=False)
            for name in CALLS if make is long_table else ["read_csv", "to_csv"]:
                (small_s, small_peak), (large_s, large_peak) = (
                    measure_apart(name, path) for path in paths
                )
                times = [
                    f"{small_s * 1e3:.0f} and {large_s * 1e3:.0f}",
                    f"{large_s / small_s:.1f}x",
                ]
                peaks = f"{small_peak / 2**20:.0f} and {large_peak / 2**20:.0f}"
                growth = f"{large_peak / max(small_peak, 2**20):.1f}x"
                print(table_row([name, shape, *times, peaks, growth]), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
