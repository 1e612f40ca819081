"""With little room, as under a memory limit, ops split their work and still match stock."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from comparison import check
from towpath import _engine

pytestmark = pytest.mark.usefixtures("two_configurations")

ROWS = 3000
KEYS = ["close", "spread", "float", "short", "long", "masked", "time", "skewed", "ordered"]
REDUCTIONS = ["sum", "idxmax", "median", "quantile"]
ROW_BY_ROW = ["cumcount", "head", "tail", "rank", "cumsum", "cummax", "shift", "bfill"]
# In the least room the parts are split again.
rooms = pytest.mark.parametrize("room", [500, 8000])


def _chunked(strings):
    arrays = [pa.array(part, pa.large_string()) for part in np.array_split(strings, 3)]
    return pd.Series(pa.chunked_array(arrays), dtype="str")


def sample(rows=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(0, ROWS, rows)
    nulls = rng.random(rows) < 0.05
    text = numbers.astype(str).astype(object)
    return pd.DataFrame(
        {
            "close": numbers - 100,
            "spread": numbers * 1_000_000_007,
            "float": np.where(nulls, np.nan, (numbers - 1000) / 7),
            "short": _chunked(np.where(nulls, None, text)),
            "long": _chunked("a prefix that every key shares " + text),
            "masked": pd.arrays.IntegerArray(numbers.astype(np.int32), nulls),
            "time": pd.Series(numbers * 10**6, dtype="M8[us]").mask(nulls),
            "skewed": np.where(rng.random(rows) < 0.6, 5, numbers * 1001),
            "ordered": _chunked(np.sort(text)),
            "few": rng.integers(0, 3, rows),
            "value": rng.lognormal(0, 8, rows),
        }
    )


FRAME = sample()


def count_splits(compute, room, fast):
    _engine.set_room(room)
    before = _engine.split_count()
    check(compute, fast=fast)
    return _engine.split_count() - before


def check_split(compute, room, fast):
    assert count_splits(compute, room, fast) > 0


@rooms
def test_take(room):
    rows = np.random.default_rng(1).integers(-ROWS, ROWS, 2 * ROWS)
    check_split(lambda: FRAME.take(rows), room, "BaseBlockManager.reindex_indexer")
    check_split(lambda: FRAME["short"].array.take(rows), room, "ArrowExtensionArray.take")


@rooms
def test_take_with_missing_rows(room):
    labels = np.random.default_rng(2).permutation(ROWS + 500)
    check_split(lambda: FRAME.reindex(labels), room, "BaseBlockManager.reindex_indexer")


@rooms
@pytest.mark.parametrize("order", "CF")
def test_take_from_a_block(room, order):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(np.asarray(rng.random((ROWS, 5)), order=order), copy=False)
    rows = rng.permutation(ROWS)
    check_split(lambda: frame.take(rows), room, "BaseBlockManager.reindex_indexer")


def test_a_row_out_of_range_raises_as_in_stock():
    rows = np.append(np.random.default_rng(4).permutation(ROWS), ROWS)
    check_split(lambda: FRAME["long"].array.take(rows), 500, ())


@pytest.mark.parametrize("step", [1, -1])
def test_rows_in_order_are_not_split(step):
    rows = np.flatnonzero(FRAME["few"] > 0)[::step]
    assert count_splits(lambda: FRAME.take(rows), 500, "BaseBlockManager.reindex_indexer") == 0


@rooms
@pytest.mark.parametrize("key", KEYS)
def test_distinct_values(room, key):
    series = FRAME[key]
    check_split(
        lambda: (
            [series.factorize(sort, drop) for sort in (False, True) for drop in (False, True)],
            [series.duplicated(keep) for keep in ("first", "last", False)],
            series.unique(),
            series.value_counts(sort=False),
        ),
        room,
        (),
    )


@pytest.mark.parametrize("prefix", ["", "a prefix that every key shares "])
def test_few_keys_are_not_split(prefix):
    series = prefix + FRAME["few"].astype("str")
    assert count_splits(series.duplicated, 40_000, "ArrowExtensionArray.duplicated") == 0


@rooms
def test_rows_that_repeat(room):
    check_split(lambda: FRAME.drop_duplicates(["long", "few"]), room, "DataFrame.duplicated")


@rooms
@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("keys", ["spread", "short", ["few", "float"]], ids=str)
def test_group_reductions(room, sort, keys):
    names = ["sum", "mean", "var", "min", "last", "size", "median"]
    check_split(lambda: FRAME.groupby(keys, sort=sort)["value"].agg(names), room, ())


@pytest.mark.parametrize("method", REDUCTIONS + ROW_BY_ROW)
def test_groups_go_a_range_at_a_time(method):
    # Categories need no factorizing, so it is the grouped op itself that splits.
    keys = pd.Categorical(FRAME["masked"] % 400)
    check_split(
        lambda: getattr(FRAME["value"].mask(FRAME.index % 500 == 0).groupby(keys), method)(),
        1000,
        (),
    )


@rooms
@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
@pytest.mark.parametrize("keys", [["close"], ["float"], ["long"], ["short", "few"]], ids="+".join)
def test_merge(room, how, keys):
    left, right = FRAME[[*keys, "value"]], sample(ROWS // 2, seed=5)[[*keys, "time"]]
    unique = right.drop_duplicates(keys)
    check_split(
        lambda: [left.merge(each, how, keys) for each in (right, unique)], room, "get_join_indexers"
    )


@rooms
def test_find_labels(room):
    labels = np.random.default_rng(6).permutation(ROWS) * 1_000_003
    wanted = labels[::-1] + FRAME["few"].to_numpy()
    check_split(lambda: pd.Index(labels).get_indexer(wanted), room, "Index._get_indexer")


@rooms
@pytest.mark.parametrize("key", ["spread", "float", "short", "long"])
def test_isin(room, key):
    members = sample(ROWS // 2, seed=7)[key]
    check_split(lambda: FRAME[key].isin(members), room, ())


@rooms
@pytest.mark.parametrize("key", KEYS)
def test_sort_by_one_key(room, key):
    series, unique = FRAME[key], FRAME[key].drop_duplicates()
    check_split(
        lambda: (
            series.sort_values(kind="stable"),
            series.sort_values(kind="stable", ascending=False, na_position="first"),
            series.sort_values(),
            unique.sort_values(ascending=False),
        ),
        room,
        (),
    )


@rooms
@pytest.mark.parametrize("position", ["first", "last"])
@pytest.mark.parametrize(
    "keys",
    [["few", "short", "value"], ["skewed", "masked"], ["long", "float", "few"]],
    ids="+".join,
)
def test_sort_by_several_keys(room, position, keys):
    ascending = [False, True, False][: len(keys)]
    check_split(
        lambda: FRAME[keys].sort_values(keys, ascending=ascending, na_position=position),
        room,
        "lexsort_indexer",
    )


def test_a_wide_csv_is_read_in_batches():
    text = pd.concat([FRAME, FRAME.add_suffix("2")], axis=1).to_csv().encode()
    check_split(lambda: pd.read_csv(io.BytesIO(text)), 8000, "TextFileReader.read")


@pytest.mark.parametrize("direction", [1, -1])
def test_csv_text_is_gathered_in_rounds(direction):
    # Strings that grow outrun each guess at their column's size, and ones that shrink leave a gap.
    words = ["w" * (1 + row // 20) for row in range(ROWS)][::direction]
    text = FRAME[["long", "masked"]].assign(word=words).to_csv().encode()
    check_split(
        lambda: pd.read_csv(io.BytesIO(text), dtype={"masked": "Int32"}),
        100_000,
        "TextFileReader.read",
    )
