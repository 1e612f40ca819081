"""Runs NumPy's own tests with every fast path on, and lists those that only stock passes."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    sys.path[0] = str(HERE.parent)
    from pandas_suite.run import Suite, main, root_of

    options = ["-c", HERE / "pytest.ini", "--rootdir", root_of("numpy")]
    options += ["--confcutdir", root_of("numpy"), "--available-memory=1GB"]
    main(Suite("numpy", ".", ["_core", "lib"], options), __doc__)
