"""Every rule. Importing an area's module registers its rules."""

from towpath.rules import (  # noqa: F401
    aggregation,
    asof,
    binning,
    concatenating,
    correlation,
    covariance,
    csv_read,
    csv_write,
    dates,
    dates_durations,
    dates_formatting,
    dates_parsing,
    dates_zones,
    distinct,
    filtering,
    group_collections,
    group_keys,
    group_order,
    group_rows,
    group_scans,
    group_summaries,
    join_validation,
    joining,
    mapping,
    membership,
    multi_index,
    quantiles,
    reductions,
    resampling,
    reshaping,
    sorting,
    strings,
    strings_casts,
    strings_frames,
    taking,
    windows,
)
from towpath.rules.callbacks import group_plans, opaque, rows, window_plans  # noqa: F401
from towpath.rules.rule import REGISTERED

RULES = tuple(REGISTERED)
