"""The estimates of survival analysis: Kaplan and Meier's curve, and Cox's hazard ratio."""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.target import Target
from hassescope.questions.intervals import Z_95, Interval, Margins
from hassescope.questions.pictures import Curve

_MOST_TIES = 100
"""More tied events than this are spread over so many steps of Efron's correction."""
_FARTHEST_LOG_RATIO = 30.0


class Risks(NamedTuple):
    """For each distinct time, weighted sums over some rows."""

    at_risk: Floats
    events: Floats
    squared_events: Floats
    """With each weight squared."""


class Lifetimes:
    def __init__(self, times: Target, events: Bools) -> None:
        self._weighing, self._events = times, events
        self.times: Floats
        self._places: Ints
        self.times, self._places = np.unique(times.values.astype(float), return_inverse=True)

    def martingale_residuals(self) -> Floats:
        """A row's event, less the events to expect in its time. Their sum is the log-rank's."""
        risks = self._risks(self._weighing.all_rows)
        return np.asarray(self._events - (risks.events / risks.at_risk).cumsum()[self._places])

    def curve(self, mask: Bools, margins: Margins = Margins()) -> Curve:  # noqa: B008
        """From time 0 to the last of these rows. The band is Greenwood's, on the log-log scale."""
        risks = self._risks(mask)
        steps = np.bincount(self._places[mask], minlength=len(self.times)) > 0
        at_risk, events, squared = (each[steps] for each in risks)
        left = (at_risk - events).clip(0)
        shares = (left / at_risk).cumprod()
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            errors = np.sqrt((squared / (at_risk * left)).cumsum()) / -np.log(shares)
            errors = np.nan_to_num(errors, posinf=0.0)
            low, high = (shares ** np.exp(z * errors) for z in (margins.below, -margins.above))
        starts = (0.0, 1.0, 1.0, 1.0, risks.at_risk[0])
        return Curve(*map(np.append, starts, (self.times[steps], shares, low, high, at_risk)))

    def hazard_ratio(self, mask: Bools) -> tuple[float, Interval] | None:
        """Of these rows to the rest, with Efron's handling of ties. None if it is 0 or infinite."""
        from scipy.optimize import brentq
        from scipy.special import expit

        inside, rest, weighing = self._risks(mask), self._risks(~mask), self._weighing
        copies = self._events if weighing.counts is None else self._events * weighing.counts
        ties = np.bincount(self._places, copies)
        steps = ties.clip(max=_MOST_TIES).astype(np.int64)
        at = np.repeat(np.arange(len(steps)), steps)
        gone = (np.arange(len(at)) - (steps.cumsum() - steps)[at] + 0.5) / steps[at] - 0.5 / ties[
            at
        ]
        masses = (inside.events + rest.events)[at] / steps[at]
        with np.errstate(divide="ignore"):
            own, other = (
                np.log(each.at_risk[at] - gone * each.events[at]) for each in (inside, rest)
            )

        def surplus(log_ratio: float) -> float:
            return float(inside.events.sum() - masses @ expit(log_ratio + own - other))

        far, rounding = _FARTHEST_LOG_RATIO, 1e-10 * masses.sum()
        if surplus(-far) <= rounding or surplus(far) >= -rounding:
            return None
        log_ratio = brentq(surplus, -far, far)
        shares = expit(log_ratio + own - other)
        information = masses @ (shares * (1 - shares))
        # An event tells less in a survey, by as much as the weights of its side vary.
        spread = [each.squared_events.sum() / each.events.sum() for each in (inside, rest)]
        variance = masses @ (
            shares * (1 - shares) * ((1 - shares) * spread[0] + shares * spread[1])
        )
        width = Z_95 * math.sqrt(variance) / information
        return math.exp(log_ratio), (math.exp(log_ratio - width), math.exp(log_ratio + width))

    def _risks(self, mask: Bools) -> Risks:
        masses, events = self._weighing.masses_of(mask), self._events[mask]
        leaving, ended, squared = (
            np.bincount(self._places[mask], each, len(self.times)).astype(float)
            for each in (masses, masses * events, masses * events * self._weighing.weights_of(mask))
        )
        return Risks(leaving[::-1].cumsum()[::-1], ended, squared)


def median_time(times: Floats, shares: Floats) -> float | None:
    """When a curve first falls to one half, if it does."""
    reached = times[shares <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else None
