"""Shows how the time and memory of reading and writing text grow at ten times the size."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import towpath
from bench.data import SEED
from bench.growth.measure import HEADING, compare
from bench.report import environment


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


def prepare(name: str, path: Path) -> Callable[[], object]:
    return CALLS[name](path)


def main() -> int:
    print(f"### Growth of text\n\n{environment(['towpath'])}\n\n{HEADING}")
    towpath.install()
    for shape, make in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{scale}.csv") for scale in (1, 10)]
            for path in paths:
                make(int(path.stem)).to_csv(path, index=False)
            for name in CALLS if make is long_table else ["read_csv", "to_csv"]:
                compare(name, shape, [partial(prepare, name, path) for path in paths])
    return 0


if __name__ == "__main__":
    sys.exit(main())
