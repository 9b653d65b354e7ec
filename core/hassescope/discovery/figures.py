"""How the target fares in a set of rows against the rest, in numbers and as a sentence."""

import math

import msgspec

from hassescope.base.bits import Bools, Floats
from hassescope.model.settings import Direction
from hassescope.model.target import Target

_Z = 1.959963984540054
"""The normal quantile of a 95% interval."""


class Figures(msgspec.Struct, frozen=True, kw_only=True):
    """A level is the rate of the chosen class, or the mean. Of no rows it is None."""

    size: int
    coverage: float
    """The share of all rows."""
    level: float | None
    rest: float | None
    lift: float | None
    """The level over that of all rows; None if a ratio means nothing, as with negative values."""
    interval: tuple[float, float] | None
    """For the level, at 95%. It takes no account of the search that chose the rows."""


def measure(target: Target, mask: Bools) -> Figures:
    inside, outside = target.values[mask], target.values[~mask]
    level = _level(inside)
    overall = float(target.values.mean())
    has_lift = overall > 0 and target.values.min() >= 0
    return Figures(
        size=len(inside),
        coverage=len(inside) / len(mask),
        level=level,
        rest=_level(outside),
        lift=level / overall if has_lift and level is not None else None,
        interval=_student(inside) if target.is_numeric else _wilson(inside),
    )


def sentence(rule: str, target: Target, figures: Figures) -> str:
    """Which rows, how many, and their level against the rest."""
    if figures.level is None:
        return f"No row has {rule}."
    level = format_level(target, figures.level)
    finding = f"the mean {target} is {level}" if target.is_numeric else f"{level} have {target}"
    rows = f"{figures.size:,} row{'s' * (figures.size != 1)}"
    if figures.rest is None:
        return f"In all {rows}, {finding}."
    return (
        f"Of the {rows} ({percent(figures.coverage)} of all) where {rule}, {finding}, "
        f"against {format_level(target, figures.rest)} in the rest."
    )


def question(target: Target, direction: Direction) -> str:
    unusual = direction if target.is_numeric else {"high": "common", "low": "rare"}[direction]
    return f"Where is {target} unusually {unusual}?"


def level_name(target: Target) -> str:
    return "mean" if target.is_numeric else "rate"


def format_level(target: Target, level: float | None) -> str:
    if level is None:
        return "–"
    if not target.is_numeric:
        return percent(level)
    return f"{level:,.0f}" if 1_000 <= abs(level) < 1e15 else f"{level:.4g}"


def format_interval(target: Target, interval: tuple[float, float] | None) -> str:
    return " to ".join(format_level(target, end) for end in interval) if interval else "–"


def percent(share: float) -> str:
    """With one decimal, or as many as keep it from reading as none or all when it is neither."""
    margin = min(share, 1 - share)
    if margin <= 0:
        return f"{share:.0%}"
    return f"{share:.{max(1, -math.floor(math.log10(margin)) - 2)}%}"


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Evenly spaced from low to high, by 1, 2 or 5 times a power of ten: ticks or bin edges."""
    least = (high - low) / most or 1.0
    power = math.floor(math.log10(least))
    width = next(step * 10.0**power for step in (1, 2, 5, 10, 20) if step * 10.0**power >= least)
    multiples = range(math.ceil(low / width), math.floor(high / width) + 1)
    return [round(multiple * width, -power) for multiple in multiples]


def _level(values: Bools | Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _wilson(hits: Bools | Floats) -> tuple[float, float] | None:
    """Wilson's score interval, which holds up for few rows and for rates near 0 or 1."""
    size, count = len(hits), int(hits.sum())
    if not size:
        return None
    centre = (count + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * math.sqrt(count * (size - count) / size + _Z**2 / 4) / (size + _Z**2)
    return centre - reach if count else 0.0, centre + reach if count < size else 1.0


def _student(values: Bools | Floats) -> tuple[float, float] | None:
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    reach = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return float(values.mean() - reach), float(values.mean() + reach)
