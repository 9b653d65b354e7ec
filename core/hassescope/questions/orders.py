"""Categories with a plain order, such as grades, make shorter rules if they are read as ordered."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hassescope.base.bits import Ints
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.likeness import by_step
from hassescope.reading.types.categories import natural_order

_FEWEST_STEPS = 4
_FEW = 3
_STEADY = 0.85
_CLEAR_Z = 4.0
_MOST_ROWS = 200_000


def with_plain_orders(table: Table, scored: Target, settings: Settings) -> Table:
    """Codes such as A to G may be mere names, so the scores must rise or fall along them."""
    frame, columns = table.frame.copy(deep=False), dict(table.columns)
    step = len(table) // _MOST_ROWS + 1
    some = scored.take(np.arange(0, len(table), step)) if step > 1 else scored
    for name in table.features(settings.target, "category"):
        cells = table.frame[name]
        order = None if name in settings.kinds else natural_order(cells.cat.categories)
        if order and len(order) >= _FEWEST_STEPS:
            # Even as mere names they are best listed in this order: {Thu, Fri, Sat}.
            if order != tuple(cells.cat.categories):
                frame[name] = cells = cells.cat.reorder_categories(pd.Index(order, dtype="str"))
            if _has_trend(cells.cat.codes.to_numpy()[::step].astype(np.int64) + 1, some):
                frame[name] = cells.cat.as_ordered()
                columns[name] = replace(columns[name], kind="ordered")
    return replace(table, frame=frame, columns=columns)


def _has_trend(steps: Ints, scored: Target) -> bool:
    """Whether means that only rise, or only fall, tell nearly all that the steps' own means do.

    The steps count from 1, with 0 for a blank cell. A few codes at one end that differ from all
    others show no order, and are easily named.
    """
    deviations, masses = scored.deviations[0], scored.masses
    weighted = deviations if masses is None else masses * deviations
    sizes, sums = (np.bincount(steps, each)[1:].astype(float) for each in (masses, weighted))
    sizes, means = sizes[sizes > 0], sums[sizes > 0] / sizes[sizes > 0]
    if len(sizes) < _FEWEST_STEPS:
        return False
    means -= np.average(means, weights=sizes)
    noise = float(np.average(deviations**2, weights=masses))
    beyond_noise, stepped = (
        float(sizes @ means**2) - (len(sizes) - 2) * noise,
        by_step(means, sizes),
    )
    # The best single step tells much of any steady rise. scipy.optimize is slow to load.
    if stepped.max() <= max(beyond_noise, _CLEAR_Z**2 * noise) / 3:
        return False
    from scipy.optimize import isotonic_regression

    fits = (isotonic_regression(means, weights=sizes, increasing=up).x for up in (True, False))
    steady = max(float(sizes @ each**2) for each in fits)
    at_an_end = np.append(stepped[:_FEW], stepped[-_FEW:]).max()
    return bool(
        steady > max(_STEADY * beyond_noise, _CLEAR_Z**2 * noise) and at_an_end < _STEADY * steady
    )
