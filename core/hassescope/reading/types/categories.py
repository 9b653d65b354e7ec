"""A column's cells as categories, in a fixed order or in their natural one."""

import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hassescope.base.errors import InputError
from hassescope.base.escaping import from_spreadsheet_text
from hassescope.base.formatting import listed
from hassescope.reading.types.cells import WRAPPED, Cells, Typed, one_line
from hassescope.reading.types.spellings import ANSWERS, folded, merge_spellings

CROSSES = frozenset("xX×✓✔✗")
NO_CROSS = frozenset(["", ".", "-"])
CROSSES_READ = "Crosses were read as true, and blanks as false."
_MARKS = CROSSES | NO_CROSS | set(ANSWERS)
_MOST_COMPARED = 20_000
_MOST_ORDERED = 100
_SCALES = [
    "none; very low, lowest; low; lower middle; medium, med, mid, middle, moderate, normal, "
    "average; upper middle; high; very high, vhigh, highest; critical, urgent, extreme",
    "xxs; xs, tiny, extra small; s, small; m, med, medium; l, large, big; "
    "xl, extra large, very large, huge; xxl; xxxl",
    "terrible, very bad, very poor; bad, poor; fair; average, ok, okay, neutral; good; very good; "
    "better; great, excellent; best, outstanding",
    "strongly disagree; disagree; somewhat disagree, slightly disagree; neutral, undecided, "
    "neither agree nor disagree; somewhat agree, slightly agree; agree; strongly agree",
    "very dissatisfied; dissatisfied; somewhat dissatisfied; neutral; somewhat satisfied; "
    "satisfied; very satisfied",
    "very unlikely; unlikely; neutral; likely; very likely",
    "never; rarely, seldom; occasionally; sometimes; often, frequently; "
    "very often, usually; always",
    "never; rarely; yearly; quarterly; monthly; weekly; daily",
    "none; mild; moderate; severe; very severe, critical",
    "bronze; silver; gold; platinum; diamond",
    "i; ii; iii; iv; v; vi; vii; viii; ix; x",
    "mon, monday; tue, tuesday; wed, wednesday; thu, thur, thursday; fri, friday; sat, saturday; "
    "sun, sunday",
    "jan, january; feb, february; mar, march; apr, april; may; jun, june; jul, july; aug, august; "
    "sep, september; oct, october; nov, november; dec, december",
]
"""Steps from low to high, each with its synonyms."""
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|up to|younger)\b")
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more|older)\b")
_AMOUNT = re.compile(r"((?<![\w.%])(?<![\w%] )-)?(\d+(?:,\d{3})*(?:\.\d+)?)(k\b)?")
_YEAR = (
    r"(?P<fiscal>(?:fy|f|fiscal(?: year)?|gj|ay|sy) ?'?)?"
    r"(?P<year>(?:19|20)?\d\d)(?P<end>[-/–](?:\d\d){1,2})?"
)
_PART = (
    r"(?:(?P<unit>f?[qhmpw]|qtr|quarter|period|week|wk|term|sem(?:ester)?) ?(?P<number>\d\d?)"
    r"|(?P<digit>[1-4])[qh]|(?P<season>winter|spring|summer|autumn|fall))"
)
_PERIODS = (rf"{_YEAR}(?:[-/ _,.]*{_PART})?", rf"{_PART}[-/ _,.']*{_YEAR}")
_SEASONS = {"winter": 1, "spring": 2, "summer": 3, "autumn": 4, "fall": 4}
_MOST_PERIODS = 2_000


def read_categories(cells: Cells, marks: Collection[str], merge: bool = True) -> Typed:
    missing = cells.are(marks)
    if len(missing) > _MOST_COMPARED:
        places, labels = pd.factorize(pc.if_else(missing, None, cells.texts).to_pandas())
        values = pd.Categorical.from_codes(places[cells.codes], labels)
        return Typed(values, [], cells.marks(missing))
    each = zip(cells.texts.to_pylist(), missing.tolist(), strict=True)
    texts = ["" if is_missing else as_name(text) for text, is_missing in each]
    merged, changes = merge_spellings(texts, cells) if merge else ({}, [])
    values = labelled(cells, [merged.get(text, text) for text in texts])
    return Typed(values, changes, cells.marks(missing))


def as_name(cell: str) -> str:
    """On one line, and without the apostrophe that keeps a spreadsheet from running it."""
    return one_line(
        re.sub(WRAPPED, r"\1", cell) if cell[:1] == "=" else from_spreadsheet_text(cell)
    )


def is_cross_or_blank(cell: str) -> bool:
    return cell.strip().lower() in _MARKS


def read_crosses(cells: Cells) -> Typed | None:
    """A column of crosses and blanks is one of true and false, with nothing missing."""
    if len(cells.texts) > 8:
        return None
    texts = cells.texts.to_pylist()
    if not CROSSES & set(texts) or set(texts) - CROSSES - NO_CROSS:
        return None
    values = labelled(cells, ["true" if text in CROSSES else "false" for text in texts])
    return Typed(values, [CROSSES_READ])


def labelled(cells: Cells, labels: Sequence[str]) -> pd.Categorical:
    """The column with a label for each distinct cell; the empty label means missing.

    The order of the categories depends on their names alone, and so not on the file's format.
    """
    categories = sorted(set(labels) - {""}, key=_natural_key)
    place = {label: at for at, label in enumerate(categories)}
    narrowest = np.min_scalar_type(-1 - len(categories))
    places = np.array([place.get(label, -1) for label in labels], narrowest)
    dtype = (_dtype if len(categories) < _MOST_ORDERED else _dtype.__wrapped__)(tuple(categories))
    return pd.Categorical.from_codes(places.take(cells.codes), dtype=dtype, validate=False)


