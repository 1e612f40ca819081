"""One seeded table of events, cached as Parquet and as CSV."""

from pathlib import Path

import numpy as np
import pandas as pd

from bench.data import CACHE, SEED

CSV_COLUMNS = ["time", "user", "city", "email", "quantity", "price", "score"]
SENSORS = 100
MEASURES = ["user", "quantity", "score", "tick", "sensor"]
EDGES = [-1, 0.1, 0.25, 0.5, 0.75, 0.9, 2]
WEIGHTS = {sensor: sensor / 7 for sensor in range(SENSORS)}


def folder(rows: int) -> Path:
    """Holds events.parquet and events.csv, which are generated on first use."""
    path = CACHE / f"calls-{rows}"
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        events = _events(rows)
        events.to_parquet(partial / "events.parquet")
        events[CSV_COLUMNS].to_csv(partial / "events.csv", index=False)
        partial.rename(path)
    return path


def _events(rows: int) -> pd.DataFrame:
    """`time`, `stamp`, `email`, `amount` and `score` are all distinct, or nearly."""
    rng = np.random.default_rng(SEED)

    def pick(words: list[str]) -> pd.Series:
        return pd.Series(words).take(rng.integers(0, len(words), rows)).reset_index(drop=True)

    def numerals(bound: int) -> pd.Series:
        return pd.Series(rng.integers(0, bound, rows)).astype("str")

    seconds = np.cumsum(rng.integers(1, 60, rows)).astype("m8[s]")
    time = pd.Series(np.datetime64("2022-01-01", "us") + seconds)
    towns = [f"{a}{b}" for a in ("Ash", "Brook", "Elm", "Oak") for b in ("ford", "ton", "ville")]
    return pd.DataFrame(
        {
            "time": time,
            "stamp": time.astype("str"),
            "user": rng.integers(0, max(rows // 40, 1), rows),
            "city": pick([f"{side} {town}" for side in ("East", "West", "Old") for town in towns]),
            "page": pick([f"/{part}/{n}" for part in ("shop", "help", "news") for n in range(700)]),
            "email": pick(["Ann.", "bo_", "Cy"]) + numerals(10**9) + pick(["@a.test", "@bb.test"]),
            "amount": numerals(10**6) + "." + numerals(100),
            "quantity": rng.geometric(0.3, rows),
            "price": np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(3, 1, rows).round(2)),
            "score": rng.random(rows),
            "tick": np.arange(rows) // SENSORS,
            "sensor": np.arange(rows) % SENSORS,
        }
    )
