"""Numbers as people write them: 1,234.5, 1.234,5, 12 %, (8.00), € 3."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools, Floats
from hassescope.base.formatting import listed
from hassescope.reading.types.cells import (
    Decimal,
    Texts,
    Typed,
    are_among,
    as_bools,
    even_sample,
    groups,
    matches,
    rewritten,
)

CURRENCY = (
    # Ł is the byte of £, in a file with too few words to tell its code page.
    r"[A-Z]{0,3}[$€£Ł¥₹₽₩₺₪₫₱₦₴฿]|(?:[Kk]r|R[sp]|Fr)\.?|zł|Kč|[元円원]"
    r"|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|CNY|RMB|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|RUB|AED"
)
_MEASURE = r"[%‰]|°[CF]?|[km]?g|[kcm]m|m[lLs]|lbs?|mph|km/h|k?Wh|min|hrs?|[KMG]B|Hz|dB|ppm|[岁歳]"
# Any other word counts as a unit only after a space: "11th" and "2B" are not measures.
_UNIT = rf" ?(?:{CURRENCY}|{_MEASURE})| [^\d\s.,()+-][^\s()]{{0,9}}"
_PARTS = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>(?:{CURRENCY})?) ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    rf"(?: ?(?P<minus>-)| \+)?(?P<unit>(?:{_UNIT})?)(?P<close>\)?)$"
)
_DASH = rf"^(?:(?:{CURRENCY}) *-|- *(?:{CURRENCY}))$"
_GUARD = r"^'([-+(])"
"""The apostrophe that keeps a spreadsheet from taking a signed amount for a formula."""
_BOUND = r"^(?:[<>]=?|[≤≥]) ?(.+)$|^([\d.,]+)\+(.*)$"
_FLAG = r"^(.*[\d%])(?: ([bcdefnpruz]{1,3})| ?([*†‡]+|\([a-z]{1,2}\)|\[[a-z]{1,2}\]))$"
_MINUSES = "−–‐‑‒"
_MANY_FRACTIONS = 30
_OTHER: dict[Decimal, Decimal] = {".": ",", ",": "."}


def decimal_mark(texts: Texts) -> Decimal | None:
    """The mark that most cells prove to be decimal. 1,234 proves nothing; 1,23 does."""

    def proofs(mark: Decimal) -> int:
        point, group = f"[{mark}]", f"[{_OTHER[mark]}' \xa0\u202f]"
        fraction = rf"\d*{point}(\d\d?|\d{{4,}})|(0?|\d{{4,}}){point}\d+"
        grouped = rf"\d{{1,3}}(({group}\d{{3}})+{point}\d+|([{_OTHER[mark]}]\d{{3}}){{2,}})"
        before = rf"[^\w.,]{{0,3}}(({CURRENCY})[^\w.,]{{0,2}})?"
        after = rf"[eE].*|{_UNIT}|[^\w.,]{{0,3}}"
        return int(matches(texts, rf"{before}({fraction}|{grouped})({after})").sum())

    points, commas = proofs("."), proofs(",")
    return "," if commas > points else "." if points else None


def parse_numbers(texts: Texts, usual: Decimal | None) -> Typed:
    """Each cell's number or NaN. `usual` settles cells like 1,234."""
    has_points = as_bools(pc.match_substring(texts, ".")).any()
    if (usual == "." or not has_points) and (numbers := plain_numbers(texts)) is not None:
        return Typed(numbers, decimal="." if has_points else None)
    decimal = decimal_mark(even_sample(texts, 1000)) or decimal_mark(texts) or usual
    changes = ["The comma was read as the decimal mark."] if decimal == "," else []
    if decimal is None and (example := _grouped_by_points(texts)):
        guess = f"In cells like {example!r} the point was taken to separate thousands."
        decimal, changes = ",", [f"{guess} If that is wrong, set the decimal mark."]
    if (
        changes
        and not has_points
        and (numbers := plain_numbers(_swap(texts, ",", "."))) is not None
    ):
        return Typed(numbers, changes, decimal=decimal)
    typed, grouped = _parse_with_units(texts, decimal or ".")
    if typed.unit:
        changes.append(f"The unit {typed.unit!r} was dropped.")
    if decimal is None and (doubt := _doubt(texts.filter(~np.isnan(typed.values)))):
        decimal = "."
        changes.append(doubt)
    elif grouped:
        changes.append("Separators between thousands were dropped.")
    return replace(typed, changes=changes, decimal=decimal)


def without_bounds(texts: Texts) -> Texts:
    """Cells such as <0.5 and 90+ as the numbers that bound them."""
    return pc.replace_substring_regex(texts, _BOUND, r"\1\2\3")


def without_flags(texts: Texts) -> tuple[Texts, list[str]]:
    """Some numbers bear a mark: 12.8 p, 7*. Letters are a unit if no number is without."""
    flagged = matches(texts, _FLAG)
    if not flagged.any():
        return texts, []
    marks = pc.replace_substring_regex(texts.filter(flagged), _FLAG, r"\2\3").unique().to_pylist()
    if all(mark.isalpha() for mark in marks) and not matches(texts, r".*[\d%]").any():
        return texts, []
    notice = f"Flags after numbers were dropped: {listed(sorted(marks))}."
    return pc.replace_substring_regex(texts, _FLAG, r"\1"), [notice]


