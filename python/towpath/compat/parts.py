"""Takes two of pandas' objects apart in the same way, so that their parts can be compared."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from pandas.core.arrays._mixins import NDArrayBackedExtensionArray
from pandas.core.groupby.ops import BaseGrouper, BinGrouper
from pandas.core.internals.blocks import Block
from pandas.core.internals.managers import BlockManager, SingleBlockManager
from pandas.core.resample import Resampler

from towpath.compat.arrays import MASKED
from towpath.compat.layouts import memory_order

Parts = Iterator[tuple[str, Any, Any]]  # The way to a part, and that part of each.

# The first class that fits counts.
_ATTRIBUTES: list[tuple[Any, tuple[str, ...]]] = [
    (pd.Series, ("dtype", "_values", "index", "name", "attrs", "flags")),
    (pd.MultiIndex, ("names", "levels", "codes")),
    (pd.DatetimeIndex | pd.TimedeltaIndex, ("dtype", "_values", "name", "freq")),
    (pd.Index, ("dtype", "_values", "name")),
    (pd.CategoricalDtype, ("categories", "ordered")),
    (NDArrayBackedExtensionArray, ("dtype", "_ndarray")),
    (pd.arrays.IntervalArray, ("dtype", "_left", "_right")),
    (Block, ("mgr_locs.as_array", "values")),
    (SingleBlockManager, ("array", "axes")),
    (BinGrouper, ("bins", "binlabels", "indexer")),
    (BaseGrouper, ("axis", "groupings", "_sort", "dropna")),
    (Resampler, ("obj", "ax", "_indexer", "binner", "_grouper", "group_keys")),
]


def paired_parts(ours: Any, theirs: Any) -> Parts | None:
    """Of two objects of one type. None if it has no parts. Each may rely on those before it."""
    for kind, names in _ATTRIBUTES:
        if isinstance(ours, kind):
            return _attributes(ours, theirs, *names)
    if isinstance(ours, pd.DataFrame):
        return _frames(ours, theirs)
    if isinstance(ours, BlockManager):
        return _frames(*(pd.DataFrame._from_mgr(each, each.axes) for each in (ours, theirs)))
    if isinstance(ours, ExtensionArray):
        return _extension_arrays(ours, theirs)
    if isinstance(ours, ExtensionDtype):
        return iter([("", _printed(ours), _printed(theirs)), (".equals", ours == theirs, True)])
    return None


def _attributes(ours: Any, theirs: Any, *names: str) -> Parts:
    for name in names:
        path = "" if name in ("_values", "_ndarray") else f".{name.lstrip('_')}"
        yield path, *map(attrgetter(name), (ours, theirs))  # type: ignore[misc]


def _frames(ours: pd.DataFrame, theirs: pd.DataFrame) -> Parts:
    yield from _attributes(ours, theirs, "shape", "columns")
    columns = zip(ours._iter_column_arrays(), theirs._iter_column_arrays(), strict=True)
    for label, (one, other) in zip(ours.columns, columns, strict=True):
        yield f"[{label!r}]", one, other
    yield from _attributes(ours, theirs, "index", "attrs", "flags")
    yield ".blocks", _layout(ours), _layout(theirs)


def _layout(frame: pd.DataFrame) -> list[tuple[list[int], str]]:
    """It decides the bits of a later sum across columns."""
    return [
        (
            block.mgr_locs.as_array.tolist(),
            memory_order(getattr(block.values, "_ndarray", block.values)),
        )
        for block in frame._mgr.blocks
    ]


def _extension_arrays(ours: Any, theirs: Any) -> Parts:
    yield from _attributes(ours, theirs, "dtype", "shape")
    if isinstance(ours, MASKED):
        yield ".isna()", ours._mask, theirs._mask
        zero = ours._data.dtype.type(0)
        yield "", np.where(ours._mask, zero, ours._data), np.where(ours._mask, zero, theirs._data)
    elif not _are_equal_texts(ours, theirs):
        yield "", list(ours), list(theirs)


def _are_equal_texts(ours: Any, theirs: Any) -> bool:
    """Arrow is quicker than a loop, but takes 0.0 for -0.0."""
    text = getattr(ours, "_pa_array", None)
    return text is not None and text.type == pa.large_string() and text.equals(theirs._pa_array)


def _printed(dtype: object) -> str:
    try:
        return repr(dtype)
    except TypeError:  # It has a zone whose key is not a string.
        return type(dtype).__name__
