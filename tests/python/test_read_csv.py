import bz2
import csv
import gzip
import io
import os
import random
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas._libs import parsers
from pandas.io.parsers import readers

import towpath
from comparison import (
    CONFIGURATIONS,
    assert_identical,
    check,
    check_declines,
    outcome,
    result_or_error,
    totals,
)
from towpath import _engine
from towpath.rules import tally

READ = "TextFileReader.read"
PARALLEL = "_read_csv_parallel"
HAS_PARALLEL = hasattr(readers, PARALLEL)

ODD_NUMBERS = [
    *("-0", "+7", " 12", "12 ", "007", "1.", ".5", "-.5", "1e5", "1E-3", "1e", "1e+", "1e 5", "."),
    *("-", "inf", "-Infinity", " inf", "1e400", "1e-400", "4.9e-324", "1e99999", "0x1F", "1_0"),
    *("9223372036854775807", "-9223372036854775808", "9223372036854775808", "1" * 25),
    *("18446744073709551615", "9007199254740993", "000000000000000000012", " +1.2345678901234567"),
    *("1,234", "1,,2", "1,", "12,345.678", "1,5", "1.234,5", "-999", "-999.0", "-999.00", "nan"),
]
WORDS = [
    "a",
    "bb",
    "naïve",
    "日本",
    "x" * 40,
    'say "hi"',
    "a,b",
    "a;b",
    "l1\nl2",
    "r\r\nn",
    "#1",
    " ",
]
NULLS = ["", "", "NA", "N/A", "null", "NaN", "-1.#IND", "None", "<NA>"]
MAKERS = {
    "int": lambda r: str(r.randrange(-(10 ** r.randrange(1, 19)), 10 ** r.randrange(1, 19))),
    "small": lambda r: str(r.randrange(100)),
    "price": lambda r: f"{r.uniform(-1000, 1000):.2f}",
    "real": lambda r: repr(r.gauss(0, 1) * 10.0 ** r.randrange(-30, 30)),
    "long": lambda r: f"{r.random() * 10.0 ** r.randrange(-9, 9):.{r.randrange(12, 30)}f}",
    "bool": lambda r: r.choice(["True", "false", "TRUE", "fAlSe"]),
    "text": lambda r: r.choice(WORDS),
    "date": lambda r: f"{r.randrange(1900, 2100)}-{r.randrange(1, 13):02}-{r.randrange(1, 29):02}",
    "null": lambda r: r.choice(NULLS),
    "odd": lambda r: r.choice(ODD_NUMBERS),
}


