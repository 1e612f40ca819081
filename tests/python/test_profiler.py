"""`--profile` and `--profile-out`."""

import json
import re
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from numpy import concatenate

import towpath
from limited import launch
from towpath.compat.declines import Kind, Reason
from towpath.profiling import profiler, tables
from towpath.profiling.places import Place
from towpath.profiling.summary import summarize

PROGRAM = """\
import os, time, numpy as np, pandas as pd
frame = pd.DataFrame({"k": np.arange(200_000) % 50, "v": 1.5})
frame.groupby("k")["v"].sum()
frame.groupby("k")["v"].skew()
frame["v"].head(2).combine(0, lambda a, b: time.sleep(0.3))
os.chdir("/")
print("done")
"""


def profile(compute, **options):
    towpath.install(**options)
    running = profiler.Profiler()
    running.start()
    try:
        compute()
    finally:
        running.stop()
    return summarize(running)


def by_call(summary):
    return {each.call: each for each in summary.calls}


def until_seen(call, compute):
    """Sampling may miss a short call, so it is repeated."""
    for repeats in range(1, 40):
        summary = profile(lambda repeats=repeats: [compute() for _ in range(repeats)])
        if found := by_call(summary).get(call):
            return found
    raise AssertionError(f"{call} was never seen")


def test_the_report_by_call_and_by_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.py").write_text(PROGRAM)
    done = launch("-m", "towpath", "--profile-out", "out.json", "job.py")
    assert (done.returncode, done.stdout) == (0, "done\n")
    report = json.loads((tmp_path / "out.json").read_text())
    calls = {each["call"]: each for each in report["calls"]}
    assert calls["SeriesGroupBy.sum"]["fast_steps"] == 2
    assert calls["SeriesGroupBy.sum"]["fast_seconds"] > 0
    (decline,) = (each for each in calls["SeriesGroupBy.skew"]["reasons"] if each["steps"])
    assert (decline["kind"], decline["reason"]) == ("operation", "no fast path for skew")
    assert decline["seconds"] > 0
    assert calls["Series.combine"]["stock_seconds"] > 0.3
    assert calls["Series.combine"]["reasons"][0]["reason"] == "no fast path"
    for rows in report["calls"], report["lines"]:
        seconds = [each["stock_seconds"] for each in rows]
        assert seconds == sorted(seconds, reverse=True)
    (line,) = (each for each in report["lines"] if "SeriesGroupBy.skew" in each["calls"])
    assert (line["file"], line["line"]) == (str(tmp_path / "job.py"), 4)
    assert line["source"] == PROGRAM.splitlines()[3]
    for text in "Series.combine", "job.py:4", "no fast path for skew (operation)":
        assert text in done.stderr


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("frame.take(np.arange(300_000))", 1),
        ("sys.exit(7)", 7),
        ("signal.raise_signal(signal.SIGINT)", -signal.SIGINT),
        ("os.fork() and os.wait()", 0),
    ],
)
def test_it_reports_once_however_the_program_ends(ending, status):
    source = f"""
import os, signal, sys, threading, numpy as np, pandas as pd
frame = pd.DataFrame({{"k": np.arange(200_000) % 50}})
limit, _ = 3, signal.signal(signal.SIGINT, signal.default_int_handler)
print(len(frame.query("k < @limit")), threading.active_count(), flush=True)
frame[(frame.k > 1)[::-1]]
frame[frame.k > 1]["k"] = 0
frame.groupby("k").size()
{ending}
"""
    plain = launch("-m", "towpath", "-c", source)
    done = launch("-m", "towpath", "--profile", "-c", source)
    before, report = done.stderr.split("\ntowpath profile: ")
    assert (done.returncode, done.stdout) == (status, "12000 1\n")
    assert re.sub(r"pid=\d+", "", before) == re.sub(r"pid=\d+", "", plain.stderr)
    assert "<string>:6: UserWarning" in before
    assert "<string>:7: ChainedAssignmentError" in before
    assert "DataFrameGroupBy.size" in report


@pytest.mark.parametrize("name", ["out.txt", "missing/out.json", "folder.html"])
def test_a_bad_file_is_refused_before_the_program_runs(tmp_path, name):
    (tmp_path / "folder.html").mkdir()
    done = launch("-m", "towpath", f"--profile-out={tmp_path / name}", "-c", "print('ran')")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("towpath: --profile-out")


def test_the_table_survives_a_file_that_cannot_be_written(tmp_path):
    (folder := tmp_path / "gone").mkdir()
    source = f"import os; os.rmdir({str(folder)!r})"
    done = launch("-m", "towpath", "--profile-out", folder / "out.html", "-c", source)
    assert done.returncode == 1
    assert "towpath profile" in done.stderr
    assert "cannot write the profile" in done.stderr


