"""install, uninstall and disabled."""

import asyncio
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import totals
from interpreter import run_python
from towpath import _engine


def runs_fast():
    before = totals()[0].total()
    pd.factorize(np.array([3, 1, 3]))
    return totals()[0].total() > before


def test_import_and_install_load_neither_numpy_nor_pandas():
    run_python("""
        import os, sys
        def state():
            return list(sys.meta_path), dict(os.environ), os.listdir("/proc/self/task")
        before = state()
        import towpath
        assert state() == before
        assert not towpath.is_installed() and towpath.stats() == {}
        with towpath.disabled():
            towpath.install()
        assert towpath.is_installed()
        towpath.uninstall()
        assert state() == before
        assert not {"numpy", "pandas", "pyarrow"} & sys.modules.keys()
    """)


@pytest.mark.parametrize(
    "start",
    [
        "towpath.install(); import pandas as pd",
        "import pandas as pd; towpath.install()",
        "import pyarrow; towpath.install(); import pandas.core.frame, pandas as pd",
    ],
)
def test_install_before_or_after_pandas(start):
    done = run_python(f"""
        import towpath
        {start}
        import numpy as np
        frame = pd.DataFrame({{"k": np.arange(200_000) % 7, "v": 1.0}})
        assert frame.groupby("k")["v"].sum().sum() == 200_000
        assert towpath.stats()["SeriesGroupBy.sum"].fast
        assert np._core.multiarray.get_handler_name() == "towpath"
        for loader in pd.__loader__, pd.__spec__.loader, np.__loader__:
            assert type(loader).__name__ == "SourceFileLoader"
    """)
    assert done.stderr == ""


def test_another_import_hook_may_ask_every_other_finder():
    run_python("""
        import sys, towpath
        class Finder:
            def find_spec(self, *request):
                specs = (f.find_spec(*request) for f in sys.meta_path if f is not self)
                return next(filter(None, specs), None)
        towpath.install()
        sys.meta_path.insert(0, Finder())
        import numpy as np
        assert np._core.multiarray.get_handler_name() == "towpath"
    """)


def test_pandas_2_gets_one_notice_and_stock(tmp_path):
    (tmp_path / "pandas.py").write_text("import numpy\n__version__ = '2.3.3'\n")
    done = run_python(f"""
        import sys, warnings, towpath
        warnings.simplefilter("error")
        sys.path.insert(0, {str(tmp_path)!r})
        towpath.install()
        import pandas
        towpath.install()
        towpath.uninstall()
        towpath.install()
        assert "towpath.rules.catalogue" not in sys.modules
    """)
    [notice] = done.stderr.splitlines()
    assert "need pandas 3" in notice


def every_object_of_pandas():
    found = {}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("pandas", "numpy"):
            for key, value in list(vars(module).items()):
                found[name, key] = value
                if isinstance(value, type):
                    found |= {(name, key, k): v for k, v in vars(value).items()}
    return found


def test_uninstall_restores_every_object():
    before = every_object_of_pandas()

    def changed():
        now = every_object_of_pandas()
        return {place for place, value in before.items() if now[place] is not value}

    for _ in range(2):
        towpath.install(min_rows=0)
        towpath.install(min_rows=0)
        assert runs_fast()
        modules = {place[0] for place in changed()}
        assert {name.partition(".")[0] for name in modules} == {"numpy", "pandas"}
        assert all("._" in name for name in modules if name.startswith("numpy"))
        towpath.uninstall()
        assert not changed()
        assert not runs_fast()
        assert not towpath.is_installed()
    towpath.uninstall()


def test_a_function_held_past_uninstall_is_stock_until_the_next_install():
    towpath.install(min_rows=0)
    held = pd.factorize
    towpath.uninstall()
    before = totals()
    assert list(held(np.array([3, 1, 3]))[0]) == [0, 1, 0]
    assert totals() == before
    towpath.install(min_rows=0)
    assert held is pd.factorize


def test_the_programs_own_patch_survives():
    stock = pd.DataFrame.duplicated
    towpath.install()
    pd.DataFrame.duplicated = patch = lambda self: None
    try:
        towpath.uninstall()
        towpath.install()
        assert pd.DataFrame.duplicated is patch
    finally:
        pd.DataFrame.duplicated = stock


def test_a_second_install_replaces_the_options(monkeypatch):
    monkeypatch.setenv("TOWPATH_THREADS", "5")
    monkeypatch.setenv("TOWPATH_MIN_ROWS", "0")
    monkeypatch.setenv("TOWPATH_ISA", " Baseline ")
    towpath.install(threads=np.int64(3), min_rows=4)
    assert (_engine.get_threads(), runs_fast()) == (3, False)
    towpath.install()
    assert (_engine.get_threads(), _engine.get_isa(), runs_fast()) == (5, "baseline", True)


def test_uninstall_drops_the_options_that_xp_would_still_follow():
    towpath.install()
    defaults = _engine.get_threads(), _engine.get_isa()
    towpath.install(threads=defaults[0] + 1, isa="baseline")
    towpath.uninstall()
    assert (_engine.get_threads(), _engine.get_isa()) == defaults


@pytest.mark.parametrize(
    ("option", "value", "error"),
    [
        ("threads", 0, ValueError),
        ("threads", 10**30, ValueError),
        ("threads", 2.0, TypeError),
        ("threads", True, TypeError),
        ("min_rows", -1, ValueError),
        ("min_rows", "5", TypeError),
        ("isa", "sse9", ValueError),
        ("colour", 1, TypeError),
        ("TOWPATH_THREADS", "0", ValueError),
        ("TOWPATH_THREADS", "many", ValueError),
        ("TOWPATH_MIN_ROWS", "-1", ValueError),
        ("TOWPATH_ISA", "sse9", ValueError),
    ],
)
def test_a_bad_option_is_named_and_changes_nothing(option, value, error, monkeypatch):
    options = {option: value}
    if option.isupper():
        monkeypatch.setenv(option, options.pop(option))
    before = _engine.get_threads(), _engine.get_isa()
    with pytest.raises(error, match=option):
        towpath.install(**options)
    assert not towpath.is_installed()
    assert (_engine.get_threads(), _engine.get_isa()) == before


def test_disabled_nests_and_ends_on_an_error():
    towpath.install(min_rows=0)
    with towpath.disabled():
        with towpath.disabled():
            assert not runs_fast()
        assert not runs_fast()
        assert towpath.is_installed()
    with pytest.raises(KeyError), towpath.disabled():
        raise KeyError
    assert runs_fast()


def test_disabled_is_for_one_thread():
    towpath.install(min_rows=0)
    go, seen = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and seen.append(runs_fast()))
    other.start()
    with towpath.disabled():
        go.set()
        other.join()
        assert not runs_fast()
    assert seen == [True]


def test_disabled_is_for_one_task():
    async def in_stock():
        with towpath.disabled():
            await asyncio.sleep(0)
            return runs_fast()

    async def meanwhile():
        return runs_fast()

    async def both():
        return await asyncio.gather(in_stock(), meanwhile())

    towpath.install(min_rows=0)
    assert asyncio.run(both()) == [False, True]
