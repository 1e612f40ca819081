"""`--check`, `--strict`, the kinds of decline, and fast paths that fail."""

import io
import signal
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import assert_identical, totals
from interpreter import run_python
from limited import launch
from towpath import _engine
from towpath.compat import pieces
from towpath.rules import aggregation, csv_read, engine, modes, probe
from towpath.rules.differences import first_difference

sys.path.append(str(Path(__file__).parents[2]))
from tools.calls_page import examples

PLANT = """
import numpy as np, pandas as pd
from towpath.rules import engine
real = engine.aggregate
def wrong(*args, **kwargs):
    result = real(*args, **kwargs)
    result[2] += 1
    return result
engine.aggregate = wrong
frame = pd.DataFrame({"k": np.arange(200_000) % 5, "v": 1})
"""


def frame(rows=300):
    numbers = np.arange(rows)
    return pd.DataFrame({"k": numbers % 100, "v": numbers / 4, "s": (numbers % 7).astype(str)})


def spoil(monkeypatch, owner, name, change):
    """Plants a fault: `change` gets the function's result, and gives what is returned instead."""
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: change(real(*args, **kwargs)))


def add_one(result):
    result[2] += 1
    return result


def fail(_):
    raise ZeroDivisionError("planted")


@pytest.fixture(autouse=True)
def _as_in_a_new_process(monkeypatch):
    probe.require_same_arithmetic("sum")  # Or it would find the planted fault, and remember.
    monkeypatch.setattr(modes, "_failed_steps", set())


def test_the_launcher_catches_a_planted_fast_path(tmp_path):
    (script := tmp_path / "job.py").write_text(f"{PLANT}print(frame.groupby('k').size().sum())")
    assert launch("-m", "towpath", script).stdout == "200001\n"
    done = launch("-m", "towpath", "--check", script)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].endswith(
        f"towpath.CheckError: DataFrameGroupBy.size at {script}:11: the fast path "
        "BaseGrouper.size differs from stock: "
        "result[2] is np.int64(40001), and in stock np.int64(40000)"
    )


@pytest.mark.parametrize("mode", ["check", "strict"])
def test_the_process_fails_even_if_pandas_catches_the_error(mode):
    source = f"""{PLANT}
import atexit
atexit.register(print, "ended as usual")
def function(series):
    if not tried:
        tried.append(frame.groupby("k").size() + frame.groupby("k")["v"].skew())
    return series
tried = []
try:
    pd.Series([1]).transform([function])
except ValueError:
    print("pandas raised its own")
"""
    done = launch("-m", "towpath", f"--{mode}", "-c", source)
    assert (done.returncode, done.stdout) == (1, "pandas raised its own\nended as usual\n")
    assert f"caught this {mode.title()}Error" in done.stderr


def test_the_program_may_catch_the_error():
    source = """
        import towpath
        towpath.install()
        try:
            frame.groupby("k").size()
        except towpath.CheckError as error:
            print("caught")
    """
    assert run_python(PLANT, source, TOWPATH_CHECK="1").stdout == "caught\n"


def test_a_wrong_split_of_a_ufuncs_loop_is_caught():
    source = """
        import towpath
        from towpath.rules import numpy_loops
        numpy_loops._ASSOCIATIVE.add("subtract")
        towpath.install(threads=2, check=True)
        import numpy as np
        np.setbufsize(1 << 22)  # NumPy before 2.3 reduces a buffer at a time.
        try:
            np.subtract.reduce(np.ones(2_000_000, np.int64))
        except towpath.CheckError as error:
            print(error)
    """
    said = run_python(source).stdout
    assert said.startswith("numpy.subtract at <string>:")
    assert said.endswith("and in stock np.int64(-1999998)\n")


@pytest.mark.parametrize("dtype", ["i4", "f8", "g", "G"])
def test_a_checked_loop_writes_once(dtype):
    def compute():
        values = np.arange(3000).astype(dtype)
        values[::-3] += 7
        with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
            1 / values
        return [each.tolist() for each in (values, values.sum(), *divmod(values.real, 5))]

    expected, before = compute(), totals()[0]
    towpath.install(threads=2, min_rows=0, check=True)
    assert compute() == expected
    assert {"numpy.add", "numpy.divmod"} <= set(totals()[0] - before)


