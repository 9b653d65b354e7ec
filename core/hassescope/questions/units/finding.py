"""Which units a table has."""

from collections.abc import Mapping

from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.unit import Unit


def find_units(
    table: Table, outcomes: Mapping[str, Target], settings: Settings
) -> tuple[Table, tuple[Unit, ...]]:
    return table, tuple(Unit((table.column(name).name,)) for name in settings.unit or ())
