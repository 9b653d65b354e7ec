"""The file formats of formal contexts become Boolean frames, one row an object."""

import json
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.model.settings import Settings
from hassescope.reading.formats.files import Upload, count_lines, parse_xml, reading_as
from hassescope.reading.formats.lists import advice, check_context, cross_frame, named
from hassescope.reading.raw import RawTable
from hassescope.reading.types.cells import one_line

_COUNT = re.compile(r"[0-9]{1,12}")
_Lines = list[tuple[int, str]]


def read(file: Upload, settings: Settings) -> RawTable | None:
    """The cross table in a UTF-8 file, or None if it is not in one of these formats."""
    if _is_item_numbers(file, settings):
        return _transactions(file, settings)
    by_start = (parser for start, parser in _BY_START.items() if file.data.startswith(start))
    parser = next(by_start, _PARSERS.get(file.suffix))
    return RawTable(parser(file), file.name) if parser else None


def doubts(file: Upload, settings: Settings) -> list[str]:
    """For a file that `read` has left to be read as a table."""
    notice = f"The numbers were read as a table. If each line lists items, {advice('baskets')}."
    return [notice] if _is_item_numbers(file, settings) else []


def _lines(file: Upload) -> _Lines:
    lines = file.data.rstrip().splitlines()
    return [(number, one_line(line.decode())) for number, line in enumerate(lines, 1)]


def _burmeister(file: Upload) -> pd.DataFrame:
    """B, a name, the two counts, the objects, the attributes, and a row of X and . an object."""
    lines = _lines(file)
    filled = [(number, line) for number, line in lines if line]
    if (
        filled[0][1] == "A"
        and all(_COUNT.fullmatch(line) for _, line in filled[1:3])
        and filled[3:]
    ):
        objects, attributes = (int(line) for _, line in filled[1:3])  # The variant without names.
        check_context(file.name, objects, attributes)
        if len(filled) - 3 == objects:
            return _from_marks(file, filled[3:], [""] * objects, [""] * attributes, "X.")
    counts = [bool(_COUNT.fullmatch(line)) for _, line in filled[:4]]
    # The name line may be blank, absent, or itself a number.
    numbered = counts[1:] == [True] * 3 and filled[3][0] == 4 and lines[4:5] == [(5, "")]
    at = 1 if counts[1:2] == [True] and not numbered else 2
    if counts[at : at + 2] != [True, True] or filled[0][1].upper() != "B":
        raise InputError(
            f"{file.name} must start with B, a name, and the numbers of objects and attributes."
        )
    objects, attributes = (int(line) for _, line in filled[at : at + 2])
    check_context(file.name, objects, attributes)
    rest = filled[at + 2 :]
    if len(rest) < 2 * objects + attributes == len(all_lines := lines[filled[at + 1][0] + 1 :]):
        rest = all_lines  # Some names are empty.
    if len(rest) != 2 * objects + attributes:
        raise InputError(
            f"{file.name} declares {objects:,} objects and {attributes:,} attributes, which take "
            f"{2 * objects + attributes:,} lines of names and crosses, but it has {len(rest):,}."
        )
    names = [line for _, line in rest[: objects + attributes]]
    return _from_marks(file, rest[objects + attributes :], names[:objects], names[objects:], "X.")


def _galicia(file: Upload) -> pd.DataFrame:
    """Sections [Objects] and [Attributes] with a name a line, and [relation] with 0 and 1."""
    sections: dict[str, _Lines] = {"[objects]": [], "[attributes]": [], "[relation]": []}
    section: _Lines = []
    for number, line in _lines(file):
        if line.lower() in sections:
            section = sections[line.lower()]
        elif line:
            section.append((number, line))
    objects, attributes = ([line for _, line in each] for each in [*sections.values()][:2])
    rows = [(number, line.replace(" ", "")) for number, line in sections["[relation]"]]
    check_context(file.name, len(objects), len(attributes))
    if len(rows) != len(objects):
        raise InputError(f"{file.name} names {len(objects):,} objects, but has {len(rows):,} rows.")
    return _from_marks(file, rows, objects, attributes, "10")


def _from_marks(
    file: Upload, rows: _Lines, objects: list[str], attributes: list[str], marks: str
) -> pd.DataFrame:
    """From rows of one character a cell. `marks` are the cross and the blank."""
    for number, row in rows:
        if len(row) != len(attributes) or row.strip(marks + marks.lower()):
            raise InputError(
                f"Line {number:,} of {file.name} must hold {' or '.join(marks)} for each of the "
                f"{len(attributes):,} attributes, not {row[:40]!r}."
            )
    crosses = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8) != ord(marks[1])
    return pd.DataFrame(crosses.reshape(len(objects), -1), named(objects), named(attributes))


