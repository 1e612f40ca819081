"""The steps on an index that reshaping, joining and sorting share."""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, frames, lookups, reshaping
from towpath.compat.arrays import Array
from towpath.rules import engine
from towpath.rules.engine import Codes, Negatives, Take
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces
from towpath.rules.scattering import are_distinct, marks_at

_MULTI_INDEX = "pandas.core.indexes.multi:MultiIndex"


def nulls_first(codes: Array, size: int) -> Codes:
    """If there are nulls, they get the code 0 and every other moves up."""
    if codes.min(initial=0) >= 0:
        return Codes(np.ascontiguousarray(codes), size)
    return Codes(np.add(codes, 1, dtype=np.min_scalar_type(-size - 2)), size + 1)


def keys_of(index: pd.MultiIndex) -> list[Codes]:
    return list(map(nulls_first, index.codes, index.levshape))


def are_few(count: int, among: pd.Index) -> bool:
    """Stock keeps its hash table, which pays off over many short lookups."""
    return count < len(among) // 4


def within_groups(
    grouper: Any, counts: Array | int, level: pd.Index, codes: Array
) -> pd.MultiIndex:
    """The index of `apply` for results that are `counts` long: the keys, and then `level`."""
    keys, levels = grouper.result_index, grouper.levels
    if len(levels) > 1 and any(each.hasnans or "mixed" in each.inferred_type for each in levels):
        decline(Kind.DATA, "several keys, of which one has nulls as a group or mixed types")
    outer = keys.codes if len(levels) > 1 else [np.arange(len(keys))]
    return pd.MultiIndex(
        levels=[*levels, level],
        codes=[*(each.repeat(counts) for each in outer), codes],
        names=[*grouper.names, level.name],
        verify_integrity=False,
    )


@replaces(f"{_MULTI_INDEX}.remove_unused_levels", rows="self._codes[0]")
def drop_unused_labels(self: pd.MultiIndex) -> pd.MultiIndex:
    """A level that loses a label has the others in the order in which they first appear."""
    levels, codes = list(self.levels), list(map(np.ascontiguousarray, self.codes))
    unused = [
        i for i, key in enumerate(map(Codes, codes, self.levshape)) if not marks_at(key).all()
    ]
    for i in unused:
        if levels[i].hasnans or codes[i].min(initial=0) < 0:
            decline(Kind.DATA, "nulls in a level with unused labels")
        renumbered, rows = engine.factorize(columns.codes(codes[i]))
        levels[i], codes[i] = levels[i].take(codes[i][rows]), renumbered.values
    return reshaping.with_levels(self, levels, codes) if unused else self.view()


@replaces(
    f"{_MULTI_INDEX}.take",
    rows="indices",
    without=("allow_fill", "fill_value"),
    min_rows=MIN_ROWS_TO_COPY,
)
def take_labels(self: pd.MultiIndex, indices: Array, axis: int = 0) -> pd.MultiIndex:
    rows = engine.as_rows(indices)
    if len(rows) == len(self) and frames.is_range_indexer(rows, len(rows)):
        pass_on()
    take = Take(rows, Negatives.DECLINE, len(self))
    codes = [take.add(each) for each in self.codes]
    take.run()
    return pd.MultiIndex(self.levels, codes, names=self.names, verify_integrity=False)


@replaces("pandas.core.indexes.base:Index.is_unique", rows="self")
def is_unique(self: pd.Index) -> bool:
    """For the labels of which stock must first make a copy that it can hash."""
    if lookups.has_engine(self):
        pass_on()
    if (sought := lookups.labels_sought()) is not None and are_few(sought, self):
        pass_on()
    if type(self) is pd.MultiIndex:
        if any(level.hasnans for level in self.levels):
            decline(Kind.DATA, "nulls in the levels of a MultiIndex")
        return are_distinct(engine.combine(keys_of(self)))
    labels = arrays.values_of(self)
    if not arrays.is_arrow_text(labels):
        pass_on()
    return len(engine.first_rows(columns.texts(labels), keep_nulls=True)) == len(self)
