"""Times calls that take a Python function, in stock pandas and in towpath."""

import argparse
import gc
import math
import sys
import time
from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd

import towpath
from bench.data import SEED
from bench.outcome import Outcome, digest_outcome
from bench.process import ONE_THREAD
from bench.report import environment, table_row

TODAY = pd.Timestamp("2025-01-01")
ROWS_PER_GROUP = 10

Call = Callable[[pd.DataFrame], Outcome]

_calls = [0]


def counted(value: Any) -> Any:
    """Makes its caller impure."""
    _calls[0] += 1
    return value


def summary(g: pd.DataFrame) -> pd.Series:
    return pd.Series({"mean": np.average(g.price, weights=g.quantity), "rows": len(g)})


def fee(row: pd.Series) -> float:
    return row["price"] * row["quantity"] * (0.9 if row["city"] == "Oakton" else 1)


KINDS: dict[str, dict[str, Call]] = {
    "Elements": {
        "arithmetic, distinct": lambda x: x.price.apply(lambda v: v * 1.2 + 1 if v > 20 else -v),
        "math, distinct": lambda x: x.price.apply(lambda v: math.sqrt(v) + math.log(v)),
        "string methods, distinct": lambda x: x.email.apply(lambda s: s.lower().split("@")[0]),
        "labels": lambda x: x.quantity.apply(lambda n: "bulk" if n > 5 else "retail"),
    },
    "Rows": {
        "numbers": lambda x: x[["price", "quantity"]].apply(lambda r: r.price / r.quantity, axis=1),
        "mixed columns": lambda x: x.apply(fee, axis=1),
    },
    "Groups": {
        "agg of a range": lambda x: x.groupby("user").price.agg(lambda s: s.max() - s.min()),
        "agg of days": lambda x: x.groupby("user").time.agg(lambda s: (TODAY - s.max()).days),
        "z-score": lambda x: x.groupby("user").price.transform(lambda s: (s - s.mean()) / s.std()),
        "fillna": lambda x: x.groupby("user").score.transform(lambda s: s.fillna(s.median())),
        "rolling mean": lambda x: x.groupby("user").price.transform(lambda s: s.rolling(3).mean()),
        "a Series for each": lambda x: x.groupby("user").apply(summary),
        "filter": lambda x: x.groupby("user").filter(lambda g: g.price.sum() > 300),
    },
    "Windows": {
        "raw": lambda x: x.price.rolling(20).apply(lambda w: np.abs(w - w.mean()).mean(), raw=True),
        "of Series": lambda x: x.price.rolling(20).apply(lambda w: w.max() - w.min()),
    },
    "Impure": {
        "agg": lambda x: x.groupby("user").price.agg(lambda s: counted(s.max())),
        "apply to frames": lambda x: x.groupby("user").apply(lambda g: counted(len(g))),
        "transform": lambda x: x.groupby("user").price.transform(lambda s: counted(s.shift())),
        "rows": lambda x: x.apply(lambda r: counted(r["price"]), axis=1),
        "windows": lambda x: x.price.rolling(20).apply(lambda w: counted(len(w))),
    },
}


def orders(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    columns = {
        "user": rng.permutation(rows) // ROWS_PER_GROUP,
        "time": pd.Timestamp("2022") + pd.to_timedelta(rng.integers(0, 9e7, rows), unit="s"),
        "price": rng.lognormal(3, 1, rows),
        "quantity": rng.geometric(0.3, rows),
        "score": np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows)),
        "city": rng.choice(["Ashford", "Elmville", "Oakton"], rows),
        "email": [f"Ann.{number}@a.test" for number in rng.integers(0, 10**9, rows)],
    }
    return pd.DataFrame(columns)


def best_run(call: Call, frame: pd.DataFrame) -> tuple[float, str]:
    """The best of three runs, or of as many as start within two seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        result = None
        gc.collect()
        start = time.perf_counter()
        result = call(frame)
        times.append(time.perf_counter() - start)
    return min(times), digest_outcome(result)


def best_in_towpath(call: Call, frame: pd.DataFrame, threads: int | None) -> tuple[float, str]:
    towpath.install(threads=threads)
    found = best_run(call, frame)
    towpath.uninstall()
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.callbacks", description=__doc__)
    parser.add_argument("--rows", type=float, default=1e6, help="default: 1e6")
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))
    options = parser.parse_args()
    if options.rows < 1000:
        parser.error("--rows must be at least 1000")
    frame = orders(int(options.rows))
    print(f"### Callbacks, {len(frame):,} rows in {frame.user.nunique():,} groups\n")
    print(f"{environment(['towpath'])}\n")
    print(table_row(["Function", "stock ms", f"{ONE_THREAD} ms", "towpath ms", "Speed"]))
    print(table_row(["---", *["--:"] * 4]))
    wrong = []
    for kind in options.kinds:
        speeds = []
        for name, call in KINDS[kind].items():
            stock, expected = best_run(call, frame)
            alone, actual_alone = best_in_towpath(call, frame, threads=1)
            hooked, actual = best_in_towpath(call, frame, threads=None)
            speeds.append(stock / hooked)
            wrong += [f"{kind}: {name}"] * ({actual_alone, actual} != {expected})
            times = [f"{seconds * 1e3:,.1f}" for seconds in (stock, alone, hooked)]
            print(table_row([f"{kind}: {name}", *times, f"{speeds[-1]:,.1f}x"]), flush=True)
        mean = f"{geometric_mean(speeds):,.1f}x"
        print(table_row([f"**{kind}**, geometric mean", "", "", "", mean]))
    print("", *(f"- **Wrong answer** to {each}" for each in wrong), sep="\n")
    if not wrong:
        print("Every result is identical to stock's.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
