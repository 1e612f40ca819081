"""Runs of a Series' or a frame's rows, made as stock makes them but without its general checks."""

import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs import lib
from pandas._libs.internals import BlockPlacement, BlockValuesRefs, get_concat_blkno_indexers
from pandas.core.dtypes.concat import concat_compat
from pandas.core.flags import Flags
from pandas.core.internals.concat import JoinUnit
from pandas.core.reshape import concat as concatenation

from towpath.compat.arrays import Array, Values
from towpath.compat.frames import VERSION

# All but the objects, the axis and `ignore_index`. They differ between versions.
OTHER_CONCAT_OPTIONS = tuple(
    inspect.signature(pd.concat).parameters.keys() - {"objs", "axis", "ignore_index"}
)

# Before 3.1, `concat` raises if the names of its Series are times that are out of order.
CONCAT_MAY_FAIL_ON_TIMES = VERSION < (3, 1)

Cutter = Callable[[slice], Any]

_new = object.__new__
_set = object.__setattr__


def is_plain(data: Any) -> bool:
    """Whether its pieces need nothing of `__finalize__`."""
    is_bare = type(data) in (pd.Series, pd.DataFrame) and not data._attrs
    return is_bare and bool(data._flags._allows_duplicate_labels)


def sorted_groups(splitter: Any) -> tuple[Any, Iterator[slice]]:
    starts, ends = lib.generate_slices(splitter._slabels, splitter.ngroups)
    return splitter._sorted_data, map(slice, starts.tolist(), ends.tolist())


def cutter(data: Any) -> Cutter:
    """Takes a slice of rows, with both its ends inside `data`, and gives a fresh view of them."""
    return _series_cutter(data) if data.ndim == 1 else _frame_cutter(data)


@functools.cache
def makes_stock_objects() -> bool:
    """Whether this pandas' objects have just the attributes that the cutters give them."""

    def outline(data: Any) -> list[set[str]]:
        parts = [data, data._flags, data._mgr, *data.axes]
        parts += [block.values for block in data._mgr.blocks]
        return [set(getattr(part, "__dict__", ())) - {"_cache"} for part in parts]

    frame = pd.DataFrame({"a": [0.5, 1.5], "b": ["x", "y"]}, index=[4, 2])
    rows = slice(0, 1)
    return all(outline(cutter(each)(rows)) == outline(each[rows]) for each in (frame, frame["b"]))


def _series_cutter(series: pd.Series) -> Cutter:
    manager, name = series._mgr, series._name
    new_manager, block = type(manager), manager._block
    cut_values, cut_index = _values_cutter(block.values), _index_cutter(series.index)
    new_block, pin = type(block), _pin(block)
    placement = functools.cache(lambda count: BlockPlacement(slice(0, count)))

    def cut(rows: slice) -> pd.Series:
        references = BlockValuesRefs()
        references.referenced_blocks.append(pin)
        part = new_block(cut_values(rows), placement(rows.stop - rows.start), 1, references)
        piece = _around(pd.Series, new_manager(part, cut_index(rows)))
        _set(piece, "_name", name)
        return piece

    return cut


def _frame_cutter(frame: pd.DataFrame) -> Cutter:
    manager, columns = frame._mgr, frame.columns
    new_manager, numbers, places = type(manager), manager.blknos, manager.blklocs
    cut_index = _index_cutter(frame.index)
    models = [
        (type(block), _values_cutter(block.values), block._mgr_locs, _pin(block))
        for block in manager.blocks
    ]

    def cut(rows: slice) -> pd.DataFrame:
        blocks = []
        for new_block, cut_values, placement, pin in models:
            references = BlockValuesRefs()
            references.referenced_blocks.append(pin)
            blocks.append(new_block(cut_values(rows), placement, 2, references))
        part = new_manager(tuple(blocks), [columns.view(), cut_index(rows)], False)
        part._blknos, part._blklocs = numbers.copy(), places.copy()
        return _around(pd.DataFrame, part)

    return cut


def _pin(block: Any) -> weakref.ref[Any]:
    """A reference that keeps `block` alive, through its callback.

    Stock's pieces all join the block's own list of references, which each write then searches. A
    list of their own with this in it also makes both sides copy before they write.
    """
    return weakref.ref(block, lambda _: block)


