"""`concat`, and joining a frame's columns into blocks."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import PERIOD, TYPES, fewer_examples, samplers


@fewer_examples(4)
@given(
    sampler=samplers(min_rows=2),
    kinds=st.lists(st.sampled_from([*TYPES, PERIOD]), max_size=2),
    joined=st.lists(st.booleans(), min_size=2, max_size=3),
)
def test_concat(sampler, kinds, joined):
    kinds = {f"c{i}": kind for i, kind in enumerate([*kinds, "float64", *kinds, *kinds[::-1]])}
    others = [name for name, kind in kinds.items() if kind != "float64"]
    frames = [sampler.frame(min(sampler.rows, 600) + i, **kinds) for i in range(len(joined))]

    def compute():
        parts = [
            frame.copy() if join else frame for frame, join in zip(frames, joined, strict=True)
        ]
        whole = pd.concat(parts, ignore_index=True)
        columns = {name: whole[name].array for name in whole}
        return parts, whole, whole.copy(), pd.DataFrame(columns), whole.melt(others)

    is_contiguous = sampler.layout in ("plain", "sliced")
    check(compute, fast=["concatenate_managers", "concat_compat"] if is_contiguous else ())


def test_blocks_keep_their_order_in_memory():
    by_rows = pd.DataFrame(np.arange(24.0).reshape(6, 4), copy=False)

    def compute():
        by_columns, mixed = pd.DataFrame(dict(by_rows.items())), by_rows.assign(n=1)
        loose = by_columns.assign(n=1, x=0.5, m=2)[["x", 3, "m", 1, "n"]]
        pairs = (
            [by_columns] * 2,
            [by_rows, by_columns],
            [mixed] * 2,
            [by_columns[1:], by_columns[:3]],
        )
        return [pd.concat(pair) for pair in pairs], loose.copy(), mixed.assign(x=0.5).copy()

    check(compute, fast={"concatenate_managers": 3, "_merge_blocks": 2})


def test_what_concat_leaves_to_stock():
    frame = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]})
    check_declines(lambda: pd.concat([frame, frame[["b"]]]), "different columns")
    check_declines(lambda: pd.concat([frame, frame * 0.5]), "several dtypes")
    check_declines(lambda: pd.concat([frame] * 20), "many short pieces")


def test_melt_names_each_row():
    frame = pd.DataFrame({"id": [3, 1], "a": [1.0, 2.0], "é": [3.0, 4.0]})
    check(lambda: (frame.melt("id"), frame.melt(var_name="name")), fast={"Index.repeat": 2})

    labels = pd.Index(["ab", None, ""], name="label")
    check(lambda: labels.repeat(2**18 + 3).value_counts(dropna=False), fast="Index.repeat")
