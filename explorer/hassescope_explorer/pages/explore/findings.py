"""The selected subgroup as a sentence, and the panels that unfold beneath it."""

import time
from dataclasses import dataclass

import streamlit as st

from hassescope.discovery.accounts import story
from hassescope.discovery.alternatives import also_shared, other_ways
from hassescope.discovery.inspection import Reading, read_rule, rule_of
from hassescope.discovery.standing import against_chance, edited_against_chance
from hassescope.model.conditions import describe
from hassescope.questions.change.question import Change
from hassescope_explorer.components.browser import component
from hassescope_explorer.pages.explore import chance, compare, editor, handing_on, subgroup
from hassescope_explorer.pages.explore.asking_next import show_actions
from hassescope_explorer.session import state
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.text import capitalized, literal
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


def show_findings(run: KeptRun) -> None:
    workspace, discovery = state.current(), run.result
    intent, reading = _selected(workspace, run)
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
            gap = " " * parts[2].startswith(" ")
            st.markdown(f"{before} **{rule}**{gap}{after}" if rule else before)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                if reading.conditions:
                    words, reason, holds = (
                        against_chance(discovery, reading.found)
                        if reading.found
                        else edited_against_chance(discovery, reading.conditions)
                    )
                    st.markdown(f":{_COLOURS[holds]}-badge[{words}] :small[{literal(reason)}]")
                _offer_other_rules(run)
            _show_story(run, reading)
            _show_other_ways(run, reading)
        show_actions(run, reading.conditions, with_classes=True)
        if unfolded.panel:  # It unfolds below the edge of a small window.
            data = {"key": "findings", "turn": unfolded.turn}
            component("reveal", isolated=False)(key="reveal", data=data)
        _show_panel(unfolded.panel, run, reading, intent)


def _selected(workspace: Workspace, run: KeptRun) -> tuple[tuple[int, ...], Reading]:
    """The selected concept, or else the best; and its rule, or the edited one."""
    discovery = run.result
    best = discovery.subgroups[0].intent if discovery.subgroups else ()
    intent = workspace.selection[0] if workspace.selection else best
    if run.editing:
        conditions = run.editing.rule
    else:
        inputs = (discovery.problem, intent)
        conditions = workspace.cached("rule", inputs, lambda: rule_of(discovery, intent))
    about = (discovery.problem, discovery.validation, conditions)
    return intent, workspace.cached("reading", about, lambda: read_rule(discovery, conditions))


def _show_story(run: KeptRun, reading: Reading) -> None:
    question, found = run.result.problem.question, reading.found
    if isinstance(question, Change) and reading.conditions:
        own = found.change if found and found.change else question.change_in(reading.mask)
        said = story(question, own, found.interval if found and found.change else None)
        lines = [f"{capitalized(each)}." for each in said]
        if found and found.added not in (None, found.size):
            lines.append(f"That is of the {found.added:,} rows that no earlier rule takes.")
        st.markdown(literal(" ".join(lines)))


def _show_other_ways(run: KeptRun, reading: Reading) -> None:
    """The page has the rows, so it may name any category that they share."""
    problem, found, rule = run.result.problem, reading.found, reading.conditions
    if found and found.is_finding:
        others = found.alternatives
        shared = run.stage("shared", (rule,), lambda _: also_shared(problem, rule, others))
        if lines := other_ways(others, shared):
            st.caption("  \n".join(literal(f"{capitalized(each)}.") for each in lines))


def _offer_other_rules(run: KeptRun) -> None:
    """The way from an edited rule to the found one, and to the user's other rules."""
    shown = run.editing.rule if run.editing else None
    if run.editing:
        purpose = "Discard this edited rule, and return to the rule that you began with."
        st.button("Reset", "reset", purpose, run.discard_rule, icon=":material/undo:")
    others = {describe(rule): rule for rule in run.result.edited_rules if rule != shown}
    if len(others) == 1:
        label = "Your other rule" if shown else "Your edited rule"
        st.button(label, "edited", literal(*others), run.open_rule, [*others.values()])
    elif others:
        st.selectbox(
            "Your edited rules",
            others,
            index=None,
            placeholder=f"Your {len(others)} {'other' if shown else 'edited'} rules",
            label_visibility="collapsed",
            help="They stay with this run until you reset them.",
            **state.controlled("edited-rules", None, lambda words: run.open_rule(others[words])),
        )


def _show_panel(name: str | None, run: KeptRun, reading: Reading, intent: tuple[int, ...]) -> None:
    discovery = run.result
    match name:
        case "Inspect":
            subgroup.show(discovery, reading)
        case "Compare":
            compare.show(discovery, intent)
        case "Edit the rule":
            editor.show(run, reading, intent)
        case "Test":
            chance.show(run)
        case "Hand on":
            handing_on.show(discovery, reading)
