"""The conformance suite's command: its statuses, its outputs, and the processes that it starts."""

import os
import pty
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path

import pytest

from conformance_runs import COMMAND, plant, run_suite
from towpath.conformance import Driver, Spelling, known
from towpath.conformance.cases import CASES
from towpath.conformance.rules import RULES
from versions import needs_dlpack_1

pytestmark = needs_dlpack_1

DOCS = (Path(__file__).parents[2] / "docs" / "conformance.md").read_text()


def test_towpath_has_no_violation_beside_numpy_and_pyarrow(tmp_path):
    run = run_suite(tmp_path, "towpath", "NumPy", "pyarrow")
    assert run.status == 0, run.output
    assert "towpath" not in {cell["violation"]["culprit"] for cell in run.violations}
    for protocol, peer in [("dlpack", "numpy"), ("buffer", "numpy"), ("arrow-array", "pyarrow")]:
        assert run.cell("towpath", peer, "int64 contiguous", protocol)["outcome"] == "shared"
    assert run.cell("pyarrow", "towpath", "list contiguous", "arrow-stream")["outcome"] == "shared"


def test_a_library_alone_is_tested_without_numpy(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ModuleNotFoundError('absent', name='numpy')")
    (tmp_path / "x.py").write_text("from towpath import asarray, float32, from_dlpack")
    run = run_suite(tmp_path, "x")
    assert run.status == 0, run.output
    assert run.cell("x", "reference", "float32 reversed")["outcome"] == "shared"
    assert run.cell("reference", "x", "int8 transposed")["outcome"] == "shared"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no_such_library"], "unknown library 'no_such_library'"),
        (["json.nothing"], "unknown library 'json.nothing'"),
        (["os"], "os has no asarray or from_dlpack"),
        (["a;b"], "'a;b' is not the name of a module"),
        (["reference"], "the suite's own"),
        (["--timeout", "nan"], "expected a positive number"),
        (["--jobs", "0"], "expected a positive number"),
        (["--html", "missing/page.html"], "cannot write 'missing/page.html'"),
        (["--known", "missing.toml"], "missing.toml"),
    ],
)
def test_misuse_exits_with_2(tmp_path, arguments, message):
    run = run_suite(tmp_path, *arguments)
    assert (run.status, run.report) == (2, None)
    assert message in run.errors


def test_a_library_that_cannot_be_imported_is_reported(tmp_path):
    (tmp_path / "aborts.py").write_text("import os; os.abort()")
    (tmp_path / "raises.py").write_text("import a_dependency_that_is_missing")
    (tmp_path / "sleeps.py").write_text("import time; time.sleep(3600)")
    run = run_suite(tmp_path, "aborts", "raises", "sleeps", "--timeout", "0.3")
    statuses = [library["status"] for library in run.report["libraries"]]
    assert (run.status, statuses) == (1, ["crashed", "failed", "hung", "loaded"])
    assert "raises failed on import: ModuleNotFoundError" in run.output


def test_a_library_with_threads_is_not_forked_and_others_still_run(tmp_path):
    threaded = """
import threading
threading.Thread(target=time.sleep, args=[3600], daemon=True).start()
os.register_at_fork(after_in_child=os.abort)
"""
    plant(tmp_path, "threaded", "import crashes", more=threaded)
    (tmp_path / "aborts.py").write_text("import os; os.abort()")
    run = run_suite(tmp_path, "aborts", "threaded")
    assert [cell["case"] for cell in run.violations] == ["float16 0-d"]
    assert run.cell("threaded", "threaded", "float32 stepped")["outcome"] == "shared"


def test_a_bad_driver_says_what_is_wrong():
    with pytest.raises(ValueError, match=r"may hold only \{x\}"):
        Spelling(read="{y}.tolist()")
    with pytest.raises(ValueError, match="not 'arrow'"):
        Driver("", {"arrow": Spelling()})


# ---- Known faults

FAULT = """
[[fault]]
library = "faulty"
versions = "{versions}"
rule = "dlpack/values"
cases = ["*{dtype} *"]
note = "The {dtype} one."
"""


def test_a_known_fault_is_shown_but_passes_and_a_fixed_one_is_reported(tmp_path):
    plant(tmp_path, "faulty", "import is wrong")
    faults = [FAULT.format(versions=">=1.2, <2", dtype=dtype) for dtype in ("int8", "int16")]
    faults.insert(0, FAULT.format(versions="<1.2", dtype=""))
    (tmp_path / "known.toml").write_text("".join(faults))
    run = run_suite(tmp_path, "faulty", "--known", "known.toml")
    assert run.status == 0
    assert {cell["violation"]["known"] for cell in run.violations} == {"The int8 one."}
    assert [fault["note"] for fault in run.report["fixed"]] == ["The int16 one."]
    assert re.search(r"wrong\* .*Known: faulty .*Fixed: faulty", run.output, re.S)


@pytest.mark.parametrize(
    ("versions", "version", "applies"),
    [
        (">=2.10", "2.9.1", False),
        (">=2.10", "2.13.0+cpu", True),
        (">=2.10, <3", "3.0.0rc1", False),
        ("==2.1", "2.1.3", True),
        (">2.1.0", "2.1", False),
        (">=1", "", False),
        ("*", "", True),
    ],
)
def test_a_range_of_versions(versions, version, applies):
    fault = known.KnownFault("lib", versions, "dlpack/leak", ["*"], "A note.")
    assert fault.is_of("lib.numpy", version) == applies
    assert not fault.is_of("other", version)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">=1", "latest", "no range of versions"),
        ("dlpack/values", "dlpack/nothing", "no rule"),
        ('["*int8 *"]', '"*"', "list of texts"),
        ("[[fault]]", "[[faults]]", "expected only"),
        ("note", "remark", "remark"),
    ],
)
def test_a_bad_file_of_faults_is_refused(tmp_path, old, new, message):
    path = tmp_path / "known.toml"
    path.write_text(FAULT.format(versions=">=1", dtype="int8").replace(old, new))
    with pytest.raises(ValueError, match=f"known.toml: .*{message}"):
        known.load([path])


