"""The launcher, mostly by comparing it with `python` on the same command line."""

import os
import py_compile
import signal
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pytest

import towpath

LAUNCHER = [sys.executable, "-m", "towpath"]
COMMAND = [str(Path(sysconfig.get_path("scripts"), "towpath"))]

DESCRIBE = """\
"A docstring."
import re, sys
print(sys.argv, sys.path, vars(sys.modules["__main__"]) is globals())
for name, value in list(globals().items()):
    print(name, re.sub("0x[0-9a-f]+", "", repr(value)))
print(getattr(__loader__, "path", None), sys._getframe().f_code.co_filename)
"""

# Each way to name the program that the `program` fixture writes.
TARGETS = {
    "script": ["app/main.py"],
    "unnormalised": ["./app/../app/main.py"],
    "after dashes": ["--", "app/main.py"],
    "symlink": ["link.py"],
    "compiled": ["compiled.pyc"],
    "compiled without suffix": ["compiled"],
    "folder": ["app"],
    "folder with slash": ["app/"],
    "current folder": ["."],
    "zip": ["app.zip"],
    "module": ["-m", "app.main"],
    "attached module": ["-mapp.main"],
    "package": ["-m", "app"],
    "command": ["-c", "{source}"],
    "attached command": ["-c{source}"],
    "stdin": ["-"],
}
MAIN_TARGETS = ["script", "module", "command"]


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str | None


