"""The line of least squares through some rows."""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.model.target import Target

_WIDEST_SCALE = 1e60


class Line(NamedTuple):
    x: float
    y: float
    """These two are the means, through which it passes."""
    slope: float
    error: float
    """The slope's standard error (HC3), which allows for a spread that varies along the line."""
    rows: float
    """The effective ones."""

    def at(self, x: Floats) -> Floats:
        return self.y + self.slope * (x - self.x)

    def ends(self, x: Floats) -> tuple[tuple[float, float], tuple[float, float]]:
        low, high = self.at(np.array([x.min(), x.max()])).tolist()
        return (float(x.min()), low), (float(x.max()), high)


def check_scale(name: str, numbers: Bools | Floats) -> None:
    """A line's error multiplies four numbers, which must neither overflow nor vanish."""
    largest = float(np.abs(numbers).max())
    if largest and not 1 / _WIDEST_SCALE < largest < _WIDEST_SCALE:
        size = "large" if largest > 1 else "small"
        raise InputError(f"The numbers in {name!r} are too {size}. Give them in other units.")


def fit_line(x: Floats, y: Bools | Floats, weighing: Target, mask: Bools) -> Line | None:
    """None if the rows are too few, or all at one x."""
    x, y, rows = x[mask], y[mask], weighing.effective_size(mask)
    if rows < 3 or not np.ptp(x):
        return None
    masses, weights = weighing.masses_of(mask), weighing.weights_of(mask)
    mean_x, mean_y = (float(np.average(each, weights=masses)) for each in (x, y))
    across, up = x - mean_x, y - mean_y
    squares = masses @ across**2
    slope = float(masses @ (across * up) / squares)
    leverages = weights * (1 / masses.sum() + across**2 / squares)
    pulls = across * (up - slope * across) / (1 - leverages).clip(1e-6)
    return Line(
        mean_x, mean_y, slope, math.sqrt((masses * weights) @ pulls**2) / float(squares), rows
    )
