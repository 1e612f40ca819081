"""Sensor panels: repair a plant's readings, flag anomalies, and compare the machines."""

import glob

import numpy as np
import pandas as pd

from bench.outcome import Outcome

MEASURES = ["temperature", "pressure", "vibration"]


def make(folder: str, rows: int) -> None:
    rng = np.random.default_rng(14)
    sites, machines = ["north", "south", "east", "west"], 15
    steps = rows // (len(sites) * machines)
    for site in sites:
        step, machine = np.divmod(np.arange(steps * machines), machines)
        count = len(step)
        temperature = 60 + machine + 5 * np.sin(step / 229) + rng.normal(0, 0.8, count)
        seconds = step * 60 + rng.integers(0, 20, count)
        pd.DataFrame(
            {
                "timestamp": pd.Timestamp("2024-02-01") + pd.to_timedelta(seconds, unit="s"),
                "machine": [f"{site[0].upper()}-{n:02d}" for n in machine],
                "temperature": np.where(rng.random(count) < 0.004, -999, temperature.round(2)),
                "pressure": np.where(rng.random(count) < 0.02, np.nan, rng.normal(4, 0.2, count)),
                "vibration": rng.gamma(2, 0.3, count).round(4),
                "state": rng.choice(["RUN", "IDLE", "FAULT"], count, p=[0.9, 0.09, 0.01]),
            }
        ).sample(frac=0.99, random_state=1).sort_index().to_csv(
            f"{folder}/site_{site}.csv", index=False
        )


def run(folder: str) -> dict[str, Outcome]:
    frames = []
    for path in sorted(glob.glob(f"{folder}/site_*.csv")):
        frame = pd.read_csv(path)
        frame["site"] = path.rsplit("_", 1)[1].removesuffix(".csv")
        frames.append(frame)
    df = pd.concat(frames, ignore_index=True)
    df["timestamp"] = pd.to_datetime(df["timestamp"], utc=True).dt.floor("min")
    df["temperature"] = df["temperature"].replace(-999, np.nan)
    df = df.sort_values(["machine", "timestamp"]).reset_index(drop=True)
    df["temperature"] = df.groupby("machine")["temperature"].transform(lambda s: s.interpolate())
    df["pressure"] = df.groupby("machine")["pressure"].ffill()

    for name in MEASURES:
        window = df.groupby("machine")[name].rolling(60, min_periods=10)
        mean = window.mean().reset_index(level=0, drop=True)
        spread = window.std().reset_index(level=0, drop=True)
        df[f"{name}_z"] = (df[name] - mean) / spread
    df["anomaly"] = (df[[f"{name}_z" for name in MEASURES]].abs() > 3).any(axis=1)
    df["smooth"] = df.groupby("machine")["vibration"].transform(lambda s: s.ewm(span=30).mean())
    df["warming"] = df.groupby("machine")["temperature"].diff()

    df["spell"] = (df["state"] != df.groupby("machine")["state"].shift()).cumsum()
    spells = df.groupby(["machine", "state", "spell"]).size().rename("minutes").reset_index()
    local = df["timestamp"].dt.tz_convert("Europe/Berlin")
    df["shift"] = pd.cut(local.dt.hour, [-1, 5, 13, 21, 23], labels=list("NELN"), ordered=False)

    hourly = df.set_index("timestamp").groupby("machine")[MEASURES].resample("h").mean()
    long = hourly.reset_index().melt(id_vars=["machine", "timestamp"], var_name="measure")
    wide = df.pivot(index="timestamp", columns="machine", values="temperature")
    daily = df.groupby(["site", pd.Grouper(key="timestamp", freq="D")]).agg(
        {"temperature": ["min", "max"], "smooth": "max", "anomaly": "sum"}
    )
    return {
        "spells": spells.groupby(["machine", "state"])["minutes"].mean().unstack(),
        "shifts": df.pivot_table(index="site", columns="shift", values="anomaly"),
        "profile": long.groupby(["measure", "machine"])["value"].describe(),
        "similar": wide.corr(),
        "hottest": wide.sub(wide.median(axis=1), axis=0).rolling("6h").max().mean(),
        "daily": daily,
        "worst": df[df["anomaly"]].nlargest(50, "warming"),
    }
