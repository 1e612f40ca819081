"""Which group each row is in.

Stock gives every row a 64-bit group number, which costs more memory traffic than most reductions
do. These rules keep the numbers as narrow as they fit, in the caches where stock keeps its own, and
widen them only if stock asks.
"""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from towpath._engine import Declined
from towpath.compat import arrays, columns, grouping
from towpath.compat.arrays import Array, Values
from towpath.rules import checking, engine, per_value
from towpath.rules.distinct import factorize_values
from towpath.rules.engine import Codes, Negatives, Reduction, Trend
from towpath.rules.multi_index import nulls_first
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scattering import inverse

GROUPER = "pandas.core.groupby.ops:BaseGrouper"
# Bins of time have no axis, and `resampling` gives them a count of their rows.
GROUPER_ROWS = ("self.axis", "self.row_count")


def groups_of(grouper: Any) -> Codes:
    try:
        index, ids = _index_and_ids(grouper)
    except Declined:
        index, ids = grouper.result_index, grouper.ids
    return Codes(np.ascontiguousarray(ids), len(index))


def drops_rows(groups: Codes) -> bool:
    return bool(groups.values.min(initial=0) < 0)


def _index_and_ids(grouper: Any) -> tuple[pd.Index, Array]:
    if known := grouping.recall(grouper):
        return known
    if not grouping.has_plain_keys(grouper) or grouping.stock_has_numbered(grouper):
        pass_on()
    groupings = grouper.groupings
    keys = [grouping.describe(each) for each in groupings]
    if len(keys) > 1 and not all(key.only_observed for key in keys):
        pass_on()
    if any(getattr(key.values, "dtype", None) == np.float16 for key in keys):
        pass_on()  # An index cannot hold them.

    levels = [grouping.level_of(each) for each in groupings]
    if len(levels) == 1:
        index, ids = levels[0], groupings[0].codes
        index.name = grouper.names[0]
        if not keys[0].only_observed:
            ids = ids.copy()  # These may be the program's own codes, which it can still change.
    else:
        codes = [
            Codes(np.ascontiguousarray(each.codes), len(level))
            for each, level in zip(groupings, levels, strict=True)
        ]
        unsorted = [level for level, key in enumerate(keys) if not key.sort]
        combined = columns.codes(engine.combine(codes, sort=not unsorted).values)
        (ids, _), rows = engine.factorize(combined, sort=not unsorted)
        is_every_row = bool(unsorted) and len(rows) == len(ids)
        index = pd.MultiIndex(
            levels=levels,
            codes=[
                key.values.copy() if is_every_row else engine.take(key.values, rows)
                for key in codes
            ],
            names=grouper.names,
            verify_integrity=False,
        )
        if 0 < len(unsorted) < len(keys) and len(index):  # As in a grouped `value_counts`.
            order = grouping.without_levels(index, unsorted).argsort()
            new_ids = np.append(inverse(order), -1).astype(ids.dtype)
            index, ids = (
                index.take(order),
                engine.take(new_ids, engine.as_rows(ids), Negatives.WRAP),
            )
    grouping.remember(grouper, index, ids)
    return index, ids


@replaces("pandas.core.groupby.grouper:get_grouper", rows="obj.index", counted=False)
def reuse_groupings(
    obj: Any,
    key: Any = None,
    level: Any = None,
    sort: bool = True,
    observed: bool = grouping.OBSERVED_BY_DEFAULT,
    validate: bool = True,
    dropna: bool = True,
) -> Any:
    """For `value_counts`. Stock looks for each key among the columns, which lists all its rows."""
    if level is not None or not grouping.are_groupings(key):
        pass_on()
    return grouping.new_grouper(obj.index, key, sort, dropna), frozenset(), obj


@replaces(
    "pandas.core.groupby.grouper:Grouping._codes_and_uniques",
    rows="self.grouping_vector",
    check=checking.by_meaning(lambda pair: (pair[0].astype(np.intp), pair[1])),
)
def number_key(self: Any) -> tuple[Array, Values]:
    key = grouping.describe(self)
    if key.has_given_uniques or isinstance(key.values, pd.Index | pd.Series):
        pass_on()
    if _starts_with_a_date(key.values):
        return _number_dates(key)
    if not key.is_categorical:
        return factorize_values(key.values, sort=key.sort, keep_nulls=not key.dropna, wide=False)
    codes = key.values.codes
    if not key.only_observed or (not key.dropna and codes.min(initial=0) < 0):
        pass_on()
    # `recode_for_groupby` has left only the categories that occur, in the order of their groups.
    each_once = np.arange(len(key.values.categories), dtype=codes.dtype)
    return codes, arrays.from_numpy(key.values, each_once)


def _starts_with_a_date(values: Values) -> bool:
    is_objects = type(values) is np.ndarray and values.dtype == object and values.ndim == 1
    return is_objects and datetime.date in map(type, values[:16])