def _around(kind: type, manager: Any) -> Any:
    piece: object = _new(kind)
    flags = _new(Flags)
    flags._allows_duplicate_labels, flags._obj = True, weakref.ref(piece)
    _set(piece, "_mgr", manager)
    _set(piece, "_attrs", {})
    _set(piece, "_flags", flags)
    return piece


def _values_cutter(values: Values) -> Cutter:
    if values.ndim == 2:
        return lambda rows: values[..., rows]
    if type(values) is not pd.arrays.ArrowStringArray:
        return values.__getitem__  # type: ignore[no-any-return]
    strings, wrap, is_readonly = values._pa_array, values._from_pyarrow_array, values._readonly

    def cut(rows: slice) -> Values:
        if rows.start == rows.stop:
            return values[rows]
        piece = wrap(strings.slice(rows.start, rows.stop - rows.start))
        piece._readonly = is_readonly
        return piece

    return cut


def _index_cutter(index: pd.Index) -> Cutter:
    if type(index) is not pd.Index or "_engine" in index._cache:
        return index._getitem_slice  # type: ignore[no-any-return]
    cut_values, name, references = _values_cutter(index._data), index._name, index._references

    def cut(rows: slice) -> pd.Index:
        piece = _new(pd.Index)
        piece._data, piece._name, piece._cache = cut_values(rows), name, {}
        piece._id, piece._references = object(), references
        references.add_index_reference(piece)
        return piece

    return cut


class _Windows:
    """Stands for the Series of which stock's loop takes `iloc[start:end]` for each window."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._series = pd.Series(*args, **kwargs)
        self._cut = cutter(self._series)

    def __len__(self) -> int:
        return len(self._series)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.asarray(self._series, dtype, copy=copy)

    @property
    def iloc(self) -> "_Windows":
        return self

    def __getitem__(self, rows: slice) -> pd.Series:
        is_inside = 0 <= rows.start <= rows.stop <= len(self._series._mgr._block.values)
        return self._cut(rows) if is_inside else self._series.iloc[rows]


def window_loop(window: Any, args: Any, kwargs: Any, function: Any) -> Callable[..., Any] | None:
    """Stock's fresh closure that calls `function` for each window, but with `_Windows` in it."""
    loop: FunctionType = window._generate_cython_apply_func(args, kwargs, False, function)
    cells = dict(zip(loop.__code__.co_freevars, loop.__closure__ or (), strict=True))
    if "Series" not in cells:
        return None
    cells["Series"].cell_contents = _Windows
    return loop


def have_one_layout(managers: list[Any]) -> bool:
    def layout(manager: Any) -> tuple[object, ...]:
        dtypes = [block.values.dtype for block in manager.blocks]
        return dtypes, manager.blknos.tobytes(), manager.blklocs.tobytes()

    model = layout(managers[0])
    return all(layout(manager) == model for manager in managers)


def joined_plan(managers: list[Any]) -> list[tuple[Any, list[Any]]] | None:
    """Stock's plan for frames with one layout, but with each run of columns already joined."""
    first, plan = managers[0], []
    for (number,), placement in get_concat_blkno_indexers([first.blknos]):
        block, parts = first.blocks[number], [each.blocks[number].values for each in managers]
        rows = lib.maybe_indices_to_slice(first.blklocs[placement.indexer], len(first.blknos))
        if not isinstance(rows, slice) or block.dtype.kind == "V":
            return None
        if block.values.ndim == 1:
            values = concat_compat(parts, ea_compat_axis=True)
        else:
            join = np.concatenate if type(block.values) is np.ndarray else concat_compat
            values = join([part[rows] for part in parts], axis=1)
        plan.append((placement, [JoinUnit(block.make_block_same_class(values, placement))]))
    return plan


def carry_out(plan: list[tuple[Any, list[Any]]]) -> list[tuple[Any, Any]]:
    """The columns' places and values, for frames with one layout. The memory order is left open."""
    joined = []
    for placement, units in plan:
        parts = [unit.block.values for unit in units]
        rows = zip(*parts, strict=True) if parts[0].ndim == 2 else [parts]
        values = [concat_compat(list(row), ea_compat_axis=True) for row in rows]
        joined.append((placement.as_array, values))
    return joined


def index_under_keys(indexes: list[pd.Index], keys: pd.Index) -> pd.MultiIndex:
    return concatenation._make_concat_multiindex(indexes, keys, [keys])


def are_alike_series(objects: list[Any]) -> bool:
    if set(map(type, objects)) != {pd.Series}:
        return False
    return len({each._mgr._block.values.dtype for each in objects}) == 1