@pytest.fixture
def write(tmp_path):
    def write(data, name="data.csv"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return write


def draw_case(r, most_rows=40):
    """A file with some of the oddities of real ones, and options for it."""

    def chance(p):
        return r.random() < p

    sep, quote, newline = r.choice(",,,;\t| "), r.choice('"""\''), r.choice(["\n", "\r\n"])
    width = r.randrange(1, 7)
    names = [f"c{i}" for i in range(width)]
    kinds = [
        (r.choice([*MAKERS]), r.choice(["null", "odd", *MAKERS]), r.choice([0, 0, 0.03, 0.3]))
        for _ in names
    ]
    messy, quote_all = r.choice([0, 0, 0.03]), chance(0.15)

    def cell(usual, rare, rate):
        text = MAKERS[rare if chance(rate) else usual](r)
        if quote_all or (any(c in text for c in sep + quote + "\n") and not chance(messy)):
            return (
                quote + text.replace(quote, 2 * quote) + quote + "x#"[chance(0.5)] * chance(messy)
            )
        return text

    lines = [sep.join(names)]
    for _ in range(r.randrange(1, most_rows)):
        cells = [cell(*kind) for kind in kinds]
        lines.append(sep.join(cells[: r.randrange(width + 1)] if chance(messy) else cells))
        if chance(messy):
            lines.append(r.choice(["", "  ", "\t", '# a "note, here', lines[-1] + "#x", " #"]))
    options = {"sep": sep, "quotechar": quote}
    some = r.sample(range(width), r.randrange(1, width + 1))
    dtypes = [
        str,
        str,
        float,
        "float32",
        "int64",
        "int8",
        object,
        "category",
        "Int64",
        bool,
        "string",
    ]
    choices = {
        "comment": "#",
        "decimal": ",",
        "thousands": r.choice(",. "),
        "usecols": r.choice([some, [names[i] for i in some]]),
        "index_col": r.choice([0, False, names[some[0]], some[:2]]),
        "dtype": r.choice([str, {r.choice([names[some[0]], some[0]]): r.choice(dtypes)}]),
        "na_values": r.choice([[-999, "a", 7], {names[0]: ["bb", 1], 1: ["True"]}]),
        "keep_default_na": False,
        "na_filter": False,
        "low_memory": False,
        "nrows": r.randrange(1, most_rows),
        "names": [f"n{i}" for i in range(width + r.choice([0, 0, 0, 1, -1]))],
        "header": r.choice([None, 0, 1]),
        "quoting": r.choice([csv.QUOTE_NONE, csv.QUOTE_ALL]),
        "parse_dates": [i for i, kind in enumerate(kinds) if kind[0] == "date"] or True,
    }
    options |= {name: value for name, value in choices.items() if chance(0.1)}
    if chance(0.15):
        lines[:0] = r.sample(["Title", "", '"Two\nlines"', "a,b,c,d,e,f,g,h", '# "'], 2)
        options["skiprows"] = 2
    if "names" in options and chance(0.5):
        lines.remove(sep.join(names))
    return "\ufeff" * chance(0.1) + newline.join(lines) + newline * chance(0.8), options


def compare_once(compute, r):
    """As `check` does, in one configuration. Returns the steps that ran fast."""
    with towpath.disabled():
        expected = outcome(compute)
    threads, isa, step = r.choice(CONFIGURATIONS)
    _engine.set_threads(threads)
    _engine.set_isa(isa)
    _engine.set_step(step)
    before = totals()
    actual = outcome(compute)
    steps, reasons = (now - then for now, then in zip(totals(), before, strict=True))
    with towpath.disabled():
        assert_identical(actual[0], expected[0])
    assert actual[1] == expected[1]
    assert not [reason for reason in reasons if reason.startswith(tally.UNEXPECTED)]
    return steps


def compare_random_files(write, seeds, step):
    towpath.install(min_rows=0)
    fast = 0
    for seed in seeds:
        r = random.Random(seed)
        text, options = draw_case(r)
        path = write(text)
        try:
            fast += compare_once(lambda p=path, o=options: pd.read_csv(p, **o), r)[step]
        except AssertionError as error:
            error.add_note(f"seed {seed}: {options}\n{text!r}")
            raise
    return fast / len(seeds)


def test_random_files(write):
    assert compare_random_files(write, range(300), READ) > 0.5


def test_random_files_in_small_chunks(write, monkeypatch):
    monkeypatch.setattr(parsers, "DEFAULT_BUFFER_HEURISTIC", 32)
    assert compare_random_files(write, range(300, 600), READ) > 0.5


@pytest.mark.skipif(not HAS_PARALLEL, reason="this pandas has no parallel reader")
def test_random_files_that_stock_shares_among_threads(write, monkeypatch):
    monkeypatch.setattr(readers, "_PARALLEL_READ_MIN_BYTES", 16)
    monkeypatch.setattr(readers, "_PARALLEL_MIN_CHUNK_ROWS", 3)
    with pd.option_context("mode.max_threads", 2):
        assert compare_random_files(write, range(1000, 1200), PARALLEL) > 0.25


@pytest.mark.parametrize("thousands", [None, "_"])
def test_floats_have_stocks_bits(write, thousands):
    r = random.Random(1)
    values = np.frombuffer(r.randbytes(8 * 4000), np.float64)
    values = values[(abs(values) > 1e-280) & np.isfinite(values)].tolist()
    lines = [f"{x!r},{x:.{r.randrange(25)}e},{MAKERS['long'](r)},{r.random()}" for x in values]
    ties = [f"{2**53 + i}.0,{2**54 + 2 * i}.{'0' * 30}1,{i}e23,0.5" for i in range(1, 99)]
    path = write("\n".join(lines + ties))
    check(lambda: pd.read_csv(path, header=None, thousands=thousands), fast=READ)


@pytest.mark.parametrize("odd", ODD_NUMBERS)
def test_odd_numbers(write, odd):
    path = write(f"a;b;c;d;e;f;g\n1;2;3;1;1.5;;{odd}\n1;2;3;{odd};{odd};{odd};x\n")
    towpath.install(min_rows=0)
    for options in {}, {"thousands": ","}, {"thousands": ".", "decimal": ","}, {"na_values": -999}:
        assert compare_once(lambda o=options: pd.read_csv(path, sep=";", **o), random.Random(0))[
            READ
        ]


@pytest.mark.parametrize(
    "times",
    [
        ["2024-02-29", "", "1678-01-01", "2261-12-31", "2000-02-29"],
        ["2024-01-31 23:59", "1969-12-31 00:00"],
        ["2024-01-02T03:04:05", "NA"],
        ["2024-01-02 03:04:05.000000", "1960-01-02 03:04:05.25"],
        ["2024-01-02 03:04:05.123456789", "1960-01-02 03:04:05.1234567"],
        ["2024-01-02 03:04:05", "2024-01-02 03:04:05.5"],
        ["2024-01-02 03:04:05", "2024-01-02T03:04:05"],
        ["2024-01-02 03:04:05+01:00", "2024-01-03 03:04:05+01:00"],
        ["2024-01-02", "1900-02-29"],
        ["13/01/2024", "01/02/2024"],
        ["", ""],
    ],
)
def test_dates(write, times):
    path = write("t,x\n" + "".join(f"{time},1\n" for time in times))
    choices = [
        {"parse_dates": ["t"]},
        {"parse_dates": [0], "date_format": "ISO8601", "index_col": "t"},
        {"parse_dates": True, "index_col": 0},
        {"parse_dates": ["t"], "date_format": {"t": "%Y-%m-%d"}},
        {"parse_dates": ["t"], "dayfirst": True},
    ]
    towpath.install(min_rows=0)
    for options in choices:
        assert compare_once(lambda o=options: pd.read_csv(path, **o), random.Random(0))[READ]


@pytest.mark.parametrize("late", ["x", "", "-0", "True", str(2**63)])
def test_types_are_inferred_chunk_by_chunk(write, late):
    """With 2,048 columns, a chunk is 256 rows."""
    rows = ["1,a,1.5,k,1,2"] * 256 + [f"{late},{late},{late},j,1,2"]
    path = write(",".join(f"c{i}" for i in range(2048)) + "\n" + "\n".join(rows))
    options = {"usecols": range(8), "dtype": {"c3": "category"}}
    towpath.install(min_rows=0)
    assert compare_once(lambda: pd.read_csv(path, **options), random.Random(0))[READ]


TEXT = "id,name,x\r\n" + "".join(f'{i},"é\r\n{i}",{i / 7}\r\n' for i in range(50))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "cp1252", "utf-16"])
def test_encodings(write, encoding):
    path = write(TEXT.encode(encoding))
    check(lambda: pd.read_csv(path, encoding=encoding), fast=READ)


