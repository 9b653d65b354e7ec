"""The rows of a second table that the first has too. They would vouch for any rule."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hassescope.base.bits import Bools
from hassescope.model.table import Table

_BEYOND_CHANCE = 1e-4
_SHORTEST_RUN = 30

_Keys = NDArray[np.uint64]


def repeated_rows(first: Table, second: Mapping[str, Table]) -> Bools:
    """`second` has, for each column that is compared, a table that holds it, typed as in `first`.

    In a table of few values, new rows look like old ones too. So rows count as repeated only if
    more of them are alike than within the first table, or if they come in the same order.
    """
    old, new = row_keys(dict.fromkeys(second, first)), row_keys(second)
    if len(old) == len(new) and (np.sort(old) == np.sort(new)).all():
        return np.ones(len(new), np.bool_)
    shorter, longer = sorted((old, new), key=len)
    if len(shorter) >= _SHORTEST_RUN and (start := longer.tobytes().find(shorter.tobytes())) >= 0:
        places = np.arange(len(new)) - (start // new.itemsize if new is longer else 0)
        return np.asarray((places >= 0) & (places < len(shorter)))
    if not _are_too_many_alike(old, new):
        return np.zeros(len(new), np.bool_)
    rows = pd.Series(new)
    available = rows.map(pd.Series(old).value_counts()).fillna(0)
    return np.asarray(rows.groupby(new).cumcount() < available)


def row_keys(columns: Mapping[str, Table]) -> _Keys:
    values = {
        name: table.numbers(name) + 0.0  # Minus zero has other bits than zero.
        if table.columns[name].is_quantity
        else table.frame[name].array
        for name, table in columns.items()
    }
    return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(values), index=False), np.uint64)


def _are_too_many_alike(old: _Keys, new: _Keys) -> bool:
    """A new row has a twin among the old ones about as often as an old row has."""
    from scipy.stats import hypergeom

    twins = int(pd.Series(old).duplicated(keep=False).sum())
    alike = int(pd.Series(new).isin(old).sum())
    if alike == len(new) and not twins:
        return True
    tail = hypergeom.sf(alike - 1, len(old) + len(new), twins + alike, len(new))
    return bool(tail < _BEYOND_CHANCE)
