"""Where the C headers are."""

from pathlib import Path


def get_include() -> str:
    """Returns the folder to give a C compiler, so that it finds `<towpath/python.h>`."""
    return str(Path(__file__).parent / "include")
