"""One way in which rows repeat."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.base.formatting import listed
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.calendar import PER_DAY, times_of
from hassescope.reading.types.roles import words_of

_NOUNS = (
    "customer client user member account subscriber visitor buyer seller patient subject "
    "participant respondent employee worker student pupil teacher doctor driver player person "
    "child household family school classroom clinic hospital practice ward centre center site "
    "shop store branch outlet merchant vendor supplier firm company team village county district "
    "device machine sensor vehicle batch session order product route station plot animal litter "
    "cluster psu unit agent artist author employer"
)
_PLURALS = {"person": "people", "child": "children", "psu": "clusters"}
_ENDINGS = r" ?(id|key|uuid|guid|nr|no|num|number|code|name)"
_SAYS_ID = re.compile(
    rf"(.*? )?(id|uuid|guid|nr)|id .*|(cust|subj|emp|pat|p|pt|hh|u|s){_ENDINGS}|\w*psu"
)
_NAMES_A_THING = re.compile(rf"({'|'.join(_NOUNS.split())})({_ENDINGS})?")


class Unit(msgspec.Struct, frozen=True):
    columns: tuple[str, ...]
    """The rows of one unit agree in all of these."""
    days: float = 0.0
    """For a date, the length of the spells that its axis is cut into."""
    is_trend: bool = False
    """Whether the spells are long because the target drifts. They do not judge the date itself."""
    may_pass: bool = False
    """Whether the table is too short to tell its shift from a spell. The date then makes no cut."""
    are_copies: bool = False
    in_runs: bool = False
    """Whether the rows of one unit must also follow one another."""

    def numbers(self, table: Table) -> Ints:
        """Each row's unit, from 0; in order of time, for spells. A blank ID joins no other row."""
        if self.days:
            times = self.times(table)
            keys: Any = (times - np.nanmin(times, initial=np.inf)) // self._length[0]
        elif self.columns[1:] or self.in_runs:
            joint = joint_codes([codes_of(table, name) for name in self.columns])
            return np.cumsum(np.diff(joint, prepend=joint[:1]) != 0) if self.in_runs else joint
        else:
            keys = table.frame[self.columns[0]]
        codes = np.asarray(pd.factorize(keys, sort=True)[0], np.int64)
        blank = np.flatnonzero(codes < 0)
        codes[blank] = codes.max() + 1 + np.arange(len(blank))
        return codes

    def times(self, table: Table) -> Floats:
        """For a date, each row's whole day, hour or minute: alike in any table."""
        return times_of(table, self.columns, PER_DAY[self._length[1]])

    @property
    def _length(self) -> tuple[int, str]:
        """In the longest of days, hours and minutes that it is a whole number of."""
        lengths = {step: round(self.days * count, 6) for step, count in PER_DAY.items()}
        return next((int(each), step) for step, each in lengths.items() if each.is_integer())

    @property
    def plural(self) -> str:
        return self._noun("s")

    def counted(self, count: int) -> str:
        return f"{count:,} {self._noun('s' * (count != 1))}"

    def phrase(self, count: int) -> str:
        """As it follows "1,200 rows"."""
        if self.days:
            return f"over {self.counted(count)}"
        if self.are_copies:
            return f"of {self.counted(count)}"
        if self.columns[1:] or self.in_runs:
            return f"in {self.counted(count)}"
        is_thing = _NAMES_A_THING.fullmatch(words_of(self.columns[0]))
        return f"{'of' if is_thing else 'with'} {self.counted(count)}"

    def _noun(self, s: str) -> str:
        name = self.columns[0]
        if self.are_copies:
            return f"distinct row{s}"
        if self.days:
            length, step = self._length
            single = "date" if step == "day" else step
            return f"{single}{s}" if length == 1 else f"spell{s} of {length:,} {step}s"
        if self.columns[1:] or self.in_runs:
            kind = f"run{s} of rows" if self.in_runs else f"unit{s}"
            return f"{kind} (alike in {listed(self.columns, 3)})"
        if not (thing := _NAMES_A_THING.fullmatch(words_of(name))):
            return f"value{s} of {name!r}"
        plural = re.sub("(?<=[^e])y$", "ie", re.sub("ch$", "che", thing[1])) + "s"
        return _PLURALS.get(thing[1], plural) if s else thing[1]


def columns_of(units: Sequence[Unit]) -> tuple[str, ...]:
    """Those that tell the units. Copies of whole rows have none of their own."""
    return tuple(
        dict.fromkeys(name for each in units if not each.are_copies for name in each.columns)
    )


def sentence(units: Sequence[Unit], target: Target) -> str:
    """What the rows repeat for; empty if for nothing."""
    if target.units is None:
        return ""
    # Of a date's days and spells, the first that is listed says enough.
    firsts = {unit.columns: place for place, unit in reversed([*enumerate(units)])}
    ways = ", ".join(
        units[place].phrase(len(pd.unique(target.units[:, place])))
        for place in sorted(firsts.values())
    )
    if units[0].are_copies:
        return f"These {target.size():,} rows are copies {ways}, so each of those counts once."
    return f"These are {target.size():,} rows {ways}; tests and intervals allow for that."


def says_id(name: str) -> bool:
    """Also as in `distid` or `famid`, but not as in `paid`."""
    words = words_of(name)
    is_short = len(words) > 4 and words.endswith("id") and f" {words[:-2]}" in f" {_NOUNS}"
    return is_short or bool(_SAYS_ID.fullmatch(words))


def is_named_like_a_unit(name: str) -> bool:
    return says_id(name) or bool(_NAMES_A_THING.fullmatch(words_of(name)))


def codes_of(table: Table, name: str) -> Ints:
    """Equal for equal cells, of which blank ones are."""
    return np.asarray(pd.factorize(table.frame[name])[0] + 1, np.int64)


def joint_codes(columns: Sequence[Ints]) -> Ints:
    joint = columns[0]
    for codes in columns[1:]:
        joint = pd.factorize(joint * (codes.max() + 1) + codes)[0]
    return np.asarray(joint, np.int64)


def effective_units(numbers: Ints) -> float:
    """How many of equal size would tell as much."""
    sizes = np.bincount(numbers).astype(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes))
