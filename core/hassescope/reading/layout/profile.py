"""How each of a few rows compares with the others. That tells data from labels and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from hassescope.base.formatting import listed
from hassescope.reading.types.cells import NO_FIGURE, as_text, tidy
from hassescope.reading.types.moments import DATE

FIGURE = re.compile(r"[^\w<>]{0,3}\d[\d\s.,:/'’T+-]*([eE][-+]?\d+)?(\W{0,3}| \w{1,3})|-?inf")
_DATE = re.compile(DATE)
_NAMES_OF_AMOUNTS = (_DATE, re.compile(r"\d+ ?- ?\d+"))


class Row(NamedTuple):
    number: int
    """Its place in the file, from 0."""
    cells: list[str]
    verdicts: Sequence[str]
    """For each cell "word", "usual", "rare" or nothing."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def words(self) -> int:
        """Words in columns of figures."""
        return self.verdicts.count("word")

    @property
    def usual(self) -> int:
        """Figures among figures, and categories that recur."""
        return self.verdicts.count("usual")

    @property
    def rare(self) -> int:
        """Cells that occur only once in a column of categories."""
        return self.verdicts.count("rare")


def profile(part: pd.DataFrame) -> list[Row]:
    rows = [[tidy(as_text(cell)) for cell in row] for row in part.to_numpy(object)]
    verdicts = zip(*(_judge(column) for column in zip(*rows, strict=True)), strict=True)
    return [Row(*each) for each in zip(part.index, rows, verdicts, strict=True)]


def quoted(rows: Sequence[Row]) -> str:
    return listed([", ".join(filter(None, row.cells)) for row in rows])


def _judge(column: Sequence[str]) -> list[str]:
    counts = Counter(cell for cell in column if cell and (cell not in NO_FIGURE or cell.isalpha()))
    figures = {cell for cell in counts if FIGURE.fullmatch(cell) or _DATE.fullmatch(cell)}
    for shape in _NAMES_OF_AMOUNTS:  # A month or a band above its amounts is their name.
        names = set(filter(shape.fullmatch, figures))
        if counts.total() > 3 * sum(counts[cell] for cell in names):
            figures -= names
    words = [cell for cell in counts if cell not in figures and cell not in NO_FIGURE]
    if sum(counts[cell] for cell in figures) >= max(2, sum(counts[cell] for cell in words)):
        verdicts = dict.fromkeys(figures, "usual") | dict.fromkeys(words, "word")
    else:
        once = "rare" if 2 * (len(counts) - 1) <= counts.total() else ""
        verdicts = {cell: "usual" if count > 1 else once for cell, count in counts.items()}
    return [verdicts.get(cell, "") for cell in column]
