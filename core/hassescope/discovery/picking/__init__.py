"""Conditions of which a column has too many to try them all. Each round gets the promising ones.

They pay for all that they were picked from, so the test of evidence is as strict as if all had
been tried.
"""

from collections.abc import Iterator
from typing import Protocol

from hassescope.base.bits import Floats
from hassescope.discovery.picking.parts import Parts
from hassescope.discovery.picking.runs import runs_of
from hassescope.discovery.picking.values import RareValues
from hassescope.model.conditions import Condition
from hassescope.model.parts import FREE_TEXT, kind_of_parts
from hassescope.model.scaling import MOST_CATEGORIES
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.finding import NAMES_UNITS


class Picker(Protocol):
    topic: str
    """As its conditions have it."""
    tried: float

    def pick(self, deviations: Floats, is_first: bool) -> list[Condition]:
        """`deviations` are high in the rows that are sought, and have a mean of 0."""


def pickers(table: Table, scored: Target) -> Iterator[Picker]:
    masses = scored.row_masses
    for name, column in table.columns.items():
        if name == scored.column or column.left_out not in (None, FREE_TEXT, NAMES_UNITS):
            continue
        if column.left_out == NAMES_UNITS:
            yield RareValues(table, name, masses)
        elif column.is_quantity:
            for runs in runs_of(table, name, masses):
                is_season = column.kind == "date" and runs.cycle == "month"
                if not (
                    is_season and runs.follows_trend(table.numbers(name), scored.deviations[0])
                ):
                    yield runs
        elif column.kind != "ordered":
            cells = table.frame[name].cat.categories
            parts = Parts(table, name, part, scored) if (part := kind_of_parts(cells)) else None
            yield from filter(None, [parts])
            if len(cells) > MOST_CATEGORIES and not (
                column.left_out or (parts and parts.is_only_parts)
            ):
                yield RareValues(table, name, masses)