@pytest.mark.parametrize("area", examples.AREAS)
def test_no_example_differs(area):
    towpath.install(threads=2, min_rows=0, check=True)
    assert all(examples.fast_steps(expression) for expression in examples.AREAS[area])


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [
        (np.array([1.0, 0.0]), np.array([1.0, -0.0]), "x[1] is np.float64(0.0)"),
        (np.array([np.nan]), np.array([-np.nan]), "(000000000000f8ff)"),
        (np.eye(2, dtype=complex), np.array([[1, 0], [1j, 1]]), "x[1, 0]"),
        (np.zeros(2, "i4"), np.zeros(2, "i8"), "x.dtype"),
        (np.eye(2), np.eye(2, order="F"), "x.order is 'C'"),
        (np.array([1, "a"], object), np.array([1.0, "a"], object), "x[0] is 1, and in stock 1.0"),
        ((1, 2), (1, 2, 3), "x.length"),
        ({"a": {1}}, {"a": {2}}, "x['a'][0]"),
        (frame(), frame().replace({"s": {"3": "x"}}), "x['s'][3] is '3', and in stock 'x'"),
        (frame(), frame().rename_axis("n"), "x.index.name"),
        (frame()[["k"]].assign(j=1), frame()[["k"]].assign(j=1).copy(), "x.blocks"),
        (pd.array([1, None]), pd.array([1, 0]), "x.isna()[1]"),
        (pd.array([0.0], "double[pyarrow]"), pd.array([-0.0], "double[pyarrow]"), "x[0]"),
        (pd.Categorical([1], [1, 2]), pd.Categorical([1], [1, 3]), "x.dtype.categories[1]"),
        (pd.to_datetime([0], utc=True), pd.to_datetime([0], utc=True).tz_convert("CET"), "dtype"),
    ],
)
def test_what_counts_as_a_difference(ours, theirs, said):
    assert said in first_difference(ours, theirs).describe("x")


def test_a_warning_or_an_error_of_stocks_is_a_difference(monkeypatch):
    monkeypatch.setattr(engine, "check_rows", lambda *_: None)
    towpath.install(min_rows=0, check=True)
    with pytest.raises(towpath.CheckError, match="stock raises IndexError"):
        frame().take(np.array([1000]))

    def warn(*_):
        warnings.warn("only here", stacklevel=1)
        return np.zeros(300, bool)

    monkeypatch.setattr(pd._libs.hashtable, "duplicated", lambda *args, **_: warn())
    with pytest.raises(towpath.CheckError, match="stock warns 'only here'"):
        frame()["v"].duplicated()


@pytest.mark.parametrize("dtype", [object, "string[python]"])
def test_a_step_that_stock_does_in_python_is_compared_with_that(monkeypatch, dtype):
    groups = frame().astype({"s": dtype}).groupby("k")
    towpath.install(min_rows=0, check=True)
    assert (groups["s"].min() < groups[["s"]].max()["s"]).all()
    monkeypatch.setitem(aggregation._CHOICES, "min", engine.Reduction.HIGHEST_ROW)
    with pytest.raises(towpath.CheckError, match=r"\[0\] is '4', and in stock '0'"):
        groups["s"].min()


