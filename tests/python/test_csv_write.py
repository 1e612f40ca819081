import csv
import datetime as dt
import decimal
import io
import math
import tempfile
import tracemalloc
import uuid

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from comparison import check, check_declines, result_or_error
from interpreter import run_python
from samples import PERIOD, TYPES, fewer_examples, samplers

CHUNK = "CSVFormatter._save_chunk"
QUOTINGS = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE]
AWKWARD = ["", " a", "a,b", 'say "hi"', "a\nb", "a\rb", "a;b|c\td", "it's", "a\\b", "é,漢", None]

OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "sep": st.sampled_from(";\t .-:"),
        "na_rep": st.sampled_from(["NA", "n,a", 'é"', "0.0"]),
        "quoting": st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        "quotechar": st.just("'"),
        "lineterminator": st.sampled_from(["\r\n", "|"]),
        "decimal": st.just(","),
        "float_format": st.sampled_from(["%.2f", "%g", "{:.1f}"]),
        "date_format": st.sampled_from(["%Y-%m-%d", "%Y-%m-%d %H:%M:%S.%f", "%d/%m/%y"]),
        "header": st.just(False),
        "index": st.just(False),
        "chunksize": st.just(40),
    },
)


def check_text(frame, **options):
    """Every chunk must be the engine's."""
    chunks = math.ceil(len(frame) / (options.get("chunksize") or 100_000))
    check(lambda: frame.to_csv(**options), fast={CHUNK: chunks})


def small(sampler):
    sampler.rows = min(sampler.rows, 65)
    return sampler


