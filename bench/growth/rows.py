"""Shows how each kind of op grows from 5 to 50 million rows, and fails unless that is linear."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bench.data import SEED
from bench.growth.measure import HEADING, compare
from bench.report import environment

ROWS = 5_000_000, 50_000_000
# Linear is ten times and quadratic a hundred. A table that outgrows the cache adds to that.
MOST_TIME, MOST_MEMORY = 25, 13

CALLS = {
    "group-by, 100 rows a key": "df.groupby('key')['x'].mean()",
    "group-by, text keys": "df.groupby('text')['x'].sum()",
    "unique, all distinct": "df['wide'].unique()",
    "merge, one to one": "df[['wide', 'x']].merge(df[['wide', 'key']][::-1], on='wide')",
    "sort, two keys": "df[['key', 'x']].sort_values(['key', 'x'])",
    "filter": "df[df['x'] > 0.5][['x', 'text']]",
    "rolling median": "df['x'].rolling(100).median()",
    "grouped cumsum": "df.groupby('key')['x'].cumsum()",
    "str.upper": "df['text'].str.upper()",
    "np.sort": "np.sort(df['x'].to_numpy())",
}
COLUMNS: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "x": lambda rng, rows: rng.random(rows),
    "key": lambda rng, rows: rng.integers(0, rows // 100, rows),
    "wide": lambda rng, rows: rng.integers(0, 2**63, rows),
    "text": lambda rng, rows: pd.Series(rng.integers(0, rows // 100, rows)).astype(str) + " id",
}


def prepare(call: str, rows: int) -> Callable[[], object]:
    rng = np.random.default_rng(SEED)
    columns = {name: make(rng, rows) for name, make in COLUMNS.items() if repr(name) in call}
    return partial(eval, call, {"df": pd.DataFrame(columns, copy=False), "np": np})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS, metavar="NAME")
    print(f"### Growth of rows\n\n{environment(['towpath'])}\n\n{HEADING}")
    steep = []
    for name in parser.parse_args().calls:
        growth = compare(name, "5 and 50 million", [partial(prepare, CALLS[name], n) for n in ROWS])
        if growth.time > MOST_TIME or growth.memory > MOST_MEMORY:
            steep.append(name)
    if steep:
        print(f"These grow too steeply: {'; '.join(steep)}", file=sys.stderr)
    return 1 if steep else 0


if __name__ == "__main__":
    sys.exit(main())
