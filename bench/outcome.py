"""A hash of any result of pandas, by way of the columns that `digest_frame` reads."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from bench.digest import digest_frame

Outcome = pd.DataFrame | pd.Series | Path


def digest_outcome(outcome: Outcome) -> str:
    """Changes with any bit of the values, dtypes, order or labels, or any byte of a file."""
    if isinstance(outcome, Path):
        with outcome.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    frame = outcome.to_frame(repr(outcome.name)) if isinstance(outcome, pd.Series) else outcome
    digest = hashlib.sha256(type(outcome).__name__.encode())
    arrays = [column for _, column in frame.items()]
    for axis in frame.axes:
        digest.update(repr((type(axis), axis.names, getattr(axis, "freq", None))).encode())
        arrays += [axis.get_level_values(level) for level in range(axis.nlevels)]
    for values in arrays:
        digest.update(str(values.dtype).encode())
        for part in _plain_parts(values):
            digest.update(digest_frame(pd.DataFrame({"part": part}, copy=False)).encode())
    return digest.hexdigest()


def _plain_parts(values: pd.Series | pd.Index) -> Iterator[object]:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        yield np.append(values.array.codes, dtype.ordered)
        yield from _plain_parts(dtype.categories)
    elif dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
        yield values.array.asi8
    elif isinstance(dtype, pd.StringDtype) or (isinstance(dtype, np.dtype) and dtype.kind != "O"):
        yield values.array
    else:
        yield pd.array(list(map(repr, values)), dtype="str")
