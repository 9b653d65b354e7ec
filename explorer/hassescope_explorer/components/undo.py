"""Undo and Redo for what a page shows, as buttons and as keys."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from hassescope_explorer.components.browser import component
from hassescope_explorer.session import state
from hassescope_explorer.session.history import History

Move = Callable[[], None]


def show_undo(history: History[Any], what: str, key: str, take: Callable[[Move], None]) -> None:
    """`take` makes a move in the history, and whatever must go with it. `what` names one step."""

    def step(move: Move) -> None:
        state.current().dismiss()
        take(move)

    component("keys", isolated=False)(key="keys", data=key)
    for label, move, steps, purpose in (
        ("Undo", history.undo, history.earlier, f"Take back the last {what} (Ctrl+Z)."),
        ("Redo", history.redo, history.later, f"Bring back the {what} (Ctrl+Shift+Z)."),
    ):
        st.button(
            label,
            f"{key}-{label.lower()}",
            purpose if steps else f"There is no {what} to {label.lower()}.",
            partial(step, move),
            icon=f":material/{label.lower()}:",
            disabled=not steps,
        )
