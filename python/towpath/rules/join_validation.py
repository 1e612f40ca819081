"""`merge(validate=...)`: whether a side's keys are unique. Stock reports those that are not."""

from typing import Any

import numpy as np

from towpath.compat import arrays
from towpath.compat.arrays import Values
from towpath.compat.columns import Column, column
from towpath.rules import engine
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.scattering import are_distinct

# Whether the left keys, and the right ones, must be unique.
_VALIDATIONS = {
    **dict.fromkeys(("one_to_one", "1:1"), (True, True)),
    **dict.fromkeys(("one_to_many", "1:m"), (True, False)),
    **dict.fromkeys(("many_to_one", "m:1"), (False, True)),
    **dict.fromkeys(("many_to_many", "m:m"), (False, False)),
}


@replaces(
    "pandas.core.reshape.merge:_MergeOperation._validate_validate_kwd",
    rows=("self.left._mgr.axes[1]", "self.right._mgr.axes[1]"),
)
def validate_keys(self: Any, validate: str) -> None:
    """Stock sorts both sides' keys into a MultiIndex, even a side whose keys may repeat."""
    if type(validate) is not str or validate not in _VALIDATIONS:
        decline(Kind.ARGUMENT, "an unknown validate")
    sides = (
        (self.orig_left.index if self.left_index else None, self.left_join_keys),
        (self.orig_right.index if self.right_index else None, self.right_join_keys),
    )
    for (index, keys), must_be_unique in zip(sides, _VALIDATIONS[validate], strict=True):
        views = [] if index is not None else [_key_column(key) for key in keys]
        if index is None and not views:
            pass_on()
        if must_be_unique and not (index.is_unique if index is not None else _are_unique(views)):
            decline(Kind.DATA, "keys that fail validation")


def _key_column(key: Values) -> Column:
    values = arrays.values_of(key, ranges=True)
    if values.dtype == np.float16:
        decline(Kind.DTYPE, "float16 keys, which stock refuses")
    return column(values)


def _are_unique(keys: list[Column]) -> bool:
    if len(keys) == 1:
        return len(engine.first_rows(keys[0], keep_nulls=True)) == engine.length(keys[0])
    return are_distinct(engine.combine([engine.factorize(key, keep_nulls=True)[0] for key in keys]))
