"""Runs of weekdays, months or hours."""

import re
from collections.abc import Iterator

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.model.conditions import Condition
from hassescope.model.cycles import STEPS, Cycle, ends_of, steps_of
from hassescope.model.table import Table
from hassescope.reading.types.roles import words_of

_DAYS_TO_RECUR: dict[Cycle, int] = {"weekday": 13, "month": 400, "hour": 1}
"""In a shorter table a run would only be a range of dates by another name."""
_BY_CHANCE = 25
"""The χ² of twelve months that noise reaches once in a hundred times."""
_NAMED: dict[Cycle, str] = {"month": r".*\b(month|mnth)", "hour": r".*\b(hour|hr|time)( of day)?"}


class Runs:
    def __init__(
        self, name: str, cycle: Cycle, steps: Ints, masses: Floats, must_wrap: bool
    ) -> None:
        self._name, self.cycle, self._steps, self._masses = name, cycle, steps, masses
        count = len(STEPS[cycle])
        self._sizes = np.bincount(steps + 1, masses, count + 1)[1:]
        # A run starts and ends on a step that has rows.
        runs = [
            (start, length)
            for start in np.flatnonzero(self._sizes).tolist()
            for length in range(1, count)
            if self._sizes[(start + length - 1) % count]
            and (start + length > count or not must_wrap)
        ]
        self._runs = runs
        self._members = np.array([(np.arange(count) - start) % count < n for start, n in runs])
        self.topic, self.tried = f"{name} ({cycle})", len(runs) / 2

    def pick(self, deviations: Floats, is_first: bool) -> list[Condition]:
        """The run that holds most of what is sought, and the one that stands out most."""
        sums = np.bincount(self._steps + 1, deviations * self._masses, len(self._sizes) + 1)[1:]
        sums -= self._sizes * sums.sum() / self._sizes.sum()
        excess, shares = self._members @ sums, self._members @ self._sizes / self._sizes.sum()
        z = excess / np.sqrt(np.maximum(shares * (1 - shares), 1e-9))
        best = dict.fromkeys(int(each.round(9).argmax()) for each in (excess, z))
        return [
            Condition(self._name, self.cycle, ends_of(self.cycle, *self._runs[n])) for n in best
        ]

    def follows_trend(self, days: Floats, deviations: Floats) -> bool:
        """Under a steady rise the later months of each year are higher, which is no season."""
        known = self._steps >= 0
        steps, masses = self._steps[known], self._masses[known]
        days, values = (x[known] - np.average(x[known], weights=masses) for x in (days, deviations))
        level = values - days * (masses * days @ values) / (masses @ days**2)
        sizes = np.maximum(np.bincount(steps, masses), 1e-300)
        before, after = (
            np.sum(np.bincount(steps, masses * x) ** 2 / sizes) for x in (values, level)
        )
        return bool(after < min(before / 2, _BY_CHANCE * np.average(level**2, weights=masses)))


def runs_of(table: Table, name: str, masses: Floats) -> Iterator[Runs]:
    """A number named like an hour or a month has its cuts, and needs only runs that wrap."""
    is_date = table.columns[name].kind == "date"
    cycles = (
        _DAYS_TO_RECUR
        if is_date
        else [c for c in _NAMED if re.fullmatch(_NAMED[c], words_of(name))]
    )
    for cycle in cycles:
        numbers, steps = table.numbers(name), steps_of(table, name, cycle)
        used, count = np.count_nonzero(np.bincount(steps + 1)[1:]), len(STEPS[cycle])
        if is_date:
            recurs = used > 2 and np.nanmax(numbers) - np.nanmin(numbers) > _DAYS_TO_RECUR[cycle]
        else:
            recurs = used == count and np.isnan(numbers[steps < 0]).all()
        if recurs:
            yield Runs(name, cycle, steps, masses, must_wrap=not is_date)
