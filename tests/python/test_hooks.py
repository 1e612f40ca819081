"""A program cannot tell a hooked function from stock's."""

import copy
import dataclasses
import inspect
import pickle
import pydoc
import sys
import traceback
import warnings
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import assert_identical, check, check_declines
from interpreter import run_python
from towpath import _engine
from towpath.rules import catalogue, hooks, tally
from towpath.rules.rule import Rule

NOT_IN_PANDAS_3_0 = {"pandas.core.arrays.string_arrow:ArrowStringArray._cast_pointwise_result"}
ABSENT = NOT_IN_PANDAS_3_0 if pd.__version__.startswith("3.0.") else set()
TARGETS = sorted({rule.target for rule in catalogue.RULES} - ABSENT)


def find(target):
    module, _, path = target.partition(":")
    *classes, name = path.split(".")
    owner = sys.modules[module]
    for each in classes:
        owner = getattr(owner, each)
    return vars(owner)[name]


def function_of(target):
    return getattr(find(target), "fget", find(target))


def frame():
    return pd.DataFrame(
        {"k": [2, 1, 2, 3] * 5, "v": [1.5, np.nan, 3.0, 0.5] * 5, "s": list("abcd") * 5}
    )


def test_every_target_is_hooked():
    towpath.install()
    assert {rule.target for rule in hooks.placed_rules() if not rule.is_for_numpy} == set(TARGETS)
    assert [t for t in TARGETS if type(function_of(t)) is not _engine.Dispatcher] == []


def test_every_target_is_hooked_in_a_fresh_process():
    """There, pandas has not yet loaded the modules that it imports only on use."""
    code = """
        import pandas, towpath
        towpath.install()
        print(*(r.target for r in towpath.rules.hooks.placed_rules() if not r.is_for_numpy))
    """
    assert set(run_python(code).stdout.split()) == set(TARGETS)


def test_no_two_areas_claim_one_target():
    """Only the first rule that fits is hooked."""
    claims = {(rule.target, rule.run.__module__) for rule in catalogue.RULES}
    assert len(claims) == len(dict(claims))


def test_no_module_of_pandas_keeps_a_stock_function():
    stock = {id(find(target)) for target in TARGETS if "." not in target.partition(":")[2]}
    towpath.install()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "pandas":
            assert [key for key, value in vars(module).items() if id(value) in stock] == [], name


def describe(target):
    function = function_of(target)
    names = "__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__annotations__"
    return (
        [getattr(function, name) for name in names],
        type(find(target)) if function is not find(target) else None,
        find(target).__doc__,
        inspect.signature(function),
        inspect.getsourcefile(inspect.unwrap(function)),
        inspect.isfunction(function),
        inspect.getfullargspec(function),
        repr(function),
    )


def test_hooks_look_like_stock():
    expected = [describe(target) for target in TARGETS], pydoc.render_doc(pd.factorize)
    towpath.install()
    assert ([describe(target) for target in TARGETS], pydoc.render_doc(pd.factorize)) == expected
    assert inspect.ismethod(frame().duplicated)
    assert "self" not in inspect.signature(frame().duplicated).parameters


def test_a_hooked_method_can_be_mocked():
    towpath.install()
    data = frame()
    with mock.patch.object(pd.DataFrame, "duplicated", autospec=True) as patched:
        data.duplicated(keep="last")
    assert patched.call_args.args[0] is data


def test_hooks_pickle_by_name():
    functions = [target for target in TARGETS if function_of(target) is find(target)]
    functions = [target for target in functions if "<locals>" not in find(target).__qualname__]
    expected = [pickle.dumps(find(target)) for target in functions]
    towpath.install()
    for target, pickled in zip(functions, expected, strict=True):
        assert pickle.dumps(find(target)) == pickled
        assert pickle.loads(pickled) is copy.deepcopy(find(target)) is find(target)
    method = pickle.loads(pickle.dumps(frame().duplicated))
    assert method().sum() == 16


@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_of_results_do_not_name_towpath(protocol):
    def compute():
        data = frame()
        grouped = data.groupby(["s", "k"])
        results = [grouped.sum(), data.merge(data, on="s"), data.sort_values("s"), data[data.k > 1]]
        return results, grouped

    expected, _ = compute()
    towpath.install(min_rows=0)
    pickled = pickle.dumps(compute(), protocol)
    towpath.uninstall()
    assert b"towpath" not in pickled
    for actual, stock in zip(pickle.loads(pickled)[0], expected, strict=True):
        pd.testing.assert_frame_equal(actual, stock, check_exact=True)


