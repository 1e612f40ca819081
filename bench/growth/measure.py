"""Measures a call at two sizes, each in a process of its own."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import towpath
from bench.measure import RUNS, memory_status, reset_peak
from bench.process import in_new_process
from bench.report import table_row

Preparation = Callable[[], Callable[[], object]]  # Makes the input, and gives the call to time.

HEADING = "| Call | Sizes | ms | Time grows | MiB | Memory grows |\n" + table_row(
    ["---", "---", *["--:"] * 4]
)


class Growth(NamedTuple):
    time: float
    memory: float


def compare(name: str, sizes: str, preparations: Sequence[Preparation]) -> Growth:
    """Prints a row under `HEADING`."""
    (small_s, small_peak), (large_s, large_peak) = (
        in_new_process(_measure, each) for each in preparations
    )
    growth = Growth(large_s / small_s, large_peak / max(small_peak, 2**20))
    times = f"{small_s * 1e3:.0f} and {large_s * 1e3:.0f}", f"{growth.time:.1f}x"
    peaks = f"{small_peak / 2**20:.0f} and {large_peak / 2**20:.0f}", f"{growth.memory:.1f}x"
    print(table_row([name, sizes, *times, *peaks]), flush=True)
    return growth


def _measure(prepare: Preparation) -> tuple[float, int]:
    """The best time, and how far the first run raises the resident size."""
    towpath.install()
    call = prepare()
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
        raise RuntimeError(f"it ran in stock: {towpath.stats()}")
    return min(seconds), peaks[0]


def fast_steps() -> int:
    return sum(entry.fast for entry in towpath.stats().values())
