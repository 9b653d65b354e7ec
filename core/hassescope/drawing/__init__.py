"""Hasse diagrams: a lattice is laid out, labelled, and written in one of several formats."""

from hassescope.drawing.diagram import Diagram as Diagram
from hassescope.drawing.diagram import Key as Key
from hassescope.drawing.diagram import Shading as Shading
from hassescope.drawing.diagram import draw as draw
from hassescope.drawing.diagram import fingerprint as fingerprint
from hassescope.drawing.formats import FORMATS as FORMATS
from hassescope.drawing.formats import export as export
from hassescope.drawing.formats import to_graphml as to_graphml
from hassescope.drawing.formats import to_pdf as to_pdf
from hassescope.drawing.formats import to_png as to_png
from hassescope.drawing.formats import to_svg as to_svg
from hassescope.drawing.formats import to_tikz as to_tikz
from hassescope.drawing.layouts import layout as layout
from hassescope.drawing.nested import draw_nested as draw_nested
from hassescope.drawing.subgroups import draw_subgroups as draw_subgroups
