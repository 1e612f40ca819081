"""Indexing by arrays on a GPU. A key becomes a view, and places along that view's first axes."""

from typing import Any, NamedTuple

from towpath import _engine
from towpath._engine import Array
from towpath.xp.coercion import coerce
from towpath.xp.ufunc_types import choose
from towpath.xp.views import broadcast_arrays, moveaxis


class _Picking(NamedTuple):
    table: Array
    places: tuple[Array, ...]
    leading: int  # The table's other axes that come before those of the places.
    is_masked: bool  # All places are from masks, so none is repeated or out of bounds.

    @property
    def mode(self) -> str:
        return "clip" if self.is_masked else "raise"


def gather(x: Array, key: tuple[Any, ...]) -> Array:
    picking = _resolve(x, key)
    return _engine.gather_on_card(picking.table, picking.places, picking.leading, picking.mode)


def scatter(x: Array, key: tuple[Any, ...], values: Array) -> None:
    if values.ndim == 0 and len(key) == 1 and _is_mask(key[0]) and key[0].shape == x.shape:
        choose(True, values, values, x, where=key[0])  # Nothing has to wait for a count.
        return
    table, places, leading, is_masked = picking = _resolve(x, key)
    while values.ndim > table.ndim - len(places) + places[0].ndim and len(values) == 1:
        values = values[0, ...]
    _engine.scatter_on_card(table, places, leading, picking.mode, values, not is_masked)


def bring(x: Array, part: Any, stays: bool) -> Any:
    """One part of a key, for the device of `x`. If it `stays`, only one number may move there."""
    if part is None or part is ... or isinstance(part, slice) or type(part) is int:
        return part
    places = coerce(part)
    if places.dtype.kind not in "biu":
        raise IndexError(f"an index holds integers or booleans, not {places.dtype}")
    return places if stays and places.ndim else coerce(places, device=_engine.site_of(x))


def _is_mask(part: Any) -> bool:
    return type(part) is Array and part.dtype.kind == "b"


def _resolve(x: Array, key: tuple[Any, ...]) -> _Picking:
    named = sum(
        part.ndim if _is_mask(part) else part is not None and part is not ... for part in key
    )
    if named > x.ndim or sum(part is ... for part in key) > 1:
        raise IndexError(f"too many indices for an Array of {x.ndim} dimensions")
    basic: list[Any] = []  # Each but an integer leaves an axis in the view.
    indexed: dict[int, Array] = {}  # By their positions in `basic`.
    axis = 0
    for part in key:
        if part is ...:
            steps = [slice(None)] * (x.ndim - named)
        elif type(part) is not Array:
            steps = [part]
        elif _is_mask(part):
            indexed.update(enumerate(_list_true(x, axis, part), len(basic)))
            steps = [slice(None)] * part.ndim or [None]  # type: ignore[list-item]
        else:
            indexed[len(basic)] = part
            steps = [slice(None)]
        basic += steps
        axis += sum(step is not None for step in steps)

    axes = [sum(type(step) is not int for step in basic[:position]) for position in indexed]
    table = moveaxis(x[(*basic, ...)], tuple(axes), tuple(range(len(axes))))
    try:
        places = broadcast_arrays(*indexed.values())
    except ValueError:
        shapes = " ".join(str(each.shape) for each in indexed.values())
        raise IndexError(f"indices of the shapes {shapes} cannot be broadcast together") from None
    # Beside an array, an integer counts as one too. Unless all of them stand together, their axes
    # come first.
    positions = [i for i, part in enumerate(key) if type(part) in (Array, int)]
    stand_together = positions[-1] - positions[0] < len(positions)
    is_masked = all(_is_mask(part) for part in key if type(part) is Array)
    return _Picking(table, places, axes[0] if stand_together else 0, is_masked)


def _list_true(x: Array, axis: int, mask: Array) -> tuple[Array, ...]:
    """A mask of no dimensions indexes a new axis of one item."""
    _engine.site_of(x, mask)
    lengths = x.shape[axis : axis + mask.ndim]
    if any(own not in (length, 0) for own, length in zip(mask.shape, lengths, strict=True)):
        raise IndexError(f"a mask of the shape {mask.shape} does not fit axes of {lengths} items")
    return tuple(_engine.list_true(mask if mask.ndim else mask[None]))
