import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "python"))
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
pytest.register_assert_rewrite("comparison", "handovers", "interpreter", "layouts", "work")

from limited import disk  # noqa: E402, F401
from resetting import leave_stock_behind  # noqa: E402, F401


@pytest.fixture(scope="session")
def plain_python(tmp_path_factory):
    """An interpreter with all of this one's packages but towpath."""
    folder = tmp_path_factory.mktemp("plain")
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("platlib", vars={"platbase": folder}))
    for package in Path(sysconfig.get_path("platlib")).iterdir():
        if not package.name.startswith("towpath"):
            (packages / package.name).symlink_to(package)
    return folder / "bin" / "python"
