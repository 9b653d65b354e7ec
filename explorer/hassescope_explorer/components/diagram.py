"""A lattice on the page: its diagram, which can be dragged and clicked, under a row of tools."""

from array import array
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope import drawing
from hassescope.drawing import Diagram, Shading
from hassescope.drawing.formats import legend_html, to_screen
from hassescope.drawing.labels import Names
from hassescope.drawing.layouts import MOST_ANNEALED, Frame, Point
from hassescope.drawing.parts import coverage
from hassescope.lattice import Intent, Lattice, join, meet
from hassescope_explorer.components import diagram_tools
from hassescope_explorer.components.browser import component
from hassescope_explorer.components.diagram_tools import NO_COLOUR, Look
from hassescope_explorer.session import state

Selection = tuple[Intent, ...]

HEIGHT = 540
"""The pixels that a diagram with its caption and legend gets in a window 768 pixels high."""
_TRIMMINGS = 66
"""The pixels of the caption and the legend."""


@dataclass
class _Memory:
    selection: Selection = ()
    places: dict[Intent, Point] = field(default_factory=dict)
    """Where the concepts of the last drawing stood."""


def show_lattice(
    lattice: Lattice,
    key: str,
    *,
    selection: Selection | None = None,
    on_select: Callable[[Selection], object] | None = None,
    on_expand: Callable[[Intent], object] | None = None,
    highlight: Collection[int] = (),
    marks: Mapping[int, str] | None = None,
    names: Names | None = None,
    shadings: Sequence[Shading] = (),
    steady: bool = False,
    caption: str = "",
    width: int = 600,
    height: int = HEIGHT,
    toolbar: DeltaGenerator | None = None,
) -> Selection:
    """Show the diagram, and return the intents of the concepts selected in it: at most two.

    It keeps its own selection, unless it is given one and an `on_select`. The first of `shadings`
    colours it at first. If it is `steady` and has only gained concepts, the others stay in place.
    `width` is that of its column in a small window, and `toolbar` a `tool_row` with other tools.
    """
    workspace, name = state.current(), drawing.fingerprint(lattice)
    selection = _memory(key).selection if selection is None else selection
    on_select = on_select or (lambda intents: select(key, *intents))
    selected = _nodes(lattice, selection)
    marks = _meet_and_join(lattice, selected) | dict(marks or {})
    colours = {each.title: each for each in (*shadings, Shading("Stability Δ", lattice.deltas))}
    first = shadings[0].title if shadings else NO_COLOUR
    look = workspace.cached(f"{key}-look", tuple(colours), lambda: Look(first))
    toolbar = toolbar or tool_row()
    with toolbar.spinner("Drawing…"):
        points = _positions(lattice, key, (width, height - _TRIMMINGS), names, steady)
        diagram = _drawn(
            lattice,
            key,
            colours.get(look.colour),
            positions=points,
            labels=look.labels,
            names=names,
            sized=look.sized,
            marks=marks,
            highlight=set(highlight),
        )
        share = workspace.cached(f"{key}-share", (name, lattice.context), lambda: coverage(lattice))
    with toolbar:
        diagram_tools.show_finder(lattice.context, key, on_select)
        diagram_tools.show_display(look, list(colours), name, key)
        diagram_tools.show_export(diagram.selecting(selected), key)
    missed = ". The selected one is not among them" if selection and not selected else ""
    data = workspace.cached(f"{key}-picture", (diagram,), lambda: _picture(diagram)) | {
        "name": f"{key}-{name}",
        "caption": ": ".join(filter(None, [share, caption])) + missed,
        "selected": selected,
        "expandable": on_expand is not None,
        "height": fluid(height),
    }
    _mount(
        key,
        data,
        select=lambda nodes: on_select(tuple(lattice[node].intent for node in nodes)),
        move=lambda points: workspace.positions.update({name: [(x, y) for x, y in points]}),
        expand=lambda node: on_expand and on_expand(lattice[node].intent),
    )
    return selection


def select(key: str, *intents: Intent) -> None:
    """Set the selection of a diagram that keeps its own."""
    _memory(key).selection = intents


def tool_row() -> DeltaGenerator:
    return st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center")


def fluid(height: int) -> str:
    """In CSS, these pixels in a window 768 pixels high, and more in a higher one."""
    return f"clamp({height}px, {height / 7.68:.1f}vh, {1.6 * height:.0f}px)"


def _memory(key: str) -> _Memory:
    return state.current().cached(f"{key}-memory", (), _Memory)


def _positions(
    lattice: Lattice, key: str, frame: Frame, names: Names | None, steady: bool
) -> list[Point]:
    """Where the user has left the nodes, or else where the layout puts them."""
    workspace, memory, name = state.current(), _memory(key), drawing.fingerprint(lattice)

    def laid_out(kept: Mapping[int, Point]) -> list[Point]:
        return [(x, y) for x, y in drawing.layout(lattice, frame, kept=kept, names=names).tolist()]

    intents = [concept.intent for concept in lattice] if len(lattice) <= MOST_ANNEALED else []
    if steady and set() < memory.places.keys() < set(intents):
        kept = {intents.index(intent): point for intent, point in memory.places.items()}
        workspace.positions[name] = laid_out(kept)
    points = workspace.positions.get(name) or workspace.cached(
        f"{key}-layout", (name, frame, names), lambda: laid_out({})
    )
    memory.places = dict(zip(intents, points, strict=False))
    return points


def _drawn(lattice: Lattice, key: str, shading: Shading | None, **options: Any) -> Diagram:
    colours = shading and (shading.title, array("d", shading.values).tobytes())
    draw = partial(drawing.draw, lattice, shading=shading, **options)
    return state.current().cached(f"{key}-drawn", (lattice, colours, options), draw)


def _nodes(lattice: Lattice, selection: Selection) -> list[int]:
    """A kept selection may be of a context that has since lost attributes."""
    known = [each for each in selection if max(each, default=-1) < lattice.context.n_attributes]
    return [node for node in map(lattice.find, known) if node is not None]


def _meet_and_join(lattice: Lattice, nodes: Sequence[int]) -> dict[int, str]:
    """Marks for the meet and the join of two concepts, where the diagram has them."""
    if len(nodes) != 2:
        return {}
    pair = [lattice[node].intent for node in nodes]
    bounds = {"M": meet(lattice.context, *pair), "J": join(lattice.context, *pair)}
    return {node: mark for mark, each in bounds.items() for node in _nodes(lattice, (each.intent,))}


def _picture(diagram: Diagram) -> dict[str, Any]:
    return {
        "svg": to_screen(diagram),
        "legend": legend_html(diagram),
        "points": [(node.x, node.y) for node in diagram.nodes],
        "edges": diagram.lattice.edges.tolist(),
    }


def _mount(key: str, data: dict[str, Any], **listeners: Callable[..., object]) -> None:
    """Each listener gets the value of the browser's event of its name."""

    def hear(event: str) -> None:
        told = st.session_state[key].get(event)
        # A click may come from a picture that has just been replaced.
        if told and told["name"] == data["name"]:
            listeners[event](told["value"])

    callbacks = {f"on_{event}_change": partial(hear, event) for event in listeners}
    component("diagram")(key=key, data=data, **callbacks)
