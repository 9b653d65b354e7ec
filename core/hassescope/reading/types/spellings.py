"""Which spellings of a category are one value: Red and RED are, but MW and mW are not."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from hassescope.base.formatting import listed
from hassescope.model.target import NO, YES
from hassescope.reading.types.cells import Cells, as_text, tidy

ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")


def merge_spellings(texts: list[str], cells: Cells) -> tuple[dict[str, str], list[str]]:
    """For each spelling the commonest of those alike, and sentences on it."""
    keys = [folded(text) for text in texts]
    if are_answers := set(keys) <= {"", *ANSWERS}:
        keys = [ANSWERS.get(key, "") for key in keys]
    if len(set(keys)) == len(keys):
        return {text: folded(text) for text in texts if folded(text) in ("true", "false")}, []
    if not are_answers and (symbols := _symbols_apart(texts, keys)):
        notice = f"{listed(symbols)} differ only in case, and were kept apart."
        return {}, [notice]
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, cells.counts.tolist(), strict=True):
        groups[key][text] += count
    alike = {key: sorted(group) for key, group in groups.items() if len(group) > 1}
    usual = {key: _usual(group) for key, group in groups.items()}
    merged = {text: usual[key] for text, key in zip(texts, keys, strict=True)}
    changes = [f"{listed(each)} were merged into {merged[each[0]]!r}." for each in alike.values()]
    if len(changes) > 3:
        changes[2:] = [f"The spellings of {len(changes) - 2:,} more values were merged."]
    return merged, changes


def respelled(cells: "pd.Series[Any]", known: Sequence[str]) -> "pd.Series[str]":
    """Another table's categories in the known spellings: YES as Yes, and 1.0 as 1."""

    def key(label: str) -> str:
        plain = re.sub(r"^(-?\d+)[.,]0+$", r"\1", folded(label))
        return ANSWERS.get(plain, plain) if are_answers else plain

    are_answers = all(folded(label) in ANSWERS for label in known)
    exact, usual = set(known), {key(label): label for label in known}
    labels = cells.astype("category").cat.rename_categories(as_text)
    return labels.map(
        lambda label: label if label in exact else usual.get(key(label), label), "ignore"
    )


@lru_cache(maxsize=1024)
def folded(text: str) -> str:
    """The same for all spellings of one value."""
    plain = unicodedata.normalize("NFKC", tidy(text)).lower().replace("’", "'")
    return plain.removesuffix(".") or plain


def _symbols_apart(texts: list[str], keys: list[str]) -> list[str]:
    """Spellings of one key that show case to have a meaning in their column, if there are any."""
    if set(keys) <= {"", "m", "f"}:
        return []
    spellings = defaultdict(set)
    for key, text in zip(keys, texts, strict=True):
        spellings[key].add("".join(filter(str.isalpha, text)))
    for key, group in spellings.items():
        if len(group) > 1 and key not in ANSWERS and any(map(_is_symbol, group)):
            return sorted({text for text, own in zip(texts, keys, strict=True) if own == key})
    return []


def _is_symbol(letters: str) -> bool:
    """Words are typed as red, Red or RED. Units, grades and genotypes are mW, Mb, a or AaBb."""
    is_mixed = not (letters.islower() or letters.isupper())
    if len(letters) <= 2:
        return is_mixed or len(letters) == 1
    is_genotype = re.fullmatch(r"(([a-z])\2)+", letters.lower())
    return bool(is_genotype or (len(letters) <= 4 and is_mixed and not letters.istitle()))


def _usual(spellings: Counter[str]) -> str:
    usual = max(
        spellings, key=lambda text: (spellings[text], -len(text.encode()), text.istitle(), text)
    )
    return folded(usual) if folded(usual) in ("true", "false") else usual
