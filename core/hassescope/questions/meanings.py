"""Which of a column's values is the treated arm, or the event, as far as its words settle that."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from hassescope.model.target import loosely

_DENYING = "no|not|non|none|without|nein|ohne|never"
_YES = "yes|ja|oui"
_FILLING = "is|was|has|in|got|group|grp|arm|flag|ind|indicator|dummy|right"


class Meanings(NamedTuple):
    marked: str
    unmarked: str
    """Patterns for the words of the one side, such as treated, and of the other."""

    def of_values(self, column: str, values: Sequence[str]) -> dict[str, int]:
        """For each, 1 if it is on the marked side, −1 if on the other, and 0 if it does not say."""
        loose = [*map(loosely, values)]
        for pair in (("yes", "no"), ("t", "f"), ("ja", "nein"), ("oui", "non"), ("yes", "-1")):
            if {*loose} <= {*pair}:
                way = self._of_yes(column)
                return {
                    v: way if w == pair[0] else -way for v, w in zip(values, loose, strict=True)
                }
        return {each: self._of_value(each) for each in values}

    def marked_value(self, column: str, values: Sequence[str]) -> str | None:
        """The only one that can be on the marked side."""
        sides = self.of_values(column, values)
        left = [each for each in values if sides[each] >= 0]
        if len(left) == len(values) == 2:  # Of two, one word is enough.
            left = [each for each in left if sides[each] > 0]
        return left[0] if len(left) == 1 and any(sides.values()) else None

    def is_named_in(self, column: str) -> bool:
        return any(re.fullmatch(self.marked, word) for word in _words(column))

    def _of_value(self, value: str) -> int:
        """Beside other codes than 0, a 1 is only one of them."""
        words = [] if value == "1" else _words(loosely(value))
        signs = [*filter(None, map(self._of_word, words))]
        return math.prod(signs) if signs else 0

    def _of_yes(self, column: str) -> int:
        """A name such as is_control turns it round, and one such as birth_control may."""
        words = [word for word in _words(column) if not re.fullmatch(_FILLING, word)]
        signs = [*map(self._of_word, words)]
        if min(signs, default=0) >= 0:
            return 1
        sides = {s for w, s in zip(words, signs, strict=True) if not re.fullmatch(_DENYING, w)}
        return math.prod(signs) if len(sides) == 1 else 0

    def _of_word(self, word: str) -> int:
        if re.fullmatch(f"{_DENYING}|{self.unmarked}", word):
            return -1
        return bool(re.fullmatch(f"{_YES}|{self.marked}", word))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
