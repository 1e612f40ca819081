"""The pytest plugin. Every pytest beside towpath loads it, so it does nothing until it is asked."""

from collections.abc import Callable, Iterable
from os import PathLike

import pytest

_OPTION = "towpath_conformance"
_HELP = "add the data exchange tests of the first library, against the reference and the others"


def conformance_tests(
    library: str, *peers: str, known: Iterable[str | PathLike[str]] = (), timeout: float = 0
) -> Callable[..., None]:
    """A test for each of `library`'s cells. Give the result a name that pytest collects.

    `known` are more files of known faults, and `timeout` the seconds after which a step has hung.
    """
    from towpath.conformance import pytest_items

    checks = pytest_items.plan([library, *peers], known, timeout)

    @pytest.mark.parametrize("cell", checks.values(), ids=list(checks))
    def test(cell: Callable[[], None]) -> None:
        cell()

    return test


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("towpath").addoption(
        "--towpath-conformance", metavar="LIBRARY[,PEER...]", help=_HELP
    )
    parser.addini(_OPTION, _HELP, type="args")
    parser.addini(f"{_OPTION}_known", "files of known faults", type="paths")


@pytest.hookimpl(tryfirst=True)  # Before -k and -m choose among the items.
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    option = config.getoption(_OPTION)
    if names := option.split(",") if option else config.getini(_OPTION):
        from towpath.conformance import pytest_items

        items += pytest_items.collect(session, names, config.getini(f"{_OPTION}_known"))
