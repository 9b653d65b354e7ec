"""Names of months in other languages: 3. März 2024, 3 de marzo de 2024, 3 марта 2024."""

import re
import tomllib
from functools import cache
from pathlib import Path

import pyarrow as pa

from hassescope.reading.types.cells import Texts, even_sample

_DATE = re.compile(
    r"(?![^\W\d]+\.? \d\d$)"  # Without a day, a hyphen or four digits make a year: not "Room 12".
    r"(?:(?:[^\s\d]{2,14} (?:den )?)?(?P<day>\d\d?)(?:\.|er|º)?[- /]?(?:de )?)?"
    r"(?P<month>[^\W\d]{3,12})\.?"
    r"[- /](?:del? )?(?P<year>\d{4}|\d\d)(?: ?[гр]?\.)?(?P<time>,? +\d\d?:.*|)"
)
_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_IN_ENGLISH = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?"
)


def with_english_months(texts: Texts) -> Texts:
    """Dates in the language that knows most of these months, as 3-mar-2024."""
    if not any(map(_DATE.fullmatch, even_sample(texts, 20).to_pylist())):
        return texts
    cells = texts.to_pylist()
    dates = {at: date for at, cell in enumerate(cells) if (date := _DATE.fullmatch(cell))}
    words = {date["month"].lower() for date in dates.values()}
    if all(map(_IN_ENGLISH.fullmatch, words)):
        return texts
    months = max(_languages(), key=lambda known: len(known.keys() & words))
    for at, date in dates.items():
        if month := months.get(date["month"].lower()):
            cells[at] = date.expand(rf"\g<day>-{month}-\g<year>\g<time>").lstrip("-")
    return pa.array(cells, texts.type)


@cache
def _languages() -> list[dict[str, str]]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [_months(each.split(", ")) for each in listed.values()]


def _months(spellings: list[str]) -> dict[str, str]:
    """Each name, and for spreadsheets its first three letters where those suffice."""
    months = zip(spellings, _ENGLISH, strict=True)
    names = {name: month for each, month in months for name in each.split()}
    clash = {a[:3] for a in names for b in names if a[:3] == b[:3] and names[a] != names[b]}
    return {name[:3]: month for name, month in names.items() if name[:3] not in clash} | names
