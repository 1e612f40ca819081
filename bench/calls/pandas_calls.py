"""The calls in pandas. Stock and towpath run the same code."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from bench.calls import data
from bench.calls.engine import CallEngine
from bench.outcome import Outcome, digest_outcome


def write(x: pd.DataFrame, folder: Path) -> Path:
    x.to_csv(folder / "written.csv", columns=data.CSV_COLUMNS, index=False)
    return folder / "written.csv"


CALLS: dict[str, Callable[[pd.DataFrame, Path], Outcome]] = {
    "read_csv": lambda _, folder: pd.read_csv(folder / "events.csv"),
    "read_csv, parse_dates": lambda _, folder: pd.read_csv(
        folder / "events.csv", parse_dates=["time"]
    ),
    "to_csv": write,
    "str.contains": lambda x, _: x["page"].str.contains(r"shop/\d*7$"),
    "str.lower, distinct": lambda x, _: x["email"].str.lower(),
    "str.replace, distinct": lambda x, _: x["email"].str.replace(r"\d+", "#", regex=True),
    "str.split": lambda x, _: x["city"].str.split(" ", expand=True),
    "str.extract": lambda x, _: x["page"].str.extract(r"/(\w+)/"),
    "astype(str)": lambda x, _: x["user"].astype(str),
    "astype(category)": lambda x, _: x["page"].astype("category"),
    "to_numeric, distinct": lambda x, _: pd.to_numeric(x["amount"]),
    "to_datetime, distinct": lambda x, _: pd.to_datetime(x["stamp"]),
    "dt.month, distinct": lambda x, _: x["time"].dt.month,
    "dt.strftime, distinct": lambda x, _: x["time"].dt.strftime("%d/%m/%Y %H:%M"),
    "resample": lambda x, _: x.resample("1h", on="time")["score"].mean(),
    "grouped transform": lambda x, _: x.groupby("user")["price"].transform("mean"),
    "grouped cumsum": lambda x, _: x.groupby("user")["quantity"].cumsum(),
    "grouped shift": lambda x, _: x.groupby("user")["price"].shift(),
    "grouped rank, distinct": lambda x, _: x.groupby("user")["score"].rank(),
    "rolling mean": lambda x, _: x["score"].rolling(100).mean(),
    "grouped rolling mean": lambda x, _: x.groupby("sensor")["score"].rolling(20).mean(),
    "ewm mean": lambda x, _: x["score"].ewm(span=20).mean(),
    "pivot": lambda x, _: x.pivot(index="tick", columns="sensor", values="score"),
    "pivot_table": lambda x, _: x.pivot_table("quantity", "page", "city", "sum", fill_value=0),
    "melt": lambda x, _: x.melt("user", ["price", "score"]),
    "get_dummies": lambda x, _: pd.get_dummies(x["city"]),
    "cut": lambda x, _: pd.cut(x["score"], data.EDGES, labels=False),
    "map": lambda x, _: x["sensor"].map(data.WEIGHTS),
    "fillna": lambda x, _: x["price"].fillna(0),
    "rank, distinct": lambda x, _: x["score"].rank(),
    "quantile": lambda x, _: x["score"].quantile([0.1, 0.5, 0.9]),
    "corr": lambda x, _: x[data.MEASURES].corr(),
}


class Stock(CallEngine):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        self.folder = data.folder(rows)
        self.events = pd.read_parquet(self.folder / "events.parquet")

    def answer(self, question: str) -> Outcome:
        return CALLS[question](self.events, self.folder)

    def to_arrow(self, answer: pd.DataFrame | pd.Series) -> pa.Table:
        return pa.table({str(name): column for name, column in pd.DataFrame(answer).items()})

    def digest(self, answer: Outcome) -> str:
        return digest_outcome(answer)


class Towpath(Stock):
    def __init__(self, suite: str, rows: int, keys: str) -> None:
        import towpath  # Stock's process must not load it.

        towpath.install()
        super().__init__(suite, rows, keys)
