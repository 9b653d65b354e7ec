"""Numbers and lists of names as people read them."""

import math
from collections.abc import Iterable, Sequence

_DIGITS = 3
_MOST_DIGITS = 15


def format_number(value: float | None, *beside: float | None, percent: bool = False) -> str:
    """Three significant digits, or as many as tell the value from those that stand beside it.

    Whole numbers keep all their digits. A share has one decimal, or as many as keep it from
    reading as none or all when it is neither.
    """
    if value is None or math.isnan(value):
        return "–"
    others = {each for each in (*beside, *(0.0, 1.0) * percent) if each is not None}
    # What differs only by rounding error is the same figure.
    others = {each for each in others if not math.isclose(each, value, rel_tol=1e-9)}
    write = _percent if percent else _significant
    for digits in range(_DIGITS, _MOST_DIGITS):
        if all(write(each, digits) != write(value, digits) for each in others):
            break
    if percent and value in (0, 1):
        return f"{value:.0%}"
    return write(value, digits).replace("-", "−")


def percent(share: float | None) -> str:
    return format_number(share, percent=True)


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Evenly spaced from low to high, by 1, 2 or 5 times a power of ten: ticks or bin edges."""
    least = (high - low) / most or 1.0
    power = math.floor(math.log10(least))
    width = next(step * 10.0**power for step in (1, 2, 5, 10, 20) if step * 10.0**power >= least)
    multiples = range(math.ceil(low / width), math.floor(high / width) + 1)
    return [round(multiple * width, -power) for multiple in multiples]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: str, most: int = 40) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip(' ,')}…"


def listed(names: Sequence[str], most: int = 4, last: str = "and") -> str:
    """The first few names in quotes, as part of a sentence."""
    shown = [repr(clipped(name)) for name in names[:most]]
    shown += [f"{len(names) - most:,} more"] if len(names) > most else []
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def with_commas(names: Iterable[object], most: int = 12, total: int | None = None) -> str:
    """The first few names, and how many more there are. `total` counts any that are not given."""
    given = [*map(str, names)]
    more = (len(given) if total is None else total) - most
    return ", ".join(given[:most]) + (f" and {more:,} more" if more > 0 else "")


def _percent(share: float, digits: int) -> str:
    return f"{share:z,.{digits - 2}%}"


def _significant(value: float, digits: int) -> str:
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:g}".replace("inf", "∞")
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{0 if value == round(value) else decimals}f}"


def continuing(sentence: str) -> str:
    """As it stands after a comma. It may begin with a user's name, which keeps its capital."""
    first, space, rest = sentence.partition(" ")
    return first.lower() + space + rest if first in ("The", "Nothing", "Of", "In") else sentence
