"""The one description of what is tested. Each case runs for every pair that it is meant for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto

from towpath.conformance import samples


class Pairs(Flag):
    FROM_REFERENCE = auto()
    TO_REFERENCE = auto()
    LIBRARIES = auto()
    WITH_REFERENCE = FROM_REFERENCE | TO_REFERENCE
    ALL = WITH_REFERENCE | LIBRARIES


@dataclass(frozen=True)
class Case:
    """One exchange. Its values, its sharing and its memory's life are always checked.

    Attributes:
        copy: The consumer's `copy=`, if it is not None.
        legacy: Whether the reference keeps to DLPack before 1.0.
        quirk: Something unusual that the reference producer does.
        request: Arguments of the reference consumer.
        relay: Whether the producer first imports the data from the reference, which then sees
            when the producer lets go of it.
        onto_device: Whether the consumer is asked for each device that it reports.
        accept: The rule that a refusal breaks, if the ordinary form of the data is accepted.
        refuse: The rule that anything but a refusal breaks.
        errors: The exceptions that count as such a refusal.
        step: One more check, after the exchange.
        ending: How the consumer lets go, if not in its usual way.
        unread: Whether the producer's array is left unread, so that work on it is still queued.
        exits: Whether the interpreter ends while both sides hold the data.
    """

    name: str
    pairs: Pairs = Pairs.ALL
    dtype: str = "float32"
    layout: str = "contiguous"
    copy: bool | None = None
    legacy: bool = False
    quirk: str = ""
    request: str = ""
    relay: bool = False
    onto_device: bool = False
    accept: str = ""
    refuse: str = ""
    errors: str = "Exception"
    step: str = ""
    ending: str = ""
    unread: bool = False
    exits: bool = False


def _data(dtypes: Iterable[str], layouts: Iterable[str]) -> Iterator[Case]:
    """Two libraries exchange each type and each layout. The reference gets every combination."""
    for layout in layouts:
        for dtype in dtypes:
            is_basic = layout == "contiguous" or dtype == "float32"
            pairs = Pairs.ALL if is_basic else Pairs.WITH_REFERENCE
            yield Case(f"{dtype} {layout}", pairs, dtype, layout)


def _quirk(quirk: str, layout: str = "contiguous", **demands: str) -> Case:
    return replace(Case(quirk, Pairs.FROM_REFERENCE, layout=layout, quirk=quirk), **demands)  # type: ignore[arg-type]


def _request(request: str, layout: str = "contiguous", **demands: str) -> Case:
    name = request.replace("'", "") + ("" if layout == "contiguous" else f" {layout}")
    return replace(Case(name, Pairs.TO_REFERENCE, layout=layout, request=request), **demands)  # type: ignore[arg-type]


def _legacy(cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        if pairs := case.pairs & Pairs.WITH_REFERENCE:
            yield replace(case, name=f"legacy {case.name}", pairs=pairs, legacy=True)


_COPIES = [
    Case(f"copy={copy} {layout}", layout=layout, copy=copy)
    for copy in (True, False)
    for layout in ("contiguous", "transposed", "offset", "read-only")
]

_RELAY = Case("relayed", Pairs.LIBRARIES | Pairs.TO_REFERENCE, relay=True)
_REPEAT = Case("repeated", Pairs.WITH_REFERENCE, step="check.references(x, lambda: {take})")
_IGNORE = "check.references(x, lambda: reference.ignore({protocol!r}, {export}))"
_NEVER_CONSUMED = [
    Case("never consumed", Pairs.TO_REFERENCE, step=_IGNORE),
    Case("relayed and never consumed", Pairs.TO_REFERENCE, relay=True, step=_IGNORE),
]
_EXIT = Case("alive at exit", exits=True)


def _dlpack() -> Iterator[Case]:
    layouts = [layout for layout in samples.VIEWS if layout not in ("big-endian", "lazily negated")]
    data = list(_data(samples.TENSOR_VALUES, layouts))
    outward = Pairs.LIBRARIES | Pairs.TO_REFERENCE
    equivalents = [
        _quirk("NULL strides", "matrix", accept="accept"),
        _quirk("NULL deleter", accept="accept"),
        _quirk("NULL data", "empty", accept="accept"),
    ]
    both_versions = [*_COPIES, _RELAY, _REPEAT, *equivalents, _quirk("byte_offset", "offset")]
    yield Case("plainest import", Pairs.FROM_REFERENCE, accept="accept")
    yield Case("plainest export", Pairs.TO_REFERENCE, legacy=True, accept="accept")
    yield from data
    yield Case("float32 big-endian", outward, layout="big-endian")
    yield Case("float32 lazily negated", outward, layout="lazily negated")
    yield from both_versions
    yield from _legacy(case for case in data if Pairs.LIBRARIES in case.pairs)
    yield from _legacy(both_versions)
    yield from _NEVER_CONSUMED
    yield Case("deleted by another thread", Pairs.TO_REFERENCE, ending="y.delete_on_thread()")
    yield _quirk("newer minor version")
    yield _quirk("newer major version", refuse="version")
    yield _quirk("unknown dtype", refuse="values")
    yield _quirk("failing export", refuse="error", errors="BufferError")
    yield _quirk("foreign device", step="check.device(y, x.__dlpack_device__())")
    yield from (_request(f"max_version={version}") for version in [(0, 8), (1, 0), (99, 0)])
    yield from (_request("stream=None"), _request("dl_device=(1, 0)"))
    # A producer from before dl_device raises TypeError. Device type 16 is Qualcomm's Hexagon.
    yield _request("dl_device=(16, 0)", refuse="error", errors="BufferError, TypeError")
    yield Case("device=", Pairs.FROM_REFERENCE, onto_device=True)
    yield _EXIT


def _buffer() -> Iterator[Case]:
    dtypes = [dtype for dtype in samples.TENSOR_VALUES if dtype != "bfloat16"]  # It has no format.
    yield from _data(dtypes, [layout for layout in samples.VIEWS if layout != "lazily negated"])
    yield from (replace(case, pairs=~Pairs.TO_REFERENCE) for case in _COPIES)
    for flags in ("SIMPLE", "ND", "C_CONTIGUOUS", "F_CONTIGUOUS", "ANY_CONTIGUOUS"):
        for layout in ("matrix", "transposed", "stepped"):
            yield _request(f"flags='{flags}'", layout)
    yield from (_request("flags='WRITABLE'", layout) for layout in ("contiguous", "read-only"))
    yield from (_RELAY, _REPEAT, _EXIT)


def _arrow(layouts: list[str], *particular: Case) -> Iterator[Case]:
    yield from _data(samples.ARROW_VALUES, layouts)
    yield _quirk("null_count of -1", "offset nulls", accept="accept")
    yield _quirk("NULL buffers", "empty", accept="accept")
    yield _request("requested_schema='float64'")
    yield from particular
    yield from (_RELAY, _REPEAT, *_NEVER_CONSUMED, _EXIT)


def _on_device(dtypes: Iterable[str], layouts: Iterable[str], *particular: Case) -> Iterator[Case]:
    """The reference writes late, and reads, on streams of its own, so each case needs a wait."""
    yield from (case for case in _data(dtypes, layouts) if Pairs.LIBRARIES in case.pairs)
    yield Case("still being written", Pairs.LIBRARIES | Pairs.TO_REFERENCE, unread=True)
    yield from particular
    yield from (_RELAY, replace(_RELAY, name="relayed unread", unread=True), _EXIT)


_DEVICE_LAYOUTS = ["contiguous", "matrix", "transposed", "stepped", "reversed", "offset", "empty"]

# The case that exits is last, so that the exit also shows any damage from those before it.
CASES = {
    "dlpack": list(_dlpack()),
    "buffer": list(_buffer()),
    "arrow-array": list(
        _arrow(
            [layout for layout in samples.ROWS if layout != "chunked"],
            _quirk("device array"),
            _request("on_device=True"),
        )
    ),
    "arrow-stream": list(
        _arrow(
            list(samples.ROWS),
            _quirk("offset in the parent", "offset nulls"),
            _quirk("no batches", "empty"),
            _quirk("failing stream", refuse="error"),
        )
    ),
    "dlpack-device": list(
        _on_device(
            samples.TENSOR_VALUES,
            _DEVICE_LAYOUTS,
            *(replace(_request(f"stream={stream}"), unread=True) for stream in (None, 1, 2)),
            _request("stream=-1"),
            _REPEAT,
        )
    ),
    "cuda-interface": list(
        _on_device(
            [dtype for dtype in samples.TENSOR_VALUES if dtype != "bfloat16"],
            _DEVICE_LAYOUTS,
            _quirk("no stream"),
        )
    ),
    "arrow-device": list(
        _on_device(
            [dtype for dtype in samples.REAL_DTYPES if dtype != "bool"],
            ["contiguous", "offset", "empty"],
            _quirk("no event"),
            _REPEAT,
        )
    ),
}

TITLES = {
    "dlpack": "DLPack",
    "buffer": "Buffer protocol",
    "arrow-array": "Arrow PyCapsule: arrays",
    "arrow-stream": "Arrow PyCapsule: streams",
    "dlpack-device": "DLPack on a device",
    "cuda-interface": "CUDA array interface",
    "arrow-device": "Arrow PyCapsule: device arrays",
}