def effects(path):
    """Everything that must happen once, and what came of it."""
    data, calls, seen = frame(), Counter(), {}
    data.to_csv(stream := io.StringIO(), chunksize=70)
    data.to_csv(path, mode="a")
    seen["written"] = stream.getvalue(), path.read_text()
    for name, source in {
        "text": io.StringIO(f"skipped\n{stream.getvalue()}"),
        "bytes": io.BytesIO(f"skipped\n{stream.getvalue()}".encode()),
    }.items():
        source.readline()
        seen[name] = pd.read_csv(source), source.read()
    with pd.read_csv(path, chunksize=100) as chunks:
        seen["chunks"] = list(chunks)
    path.unlink()

    def counted(name):
        return lambda piece: calls.update([name]) or len(piece)

    seen["groups"] = data.groupby("k").apply(counted("groups"))
    seen["rows"] = data.apply(counted("rows"), axis=1)
    seen["windows"] = data["v"].rolling(3).apply(counted("windows"))
    data.loc[(data["k"] > 50).to_numpy(), "s"] = "many"
    data.mask(data.isin([1]), None, inplace=True)
    seen["put"] = numbers = data["k"].copy()
    numbers.mask(numbers > 5, 0, inplace=True)
    return seen, data, dict(calls)


def test_no_side_effect_is_repeated(tmp_path):
    expected = effects(tmp_path / "out.csv")
    towpath.install(min_rows=0, check=True)
    before, _ = totals()
    actual = effects(tmp_path / "out.csv")
    steps = {step.rpartition(".")[2] for step in totals()[0] - before}
    towpath.uninstall()
    assert_identical(actual, expected)
    assert steps >= {
        *("_save_chunk", "read", "__iter__", "series_generator", "_generate_cython_apply_func"),
        *("__setitem__", "putmask_without_repeat"),
    }


def test_a_warning_is_given_once():
    towpath.install(min_rows=0, check=True)
    text = "a,b\n" + "1,1\n" * 300_000 + "x,1\n"
    with pytest.warns(pd.errors.DtypeWarning) as caught:
        pd.read_csv(io.StringIO(text))
    assert [each.filename for each in caught] == [__file__]


def test_a_wrong_line_is_caught_before_it_is_written(monkeypatch):
    spoil(monkeypatch, _engine, "csv_lines", lambda text: text.replace("0.5", "0.6"))
    towpath.install(min_rows=0, check=True)
    with pytest.raises(towpath.CheckError, match=r"to_csv at .*\[2\] is '2,2,0.6,2\\n'"):
        frame().to_csv(stream := io.StringIO())
    assert stream.getvalue() == ",k,v,s\n"


def test_a_wrong_read_is_caught(monkeypatch):
    spoil(monkeypatch, csv_read, "_whole", add_one)
    towpath.install(min_rows=0, check=True)
    with pytest.raises(towpath.CheckError, match=r"read_csv at .*result\['a'\]\[2\] is"):
        pd.read_csv(io.StringIO("a\n1\n2\n3\n"))


def test_a_wrong_write_in_place_is_caught(monkeypatch):
    monkeypatch.setattr(_engine, "choose", lambda *_: None)
    towpath.install(min_rows=0, check=True)
    numbers = frame()["v"]
    with pytest.raises(towpath.CheckError, match=r"values\[5\] is np.float64\(1.25\)"):
        numbers.mask(numbers > 1, 0.0, inplace=True)


@pytest.mark.parametrize(
    "call",
    [lambda data: data.groupby("k")["v"].apply(print), lambda data: data.rolling(2).apply(print)],
)
def test_a_wrong_piece_is_caught_before_the_function_sees_it(monkeypatch, capsys, call):
    pieces.makes_stock_objects()
    spoil(monkeypatch, pieces, "cutter", lambda cut: lambda rows: cut(rows) + 1)
    towpath.install(min_rows=0, check=True)
    with pytest.raises(towpath.CheckError, match=r"(items|windows).*\[0\] is"):
        call(frame()[["k", "v"]])
    assert not capsys.readouterr().out


def test_strict_raises_for_a_large_call_only():
    towpath.install(strict=True)
    assert len(frame().groupby("k")["v"].skew()) == 100
    large = frame(100_000).groupby("k")["v"]
    assert len(large.sum()) == 100
    with pytest.raises(towpath.StrictError) as caught:
        large.skew()
    assert str(caught.value) == (
        f"SeriesGroupBy.skew at {__file__}:{caught.tb.tb_lineno}: "
        "BaseGrouper._cython_operation declined: no fast path for skew (operation)"
    )
    with towpath.disabled():
        large.skew()
    towpath.install()
    large.skew()


