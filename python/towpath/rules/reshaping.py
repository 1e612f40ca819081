"""Between long and wide: `unstack`, under `pivot`, `pivot_table` and `crosstab` too, `stack` and
`get_dummies`.

Stock sorts the rows by their cells, and then deals them out. Here each row is copied straight to
its cell.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from towpath.compat import columns, frames, reshaping
from towpath.compat.arrays import Array, Values
from towpath.rules import checking, engine
from towpath.rules.engine import Codes, Trend
from towpath.rules.multi_index import keys_of
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scattering import marks_at, scatter

_RESHAPE = "pandas.core.reshape.reshape"
_UNSTACKER = f"{_RESHAPE}:_Unstacker"
_ROWS = "self.index._codes[0]"


class _Table(NamedTuple):
    """Where each old row goes."""

    rows: Codes
    columns: Codes
    cells: Codes
    first_rows: Array  # For each new row, an old one that goes to it.


def _table_of(unstacker: Any) -> _Table:
    """Worked out once, and kept in the unstacker, which lasts only for the call."""
    index = unstacker.index
    if "table" not in vars(unstacker):
        if unstacker.sort is not True or any(level.hasnans for level in index.levels):
            decline(Kind.ARGUMENT, "sort=False, or nulls in the levels of a MultiIndex")
        if index.nlevels < 2 or not len(index):
            decline(Kind.SIZE, "a single level, or no rows")
        keys = keys_of(index)
        moved = keys.pop(unstacker.level)
        kept = keys[0] if len(keys) == 1 else engine.combine(keys, sort=True)
        rows, first_rows = engine.factorize(columns.codes(kept.values), sort=True)
        unstacker.table = _Table(rows, moved, engine.combine([rows, moved]), first_rows)
    table: _Table = unstacker.table
    return table


def number_rows(self: Any) -> tuple[Array, int]:
    rows = _table_of(self).rows
    return rows.values.astype(np.intp), rows.size


def is_in_order(self: Any) -> bool:
    return engine.trend(columns.numbers(_table_of(self).cells.values))[0] is Trend.RISING


if reshaping.UNSTACKS_WITHOUT_SORTING:
    replaces(f"{_UNSTACKER}._comp_index_and_ngroups", rows=_ROWS, counted=False)(number_rows)
    replaces(f"{_UNSTACKER}._indexer_is_identity", rows=_ROWS, counted=False)(is_in_order)


@replaces(f"{_UNSTACKER}._make_selectors", rows=_ROWS, check=checking.by_state(reshaping.table_of))
def find_cells(self: Any) -> None:
    table = _table_of(self)
    filled = marks_at(table.cells)
    if np.count_nonzero(filled) < len(self.index):
        decline(Kind.DATA, "labels that repeat")
    reshaping.set_table(self, filled.reshape(table.rows.size, -1), table.first_rows)


@replaces(f"{_UNSTACKER}.get_new_values", rows=_ROWS)
def fill_cells(self: Any, values: Values, fill_value: Any = None) -> Any:
    table = _table_of(self)
    if type(values) is not np.ndarray or not _is_number(values.dtype):
        decline(Kind.DTYPE, f"values of dtype {values.dtype}")
    block = values.reshape(len(values), -1).T
    length, width = table.rows.size, table.columns.size
    if not self.mask_all:
        dtype, fill = _room_for(fill_value, values.dtype)
        result = np.full((length, len(block) * width), fill, dtype)
    elif min(length, width) == 1 or (
        len(block) == 1 and reshaping.UNSTACKS_WITHOUT_SORTING and reshaping.is_in_order(self)
    ):
        pass_on()  # The result is a view.
    else:
        result = np.empty((length, len(block) * width), values.dtype)

    # Each column of the block gives `width` new ones, so its cells are the first column's, moved.
    cells = table.cells
    if len(block) > 1:
        cells = engine.combine([table.rows, Codes(table.columns.values, result.shape[1])])
    for i, source in enumerate(block):
        out = result.ravel()[i * width :]
        scatter(source.astype(result.dtype, copy=False), Codes(cells.values, len(out)), out)
    return reshaping.unstacked(self, result, len(block))


def _is_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.isnative and dtype.char in "?bBhHiIlLfd"


def _room_for(fill_value: Any, dtype: np.dtype[Any]) -> tuple[np.dtype[Any], Any]:
    """The dtype of a table with empty cells, and what they hold."""
    if fill_value is not None and type(fill_value) not in (int, float, bool):
        decline(Kind.ARGUMENT, "a fill_value that is not a plain number")
    wider, fill = frames.maybe_promote(dtype, fill_value)
    if wider != dtype and not (dtype.kind in "iu" and wider == np.float64 and pd.isna(fill)):
        decline(Kind.ARGUMENT, "a fill_value that the dtype cannot hold")
    return wider, fill


@replaces(f"{_RESHAPE}:stack_v3", rows="frame.size")
def stack(frame: pd.DataFrame, level: list[int]) -> pd.Series:
    """Stock lays the columns end to end, and then reorders the values and every level."""
    if type(frame) is not pd.DataFrame or isinstance(frame.columns, pd.MultiIndex):
        decline(Kind.DTYPE, "a subclass, or columns with several levels")
    length, width = frame.shape
    if level != [0] or min(length, width) < 2 or frame.columns.nunique() != width:
        decline(Kind.SIZE, "a single row or column, or labels that are null or repeat")
    if not all(_is_number(dtype) and dtype.kind != "b" for dtype in set(frame.dtypes)):
        decline(Kind.DTYPE, "values other than NumPy's numbers")

    if isinstance(frame.index, pd.MultiIndex):
        levels, codes = list(frame.index.levels), list(frame.index.codes)
    else:
        numbers, labels = pd.factorize(frame.index, use_na_sentinel=False)
        levels, codes = [labels], [numbers.astype(np.min_scalar_type(-len(labels) - 1))]
    places = np.arange(width, dtype=np.min_scalar_type(-width - 1))
    index = pd.MultiIndex(
        levels=[*levels, frame.columns.unique()],
        codes=[*(each.repeat(width) for each in codes), np.tile(places, length)],
        names=[*frame.index.names, frame.columns.name],
        verify_integrity=False,
    )
    return pd.Series(frame.to_numpy().flatten(), index=index, copy=False)


@replaces("pandas.core.reshape.encoding:_get_dummies_1d", rows="data.size", without=("sparse",))
def mark_values(
    data: Any,
    prefix: Any,
    prefix_sep: Any = "_",
    dummy_na: bool = False,
    drop_first: bool = False,
    dtype: Any = None,
) -> pd.DataFrame:
    if (
        not isinstance(data, pd.Series)
        or type(dummy_na) is not bool
        or type(drop_first) is not bool
    ):
        decline(Kind.ARGUMENT, "data that is not a Series, or an option that is not a bool")
    kind = _dtype_of_marks(data, dtype)
    codes, labels = reshaping.factorize_from_iterable(pd.Series(data, copy=False))
    if len(labels) < 2:
        decline(Kind.DATA, "fewer than two distinct values")
    if dummy_na:
        codes = np.where(codes < 0, len(labels), codes)
        labels = labels.insert(len(labels), np.nan)
    if prefix is not None:
        labels = pd.Index([f"{prefix}{prefix_sep}{label}" for label in labels])

    wanted = np.arange(drop_first, len(labels), dtype=codes.dtype)
    marks = np.equal(wanted[:, None], codes, out=np.empty((len(wanted), len(codes)), kind))
    kept = labels[1:] if drop_first else labels
    return pd.DataFrame(marks.T, index=data.index, columns=kept, copy=False)


def _dtype_of_marks(data: pd.Series, asked: Any) -> np.dtype[Any]:
    if asked is None:
        own = getattr(data.dtype, "categories", data).dtype
        if isinstance(own, pd.ArrowDtype) or (
            isinstance(own, pd.StringDtype) and own.na_value is pd.NA
        ):
            decline(Kind.DTYPE, "values whose marks are nullable")
        return np.dtype(bool)
    dtype: np.dtype[Any] = pd.api.types.pandas_dtype(asked)
    if not _is_number(dtype):
        decline(Kind.DTYPE, f"marks of dtype {dtype}")
    return dtype


@replaces("pandas.core.dtypes.inference:is_nested_list_like", rows="obj")
def is_nested(obj: Any) -> bool:
    """`crosstab` asks this of its keys. Stock makes an object of every row of a categorical, only
    to stop at the first."""
    if type(obj) not in (pd.Series, pd.Categorical, pd.CategoricalIndex) or len(obj) == 0:
        pass_on()
    if not isinstance(obj.dtype, pd.CategoricalDtype):
        pass_on()
    if pd.api.types.is_list_like(next(iter(pd.Categorical(obj)[:1]))):
        pass_on()
    return False
