"""A page as a PDF of vectors, drawn as diagram.svg.jinja draws it."""

import io
from contextlib import AbstractContextManager, ExitStack

from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from hassescope.drawing.diagram import Disc, Key, Label
from hassescope.drawing.fonts import (
    FONT_SIZE,
    LINE_HEIGHT,
    in_typeface,
    rasterized,
    typeface,
    width_of,
)
from hassescope.drawing.page import COLOURS, FAINT, KEY_WIDTH, Page, Stroke, render

_POINTS = 0.75
"""In a pixel."""
_SHARPNESS = 10
"""The dots to a pixel of text that is set as a picture: 960 an inch."""


def write_pdf(page: Page) -> bytes:
    left, top, width, height = page.box
    size = (width * _POINTS, height * _POINTS)
    canvas = Canvas(None, size, invariant=True, initialFontName=typeface().fontName)
    canvas.setTitle("Hasse diagram")
    canvas.transform(_POINTS, 0, 0, -_POINTS, -left * _POINTS, (top + height) * _POINTS)
    for stroke in page.oval_strokes:
        _stroke(canvas, stroke, 2.5)
    _paint(canvas, fill="oval", line="edge")
    for x, y, across, down in page.ovals:
        canvas.ellipse(x - across, y - down, x + across, y + down, fill=True)
    for stroke in page.strokes:
        _stroke(canvas, stroke, page.thickness)
    for number, node in enumerate(page.nodes):
        with _at(canvas, node.x, node.y):
            for label in node.labels:
                _label(canvas, label)
            if number in page.selected:
                _paint(canvas, fill="lit", opacity=0.4, line="lit", width=2)
                canvas.circle(0, 0, node.disc.radius + 4.5, fill=True)
            _disc(canvas, node.disc, number in page.lit)
    for x, y, key in page.legend:
        with _at(canvas, x, y):
            _key(canvas, key)
    return bytes(canvas.getpdfdata())


def _at(canvas: Canvas, x: float = 0, y: float = 0) -> AbstractContextManager[object]:
    """A block that has this point as its origin, and leaves the paint as it was."""
    block = ExitStack()
    canvas.saveState()
    block.callback(canvas.restoreState)
    canvas.translate(x, y)
    return block


def _paint(
    canvas: Canvas, fill: str = "paper", opacity: float = 1, line: str = "ink", width: float = 1
) -> None:
    canvas.setFillColor(HexColor(f"#{COLOURS[fill]}"), opacity)
    canvas.setStrokeColor(HexColor(f"#{COLOURS[line]}"), 1)
    canvas.setLineWidth(width)


def _stroke(canvas: Canvas, stroke: Stroke, thickness: float) -> None:
    with _at(canvas):
        line, width = ("lit", 1.7 * thickness) if stroke.lit else ("edge", thickness)
        _paint(canvas, line=line, width=width)
        canvas.setStrokeAlpha(FAINT if stroke.faint else 1)
        canvas.setDash([5, 3] if stroke.skips else [])
        canvas.line(stroke.upper.x, stroke.upper.y, stroke.lower.x, stroke.lower.y)


def _disc(canvas: Canvas, disc: Disc, lit: bool = False) -> None:
    radius, tint = disc.radius, disc.tint or 0
    _paint(canvas)
    canvas.circle(0, 0, radius, stroke=False, fill=True)
    rim = "ink" if disc.mark else "lit" if lit else "muted"
    _paint(canvas, "high" if tint > 0 else "low", abs(tint), rim, 1 if rim == "muted" else 2)
    canvas.setStrokeAlpha(FAINT if disc.faint else 1)
    canvas.circle(0, 0, radius, fill=True)
    hollow = disc.tint is not None or bool(disc.mark)
    for shown, colour, angle in ((disc.upper, "attribute", 180), (disc.lower, "ink", 0)):
        if shown:
            _paint(canvas, fill=colour, line=colour, width=2.6 if hollow else 1)
            half = canvas.beginPath()
            half.arc(-radius, -radius, radius, radius, angle, 180)
            canvas.drawPath(half, fill=not hollow)
    if disc.mark:
        _text(canvas, disc.mark, 0, 4.3, "ink", leaning=0, bold=True)


def _label(canvas: Canvas, label: Label) -> None:
    left, top = label.dx - label.width / 2, label.dy - label.height / 2
    _paint(canvas, opacity=0.85)
    canvas.roundRect(left - 1, top, label.width + 2, label.height, 3, stroke=False, fill=True)
    colour = "attribute" if label.kind == "attributes" else "ink"
    x = label.dx + label.leaning * label.width / 2
    for number, line in enumerate(label.lines, 1):
        _text(canvas, line, x, top + number * LINE_HEIGHT - 3, colour, label.leaning)


def _key(canvas: Canvas, key: Key) -> None:
    _text(canvas, key.text, KEY_WIDTH if key.disc or key.dashed else 0, 4, "muted", leaning=-1)
    if key.dashed:
        _paint(canvas, line="edge", width=1.3)
        canvas.setDash([5, 3])
        canvas.line(0, 0, 18, 0)
    if key.disc:
        with _at(canvas, KEY_WIDTH / 2):
            _disc(canvas, key.disc)


def _text(
    canvas: Canvas, text: str, x: float, y: float, colour: str, leaning: int, bold: bool = False
) -> None:
    """A line that begins at x, is centred on it or ends there, as `leaning` is −1, 0 or 1."""
    width = width_of(text)
    with _at(canvas, x - width * (leaning + 1) / 2, y):
        canvas.scale(1, -1)
        _paint(canvas, fill=colour)
        if in_typeface(text):
            canvas.setFont(typeface(bold).fontName, FONT_SIZE)
            canvas.drawString(0, 0, text)
        else:  # Other scripts need shaping and the computer's fonts, as in a PNG.
            svg = render("line.svg.jinja", text=text, colour=COLOURS[colour], leaning=leaning)
            picture = ImageReader(io.BytesIO(rasterized(svg, _SHARPNESS)))
            canvas.drawImage(picture, -width / 2, -FONT_SIZE / 2, 2 * width, 2 * FONT_SIZE, "auto")
