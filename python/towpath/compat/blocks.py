"""What pandas keeps private about replacing values, and about arithmetic."""

from typing import Any

from pandas._config import using_string_dtype
from pandas.core import roperator
from pandas.core.computation import expressions
from pandas.core.dtypes.cast import np_can_hold_element
from pandas.errors import LossySetitemError

from towpath.compat import arrays
from towpath.compat.arrays import Values

__all__ = ["roperator", "using_string_dtype"]


def evaluates_with_numpy() -> bool:
    """Rather than with numexpr, or with a warning about it."""
    is_standard = expressions._evaluate is expressions._evaluate_standard
    return is_standard and not expressions._TEST_MODE


def block_of(series: Any) -> Any:
    return series._mgr.blocks[0]


def as_held(block: Any, value: object) -> Any:
    """The value as a block of numbers would store it, or None if the dtype would have to change."""
    try:
        return np_can_hold_element(block.dtype, block._standardize_fill_value(value))
    except (ValueError, TypeError, LossySetitemError):
        return None


def is_read_only(values: Values) -> bool:
    return bool(values._readonly)


def store_text(text: Values, new: Values) -> None:
    text._pa_array = arrays.arrow_of(new)
    getattr(text, "_cache", {}).clear()
