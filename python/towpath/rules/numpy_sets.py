"""NumPy's `unique` and `isin`."""

from typing import Any

import numpy as np

from towpath.compat.ndarrays import Array, numbers
from towpath.rules import engine, numpy_sorting
from towpath.rules.engine import Reduction
from towpath.rules.numpy_inputs import require_flags, require_plain, sample_rows
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock

_HASH_BUCKETS = 1024  # Stock's table starts with one for each item, up to this many.


@in_stock()
def unique(
    a: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    equal_nan: bool = True,
) -> Any:
    require_plain(a, "iufmM")
    require_flags(return_index, return_inverse, return_counts, equal_nan)
    flat = a.ravel()
    if return_index or return_inverse:
        codes, rows = engine.factorize(
            numbers(flat), sort=True, keep_nulls=True, wide=return_inverse
        )
        values = engine.take(flat, rows)
        _require_one_choice(flat, values, equal_nan, is_first=return_index)
        results = [values]
        if return_index:
            results.append(rows.copy())
        if return_inverse:
            results.append(codes.values.reshape(a.shape))
        if return_counts:
            results.append(engine.aggregate(codes, Reduction.COUNT))
        return tuple(results)
    found = _few_values(flat, return_counts) or _many_values(flat, return_counts, equal_nan)
    return found if return_counts else found[0]


@in_stock()
def unique_unsorted(a: Array, equal_nan: bool) -> Array:
    """Stock hashes integers and times. Only the order in which they first come decides its own."""
    require_plain(a, "iufmM")
    if a.dtype.kind == "f":
        values: Array = unique(a, equal_nan=equal_nan)
        return values
    flat = a.ravel()
    values = engine.take(flat, engine.first_rows(numbers(flat), keep_nulls=True))
    if np.isnan(values).any():
        decline(Kind.DATA, "NaT among values that are not to be sorted")
    enough = np.resize(values, max(len(values), min(len(flat), _HASH_BUCKETS)))
    return np.unique(enough, equal_nan=equal_nan, sorted=False)


def _require_one_choice(flat: Array, values: Array, equal_nan: bool, *, is_first: bool) -> None:
    """Of several that are equal, stock keeps the first only if it is asked where that is."""
    has_nulls = np.isnan(values[-1])
    if has_nulls and not equal_nan:
        decline(Kind.DATA, "NaNs that each count as a value")
    if is_first or flat.dtype.kind != "f":
        return
    if not values.all():
        numpy_sorting.require_one_zero(flat)
    if has_nulls:
        numpy_sorting.require_one_pattern(flat[np.isnan(flat)])


def _few_values(flat: Array, with_counts: bool) -> tuple[Array, ...] | None:
    """None if sorting them all is quicker than a table of them, or if a NaN has to be sorted."""
    sample = np.sort(flat[sample_rows(len(flat))])
    is_dense = flat.dtype.kind in "iu" and int(sample[-1]) - int(sample[0]) < len(flat) // 4
    is_new = np.append(True, sample[1:] != sample[:-1])
    repeated = np.count_nonzero(is_new[:-1] & ~is_new[1:])
    singles, several = np.count_nonzero(is_new) - repeated, len(sample) // 64
    # One common value, such as zero, says nothing of how many others there are.
    if np.isnan(sample[-1]) or not (is_dense or repeated > several or singles <= several):
        return None
    if with_counts:
        codes, rows = engine.factorize(numbers(flat), sort=True, keep_nulls=True)
        found: tuple[Array, ...] = flat[rows], engine.aggregate(codes, Reduction.COUNT)
    else:
        found = (engine.take(flat, engine.first_rows(numbers(flat), sort=True, keep_nulls=True)),)
    if np.isnan(found[0][-1]):
        return None
    _require_one_choice(flat, found[0], True, is_first=False)
    return found


def _many_values(flat: Array, with_counts: bool, equal_nan: bool) -> tuple[Array, ...]:
    ordered = numpy_sorting.sort(flat)
    count = ordered.searchsorted(ordered[-1]) if np.isnan(ordered[-1]) else len(ordered)
    starts = engine.first_rows(numbers(ordered[:count]), keep_nulls=False)
    if count < len(ordered):
        if not equal_nan and flat.dtype.kind != "f":
            decline(Kind.DATA, "NaNs that each count as a value")
        starts = np.append(starts, count if equal_nan else np.arange(count, len(ordered)))
    values = ordered if len(starts) == len(ordered) else engine.take(ordered, starts)
    return (values, np.diff(starts, append=len(ordered))) if with_counts else (values,)


@in_stock()
def isin(a: Array, b: Array, invert: bool = False) -> Array:
    require_plain(a, "iufmM")
    require_flags(invert)
    members = np.ravel(b) if type(b) is np.ndarray else b
    require_plain(members, "iufmM")
    marks = engine.mark_members(numbers(a.ravel()), numbers(_comparable(members, a.dtype)))
    return (np.logical_not(marks, out=marks) if invert else marks).reshape(a.shape)


def _comparable(members: Array, dtype: np.dtype[Any]) -> Array:
    """Those that a value of `dtype` can equal, in a type whose keys compare with its own."""
    kinds = {dtype.kind, members.dtype.kind}
    if members.dtype != dtype and not kinds <= {"i", "u", "f"}:
        decline(Kind.DTYPE, f"members of dtype {members.dtype} for values of dtype {dtype}")
    if dtype.kind in "fmM":
        kept: Array = members[~np.isnan(members)]
        return kept.astype(np.float64) if len(kinds) > 1 else kept
    if len(kinds) == 1:
        return members
    if dtype.itemsize == 8 and np.result_type(dtype, members).kind == "f":
        decline(Kind.DTYPE, "64-bit integers, which stock would compare as floats")
    if members.dtype.kind == "f":
        members = members[~np.isnan(members)].astype(np.float64)
        members = members[members == np.trunc(members)]
    limits = np.iinfo(dtype)
    kept = members[(members >= limits.min) & (members <= limits.max)]
    return kept.astype(dtype)
