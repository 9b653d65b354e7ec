"""Categories: the spellings of one value are merged, and the values get a fixed order."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hassescope.base.errors import InputError
from hassescope.model.target import NO, YES
from hassescope.reading.cells import Cells, Typed, as_text, listed, tidy

_CROSSES = frozenset("xX×✓✔✗")
_NO_CROSS = frozenset(["", ".", "-"])
_ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")
_MOST_COMPARED = 20_000


def read_categories(cells: Cells, marks: Collection[str], merge: bool = True) -> Typed:
    missing = cells.are(marks)
    if len(missing) > _MOST_COMPARED:
        places, labels = pd.factorize(pc.if_else(missing, None, cells.texts).to_pandas())
        values = pd.Categorical.from_codes(places[cells.codes], labels)
        return Typed(values, [], cells.marks(missing))
    texts = [tidy(text) for text in pc.if_else(missing, "", cells.texts).to_pylist()]
    merged, changes = _merge(texts, cells.counts.tolist()) if merge else ({}, [])
    values = labelled(cells, [merged.get(text, text) for text in texts])
    return Typed(values, changes, cells.marks(missing))


def read_crosses(cells: Cells) -> Typed | None:
    """A column of crosses and blanks is one of true and false, with nothing missing."""
    if len(cells.texts) > 8:
        return None
    texts = cells.texts.to_pylist()
    if not _CROSSES & set(texts) or set(texts) - _CROSSES - _NO_CROSS:
        return None
    values = labelled(cells, ["true" if text in _CROSSES else "false" for text in texts])
    return Typed(values, ["Crosses were read as true, and blanks as false."])


def labelled(cells: Cells, labels: Sequence[str]) -> pd.Categorical:
    """The column with a label for each distinct cell; the empty label means missing.

    The order of the categories depends on their names alone, and so not on the file's format.
    """
    categories = sorted(set(labels) - {""}, key=_natural)
    place = {label: at for at, label in enumerate(categories)}
    places = np.array([place.get(label, -1) for label in labels], np.int32)
    return pd.Categorical.from_codes(places[cells.codes], pd.Index(categories, dtype="str"))


def in_order(values: pd.Categorical, order: Sequence[str] | None, name: str) -> pd.Categorical:
    """Ordered as given, or else as the categories stand."""
    known = values.categories.tolist()
    place = {_fold(label): at for at, label in enumerate(order or known)}
    exact = {label: at for at, label in enumerate(order or known)}
    if absent := [label for label in known if _fold(label) not in place]:
        raise InputError(f"The order of {name!r} lacks {listed(absent)}.")
    ranked = sorted(known, key=lambda label: exact.get(label, place[_fold(label)]))
    return values.reorder_categories(pd.Index(ranked, dtype="str"), ordered=True)


def respelled(cells: "pd.Series[Any]", known: Sequence[str]) -> "pd.Series[str]":
    """Another table's categories in the known spellings: YES as Yes, and 1.0 as 1."""

    def key(label: str) -> str:
        plain = re.sub(r"^(-?\d+)[.,]0+$", r"\1", _fold(label))
        return _ANSWERS.get(plain, plain) if are_answers else plain

    are_answers = all(_fold(label) in _ANSWERS for label in known)
    exact, usual = set(known), {key(label): label for label in known}
    labels = cells.astype("category").cat.rename_categories(as_text)
    return labels.map(
        lambda label: label if label in exact else usual.get(key(label), label), "ignore"
    )


def _merge(texts: list[str], counts: list[int]) -> tuple[dict[str, str], list[str]]:
    """For each spelling the commonest of those alike, and a sentence on it."""
    keys = [_fold(text) for text in texts]
    if set(keys) <= {"", *_ANSWERS}:
        keys = [_ANSWERS.get(key, "") for key in keys]
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, counts, strict=True):
        groups[key][text] += count
    alike = {key: sorted(group) for key, group in groups.items() if len(group) > 1}
    # In genotypes, such as AA, Aa and aa, the case is the meaning.
    if alike and all(re.fullmatch(r"(([a-z])\2)+", key) for key in alike):
        return {}, [f"{listed(min(alike.values()))} differ only in case, and were kept apart."]
    usual = {key: _usual(group) for key, group in groups.items()}
    merged = {text: usual[key] for text, key in zip(texts, keys, strict=True)}
    changes = [f"{listed(each)} were merged into {merged[each[0]]!r}." for each in alike.values()]
    if len(changes) > 3:
        changes[2:] = [f"The spellings of {len(changes) - 2:,} more values were merged."]
    return merged, changes


def _usual(spellings: Counter[str]) -> str:
    usual = max(
        spellings, key=lambda text: (spellings[text], -len(text.encode()), text.istitle(), text)
    )
    return _fold(usual) if _fold(usual) in ("true", "false") else usual


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold().replace("’", "'")
    return folded.removesuffix(".") or folded


def _natural(label: str) -> tuple[float, str, str]:
    """Numbers by size, then words, with "item 2" before "item 10"."""
    number = float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf
    return number, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label
