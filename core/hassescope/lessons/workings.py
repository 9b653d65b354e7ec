"""The definitions, worked out for one concept with its own names and numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, pack, sizes, unpack
from hassescope.base.errors import LimitError
from hassescope.base.formatting import counted, with_commas
from hassescope.drawing.labels import object_names
from hassescope.lattice import (
    Intent,
    concept_of,
    exact_stability,
    join,
    lower_neighbours,
    meet,
    stability_bounds,
)
from hassescope.lessons.sheet import Sheet
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.search import quality

_MOST_COUNTED = 20
"""Up to this size, an extent's subsets are counted in words; beyond it, only their share."""
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Line(NamedTuple):
    term: str
    working: str
    result: str = ""


def reading(context: Context, intent: Intent) -> list[Line]:
    extent = context.extent(intent)
    return [
        Line("Extent", f"{counted(int(sizes(extent)), 'object')}:", named_objects(context, extent)),
        Line("Intent", f"{counted(len(intent), 'attribute')}:", _attributes(context, intent)),
        Line("Rectangle", "No further row or column can join it without bringing in a blank."),
    ]


def pair(context: Context, first: Intent, second: Intent) -> list[Line]:
    below, above = meet(context, first, second), join(context, first, second)
    shared = named_objects(context, context.extent(below.intent))
    return [
        Line("Meet", "The highest concept below both has the objects they share:", shared),
        Line(
            "Join",
            "The lowest concept above both has the attributes they share:",
            _attributes(context, above.intent),
        ),
    ]


def extent_of(context: Context, objects: Iterable[int]) -> Bits:
    return pack(np.isin(np.arange(context.n_objects), list(objects)))


def from_objects(context: Context, objects: Sequence[int]) -> list[Line]:
    picked = extent_of(context, objects)
    intent = context.intent(picked)
    closure = context.extent(intent)
    gained = named_objects(context, closure & ~picked)
    verdict = (
        f"Closing adds {gained}, so A alone is no extent."
        if (closure != picked).any()
        else "Nothing is added, so A is closed: it is an extent."
    )
    return [
        Line("Picked A", "", named_objects(context, picked)),
        Line("Derived A↑", "They all have:", _attributes(context, intent)),
        Line("Closure A↑↓", "All the objects with that:", named_objects(context, closure)),
        Line("So", verdict),
    ]


def from_attributes(context: Context, attributes: Sequence[int]) -> list[Line]:
    extent = context.extent(attributes)
    closure = context.intent(extent)
    gained = sorted(set(closure).difference(attributes))
    verdict = "Nothing is added, so B is closed: it is an intent."
    if gained and extent.any():
        verdict = f"B implies {_attributes(context, gained)}, so B alone is no intent."
    elif gained:
        verdict = (
            "No object has all of B, so none speaks against any attribute: B implies them all."
        )
    return [
        Line("Picked B", "", _attributes(context, attributes)),
        Line("Derived B↓", "The objects with all of that:", named_objects(context, extent)),
        Line("Closure B↓↑", "They all have:", _attributes(context, closure)),
        Line("So", verdict),
    ]


def stability(context: Context, intent: Intent) -> list[Line]:
    """Δ, both bounds and the exact value."""
    concept, below = concept_of(context, intent), lower_neighbours(context, intent)
    if not below:
        return [
            Line("Δ", "No attribute is left to add, so Δ is the size:", str(concept.size)),
            Line("Stability", "The bottom keeps its intent whichever objects go:", "1"),
        ]
    losses = (concept.size - below.sizes).tolist()
    low, high = stability_bounds(context, intent)
    misses = " + ".join(
        f"{count}·{_power(-lost)}" if count > 1 else _power(-lost)
        for lost, count in Counter(losses).items()
    )
    upper = _formula(f"1 − {_power(-concept.delta)} =")
    lower = f"1 − ({misses}) {'=' if low else 'gives only'}"
    steps = f"Of its {counted(concept.size, 'object')}, "
    if len(losses) > 1:
        steps += f"the {len(losses)} steps down lose {with_commas(map(str, losses))}; the least is"
    else:
        steps += "the one step down loses"
    return [
        Line("Δ", steps, str(concept.delta)),
        _exact(context, intent, concept.size),
        Line("At most", f"A subset must hold one of those lost: {upper}", _share(high)),
        Line("At least", f"It must do so for every step: {lower}", _share(low)),
    ]


def _exact(context: Context, intent: Intent, size: int) -> Line:
    try:
        share = exact_stability(context, intent)
    except LimitError as error:
        return Line("Stability", str(error))
    which = f"of the {_power(size)} subsets of its objects"
    if size > _MOST_COUNTED:
        return Line("Stability", f"The share {which} that have just this in common:", _share(share))
    kept, total = round(share * 2**size), 2**size
    working = f"{kept:,} {which} have just this intent in common: {kept:,} / {total:,} ="
    return Line("Stability", working, _share(share))


def subgroup_quality(sheet: Sheet, intent: Intent) -> list[Line]:
    """WRAcc, and its optimistic estimate."""
    labels, inside = sheet.labels, sheet.context.mask(intent)
    total, positives = len(labels), int(labels.sum())
    size, hits = int(inside.sum()), int((inside & labels).sum())
    if not size:
        return [Line("Quality", "This concept has no objects, so its quality is", "0")]
    overall = f"{positives}/{total}"
    value, best = (quality(Settings(), labels, each) for each in (inside, inside & labels))
    hope = f"At best, a concept below it keeps just those {hits}: "
    hope += _formula(f"{hits}/{total} × (1 − {overall}) =")
    return [
        Line(
            "Overall", f"{positives} of all {total} are of the class:", f"{positives / total:.0%}"
        ),
        Line("Here", f"{hits} of this concept's {size} are:", f"{hits / size:.0%}"),
        Line(
            "Quality",
            f"share × gain in rate = {size}/{total} × ({hits}/{size} − {overall}) =",
            figure(value),
        ),
        Line("Estimate", hope if hits else "No concept below can do better than", figure(best)),
    ]


def figure(value: float) -> str:
    """A quality, as the lessons print it."""
    return f"{value:z.3f}".replace("-", "−")


def _formula(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _share(value: float) -> str:
    return "above 0.9999" if value > 0.9999 else f"{value:.4g}"


def _power(exponent: int) -> str:
    return "2" + str(exponent).translate(_SUPERSCRIPTS)


def named_objects(context: Context, extent: Bits) -> str:
    return with_commas(map(str, object_names(context)[unpack(extent, context.n_objects)])) or "none"


def _attributes(context: Context, intent: Iterable[int]) -> str:
    return with_commas(context.names(intent)) or "no attribute"
