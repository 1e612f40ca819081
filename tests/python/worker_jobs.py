"""What the tests ask of a program's workers, which import this by name."""

import os
import sys
import time
from pathlib import Path


def is_on():
    return "towpath" in sys.modules and sys.modules["towpath"].is_installed()


def threads():
    return sys.modules["towpath"]._engine.get_threads()


def group(_=None):
    """A small group-by's bytes, and whether it ran fast. That takes the option `min_rows=0`."""
    import pandas as pd

    sums = pd.Series(range(999)).div(7).groupby([*"abc"] * 333).sum()
    stats = sys.modules["towpath"].stats() if is_on() else {}
    return sums.to_numpy().tobytes(), bool(stats and stats["SeriesGroupBy.sum"].fast)


def meet(folder, count):
    """Returns once `count` workers have called it with this folder."""
    os.makedirs(folder, exist_ok=True)
    Path(folder, str(os.getpid())).touch()
    deadline = time.monotonic() + 100
    while len(os.listdir(folder)) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    time.sleep(0.01)  # Longer than the engine keeps a count.


def threads_among(folder, count):
    meet(f"{folder}/before", count)
    found = threads()
    meet(f"{folder}/after", count)
    return found


def limits():
    """The limit, whether Arrow's memory is under it, and what a subprocess would preload."""
    import pyarrow as pa

    import towpath

    ballast = [pa.repeat(7, 2**20) for _ in range(6)]
    is_covered = towpath.as_buffer(ballast[-1].buffers()[1]).spill()
    return towpath.memory_stats().limit, is_covered, os.environ.get("LD_PRELOAD")