@pytest.fixture
def place(monkeypatch):
    """Hooks a rule over `stock`, as a function of pandas, and returns what then stands there."""
    monkeypatch.setattr(hooks, "_hooks", {})
    monkeypatch.setattr(tally, "_dispatchers", {})
    module = type(sys)("pandas.mock")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def place(parameters, run, **fields):
        exec(f"def function({parameters}): return 'stock'", vars(module))
        rule = Rule("pandas.mock:function", run, ("values",), None, (), 2, counted=False)
        hooks.place_all([dataclasses.replace(rule, **fields)], None)
        return module.function

    return place


@pytest.mark.parametrize(
    ("parameters", "outcome"),
    [
        ("values, sort=False", "fast"),
        ("values, sort=True", "stock"),
        ("values, order=False", "stock"),
        ("values, sort=False, extra=None", "stock"),
        ("values", "stock"),
    ],
)
def test_a_changed_signature_stands_down(place, parameters, outcome):
    assert place(parameters, lambda values, sort=False: "fast")([1, 2]) == outcome


@pytest.mark.parametrize("target", ["pandas.gone:f", "pandas.mock:gone", "pandas.mock:Gone.f"])
def test_a_missing_target_stands_down(place, target):
    assert place("values", lambda values: "fast", target=target)([1, 2]) == "stock"


def test_the_size_is_found_however_it_is_passed(place):
    function = place("first, values=None", lambda first, values=None: "fast")
    assert function(0, [1, 2]) == function(values=[1, 2], first=0) == function(0, 2) == "fast"
    for values in [1], None, object(), 10**30:
        assert function([1, 2], values) == "stock"
    assert function([1, 2]) == "stock"


def test_an_unknown_keyword_declines(place):
    function = place("values, **options", lambda values, *, known=1: "fast")
    assert (function([1, 2], known=2), function([1, 2], unknown=2)) == ("fast", "stock")


def test_stock_reports_arguments_that_do_not_fit():
    values = np.arange(5)
    check_declines(lambda: pd.factorize(values, colour=1), "the argument colour")
    check_declines(lambda: pd.factorize(values, values=values), "do not fit")
    check_declines(lambda: pd.factorize(values, False, True, None, 5), "do not fit")


def test_warnings_point_at_the_same_line():
    def compute():
        data = frame()
        return data[(data.k > 1)[::-1]]

    with pytest.warns(UserWarning, match="reindexed") as caught:
        compute()
    assert caught[0].filename == __file__
    check(compute, fast=())


def test_chained_assignment_still_warns():
    def compute():
        data = frame()
        data[data.k > 1]["v"] = 0.0
        data.loc[data.k > 1]["v"] = 0.0
        data["v"][data.k > 1] = 0.0
        data["v"].fillna(0.0, inplace=True)
        data.sort_values("s")["v"] = 0.0
        data.take([1, 0]).iloc[0, 0] = 0
        data.groupby("k").sum()["v"] = 0.0
        data.merge(data, on="k")["k"] = 0
        data.drop_duplicates()["k"] = 0
        return data

    with warnings.catch_warnings(record=True, action="always") as caught:
        compute()
    assert [each.category for each in caught] == [pd.errors.ChainedAssignmentError] * 9
    check(compute, fast="DataFrame._getitem_bool_array")


def test_query_sees_the_callers_variables():
    def compute():
        limit, wanted = 1, [2, 3]  # noqa: F841
        return frame().query("k > @limit and k in @wanted")

    assert len(compute()) == 15
    check(compute, fast="isin")


@pytest.mark.parametrize(
    "compute",
    [
        lambda: frame().take([0, 99]),
        lambda: frame()["s"].take([0, -99]),
        lambda: frame()[np.ones(3, bool)],
        lambda: frame().duplicated(keep="never"),
        lambda: frame().groupby("k")["s"].mean(),
        lambda: frame().merge(frame(), on="k", validate="1:1"),
        lambda: pd.Series([1, "a", 2]).sort_values(),
        lambda: pd.factorize(np.array([[], [1]], object)),
    ],
)
def test_tracebacks_are_stocks(compute):
    def report():
        try:
            compute()
        except Exception as error:
            return traceback.format_exception(error)
        raise AssertionError("no error")

    expected = report()
    towpath.install(min_rows=0)
    assert_identical(report(), expected)