def test_compressed_files(write):
    paths = [
        write(gzip.compress(TEXT.encode()), "a.gz"),
        write(bz2.compress(TEXT.encode()), "a.bz2"),
    ]
    with zipfile.ZipFile(write("", "a.zip"), "w") as archive:
        archive.writestr("a.csv", TEXT)
    check(lambda: [pd.read_table(p, sep=",") for p in [*paths, archive.filename]], fast={READ: 3})


@pytest.mark.parametrize("tail", ["", "1,2,3,4\n"])
@pytest.mark.parametrize("kind", ["bytes", "string", "rb", "r"])
def test_streams_are_read_from_their_position_and_left_as_stock_leaves_them(write, kind, tail):
    text = "a title\n" + TEXT + tail
    path = write(text)

    def compute():
        memory = {"bytes": io.BytesIO(text.encode()), "string": io.StringIO(text)}
        with memory.get(kind) or open(
            path, kind, encoding=None if "b" in kind else "utf-8"
        ) as file:
            file.readline()
            return result_or_error(pd.read_csv, file), file.tell(), file.read()

    check(compute, fast=() if tail else READ)


def test_a_binary_file_from_its_start(write):
    path = write(TEXT)

    def compute():
        with open(path, "rb") as file:
            return pd.read_csv(file), file.tell()

    check(compute, fast=READ)


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_that_stock_maps_is_read_from_its_top(write, mode):
    path = write(TEXT)

    def compute():
        with open(path, mode, encoding=None if "b" in mode else "utf-8") as file:
            file.readline()
            return pd.read_csv(file, memory_map=True), file.read()

    check_declines(compute, "memory_map")


