"""Generated functions of elements and rows give stock's results, and run as plans when they can."""

import random

import pandas as pd
import pytest

import row_functions
from comparison import check, check_only_fast
from row_functions import NUMBERS, TEXTS

ELEMENTS, ROWS = "IndexOpsMixin._map_values", "FrameApply.apply_standard"

pytestmark = pytest.mark.usefixtures("two_configurations")


def check_generated(rng, dtypes, apply, step, *, must_compile):
    source = row_functions.expression(
        rng, row_functions.leaves_of(dtypes), rng.choice("insbaa"), rng.randint(1, 3)
    )
    function = row_functions.define(source)
    try:
        if must_compile and row_functions.is_uneventful(source, apply):
            check_only_fast(lambda: apply(function), fast=step)
        else:
            check(lambda: apply(function), fast=())
    except AssertionError as error:
        error.add_note(f"{source.replace('watch', '')} on {dtypes}")
        raise


@pytest.mark.parametrize("seed", range(200))
def test_function_of_elements(seed):
    rng = random.Random(seed)
    dtype, extremes = rng.choice([*NUMBERS, *TEXTS, *TEXTS, "float64"]), rng.random() < 0.3
    rows = rng.choice([1, 3, 40, 40, 600])
    series = row_functions.column(rng, dtype, rows, extremes=extremes, nulls=rng.random() < 0.4)
    apply = rng.choice(
        [
            series.apply,
            series.map,
            lambda function: series.map(function, na_action="ignore"),
            pd.Index(series, dtype=series.dtype).map,
            pd.DataFrame({"a": series, "b": series.array[::-1]}).map,
        ]
    )
    check_generated(rng, {"x": dtype}, apply, ELEMENTS, must_compile=not extremes)


@pytest.mark.parametrize("seed", range(80))
def test_function_of_rows(seed):
    rng = random.Random(seed)
    kinds = rng.choice(
        [
            ["int64", "float64"],
            ["Int64", "float64", "int64"],
            TEXTS,
            [*NUMBERS, *TEXTS, "category"],
            [*NUMBERS, *TEXTS, "category"],
        ]
    )
    dtypes = dict(
        zip(
            ["x.a", "x['b']", rng.choice(["x.get('c')", "x.iloc[-1]"])],
            rng.choices(kinds, k=3),
            strict=True,
        )
    )
    rows, extremes, nulls = rng.choice([1, 3, 40, 90]), rng.random() < 0.3, rng.random() < 0.4
    columns = (
        row_functions.column(rng, dtype, rows, extremes=extremes, nulls=nulls)
        for dtype in dtypes.values()
    )
    frame = pd.DataFrame(dict(zip("abc", columns, strict=True)))
    frame.index = frame.index[::-1]
    plain = ["int64", "float64", "Int64", "Float64"] if "category" not in dtypes.values() else []
    has_plain_rows = frame.iloc[0].dtype in (object, "str", *plain)
    check_generated(
        rng,
        dtypes,
        lambda function: frame.apply(function, axis=1),
        ROWS,
        must_compile=has_plain_rows and not extremes,
    )
