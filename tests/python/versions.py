"""For tests whose reference, stock NumPy, gained something after the oldest supported version."""

import numpy as np
import pytest


def numpy_is_before(version):
    return np.lib.NumpyVersion(np.__version__) < version


def needs_numpy(version, what):
    return pytest.mark.skipif(numpy_is_before(version), reason=f"NumPy {version} brought {what}")


needs_dlpack_1 = needs_numpy("2.1.0", "DLPack 1")
needs_whole_sums = needs_numpy("2.3.0", "reductions that do not go a buffer at a time")
