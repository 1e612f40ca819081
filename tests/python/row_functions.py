"""Random functions of an element or a row, as source text, and awkward data to give them."""

import math
import warnings

import numpy as np
import pandas as pd

NAN, INF = float("nan"), float("inf")
INTS = [0, 1, -1, 2, 3, -7, 10, 12, 255, -1000, 123456789]
FLOATS = [0.0, -0.0, 0.5, 1.0, -1.5, 2.5, 2.675, 0.125, 1e-7, -3.0, 12345.678, 1e15 / 7]
WORDS = ["", "a", "B", "ab ba", " a,b,,c ", "12", "-3", "Élan vital", "ÀÉ", "x€\u2003", "o'neil"]
WORDS += ["@AZ[`az{ and Then a tail of more than thirty-two bytes"]
EXTREME_INTS = [2**63 - 1, -(2**63), 2**53 + 1, 2**31, -(2**62)]
EXTREME_FLOATS = [INF, -INF, NAN, -NAN, 1e308, 5e-324, 2.0**53, 2.0**63, 1e22]
EXTREME_WORDS = ["ß", "ΟΔΟΣ", "ǆ İ", "😀x", "\uff11\uff12", " 1_0", "1e3", "\u3000a\x1f"]

NUMBERS = ["int64", "int8", "uint32", "float64", "float32", "bool", "Int64", "Float64", "boolean"]
TEXTS = ["str", "object"]

# In each template, {n} is a number, {i} an integer, {s} a string, {b} a condition and {a} any.
TEMPLATES = {
    "i": """
        {i} + {i}; {i} - {i}; {i} * {i}; {i} // {k}; {i} % {k}; {k} % {i}; {i} ** 2; -{i}; abs({i})
        {i} & 6; {i} | {i}; {i} ^ 5; int({n}); round({n}); math.floor({n}); math.ceil({n})
        len({s}); {s}.count({s}); {s}.find({s}); len({s}.split()); len({s}.split(',')); int({b})
        {i} if {b} else {i}; min({i}, {i}); SIZES.get({s}, -1); [5, 6, 7][{i} % 3]
    """,
    "n": """
        {n} + {n}; {n} - {n}; {n} * {n}; {n} / {n}; {n} / {k}; {n} // {k}; {n} % {k}; -{n}; +{n}
        {n} // 0.3; {n} % -2.5; float({n}) ** 2; abs(float({n})) ** 0.5; 1.5 ** float({i} % 9)
        abs({n}); round({n}, 2); round({n}, 0); round({n}, ndigits=1); min({n}, {n})
        max({n}, {n}, 0); max([{n}, 1.5]); float({n}); math.sqrt(abs({n})); math.log(abs({n}) + 1)
        math.log1p(abs({n})); math.log(abs({n}) + 1, 2); math.sin({n}); math.tanh({n})
        math.exp(-abs({n})); math.fabs({n}); math.radians({n}); math.atan2({n}, {n})
        math.copysign({n}, {n}); math.pow({n}, 3); {i}; {i}; np.sqrt(abs(float({n})))
        np.abs({n} * 1); np.floor(float({n})); {n} if {b} else {n}; {n} or {n}; {n} and {n}
        RATES.get({s}, 1); RATES[{s}] if {b} else 0; clamp({n}); {n} * ({b} and True)
        np.log(abs({n}) + 1.0); np.round({n} * 1, 1); np.tanh({n} * 1); np.exp(-abs({n} * 1))
    """,
    "s": """
        {s} + {s}; {s}.lower(); {s}.upper(); {s}.title(); {s}.capitalize(); {s}.swapcase()
        {s}.strip(); {s}.lstrip('a É'); {s}.rstrip(); {s}[1:]; {s}[:{k}]; {s}[{i}:-1]; {s}[-3:{i}]
        ({s} + 'é')[0]; ('é' + {s})[-1]; {s}.replace('a', {s}); {s}.replace(' ', ''); {s}.zfill(5)
        {s}.rjust(4, 'é'); {s}.ljust({k}); {s}.split(',')[0]; {s}.split(' ')[-1]
        {s}.removeprefix('a'); ({s} + ' z').split()[-1]; ('y ' + {s}).split()[0]
        {s}.removesuffix('É'); str({a}); {s} or {s}; '-'.join([{s}, {s}])
        '{{}}: {{:.1f}}'.format({s}, {n}); '%s=%5.2f%%' % ({a}, {n}); '%03d' % {i}
        format({n} * 1, '{format}'); format(int({n}), '{int_format}'); format({s}, '^7')
        show({a}, {n}); {s} if {b} else {s}; NAMES.get({n}, 'other'); ('lo', 'hi')[bool({b})]
        max({s}, {s})
    """,
    "b": """
        {n} < {n}; {n} <= {n}; {n} > {k}; {n} >= {n}; {n} == {n}; {n} != {n}; 0 < {n} <= 10
        {s} == {s}; {s} != {s}; {s} < {s}; {s} >= {s}; {s} in {s}; {s} not in ('a', 'B', 12)
        {n} in (1, 2.5, 0, 'a'); {i} in range(3); {s} in SIZES; {b} and {b}; {b} or {b}; not {a}
        pd.isna({a}); pd.notnull({a}); {a} is None; {a} is not None; {a} == None;
        type({a}) is float; type({a}) != str; math.isnan({n})
        math.isinf({n}); np.isnan(float({n})); isinstance({a}, str); isinstance({a}, (int, float))
        {s}.startswith({s}); {s}.endswith(('a', 'É')); {s}.isdigit(); {s}.isalpha(); {s}.isupper()
        {s}.islower(); {s}.isspace(); bool({a}); ({n} > 0) & ({n} < 5); ({n} > 0) | ({i} == 1)
        any(w in {s} for w in ['b', 'É'])
    """,
    "a": """
        {n}; {s}; {b}; {i}; {a} if {b} else {a}; {n} if {b} else None; {s} if {b} else None
        {s} if {b} else np.nan; {i} if {b} else np.nan; {b} if {b} else None; {n} if {b} else pd.NA
        NAMES.get({n}); MIXED.get({i} % 5); {a} or {a}
    """,
}
CONSTANTS = {
    "i": ["0", "1", "2", "-3", "100"],
    "k": ["1", "2", "3", "-2", "7"],
    "n": ["0.1", "2", "-1.5", "0.0", "1e3", "LIMIT"],
    "s": ["'a'", "''", "'É'", "' b '", "'12'"],
    "b": ["True", "False"],
    "a": ["None", "1", "'a'", "2.5"],
    "format": [".2f", ",.0f", "8.3f", "+.1f", ".1%", "09.2f", "*<9.1f", "f", ",", ">12"],
    "int_format": ["d", "05d", ",d", "_", "+d", "<4", ".1f"],
}
PRELUDE = """
import math, numpy as np, pandas as pd
LIMIT = 2.5
SIZES = {'a': 1, 'B': 20, '': 0, 'ÀÉ': -4}
RATES = {'a': 0.5, '12': 3, 'B': -0.0}
NAMES = {0: 'zero', 1.0: 'one', 2.5: 'é', None: 'none'}
MIXED = {0: 1, 1: 2.5, 2: 'x', 3: True}
def clamp(value, low=-1):
    if value < low:
        return low
    for limit in (1, 10.0):
        if value <= limit:
            return value * limit
    return LIMIT
def show(label, value):
    return f'{label!s:>3}|{value}|{float(value):,.2f}'
"""


