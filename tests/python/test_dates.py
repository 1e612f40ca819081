"""Fields, rounding, periods, zones, and times to and from text."""

import numpy as np
import pandas as pd
import pytest

from comparison import check, check_declines, result_or_error
from towpath.compat.times import SCALES_SLOWLY

UNITS = ["s", "ms", "us", "ns"]


def times(unit="us", start="1968-11-01", days=800, rows=150, nulls=True, zone=None):
    """Some fall on a midnight, or one tick before it."""
    rng = np.random.default_rng(rows)
    day = pd.Timedelta(days=1) // pd.Timedelta(1, unit)
    ticks = rng.integers(0, days * day, rows)
    ticks[::3] = ticks[::3] // day * day - rng.integers(0, 2, len(ticks[::3]))
    values = np.datetime64(start, unit) + ticks
    values[rng.random(rows) < 0.1 * nulls] = np.datetime64("NaT", unit)
    series = pd.Series(values, name="when")
    return series.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else series


def each(series, calls):
    return {call: result_or_error(eval, call, {"s": series, "pd": pd}) for call in calls}


@pytest.mark.parametrize(
    ("unit", "nulls", "zone"),
    [
        ("s", True, None),
        ("ms", False, "+05:30"),
        ("us", False, None),
        ("ns", True, "Europe/Dublin"),
    ],
)
def test_fields(unit, nulls, zone):
    series = times(unit, nulls=nulls, zone=zone)
    fields = [
        "year",
        "month",
        "day",
        "quarter",
        "day_of_week",
        "day_of_year",
        "days_in_month",
        "is_leap_year",
    ]
    fields += ["hour", "minute", "second", "date"]
    methods = ["day_name", "month_name", "isocalendar"]
    calls = [f"s.dt.{name}" for name in [*fields, "dayofweek", "is_month_end", "is_year_start"]] + [
        f"s.dt.{m}()" for m in methods
    ]
    calls += ["pd.Index(s)[::-2].year", "s.dt.normalize()", "pd.Index(s).normalize()"]
    calls += ["s.array.day_name()", "s.array.month_name()"]  # pandas 3.0 goes round these in .dt.
    check(lambda: each(series, calls), fast=[f"DatetimeArray.{name}" for name in fields + methods])


@pytest.mark.parametrize("unit", UNITS)
def test_rounding(unit):
    series = times(unit)
    steps = ["D", "7D", "h", "13min", "s", "ns", "ME"]
    calls = [f"s.dt.{how}({step!r})" for how in ("floor", "ceil", "round") for step in steps]
    calls += ["s.dt.floor('30min').dt.round('h')", "(s - s.max()).dt.floor('h')"]
    check(lambda: each(series, calls), fast={"TimelikeOps._round": 17})


def test_the_ends_of_the_range():
    ends = pd.Series([pd.Timestamp.min, pd.Timestamp.max])
    calls = ["s.dt.floor('D')", "s.dt.ceil('s')", "s.dt.hour", "s.dt.tz_localize('Asia/Tokyo')"]
    check_declines(lambda: each(ends, calls), "near the end")
    wide = pd.Series(np.array(["1678-01-01T01:02", "2261-12-31T23:59"], "M8[ns]"))
    check(lambda: each(wide, calls), fast={"TimelikeOps._round": 2, "DatetimeArray.hour": 1})
    check_declines(lambda: wide.dt.year, "far apart")
    check_declines(lambda: wide.where(wide != wide).dt.year, "no times")


