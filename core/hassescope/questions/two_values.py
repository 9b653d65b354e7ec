"""Which of a column's two values is the treated arm, or the event."""

import re
from collections.abc import Sequence

from hassescope.model.target import loosely

_DENYING = "no|not|non|none|without|nein|ohne|never"


def marked_value(values: Sequence[str], marked: str, unmarked: str) -> str | None:
    """The one that says yes, or has a word of the pattern `marked`, or whose partner says no or
    has a word of `unmarked`. Of two codes such as 1 and 2, the higher. None if they do not tell.
    """

    def says(value: str) -> int:
        words = re.findall(r"[^\W\d_]+", loosely(value)) or [""]
        if words == ["f"] or any(re.fullmatch(f"{_DENYING}|{unmarked}", each) for each in words):
            return -1
        return any(re.fullmatch(f"yes|t|ja|oui|{marked}", each) for each in words)

    if len(values) == 2 and all(re.fullmatch(r"-?\d+(\.\d+)?", each) for each in values):
        return max(values, key=float)
    best = max(values, key=says)
    others = [says(each) for each in values if each != best]
    return best if says(best) > max(others, default=0) else None
