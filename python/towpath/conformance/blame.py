"""Decides which side of a pair breaks a rule, by how each fares with the reference."""

from collections.abc import Iterable
from dataclasses import replace

from towpath.conformance.drivers import REFERENCE
from towpath.conformance.results import Result

# A producer that breaks one of these can bring down any consumer, in any way.
_HARMFUL = ("values", "structure", "request", "version", "lifetime", "once", "crash", "hang")


def blame(result: Result, exports: Iterable[Result], imports: Iterable[Result]) -> Result:
    """`exports` go from the producer to the reference, and `imports` from it to the consumer."""
    _, producer, consumer = result.cell.pair
    if result.culprit and result.culprit != REFERENCE:
        return result
    if REFERENCE in (producer, consumer):
        return replace(result, culprit=consumer if producer == REFERENCE else producer)
    by_producer = [it for it in _witnesses(result, exports) if it.cell.device == result.cell.device]
    if any(witness.rule == result.rule for witness in by_producer):
        return replace(result, culprit=producer)
    if any(witness.rule == result.rule for witness in _witnesses(result, imports)):
        return replace(result, culprit=consumer)
    for witness in by_producer:
        if witness.rule.partition("/")[2] in _HARMFUL:
            return replace(result, culprit=producer, rule=witness.rule)
    # The reference's poison exposes every consumer that lets go too soon, and this one held on.
    return replace(result, culprit=producer if result.rule.endswith("/lifetime") else consumer)


def _witnesses(result: Result, candidates: Iterable[Result]) -> list[Result]:
    """The violations that come of the same data, handled in the same way."""
    case = result.cell.case
    return [
        candidate
        for candidate in candidates
        if candidate.rule
        and ((other := candidate.cell.case).dtype, other.layout) == (case.dtype, case.layout)
        and other.copy in (None, case.copy)
        and other.relay <= case.relay
        and other.exits <= case.exits
        and not (other.quirk or other.refuse or other.step or other.ending)
    ]
