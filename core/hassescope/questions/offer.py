"""A kind of question as it is offered to someone who has a table: its words and its choices."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hassescope.model.settings import PARTS, Settings, asking_parts, unasked, unset
from hassescope.model.table import Table
from hassescope.model.target import class_labels, classes_to_seek
from hassescope.questions.slips import ALL, range_without_slips

MOST_VALUES = 12
"""Of a column that is offered as a treatment or an event."""


class Choice(NamedTuple):
    """One field of the settings."""

    field: str
    label: str
    help: str
    options: Callable[[Table, Settings], list[str | None]]
    """First what holds if the field is not set, or None; then what it can be set to.

    An empty list means that there is nothing to choose. For a switch, any other shows it.
    """
    names: dict[str, str] = {}
    """Plain words for those options that need them."""
    is_optional: bool = False
    """Of a column: whether the question can do without it."""
    can_be_typed: bool = False
    """Whether it may be something that is not among the options."""


def _all_columns(table: Table, _settings: Settings) -> list[str | None]:
    return [None, *table.columns]


TARGET = Choice("target", "Target", "The column whose unusual values you look for.", _all_columns)
CLASS = Choice(
    "positive",
    "Class",
    "The value of the target to look for.",
    lambda table, settings: classes_to_seek(table, settings.target),
    {"": "Its mean"},
)
RANGE = Choice(
    "target_range",
    "Values kept",
    "The target has a value so far out that it would hide every difference. It may be a slip.",
    lambda table, asked: ["", ALL] if range_without_slips(table, asked) else [],
    {"": "All but slips", ALL: "All"},
)


class Offer(NamedTuple):
    name: str
    wording: str
    help: str
    sample: str
    """The name of a sample whose settings ask it."""
    choices: tuple[Choice, ...] = (TARGET, CLASS, RANGE)
    directions: tuple[str, str] | None = ("High", "Low")
    """What "high" and "low" mean; None if the rows decide which way is sought."""
    preset: dict[str, str] = {}
    """The settings that ask it, if no column does."""
    least_rows: int = 1
    """The default minimum size of a rule, unless that is over a tenth of the table."""

    @property
    def needs(self) -> tuple[Choice, ...]:
        """The columns that must be chosen, from the target on."""
        return tuple(
            each
            for each in self.choices
            if PARTS[each.field].names == "column" and not each.is_optional
        )

    def columns(self, settings: Settings) -> tuple[str, ...]:
        """Those that the settings name for it beside the target."""
        asked = asking_parts(settings)
        return tuple(asked[each.field] for each in self.choices if each.field in asked)

    def can_become(self, settings: Settings) -> bool:
        """Whether the settings ask for nothing that it lacks."""
        return {*asking_parts(settings)} <= {each.field for each in self.choices}

    def is_preset(self, settings: Settings) -> bool:
        return any(getattr(settings, field) == value for field, value in self.preset.items())

    def is_asked(self, settings: Settings) -> bool:
        needed = (each.field for each in self.needs if PARTS[each.field].asks)
        return (
            self.can_become(settings)
            and {*needed} <= {*asking_parts(settings)}
            and (not self.preset or self.is_preset(settings))
        )

    @property
    def changes(self) -> dict[str, Any]:
        """What to set when it is chosen in place of another, before its own choices are made."""
        return unasked() | unset("positive", "target_range", "quality", "direction") | self.preset


PLAIN = Offer(
    "level",
    "Where is it high or low?",
    "Finds groups in which a class is unusually common, or a number unusually high on average.",
    "titanic",
)


def columns_that(
    can_serve: Callable[[Table, str], bool], *beside: str
) -> Callable[[Table, Settings], list[str | None]]:
    """Options that are columns, but not those that the fields `beside` have taken."""

    def options(table: Table, settings: Settings) -> list[str | None]:
        taken = [getattr(settings, field) for field in beside]
        return [
            None,
            *(name for name in table.columns if name not in taken and can_serve(table, name)),
        ]

    return options


def is_number(table: Table, name: str) -> bool:
    return table.columns[name].kind == "number"


def few_values(table: Table, name: str | None) -> list[str]:
    """Those of a column that has few; or else nothing."""
    if name is None or name not in table.columns or not has_few_values(table, name):
        return []
    return list(class_labels(table, name).categories)


def has_few_values(table: Table, name: str) -> bool:
    """Two or more, or one beside blanks."""
    cells = table.frame[name]
    if cells.iloc[:1000].nunique() > MOST_VALUES:
        return False
    return 2 - cells.hasnans <= cells.nunique() <= MOST_VALUES


WEIGHING = (
    Choice(
        "count",
        "Counts",
        "A column that says how many rows each row stands for.",
        columns_that(is_number, "target", "weight"),
    ),
    Choice(
        "weight",
        "Survey weights",
        "A column of weights. They change the figures, but add no evidence.",
        columns_that(is_number, "target", "count"),
    ),
)
"""These go with every question."""
