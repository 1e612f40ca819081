"""Tests the exchange of data between every pair of libraries: `python -m towpath.conformance`.

`cases` describes what is tested, and a `Driver` how a library spells it. From the two, a `Trial`
writes a few lines of Python and has a worker run them, so a failure's reproduction is what ran.
"""

from towpath.conformance.driver import Driver, Spelling

__all__ = ["Driver", "Spelling"]
