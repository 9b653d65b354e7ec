"""The findings of every class, in one list beside one diagram."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.matching import findings_of
from hassescope.drawing.classes import class_lattice
from hassescope.sharing import export
from hassescope_explorer.components.controls import download
from hassescope_explorer.components.diagram import Selection, show_lattice, tool_row
from hassescope_explorer.components.ranking import show_class_ranking
from hassescope_explorer.components.subgroups import COLUMNS, HEIGHT, TOOL_ROW, show_lead
from hassescope_explorer.session import state
from hassescope_explorer.session.next_runs import Asking, ask
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace


@dataclass
class Picked:
    finding: tuple[str, int] | None = None
    """Its class and its rank."""
    concepts: Selection = ()


def offer_classes(workspace: Workspace, results: Discoveries, sought: str | None) -> bool:
    """The way between all classes and each one. Return whether all are wanted."""
    asking, names = workspace.page_state(Asking), [*results]

    def turn_to(place: int) -> None:
        asking.shows_all_classes = place < 0
        if place >= 0:
            workspace.return_to(results[names[place]].settings)

    shown = -1 if asking.shows_all_classes else names.index(str(sought))
    st.pills(
        "Class",
        range(-1, len(names)),
        format_func=lambda place: "Every class" if place < 0 else literal(names[place]),
        required=True,
        label_visibility="collapsed",
        help="Each class is a run of its own, with its tests and edited rules.",
        **state.controlled("shown-class", shown, turn_to),
    )
    return asking.shows_all_classes


def show_classes(workspace: Workspace, results: Discoveries) -> None:
    about = tuple(each.problem for each in results.values())
    drawn = workspace.stage("class lattice", about, lambda _: class_lattice(results))
    picked = workspace.page_state(Picked, *about)
    intents = {each[:2]: drawn.lattice[node].intent for node, each in drawn.findings.items()}

    def pick(finding: tuple[str, int]) -> None:
        picked.finding, picked.concepts = finding, (intents[finding],) if finding in intents else ()

    def select(concepts: Selection) -> None:
        picked.concepts = concepts
        picked.finding = next((each for each in intents if (intents[each],) == concepts), None)

    with st.container(gap="xxsmall"):
        st.subheader(literal(results.title), anchor=False)
        show_lead(results.answer)
    listing, diagram = st.columns(COLUMNS, gap="xsmall")
    with listing:
        show_class_ranking(results, picked.finding, pick, HEIGHT + TOOL_ROW)
    with diagram:
        show_lattice(
            drawn.lattice,
            "classes",
            selection=picked.concepts,
            on_select=select,
            marks=drawn.marks,
            names=drawn.names,
            figures=drawn.figures,
            shadings=[drawn.shading],
            keys=drawn.keys,
            counts=results.first.problem.target.counts,
            caption="the first findings of each class",
            width=420,
            height=HEIGHT,
        )
    with tool_row():
        st.button(
            "Look closer",
            "open-finding",
            "Open this finding among those of its class."
            if picked.finding
            else "Select a finding.",
            _open,
            [workspace, results, *(picked.finding or ())],
            icon=":material/search:",
            disabled=not picked.finding,
        )
        stem = f"{Path(results.first.problem.table.name).stem}-classes"
        for label, suffix in (("Report", ".html"), ("CSV", ".csv"), ("JSON", ".json")):
            make = partial(export, results, suffix)
            download(label, stem + suffix, make, "The findings of every class, with their tests.")


def _open(workspace: Workspace, results: Discoveries, name: str, rank: int) -> None:
    ask(workspace, results[name].settings)
    workspace.selection = (findings_of(results[name])[rank - 1].intent,)
