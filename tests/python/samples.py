"""Columns of every supported type, with their awkward values and layouts.

Hypothesis draws a `Sampler`, which is a seed and a shape. That reaches thousands of rows quickly.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import settings
from hypothesis import strategies as st

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
NULLABLE = ["Int8", "Int32", "Int64", "UInt16", "UInt64", "Float32", "Float64", "boolean"]
TIMES = ["datetime64[ns]", "datetime64[s]", "datetime64[us, Europe/Paris]", "timedelta64[us]"]
TEXT = ["str", "string[pyarrow]", "string[python]", "object"]
CATEGORIES = ["category", "ordered category"]
NUMBERS = [*INTEGERS, *FLOATS, "bool", *NULLABLE]
TYPES = [*NUMBERS, *TIMES, *TEXT, *CATEGORIES]
PERIOD = "period[s]"  # A sampler makes these too.

_WORDS = ["", "a", "A", "é", "漢字", "😀", "x" * 7, "x" * 8, "x" * 15, "x" * 16, "x" * 17, "y" * 70]


@dataclass
class Sampler:
    seed: int
    rows: int
    distinct: int  # About how many values a column has.
    null_share: float
    extremes: bool
    layout: str
    order: str
    rng: np.random.Generator = field(init=False, repr=False)

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)

    def array(self, kind, rows=None):
        """A fresh column. Columns of one kind from one sampler share most of their values."""
        if kind == PERIOD:
            seconds = self.array("datetime64[s]", rows).asi8
            return pd.arrays.PeriodArray(seconds, dtype=pd.PeriodDtype("s"))
        rows = self.rows if rows is None else rows
        stride = {"plain": 1, "sliced": 1, "strided": 3, "reversed": -1}[self.layout]
        skipped = 0 if self.layout == "plain" else 3
        count = skipped + rows * abs(stride)
        pool = self._pool(kind)
        picks = self.rng.integers(0, len(pool), count)
        if self.order != "random":
            picks = np.sort(picks)[:: 1 if self.order == "rising" else -1]
        nulls = self.rng.random(count) < self.null_share
        return self._build(kind, pool, picks, nulls)[skipped:][::stride]

    def series(self, kind, rows=None, name=None):
        values = self.array(kind, rows)
        return pd.Series(values, dtype=values.dtype, name=name, copy=False)

    def frame(self, rows=None, **kinds):
        """A block for each column. `.copy()` joins those of one dtype into a 2-D block."""
        columns = {name: self.series(kind, rows) for name, kind in kinds.items()}
        return pd.DataFrame(columns, copy=False)

    def _pool(self, kind):
        rng = np.random.default_rng(self.seed)
        if kind in TEXT + CATEGORIES:
            numbers = rng.integers(0, 3 * self.distinct, self.distinct)
            prefixes = _WORDS if self.extremes else ["id"]
            words = {f"{prefixes[n % len(prefixes)]}{n}" for n in numbers}
            return np.array(sorted(words | set(_WORDS if self.extremes else [])), object)
        dtype = _storage(kind)
        if dtype.kind == "b":
            return np.array([False, True])
        if dtype.kind == "f":
            info = np.finfo(dtype)
            pool = rng.normal(size=self.distinct) * 10.0 ** rng.integers(-2, 4, self.distinct)
            special = [-0.0, 0.0, np.inf, -np.inf, info.max, info.min, info.smallest_subnormal]
            return np.sort(np.append(pool, special if self.extremes else []).astype(dtype))
        info = np.iinfo(dtype)
        spread = self.distinct * int(rng.choice([1, 3, 10**12]))
        pool = rng.integers(max(-spread, info.min), min(spread, info.max), self.distinct, dtype)
        if self.extremes:  # Times stop where they can still be printed.
            ends = [info.min, info.max, 0]
            if kind in TIMES:
                ends = [info.min + 1, info.max] if "[ns]" in kind else [-(10**10), 10**10]
            pool = np.append(pool, np.array(ends, dtype))
        return np.sort(pool % 10**10 if kind == "datetime64[s]" else pool)

    def _build(self, kind, pool, picks, nulls):
        data = pool[picks]
        if kind in CATEGORIES:
            categories = pd.Index(np.random.default_rng(self.seed).permutation(pool), dtype="str")
            codes = np.where(nulls, -1, picks)
            return pd.Categorical.from_codes(codes, categories, ordered=kind != "category")
        if kind in TEXT:
            data[nulls] = None if self.seed % 2 else np.nan
            return data if kind == "object" else self._chunk(pd.array(data, dtype=kind))
        if kind in NULLABLE:
            return pd.api.types.pandas_dtype(kind).construct_array_type()(data, nulls)
        if kind in TIMES:
            data[nulls] = np.iinfo(np.int64).min
            return _times(data, kind)
        if data.dtype.kind == "f":
            data[nulls] = np.nan
        return data

    def _chunk(self, text):
        if self.layout == "plain" or not hasattr(text, "_pa_array"):
            return text
        whole = text._pa_array.combine_chunks()
        cuts = [0, *sorted(self.rng.integers(0, len(whole) + 1, 4)), len(whole)]
        chunks = [whole[begin:end] for begin, end in pairwise(cuts)]
        return pd.arrays.ArrowStringArray(pa.chunked_array(chunks), dtype=text.dtype)


def _storage(kind):
    if kind in TIMES:
        return np.dtype(np.int64)
    return pd.api.types.pandas_dtype(kind).numpy_dtype if kind in NULLABLE else np.dtype(kind)


def _times(integers, kind):
    naive, _, zone = kind.rstrip("]").partition(", ")
    times = pd.array(integers.view(f"{naive}]"))
    return times.tz_localize("UTC").tz_convert(zone) if zone else times


def samplers(min_rows=0, **fixed):
    """Keyword arguments fix a field, as in `samplers(null_share=0.0)`."""
    fields = {
        "seed": st.integers(0, 2**32),
        "rows": st.sampled_from([n for n in (300, 0, 1, 2, 9, 65, 513, 2500) if n >= min_rows]),
        "distinct": st.sampled_from([12, 1, 3, 200, 5000]),
        "null_share": st.sampled_from([0.0, 0.0, 0.1, 0.9, 1.0]),
        "extremes": st.booleans(),
        "layout": st.sampled_from(["plain", "sliced", "strided", "reversed"]),
        "order": st.sampled_from(["random", "random", "random", "rising", "falling"]),
    }
    return st.builds(Sampler, **fields | {name: st.just(value) for name, value in fixed.items()})


def fewer_examples(divisor):
    """For a test with many parameters, or much work in each example. It follows the profile."""
    return settings(max_examples=max(settings.default.max_examples // divisor, 2))


def group_options(**fixed):
    names = ["sort", "dropna", "as_index", "observed"]
    options = dict.fromkeys(names, st.sampled_from([True, False]))
    return st.fixed_dictionaries(options | {name: st.just(value) for name, value in fixed.items()})