def test_no_fault_of_towpath_is_excused():
    assert "towpath" not in {fault.library for fault in known.load([known.BUILT_IN])}


# ---- Output


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("output")


@pytest.fixture(scope="module")
def rude(folder):
    plant(folder, "rude", "import refuses everything", more="__version__ = '<img src=x>'")
    return run_suite(folder, "rude", "--html", "page.html")


def test_a_library_may_not_refuse_the_plainest_import(rude):
    found = [(cell["case"], cell["violation"]["rule"]) for cell in rude.violations]
    assert found == [("plainest import", "dlpack/accept")]


def test_what_a_library_says_stays_text(rude, folder):
    page = Page((folder / "page.html").read_text())
    assert not page.tags & {"script", "img", "link"}
    assert "rude <img src=x>" in page.text
    assert "BufferError: <script>" in page.text
    assert page.links
    assert set(page.links) <= page.ids
    assert r"<script>\x1b[31m" in rude.output
    assert "\x1b" not in rude.output
    assert rude.errors == ""


def test_the_json_is_the_same_in_every_run_and_as_documented(rude, folder):
    again = subprocess.run([*COMMAND, "rude", "--json", "-"], cwd=folder, capture_output=True)
    assert again.stdout == (folder / "report.json").read_bytes()
    report = rude.report
    cell = next(cell for cell in report["cells"] if cell["violation"])
    for key in [*report, *report["libraries"][0], *cell, *cell["violation"]]:
        assert f"`{key}`" in DOCS


def on_a_terminal(folder, name, **environment):
    master, slave = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    process = subprocess.Popen(
        [*COMMAND, name],
        cwd=folder,
        stdout=slave,
        stderr=slave,
        env=inherited | {"TERM": "xterm"} | environment,
    )
    os.close(slave)
    output = b""
    with process, suppress(OSError):  # That is how a terminal ends.
        while chunk := os.read(master, 65536):
            output += chunk
    os.close(master)
    return output.decode()


def test_a_terminal_gets_a_bar_and_colour(rude, folder):
    coloured = on_a_terminal(folder, "rude")
    assert "\x1b[32mshared" in coloured
    assert re.search(r"\[#{40}\] (\d+)/\1 cells", coloured)
    (folder / "raises.py").write_text("1 / 0")
    plain = on_a_terminal(folder, "raises", NO_COLOR="1")
    assert "Not tested: raises." in plain
    assert "\x1b" not in plain


def test_every_rule_is_documented_and_every_case_has_its_own_name():
    for rule in RULES:
        assert f"`{rule.partition('/')[2]}`" in DOCS
    for cases in CASES.values():
        assert len({case.name for case in cases}) == len(cases)


# ---- Processes


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_run(tmp_path, sent, status):
    stuck = """
def from_dlpack(x, **_):
    with open("pids.new", "w") as file:
        print(os.getpid(), os.getppid(), os.getpgid(0), os.getsid(0), file=file)
    os.rename("pids.new", "pids")
    time.sleep(3600)
"""
    plant(tmp_path, "stuck", more=stuck)
    with subprocess.Popen(
        [*COMMAND, "stuck", "--timeout", "600"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert wait_until((tmp_path / "pids").exists)
        pids = (tmp_path / "pids").read_text().split()
        assert all(map(is_running, pids))
        process.send_signal(sent)
        assert (process.wait(), process.stderr.read()) == (status, b"")
    assert wait_until(lambda: not any(map(is_running, pids)))


# ---- The pytest plugin


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


CHOSEN = "dlpack and (int8-contiguous or int32-transposed) and not (legacy or uint)"


def test_the_plugin_adds_tests_by_an_option(tmp_path):
    plant(tmp_path, "faulty", "import is wrong")
    plugin = ["-p", "towpath.conformance.plugin"]
    done = run_pytest(tmp_path, *plugin, "--towpath-conformance=faulty", "-k", CHOSEN)
    assert "FAILED towpath-conformance::dlpack-reference-faulty-int8-contiguous" in done.stdout
    assert "faulty breaks dlpack/values" in done.stdout
    assert "2 failed, 2 passed, 1 skipped" in done.stdout
    assert run_pytest(tmp_path, *plugin, "--towpath-conformance=nothing").returncode == 4


def test_the_documented_import_makes_tests_that_excuse_a_peer(tmp_path):
    (source,) = re.findall(r"^```python\n([^`]*conformance_tests[^`]*)```$", DOCS, re.M)
    plant(tmp_path, "mylib")
    plant(tmp_path, "faulty", "import is wrong")
    (tmp_path / "test_exchange.py").write_text(source.replace('"numpy"', '"faulty"'))
    done = run_pytest(tmp_path, "-k", CHOSEN)
    assert done.returncode == 0, done.stdout
    assert re.search("5 passed, 1 skipped, .* 1 xfailed", done.stdout)


def test_the_plugin_is_inert_until_it_is_asked(tmp_path):
    (tmp_path / "test_modules.py").write_text(
        "import sys\n"
        "def test():\n"
        "    assert 'towpath.conformance.plugin' in sys.modules\n"
        "    assert not {'numpy', 'pandas', 'towpath.conformance.suite'} & set(sys.modules)\n"
    )
    assert "1 passed in" in run_pytest(tmp_path, "-p", "towpath.conformance.plugin").stdout
