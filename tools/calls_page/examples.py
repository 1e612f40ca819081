"""An example of each public call that has a fast path."""

import io
import math
from collections import Counter

import numpy as np
import pandas as pd

import towpath

_TABLE = """
# Files
pd.read_csv(io.StringIO("a,b\\n1,x\\n"))
pd.read_table(io.StringIO("a\\tb\\n1\\tx\\n"))
df.to_csv()

# Rows and keys
df.merge(df.head(9), on="key")
df.join(df.groupby("key").size().rename("size"), on="key")
pd.merge_asof(df, df, on="time", by="key")
df.sort_values(["key", "number"])
df.set_index(["key", "count"]).sort_index()
df.nlargest(5, "number")
df.nsmallest(5, "number")
df[df["count"] > 5]
df.take([3, 1])
df.dropna()
df.reindex([3, 1, 9999])
df["key"].unique()
df["key"].factorize()
df["key"].value_counts()
df.duplicated(["key", "group"])
df.drop_duplicates("key")
df["key"].isin(["a"])

# Groups
df.groupby("key")["number"].agg(["sum", "mean", "min", "max", "prod", "first", "last"])
df.groupby("key")["number"].agg(["var", "std", "median", "any", "all", "idxmin", "idxmax"])
df.groupby(["key", "group"])["text"].agg(["count", "size", "nunique"])
df.groupby("key").head(2)
df.groupby("key").tail(2)
df.groupby("key")[["number", "count"]].corr()
df.groupby("key")["number"].transform("mean")
df.groupby("key")["number"].transform("cumsum")
df.groupby("key")["number"].cumprod()
df.groupby("key")["number"].cummin()
df.groupby("key")["number"].cummax()
df.groupby("key").cumcount()
df.groupby("key")["number"].shift()
df.groupby("key")["number"].diff()
df.groupby("key")["number"].pct_change()
df.groupby("key")["number"].ffill()
df.groupby("key")["number"].bfill()
df.groupby("key")["number"].rank()
df.groupby("key")["number"].quantile(0.9)
df.groupby("key")["number"].describe()
df.groupby("key")["group"].value_counts()
df.groupby("key")["text"].unique()
df.groupby("key")["text"].agg("; ".join)
df.groupby("key")["count"].agg(list)
df.groupby(["key", pd.Grouper(key="time", freq="D")])["count"].sum()
df.groupby(df["time"].dt.date)["count"].sum()

# Reshaping
df.pivot(columns="key", values="number")
df.pivot_table("number", "key", "group", aggfunc="sum", margins=True)
pd.crosstab(df["key"], pd.cut(df["group"], 3), margins=True)
df.groupby(["key", "group"])["count"].sum().unstack(fill_value=0)
df[["number", "count"]].stack()
df.melt("key", ["number", "count"])
pd.get_dummies(df["key"])
pd.concat([df, df], ignore_index=True)
pd.concat([df[:3]] * 99)

# Windows
df["number"].rolling(5).agg(["sum", "mean", "var", "std", "min", "max", "count", "median"])
df.rolling("3h", on="time")["number"].quantile(0.9)
df["number"].expanding().mean()
df["number"].ewm(span=5).mean()
df.groupby("key")["number"].rolling(5).mean()
df.groupby("key")["number"].expanding().max()
df.groupby("key")["number"].ewm(span=5).mean()
df.resample("D", on="time")["number"].mean()
df.set_index("time").groupby("key")["count"].resample("D").sum()

# Statistics
df["number"].agg(["sum", "mean", "var", "std", "min", "max"])
df["number"].median()
df["number"].quantile([0.1, 0.9])
df["number"].describe()
df["number"].rank()
df[["number", "count"]].corr()
df[["number", "count"]].corr("spearman")
df[["number", "count"]].cov()

# Element by element
pd.cut(df["number"], 5)
pd.qcut(df["number"], 4)
df["key"].map({"a": 1})
df["key"].replace({"a": "b", "c": "d"})
df["number"].fillna(0)
df["number"].where(df["group"] > 1)
df["count"].mask(df["group"] > 1, 0)
df["number"].clip(0.1, 0.9)
df["number"] ** 1.5
df.loc.__setitem__((df["count"] > 5, "key"), "many")
df.assign(size=np.where(df["count"] > 5, "large", "small"))

# Text
df["text"].str.contains("[0-3]")
df["text"].str.startswith("a")
df["text"].str.endswith("1")
df["text"].str.match("a.")
df["text"].str.fullmatch("a.*")
df["text"].str.count("1")
df["text"].str.replace("[0-3]", "#", regex=True)
df["text"].str.split(" ")
df["text"].str.split(" ", expand=True)
df["text"].str.rsplit(" ", n=1)
df["text"].str.split().str[0]
df["text"].str.split().explode()
df["text"].str.findall("[0-9]")
df["text"].str.extract("([0-9]+)")
df["text"].str.strip()
df["text"].str.lower()
df["text"].str.upper()
df["text"].str.title()
df["text"].str.slice(1, 3)
df["text"].str.get(0)
df["text"].str.len()
df["text"].str.pad(9)
df["text"].str.zfill(9)
df["text"].str.isdigit()
df["text"].str.cat(df["key"], sep="-")
df["text"] + "-" + df["key"]
df["text"] == "a 1"
df["text"] < df["key"]
df["count"].astype(str)
df["key"].astype("category")
df["count"].astype(str).astype(int)
pd.to_numeric(df["count"].astype(str))

# Dates
pd.to_datetime(df["time"].astype(str))
df["time"].dt.month
df["time"].dt.hour
df["time"].dt.date
df["time"].dt.day_name()
df["time"].dt.isocalendar()
df["time"].dt.strftime("%d/%m/%Y")
df["time"].dt.floor("D")
df["time"].dt.ceil("D")
df["time"].dt.round("h")
df["time"].dt.normalize()
df["time"].diff().dt.days
df["time"].dt.to_period("M")
df["time"].dt.tz_localize("Asia/Tokyo")
df["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").dt.day

# Callbacks
df["number"].apply(lambda x: math.sqrt(x) if x > 0 else 0)
df["text"].map(lambda s: s.strip().lower())
df[["number", "count"]].map(lambda x: x * 2)
df.apply(lambda row: f"{row['key']}: {row.number:.2f}", axis=1)
df.groupby("group")["number"].agg(lambda x: x.max() - x.min())
df.groupby("group")["number"].transform(lambda x: (x - x.mean()) / x.std())
df.groupby("group").apply(lambda g: pd.Series({"rows": len(g), "top": g["number"].max()}))
df.groupby("group").filter(lambda g: len(g) > 120)
df["number"].rolling(3).apply(lambda w: w.max() - w.min())
df.groupby(["key", "group"]).apply(lambda g: g.sample(2, random_state=0))

# NumPy
np.sort(x)
np.argsort(k, kind="stable")
np.unique(k, return_counts=True)
np.isin(k, [1, 2])
np.histogram(x)
np.median(x, axis=0)
np.percentile(x, [5, 95])
np.nanmedian(x)
np.nanquantile(x, 0.9)
np.sum(x, axis=0)
np.any(x > 0, axis=1)
x.mean(axis=1)
x.max(axis=0)
x.std()
np.nansum(x)
np.nanmean(x, axis=0)
np.nanstd(x)
"""

AREAS = {
    area: expressions
    for section in _TABLE.split("\n# ")[1:]
    for area, *expressions in [section.strip().splitlines()]
}


def _frame(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    columns = {
        "key": rng.choice(["a", "b", "c"], rows),
        "text": [f"a {number}" for number in rng.integers(0, 12, rows)],
        "group": rng.integers(0, 5, rows),
        "count": rng.integers(1, 10, rows),
        "number": np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows)),
        "time": pd.Timestamp("2024") + pd.to_timedelta(np.arange(rows) * 7, unit="min"),
    }
    return pd.DataFrame(columns)


def inputs(rows: int = 600) -> dict[str, object]:
    """The names that the examples use. `rows` is a multiple of 30."""
    arrays = {"x": np.arange(float(rows)).reshape(-1, 30) % 11, "k": np.arange(rows) % 7}
    return {"df": _frame(rows), "io": io, "math": math, "np": np, "pd": pd, **arrays}


def fast_steps(expression: str) -> set[str]:
    def counts() -> Counter[str]:
        return sum((entry.steps for entry in towpath.stats().values()), Counter())

    names, before = inputs(), counts()
    eval(expression, names)
    return set(counts() - before)
