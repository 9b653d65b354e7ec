"""A cross table whose crosses and names can be edited, and whose rows and columns can be picked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import msgspec

from hassescope.lessons.sheet import Sheet
from hassescope_explorer.components.browser import component, heard
from hassescope_explorer.components.diagram import fluid
from hassescope_explorer.session import state

Side = Literal["objects", "attributes"]


@dataclass
class Marking:
    """What stands out in the table, by the numbers of rows and columns."""

    extent: Sequence[int] = ()
    intent: Sequence[int] = ()
    implied: Sequence[int] = ()
    """The attributes that an implication claims for the extent."""
    picked: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    faded: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    losses: Sequence[int] = ()
    """For each attribute, the objects of the extent that lack it."""
    signs: Sequence[Sequence[str]] = ()
    """What stands in the cells that have no cross, one row an object."""


def show_cross_table(
    sheet: Sheet,
    marking: Marking,
    height: int,
    on_edit: Callable[..., object] | None = None,
    on_pick: Callable[[Mapping[Side, Sequence[int]]], object] | None = None,
) -> None:
    """`on_edit` gets the new `objects`, `columns` and `crosses`.

    The browser sends the whole table or pick each time, so quick clicks cannot be lost.
    """
    last = state.current().held("last message", 0)

    def hear(event: str, told: dict[str, Any]) -> None:
        last.set(told["serial"])
        if event == "edit" and on_edit:
            on_edit(**told["value"])
        elif event == "pick" and on_pick:
            on_pick(told["value"])

    data = {
        "table": {
            "objects": sheet.objects,
            "columns": sheet.columns,
            "crosses": sheet.whole.cells.tolist(),
        },
        "hasClass": sheet.has_class,
        "canEdit": on_edit is not None,
        "canPick": on_pick is not None,
        "marking": msgspec.to_builtins(marking),
        "heard": last.value,
        "height": fluid(height),
    }
    listening = heard("cross-table", edit=partial(hear, "edit"), pick=partial(hear, "pick"))
    component("cross_table")(data=data, **listening)