def _number_dates(key: grouping.Key) -> tuple[Array, Values]:
    """Rows of `dt.date` share their objects, so stock need hash only one row at each address."""
    objects = np.ascontiguousarray(key.values)
    distinct = per_value.find_distinct(np.frombuffer(objects.data, np.intp), per_value.FOR_PYTHON)
    if distinct is None:
        decline(Kind.DATA, "dates that are mostly separate objects")
    each_once = objects[
        engine.aggregate(Codes(distinct.codes, len(distinct.values)), Reduction.FIRST_ROW)
    ]
    if not set(map(type, each_once)) <= {datetime.date, type(pd.NaT), type(None), float}:
        decline(Kind.DTYPE, "dates among other objects")
    with per_value.quiet_stock():
        codes, uniques = pd.factorize(each_once, sort=key.sort, use_na_sentinel=key.dropna)
    return engine.take(codes.astype(np.min_scalar_type(-len(uniques) - 1)), distinct.codes), uniques


@replaces("pandas.core.groupby.categorical:recode_for_groupby", rows="c")
def drop_unobserved(c: Values, sort: bool, observed: bool) -> Values:
    if not observed:
        pass_on()
    codes, rows = engine.factorize(columns.codes(c.codes), sort=sort)
    return grouping.with_categories_at(c, c.codes[rows], codes.values)


@replaces(f"{GROUPER}.result_index", rows=GROUPER_ROWS, counted=False)
def result_index(self: Any) -> pd.Index:
    return _index_and_ids(self)[0]


@replaces(f"{GROUPER}.result_index_and_ids", rows=GROUPER_ROWS, counted=False)
def result_index_and_wide_ids(self: Any) -> tuple[pd.Index, Array]:
    index, ids = _index_and_ids(self)
    return index, ids.astype(np.intp, copy=False)


@replaces(f"{GROUPER}.has_dropped_na", rows=GROUPER_ROWS, counted=False)
def has_dropped_na(self: Any) -> bool:
    return drops_rows(groups_of(self))


# What stock asks before it reduces sorted groups a segment at a time, from pandas 3.1.


@replaces(f"{GROUPER}.is_monotonic", rows=GROUPER_ROWS, counted=False)
def is_monotonic(self: Any) -> bool:
    return engine.trend(columns.numbers(groups_of(self).values))[0] is Trend.RISING


def find_segments(self: Any) -> tuple[int, Array, Array, Array] | None:
    """The rows in no group, which come first, and each later run's start, group and length."""
    ids = groups_of(self).values
    dropped = int(np.searchsorted(ids, ids.dtype.type(0)))
    ids = ids[dropped:]
    if not len(ids):
        return None
    if int(ids[-1]) < len(ids) // 256:  # Long runs, whose ends a search finds sooner than a scan.
        starts = np.unique(np.searchsorted(ids, np.arange(int(ids[-1]) + 1).astype(ids.dtype)))
    else:
        starts = engine.first_rows(columns.numbers(ids), keep_nulls=True)
    lengths = np.empty_like(starts)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1] = len(ids) - starts[-1]
    return dropped, starts, engine.take(ids, starts).astype(np.intp), lengths


if grouping.SEGMENTED_WHEN_SORTED:
    replaces(f"{GROUPER}._reduceat_segment_info", rows=GROUPER_ROWS)(find_segments)


# The steps of stock's own way to combine keys, for the cases that `_index_and_ids` passes on.


@replaces("pandas.core.sorting:get_group_index", rows="labels[0]")
def combine_keys(labels: Sequence[Array], shape: Sequence[int], sort: bool, xnull: bool) -> Array:
    if not all(type(codes) is np.ndarray and codes.dtype.kind == "i" for codes in labels):
        decline(Kind.DTYPE, "codes that are not signed integers")
    key_of = Codes if xnull else nulls_first
    keys = list(map(key_of, map(np.ascontiguousarray, labels), map(int, shape)))
    if len(labels) != len(shape) or math.prod(key.size for key in keys) >= 2**63 - 1:
        decline(Kind.SIZE, "more than 2**63 combinations")
    return engine.combine(keys).values.astype(np.int64, copy=False)


@replaces("pandas.core.sorting:compress_group_index", rows="group_index")
def number_combinations(group_index: Array, sort: bool = True) -> tuple[Array, Array]:
    combined = engine.as_rows(group_index)
    codes, rows = engine.factorize(columns.codes(combined), sort=sort, wide=True)
    return codes.values, engine.take(combined, rows)


@replaces("pandas.core.sorting:get_group_index_sorter", rows="group_index")
def order_combinations(group_index: Array, ngroups: int | None = None) -> Array:
    if type(group_index) is not np.ndarray or group_index.dtype.kind != "i":
        decline(Kind.DTYPE, "codes that are not signed integers")
    return engine.sort_rows([columns.numbers(group_index)], [True], nulls_first=True)[0]