@lru_cache(maxsize=64)
def _dtype(categories: tuple[str, ...]) -> pd.CategoricalDtype:
    """The columns of a wide table mostly share theirs, which is slow to make."""
    return pd.CategoricalDtype(pd.Index(categories, dtype="str"))


def in_order(values: pd.Categorical, order: Sequence[str] | None, name: str) -> pd.Categorical:
    """Ordered as given, or else as the categories stand."""
    known = values.categories.tolist()
    place = {folded(label): at for at, label in enumerate(order or known)}
    exact = {label: at for at, label in enumerate(order or known)}
    if absent := [label for label in known if folded(label) not in place]:
        raise InputError(f"The order of {name!r} lacks {listed(absent)}.")
    ranked = sorted(known, key=lambda label: exact.get(label, place[folded(label)]))
    return values.reorder_categories(pd.Index(ranked, dtype="str"), ordered=True)


def natural_order(categories: Iterable[str]) -> tuple[str, ...] | None:
    """From low to high, if they are steps of a scale, ranges, or codes such as A1 … G5.

    Two categories gain nothing from an order, and so have none.
    """
    labels = list(categories)
    if not 3 <= len(labels) <= _MOST_ORDERED:
        return None
    words = [folded(label).replace("_", " ") for label in labels]
    for ranks in (*_ranks_on_scales(words), _ranks_of_ranges(words), _ranks_of_codes(words)):
        if ranks and len(set(ranks)) == len(labels):
            return tuple(label for _, label in sorted(zip(ranks, labels, strict=True)))
    return None


def order_of_periods(categories: Collection[str]) -> list[str] | None:
    """Such as FY2009 Q2, 2019/20 and Fall 2021. They have an order, but no first day to be told."""
    places = {}
    for label in categories if 3 <= len(categories) <= _MOST_PERIODS else ():
        if not (place := _place_in_time(label.lower())):
            return None
        places[label] = place
    return sorted(places, key=places.__getitem__) or None


def _place_in_time(label: str) -> tuple[int, int] | None:
    if not (found := re.fullmatch(_PERIODS[0], label) or re.fullmatch(_PERIODS[1], label)):
        return None
    year, is_short = int(found["year"]), len(found["year"]) == 2
    part = _SEASONS.get(found["season"]) or int(found["number"] or found["digit"] or 0)
    is_span = found["end"] and int(found["end"][1:]) % 100 == (year + 1) % 100
    is_fiscal = "fq" in label or (found["fiscal"] and (part or found["fiscal"] != "f"))  # Not F16.
    if not (is_fiscal or (not is_short and (is_span or (part and not found["end"])))):
        return None
    return year + is_short * (2000 if year < 60 else 1900), part


def _ranks_on_scales(words: list[str]) -> Iterator[list[Any]]:
    words = [word.replace("-", " ") for word in words]
    for scale in _SCALES:
        steps = enumerate(scale.split("; "))
        rank = {word: at for at, step in steps for word in step.split(", ")}
        if all(word in rank for word in words):
            yield [rank[word] for word in words]


def _ranks_of_ranges(words: list[str]) -> list[Any] | None:
    """Such as "<10", "10-19", "20" and "21+", if they share one unit and do not overlap."""
    spans = []
    for word in words:
        ends = [
            float(sign + digits.replace(",", "")) * (1000 if kilo else 1)
            for sign, digits, kilo in _AMOUNT.findall(word)
        ]
        if len(ends) not in (1, 2) or ends[0] > ends[-1]:
            return None
        is_open = len(ends) == 1
        low = -np.inf if is_open and _BELOW.search(word) else ends[0]
        spans.append((low, np.inf if is_open and _ABOVE.search(word) else ends[-1]))
    units = set(re.findall(r"[^\W\d]+", _ABOVE.sub("", _BELOW.sub("", " ".join(words)))))
    units = {unit.removesuffix("s") for unit in units - {"to", "or", "and", "than", "k", "x"}}
    apart = all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))
    return spans if apart and len(units) <= 1 and any(low < high for low, high in spans) else None


def _ranks_of_codes(words: list[str]) -> list[Any] | None:
    """Letters from A on, with or without a digit; numbered labels such as "1. Poor"; or the same
    words around a small number."""
    numbers = [re.match(r"(\d\d?)(([.):]| ?[-=]) ?[^\d\s]|$)", word) for word in words]
    if all(numbers):
        return [int(each[1]) for each in numbers if each]
    if all(re.fullmatch(r"[a-z]\d?", word) for word in words):
        letters = "".join(sorted({word[0] for word in words}))
        if len(letters) == 1 or string.ascii_lowercase.startswith(letters):
            return words
    shapes = {re.sub(r"(?<!\d)\d\d?(st|nd|rd|th)?(?!\d)", "#", word, count=1) for word in words}
    return [*map(_natural_key, words)] if len(shapes) == 1 else None


@lru_cache(maxsize=1024)
def _natural_key(label: str) -> tuple[float, str, str]:
    """Numbers by size, then words, with "item 2" before "item 10"."""
    number = float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf
    return number, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label
