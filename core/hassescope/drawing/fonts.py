"""The diagram's typeface, and the computer's fonts for the scripts that it lacks.

The explorer's pages are set in Source Sans too, so a label is as wide on screen as on paper.
"""

import unicodedata
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

import resvg_py
from PIL import ImageFont
from reportlab import rl_config
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

TYPEFACES = "'Source Sans Pro', 'Source Sans', 'Source Sans 3', Arial, sans-serif"
FONT_SIZE = 13
LINE_HEIGHT = 14

_FOLDER = Path(str(files("font_source_sans_pro"))) / "files"
_REGULAR, _BOLD = (_FOLDER / f"SourceSansPro-{weight}.ttf" for weight in ("Regular", "Bold"))
_PLAIN_STYLES = {"Regular", "Book", "Roman", "Normal", "Medium", "W3"}


@cache
def typeface(bold: bool = False) -> TTFont:
    path = _BOLD if bold else _REGULAR
    font = TTFont(path.stem, path)
    registerFont(font)
    return font


def in_typeface(text: str) -> bool:
    """Whether the typeface has every character: it has Latin, Greek and Cyrillic."""
    return bool(set(map(ord, text)) <= typeface().face.charToGlyph.keys())


def width_of(line: str) -> float:
    """In pixels. For other scripts it is an estimate."""
    return sum(map(_advance, line), 0.0)


def rasterized(svg: str, zoom: float) -> bytes:
    """An SVG as a PNG."""
    fonts = [str(path) for path in (_REGULAR, _BOLD, *_plain_system_fonts())]
    return resvg_py.svg_to_bytes(svg, zoom=zoom, font_files=fonts, skip_system_fonts=True)


@cache
def _advance(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":  # Another font will draw it, square.
        return FONT_SIZE
    return float(typeface().stringWidth(character, FONT_SIZE))


@cache
def _plain_system_fonts() -> list[Path]:
    """resvg falls back on the first font that has a character, even if it is bold or italic."""
    paths = {
        path for folder in rl_config.TTFSearchPath for path in Path(folder).rglob("*.[ot]t[fc]")
    }
    plain = []
    for path in sorted(paths, key=lambda path: ("Sans" not in path.name, len(path.name), path)):
        with suppress(OSError):
            if ImageFont.truetype(path).getname()[1] in _PLAIN_STYLES:
                plain.append(path)
    return plain