def test_many_columns_with_few_rows_are_left_to_stock(write):
    path = write((",".join(map(str, range(100))) + "\n") * 3)
    towpath.install(min_rows=1)
    _, before = totals()
    pd.read_csv(path)
    assert (totals()[1] - before)["many columns with few rows"] == 1


def test_a_pipe_is_left_to_stock():
    def compute():
        source, sink = os.pipe()
        os.write(sink, TEXT.encode())
        os.close(sink)
        with open(source, "rb") as file:
            return pd.read_csv(file)

    check_declines(compute, "cannot be read twice")


@pytest.mark.parametrize("low_memory", [True, False])
@pytest.mark.parametrize("tail", ["", " 1,a,2\n 3 x,c,4\n" * 9, "1,2,3\n1,2,3,4\n"], ids=len)
def test_chunks_go_on_in_stock_after_a_decline(write, tail, low_memory):
    path = write(TEXT + tail)

    def compute():
        with pd.read_csv(path, chunksize=12, low_memory=low_memory) as reader:
            return [reader.get_chunk(3), *(result_or_error(next, reader) for _ in range(6))]

    check(compute, fast={READ: 4})


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (b"a,b\n1,2\n1,2,3\n", {}, "too many fields"),
        (b'a,b\n1,2\n1,"2\n', {}, "never closed"),
        (b"a,b\r1,2\r", {}, "carriage return"),
        (b"a,b\n1,\0\n", {}, "NUL"),
        (b"a,b\n" + b"1,x\n" * 70_000 + b"1,\xed\xa0\x80\n", {}, "not UTF-8"),
        (b"a,b\n", {}, "no rows"),
        (b"a,b\n1,\n", {"dtype": {"b": int}}, "do not fit"),
        (b"a,b\n1,2\n", {"converters": {"a": str}}, "converters"),
        (b"a,b\n1,2\n", {"engine": "python"}, "python engine"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_declines(write, text, options, reason):
    path = write(text)
    check_declines(lambda: pd.read_csv(path, **options), reason)


def test_a_file_that_shrinks_is_declined(write):
    path = write("1,2\n" * 1000)
    with open(path, "rb") as file:
        source = file.fileno(), 4000, b',"\0', np.zeros(1, np.int64)
        os.truncate(path, 100)
        with pytest.raises(_engine.Declined, match="changed"):
            _engine.csv_split(source, 0, 4000, 2**62, 2, False)


def test_readers_on_several_threads(write):
    path, frames = write(TEXT), []
    expected = pd.read_csv(path)
    towpath.install(min_rows=0)
    threads = [threading.Thread(target=lambda: frames.append(pd.read_csv(path))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_identical(frames, [expected] * 4)
