"""A lattice on the page: its diagram, which can be dragged and clicked, under a row of tools."""

from array import array
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope import drawing
from hassescope.base.bits import Ints
from hassescope.drawing import Diagram, Key, Shading, viewer
from hassescope.drawing.labels import Figures, Names
from hassescope.drawing.layouts import MOST_ANNEALED, Frame, Point
from hassescope.drawing.parts import coverage, nodes_below
from hassescope.lattice import Intent, Lattice, join, meet
from hassescope_explorer.components import diagram_tools
from hassescope_explorer.components.browser import component, heard
from hassescope_explorer.components.diagram_tools import NO_COLOUR, Look
from hassescope_explorer.session import state

Selection = tuple[Intent, ...]

HEIGHT = 540
"""The pixels that a diagram with its caption and legend gets in a window 768 pixels high."""
_EVENTS = ("select", "move", "expand", "fold")
_TRIMMINGS = 66
"""The pixels of the caption and the legend."""


@dataclass
class _Memory:
    selection: Selection = ()
    look: Look = field(default_factory=Look)
    places: dict[Intent, Point] = field(default_factory=dict)
    """Where the concepts of the last drawing stood."""
    dragged: dict[bytes, str] = field(default_factory=dict)
    """For the intents of each diagram that has been dragged, its fingerprint."""


def show_lattice(
    lattice: Lattice,
    key: str,
    *,
    selection: Selection | None = None,
    on_select: Callable[[Selection], object] | None = None,
    on_expand: Callable[[Intent], object] | None = None,
    on_fold: Callable[[], object] | None = None,
    highlight: Collection[int] = (),
    marks: Mapping[int, str] | None = None,
    names: Names | None = None,
    figures: Figures = (),
    shadings: Sequence[Shading] = (),
    keys: Sequence[Key] = (),
    counts: Ints | None = None,
    placed_as: Lattice | None = None,
    steady: bool = False,
    caption: str = "",
    width: int = 600,
    height: int = HEIGHT,
    toolbar: DeltaGenerator | None = None,
) -> Selection:
    """Show the diagram, and return the intents of the concepts selected in it: at most two.

    It keeps its own selection, unless it is given one and an `on_select`. The first of `shadings`
    colours it at first, and `keys` join its legend. It takes the places of `placed_as`, whose
    concepts stand in the same order. If it is `steady` and has only gained concepts, the others
    stay in place. `width` is that of its column in a small window, and `toolbar` a `tool_row`.
    """
    workspace, memory, placed_as = state.current(), _memory(key), placed_as or lattice
    name, look = drawing.fingerprint(placed_as), memory.look
    selection = memory.selection if selection is None else selection
    on_select = on_select or (lambda intents: select(key, *intents))
    selected = _nodes(lattice, selection)
    missed = next(iter(_known(lattice, selection)), None) if not selected else None
    below = [] if missed is None else nodes_below(lattice, missed)
    colours = {each.title: each for each in (*shadings, Shading("Stability Δ", lattice.deltas))}
    colour = look.colours.get(tuple(colours), shadings[0].title if shadings else NO_COLOUR)
    toolbar = toolbar or tool_row()
    with toolbar.spinner("Drawing…"):
        diagram = _drawn(
            lattice,
            key,
            colours.get(colour),
            counts,
            positions=_positions(placed_as, key, frame_of(width, height), names, figures, steady),
            labels=look.labels,
            names=names,
            figures=figures,
            sized=look.sized,
            marks=_meet_and_join(lattice, selected) | dict(marks or {}),
            keys=keys,
            highlight={*highlight, *below},
        )
        share = workspace.cached(f"{key}-share", (name, lattice.context), lambda: coverage(lattice))
    with toolbar:
        diagram_tools.show_finder(lattice.context, key, on_select)
        diagram_tools.show_display(look, tuple(colours), colour, name, key)
    caption = ": ".join(filter(None, [share, caption]))
    if missed is not None:
        caption += f". The selected one is not among them; {len(below) or 'none'} below it marked"

    def move(points: Sequence[Point]) -> None:
        workspace.positions[name] = [(x, y) for x, y in points]
        memory.dragged[placed_as.intents.tobytes()] = name

    listeners: dict[str, Callable[..., object]] = {"move": move}
    if on_expand:
        listeners["expand"] = lambda node: on_expand(lattice[node].intent)
    if on_fold:
        listeners["fold"] = lambda _: on_fold()
    show_drawn(diagram, key, selection, on_select, caption, height, toolbar, **listeners)
    return selection


