"""The file formats of formal contexts become Boolean frames, one row an object."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.reading.cells import tidy
from hassescope.reading.files import Upload, check_shape, reading_as

_COUNT = re.compile(r"[0-9]{1,12}")


def parse(file: Upload) -> pd.DataFrame | None:
    """The cross table in a UTF-8 file, or None if it is not in one of these formats."""
    return PARSERS[file.suffix](file) if file.suffix in PARSERS else None


def _burmeister(file: Upload) -> pd.DataFrame:
    """B, a name, the two counts, the objects, the attributes, and a row of X and . an object."""
    lines = [line.decode().strip() for line in file.data.splitlines()]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    counts = [bool(_COUNT.fullmatch(line)) for _, line in filled[:4]]
    # The name line may be blank, absent, or itself a number.
    numbered = counts[1:] == [True] * 3 and filled[3][0] == 4 and lines[4:5] == [""]
    at = 1 if counts[1:2] == [True] and not numbered else 2
    if counts[at : at + 2] != [True, True] or filled[0][1].upper() != "B":
        raise InputError(
            f"{file.name} must start with B, a name, and the numbers of objects and attributes."
        )
    objects, attributes = (int(line) for _, line in filled[at : at + 2])
    _check(file, objects, attributes)
    rest = filled[at + 2 :]
    if len(rest) != 2 * objects + attributes:
        raise InputError(
            f"{file.name} declares {objects:,} objects and {attributes:,} attributes, which take "
            f"{2 * objects + attributes:,} lines of names and crosses, but it has {len(rest):,}."
        )
    names = [tidy(line) for _, line in rest[: objects + attributes]]
    rows = rest[objects + attributes :]
    for number, row in rows:
        if len(row) != attributes or row.strip("Xx."):
            raise InputError(
                f"Line {number:,} of {file.name} must hold X or . for each of the "
                f"{attributes:,} attributes, not {row[:40]!r}."
            )
    crosses = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8) != ord(".")
    return pd.DataFrame(crosses.reshape(objects, attributes), names[:objects], names[objects:])


def _conexp(file: Upload) -> pd.DataFrame:
    """The first context of a ConExp document."""
    from defusedxml import ElementTree

    with reading_as(file, "ConExp XML"):
        context = ElementTree.fromstring(file.data.decode().lstrip()).find("Contexts/Context")
    if context is None:
        raise InputError(f"{file.name} holds no ConExp context.")
    attributes, objects = context.findall("Attributes/Attribute"), context.findall("Objects/Object")
    place = {attribute.get("Identifier"): at for at, attribute in enumerate(attributes)}
    intents = [
        [each.get("AttributeIdentifier") for each in item.iter("HasAttribute")] for item in objects
    ]
    if len(place) < len(attributes) or not all(key in place for row in intents for key in row):
        raise InputError(f"{file.name} has a repeated or unknown attribute identifier.")
    return _crosses(
        file,
        [[place[key] for key in intent] for intent in intents],
        [tidy(item.findtext("Name", "")) for item in objects],
        [attribute.findtext("Name", "") for attribute in attributes],
    )


def _transactions(file: Upload) -> pd.DataFrame | None:
    """FIMI: a line of item numbers an object. Many other tables are named .dat too."""
    if re.search(rb"[^\d\s]|\d{19}", file.data):
        return None
    lines = file.data.rstrip().splitlines()
    limits.check(len(lines), limits.ROWS, "rows")
    rows = [list(map(int, line.split())) for line in lines]
    if len({len(row) for row in rows}) == 1 and any(len(set(row)) < len(row) for row in rows):
        return None
    place = {item: at for at, item in enumerate(sorted({item for row in rows for item in row}))}
    objects = [str(number) for number in range(1, len(rows) + 1)]
    return _crosses(
        file, [[place[item] for item in row] for row in rows], objects, [*map(str, place)]
    )


def _crosses(
    file: Upload, intents: Sequence[list[int]], objects: list[str], attributes: list[str]
) -> pd.DataFrame:
    _check(file, len(objects), len(attributes))
    crosses = np.zeros((len(objects), len(attributes)), np.bool_)
    for row, intent in zip(crosses, intents, strict=True):
        row[intent] = True
    return pd.DataFrame(crosses, objects, attributes)


def _check(file: Upload, objects: int, attributes: int) -> None:
    if not objects or not attributes:
        raise InputError(f"{file.name} has no {'attributes' if objects else 'objects'}.")
    check_shape(objects, attributes)


PARSERS: dict[str, Callable[[Upload], pd.DataFrame | None]] = {
    ".cxt": _burmeister,
    ".ctx": _burmeister,
    ".cex": _conexp,
    ".dat": _transactions,
}
