"""Draws functions of a group or a window from the compiled subset, as source text, and data."""

import math
import random

import numpy as np
import pandas as pd

NAMESPACE = {"np": np, "pd": pd, "math": math, "today": pd.Timestamp("2031-02-03 04:05")}

# In each pattern, a capital letter in braces stands for an expression of that type: a Series of
# numbers, an ndarray, a mask, a number, a truth, a constant, a small integer, times or text.
_PATTERNS = {
    "S": """
        ({S} + {N}); ({S} - {N}); ({N} - {S}); ({S} * {S}); ({S} / {N}); ({S} / {S}); ({C} * {S})
        ({S} ** 2); ({S} // 3); ({S} % 2.5); (-{S}); abs({S}); {S}.abs(); np.abs({S}); {S}.round(1)
        np.sqrt({S}.abs()); np.log1p({S}.abs()); np.sign({S}); {S}.sub({N}); {S}.div({N})
        {S}.shift(); {S}.shift(-{K}); {S}.shift({K}, fill_value=0); {S}.diff(); {S}.diff(-{K})
        {S}.pct_change(); {S}.cumsum(); {S}.cumprod(); {S}.cummax(); {S}.cummin()
        {S}.rank(pct=True); {S}.rank(method="dense", ascending=False); np.round({S}, 1)
        {S}.ffill(); {S}.bfill(limit={K}); {S}.interpolate(); {S}.fillna({N}); {S}.fillna(0)
        {S}.clip(lower={C}); {S}.clip({N}, {N}); {S}.clip(upper={N}); {S}.where({M})
        {S}.where({M}, {N}); {S}.mask({M}, {C}); {S}.replace(0, np.nan); {M}.astype(int)
        {S}.rolling({K}).mean(); {S}.rolling(4, min_periods=1).sum(); {S}.rolling(3).std()
        {S}.rolling(3, center=True).max(); {S}.rolling({K}).median(); {S}.rolling(5, 2).quantile(.3)
        {S}.expanding().mean(); {S}.expanding(2).var(ddof=0); {S}.rolling(2).count()
        {S}.ewm(span={K}).mean(); {S}.ewm(alpha=1 / 14, adjust=False).mean(); {S}.ewm(com=2).std()
        {S}.rolling(3).apply(lambda w: np.abs(w - w.mean()).mean(), raw=True); {M}.cumsum()
        {S}.rolling(3, 1).apply(lambda w: w.max() - w.iloc[0]); {S}.astype(float)
        ({S} if {B} else {S})
    """,
    "A": """
        ({A} - {N}); ({A} * {A}); ({A} / {C}); np.abs({A}); np.maximum({A}, {C}); {A}.cumsum()
        np.where({A} > {C}, {A}, {N}); ({A} ** 2); (-{A})
    """,
    "M": """
        ({S} > {C}); ({S} <= {N}); ({S} == {S}); ({S} != {N}); ({M} & {M}); ({M} | {M}); (~{M})
        {S}.isna(); {S}.notna(); {S}.between(-1, 9); {S}.isin([0, 1, 2]); {S}.gt({C})
    """,
    "N": """
        {S}.sum(); {S}.mean(); {S}.min(); {S}.max(); {S}.std(); {S}.var(ddof=0); {S}.median()
        {S}.quantile(0.9); {S}.quantile(q=0.25); {S}.count(); {S}.size; {S}.nunique(); {S}.prod()
        len({S}); {S}.shape[0]; {S}.iloc[0]; {S}.iloc[-1]; {S}.iloc[1:].sum(); {S}.tail(3).mean()
        {M}.mean(); {M}.sum(); {S}[{M}].sum(); {S}[{M}].mean(); {S}.loc[{M}].max(); {S}.argmax()
        {S}.dropna().size; np.mean({S}); np.std({S}); np.sum({S}); np.max({S}); np.median({S})
        np.ptp({S}); np.percentile({S}, 75); np.average({S}, weights={S}); np.nanmean({S} * 1.0)
        max({S}); min({S}); sum({M}); max({N}, {N}); min({N}, {C}); abs({N}); round({N}, 2)
        float({N}); int({N}); ({N} + {N}); ({N} - {C}); ({N} * {N}); ({N} / {N}); ({N} // 2)
        ({N} ** 2); (-{N}); np.sqrt(abs({N})); math.log1p(abs({N})); ({N} if {B} else {N})
        ({N} if {B} else np.nan); ({N} if {B} else 0); {a}
    """,
    "a": """
        {A}.sum(); {A}.mean(); {A}.std(); {A}.var(ddof=1); {A}.min(); {A}.max(); {A}[0]; {A}[-1]
        {A}[:-1].sum(); len({A}); np.median({A}); np.quantile({A}, 0.4); ({A} > {N}).mean()
        np.diff({A}).sum(); {A}.prod(); sum({A}); np.argmin({A}); np.nansum({A} * 1.0)
        ({a} - {a}); ({a} / {a}); ({a} if {a} > {C} else {C}); np.dot({A}, {A} * 0.5)
    """,
    "B": """
        (len({S}) > {K}); ({N} > {C}); ({N} <= {N}); {M}.any(); {M}.all(); (not {B}); {S}.any()
        ({B} and {B}); ({B} or {B}); pd.isna({N}); {S}.empty; any({M})
    """,
    "C": "0; 1; 2; -3; 0.5; 2.5; -1.0; 100",
    "K": "1; 2; 3",
}
_OF_FRAMES = {
    "S": """{T}.diff().dt.days; {T}.dt.month; ({T} - {T}.min()).dt.total_seconds(); {X}.str.len()
        (({T} - {T}.shift()) / pd.Timedelta(hours=1))""",
    "M": """({X} == "b"); {X}.isin(["a", "c"]); {X}.str.startswith("a", na=True)
        ({T} > "2030-03-01")
        ({T} == {T}.max()); {X}.isna(); (g.c == "a"); ({T} >= today - pd.Timedelta(days=300))""",
    "N": """g.loc[{M}, "a"].sum(); g[{M}].b.mean(); len(g[{M}]); g.shape[0]; {X}.nunique()
        (today - {T}.max()).days; ({T}.max() - {T}.min()).total_seconds(); {T}.diff().mean().days
        {T}.min().year; {T}.count(); g.head(2)["a"].max(); g.loc[g.b.idxmax(), "a"]
        (({T}.iloc[-1] - {T}.median()) / np.timedelta64(1, "D")); g.c.nunique()""",
    "T": 'g.t; g["t"]; {T}.shift(); {T}.ffill()',
    "X": 'g.s; g["s"]; {X}.bfill()',
}
_LEAVES = {
    "series": {"S": "x", "A": "x.values", "N": "x.mean(); len(x); x.sum(); x.max()"},
    "frame": {
        "S": 'g.a; g["b"]',
        "A": "g.a.values",
        "N": "g.a.mean(); len(g)",
        "T": "g.t",
        "X": "g.s",
    },
    "array": {"A": "x", "N": "x.mean(); x[-1]; x.sum()"},
}


