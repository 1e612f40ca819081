"""The private parts of `merge_asof`."""

from typing import Any, NamedTuple

from towpath.compat.arrays import Values, values_of


class Side(NamedTuple):
    on: Values
    by: list[Values]


def sides_of(merge: Any) -> tuple[Side, Side]:
    only_by = merge.left_index and merge.right_index

    def side(data: Any, keys: list[Any], on_index: bool) -> Side:
        by = [] if merge.left_by is None else keys if only_by else keys[:-1]
        on = data.index if on_index else keys[-1]
        return Side(values_of(on, ranges=True), [values_of(key, ranges=True) for key in by])

    return (
        side(merge.left, merge.left_join_keys, merge.left_index),
        side(merge.right, merge.right_join_keys, merge.right_index),
    )
