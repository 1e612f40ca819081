"""Every rule. Importing an area's module registers its rules."""

from towpath.rules import (  # noqa: F401
    aggregation,
    correlation,
    csv_write,
    dates,
    dates_parsing,
    dates_zones,
    distinct,
    filtering,
    group_keys,
    group_rows,
    joining,
    membership,
    sorting,
    strings,
    strings_casts,
    strings_frames,
    taking,
)
from towpath.rules.rule import REGISTERED

RULES = tuple(REGISTERED)
