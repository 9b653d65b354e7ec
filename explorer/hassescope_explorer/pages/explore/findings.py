"""The selected subgroup as a sentence, and the panels that unfold beneath it."""

import time
from dataclasses import dataclass

import streamlit as st

from hassescope.discovery.inspection import Reading, listed, read_rule, rule_of
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import describe
from hassescope_explorer.components.browser import component
from hassescope_explorer.pages.explore import chance, compare, editor, handing_on, subgroup
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace

_ICONS = {
    "Inspect": "search",
    "Compare": "scatter_plot",
    "Edit the rule": "edit",
    "Test": "science",
    "Hand on": "share",
}


@dataclass
class Unfolded:
    panel: str | None = None
    turn: float = 0.0
    """When it was chosen."""


def show_findings() -> None:
    workspace = state.current()
    discovery = workspace.result
    if discovery is None:
        return
    intent, reading = _selected(workspace, discovery)
    unfolded = workspace.cached("unfolded", (), Unfolded)

    def unfold(panel: str | None) -> None:
        unfolded.panel, unfolded.turn = panel, time.time()
        # A first selection brings the concept's own panel, which would later push this one down.
        if discovery.subgroups:
            workspace.selection = workspace.selection or (intent,)

    with st.container(border=True, key="findings"):
        with st.container(
            horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
        ):
            st.segmented_control(
                "Look closer",
                list(_ICONS),
                format_func=lambda name: f":material/{_ICONS[name]}: {name}",
                label_visibility="collapsed",
                help="Open a panel on the selected subgroup or on the whole list.",
                **state.controlled("panel", unfolded.panel, unfold),
            )
            chance.show_trust(discovery, listed(discovery, reading.conditions))
        parts = reading.sentence.partition(f" {describe(reading.conditions)}")
        before, rule, after = map(literal, parts)
        st.markdown(f"{before} **{rule}**{after}" if rule else before)
        if unfolded.panel:  # It unfolds below the edge of a small window.
            data = {"key": "findings", "turn": unfolded.turn}
            component("reveal", isolated=False)(key="reveal", data=data)
        _show_panel(unfolded.panel, discovery, reading, intent)


def _selected(workspace: Workspace, discovery: Discovery) -> tuple[tuple[int, ...], Reading]:
    """The selected concept, or else the best, and its rule as the user may have edited it."""
    best = discovery.subgroups[0].intent if discovery.subgroups else ()
    intent = workspace.selection[0] if workspace.selection else best
    draft = editor.draft_for(discovery, intent)
    conditions = draft if draft is not None else rule_of(discovery, intent)
    inputs = (discovery.problem, discovery.settings, conditions)
    return intent, workspace.cached("reading", inputs, lambda: read_rule(discovery, conditions))


def _show_panel(
    name: str | None, discovery: Discovery, reading: Reading, intent: tuple[int, ...]
) -> None:
    match name:
        case "Inspect":
            subgroup.show(discovery, reading)
        case "Compare":
            compare.show(discovery, intent)
        case "Edit the rule":
            editor.show(discovery, reading, intent)
        case "Test":
            chance.show(discovery)
        case "Hand on":
            handing_on.show(discovery, reading)
