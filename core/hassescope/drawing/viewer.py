"""A diagram for viewer.js, which makes it interactive in the explorer and in notebooks."""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from hassescope.drawing.diagram import Diagram, Lit
from hassescope.drawing.formats import to_svg
from hassescope.drawing.page import for_screen, render
from hassescope.drawing.placement import LEAST_ZOOM

_MOST_LIT_AHEAD = 500
"""In a larger diagram, the viewer is told what a concept lights only once it is selected."""


@cache
def source(suffix: str) -> str:
    """The viewer's `.js`, which defines the class `Viewer`, or its `.css`."""
    return Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")


def to_html(diagram: Diagram) -> str:
    """The viewer as a piece of a page. Where scripts may not run, a picture stays in its place."""
    svg = to_svg(diagram)
    return render(
        "viewer.html.jinja",
        name=blake2b(svg.encode(), digest_size=8).hexdigest(),
        svg=svg,
        script=source(".js"),
        style=source(".css"),
        data=selecting(picture(diagram, may_lack_typeface=True), diagram),
    )


def selecting(drawn: dict[str, Any], diagram: Diagram) -> dict[str, Any]:
    """A `picture` of the diagram, with the concepts that are selected now."""
    lights = drawn["lights"] | _lights(diagram, diagram.selected)
    return drawn | {"selected": diagram.selected, "lights": lights}


def picture(diagram: Diagram, may_lack_typeface: bool = False) -> dict[str, Any]:
    """What the viewer draws, as JSON values."""
    page, concepts = for_screen(diagram.selecting(())), len(diagram.lattice)
    style = {"printed": False, "may_lack_typeface": may_lack_typeface}
    return {
        "svg": render("diagram.svg.jinja", **page._asdict(), **style),
        "legend": render("legend.html.jinja", legend=diagram.legend),
        "nodes": [
            {
                "x": node.x,
                "y": node.y,
                "radius": node.disc.radius,
                "labels": [
                    [each.dx, each.dy, each.width / 2, each.height / 2, each.zoom]
                    for each in node.labels
                ],
            }
            for node in diagram.nodes
        ],
        "edges": [[edge.upper, edge.lower] for edge in diagram.edges],
        "order": diagram.lattice.edges.tolist(),
        "ovals": [list(oval) for oval in diagram.ovals],
        "leastZoom": LEAST_ZOOM,
        "lights": _lights(diagram, range(concepts) if concepts <= _MOST_LIT_AHEAD else ()),
    }


def _lights(diagram: Diagram, concepts: Iterable[int]) -> dict[str, Lit]:
    return {str(concept): diagram.lit_by(concept) for concept in concepts}
