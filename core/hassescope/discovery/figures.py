"""How the question's figure fares in a set of rows against the rest, in numbers and in words."""

import msgspec

from hassescope.base.bits import Bools
from hassescope.base.formatting import counted, percent
from hassescope.model.conditions import describe
from hassescope.questions import Question


class Figures(msgspec.Struct, frozen=True, kw_only=True):
    """A level is the question's figure, such as a rate or a mean. Of too few rows it is None."""

    size: int
    coverage: float
    """The share of all rows."""
    level: float | None
    rest: float | None
    lift: float | None
    """The level over that of all rows; None if a ratio means nothing, as with negative values."""
    interval: tuple[float, float] | None
    """For the level, at 95%."""


def measure(question: Question, mask: Bools) -> Figures:
    level, overall, size = question.estimate(mask), question.overall, question.target.size(mask)
    return Figures(
        size=size,
        coverage=size / question.target.size(),
        level=level,
        rest=question.estimate(~mask),
        lift=level / overall if question.has_lift and overall and level is not None else None,
        interval=question.interval(mask),
    )


def sentence(rule: str, question: Question, figures: Figures) -> str:
    """Which rows, how many, and their level against the rest."""
    if not figures.size:
        return f"No row has {rule}."
    rows = counted(figures.size, "row")
    if figures.level is None:
        return f"Of the {rows} where {rule}, {question.lacking}."
    finding = question.statement(question.format(figures.level, figures.rest))
    around = f" where {describe(question.within)}" * bool(question.within)
    if figures.coverage == 1:
        return f"In all {rows}{around}, {finding}."
    share = f"{percent(figures.coverage)} of {'those searched' if around else 'all'}"
    if question.settings.period:
        part, whole = map(question.format, (figures.level, figures.level + (figures.rest or 0.0)))
        return f"The {rows} ({share}) where {rule} make {part} of the change of {whole}{around}."
    return (
        f"Of the {rows} ({share}) where {rule}, {finding}, "
        f"against {question.format(figures.rest, figures.level)} in the rest{around}."
    )