@pytest.mark.parametrize(("nulls", "zone"), [(True, None), (False, "America/New_York")])
def test_periods(nulls, zone):
    series = times(nulls=nulls, zone=zone)
    calls = [f"s.dt.to_period({freq!r})" for freq in ["M", "W-WED", "Y-JUN", "D", "B", "h", "?"]]
    calls += [
        f"s.dt.to_period('Q-FEB').dt.{name}" for name in ["year", "qyear", "month", "end_time"]
    ]
    calls += ["s.dt.to_period('M').astype(str)", "s.dt.to_period('M').dt.strftime('%y %b')"]
    fast = {"dt64arr_to_periodarr": 10, "PeriodArray.year": 1, "PeriodArray.qyear": 1}
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize(
    ("zone", "start", "unit"),
    [
        ("Europe/Paris", "2024-03-28", "us"),
        ("America/Sao_Paulo", "2018-02-15", "s"),  # It repeats the hour before a midnight.
        ("Pacific/Apia", "2011-12-27", "ns"),  # It skips a day.
        ("Australia/Lord_Howe", "2050-03-31", "ms"),
    ],
)
def test_zones(zone, start, unit):
    series = times(unit, start, days=7, rows=600)
    choices = ["", ", 'NaT', 'NaT'", ", True, 'shift_forward'", ", 'infer', 'shift_backward'"]
    calls = [f"s.dt.tz_localize({zone!r}{choice})" for choice in choices]
    aware = f"s.dt.tz_localize('UTC').dt.tz_convert({zone!r})"
    calls += [f"{aware}.dt.{call}" for call in ["hour", "tz_localize(None)", "floor('D')"]]
    fast = {"DatetimeArray.tz_localize": 3, "DatetimeArray._local_timestamps": 1}
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_times_as_text(zone):
    series = times(start="2023-10-20", days=20, rows=60, zone=zone)
    formats = ["%Y-%m", "%A %-d %B", "%d %I%p", "%H:%M", "%T", "%f", "%F %z", "%%H", ""]
    calls = [f"s.dt.strftime({form!r})" for form in formats]
    calls += ["s.astype(str)", "s.dt.normalize().astype(str)", "(s - s.min()).astype('string')"]
    fast = {"DatelikeOps.strftime": len(formats), "DatetimeLikeArrayMixin.astype": 3}
    check(lambda: each(series, calls), fast=fast)


@pytest.mark.parametrize(
    ("unit", "zone"), [("s", None), ("ms", "-03:30"), ("us", "Asia/Tokyo"), ("ns", None)]
)
def test_distinct_times_as_text(unit, zone):
    series = times(unit, "1890-01-01", days=100_000, rows=200, zone=zone)
    formats = ["%F %T.%f", "%a %A %b %B %e %j %w", "%-m/%-d/%y %-I:%M %p", "{%Y}\u5e74 100%% at %D"]
    formats += ["%R%z %Z"] * (zone != "Asia/Tokyo")
    calls = [f"s.dt.strftime({form!r})" for form in formats]
    steps = ["D", "s", "ms", "us", "ns"] * (zone is None)
    calls += [f"s.dt.floor({step!r}).astype(str)" for step in steps]
    fast = {"DatelikeOps.strftime": len(formats), "DatetimeLikeArrayMixin.astype": len(steps)}
    check(lambda: each(series, calls), fast=fast)


def test_stock_writes_what_the_engine_does_not():
    series = times("s", "0990-01-01", days=9000)
    calls = ["s.dt.strftime('%Y %T')", "s.astype(str)", "s.dt.strftime('%s %N %-y %')"]
    check_declines(lambda: each(series, calls), "mostly distinct values")


@pytest.mark.parametrize("later", [1, 30 * 86_400 * 10**9])
def test_stock_formats_a_wall_time_with_the_ticks_of_nat(later):
    ticks = np.full(400, pd.NaT.value + pd.Timedelta(hours=1).value)
    ticks[1:] += later
    series = pd.Series(ticks.view("M8[ns]")).dt.tz_localize("UTC").dt.tz_convert("-01:00")
    calls = ["s.dt.strftime('%Y-%m-%d')", "s.dt.to_period('D')", "s.dt.year"]
    check_declines(lambda: each(series, calls), "near the end of their range")


