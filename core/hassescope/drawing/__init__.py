"""Hasse diagrams: a lattice is laid out, labelled, and written in one of several formats."""

from hassescope.drawing.diagram import Diagram, Key, Shading, draw, fingerprint
from hassescope.drawing.formats import FORMATS, export, to_graphml, to_pdf, to_png, to_svg, to_tikz
from hassescope.drawing.layouts import layout
from hassescope.drawing.nested import draw_nested
from hassescope.drawing.subgroups import draw_subgroups

__all__ = [
    "FORMATS",
    "Diagram",
    "Key",
    "Shading",
    "draw",
    "draw_nested",
    "draw_subgroups",
    "export",
    "fingerprint",
    "layout",
    "to_graphml",
    "to_pdf",
    "to_png",
    "to_svg",
    "to_tikz",
]
