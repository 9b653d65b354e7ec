"""Where is a number typically high? A few huge values do not decide it."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, choose_target
from hassescope.questions.intervals import FAR_Z, Z_95, Interval, Margins
from hassescope.questions.offer import TARGET, Offer, columns_that, is_number
from hassescope.questions.question import Detail, Question


@dataclass(frozen=True, eq=False)
class Median(Question):
    offer = Offer(
        "median",
        "Where is the median high?",
        "Compares medians, so that a few huge amounts do not decide the answer.",
        "wages",
        (TARGET._replace(options=columns_that(is_number)),),
        preset={"quality": "median-shift"},
    )

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        if not (target := choose_target(table, settings)).is_numeric:
            raise InputError(f"A median needs a numeric target, but {target} is a class.")
        return target

    @cached_property
    def scored(self) -> Target:
        return self.target.with_scores(percentiles(self.target))

    @property
    def scale(self) -> None:
        return None

    def against_expected(self, name: str, mask: Bools, shift: float) -> Detail:
        seen, due = 100 * (self.scored.mean(mask) or 0.0), 100 * (0.5 + shift)
        return Detail("mean percentile", seen, None, f"{seen:.0f}, against {due:.0f} {name}")

    def estimate(self, mask: Bools) -> float | None:
        if not mask.any():
            return None
        low, high = self._quantiles(mask, 0.5 - 1e-12, 0.5 + 1e-12)
        return low / 2 + high / 2

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        """Between two of the values, whose ranks the sign test gives."""
        rows = math.floor(self.target.effective_size(mask) + 1e-6)
        if not _rank(rows, Z_95) >= 1:
            return None
        below, above = (max(_rank(rows, z), 1) for z in margins)
        low, high = self._quantiles(mask, (below - 0.5) / rows, 1 - (above - 0.5) / rows)
        return low, high

    def _quantiles(self, mask: Bools, *shares: float) -> list[float]:
        values, masses = self.target.values[mask].astype(float), self.target.masses_of(mask)
        return list(np.quantile(values, shares, method="inverted_cdf", weights=masses).tolist())

    @cached_property
    def has_lift(self) -> bool:
        return bool(self.target.values.min() >= 0)

    @property
    def figure_name(self) -> str:
        return "median"

    @property
    def scores_name(self) -> str:
        return f"the ranks of {self.subject}"

    @property
    def title(self) -> str:
        return f"Where is {self.subject} typically {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        target = self.target
        if 2 * target.size(target.values == self.overall) <= target.size():
            return ()
        return (
            f"Most rows have {target.column} = {format_value(self.overall)}. Rules are judged by "
            "the ranks of all their rows, so one can stand out and still have that median.",
        )

    def _statement(self, figure: str) -> str:
        return f"the median {self.subject} is {figure}"


def _rank(rows: int, z: float) -> float:
    """Of the value that lies z standard errors below the median."""
    from scipy.special import betainc, ndtr

    if z > FAR_Z:
        return min(_rank(rows, FAR_Z), math.floor((rows - z * math.sqrt(rows)) / 2))
    # The binomial's quantile. scipy.stats has it, but is slow to load.
    return bisect_left(range(rows), ndtr(-z), key=lambda k: betainc(rows - k, k + 1, 0.5))


def percentiles(target: Target) -> Floats:
    """For each row, the share of rows that are lower. Ties count half."""
    places = np.unique(target.values, return_inverse=True)[1]
    masses = np.bincount(places, target.masses)
    return np.asarray((masses.cumsum() - masses / 2) / masses.sum())[places]
