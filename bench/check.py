"""Checks that the engines agree: towpath with stock exactly, the others within a tolerance."""

import math
from collections.abc import Iterator

from bench.measure import Measurement, Results

# The engines add floats in different orders.
TOLERANCE = 1e-9


def disagreements(results: Results) -> Iterator[str]:
    """Describes each answer that differs from stock's, or from the first engine's without stock."""
    reference = "stock" if "stock" in results else next(iter(results))
    for engine, measurements in results.items():
        for question, found in measurements.items():
            if difference := _difference(found, results[reference][question]):
                yield f"{question}: {engine} differs from {reference} in {difference}"


def _difference(found: Measurement, expected: Measurement) -> str | None:
    if found.shape != expected.shape:
        return f"shape: {found.shape} against {expected.shape}"
    if not _are_close(found.checksums, expected.checksums):
        return f"checksums: {found.checksums} against {expected.checksums}"
    if found.digest and expected.digest and found.digest != expected.digest:
        return "the exact values, dtypes, order or index"
    return None


def _are_close(found: list[float], expected: list[float]) -> bool:
    return len(found) == len(expected) and all(
        math.isclose(a, b, rel_tol=TOLERANCE) for a, b in zip(found, expected, strict=True)
    )
