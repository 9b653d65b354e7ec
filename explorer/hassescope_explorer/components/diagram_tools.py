"""The tools above a diagram: find a concept, change the display, export."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from hassescope import drawing
from hassescope.drawing.labels import Labelling, noun
from hassescope.drawing.parts import MOST_OFFERED, find_concept, findable
from hassescope.lattice import Intent
from hassescope.model.context import Context
from hassescope_explorer.components.controls import Download, show_downloads, show_switch
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

NO_COLOUR = "Nothing"
_FORMATS = {
    "SVG": (".svg", "For the web, and for drawing programs."),
    "PNG": (".png", "For slides and documents."),
    "PDF": (".pdf", "For print."),
    "TikZ": (".tex", "For LaTeX."),
    "GraphML": (".graphml", "For graph programs, such as Gephi and yEd."),
}


@dataclass
class Look:
    labels: Labelling = "reduced"
    sized: bool = True
    colours: dict[tuple[str, ...], str] = field(default_factory=dict)
    """Of each list of shadings that has been offered, the title of the chosen one."""


def show_finder(
    context: Context, key: str, on_select: Callable[[tuple[Intent, ...]], object]
) -> None:
    def find(name: str | None) -> None:
        if name is not None and (intent := find_concept(context, name)) is not None:
            on_select((intent,))
        elif name:
            st.toast(f"Nothing is named {literal(name)}.")

    st.selectbox(
        "Find a concept",
        state.current().cached(f"{key}-findable", (context,), lambda: findable(context)),
        index=None,
        placeholder="Find…",
        accept_new_options=max(context.n_objects, context.n_attributes) > MOST_OFFERED,
        label_visibility="collapsed",
        help=f"Type an attribute, or one {noun(context)}, to select its concept.",
        **state.controlled(f"{key}-find", None, find),
    )


def show_display(
    look: Look, colours: tuple[str, ...], colour: str, fingerprint: str, key: str
) -> None:
    def recolour(title: str) -> None:
        look.colours[colours] = title

    def tidy() -> None:
        positions.pop(fingerprint, None)

    positions = state.current().positions
    with st.popover("Display", help="Labels, colours and sizes."):
        show_switch(
            "Labels",
            {"reduced": "Reduced", "full": "Full", "counts": "Counts"},
            "Reduced: each name once. Full: every name at every concept. Counts: sizes.",
            labelled=True,
            **state.bound_to(look, "labels", f"{key}-labels"),
        )
        st.radio(
            "Colour by",
            [*colours, NO_COLOUR],
            format_func=literal,
            help="The legend under the diagram gives the scale.",
            **state.controlled(f"{key}-colour", colour, recolour),
        )
        st.toggle(
            "Size by extent",
            help="Larger discs hold more.",
            **state.bound_to(look, "sized", f"{key}-sized"),
        )
        moved = fingerprint in positions
        st.button(
            "Tidy up",
            f"{key}-tidy",
            "Lay the diagram out afresh." if moved else "No concept has been moved.",
            tidy,
            disabled=not moved,
        )
        st.caption(
            "Drag a concept to move it, and the background to pan. Ctrl and the wheel zoom. "
            "Shift-click a second concept for meet and join. Arrow keys and Enter work too.",
            width=290,
        )


def show_export(diagram: drawing.Diagram, key: str) -> None:
    files = {
        title: Download(f"diagram{suffix}", partial(drawing.export, diagram, suffix), use)
        for title, (suffix, use) in _FORMATS.items()
    }
    with st.popover("Export", help="Save the diagram as it is shown."):
        show_downloads(files, key, width="stretch")
