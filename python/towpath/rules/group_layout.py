"""Each group's rows side by side, for the calls that stock runs a group at a time."""

from typing import Any, NamedTuple

import numpy as np

from towpath.compat import grouping, windows
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.group_keys import groups_of
from towpath.rules.rule import Kind, decline


class Layout(NamedTuple):
    starts: Array
    rows: Array | None  # In the order of the groups. None if there are no groups.

    def arrange(self, values: Array) -> Array:
        if self.rows is None:
            return np.require(values, requirements=("C", "A"))
        return engine.take(values, self.rows)

    def has_fall(self, arranged: Array) -> bool:
        """Whether a value is below the one before it in its group."""
        falls = arranged[1:] < arranged[:-1]
        falls[self.starts[1:-1] - 1] = False
        return bool(falls.any())


def lay_out_groups(grouper: Any) -> Layout:
    """The groups in the order of stock's `indices`, a dict that this never builds."""
    if not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "bins of time")
    keys = [grouping.describe(each) for each in grouper.groupings]
    if any(key.is_categorical and not (key.only_observed and key.dropna) for key in keys):
        decline(Kind.DATA, "categories that do not occur, or nulls among them as a group")
    if windows.ORDERS_GROUPS_BY_CODES and len(keys) > 1 and not all(key.sort for key in keys):
        decline(Kind.DATA, "several keys that are not sorted")
    groups = groups_of(grouper)
    if any(level.dtype == object and level.inferred_type == "mixed" for level in grouper.levels):
        decline(Kind.DTYPE, "keys of mixed types, which a dict may confuse")
    starts, rows = engine.group_rows(groups)
    if not len(rows) or (starts[1:] == starts[:-1]).any():
        decline(Kind.DATA, "an empty group, or none")
    return Layout(starts, rows.astype(np.intp))


def rising_times(index: Any, layout: Layout) -> Array:
    """An index of times as integers, laid out."""
    if index.hasnans:
        decline(Kind.DATA, "missing times")
    times = layout.arrange(index.asi8)
    if layout.has_fall(times):
        decline(Kind.DATA, "times that fall")
    return times
