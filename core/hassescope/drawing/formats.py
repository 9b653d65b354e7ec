"""A diagram as SVG, PNG, PDF, TikZ or GraphML."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jinja2
import numpy as np

from hassescope.base.errors import InputError, suggestion
from hassescope.base.escaping import latex_text
from hassescope.drawing.diagram import Diagram, Key, Node
from hassescope.drawing.text import FONT_SIZE, FONTS, LINE_HEIGHT, printable, width_of

_MOST_SPREAD = 10.0
_PADDING = 12.0
_KEY_WIDTH = 22
"""The room for the picture of an entry in the legend."""
_MOST_PIXELS = 6_000
"""On the longer side of a PNG."""
_COLOURS = {
    "paper": "FFFFFF",
    "ink": "1C2430",
    "edge": "8A919C",
    "muted": "59616E",
    "attribute": "1F66AD",
    "high": "E08A1E",
    "low": "2F7FC8",
    "lit": "169E78",
}
_TYPST_PAGE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 0.75pt)"""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Page(NamedTuple):
    """A diagram as it is printed: spread until its labels have room, above its legend."""

    nodes: Sequence[Node]
    box: Box
    legend: Sequence[tuple[float, float, Key]]


def to_svg(diagram: Diagram) -> str:
    return _render("diagram.svg.jinja", diagram, _page(diagram), printed=True)


def to_screen(diagram: Diagram) -> str:
    """The same SVG with every label, and no legend, for a viewer that spreads it by zooming."""
    page = Page(diagram.nodes, _bounds(_spread(diagram.nodes, 1.0)), [])
    return _render("diagram.svg.jinja", diagram, page, printed=False)


def legend_html(diagram: Diagram) -> str:
    """The legend for such a viewer."""
    return _templates().get_template("legend.html.jinja").render(legend=diagram.legend)


def to_tikz(diagram: Diagram) -> str:
    """A LaTeX document that holds one `tikzpicture`."""
    return _render("diagram.tex.jinja", diagram, _page(diagram))


def to_png(diagram: Diagram) -> bytes:
    return _typeset(diagram, "png")


def to_pdf(diagram: Diagram) -> bytes:
    return _typeset(diagram, "pdf")


def to_graphml(diagram: Diagram) -> str:
    """Nodes have `label`, `intent`, `size`, `delta`, `x` and `y`. Edges point down."""
    import networkx as nx

    lattice = diagram.lattice
    graph = lattice.to_networkx()
    for number, node in enumerate(diagram.nodes):
        fields = graph.nodes[number]
        label = "\n".join(line for each in node.labels for line in each.lines)
        intent = "\n".join(map(printable, fields["intent"]))
        fields.update(label=label, intent=intent, x=node.x, y=node.y)
    skips = zip(map(tuple, lattice.edges.tolist()), lattice.skips.tolist(), strict=True)
    nx.set_edge_attributes(graph, dict(skips), "skips")
    return "\n".join(nx.generate_graphml(graph, named_key_ids=True))


FORMATS: dict[str, Callable[[Diagram], str | bytes]] = {
    ".svg": to_svg,
    ".png": to_png,
    ".pdf": to_pdf,
    ".tex": to_tikz,
    ".tikz": to_tikz,
    ".graphml": to_graphml,
}


def export(diagram: Diagram, suffix: str) -> bytes:
    """The contents of a file whose name ends in `suffix`, one of `FORMATS`."""
    if suffix.lower() not in FORMATS:
        raise InputError(
            f"A diagram cannot be written as {suffix!r}. {suggestion(suffix, FORMATS)}"
        )
    contents = FORMATS[suffix.lower()](diagram)
    return contents.encode() if isinstance(contents, str) else contents


def _typeset(diagram: Diagram, form: Literal["png", "pdf"]) -> bytes:
    import typst

    box = _page(diagram).box
    return typst.compile(
        _TYPST_PAGE,
        format=form,
        font_paths=typst.Fonts(font_paths=[FONTS]),
        ppi=96 * min(2.5, _MOST_PIXELS / max(box.width, box.height)),
        sys_inputs={"svg": to_svg(diagram), "width": str(box.width)},
    )


def _page(diagram: Diagram) -> Page:
    zooms = (label.zoom for node in diagram.nodes for label in node.labels)
    nodes = _spread(diagram.nodes, max((z for z in zooms if z <= _MOST_SPREAD), default=1.0))
    left, top, width, height = _bounds(nodes)
    if width < 360:
        left, width = left - (360 - width) / 2, 360
    legend = list(_flowed(diagram.legend, left + _PADDING, top + height + 10, width - 2 * _PADDING))
    bottom = legend[-1][1] + 1.5 * _PADDING if legend else top + height
    return Page(nodes, Box(left, top, width, bottom - top), legend)


def _spread(nodes: Sequence[Node], zoom: float) -> list[Node]:
    """The nodes moved apart, with the labels that then have room."""
    return [
        node._replace(
            x=node.x * zoom,
            y=node.y * zoom,
            labels=[label for label in node.labels if label.zoom <= zoom],
        )
        for node in nodes
    ]


def _bounds(nodes: Sequence[Node]) -> Box:
    boxes = np.array(
        [(node.x, node.y, 2 * node.disc.radius, 2 * node.disc.radius) for node in nodes]
        + [
            (node.x + label.dx, node.y + label.dy, label.width, label.height)
            for node in nodes
            for label in node.labels
        ]
    )
    low = (boxes[:, :2] - boxes[:, 2:] / 2).min(axis=0) - _PADDING
    high = (boxes[:, :2] + boxes[:, 2:] / 2).max(axis=0) + _PADDING
    return Box(*low.tolist(), *(high - low).tolist())


def _flowed(
    legend: Sequence[Key], left: float, y: float, width: float
) -> Iterator[tuple[float, float, Key]]:
    """Each entry of the legend with its place, in lines of at most this width."""
    x = 0.0
    for key in legend:
        needed = width_of(key.text) + (_KEY_WIDTH if key.disc or key.dashed else 0)
        if x and x + needed > width:
            x, y = 0.0, y + LINE_HEIGHT + 6
        yield left + x, y, key
        x += needed + 12


def _render(template: str, diagram: Diagram, page: Page, **more: Any) -> str:
    lattice = diagram.lattice
    lit = set(diagram.highlight)
    for intent in lattice.intents[list(diagram.selected)]:
        shared = lattice.intents & intent
        comparable = (shared == intent).all(axis=1) | (shared == lattice.intents).all(axis=1)
        lit.update(np.flatnonzero(comparable).tolist())
    edges = zip(*lattice.edges.T.tolist(), lattice.skips.tolist(), strict=True)
    thickness = float(np.clip(16 / np.sqrt(1 + len(lattice.edges)), 0.25, 1.3))
    return (_templates().get_template(template)).render(
        page._asdict(), edges=edges, lit=lit, selected=diagram.selected, thickness=thickness, **more
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=lambda name: not str(name).endswith(".tex.jinja"),
        finalize=lambda value: (
            f"{value:.2f}".rstrip("0").rstrip(".") if isinstance(value, float) else value
        ),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["latex"] = latex_text
    templates.globals.update(
        colours=_COLOURS,
        font_size=FONT_SIZE,
        line_height=LINE_HEIGHT,
        key_width=_KEY_WIDTH,
        width_of=width_of,
    )
    return templates