def in_one_notation(
    texts: Texts, typed: Bools, usual: Decimal | None
) -> tuple[Texts, Decimal | None]:
    """A number cell has no decimal mark of its own, so it takes that of the texts beside it."""
    decimal = decimal_mark(texts.filter(~typed)) or usual
    return pc.if_else(typed, _swap(texts, ".", decimal or "."), texts), decimal


def plain_numbers(texts: Texts) -> Floats | None:
    """The numbers, if all cells are written as a program would write them."""
    try:
        return np.asarray(pc.cast(texts, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _grouped_by_points(texts: Texts) -> str | None:
    """A cell such as 1.169, if the others show that it is no fraction.

    Whoever writes 1.200 for a fraction does not write 730 for a whole number, and whoever drops
    such zeros has fractions of two digits too. And amounts are often round, as 90.000 is, while
    fractions that need three digits seldom are.
    """
    pointed = texts.filter(matches(texts, r"\D*[1-9]\d{0,2}\.\d{3}\D*"))
    whole = texts.filter(matches(texts, r"[^\d.,]*[1-9]\d*[^\d,]*"))
    if not len(pointed) or matches(whole, r"\D*\d{4}.*").any():
        return None
    padded = matches(pointed, r".*0\D*")
    if not len(whole):
        are_round = matches(pointed, r".*00\D*").sum() > max(len(pointed) / 3, 5)
        return str(pointed[0]) if are_round and not padded.all() else None
    is_plain = matches(whole, r"\D*\d{3}\D*").any() or padded.any()
    return str(pointed[0]) if is_plain or len(pointed) > _MANY_FRACTIONS else None


def _doubt(texts: Texts) -> str | None:
    doubtful = texts.filter(matches(texts, r"\D*\d{1,3}[.,]\d{3}\D*"))
    if not len(doubtful):
        return None
    example = doubtful[0].as_py()
    guess = (
        "comma was taken to separate thousands" if "," in example else "point was taken as decimal"
    )
    return f"In cells like {example!r} the {guess}. If that is wrong, set the decimal mark."


def _swap(texts: Texts, old: str, new: str) -> Texts:
    return pc.replace_substring(texts, old, new)


def _parse_with_units(texts: Texts, decimal: Decimal) -> tuple[Typed, bool]:
    """The numbers, and whether any has separators between thousands.

    A mark that differs between the cells is never dropped: 5 kg and 5 g cannot be compared, so
    those of the rarer kind are not numbers. Only a currency or a percent sign may be left off.
    """
    minuses = [mark for mark in _MINUSES if pc.any(pc.match_substring(texts, mark)).as_py()]
    for mark in minuses:
        texts = _swap(texts, mark, "-")
    texts = _swap(pc.utf8_normalize(texts, "NFKC"), "’", "'")
    if matches(texts, r"'\d+[.,].*").any():  # Then '12 is no year.
        texts = pc.utf8_ltrim(texts, "'")
    # Accounting formats write a dash for zero.
    parts = groups(rewritten(texts, {_DASH: "0", "  +": " ", _GUARD: r"\1"}), _PARTS)
    opening, sign, currency, inner, digits, minus, unit, closing = parts
    group = f"[{_OTHER[decimal]}' ]"
    whole = rf"\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    valid = matches(digits, rf"({whole})([{decimal}]\d*)?([eE].*)?|(?i:inf.*)")
    bracketed = matches(opening, r"\(") | matches(inner, r"\(")
    valid &= matches(digits, ".+") & (bracketed == matches(closing, r"\)"))
    units = pc.utf8_trim_whitespace(pc.if_else(matches(unit, ""), currency, unit))
    bare = matches(units, "")
    tally = pc.value_counts(units.filter(valid & ~bare)).to_pylist()
    commonest = [max(tally, key=lambda each: each["counts"])["values"]] if tally else []
    plain_rows = valid & bare & matches(digits, ".*[1-9].*")
    if commonest and not re.fullmatch(f"%|{CURRENCY}", commonest[0]):
        if plain_rows.sum() >= max(each["counts"] for each in tally):
            commonest = []
        elif not re.fullmatch(_MEASURE, commonest[0]):
            valid &= ~plain_rows
    singular = [unit.removesuffix("s") for unit in commonest if len(unit) > 3]  # 1 year, 2 years
    spellings = [*commonest, *singular, *(f"{unit}s" for unit in singular)]
    valid &= bare | are_among(units, spellings)
    plain = _swap(pc.replace_substring_regex(digits, group, ""), decimal, ".")
    numbers = np.asarray(pc.cast(pc.if_else(valid, plain, "nan"), pa.float64()))
    negative = bracketed | matches(sign, "-") | matches(inner, "-") | matches(minus, "-")
    if commonest == ["%"] and 0 < np.abs(numbers[valid & bare]).max(initial=0) <= 1:
        numbers = np.where(bare, numbers, (numbers / 100).round(12))  # 25% among shares is 0.25.
    grouped = bool((valid & matches(digits, f".*{group}.*")).any())
    minuses += ["("] * bool(bracketed.any()) + ["-"] * bool(matches(minus, "-").any())
    factors = tuple((mark, -1.0) for mark in minuses)
    values = np.where(negative, -numbers, numbers)
    return Typed(values, factors=factors, unit=next(iter(commonest), None)), grouped
