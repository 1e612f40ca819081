"""Checks once that this build of pandas does its grouped float arithmetic as the engine does.

A later pandas may change an algorithm behind the same signature, and a compiler may fuse a multiply
and an add, as is usual on Arm. Either changes last bits, and then those reductions stay with stock.
"""

import functools

import numpy as np
import pandas as pd

from towpath.compat.columns import numbers
from towpath.rules import engine
from towpath.rules.engine import Codes, Reduction
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock

_REDUCTIONS = {
    "sum": Reduction.SUM_F64,
    "prod": Reduction.PRODUCT_F64,
    "mean": Reduction.MEAN_F64,
    "var": Reduction.VARIANCE_F64,
}


def require_same_arithmetic(how: str) -> None:
    if not _agrees(how):
        decline(Kind.VERSION, f"a pandas whose grouped {how} rounds differently")


@functools.cache
def _agrees(how: str) -> bool:
    steps = np.arange(1.0, 257.0)
    x, y = steps % 11 / 7 * 3 ** (steps % 5), 1 / steps
    groups = Codes(np.arange(len(steps)) % 16, 16)
    with in_stock():
        grouped = pd.DataFrame({"y": y, "x": x}).groupby(groups.values)
        stock = (
            grouped.corr()["y"].iloc[1::2] if how == "corr" else grouped["x"].agg(how)
        ).tolist()
    if how == "corr":
        views = numbers(x), numbers(y)
        pairs = engine.aggregate(groups, Reduction.CORRELATION, *views, dtype=engine.CORRELATION)
        ours = pairs["xy"]
    else:
        ours = engine.aggregate(groups, _REDUCTIONS[how], numbers(x), option=1, dtype=np.float64)
    return np.array_equal(ours, stock)
