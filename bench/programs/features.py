"""Feature engineering: turn card payments into a training table for a fraud model."""

from pathlib import Path

import numpy as np
import pandas as pd

from bench.outcome import Outcome

KINDS = ["grocery", "fuel", "travel", "online", "dining", "health", "games", "home"]


def make(folder: str, rows: int) -> None:
    rng = np.random.default_rng(12)
    cards, merchants = rows // 100, 2000
    merchant = (rng.random(rows) ** 2 * merchants).astype(int)
    seconds = np.sort(rng.integers(0, 365 * 86400, rows))
    pd.DataFrame(
        {
            "payment_id": [f"{n:016x}" for n in rng.integers(0, 2**63, rows)],
            "time": pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds, unit="s"),
            "card": rng.integers(0, cards, rows),
            "merchant": [f"M{n:05d}" for n in merchant],
            "kind": rng.choice(KINDS, merchants)[merchant],
            "channel": rng.choice(["chip", "swipe", "web", None], rows, p=[0.5, 0.2, 0.27, 0.03]),
            "amount": rng.lognormal(3.3, 1.1, rows).round(2),
            "distance": np.where(rng.random(rows) < 0.2, np.nan, rng.exponential(12, rows)),
            "fraud": (rng.random(rows) < 0.01).astype(int),
        }
    ).to_csv(f"{folder}/payments.csv", index=False)
    pd.DataFrame(
        {
            "card": np.arange(cards),
            "born": pd.Timestamp("1945") + pd.to_timedelta(rng.integers(0, 21000, cards), unit="D"),
            "tier": rng.choice(["basic", "silver", "gold"], cards),
            "income": np.where(rng.random(cards) < 0.1, np.nan, rng.lognormal(10.7, 0.5, cards)),
        }
    ).to_csv(f"{folder}/cards.csv", index=False)


def run(folder: str) -> dict[str, Outcome]:
    df = pd.read_csv(f"{folder}/payments.csv", parse_dates=["time"])
    cards = pd.read_csv(f"{folder}/cards.csv", parse_dates=["born"])
    df = df.drop_duplicates("payment_id").merge(cards, on="card", how="left")
    missing = df.isna().mean()

    df["channel"] = df["channel"].fillna("unknown")
    df["income"] = df["income"].fillna(df.groupby("tier")["income"].transform("median"))
    df["distance"] = df["distance"].fillna(df["distance"].median())
    df["tier"] = df["tier"].map({"basic": 0, "silver": 1, "gold": 2})
    df["age"] = (df["time"] - df["born"]).dt.days // 365
    df["age_band"] = pd.cut(
        df["age"], [0, 25, 40, 60, 120], labels=["young", "adult", "mid", "old"]
    )
    df["hour"] = df["time"].dt.hour
    df["weekend"] = df["time"].dt.dayofweek.isin([5, 6]).astype(int)
    df["night"] = df["hour"].apply(lambda h: 1 if h < 6 or h >= 23 else 0)
    df["log_amount"] = np.log1p(df["amount"].clip(upper=df["amount"].quantile(0.999)))
    df["decile"] = pd.qcut(df["amount"], 10, labels=False)

    df = df.sort_values(["card", "time"]).reset_index(drop=True)
    by_card = df.groupby("card")
    df["nth"] = by_card.cumcount()
    df["gap"] = by_card["time"].diff().dt.total_seconds()
    for lag in [1, 2, 3]:
        df[f"lag_{lag}"] = by_card["amount"].shift(lag)
    df["recent"] = by_card["amount"].transform(
        lambda s: s.shift().rolling(10, min_periods=1).mean()
    )
    df["z"] = (df["amount"] - by_card["amount"].transform("mean")) / by_card["amount"].transform(
        "std"
    )
    df["pair"] = df["card"].astype(str) + "_" + df["merchant"]
    df["pair_count"] = df["pair"].map(df["pair"].value_counts())
    df["merchant_risk"] = df["merchant"].map(df.groupby("merchant")["fraud"].mean())
    df["kind_rank"] = df.groupby("kind")["amount"].rank(pct=True)

    table = df.drop(columns=["payment_id", "born", "merchant", "pair"])
    table = pd.get_dummies(table, columns=["kind", "channel", "age_band"], drop_first=True)
    table = table.replace([np.inf, -np.inf], np.nan).fillna(0)
    scaled = ["log_amount", "distance", "income", "gap", "recent"]
    table[scaled] = (table[scaled] - table[scaled].mean()) / table[scaled].std()
    train, test = table[table["time"] < "2023-11-01"], table[table["time"] >= "2023-11-01"]
    test.to_csv(f"{folder}/test.csv", index=False)
    return {
        "missing": missing,
        "summary": train.describe(),
        "correlations": train.select_dtypes("number").corr()["fraud"].sort_values(),
        "train": train,
        "test": Path(folder, "test.csv"),
    }
