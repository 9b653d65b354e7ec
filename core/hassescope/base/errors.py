"""The failures that a user can cause, and mend."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause in plain text, and is shown as it is."""


class LimitError(InputError):
    """The job is past one of the limits in `limits.py`."""


def option(setting: str) -> str:
    """A setting as a message names it. Each interface puts its own name for it in that place."""
    return f"`{setting}`"


def with_option_names(message: str, names: Mapping[str, str]) -> str:
    return re.sub(r"`(\w+)`", lambda found: names.get(found[1], found[0]), message)


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """A sentence that helps after an unknown name: the nearest one, or the first few."""
    names = list(known)
    by_lower = {name.lower(): name for name in names}
    if close := get_close_matches(wanted.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[close[0]]!r}?"
    shown = ", ".join(repr(name) for name in names[:12])
    return f"There are: {shown}{', …' if len(names) > 12 else '.'}"
