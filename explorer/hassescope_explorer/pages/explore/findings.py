"""The selected subgroup as a sentence, and the panels that unfold beneath it."""

import time
from dataclasses import dataclass

import streamlit as st

from hassescope.discovery.inspection import Reading, read_rule, rule_of
from hassescope.discovery.result import Discovery
from hassescope.discovery.standing import against_chance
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
_COLOURS = {True: "blue", False: "orange", None: "gray"}


@dataclass
class Unfolded:
    panel: str | None = None
    turn: float = 0.0
    """When it was chosen."""

    def unfold(self, panel: str | None) -> None:
        self.panel, self.turn = panel, time.time()


def show_findings(discovery: Discovery) -> None:
    workspace = state.current()
    intent, reading = _selected(workspace, discovery)
    unfolded = workspace.page_state(Unfolded)
    with st.container(border=True, key="findings"):
        st.segmented_control(
            "Look closer",
            list(_ICONS),
            format_func=lambda name: f":material/{_ICONS[name]}: {name}",
            label_visibility="collapsed",
            help="Open a panel on the selected subgroup or on the whole list.",
            **state.controlled("panel", unfolded.panel, unfolded.unfold),
        )
        with st.container(gap="xxsmall"):
            parts = reading.sentence.partition(f" {describe(reading.conditions)}")
            before, rule, after = map(literal, parts)
            st.markdown(f"{before} **{rule}**{after}" if rule else before)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                if reading.conditions:
                    words, reason, holds = against_chance(discovery, reading.found)
                    st.markdown(f":{_COLOURS[holds]}-badge[{words}] :small[{literal(reason)}]")
                _offer_other_rule(workspace, discovery)
        if unfolded.panel:  # It unfolds below the edge of a small window.
            data = {"key": "findings", "turn": unfolded.turn}
            component("reveal", isolated=False)(key="reveal", data=data)
        _show_panel(unfolded.panel, discovery, reading, intent)


def _selected(workspace: Workspace, discovery: Discovery) -> tuple[tuple[int, ...], Reading]:
    """The selected concept, or else the best; and its rule, or the edited one."""
    best = discovery.subgroups[0].intent if discovery.subgroups else ()
    intent = workspace.selection[0] if workspace.selection else best
    if workspace.work.is_editing:
        conditions = discovery.edited or ()
    else:
        inputs = (discovery.problem, intent)
        conditions = workspace.cached("rule", inputs, lambda: rule_of(discovery, intent))
    about = (discovery.problem, discovery.validation, conditions)
    return intent, workspace.cached("reading", about, lambda: read_rule(discovery, conditions))


def _offer_other_rule(workspace: Workspace, discovery: Discovery) -> None:
    """The way from the edited rule to the found one, or back."""
    if workspace.work.is_editing:
        purpose = "Discard your changes, and return to the rule that you began with."
        st.button("Reset", "reset", purpose, workspace.work.reset_rule, icon=":material/undo:")
    elif discovery.edited:
        purpose, rule = literal(describe(discovery.edited)), [discovery.edited]
        st.button("Your edited rule", "edited", purpose, workspace.work.edit_rule, rule)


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