@pytest.mark.parametrize(("unit", "nulls"), [("s", False), ("us", True), ("ns", False)])
def test_durations_as_numbers(unit, nulls):
    series = times(unit, days=9000, nulls=nulls) - np.datetime64("1980-01-01", unit)
    calls = ["s.dt.days", "s.dt.total_seconds()", "(s // 1000).dt.total_seconds()"]
    check(lambda: each(series, calls), fast="TimedeltaArray.days")


def test_numbers_as_durations():
    series = pd.Series(np.arange(-50, 50) * 997)
    calls = [f"pd.to_timedelta(s, {unit!r})" for unit in ["W", "D", "h", "m", "s", "ms", "ns", "?"]]
    calls += ["pd.to_timedelta(s.astype('i4'), 'D')", "pd.to_timedelta(s * 10**13, 'D')"]
    calls += ["pd.to_timedelta(s.astype('Int64').shift(), 'h')"]
    check(lambda: each(series, calls), fast={"_ints_to_td64ns": 5 * SCALES_SLOWLY})


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%m/%d/%Y %H:%M", "%Y%m%d"],
)
def test_parsing_distinct_times(form):
    text = times("us", "1700-01-01", days=200_000, rows=120).dt.strftime(form)
    calls = ["pd.to_datetime(s)", f"pd.to_datetime(s.astype(object), format={form!r}, utc=True)"]
    calls += ["pd.to_datetime(pd.Index(s), format='ISO8601')", "pd.to_datetime(s, dayfirst=True)"]
    calls += ["pd.to_datetime(s.repeat(3))", "pd.to_datetime(s.array)"]
    check(lambda: each(text, calls), fast={"to_datetime": 3, "_convert_listlike_datetimes": 1})


@pytest.mark.parametrize(
    "odd",
    [
        [
            "2023-02-29 00:00:00",
            "1900-02-29 00:00:00",
            "2000-02-29 23:59:59",
            "2023-04-31 00:00:00",
        ],
        [
            "2023-13-01 00:00:00",
            "2023-01-00 00:00:00",
            "0000-01-01 00:00:00",
            "0001-01-01 00:00:00",
        ],
        [
            "2023-01-01 24:00:00",
            "2023-01-01 00:60:00",
            "2023-01-01 00:00:60",
            "2023-01-01T00:00:00",
        ],
        ["2023-1-1 1:2:3", "", "NaT", None, "2023-01-01 00:00:00.123456789"],
        ["2023-01-01 00:00:00+01:00"],
    ],
)
def test_stock_parses_the_rows_of_another_shape(odd):
    text = pd.Series([None, "2021-03-04 05:06:07", *odd, "9999-12-31 23:59:59"], dtype="str")
    options = ["", ", 'coerce'", ", 'coerce', format='ISO8601'", ", 'coerce', format='mixed'"]
    calls = [f"pd.to_datetime(s{option})" for option in options]
    check(lambda: each(text, calls), fast="to_datetime")


FORMATS = [
    "%d/%b/%Y:%H:%M:%S %z",
    "%A, %B %-d, %Y %-I:%M %p",
    "%a %b %e %H:%M:%S %Y",
    "%-m/%-d/%y %I:%M:%S",
    "%Y%j%H%M%S",
    "%Y%m%-d %-H%%",
    "%Y-%m-%dT%H:%M:%S.%f%z",
    "%Y-%m-%d %H:%M:%S%z",
    "%H:%M:%S.%f",
]


