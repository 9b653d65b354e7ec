"""The parts of a cell: the words of a text, or its tags. Letter case makes no difference."""

import weakref
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools, Ints

Part = Literal["word", "tag"]

FREE_TEXT = "it is free text"
"""Why such a column's cells are no categories. Rules may still name its common parts."""

BETWEEN_TAGS = "|;,"
AROUND_TAGS = " []{}\"'"
ALONE = r"\p{Han}\p{Hiragana}"
"""These scripts have no spaces, and each of their characters counts as a word."""
_BETWEEN_WORDS = r"[^\pL\pM\pN]+"
_SAMPLE = 2_000

_indexes: dict[tuple[int, Part], "Index"] = {}


class Index:
    """Which of some distinct cells have which parts."""

    def __init__(self, cells: "pd.Index[str]", part: Part) -> None:
        spellings, owners = split(pa.array(cells.array, pa.large_string()), part)
        coded = pc.dictionary_encode(pc.utf8_lower(spellings))
        codes = coded.indices.to_numpy().astype(np.int64)
        pairs = np.sort(pd.unique(codes * len(cells) + owners))
        self.parts, self.owners = np.divmod(pairs, max(len(cells), 1))
        """One item for each part of each cell, by part."""
        firsts = np.unique(codes, return_index=True)[1]
        self.names: list[str] = (
            spellings.take(firsts) if part == "tag" else coded.dictionary
        ).to_pylist()
        self._folded, self._count = coded.dictionary, len(cells)

    def having(self, name: str) -> Bools:
        place = pc.index(self._folded, pc.utf8_lower(pa.scalar(name, pa.large_string()))).as_py()
        having = np.zeros(self._count, np.bool_)
        having[self.owners[slice(*self.parts.searchsorted([place, place + 1]))]] = True
        return having


def index_of(cells: "pd.Index[str]", part: Part) -> Index:
    """It is kept as long as the cells are, which all subsets of a table share."""
    if (key := (id(cells), part)) not in _indexes:
        _indexes[key] = Index(cells, part)
        weakref.finalize(cells, _indexes.pop, key, None)
    return _indexes[key]


def split(texts: Any, part: Part) -> tuple[Any, Ints]:
    """All parts of these texts, and the place of each one's text."""
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    if part == "tag":
        lists = pc.split_pattern_regex(texts, f"[{BETWEEN_TAGS}]")
    else:
        spaced = pc.replace_substring_regex(texts, f"([{ALONE}])", r" \1 ")
        lists = pc.split_pattern_regex(spaced, _BETWEEN_WORDS)
    parts = pc.utf8_trim(lists.flatten(), AROUND_TAGS)
    is_filled = pc.not_equal(parts, "")
    return parts.filter(is_filled), np.asarray(pc.list_parent_indices(lists).filter(is_filled))


def is_one(text: str, part: Part) -> bool:
    return bool(split(pa.array([text], pa.large_string()), part)[0].to_pylist() == [text])


def kind_of_parts(cells: "pd.Index[str]") -> Part | None:
    """What these distinct cells consist of, if their parts recur far more than they do."""
    sample = cells[:: len(cells) // _SAMPLE + 1]
    if len(sample) < 6:
        return None
    texts = pa.array(sample.array, pa.large_string())
    if _share(texts, rf"\S *[{BETWEEN_TAGS}] *[^\s\d]") > 0.3:
        tags = split(texts, "tag")[0]
        if len(tags.unique()) < 0.8 * len(sample) and _share(tags.unique(), r"(\S+ ){4}") < 0.1:
            return "tag"
    has_words = len(sample) > 20 and _share(texts, rf"\pL\S* +\S*\pL|[{ALONE}]{{3}}") > 0.5
    return "word" if has_words else None


def _share(texts: Any, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(texts, pattern)).as_py() or 0.0)
