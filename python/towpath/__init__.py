"""Runs unchanged pandas programs faster, with the same results to the bit.

Importing towpath changes nothing. Call `install()`, or start the program by `python -m towpath`.
"""

from towpath._engine import VERSION
from towpath.rules.tally import CallStats, stats
from towpath.switch import disabled, install, is_installed, uninstall

__version__ = VERSION
__all__ = ["CallStats", "disabled", "install", "is_installed", "stats", "uninstall"]
