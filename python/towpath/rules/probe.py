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
from towpath.rules.rule import decline
from towpath.rules.scope import in_stock


def require_same_arithmetic(how: str) -> None:
    if not _agrees(how):
        decline(f"a pandas whose grouped {how} rounds differently")


@functools.cache
def _agrees(how: str) -> bool:
    steps = np.arange(1.0, 257.0)
    x, y = steps % 11 / 7 * 3 ** (steps % 5), 1 / steps
    groups = Codes(np.arange(len(steps)) % 16, 16)
    with in_stock():
        if how == "corr":
            stock = [
                pd.DataFrame({"y": y[g::16], "x": x[g::16]}).corr().iat[0, 1] for g in range(16)
            ]
        else:
            stock = list(pd.Series(x).groupby(groups.values).agg(how))
    if how == "corr":
        views = numbers(x), numbers(y)
        ours = engine.aggregate(groups, Reduction.CORRELATION, *views, dtype=engine.CORRELATION)[
            "xy"
        ]
    else:
        ours = engine.aggregate(groups, _REDUCTIONS[how], numbers(x), option=1, dtype=np.float64)
    return list(ours) == stock


_REDUCTIONS = {
    "sum": Reduction.SUM_F64,
    "prod": Reduction.PRODUCT_F64,
    "mean": Reduction.MEAN_F64,
    "var": Reduction.VARIANCE_F64,
}
