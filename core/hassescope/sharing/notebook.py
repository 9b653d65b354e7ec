"""Values as a notebook shows them."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.result import Discovery
from hassescope.drawing import Diagram, draw, to_svg
from hassescope.drawing.classes import draw_classes
from hassescope.drawing.viewer import to_html
from hassescope.lattice import Lattice
from hassescope.model.context import Context
from hassescope.sharing.report import notebook_html

MOST_DRAWN = 500
"""Of a larger lattice, a notebook lists the first concepts."""
_MOST_ROWS, _MOST_COLUMNS = 30, 30


def display(value: Context | Lattice | Diagram | Discovery | Discoveries) -> dict[str, Any]:
    """The value in each form that a notebook may choose from, by MIME type."""
    match value:
        case Context():
            return {"text/html": _cross_table(value)}
        case Lattice() if 0 < len(value) <= MOST_DRAWN:
            return display(draw(value))
        case Lattice():
            return {"text/html": _first_concepts(value)}
        case Diagram():
            return {"text/html": to_html(value), "image/svg+xml": to_svg(value)}
        case Discoveries():
            parts = [f"<p><b>{escape(value.answer)}</b></p>", to_svg(draw_classes(value))]
            return {"text/html": "".join([*parts, *map(notebook_html, value.values())])}
    return {"text/html": notebook_html(value)}


def _cross_table(context: Context) -> str:
    attributes = range(min(context.n_attributes, _MOST_COLUMNS))
    objects = context.objects[:_MOST_ROWS]
    cells = np.array([context.mask([each])[:_MOST_ROWS] for each in attributes])
    crosses = np.where(cells.reshape(len(attributes), len(objects)).T, "×", "")
    frame = pd.DataFrame(crosses, objects, context.names(attributes))
    cut = frame.shape != (context.n_objects, context.n_attributes)
    return _captioned(frame, f"{context!r}{', its top left corner' * cut}")


def _first_concepts(lattice: Lattice) -> str:
    rows = [
        (", ".join(lattice.context.names(concept.intent)), concept.size, concept.delta)
        for concept in lattice[:_MOST_ROWS]
    ]
    frame = pd.DataFrame(rows, columns=["intent", "size", "delta"])
    return _captioned(frame, f"{lattice!r}, the {len(rows)} largest")


def _captioned(frame: pd.DataFrame, caption: str) -> str:
    """The classes keep MathJax from reading names between dollar signs as formulas."""
    return f"{frame.to_html(classes=['tex2jax_ignore', 'mathjax_ignore'])}<p>{caption}</p>"
