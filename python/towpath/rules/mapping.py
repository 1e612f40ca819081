"""`map` through a dict or a Series."""

from typing import Any

import pandas as pd

from towpath.compat import arrays, strings
from towpath.compat.arrays import Values
from towpath.rules import per_value
from towpath.rules.callbacks import elements
from towpath.rules.rule import pass_on, replaces


@replaces("pandas.core.base:IndexOpsMixin._map_values", rows="self")
def map_text(self: Any, mapper: Any, na_action: Any = None) -> Values:
    if callable(mapper):
        return elements.map_function(self, mapper, na_action)
    values = arrays.values_of(self)
    if type(mapper) not in (dict, pd.Series) or not arrays.is_arrow_text(values):
        pass_on()
    return per_value.by_distinct(values, lambda text: strings.map_values(text, mapper, na_action))
