"""The data that is exchanged: six values of each type, and what each layout makes of them."""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple


def _signed(bits: int) -> list[int]:
    return [2 ** (bits - 1) - 1, -2, 3, 4, 5, -(2 ** (bits - 1))]


def _unsigned(bits: int) -> list[int]:
    return [2**bits - 1, 2, 3, 4, 5, 0]


_FRACTIONS = [1.5, -2.0, 3.25, 4.0, 5.5, -6.0]
_TEXTS = ["one", "", "três", "more than twelve bytes", "five", "six"]

# The first value of a wide type does not fit a narrower one, so narrowing shows in every layout.
_REAL: dict[str, list[Any]] = {
    "bool": [True, False, False, True, True, False],
    **{f"int{bits}": _signed(bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": _unsigned(bits) for bits in (8, 16, 32, 64)},
    "float16": _FRACTIONS,
    "float32": _FRACTIONS,
    "float64": [0.1, -2.2, 3.3, 4.4, 5.5, -6.6],
}
TENSOR_VALUES: dict[str, list[Any]] = {
    **_REAL,
    "bfloat16": _FRACTIONS,
    "complex64": [complex(value, 1) for value in _FRACTIONS],
    "complex128": [complex(value, 1) for value in _REAL["float64"]],
}
ARROW_VALUES: dict[str, list[Any]] = {
    **_REAL,
    "string": _TEXTS,
    "large_string": _TEXTS,
    "string_view": _TEXTS,
    "binary": [text.encode() for text in _TEXTS],
    "date": [date(2001, 2, day) for day in range(1, 7)],
    "timestamp": [datetime(2001, 2, 3, 4, 5, 6, micro) for micro in range(1, 7)],
    "decimal": [Decimal(f"{value:.2f}") for value in _FRACTIONS],
    "dictionary": ["b", "a", "b", "c", "a", "c"],
    "list": [[1, 2], [], [3], [4, 5], [6], [7]],
    "struct": [{"n": number} for number in range(1, 7)],
}
REAL_DTYPES = tuple(_REAL)


class View(NamedTuple):
    """A layout of the six values. Its numbers count items."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    start: int = 0
    # The shape of the array that a library derives it from.
    base: tuple[int, ...] = (6,)


_VECTOR = View((6,), (1,))
VIEWS = {
    "contiguous": _VECTOR,
    "matrix": View((2, 3), (3, 1), base=(2, 3)),
    "transposed": View((3, 2), (1, 3), base=(2, 3)),
    "stepped": View((3,), (2,)),
    "reversed": View((6,), (-1,), start=5),
    "offset": View((5,), (1,), start=1),
    "broadcast": View((2, 6), (0, 1)),
    "unaligned": _VECTOR,
    "empty": View((0,), (1,)),
    "0-d": View((), (), base=()),
    "read-only": _VECTOR,
    "big-endian": _VECTOR,
    "lazily negated": _VECTOR,
}


def gather(item: Callable[[int], Any], shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    """Nested lists of `item(position)`, for each position that the strides reach from 0."""

    def walk(position: int, axis: int) -> Any:
        if axis == len(shape):
            return item(position)
        return [walk(position + i * strides[axis], axis + 1) for i in range(shape[axis])]

    return walk(0, 0)


def compact_strides(shape: tuple[int, ...], itemsize: int = 1) -> tuple[int, ...]:
    strides: list[int] = []
    for extent in reversed(shape):
        strides.insert(0, itemsize)
        itemsize *= extent
    return tuple(strides)


class Rows(NamedTuple):
    """A layout of an Arrow column."""

    kept: slice = slice(None)
    has_nulls: bool = False
    batches: int = 1


ROWS = {
    "contiguous": Rows(),
    "nulls": Rows(has_nulls=True),
    "offset": Rows(slice(3, None)),
    "offset nulls": Rows(slice(3, None), has_nulls=True),
    "stepped": Rows(slice(None, None, 2)),
    "reversed": Rows(slice(None, None, -1)),
    "unaligned": Rows(),
    "empty": Rows(slice(0, 0)),
    "chunked": Rows(batches=2),
}


class Sample(NamedTuple):
    base: Any  # The values that a library is given.
    expected: Any  # The values once the layout is applied.
    other: Any  # Different values, of the same size as the base.
    base_shape: tuple[int, ...] = (6,)
    shape: tuple[int, ...] = (6,)


def tensor_sample(dtype: str, layout: str) -> Sample:
    values, view = TENSOR_VALUES[dtype], VIEWS[layout]
    compact = compact_strides(view.base)
    return Sample(
        gather(values.__getitem__, view.base, compact),
        gather(lambda position: values[view.start + position], view.shape, view.strides),
        gather(values[::-1].__getitem__, view.base, compact),
        view.base,
        view.shape,
    )


def arrow_sample(dtype: str, layout: str) -> Sample:
    values, rows = list(ARROW_VALUES[dtype]), ROWS[layout]
    if rows.has_nulls:  # The two halves differ, so a bitmap that is read from bit 0 shows.
        values[1] = values[5] = None
    return Sample(values, values[rows.kept] * rows.batches, values[::-1])
