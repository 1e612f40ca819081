"""NumPy's functions on the engine, whether or not towpath is installed.

Each takes ndarrays and gives NumPy's result to the bit, or raises `Declined` having changed
nothing. They repay their overhead from about 100,000 items, and the reductions from a million.
"""

# First, since it may set off the hooks, which import the modules below.
import numpy  # noqa: F401

from towpath.rules.numpy_reductions import nanmean, nansum, reduce, var
from towpath.rules.numpy_sets import isin, unique
from towpath.rules.numpy_sorting import argsort, sort
from towpath.rules.numpy_statistics import histogram, median, quantile

__all__ = [
    "argsort",
    "histogram",
    "isin",
    "median",
    "nanmean",
    "nansum",
    "quantile",
    "reduce",
    "sort",
    "unique",
    "var",
]
