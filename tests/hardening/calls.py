"""One call of every kind that has a fast path, and some of `xp` and of hand-overs."""

import numpy as np
import pyarrow as pa

import towpath
from tools.calls_page import examples
from towpath import xp

CALLS = [expression for area in examples.AREAS.values() for expression in area] + [
    "pd.read_csv(io.StringIO(df.to_csv()), parse_dates=['time'])",
    "np.exp(x) * x + 1",
    "np.asarray(xp.cumsum(xp.where(xp.greater(x, 3), x, xp.sqrt(x)), 1))",
    "np.asarray(xp.std(xp.concat([x, x[::-1]]), 0))",
    "np.asarray(xp.unique_counts(k).counts)",
    "np.asarray(towpath.asarray(df[['number', 'count']]))",
    "towpath.convert(towpath.convert(df, 'pyarrow'), 'pandas')",
    "pa.table(towpath.table({'k': k, 'odd': k % 2 == 1})).to_pandas()",
]


def inputs(rows):
    return examples.inputs(rows) | {"np": np, "pa": pa, "towpath": towpath, "xp": xp}


def run(call, names):
    """Some calls write to the frame, so each gets a shallow copy of it."""
    return eval(call, names | {"df": names["df"].copy(deep=False)})
