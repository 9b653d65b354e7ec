"""A diagram as SVG, PNG, PDF, TikZ or GraphML."""

from collections.abc import Callable

from hassescope.base.errors import InputError, suggestion
from hassescope.drawing.diagram import Diagram
from hassescope.drawing.fonts import rasterized
from hassescope.drawing.page import for_print, render
from hassescope.drawing.pdf import write_pdf
from hassescope.drawing.text import printable

_MOST_PIXELS = 6_000
"""On the longer side of a PNG."""


def to_svg(diagram: Diagram) -> str:
    return render("diagram.svg.jinja", **for_print(diagram)._asdict(), printed=True)


def to_tikz(diagram: Diagram) -> str:
    """A LaTeX document that holds one `tikzpicture`."""
    return render("diagram.tex.jinja", **for_print(diagram)._asdict())


def to_png(diagram: Diagram) -> bytes:
    box = for_print(diagram).box
    return rasterized(to_svg(diagram), min(2.5, _MOST_PIXELS / max(box.width, box.height)))


def to_pdf(diagram: Diagram) -> bytes:
    return write_pdf(for_print(diagram))


def to_graphml(diagram: Diagram) -> str:
    """Nodes have `label`, `intent`, `size`, `delta`, `x` and `y`. Edges point down."""
    import networkx as nx

    lattice = diagram.lattice
    graph = lattice.to_networkx()
    for number, node in enumerate(diagram.nodes[: len(lattice)]):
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
