"""Categories: the spellings of one value are merged, and the values get a fixed order."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hassescope.errors import InputError
from hassescope.reading.cells import Cells, Reading, listed, tidy

CROSSES = frozenset("xX×✓✔✗")
_NO_CROSS = frozenset(["", ".", "-"])
_MOST_COMPARED = 20_000


def read_categories(cells: Cells, marks: Collection[str], merge: bool = True) -> Reading:
    """The order depends on the values alone, and so not on the file's format."""
    missing = cells.are(marks)
    missing_marks = cells.spellings(missing)
    if len(missing) > _MOST_COMPARED:
        labels = pc.dictionary_encode(pc.if_else(missing, None, cells.trimmed))
        places = pc.fill_null(labels.indices, -1).to_numpy()
        values = pd.Categorical.from_codes(places[cells.codes], pd.Index(labels.dictionary, "str"))
        padded = pc.and_not(pc.not_equal(cells.trimmed, cells.spelled), missing)
        others = cells.spelled.filter(padded).to_pylist()
        return Reading(
            values, [], missing_marks, {each.strip(): (each.strip(), each) for each in others}
        )
    texts = [
        "" if gone else tidy(text)
        for text, gone in zip(cells.trimmed.to_pylist(), missing, strict=True)
    ]
    merged, changes = _merge(texts, cells.counts.tolist()) if merge else ({}, [])
    reading = labelled(cells, [merged.get(text, text) for text in texts])
    return Reading(reading.values, changes, missing_marks, reading.spellings)


def read_crosses(cells: Cells) -> Reading | None:
    """A column of crosses and blanks is one of true and false, with nothing missing."""
    if len(cells.spelled) > 8:
        return None
    texts = cells.trimmed.to_pylist()
    if not CROSSES & set(texts) or set(texts) - CROSSES - _NO_CROSS:
        return None
    reading = labelled(cells, ["true" if text in CROSSES else "false" for text in texts])
    reading.changes.append("Crosses were read as true, and blanks as false.")
    return reading


def labelled(cells: Cells, labels: Sequence[str]) -> Reading:
    """The column with a label for each distinct cell; the empty label means missing."""
    spellings = defaultdict(list)
    for label, spelled in zip(labels, cells.spelled.to_pylist(), strict=True):
        spellings[label].append(spelled)
    categories = sorted(spellings.keys() - {""}, key=_natural)
    place = {label: at for at, label in enumerate(categories)}
    places = np.array([place.get(label, -1) for label in labels], np.int32)
    values = pd.Categorical.from_codes(places[cells.codes], pd.Index(categories, "str"))
    other = {label: tuple(spellings[label]) for label in categories if spellings[label] != [label]}
    return Reading(values, spellings=other)


def in_order(values: pd.Categorical, order: Sequence[str] | None, name: str) -> pd.Categorical:
    """Ordered as given, or else as the categories stand."""
    known = values.categories.tolist()
    place = {_fold(label): at for at, label in enumerate(order or known)}
    exact = {label: at for at, label in enumerate(order or known)}
    if absent := [label for label in known if _fold(label) not in place]:
        raise InputError(f"The order of {name!r} lacks {listed(absent)}.")
    ranked = sorted(known, key=lambda label: exact.get(label, place[_fold(label)]))
    return values.reorder_categories(pd.Index(ranked, "str"), ordered=True)


def _merge(texts: list[str], counts: list[int]) -> tuple[dict[str, str], list[str]]:
    """For each spelling the commonest of those alike, and a sentence on it."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(texts, counts, strict=True):
        groups[_fold(text)][text] += count
    alike = {key: sorted(group) for key, group in groups.items() if len(group) > 1}
    # In genotypes, such as AA, Aa and aa, the case is the meaning.
    if alike and all(re.fullmatch(r"(([a-z])\2)+", key) for key in alike):
        return {}, [f"{listed(min(alike.values()))} differ only in case, and were kept apart."]
    merged = {
        text: key if key in ("true", "false") else max(sorted(group), key=group.__getitem__)
        for key, group in groups.items()
        for text in group
    }
    changes = [f"{listed(each)} were merged into {merged[each[0]]!r}." for each in alike.values()]
    if len(changes) > 3:
        changes[2:] = [f"The spellings of {len(changes) - 2:,} more values were merged."]
    return merged, changes


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return folded.removesuffix(".") or folded


def _natural(label: str) -> tuple[float, list[str], str]:
    """Numbers by size, then words, with "item 2" before "item 10"."""
    number = float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf
    return (
        number,
        [
            part.zfill(20) if part.isdigit() else part
            for part in re.split(r"(\d+)", label.casefold())
        ],
        label,
    )