def _choices(text):
    return [one.strip() for line in text.splitlines() for one in line.split(";") if one.strip()]


class Writer:
    """`argument` is "series" or "array", which is named x, or "frame", which is named g."""

    def __init__(self, seed, argument):
        self.random, self.argument = random.Random(seed), argument

    def expression(self, kind, depth):
        leaves = _LEAVES[self.argument]
        if self.argument == "array" and kind == "N" and depth > 0:
            kind = "a"
        patterns = _PATTERNS.get(kind, "")
        if self.argument == "frame" and (not patterns or self.random.random() < 0.4):
            patterns = _OF_FRAMES.get(kind, patterns)
        choices = _choices(leaves[kind] if depth <= 0 and kind in leaves else patterns)
        if depth <= 0:  # Without a leaf, it must lead to types that have one.
            choices = [one for one in choices if f"{{{kind}}}" not in one]
        pattern = self.random.choice(choices)
        parts = pattern.replace("}", "{").split("{")
        parts[1::2] = [
            self.expression(one, depth - self.random.choice([1, 1, 2])) for one in parts[1::2]
        ]
        return "".join(parts)

    def function(self, *kinds):
        """Of several kinds, it gives a Series."""
        bodies = [self.expression(kind, self.random.choice([1, 2, 2, 3])) for kind in kinds]
        fields = ", ".join(f'"f{i}": {body}' for i, body in enumerate(bodies))
        body = bodies[0] if len(kinds) == 1 else f"pd.Series({{{fields}}})"
        return f"lambda {'g' if self.argument == 'frame' else 'x'}: {body}"


def awkward_frame(seed):
    """Groups of one row, of only nulls, and of more than a pairwise leaf, and rows in none."""
    rng = np.random.default_rng(seed)
    sizes = [int(rng.choice([1, 4])), 2, 3, 9, int(rng.choice([5, 17, 140, 300]))]
    keys = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = len(keys)

    def scatter(values, specials, share):
        chosen = rng.random(rows) < share
        return np.where(chosen, rng.choice(np.array(specials, values.dtype), rows), values)

    floats = rng.normal(size=rows) * 10.0 ** rng.integers(-1, 3, rows)
    integers = rng.integers(-3, 12, rows)
    times = np.datetime64("2030-01-01", "us") + rng.integers(0, 10**13, rows).astype("m8[us]")
    texts = rng.choice(np.array(["a", "ab", "b", "c"], object), rows)
    if rng.random() < 0.6:
        is_null = (rng.random(rows) < 0.15) | (keys == rng.integers(8))
        floats[is_null], times[is_null], texts[is_null] = np.nan, "NaT", None
    if rng.random() < 0.2:
        floats = scatter(floats, rng.choice([0.0, -0.0, np.inf, -np.inf, 1e308], 2), 0.1)
        integers = scatter(integers, [-(2**63), 2**63 - 1, 2**53 + 1], 0.05)
    if rng.random() < 0.3:
        keys = np.where(keys == 1, np.nan, keys)
    frame = pd.DataFrame({"k": keys, "a": floats, "b": integers, "t": times, "s": texts})
    frame = frame.astype({"s": "str"}).assign(c=lambda df: df.s.astype("category"))
    if rng.random() < 0.3:
        frame.index = rng.permutation(rows) * 3
    return frame
