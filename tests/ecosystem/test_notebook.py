"""`%load_ext towpath` and `%%towpath_profile`, in a real Jupyter kernel."""

import json
from collections import defaultdict

import pytest
from jupyter_client import KernelManager

from doc_blocks import block_with


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a cell, and gives its status and its messages by type."""
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path))
    manager = KernelManager(ip="127.0.0.1")
    manager.start_kernel(cwd=str(tmp_path))
    client = manager.client()
    client.start_channels()

    def execute(cell):
        messages = defaultdict(list)
        reply = client.execute_interactive(
            cell, timeout=120, output_hook=lambda m: messages[m["msg_type"]].append(m["content"])
        )
        return reply["content"]["status"], messages

    try:
        client.wait_for_ready(timeout=120)
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_session(execute, tmp_path):
    def value_of(cell):
        status, messages = execute(cell)
        assert status == "ok", messages
        return messages["execute_result"][0]["data"]["text/plain"]

    execute("import numpy as np, pandas as pd")
    execute("frame = pd.DataFrame({'k': np.arange(200_000) % 5, 'v': 1.0})")
    assert execute("%load_ext towpath")[0] == "ok"
    assert value_of("frame.groupby('k')['v'].sum().sum()") == "np.float64(200000.0)"
    assert value_of("import towpath; towpath.stats()['SeriesGroupBy.sum'].fast") == "2"

    status, messages = execute(
        "%%towpath_profile --profile-out 'a b.json'\n"
        "limit = 2\n"
        "skew = frame.groupby('k')['v'].skew()  # <b>\n"
        "len(frame.query('k < @limit'))"
    )
    assert status == "ok", messages
    assert messages["execute_result"][0]["data"]["text/plain"] == "80000"
    (shown,) = (each["data"] for each in messages["display_data"])
    for form in shown["text/plain"], shown["text/html"]:
        assert all(text in form for text in ("SeriesGroupBy.skew", "cell:3", "path for skew"))
    assert "skew()  # &lt;b&gt;" in shown["text/html"]
    calls = json.loads((tmp_path / "a b.json").read_text())["calls"]
    assert "SeriesGroupBy.skew" in [each["call"] for each in calls]
    assert value_of("len(skew)") == "5"

    status, messages = execute("%%towpath_profile\nframe.groupby('k').size()\n1 / 0")
    assert (status, [each["ename"] for each in messages["error"]]) == (
        "error",
        ["ZeroDivisionError"],
    )
    assert "DataFrameGroupBy.size" in messages["display_data"][0]["data"]["text/plain"]

    status, messages = execute("%%towpath_profile --profile-out a.txt\nran = True")
    assert (status, value_of("'ran' in globals()")) == ("error", "False")
    assert "must end in .json or .html" in str(messages)

    execute("%unload_ext towpath")
    assert value_of("towpath.is_installed()") == "False"


def test_the_documented_cells(execute):
    execute("import pandas as pd; frame = pd.DataFrame({'city': range(200_000), 'sales': 1.0})")
    for phrase in "%load_ext", "%%towpath_profile":
        status, messages = execute(block_with("profiling.md", phrase).text)
        assert status == "ok", messages
    assert "SeriesGroupBy.skew" in messages["display_data"][0]["data"]["text/plain"]