def run(command, *, stdin="", stderr=subprocess.PIPE, **variables):
    done = subprocess.run(
        command,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | variables,
        text=True,
        timeout=120,
        # A shell makes its background jobs ignore SIGINT, and Python would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def run_both(words, *, launcher=LAUNCHER, **options):
    """Asserts that the launcher and `python` have the same outcome, and returns it."""
    expected = run([sys.executable, *words], **options)
    assert run([*launcher, *words], **options) == expected
    return expected


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def program(source, target="script"):
    """Writes `source` in every form, and returns the words that run it as `target`."""
    Path("app").mkdir()
    for name in ("app/main.py", "app/__main__.py", "__main__.py"):
        Path(name).write_text(source)
    Path("link.py").symlink_to("app/main.py")
    with zipfile.ZipFile("app.zip", "w") as archive:
        archive.writestr("__main__.py", source)
    if target.startswith("compiled"):
        py_compile.compile("app/main.py", TARGETS[target][0], doraise=True)
    return [word.format(source=source) for word in TARGETS[target]]


@pytest.mark.parametrize("launcher", [LAUNCHER, COMMAND], ids=["module", "command"])
@pytest.mark.parametrize("target", TARGETS)
def test_program_sees_the_same_arguments_path_and_main(target, launcher):
    words = [*program(DESCRIBE, target), "--threads", "x", "--help", "-m", "", "--", "a b"]
    assert run_both(words, launcher=launcher, stdin=DESCRIBE).status == 0


@pytest.mark.parametrize("target", [*MAIN_TARGETS, "folder", "zip", "stdin"])
def test_safe_path(target):
    run_both(program(DESCRIBE, target), stdin=DESCRIBE, PYTHONSAFEPATH="1")


def test_interpreter_options_apply():
    words = program(DESCRIBE + "assert False")
    python = [sys.executable, "-P", "-O"]
    assert run([*python, "-m", "towpath", *words]) == run([*python, *words])


@pytest.mark.parametrize("target", TARGETS)
def test_traceback(target):
    source = "def fail():\n    raise KeyError('lost')\nprint('before')\nfail()\n"
    assert "KeyError" in run_both(program(source, target), stdin=source).stderr


ENDINGS = {
    "exit": ("sys.exit()", 0),
    "exit with number": ("sys.exit(7)", 7),
    "exit with large number": ("sys.exit(259)", 3),
    "exit with text": ("sys.exit('no luck')", 1),
    "exit with tuple": ("raise SystemExit(1, 2)", 1),
    "value error": ("raise ValueError('the program, not an option')", 1),
    "os error": ("open('absent')", 1),
    "import error": ("import absent", 1),
    "chained": ("try: 1 / 0\nexcept Exception as error: raise KeyError from error", 1),
    "group": ("raise ExceptionGroup('both', [KeyError(), OSError()])", 1),
    "base exception": ("raise GeneratorExit", 1),
    "syntax error": ("def broken(:", 1),
    "indentation error": ("if True:\npass", 1),
    "warning": ("import warnings; warnings.warn('careful', DeprecationWarning)", 0),
    "closed stdout": ("sys.stdout.close()", 0),
    "interrupt": ("import signal; signal.raise_signal(signal.SIGINT)", -signal.SIGINT),
    "hook": (
        "import traceback\n"
        "def hook(kind, value, frames):\n"
        "    print(sys.excepthook is hook, frames is value.__traceback__ is sys.last_traceback)\n"
        "    traceback.print_tb(frames)\n"
        "sys.excepthook = hook; 1 / 0",
        1,
    ),
    "hook that fails": ("sys.excepthook = lambda *_: [][0]; 1 / 0", 1),
    "hook that exits": ("sys.excepthook = lambda *_: sys.exit(9); 1 / 0", 9),
}


@pytest.mark.parametrize("target", MAIN_TARGETS)
@pytest.mark.parametrize("ending", ENDINGS)
def test_ending(ending, target):
    source, status = ENDINGS[ending]
    words = program(
        f"import atexit, sys\natexit.register(sys.stderr.write, 'end')\n{source}\n", target
    )
    assert run_both(words).status == status


@pytest.mark.parametrize("ending", ["exit with number", "chained", "interrupt"])
def test_ending_under_the_command(ending):
    source, status = ENDINGS[ending]
    assert run_both(program(f"import sys\n{source}\n"), launcher=COMMAND).status == status


def test_output_precedes_the_traceback_in_one_log():
    outcome = run_both(program("print('first'); 1 / 0"), stderr=subprocess.STDOUT)
    assert outcome.stdout.startswith("first")


@pytest.mark.parametrize(
    "words",
    [["absent.py"], ["-m", "absent"], ["-m", "absent.child"], ["-m", "empty"], ["empty"]],
    ids=" ".join,
)
def test_missing_program(words):
    Path("empty").mkdir()
    assert run_both(words).status != 0


@pytest.mark.parametrize("kept_bytes", [2, 20])
def test_damaged_pyc(kept_bytes):
    words = program("print('unreached')", "compiled")
    compiled = Path(words[0])
    compiled.write_bytes(compiled.read_bytes()[:kept_bytes].ljust(8))
    assert run_both(words).status == 1


@pytest.mark.parametrize(
    "content",
    [
        "print(ascii('é'))".encode(),
        "print(ascii('é'))".encode("utf-8-sig"),
        "# coding: latin-1\nprint(ascii('é'))\n1 / 0  # é\n".encode("latin-1"),
        b"print(ascii('''a\r\nb'''))\r\n",
        b"",
    ],
    ids=["utf-8", "byte order mark", "latin-1", "crlf", "empty"],
)
def test_source_encoding(content):
    Path("script.py").write_bytes(content)
    run_both(["script.py"])


def test_undecodable_source_is_a_syntax_error():
    Path("script.py").write_bytes("print('é')".encode("latin-1"))
    outcome = run([*LAUNCHER, "script.py"])
    assert outcome.status == 1
    assert outcome.stderr.splitlines()[-1].startswith("SyntaxError")


def test_stdin_is_left_for_the_program():
    assert run_both(program("print(input())"), stdin="typed\n").stdout == "typed\n"


@pytest.mark.parametrize("target", MAIN_TARGETS)
def test_main_outlives_the_program(target):
    source = """\
import atexit, pickle
class Point:
    def __del__(self): print("finalised")
point = Point()
atexit.register(lambda: print(type(pickle.loads(pickle.dumps(point)))))
"""
    assert "__main__.Point" in run_both(program(source, target)).stdout


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
@pytest.mark.parametrize("target", ["script", "module"])
def test_multiprocessing_finds_main(target, method):
    source = f"""\
import multiprocessing
def square(number): return number * number, __name__
if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.map(square, [3]))
"""
    assert run_both(program(source, target)).stdout == "[(9, '__mp_main__')]\n"


def test_towpath_is_installed_before_pandas_is_imported():
    source = (
        "import sys, towpath; print(towpath.is_installed(), {'numpy', 'pandas'} & {*sys.modules})"
    )
    assert run([*LAUNCHER, "-c", source]) == (0, "True set()\n", "")


@pytest.mark.parametrize("option", [["--threads", "3"], ["--threads=3"]], ids=" ".join)
def test_threads_reach_child_processes(option):
    source = "import os; os.system('echo $TOWPATH_THREADS')"
    assert run([*LAUNCHER, *option, "-c", source], TOWPATH_THREADS="5") == (0, "3\n", "")


@pytest.mark.parametrize(
    ("words", "variables", "mention"),
    [
        ([], {}, "expected a script"),
        (["--fast", "script.py"], {}, "--fast"),
        (["-u", "script.py"], {}, "-u"),
        (["-m"], {}, "-m"),
        (["-c"], {}, "-c"),
        (["--threads"], {}, "--threads"),
        (["--threads", "0", "-c", "pass"], {}, "'0'"),
        (["--threads=many", "-c", "pass"], {}, "'many'"),
        (["-c", "pass"], {"TOWPATH_THREADS": "many"}, "many"),
        (["-c", "pass"], {"TOWPATH_MIN_ROWS": "few"}, "few"),
    ],
)
def test_bad_usage_gets_one_line(words, variables, mention):
    outcome = run([*LAUNCHER, *words], **variables)
    assert (outcome.status, outcome.stdout) == (2, "")
    (line,) = outcome.stderr.splitlines()
    assert line.startswith("towpath: ")
    assert mention in line


def test_help():
    outcome = run([*LAUNCHER, "--help"])
    assert outcome.status == 0
    assert outcome.stdout.startswith("usage: towpath")


def test_version():
    outcome = run([*COMMAND, "--version", "--threads=3"], TOWPATH_ISA="baseline")
    first, *others = outcome.stdout.splitlines()
    assert (outcome.status, first, outcome.stderr) == (0, f"towpath {towpath.__version__}", "")
    facts = dict(line.split(": ", 1) for line in others)
    assert (facts["pandas"], facts["numpy"]) == (version("pandas"), version("numpy"))
    assert (facts["threads"], facts["instruction set"].split()[0]) == ("3", "baseline")
    assert facts["device"].startswith("cpu")


def test_version_names_a_hook_that_stood_down():
    source = (
        "import pandas.core.sorting as sorting, towpath.launcher;"
        "exec('def nargsort(changed): ...', vars(sorting)); towpath.launcher.main()"
    )
    outcome = run([sys.executable, "-c", source, "--version"])
    assert "stood down: pandas.core.sorting:nargsort" in outcome.stdout.splitlines()


def test_version_survives_a_broken_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("raise OSError('broken')")
    outcome = run([*LAUNCHER, "--version"], PYTHONPATH=str(tmp_path))
    assert (outcome.status, "fails to import (OSError('broken'))" in outcome.stdout) == (0, True)
    assert "stood down: every hook beneath pandas" in outcome.stdout
