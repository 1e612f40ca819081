"""An accelerated program's objects are pandas' own, to pyarrow and in pickles."""

import io
import itertools
import pickle
import subprocess

import joblib
import numpy as np
import pandas as pd
import pytest
from work import compare

import towpath
from comparison import assert_identical
from interpreter import run_python

STEPS = {
    "install": "import towpath; towpath.install()",
    "pandas": "import pandas as pd; Frame, Series, concat = pd.DataFrame, pd.Series, pd.concat",
    "pyarrow": "import pyarrow as pa; table = pa.table",
}

# The names that each step kept stand for a library that memoises its constructors.
ROUND_TRIP = """
    import contextlib, numpy as np
    rows = np.arange(200_000)
    sales = Frame({"shop": Series(rows % 97).astype(str), "day": rows % 31, "amount": rows / 7})

    def round_trip():
        both = concat([sales, sales]).sort_values(["day", "shop"])
        back = table(both).to_pandas()
        assert type(both) is type(back) is Frame is pd.DataFrame
        assert type(table(both)["day"].to_pandas()) is Series is pd.Series
        assert type(back["day"].to_numpy()) is np.ndarray
        pd.testing.assert_frame_equal(back, both, check_exact=True)
        return table(back.groupby(["shop", "day"]).sum())

    def fast_steps():
        return towpath.stats()["DataFrameGroupBy.sum"].fast

    fast, steps = round_trip(), fast_steps()
    with towpath.disabled():
        assert round_trip().equals(fast, check_metadata=True)
    towpath.uninstall()
    assert round_trip().equals(fast, check_metadata=True)
    assert 0 < steps == fast_steps()
"""


@pytest.mark.parametrize("order", list(itertools.permutations(STEPS)), ids=" ".join)
def test_pyarrow_meets_the_same_types_in_every_order_of_imports(order):
    run_python(*(STEPS[step] for step in order), ROUND_TRIP)


# Objects that fast paths have made or left a cache in, and functions that are hooked.
PACK = """
def pack(frame):
    groups, keyed = frame.groupby(["region", "shop"]), frame.set_index(["shop", "number"])
    results = [
        frame, groups["amount"].sum(), keyed.index.is_unique, keyed.sort_index(),
        frame["shop"].str.upper(), frame["shop"].astype("category"), pd.factorize(frame["shop"]),
    ]
    windows = frame["amount"].rolling(9)
    results.append(windows.mean())
    return results, groups, keyed, windows, pd.DataFrame.merge, pd.to_datetime, np.unique

def unpack(results, groups, keyed, windows, merge, to_datetime, unique):
    frame = results[0]
    frame.loc[0, "amount"] = 1
    return [
        *results, groups["usual"].max(), keyed.loc["shop 7"], windows.max(),
        merge(frame, frame[:99], on="number"), to_datetime(["2024-02-29"]), unique(frame["items"]),
    ]
"""

IN_PLAIN_PYTHON = f"""
import importlib.util, pickle, sys, numpy as np, pandas as pd
assert not importlib.util.find_spec("towpath")
{PACK}
protocol, frame, parcel = pickle.load(sys.stdin.buffer)
answers = unpack(*pickle.loads(parcel)), pickle.dumps(pack(frame), protocol)
pickle.dump(answers, sys.stdout.buffer, protocol)
"""


@pytest.mark.parametrize("protocol", [4, 5])
def test_pickles_cross_both_ways_with_an_interpreter_that_has_no_towpath(protocol, plain_python):
    exec(PACK, names := {"np": np, "pd": pd})

    def work(frame):
        sent = pickle.dumps((protocol, frame, pickle.dumps(names["pack"](frame), protocol)))
        command = [plain_python, "-c", IN_PLAIN_PYTHON]
        theirs, parcel = pickle.loads(subprocess.check_output(command, input=sent))
        return theirs, names["unpack"](*pickle.loads(parcel))

    assert_identical(*compare(work, "SeriesGroupBy.sum", "SeriesGroupBy.max", "DataFrame.merge"))


def test_joblib_stores_and_hashes_the_same_frame(tmp_path):
    def work(frame):
        numbers = frame.select_dtypes("number")
        joblib.dump(numbers, stored := io.BytesIO())
        (path := tmp_path / f"{towpath.is_installed()}").write_bytes(stored.getvalue())
        mapped = joblib.load(path, mmap_mode="r")
        return joblib.hash(numbers), mapped.groupby("items").sum()

    compare(work, "DataFrameGroupBy.sum")
