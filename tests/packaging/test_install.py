"""Each way of installing towpath gives a package that works away from the checkout.

The sdist and the Git URL hold the last commit, and the manylinux wheel holds the working tree.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

JOB = """\
import sys, retail, towpath
assert towpath.__file__.startswith(sys.prefix), towpath.__file__
retail.make(".", 400_000)
retail.run(".")
assert sum(entry.fast for entry in towpath.stats().values()) > 0, "no fast path ran"
"""

# The kernels' sources are in the package, and the extra brings their compiler.
KERNELS = """\
from towpath import _engine
assert all(_engine.compile_kernel(name, 80, None) for name in _engine.device_kernels())
"""

LIMITED = "import towpath; data = bytearray(2**27); assert towpath.as_buffer(data).spill()"


def run(*command, cwd):
    """Runs a command as a user would, with no help from the development environment."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "TOWPATH_"))
    }
    own_scripts = Path(sys.prefix, "bin") if sys.prefix != sys.base_prefix else None
    folders = [folder for folder in os.get_exec_path() if Path(folder) != own_scripts]
    environment["PATH"] = os.pathsep.join(folders)
    subprocess.run(command, cwd=cwd, env=environment, check=True)


def install_and_run_job(requirement, folder):
    scripts = folder / "venv" / "bin"
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    run(scripts / "python", "-m", "pip", "install", "--quiet", requirement, cwd=folder)
    for name in ("retail.py", "demo.py"):
        shutil.copy(ROOT / "examples" / name, folder)
    run(scripts / "towpath", "-c", JOB, cwd=folder)
    run(scripts / "towpath", "--memory-limit=64M", "-c", LIMITED, cwd=folder)
    run(scripts / "python", "demo.py", "--rows", "400000", cwd=folder)


@pytest.fixture(scope="module")
def manylinux_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("make", "wheel", f"DIST={folder}", cwd=ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def user(manylinux_wheel, tmp_path_factory):
    """A folder whose environment has the manylinux wheel and mypy, and has run the job."""
    folder = tmp_path_factory.mktemp("user")
    install_and_run_job(manylinux_wheel, folder)
    run("venv/bin/pip", "install", "--quiet", f"mypy=={version('mypy')}", cwd=folder)
    return folder


def test_the_wheel_is_manylinux_and_bundles_no_library(manylinux_wheel):
    assert re.search(rf"-manylinux_2_\d+_{platform.machine()}\.whl$", manylinux_wheel.name)
    with zipfile.ZipFile(manylinux_wheel) as wheel:
        names = wheel.namelist()
        about = f"towpath-{manylinux_wheel.name.split('-')[1]}.dist-info"
        assert "License-Expression: MIT" in wheel.read(f"{about}/METADATA").decode()
        assert wheel.read(f"{about}/licenses/LICENSE") == (ROOT / "LICENSE").read_bytes()
    assert {name.split("/")[0] for name in names} == {"towpath", about}


def test_a_users_program_passes_strict_mypy_and_runs(user):
    shutil.copy(Path(__file__).with_name("typed_use.py"), user)
    run("venv/bin/mypy", "--strict", "typed_use.py", cwd=user)
    run("venv/bin/python", "typed_use.py", cwd=user)


def test_the_stubs_match_the_objects(user):
    run("venv/bin/stubtest", "towpath._engine", "towpath.conformance._reference", cwd=user)


def test_wheel_built_from_the_sdist(tmp_path):
    # A clone shows that the build needs no file that is missing from the repository.
    run("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    # Asked for neither format, `build` makes the sdist and then the wheel from it.
    run(sys.executable, "-m", "build", "--outdir", "dist", "clone", cwd=tmp_path)
    shutil.rmtree(tmp_path / "clone")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    install_and_run_job(f"{wheel}[cuda]", tmp_path)
    run("env", "TOWPATH_CACHE_DIR=kernels", "venv/bin/python", "-c", KERNELS, cwd=tmp_path)


def test_install_from_git(tmp_path):
    install_and_run_job(f"git+{ROOT.as_uri()}", tmp_path)