@pytest.mark.parametrize("kind", [*TYPES, PERIOD])
@fewer_examples(6)
@given(sampler=samplers(min_rows=1).map(small), options=OPTIONS)
def test_types_and_options(kind, sampler, options):
    frame = sampler.frame(a=kind, b=kind).copy()
    if kind != "float16":
        frame.index = pd.Index(sampler.series(kind))
    declines = (kind == PERIOD and "date_format" in options) or (
        "loat" in kind and sampler.extremes and "float_format" in options
    )
    if declines:
        check(lambda: frame.to_csv(**options), fast=())
    else:
        check_text(frame, **options)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_shortest_floats(dtype):
    rng = np.random.default_rng(0)
    info = np.finfo(dtype)
    anything = np.frombuffer(rng.bytes(10_000 * info.bits // 8), dtype)
    twos = np.ldexp(1.0, np.arange(info.minexp - info.nmant, info.maxexp))
    tens = [float(f"1e{n}") for n in range(-323, int(np.log10(info.max)) + 1)]
    edges = np.concatenate([twos, tens, np.arange(200) * float(info.smallest_subnormal)])
    edges = edges.astype(dtype)
    rounded = (rng.integers(0, 10**6, 3000) / 10.0 ** rng.integers(0, 9, 3000)).astype(dtype)
    values = [anything[~np.isnan(anything)], rounded, edges]
    values += [np.nextafter(edges, info.max), np.nextafter(edges, -info.max)]
    check_text(pd.Series(np.concatenate(values)), index=False)


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float64", "Float64"])
@pytest.mark.parametrize("quoting", QUOTINGS)
@pytest.mark.parametrize("point", ".,")
def test_floats_under_each_quoting(dtype, quoting, point):
    values = pd.Series([0.1, 1e6, 1e-4, 1e16, -0.0, np.inf, None], dtype=dtype)
    check_text(values, quoting=quoting, decimal=point, sep=";")


@pytest.mark.parametrize("places", [0, 1, 2, 8, 9, 17, 19])
def test_fixed_places(places):
    rng = np.random.default_rng(places)
    ties = np.arange(-300, 300) / 2.0 ** rng.integers(0, 21, 600)
    spread = rng.normal(size=1000) * 10.0 ** rng.integers(-25, 18, 1000)
    ends = [-0.0, 5e-324, 0.5, 1.5, 0.999999999999, 2.0**63 - 1024, -np.inf, np.nan]
    check_text(pd.Series(np.concatenate([ties, spread, ends])), float_format=f"%.{places}f")


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", [None, "UTC", "America/St_Johns"])
def test_times_change_format_between_chunks(unit, zone):
    steps = np.repeat([86400 * 10**9, 10**9, 10**6, 10**3, 1], 5) * np.tile([0, 1, -7, 200, 3], 5)
    times = pd.Series((steps + 86400 * 10**9 * 19000).view("M8[ns]")).dt.as_unit(unit)
    times[[3, 11]] = pd.NaT
    if zone:
        times = times.dt.tz_localize("UTC").dt.tz_convert(zone)
    for chunksize in (5, 7, None):
        check_text(times.set_axis(times), chunksize=chunksize)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_change_format_between_chunks(unit):
    steps = np.repeat([86400 * 10**9, 10**9, 10**6, 10**3, 1], 5) * np.tile([0, 1, -7, 200, 3], 5)
    steps = pd.Series(steps.view("m8[ns]")).dt.as_unit(unit).to_numpy().view(np.int64)
    longest = min((9 * 10**12 - 1) * 1000 ** ["s", "ms", "us", "ns"].index(unit), 2**63 - 1)
    durations = pd.Series(np.append(steps, [-(2**63), -longest, longest]).view(f"m8[{unit}]"))
    for chunksize in (5, 7, None):
        check_text(durations, chunksize=chunksize)


@pytest.mark.parametrize("last", ["text", pd.Timestamp(0), [1]])
def test_a_wide_frames_chunks_go_together(last):
    halves = [pd.DataFrame(np.arange(150 * 120).reshape(150, 120) / 8).assign(word="a,b")] * 2
    frame = pd.concat(halves, ignore_index=True).assign(last=[last] * 300)
    fast = () if last == [1] else {CHUNK: 43}
    check(lambda: frame.to_csv(chunksize=7), fast=fast)


def test_a_wide_frame_of_objects_is_left_to_stock():
    check_declines(pd.DataFrame(np.ones((3, 101), object)).to_csv, "described afresh")


def test_whole_days_in_a_short_chunk_have_no_time():
    check_text(pd.Series(pd.to_timedelta([24, 48, 1, 72], unit="h")), chunksize=2)


def test_calendar():
    days = np.arange("1000-01-01", "10000-01-01", 397, "M8[D]")
    leaps = [np.arange(f"{y}-02-27", f"{y}-03-02", dtype="M8[D]") for y in (1900, 2000, 2024)]
    last = np.array(["9999-12-31"], "M8[D]")
    check_text(pd.Series(np.concatenate([days, *leaps, last]).astype("M8[s]")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize("quoting", QUOTINGS)
@pytest.mark.parametrize(
    "options",
    [{}, {"doublequote": False}, {"lineterminator": "|", "quotechar": "'"}, {"sep": " "}],
    ids=str,
)
def test_quotes_and_escapes(dtype, quoting, options):
    frame = pd.DataFrame({"a": pd.Series(AWKWARD, dtype=dtype), "b": 1.5})
    for escape in "\\.":
        check_text(frame, quoting=quoting, escapechar=escape, **options)
    check(lambda: frame.to_csv(quoting=quoting, chunksize=1, **options), fast=CHUNK)


@pytest.mark.parametrize("quoting", QUOTINGS)
def test_a_lone_empty_cell(quoting):
    series = pd.Series(["a"] * 128 + ["", None])
    check(lambda: series.to_csv(index=False, quoting=quoting, chunksize=1), fast=CHUNK)


@fewer_examples(2)
@given(
    sampler=samplers(min_rows=1, extremes=False).map(small),
    kind=st.sampled_from(["int64", "float64", "bool", "Int32", "object", "datetime64[ns]"]),
    options=OPTIONS,
)
def test_multiindex(sampler, kind, options):
    frame = sampler.frame(a=kind, b="str", c="category", d="float64").set_index(["a", "b", "c"])
    check_text(frame, **options)


def test_other_types_go_through_stock():
    numbers = pd.Series([1, 5, None, 9])
    frame = pd.DataFrame(
        {
            "bins": pd.cut(numbers, 2),
            "codes": pd.Categorical([3, None, 3, 4]),
            "ratios": pd.Categorical([0.1, None, 1e20, 0.1]),
            "days": pd.Categorical(pd.date_range("2020", periods=4)),
            "mixed": [1, "a,b", decimal.Decimal("1.10"), None],
            "dates": [dt.date(2020, 1, 2), None, dt.datetime(2020, 1, 2, 3), pd.NaT],
            "only dates": [dt.date(1969, 1, 2), None, dt.date.max, pd.NaT],
            "ids": [uuid.UUID(int=n) for n in range(4)],
            "complex": numbers * 1j,
            "arrow": numbers.astype("double[pyarrow]"),
            "sparse": numbers.astype("Sparse[float]"),
            "spans": pd.interval_range(0, 4),
            "old": pd.date_range("1800", periods=4, tz="Europe/Paris", unit="s"),
            "zoned": pd.date_range("2020", periods=4, tz=dateutil.tz.tzoffset(None, 60)),
            "swapped": np.arange(4, dtype=">i4"),
        }
    )
    for options in [{}, {"quoting": csv.QUOTE_ALL, "na_rep": "?"}, {"float_format": "%.1f"}]:
        check_text(frame, **options)
    for name in frame:
        check(lambda name=name: frame[name].to_csv(quoting=csv.QUOTE_NONNUMERIC), fast=())


def test_columns_and_headers():
    frame = pd.DataFrame(np.arange(60.0).reshape(20, 3), range(50, -10, -3), list("abc"))
    check_text(frame, columns=["c", "a", "c"], header=["x", "y", "z"], index_label="n")
    check_text(frame[[]])
    check_text(frame.set_axis(pd.MultiIndex.from_arrays([list("aab"), [1, 2, 1]]), axis=1))


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "a"},
        {"encoding": "utf-16"},
        {"encoding": "utf-8-sig", "header": False},
        {"encoding": "ascii", "errors": "replace"},
        {"encoding": "latin-1"},  # Fails in the second chunk.
        {"compression": {"method": "gzip", "mtime": 0}},
    ],
    ids=str,
)
def test_files(tmp_path, options):
    path = tmp_path / "out.csv"
    frame = pd.DataFrame({"a": AWKWARD, "b": 0.25})

    def write():
        path.write_text("before\n")
        return result_or_error(frame.to_csv, path, chunksize=6, **options), path.read_bytes()

    check(write, fast=CHUNK)


def test_streams():
    frame = pd.DataFrame({"a": AWKWARD})

    def write(stream):
        with stream:
            frame.to_csv(stream)
            stream.seek(0)
            return stream.read()

    check(lambda: write(io.BytesIO()), fast=CHUNK)
    check(lambda: write(tempfile.NamedTemporaryFile("w+")), fast=CHUNK)  # noqa: SIM115

    class Shouting(io.StringIO):
        def write(self, line):
            return super().write(line.capitalize())

    check_declines(lambda: write(Shouting()), "its own write")


@pytest.mark.parametrize(
    ("last", "options", "reason"),
    [
        (np.datetime64("0999-12-31", "s"), {}, "cannot write"),
        (np.timedelta64(2**62, "s"), {}, "cannot write"),
        (1e300, {"float_format": "%.2f"}, "cannot write"),
        (1.5, {"float_format": lambda x: f"<{x}>"}, "a function"),
        (1.5, {"float_format": "%y"}, "cannot be formatted"),
        (np.nan, {"na_rep": "n" * 40}, "na_rep"),
        (np.nan, {"na_rep": 0}, "na_rep"),
        (1, {"sep": "é"}, "ASCII"),
        ([1], {}, "type list"),
    ],
)
def test_declines(last, options, reason):
    series = pd.Series([None, None, last])
    check_declines(lambda: series.to_csv(chunksize=2, **options), reason)


def test_legacy_printing():
    with np.printoptions(legacy="1.13"):
        check_text(pd.Series([1 / 3, 1e15]))


def test_memory_is_bounded(tmp_path):
    frame = pd.DataFrame({"a": np.arange(600_000) / 7})
    towpath.install()
    tracemalloc.start()
    frame.to_csv(tmp_path / "out.csv")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < (tmp_path / "out.csv").stat().st_size / 2


def test_the_first_call_of_a_process_is_fast():
    run_python(f"""
        import pandas, towpath
        towpath.install()
        pandas.Series(range(1000)).to_csv()
        assert towpath.stats()["Series.to_csv"].steps[{CHUNK!r}]
    """)
