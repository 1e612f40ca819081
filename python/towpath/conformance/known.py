"""The known faults of other libraries, which are shown but fail no run."""

import operator
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from towpath.conformance.results import Cell, Result
from towpath.conformance.rules import RULES

BUILT_IN = Path(__file__).with_name("known_faults.toml")

_BOUND = re.compile(r"\s*(>=|<=|==|>|<)\s*(\d+(?:\.\d+)*)\s*")
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class KnownFault:
    """`versions` is a list of bounds, such as ">=2.1, <3".

    `cases` and `detail` are shell patterns, for a cell's case and for what it reports.
    """

    library: str
    versions: str
    rule: str
    cases: list[str]
    note: str
    detail: str = "*"

    def __post_init__(self) -> None:
        texts = [self.library, self.versions, self.rule, self.note, self.detail]
        if not isinstance(self.cases, list) or not all(
            isinstance(text, str) for text in [*texts, *self.cases]
        ):
            raise ValueError("cases is a list of texts, and the other fields are texts")
        if self.rule not in RULES:
            raise ValueError(f"there is no rule {self.rule!r}")
        if not self.note:
            raise ValueError("the note is empty")
        if not all(_BOUND.fullmatch(bound) for bound in self._bounds()):
            raise ValueError(f"{self.versions!r} is no range of versions, such as '>=2.1, <3'")

    def is_of(self, library: str, version: str) -> bool:
        """A module of a package, such as jax.numpy, has the package's faults."""
        if self.library not in (library, library.partition(".")[0]):
            return False
        release = _numbers(version)
        for comparison, bound in _BOUND.findall(",".join(self._bounds())):
            wanted = _numbers(bound)  # "<=2.1" and "==2.1" take in 2.1.3.
            found = (*release, *[0] * len(wanted))[: len(wanted)]
            if not release or not _COMPARE[comparison](found, wanted):
                return False
        return True

    def covers(self, cell: Cell) -> bool:
        return cell.pair.protocol.startswith(self.rule.partition("/")[0]) and any(
            fnmatchcase(cell.case.name, pattern) for pattern in self.cases
        )

    def explains(self, result: Result) -> bool:
        is_alike = result.rule == self.rule and fnmatchcase(result.detail, self.detail)
        return is_alike and self.covers(result.cell)

    def _bounds(self) -> list[str]:
        return [] if self.versions == "*" else self.versions.split(",")


def _numbers(version: str) -> tuple[int, ...]:
    release = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, release[0].split("."))) if release else ()


def load(paths: Iterable[Path]) -> list[KnownFault]:
    """Raises `ValueError`, naming the file, for one that cannot be used."""
    faults = []
    for path in paths:
        try:
            entries = tomllib.loads(path.read_text(encoding="utf-8"))
            if stray := entries.keys() - {"fault"}:
                raise ValueError(f"expected only [[fault]], not {min(stray)!r}")
            faults += [KnownFault(**entry) for entry in entries.get("fault", [])]
        except (OSError, TypeError, ValueError) as error:
            raise ValueError(f"cannot use the known faults in {path}: {error}") from None
    return faults
