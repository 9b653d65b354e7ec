"""What a picture of some rows against the rest shows, apart from how it is drawn."""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.target import Target
from hassescope.questions.intervals import Interval

_MOST_POINTS = 1_000


class Arm(NamedTuple):
    size: int
    outcome: float | None
    """Its rate or mean as observed, with no adjustment."""
    text: str


class Effects(NamedTuple):
    """One line of a forest plot."""

    effect: float | None
    interval: Interval | None
    treated: Arm
    control: Arm


class Forest(NamedTuple):
    axis: str
    is_share: bool
    """Whether an effect of 0.1 is 10 percentage points."""
    treated_name: str
    control_name: str
    inside: Effects
    rest: Effects
    overall: Effects


class Curve(NamedTuple):
    """Steps: each share holds from its time to the next. The band is at 95%."""

    times: Floats
    shares: Floats
    low: Floats
    high: Floats
    at_risk: Floats
    """The rows, whatever their weights, that were followed to this time or longer."""


class AtRisk(NamedTuple):
    """The rows that are still followed at a few round times."""

    times: list[float]
    inside: list[int]
    rest: list[int]


class Curves(NamedTuple):
    """Kaplan and Meier's."""

    x_axis: str
    y_axis: str
    inside: Curve
    rest: Curve
    at_risk: AtRisk


class Cloud(NamedTuple):
    """Some of the rows as points, and a line through all of them."""

    x: Floats
    y: Floats
    line: tuple[tuple[float, float], tuple[float, float]] | None
    """Its two ends, each as x and y."""


class Scatter(NamedTuple):
    x_axis: str
    y_axis: str
    inside: Cloud
    rest: Cloud
    has_dates: bool = False
    """Whether x counts days from 1970."""


class Confusion(NamedTuple):
    """Rows by the true class (down) and the predicted one (across); weighted, if they are."""

    classes: tuple[str, ...]
    inside: Floats
    rest: Floats
    weighting: str = ""


class Timeline(NamedTuple):
    """A metric at each step of two periods. It is NaN where there are no rows."""

    steps: list[str]
    is_later: Bools
    periods: tuple[str, str]
    metric: str
    is_share: bool
    inside: Floats
    rest: Floats
    share_name: str
    shares: Floats


Picture = Forest | Curves | Scatter | Confusion | Timeline


def rows_to_plot(target: Target, mask: Bools) -> Ints:
    """All of them if they are few; or else a sample, in which a row counts as often as it does."""
    rows = np.flatnonzero(mask)
    if len(rows) <= _MOST_POINTS:
        return rows
    masses = target.masses_of(mask)
    return np.random.default_rng(0).choice(rows, _MOST_POINTS, p=masses / masses.sum())
