"""A cross table whose crosses and names can be edited, and whose rows and columns can be picked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import streamlit as st

from hassescope.lessons.sheet import Sheet
from hassescope_explorer.components.browser import component
from hassescope_explorer.components.diagram import fluid

Side = Literal["objects", "attributes"]
_KEY = "cross-table"


@dataclass
class Marking:
    """What stands out in the table, by the numbers of rows and columns."""

    extent: Sequence[int] = ()
    intent: Sequence[int] = ()
    picked: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    hidden: Sequence[int] = ()
    """The attributes outside a projection."""
    losses: Sequence[int] = ()
    """For each attribute, the objects of the extent that lack it."""


def show_cross_table(
    sheet: Sheet,
    marking: Marking,
    on_edit: Callable[..., object],
    on_pick: Callable[[Mapping[Side, Sequence[int]]], object],
    height: int,
) -> None:
    """`on_edit` gets the new `objects`, `columns` and `crosses`.

    The browser sends the whole table or pick each time, so quick clicks cannot be lost.
    """

    def heard(event: str) -> Any:
        told = st.session_state[_KEY][event]
        st.session_state[f"{_KEY}-heard"] = told["serial"]
        return told["value"]

    data = {
        "table": {
            "objects": sheet.objects,
            "columns": sheet.columns,
            "crosses": sheet.whole.to_frame().to_numpy().tolist(),
        },
        "hasClass": sheet.has_class,
        "marking": msgspec.to_builtins(marking),
        "heard": st.session_state.get(f"{_KEY}-heard", 0),
        "height": fluid(height),
    }
    component("cross_table")(
        key=_KEY,
        data=data,
        on_edit_change=lambda: on_edit(**heard("edit")),
        on_pick_change=lambda: on_pick(heard("pick")),
    )
