"""The choices that ask why something changed."""

from functools import partial

from hassescope.base.errors import InputError
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.change.periods import periods_to_offer, usual_periods
from hassescope.questions.offer import CLASS, TARGET, Choice, Offer, columns_that, is_number

_MOST_VALUES = 200
_TYPING = "You can also type a day, a quarter (2024-Q2) or a range (2024-05-01..2024-05-15)."


def _could_be_a_period(table: Table, name: str) -> bool:
    return table.columns[name].kind == "date" or 1 < table.frame[name].nunique() <= _MOST_VALUES


def _period_columns(table: Table, settings: Settings) -> list[str | None]:
    """The dates first."""
    names = filter(None, columns_that(_could_be_a_period, "target", "per")(table, settings))
    return [None, *sorted(names, key=lambda name: table.columns[name].kind != "date")]


def _periods(table: Table, settings: Settings, place: int) -> list[str | None]:
    if settings.period is None or settings.period not in table.columns:
        return []
    own = ("before", "after")[place]
    try:
        usual = usual_periods(table, settings.replace(**{own: None}))[place]
    except InputError:
        usual = None
    typed = filter(None, [getattr(settings, own)])
    return [usual, *dict.fromkeys([*periods_to_offer(table, settings.period), *typed])]


def _denominators(table: Table, settings: Settings) -> list[str | None]:
    if settings.target is None or settings.total:
        return []
    return columns_that(is_number, "target", "period")(table, settings)


OFFER = Offer(
    "change",
    "Why did it change?",
    "Finds the groups that account for the change of a rate, a mean, a ratio or a total.",
    "bookings",
    (
        TARGET._replace(
            label="Metric",
            help="The column whose rate, mean or total changed.",
            names={"": "The number of rows"},
            is_optional=True,
        ),
        CLASS._replace(names={"": "Its numbers"}),
        Choice(
            "total",
            "Its total",
            "The change of the sum, and not of the rate or the mean.",
            lambda _, settings: ["no"] if settings.target and not settings.per else [],
        ),
        Choice(
            "per",
            "Per",
            "For a ratio, the column that is summed below the line, such as visits.",
            _denominators,
            is_optional=True,
        ),
        Choice(
            "period", "Period", "The date, or the column that names the periods.", _period_columns
        ),
        Choice(
            "before",
            "Before",
            f"The earlier period. {_TYPING}",
            partial(_periods, place=0),
            can_be_typed=True,
        ),
        Choice(
            "after",
            "After",
            f"The later period. {_TYPING}",
            partial(_periods, place=1),
            can_be_typed=True,
        ),
    ),
    directions=None,
)