class _Filler(dict):
    def __init__(self, rng, leaves, depth):
        self.rng, self.leaves, self.depth = rng, leaves, depth

    def __missing__(self, kind):
        if kind not in TEMPLATES:
            return self.rng.choice(CONSTANTS[kind])
        if self.depth > 0 and self.rng.random() < 0.7:
            return expression(self.rng, self.leaves, kind, self.depth)
        leaves = self.leaves[kind] if self.rng.random() < 0.75 else []
        return f"({self.rng.choice(leaves or CONSTANTS[kind])})"


def expression(rng, leaves, kind, depth):
    """Each part is wrapped in `watch`. `leaves` has the ways to read the argument, by kind."""
    template = rng.choice(TEMPLATES[kind].strip().replace("\n", ";").split(";")).strip()
    return f"watch({template.format_map(_Filler(rng, leaves, depth - 1))})"


def leaves_of(dtypes):
    """`dtypes` maps each way to read the argument to its dtype."""
    texts = [name for name, dtype in dtypes.items() if dtype in (*TEXTS, "category")]
    numbers = [name for name in dtypes if name not in texts]
    ints = [name for name in numbers if "int" in dtypes[name].lower()]
    lengths = [f"len({name})" for name in texts]
    return {
        "i": ints or lengths or [f"int({name})" for name in numbers],
        "n": numbers or lengths,
        "s": texts or [f"str({name})" for name in numbers],
        "b": [f"pd.isna({name})" for name in dtypes] + [f"{name} > 0" for name in numbers],
        "a": list(dtypes),
    }


def define(source, watch=None):
    namespace = {"watch": watch, "__name__": "program"}
    body = source if watch else source.replace("watch", "")
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(f"{PRELUDE}\nf = lambda x: {body}", namespace)
    return namespace["f"]


def is_uneventful(source, apply):
    """Whether `apply(function)` neither raises nor warns, and meets no value on which a plan may
    give up: a large number, or a NaN with a sign, since which of two survives is not defined."""
    events = []

    def watch(value):
        if isinstance(value, int | float | np.number):
            is_signed_nan = value != value and math.copysign(1, value) < 0
            events.append(is_signed_nan or (not -(2**53) < value < 2**53 and value == value))
        return value

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            apply(define(source, watch))
        except Exception:
            return False
    return not any(events)


def column(rng, dtype, rows, *, extremes, nulls):
    if dtype in (*TEXTS, "category"):
        pool = WORDS + EXTREME_WORDS * extremes
    elif "float" in dtype.lower():
        pool = FLOATS + [rng.uniform(-50, 50) for _ in range(9)] + EXTREME_FLOATS * extremes
    elif "bool" in dtype:
        pool = [False, True]
    else:
        limits = np.iinfo(dtype.lower())
        pool = [n for n in INTS + EXTREME_INTS * extremes if limits.min <= n <= limits.max]
    if nulls and dtype not in ("int64", "int8", "uint32", "bool"):
        pool = pool + [rng.choice([None, np.nan])] * 3
    pool = rng.sample(pool, rng.randint(1, len(pool)))
    with np.errstate(over="ignore"):
        return pd.Series(rng.choices(pool, k=rows), dtype=dtype)