def test_sampling_never_hides_chained_assignment(monkeypatch):
    monkeypatch.setattr(profiler, "_INTERVAL", 1e-5)
    frame = pd.DataFrame({"v": [1.0, np.nan] * 500})

    def compute():
        for _ in range(300):
            frame["v"][0] = 0.0
            frame["v"].fillna(0.0, inplace=True)

    with warnings.catch_warnings(record=True, action="always") as caught:
        profile(compute, min_rows=0)
    assert [each.category for each in caught] == [pd.errors.ChainedAssignmentError] * 600


def test_callbacks_still_compile():
    series = pd.Series(np.arange(100_000))
    entry = by_call(profile(lambda: series.apply(lambda x: x + 1)))["Series.apply"]
    assert (entry.fast_steps, entry.stock_steps) == (1, 0)


def test_threads_are_covered():
    series = pd.Series(np.arange(200_000) % 9)

    def compute():
        thread = threading.Thread(target=lambda: series.duplicated())
        thread.start()
        with ThreadPoolExecutor(2) as pool:
            pool.submit(series.nunique)
            pool.submit(series[:2].combine, 0, lambda *_: threading.Event().wait(0.1))
        thread.join()

    calls = by_call(profile(compute))
    assert calls["Series.duplicated"].fast_steps == calls["Series.nunique"].fast_steps == 1
    assert calls["Series.combine"].stock_seconds > 0


def test_a_declined_function_is_charged_to_its_call():
    groups, seen = pd.Series(np.arange(100_000.0)).groupby(np.arange(100_000) % 3), []
    summary = profile(lambda: groups.apply(lambda g: seen.append(threading.Event().wait(0.05))))
    (cause, *_) = by_call(summary)["SeriesGroupBy.apply"].reasons
    assert (cause.steps, cause.seconds >= 0.15) == (1, True)
    assert summary.fast_seconds + summary.stock_seconds <= summary.seconds * 1.5


def multiply(values):
    square = values[:360_000].reshape(600, 600)
    square @ square


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("call", "compute"),
    [
        ("numpy.convolve", lambda values: np.convolve(values, values[:2000])),
        ("numpy.logaddexp.accumulate", lambda values: np.logaddexp.accumulate(values)),
        ("ndarray @", multiply),
        ("ndarray.argpartition", lambda values: values.argpartition(5)),
        ("numpy.concatenate", lambda values: concatenate([values, values])),
        ("Generator.normal", lambda values: RNG.normal(size=len(values))),
        ("ndarray.cumsum", lambda values: (values * 2).cumsum()),
        ("ndarray.repeat", lambda values: pd.Series(values).to_numpy().repeat(4)),
    ],
)
def test_numpy_calls_are_named(call, compute):
    values = RNG.random(400_000)
    assert until_seen(call, lambda: compute(values)).stock_seconds > 0


def test_work_that_the_programs_module_does_on_import_is_covered(tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import time; time.sleep(0.1)")
    monkeypatch.syspath_prepend(tmp_path)
    summary = profile(lambda: __import__("slow_module"))
    assert summary.lines[0].file == str(tmp_path / "slow_module.py")
    assert summary.lines[0].other_seconds > 0.05


def test_accessors_and_pipes_are_named_as_written():
    times = pd.Series(pd.date_range("2020", periods=200_000, freq="s"))
    calls = by_call(profile(lambda: times.pipe(lambda each: each.dt.floor("D"))))
    assert calls["DatetimeProperties.floor"].fast_steps == 1


def test_small_inputs_are_told_from_a_missing_fast_path():
    frame = pd.DataFrame({"k": [1, 2, 1], "v": 1.0})
    entry = until_seen("DataFrame.merge", lambda: [frame.merge(frame, on="k") for _ in range(100)])
    assert entry.reasons[0].kind == "size"


class Page(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.shape, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.shape.append((tag, [name for name, _ in attributes]))
        self.texts += [value for _, value in attributes]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_programs_text_stays_text(tmp_path):
    def summary_with(text):
        (file := tmp_path / f"{text}.py").write_text(f"source {text}")
        gathered = profiler.Profiler()
        cost = gathered.costs[Place(str(file), 1, f"call {text}")]
        cost.declined_seconds[Reason(Kind.DTYPE, f"reason {text}")] = 1.0
        return summarize(gathered)

    text = "\"'><script>alert(1)<b x=y>&amp;<!--"
    page = Page(tables.as_page(summary_with(text)))
    assert page.shape == Page(tables.as_page(summary_with("plain"))).shape
    for expected in f"source {text}", f"call {text}", f"reason {text}", f"{tmp_path}/{text}.py":
        assert expected in map(str.strip, page.texts)
    assert not {"script", "link", "img"} & {tag for tag, _ in page.shape}
    assert "\x1b" not in tables.as_text(summary_with("\x1b[2J"))