def test_bad_settings_are_named(monkeypatch):
    with pytest.raises(TypeError, match="check must be True or False"):
        towpath.install(check="no")
    monkeypatch.setenv("TOWPATH_STRICT", "maybe")
    with pytest.raises(ValueError, match="TOWPATH_STRICT must be 1 or 0"):
        towpath.install()


def kinds_after(compute):
    def kinds():
        return sum((entry.kinds for entry in towpath.stats().values()), Counter())

    before = kinds()
    compute()
    return kinds() - before


def test_each_kind_of_decline_is_counted(monkeypatch):
    towpath.install()
    data = frame(100_000)
    groups = data.groupby("k")["v"]
    assert kinds_after(lambda: frame(9).groupby("k")["v"].sum()).keys() == {"size"}
    assert kinds_after(lambda: groups.sum(skipna=False))["argument"] == 1
    assert kinds_after(lambda: data["v"].astype(object).duplicated())["dtype"] >= 1
    assert kinds_after(lambda: data["v"].map(lambda x: data.attrs.clear()))["function"] >= 1
    _engine.fail_after(0)
    assert kinds_after(groups.nunique)["memory"] == 1
    monkeypatch.setattr(probe, "_agrees", lambda _: False)
    assert kinds_after(groups.mean)["version"] == 1


@pytest.mark.parametrize("action", ["always", "error"])
def test_a_failure_warns_once_and_stock_runs(monkeypatch, action):
    groups = frame().groupby("k")["v"]
    expected = groups.sum()
    spoil(monkeypatch, aggregation.engine, "aggregate", fail)
    towpath.install(min_rows=0)
    with warnings.catch_warnings(record=True, action=action) as caught:
        assert kinds_after(lambda: assert_identical(groups.sum(), expected))["failure"] == 1
        assert_identical(groups.sum(), expected)
    (warning,) = caught
    assert (warning.category, warning.filename) == (towpath.FastPathWarning, __file__)
    assert "SeriesGroupBy.sum ran in stock" in str(warning.message)


@pytest.mark.parametrize("mode", ["check", "strict"])
def test_a_failure_raises_in_a_debugging_mode(monkeypatch, mode):
    spoil(monkeypatch, engine, "aggregate", fail)
    towpath.install(min_rows=0, **{mode: True})
    with pytest.raises(getattr(towpath, f"{mode.title()}Error"), match="planted") as caught:
        frame().groupby("k")["v"].sum()
    assert type(caught.value.__cause__) is ZeroDivisionError


def test_a_failure_on_bad_input_leaves_only_stocks_error(monkeypatch):
    monkeypatch.setattr(engine, "check_rows", lambda *_: fail(None))
    towpath.install(min_rows=0, check=True)
    with warnings.catch_warnings(action="error"), pytest.raises(IndexError) as caught:
        frame().take(np.array([1000]))
    assert caught.value.__context__ is None


def test_a_failed_write_is_not_tried_again():
    class Full(io.RawIOBase):
        writes = 0

        def writable(self):
            return True

        def write(self, data):
            self.writes += len(data) > 20
            if len(data) > 20:
                raise OSError("full")
            return len(data)

    towpath.install(min_rows=0)
    stream = io.TextIOWrapper(raw := Full(), write_through=True)
    before, _ = totals()
    with pytest.raises(OSError, match="full"):
        frame().to_csv(stream)
    assert raw.writes == 1
    assert not (totals()[0] - before)["CSVFormatter._save_chunk"]


def test_the_programs_own_timeout_is_not_taken_for_a_failure(monkeypatch):
    def give_up(*_):
        raise TimeoutError

    def wait(_):
        signal.raise_signal(signal.SIGUSR1)
        time.sleep(5)

    spoil(monkeypatch, engine, "aggregate", wait)
    towpath.install(min_rows=0)
    former = signal.signal(signal.SIGUSR1, give_up)
    try:
        with pytest.raises(TimeoutError):
            frame().groupby("k")["v"].sum()
    finally:
        signal.signal(signal.SIGUSR1, former)
