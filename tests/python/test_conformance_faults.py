"""The suite finds each kind of fault in a small library, and blames the right side for it."""

import textwrap
from contextlib import suppress

import pytest

from conformance_runs import plant, reproduces, run_suite, verdict
from towpath.conformance.host import Lost
from towpath.conformance.patience import Patience
from versions import needs_dlpack_1

pytestmark = needs_dlpack_1

IMPORT_FAULTS = {
    "import is wrong": ("int8 contiguous", "wrong", "dlpack/values"),
    "import leaks": ("int16 contiguous", "leaked", "dlpack/leak"),
    "import hoards": ("repeated", "leaked", "dlpack/leak"),
    "import frees early": ("int32 contiguous", "wrong", "dlpack/lifetime"),
    "import frees twice": ("uint32 0-d", "wrong", "dlpack/once"),
    "import crashes": ("float16 0-d", "crashed", "dlpack/crash"),
    "import hangs": ("complex64 0-d", "hung", "dlpack/hang"),
    "import dooms the exit": ("complex128 0-d", "crashed", "dlpack/crash"),
    "import stalls the exit": ("uint64 0-d", "hung", "dlpack/hang"),
    "import ignores copy": ("copy=True contiguous", "wrong", "dlpack/copy"),
}
EXPORT_FAULTS = {
    "export drops strides": ("uint8 stepped", "wrong", "dlpack/values"),
    "export crashes": ("uint16 0-d", "crashed", "dlpack/crash"),
    "export leaks": ("repeated", "leaked", "dlpack/leak"),
    "export ignores copy": ("copy=True contiguous", "wrong", "dlpack/copy"),
    "export hides its copy": ("int64 contiguous", "wrong", "dlpack/copied-flag"),
    "export is always versioned": ("plainest export", "wrong", "dlpack/version"),
    "export mistakes the error": ("dl_device=(16, 0)", "wrong", "dlpack/error"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planted")


@pytest.fixture(scope="module")
def importer(folder):
    careless = "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)"
    plant(folder, "importer", *IMPORT_FAULTS, more=careless)
    return run_suite(folder, "importer", "--timeout", "4")


@pytest.fixture(scope="module")
def exporter(folder):
    plant(folder, "exporter", *EXPORT_FAULTS)
    return run_suite(folder, "exporter", "towpath")


def test_the_library_without_faults_passes(folder):
    plant(folder, "sound")
    run = run_suite(folder, "sound", "numpy")
    assert (run.status, run.violations) == (0, [])
    for pair in [("sound", "numpy"), ("numpy", "sound"), ("reference", "sound")]:
        assert run.cell(*pair, "float32 stepped")["outcome"] == "shared"
        assert run.cell(*pair, "copy=True contiguous")["outcome"] == "copied"
    assert run.cell("reference", "sound", "bfloat16 contiguous")["outcome"] == "refused"
    assert run.cell("sound", "reference", "float32 transposed")["outcome"] == "skipped"


@pytest.mark.parametrize("fault", IMPORT_FAULTS)
def test_a_fault_of_the_import_is_found(importer, folder, fault):
    case, outcome, rule = IMPORT_FAULTS[fault]
    cell = importer.cell("reference", "importer", case)
    assert verdict(cell) == (outcome, rule, "importer")
    assert reproduces(cell, folder)


@pytest.mark.parametrize("fault", EXPORT_FAULTS)
def test_a_fault_of_the_export_is_found(exporter, folder, fault):
    case, outcome, rule = EXPORT_FAULTS[fault]
    cell = exporter.cell("exporter", "reference", case)
    assert verdict(cell) == (outcome, rule, "exporter")
    assert reproduces(cell, folder)


def test_a_crash_or_a_hang_costs_only_its_cell(importer):
    lost = {cell["case"] for cell in importer.violations if cell["outcome"] in ("crashed", "hung")}
    assert lost == {"float16 0-d", "complex64 0-d", "complex128 0-d", "uint64 0-d"}
    assert importer.cell("reference", "importer", "alive at exit")["outcome"] == "shared"


def test_a_violation_fails_the_run_and_is_explained(importer):
    cell = importer.cell("reference", "importer", "int16 contiguous")
    assert importer.status == 1
    assert importer.report["rules"]["dlpack/leak"]["text"] in importer.output
    assert textwrap.indent(cell["violation"]["reproduction"], " " * 6) in importer.output


def test_a_consumer_is_not_blamed_for_its_producer(exporter):
    assert exporter.cell("exporter", "towpath", "relayed")["outcome"] == "leaked"
    assert {cell["violation"]["culprit"] for cell in exporter.violations} == {"exporter"}


def test_a_producer_is_not_blamed_for_its_consumer(folder):
    plant(folder, "taker", "import is wrong")
    plant(folder, "giver", "export frees early")
    run = run_suite(folder, "giver", "taker")
    assert verdict(run.cell("giver", "taker", "int8 contiguous"))[1:] == ("dlpack/values", "taker")
    assert verdict(run.cell("giver", "taker", "relayed"))[1:] == ("dlpack/lifetime", "giver")
    assert verdict(run.cell("taker", "giver", "int8 contiguous"))[1] is None


def test_a_step_that_keeps_hanging_is_soon_given_up():
    patience, waits = Patience(10), []
    for _ in range(300):
        with suppress(Lost), patience.step("y = lib.from_dlpack(x)") as timeout:
            waits.append(timeout)
            raise Lost("hung", "")
    assert waits[:2] == [10, 1]
    assert sum(waits) < 45
    with patience.step("check.returned(ledger)") as timeout:
        assert timeout >= 2


def test_a_library_without_keywords_passes(folder):
    bare = """
Array.__dlpack__ = lambda self: self._data.__dlpack__()
asarray = lambda values: Array(np.array(values))
from_dlpack = lambda x: Array(np.from_dlpack(x))
"""
    plant(folder, "bare", more=bare)
    run = run_suite(folder, "bare")
    assert run.status == 0, run.output
    assert run.cell("bare", "reference", "int8 stepped")["outcome"] == "shared"
    assert run.cell("bare", "reference", "stream=None")["outcome"] == "refused"


def test_what_could_not_be_tested_is_said(folder):
    plant(folder, "closed", more="del Array.__dlpack__")
    plant(folder, "barren", more="asarray = lambda values, dtype: 1 / 0")
    run = run_suite(folder, "closed", "barren")
    assert (run.status, run.violations) == (1, [])
    assert "closed exchanged nothing: the result cannot be checked" in run.output
    assert "barren exported none of its own arrays: the data cannot be made: Zero" in run.output
    assert run.output.endswith("Not tested: closed.\n")


def test_every_device_that_a_library_reports_is_tested(folder):
    info = """
class __array_namespace_info__:
    def devices(self):
        return ["first", "second"]
"""
    plant(folder, "twofold", "second device is wrong", more=info)
    run = run_suite(folder, "twofold")
    assert {cell["device"] for cell in run.violations} == {1}
    asked = [cell for cell in run.report["cells"] if cell["case"] == "device="]
    assert [(cell["device"], cell["outcome"]) for cell in asked] == [(0, "shared"), (1, "shared")]


def test_a_fault_in_reading_a_buffer_is_found(folder):
    standard = """
__array_api_version__ = "2024.12"
def asarray(values, dtype=None, copy=None):
    data = np.asarray(values, dtype, copy=copy)
    return Array(data.view(data.dtype.newbyteorder("=")))
"""
    plant(folder, "native", more=standard)
    run = run_suite(folder, "native")
    cell = run.cell("reference", "native", "int32 big-endian", "buffer")
    assert verdict(cell) == ("wrong", "buffer/values", "native")
    assert {cell["case"].split()[1] for cell in run.violations} == {"big-endian"}


STREAMS = """
import pyarrow
from towpath.conformance import Driver, Spelling

kept = []

def take(x):
    reader, batches = pyarrow.RecordBatchReader.from_stream(x), []
    try:
        for batch in reader:
            batches.append(batch)
    except OSError:
        pass
    table = pyarrow.Table.from_batches(batches, reader.schema)
    if table["a"].type == "int16":
        kept.append(table)
    return table

def driver():
    tables = Spelling(take="streams.take({x})", read="{x}['a'].to_pylist()")
    return Driver("import streams", {"arrow-stream": tables}, version="'7.0'")
"""


def test_an_entry_point_adds_a_library_with_its_own_spelling(tmp_path):
    (tmp_path / "streams.py").write_text(STREAMS)
    (metadata := tmp_path / "streams-7.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: streams\nVersion: 7.0\n")
    (metadata / "entry_points.txt").write_text("[towpath.conformance]\nmy-db = streams:driver\n")
    run = run_suite(tmp_path, "my-db")
    failing = run.cell("reference", "my-db", "failing stream", "arrow-stream")
    leaking = run.cell("reference", "my-db", "int16 nulls", "arrow-stream")
    assert run.report["libraries"][0]["version"] == "7.0"
    assert verdict(failing) == ("wrong", "arrow/error", "my-db")
    assert verdict(leaking) == ("leaked", "arrow/leak", "my-db")
    assert {cell["case"].split()[0] for cell in run.violations} == {"failing", "int16"}
    assert reproduces(failing, tmp_path)
