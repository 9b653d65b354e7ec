"""What stands around a tag or a word in a column's cells, for languages that cannot split them."""

import re
import unicodedata
from collections.abc import Iterable

from hassescope.model.parts import AROUND_TAGS, BETWEEN_TAGS, is_one

_PUNCTUATION = ".,;:!?()\"'-/"


def borders_of_word(word: str, cells: Iterable[str]) -> list[str] | None:
    """The usual punctuation, and any other mark beside the word. None if it needs no border."""
    if not is_one(word * 2, "word"):
        return None
    around = re.compile(rf"(?=(.?){re.escape(word)}(.?))", re.I | re.S)
    seen = {each for cell in cells for pair in around.findall(cell) for each in pair if each}
    marks = (each for each in sorted(seen) if not is_one(f"a{each}a", "word"))
    return [each for each in dict.fromkeys([*_PUNCTUATION, *marks]) if each != " "]


def borders_of_tags(cells: Iterable[str]) -> list[str]:
    """All that stands between or around tags, the longest first."""
    edge = f"[{re.escape(AROUND_TAGS + BETWEEN_TAGS)}]"
    border = re.compile(rf"^{edge}+|{edge}+$|{edge}*[{BETWEEN_TAGS}]{edge}*")
    seen = {each for cell in cells for each in border.findall(cell) if each.strip()}
    return sorted(seen - {"|"}, key=lambda each: (-len(each), each))


def capitals(part: str) -> dict[str, str]:
    """Its letters that SQL's LOWER may not know, by their capitals."""
    letters = (each for each in unicodedata.normalize("NFC", part.lower()) if not each.isascii())
    return {each.upper(): each for each in letters if each != each.upper() and not each.upper()[1:]}
