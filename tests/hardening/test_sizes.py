"""Inputs at the limits of size and shape, with towpath's own thresholds and steps."""

import contextlib
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import towpath
from comparison import totals
from towpath import xp


@contextlib.contextmanager
def running_fast(**options):
    towpath.install(**options)
    before = totals()
    yield
    steps, reasons = (now - then for now, then in zip(totals(), before, strict=True))
    towpath.uninstall()
    assert steps.keys() - {"sanitize_array"}, reasons


def check(call, names, **options):
    """`equals` is quick enough for these sizes, and the other tests compare more closely."""
    names = names | {"io": io, "np": np, "pd": pd}
    with running_fast(**options):
        actual = eval(call, names)
    expected = eval(call, names)
    if isinstance(expected, pd.Series | pd.DataFrame):
        assert actual.equals(expected)
    else:
        assert np.array_equal(actual, expected)


LONG = 2**31 + 1000
LAST = LONG - 7


class TestPast2To31Rows:
    """Stock would need eight bytes a row for most of these, so the answers are known by design."""

    @pytest.fixture(scope="class")
    @classmethod
    def narrow(cls):
        values = np.ones(LONG, np.int8)
        values[[5, LAST]] = -3, 9
        return values

    @pytest.mark.parametrize(
        ("call", "expected"),
        [
            ("[x.sum(), x.max(), x.min()]", [LONG + 4, 9, -3]),
            ("(x + 1)[[5, LAST, -1]]", [-2, 10, 2]),
            ("np.sort(x)[[0, 1, -2, -1]]", [-3, 1, 1, 9]),
            ("np.unique(x)", [-3, 1, 9]),
            ("np.flatnonzero(np.isin(x, [9, -3]))", [5, LAST]),
            ("np.histogram(x, 3, (-4, 11))[0]", [1, LONG - 2, 1]),
            ("s[s != 1].index", [5, LAST]),
            ("s.take(np.arange(LAST, 0, -9999)).iloc[:2]", [9, 1]),
            ("s.unique()", [1, -3, 9]),
            ("np.flatnonzero(s.isin([9]))", [LAST]),
        ],
    )
    def test_pandas_and_numpy(self, narrow, call, expected):
        names = {"x": narrow, "s": pd.Series(narrow, copy=False), "np": np, "LAST": LAST}
        with running_fast():
            assert np.asarray(eval(call, names)).tolist() == expected

    def test_xp(self, narrow):
        assert (int(xp.sum(narrow)), int(xp.argmax(narrow))) == (LONG + 4, LAST)
        assert xp.cumsum(narrow, dtype=xp.uint8)[-1] == (LONG + 4) % 256
        assert xp.negative(xp.flip(narrow))[6] == -9

    def test_hand_over(self, narrow):
        column = towpath.convert(narrow, "pyarrow", copy=False)
        assert towpath.asarray(column[LAST:]).tolist()[:2] == [9, 1]


class TestPast2GBOfText:
    @pytest.fixture(scope="class")
    @classmethod
    def frame(cls):
        rng, rows = np.random.default_rng(0), 2_200_000
        words = pa.array([f"{'x' * 994}{i:06}" for i in range(5000)], pa.large_string())
        text = pd.array(words.take(rng.integers(0, len(words), rows)), "str")
        assert text.nbytes > 2**31
        return pd.DataFrame({"text": text, "number": np.arange(rows)})

    @pytest.mark.parametrize(
        "call",
        [
            "df[df['number'] != 7]",
            "df.sort_values('text', kind='stable')",
            "df.groupby('text')['number'].sum()",
            "df.merge(df.drop_duplicates('text'), on='text')",
            "df['text'].str.upper()",
            "df['text'].str.contains('04999')",
            "df['text'].str.slice(-6).astype(int)",
            "df['text'] + '!'",
        ],
    )
    def test_calls(self, frame, call):
        check(call, {"df": frame})

    def test_csv(self, frame, tmp_path):
        path = tmp_path / "text.csv"
        try:
            with running_fast():
                frame.to_csv(path, index=False)
            with running_fast():
                assert pd.read_csv(path).equals(frame)
        finally:
            path.unlink()


@pytest.mark.parametrize(
    "call",
    [
        "df.groupby('c1').sum(numeric_only=True)",
        "df.groupby(list(df.columns[:2000])).size()",
        "df.sort_values(list(df.columns))",
        "df.drop_duplicates()",
        "df.merge(df.head(5), on='c1')",
        "pd.concat([df, df], ignore_index=True)",
        "df.select_dtypes('number').melt('c1')",
        "df.select_dtypes('number').rolling(3).mean()",
        "pd.read_csv(io.StringIO(df.to_csv()))",
    ],
)
def test_10000_columns(call):
    rng = np.random.default_rng(0)
    kinds = [rng.random, lambda n: rng.integers(0, 9, n), lambda n: rng.choice(["ab", "c"], n)]
    frame = pd.DataFrame({f"c{i}": kinds[i % 3](100) for i in range(10_000)})
    check(call, {"df": frame}, min_rows=0)


ROWS = 2_000_000


def spelled(numbers, length):
    """The numbers, of up to seven digits, at the end of strings that are otherwise the same."""
    return "k" * (length - 7) + pd.Series(numbers).astype(str).str.zfill(7)


KEYS = {
    "all distinct": lambda numbers: numbers * 0x9E3779B97F4A7C15,
    "all equal": lambda numbers: np.full(ROWS, 2**40),
    "high bits": lambda numbers: numbers << 43,
    "high bits of floats": lambda numbers: (numbers << 41).view(np.float64),
    "equal text": lambda numbers: spelled(numbers * 0, 40),
    "distinct text": lambda numbers: spelled(numbers, 40),
    **{
        f"last byte of {length}": lambda numbers, n=length: spelled(numbers % 10, n)
        for length in (8, 15, 16, 17, 100)
    },
}


@pytest.mark.parametrize("kind", KEYS)
def test_odd_keys(kind):
    rng = np.random.default_rng(0)
    numbers = rng.permutation(ROWS).astype(np.uint64)
    frame = pd.DataFrame({"key": KEYS[kind](numbers), "x": rng.random(ROWS)})
    for call in [
        "df.groupby('key')['x'].mean()",
        "df.sort_values('key', kind='stable')",
        "df.merge(df.drop_duplicates('key')[::-1], on='key')",
        "df.duplicated('key')",
    ]:
        check(call, {"df": frame})


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
@pytest.mark.parametrize("kind", ["all equal", "equal text"])
def test_a_join_that_cannot_fit_is_refused(kind, how):
    frame = pd.DataFrame({"key": KEYS[kind](np.arange(ROWS))})
    towpath.install()
    with pytest.raises(MemoryError, match=rf"{ROWS**2}|{ROWS**2:,}"):
        frame.merge(frame, how, on="key")
