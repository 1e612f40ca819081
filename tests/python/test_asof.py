"""`merge_asof`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import fewer_examples, samplers

MATCH = "_AsOfMerge._get_join_indexers"
GROUPS = ["int8", "uint64", "float64", "bool", "datetime64[s]", "str", "object", "category"]


def side(sampler, rows, unit, **kinds):
    keys = (sampler.rng.geometric(0.4, rows) - 1).cumsum() - 5
    on = keys if unit is None else keys.astype(f"M8[{unit}]")
    return sampler.frame(rows, **kinds).assign(on=on, row=np.arange(rows))


@pytest.mark.parametrize("kind", GROUPS)
@fewer_examples(8)
@given(
    sampler=samplers(min_rows=1),
    right_rows=st.sampled_from([400, 1, 30]),
    unit=st.sampled_from([None, "s", "ms"]),
    by=st.sampled_from(["a", "a", ["a", "b"], None]),
    tolerance=st.sampled_from([None, 0, 3]),
    exact=st.booleans(),
)
def test_merge_asof(kind, sampler, right_rows, unit, by, tolerance, exact):
    left, right = (side(sampler, n, unit, a=kind, b="bool") for n in (sampler.rows, right_rows))
    if unit and tolerance:
        tolerance = pd.Timedelta(tolerance * 1.1, unit)
    elif unit:
        tolerance = None

    def compute():
        options = {"by": by, "tolerance": tolerance, "allow_exact_matches": exact}
        ways = "backward", "forward", "nearest"
        indexed = left.set_index("on"), right.set_index("on")
        merged = [pd.merge_asof(left, right, on="on", direction=way, **options) for way in ways]
        return merged, pd.merge_asof(*indexed, left_index=True, right_index=True, **options)

    check(compute, fast={MATCH: 4})


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ([2, 1, 3], "not sorted"),
        ([0.5, 1.0], "dtype float64"),
        (pd.to_datetime([None, "2020-01-01"]), "missing"),
        ([-(2**63) + 1, 2**63 - 1], "overflow"),
    ],
)
def test_declines(keys, reason):
    frame = pd.DataFrame({"on": keys, "row": range(len(keys))})
    check_declines(lambda: pd.merge_asof(frame, frame, on="on"), reason)
