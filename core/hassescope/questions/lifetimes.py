"""The estimates of survival analysis: Kaplan and Meier's curve, Cox's ratio, the log-rank test."""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.formatting import format_number
from hassescope.model.target import Target
from hassescope.questions.intervals import Interval, Margins
from hassescope.questions.pictures import Curve
from hassescope.questions.question import Detail
from hassescope.questions.units.errors import widened_for_units

_MOST_TIES = 100
"""More tied events than this are spread over so many steps of Efron's correction."""
_FARTHEST_LOG_RATIO = 30.0
_FEW_EVENTS = 10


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
        rows = self._from_then_on(mask, self._weighing.row_counts[mask])
        starts = (0.0, 1.0, 1.0, 1.0, rows[0])
        return Curve(*map(np.append, starts, (self.times[steps], shares, low, high, rows[steps])))

    def log_rank(self, mask: Bools) -> float:
        """The one-sided p-value that these rows have the event sooner than the rest."""
        from scipy.special import gammainc, ndtr

        weighing, (inside, rest) = self._weighing, (self._risks(rows) for rows in (mask, ~mask))
        at_risk, events = inside.at_risk + rest.at_risk, inside.events + rest.events
        share, hazard = inside.at_risk / at_risk, events / at_risk
        own, other = (
            self._from_then_on(rows, weighing.masses_of(rows) * weighing.weights_of(rows))
            for rows in (mask, ~mask)
        )
        ties = (1 - hazard) / (1 - (own + other) / at_risk**2).clip(1e-12)
        variance = (hazard * ties) @ ((1 - share) ** 2 * own + share**2 * other)
        if weighing.weights is not None:  # The rows with the event may be those that weigh most.
            seen = inside.squared_events @ (1 - share) ** 2 + rest.squared_events @ share**2
            variance = max(variance, seen)
        if not variance > 0:
            return 1.0
        surplus = (inside.events - events * share).sum()
        p_value, expected = ndtr(-surplus / math.sqrt(variance)), (events * share).sum()
        if weighing.weights is None and expected < min(_FEW_EVENTS, events.sum() / 2):
            # Where few events are expected, one or two more would seem far out on a normal curve.
            seen = round(inside.events.sum())
            p_value = max(p_value, gammainc([seen, seen + 1], expected).mean())
        return float(p_value)

    def time_lived(self, mask: Bools, horizon: float) -> Floats:
        """For each of these rows, up to the horizon, with censoring made up for.

        These are pseudo-values: their mean is the area under the curve, and each is the row's
        pull on it (Andersen and Perme 2010). Without censoring they are the times themselves.
        """
        risks, places = self._risks(mask), self._places[mask]
        hazard = risks.events / risks.at_risk.clip(1e-300)
        widths = np.diff(self.times.clip(max=horizon), append=horizon)
        beyond = ((1 - hazard).cumprod() * widths)[::-1].cumsum()[::-1]
        left = risks.at_risk - risks.events
        stakes = np.divide(
            beyond * risks.at_risk[0], left, np.zeros(len(left)), where=left > 1e-9 * risks.at_risk
        )
        pulls = (stakes * hazard).cumsum()[places] - stakes[places] * self._events[mask]
        return np.asarray(min(self.times[0], horizon) + beyond[0] + pulls)

    def hazard_ratio(self, mask: Bools, z: float) -> tuple[float, Interval] | None:
        """Of these rows to the rest, with Efron's handling of ties. None if it is 0 or infinite."""
        from scipy.optimize import brentq
        from scipy.special import expit

        inside, rest, weighing = self._risks(mask), self._risks(~mask), self._weighing
        ties = np.bincount(self._places, self._events * weighing.row_counts)
        steps = ties.clip(max=_MOST_TIES).astype(np.int64)
        at = np.repeat(np.arange(len(steps)), steps)
        turns = np.arange(len(at)) - (steps.cumsum() - steps)[at]
        gone = (turns + 0.5) / steps[at] - 0.5 / ties[at]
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
        width = z * math.sqrt(variance) / information
        return math.exp(log_ratio), (
            math.exp(log_ratio - width),
            math.exp(min(log_ratio + width, 700)),
        )

    def _from_then_on(self, mask: Bools, amounts: Ints | Floats) -> Floats:
        """For each time, the sum over those of these rows that were followed at least so long."""
        return self._by_time(mask, amounts)[::-1].cumsum()[::-1]

    def _by_time(self, mask: Bools, amounts: Ints | Floats) -> Floats:
        return np.bincount(self._places[mask], amounts, len(self.times)).astype(float)

    def _risks(self, mask: Bools) -> Risks:
        masses, events = self._weighing.masses_of(mask), self._events[mask]
        ended = self._by_time(mask, masses * events)
        squared = self._by_time(mask, masses * events * self._weighing.weights_of(mask))
        return Risks(self._from_then_on(mask, masses), ended, squared)


def hazard_ratio(times: Target, events: Bools, mask: Bools, name: str = "hazard ratio") -> Detail:
    """Of these rows to the rest. Its interval widens as far as either side's units demand."""
    lifetimes = Lifetimes(times, events)
    residuals = times.with_scores(lifetimes.martingale_residuals())
    z = max(widened_for_units(Margins(), residuals, rows).below for rows in (mask, ~mask))
    ratio, interval = lifetimes.hazard_ratio(mask, z) or (None, None)
    if interval is None:
        return Detail(name, ratio, None, format_number(ratio))
    low, high = map(format_number, interval)
    return Detail(name, ratio, interval, f"{format_number(ratio)} ({low} to {high})")


def late_time(curve: Curve, one_in: int = 4) -> float:
    """The last at which one in so many rows is still followed."""
    return float(curve.times[curve.at_risk >= curve.at_risk[0] / one_in][-1])


def median_time(times: Floats, shares: Floats) -> float | None:
    """When a curve first falls to one half, if it does."""
    reached = times[shares <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else None