def spoilt_times(form, seed, rows=200):
    """Distinct times in one zone, of which some have a character changed, dropped or added."""
    rng = np.random.default_rng(seed)
    zone = rng.choice(["Z", "+0000", "-03:30", "+1400", "+01" if "%S%z" in form else "+01:00"])
    form = form.replace("%z", zone).replace(".%f", rng.choice([".%f", ".%f123", ".%f4", ".5"]))
    moments = times("us", "1600-01-01" if seed % 2 else "1900-01-01", 130_000, rows, nulls=False)
    strings = [moment.strftime(form) for moment in moments]
    for row in rng.permutation(np.arange(1, rows))[: rows // 3]:
        old, place = strings[row], rng.integers(len(strings[row]) + 1)
        new = rng.choice([*"0123456789 \t:+-.ZzMa\u0662", "", "", "60", "  "])
        strings[row] = old[:place] + new + old[place + rng.integers(2) :]
        strings[row] = rng.choice([strings[row]] * 5 + [old.upper(), old.lower(), "", None])
    return pd.Series(strings, dtype="str")


@pytest.mark.parametrize("form", FORMATS)
def test_parsing_agrees_with_stock_on_spoilt_text(form):
    given = form.replace("%-", "%").replace("%e", "%d")
    formats = [given, *([None, "ISO8601"] if form.endswith("%z") and "%m" in form else [])]
    calls = [f"pd.to_datetime(s, 'coerce', utc=True, format={each!r})" for each in formats]
    fast = {"to_datetime": len(calls)}
    calls += [f"pd.to_datetime(s, {errors!r}, format={given!r})" for errors in ("raise", "coerce")]
    text = spoilt_times(form, seed=FORMATS.index(form))
    check(lambda: each(text, calls), fast=fast)


@pytest.mark.parametrize(("zone", "directive"), [("Z", "%z"), ("-0330", "%z"), ("UTC", "%Z")])
def test_a_shared_offset_becomes_the_zone(zone, directive):
    text = times(rows=300).dt.strftime(f"%d %b %Y %H:%M:%S {zone}")
    form = f"%d %b %Y %H:%M:%S {directive}"
    check(lambda: pd.to_datetime(text, format=form), fast="to_datetime")
    text[299] = "01 Jan 2020 00:00:00 +0100"
    check_declines(lambda: pd.to_datetime(text, format=form), "an error in stock")


def test_the_format_is_guessed_from_the_first_row():
    text = pd.Series(["", "Mar 4 2021", "4 Mar 2021", "Apr 5 2021"] * 30)
    calls = [f"pd.to_datetime(s, 'coerce', cache={cache})" for cache in (True, False)]
    check(lambda: each(text, calls), fast={"to_datetime": 2})


@pytest.mark.parametrize("rows", [["13/01/2021", "14/01/2021"], ["1/2/21 3pm"] * 2, ["1/2/21 3pm"]])
def test_parsing_warns_as_stock_does(rows):
    check_declines(lambda: pd.to_datetime(pd.Series(rows)), "a warning in stock")


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_warning_from_the_guess_of_a_format_is_not_printed():
    check_declines(lambda: pd.to_datetime(pd.Series(["31/01/2024"] * 3)), "a warning in stock")


COMPARE = "DatetimeLikeArrayMixin._cmp_method"
COMPARISONS = [f"s {sign} {{}}" for sign in ("<", "<=", "==", "!=", ">=", ">")] + ["{} < s"]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("nulls", [False, True])
@pytest.mark.parametrize("zone", [None, "Europe/Dublin"])
def test_comparing_with_one_time(unit, nulls, zone):
    series = times(unit, nulls=nulls, zone=zone)[::-1]
    bounds = ["'1970-01-01'", "s.dropna().iloc[3]", "s.min().floor('D').to_pydatetime()"]
    calls = [form.format(bound) for form in COMPARISONS for bound in bounds]
    check(lambda: each(series, calls), fast={COMPARE: len(calls)})
    durations = series - series.dropna().iloc[0]
    calls = [form.format(bound) for form in COMPARISONS for bound in ("'-3 days'", "s.max()")]
    check(lambda: each(durations, calls), fast={COMPARE: len(calls)})


@pytest.mark.parametrize(
    "bound",
    [
        "pd.NaT",
        "'NaT'",
        "'no time'",
        "'1970-01-01 00:00:00.5'",
        "pd.Timestamp('1970', tz='UTC')",
        "pd.Timedelta(1)",
    ],
)
def test_comparisons_that_stock_keeps(bound):
    series = times("s")
    assert check(lambda: each(series, [form.format(bound) for form in COMPARISONS]), fast=())
