"""Text cut into lines of a known size."""

import re
import textwrap
from collections.abc import Sequence

from hassescope.drawing.fonts import LINE_HEIGHT, width_of

_LINE = 26
"""The most characters on a line of a label."""
_LAST_OPERATOR = re.compile(r"(.+)(?<! not) ((?:[=≠≤>]|(?:not )?in(?= \{)) .+)")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """The text on one line, without the characters that XML cannot hold."""
    return _UNPRINTABLE.sub(" ", str(text))


def lines_of(name: str) -> list[str]:
    """A name on one line, or if it is long on two. A condition breaks before its operator."""
    name = printable(name)
    if len(name) <= _LINE - 4:
        return [name]
    first, *rest = textwrap.wrap(name, _LINE, break_on_hyphens=" " not in name) or [""]
    condition = _LAST_OPERATOR.fullmatch(name)
    if condition and (len(rest) > 1 or all(len(part) <= _LINE for part in condition.groups())):
        return [_clipped(part) for part in condition.groups()]
    return [first, _clipped(" ".join(rest))] if rest else [first]


def paragraph(names: Sequence[str]) -> list[str]:
    """Names with commas between them, as many on a line as fit."""
    lines: list[str] = []
    for first, *rest in map(lines_of, names):
        if lines and not rest and len(lines[-1]) + len(first) + 2 <= _LINE:
            lines[-1] += f", {first}"
        else:
            lines += [first, *rest]
    return lines


def box_of(lines: Sequence[str]) -> tuple[float, float]:
    """The width and the height of some lines, in pixels."""
    return max(map(width_of, lines), default=0.0), LINE_HEIGHT * len(lines)


def _clipped(line: str) -> str:
    return line if len(line) <= _LINE else f"{line[: _LINE - 9]}…{line[-8:]}"
