"""What a GPU has no kernel for: NumPy runs it on copies, and its results go back to the GPU."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, ExchangeError, on_card
from towpath.xp.coercion import coerce, moved_to, through_numpy


def through_host(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """`through_numpy`, for arguments of which some are on a device."""
    given = list(_leaves((args, list(options.values()))))
    device = _find_device(function, given)
    if function in (np.may_share_memory, np.shares_memory):
        raise ExchangeError(f"{function.__name__} cannot compare arrays on the device {device!r}")
    visits = {id(array): _Visit(array) for array in _on_cards(given)}

    def to_host(value: Any) -> Any:
        return visits[id(value)].copy if id(value) in visits else value

    result = through_numpy(
        function,
        *_convert(args, to_host),
        **{name: _convert(value, to_host) for name, value in options.items()},
    )
    for visit in visits.values():
        visit.write_back()
    homes = {id(visit.copy): visit.array for visit in visits.values()}

    def to_device(value: Any) -> Any:
        if id(value) in homes:
            return homes[id(value)]
        return moved_to(value, device) if type(value) is Array else value

    return _convert(result, to_device)


class _Visit:
    """An array's stay on the host. Nothing says which arguments a function writes to, so the copy
    is compared with what it held."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.copy = coerce(array, device="cpu")
        self._held = self._bytes()

    def _bytes(self) -> bytes:
        return self.copy.reshape(-1).view(_engine.uint8).data.tobytes()

    def write_back(self) -> None:
        if self._bytes() != self._held:
            self.array[...] = coerce(self.copy, device=_engine.site_of(self.array))


def _on_cards(values: list[Any]) -> list[Array]:
    """Each only once."""
    return list({id(value): value for value in values if on_card(value)}.values())


def _find_device(function: Callable[..., Any], values: list[Any]) -> str:
    """Refuses a mix. Except to a ufunc, an ndarray may be an option, such as the edges of bins."""
    kinds = (Array, np.ndarray) if isinstance(function, np.ufunc) else (Array,)
    arrays = [coerce(value) for value in values if type(value) in kinds]
    first = next(filter(on_card, arrays), None)
    if first is None:
        raise ExchangeError("NumPy cannot read an array on a device: move it to the CPU first")
    (device,) = {_engine.site_of(first, array) for array in arrays}
    return device


def _is_sequence(value: Any) -> bool:
    """The containers that `through_numpy` looks into."""
    return type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make"))


def _leaves(value: Any) -> Iterator[Any]:
    if _is_sequence(value):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _convert(value: Any, convert: Callable[[Any], Any]) -> Any:
    if not _is_sequence(value):
        return convert(value)
    rebuild = getattr(value, "_make", type(value))
    return rebuild([_convert(item, convert) for item in value])