def _conexp(file: Upload) -> pd.DataFrame:
    """The first context of a ConExp document."""
    with reading_as(file, "ConExp XML"):
        context = parse_xml(file.data, "utf-8").find("Contexts/Context")
    if context is None:
        raise InputError(f"{file.name} holds no ConExp context.")
    attributes, objects = context.findall("Attributes/Attribute"), context.findall("Objects/Object")
    keys = [attribute.get("Identifier", "") for attribute in attributes]
    intents = [
        [each.get("AttributeIdentifier", "") for each in item.iter("HasAttribute")]
        for item in objects
    ]
    if len(set(keys)) < len(keys) or not set(keys).issuperset(k for row in intents for k in row):
        raise InputError(f"{file.name} has a repeated or unknown attribute identifier.")
    names = [
        [one_line(each.findtext("Name", "")) for each in part] for part in (objects, attributes)
    ]
    return cross_frame(file.name, intents, names[0], keys).set_axis(named(names[1]), axis="columns")


def _conexp_clj(file: Upload) -> pd.DataFrame:
    """A set of objects, one of attributes, and one of pairs, as Clojure prints them."""
    tokens = re.findall(r'"(?:\\.|[^"\\])*"|#\{|[][{}()]|[^][{}()\s,]+', file.data.decode())
    nested: list[list[Any]] = [[]]
    with reading_as(file, "conexp-clj's simple format"):
        for token in tokens[2:]:
            if token in ("#{", "{", "[", "("):
                nested.append([])
            elif token in ("}", "]", ")"):
                closed = nested.pop()
                nested[-1].append(closed)
            else:
                nested[-1].append(json.loads(token) if token[0] == '"' else token.removeprefix(":"))
        [[(_, (objects, attributes, pairs))]] = nested
        intents: dict[str, list[str]] = {name: [] for name in objects}
        for owner, attribute in pairs:
            intents[owner].append(attribute)
        return cross_frame(file.name, [*intents.values()], [*intents], attributes)


def _object_lines(file: Upload, between: str | None) -> pd.DataFrame:
    """A line an object: its name, a colon, and its attributes."""
    objects, intents = [], []
    for number, line in _lines(file):
        name, colon, rest = line.partition(":")
        if colon:
            objects.append(name.strip())
            intents.append([each.strip() for each in rest.removesuffix(";").split(between)])
        elif line and not line.startswith(("#", "%", "--")):
            raise InputError(f"Line {number:,} of {file.name} has no colon after an object's name.")
    return cross_frame(file.name, intents, objects)


def _is_item_numbers(file: Upload, settings: Settings) -> bool:
    """Whether it could be FIMI: a line of item numbers an object. Tables are named .dat too."""
    is_open = {settings.separator, settings.header_row, settings.read_as} == {None}
    return (
        file.suffix == ".dat"
        and (is_open or settings.read_as == "baskets")
        and not re.search(rb"[^\d\s]|\d{19}", file.data)
    )


def _transactions(file: Upload, settings: Settings) -> RawTable | None:
    """Lines of one length are a table, unless the numbers rise in each of them."""
    limits.check(count_lines(file.data), limits.ROWS, "rows")
    rows = [line.split() for line in file.data.decode().rstrip().splitlines()]
    notices = []
    if not settings.read_as and len({len(row) for row in rows if row}) == 1:
        if not all(int(low) < int(high) for row in rows for low, high in pairwise(row)):
            return None
        notices = [f"Each line was read as a list of items. If that is wrong, {advice('table')}."]
    items = sorted({item for row in rows for item in row}, key=int)
    return RawTable(cross_frame(file.name, rows, attributes=items), file.name, tuple(notices))


_BY_START = {b"[Lattice]": _galicia, b"conexp-clj simple": _conexp_clj}
_PARSERS: dict[str, Callable[[Upload], pd.DataFrame]] = {
    ".cxt": _burmeister,
    ".ctx": _burmeister,
    ".cex": _conexp,
    ".slf": _galicia,
    ".oal": lambda file: _object_lines(file, ";"),  # ConExp
    ".con": lambda file: _object_lines(file, None),  # Colibri
}
