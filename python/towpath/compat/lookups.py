"""The calls in which stock asks whether an index is unique, and then looks labels up in it."""

import inspect
from collections.abc import Sized
from typing import TypeGuard

import pandas as pd

# By the function's name: the parameters that hold labels, or none if it looks up a single label.
_LOOKUPS = {
    **dict.fromkeys(("get_loc", "_get_loc_level", "_is_scalar_access", "_axes_are_unique"), ()),
    **dict.fromkeys(("get_indexer", "get_indexer_for", "reindex"), ("target",)),
    **dict.fromkeys(("join", "intersection"), ("self", "other")),
    "_get_indexer_strict": ("key",),
    "_drop_axis": ("labels",),
}


def has_engine(index: pd.Index) -> bool:
    """Whether stock has begun a hash table of the labels."""
    return "_engine" in index._cache


def labels_sought() -> int | None:
    """How many labels the running rule's caller is about to look up. None if it is no lookup."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("towpath.", "pandas.core.")):
        if (names := _LOOKUPS.get(frame.f_code.co_name)) is not None:
            given = map(frame.f_locals.get, names)
            return min((len(each) if _is_sequence(each) else 1 for each in given), default=1)
        frame = frame.f_back
    return None


def _is_sequence(labels: object) -> TypeGuard[Sized]:
    return isinstance(labels, list) or getattr(labels, "ndim", 0) > 0