def show_drawn(
    diagram: Diagram,
    key: str,
    selection: Selection,
    on_select: Callable[[Selection], object],
    caption: str,
    height: int,
    toolbar: DeltaGenerator,
    **listeners: Callable[..., object],
) -> None:
    """A finished diagram, with its Export. Each listener hears the viewer's event of its name."""
    lattice = diagram.lattice
    selected = _nodes(lattice, selection)
    name = f"{key}-{height}-{drawing.fingerprint(lattice)}"
    listeners["select"] = lambda nodes: on_select(tuple(lattice[node].intent for node in nodes))

    def hear(event: str, told: dict[str, Any]) -> None:
        # A click may come from a picture that has just been replaced.
        if told["name"] == name and event in listeners:
            listeners[event](told["value"])

    picture = state.current().cached(f"{key}-picture", (diagram,), lambda: viewer.picture(diagram))
    diagram = diagram.selecting(selected)
    with toolbar:
        diagram_tools.show_export(diagram, key)
    data = viewer.selecting(picture, diagram) | {
        "name": name,
        "caption": caption,
        "events": list(listeners),
        "height": fluid(height),
    }
    mount = component("diagram", script=viewer.source(".js"), style=viewer.source(".css"))
    mount(data=data, **heard(key, **{each: partial(hear, each) for each in _EVENTS}))


def frame_of(width: int, height: int) -> Frame:
    """The room for the drawing in a viewer of this size."""
    return width, height - _TRIMMINGS


def select(key: str, *intents: Intent) -> None:
    """Set the selection of a diagram that keeps its own."""
    _memory(key).selection = intents


def tool_row() -> DeltaGenerator:
    return st.container(horizontal=True, gap="xsmall", vertical_alignment="center")


def fluid(height: int) -> str:
    """In CSS, these pixels in a window 768 pixels high, and more in a higher one."""
    return f"clamp({height}px, {height / 7.68:.1f}vh, {1.6 * height:.0f}px)"


def _memory(key: str) -> _Memory:
    return state.current().cached(f"{key}-memory", (), _Memory)


def _positions(
    lattice: Lattice, key: str, frame: Frame, names: Names | None, figures: Figures, steady: bool
) -> list[Point]:
    """Where the user has left the nodes, or else where the layout puts them."""
    workspace, memory, name = state.current(), _memory(key), drawing.fingerprint(lattice)

    def laid_out(kept: Mapping[int, Point]) -> list[Point]:
        points = drawing.layout(lattice, frame, kept=kept, names=names, figures=figures)
        return [(x, y) for x, y in points.tolist()]

    shape = lattice.intents.tobytes()
    if memory.dragged.get(shape) in workspace.positions:  # Perhaps under names since changed.
        workspace.positions[name] = workspace.positions.pop(memory.dragged[shape])
        memory.dragged[shape] = name
    intents: list[Intent] = (
        [each.intent for each in lattice] if len(lattice) <= MOST_ANNEALED else []
    )
    if steady and set() < memory.places.keys() < set(intents):
        kept = {intents.index(intent): point for intent, point in memory.places.items()}
        workspace.positions[name] = laid_out(kept)
    points = workspace.positions.get(name) or workspace.cached(
        f"{key}-layout", (name, frame, names), lambda: laid_out({})
    )
    memory.places = dict(zip(intents, points, strict=False))
    return points


def _drawn(
    lattice: Lattice, key: str, shading: Shading | None, counts: Ints | None, **options: Any
) -> Diagram:
    """Arrays cannot be compared, but a context has only ever one array of counts."""
    colours = shading and (shading.title, array("d", shading.values).tobytes())
    draw = partial(drawing.draw, lattice, shading=shading, counts=counts, **options)
    return state.current().cached(f"{key}-drawn", (lattice, colours, counts is None, options), draw)


def _known(lattice: Lattice, selection: Selection) -> list[Intent]:
    """A kept selection may be of a context that has since lost attributes."""
    return [each for each in selection if max(each, default=-1) < lattice.context.n_attributes]


def _nodes(lattice: Lattice, selection: Selection) -> list[int]:
    return [node for node in map(lattice.find, _known(lattice, selection)) if node is not None]


def _meet_and_join(lattice: Lattice, nodes: Sequence[int]) -> dict[int, str]:
    """Marks for the meet and the join of two concepts, where the diagram has them."""
    if len(nodes) != 2:
        return {}
    pair = [lattice[node].intent for node in nodes]
    bounds = {"M": meet(lattice.context, *pair), "J": join(lattice.context, *pair)}
    return {node: mark for mark, each in bounds.items() for node in _nodes(lattice, (each.intent,))}
