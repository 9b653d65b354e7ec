"""What a test against chance leaves, and how it is put in words.

A rule that passes one "holds up". The words "proven best" belong to the search, and say nothing
about chance.
"""

import math
from typing import Any

import msgspec
import pandas as pd

from hassescope.base.formatting import counted, format_number
from hassescope.model.conditions import Condition

SIGNIFICANCE = 0.05

ENOUGH = 10
"""A p-value is settled once this many shuffles have done as well (Besag and Clifford 1991)."""


class Shuffles(msgspec.Struct, frozen=True, kw_only=True, tag="permutation", tag_field="method"):
    """The outcome of repeating cuts, sets and search on shuffled targets."""

    seed: int
    repeats: int
    """The most that were allowed."""
    observed: float
    """The best quality that the repeated procedure finds with the real target."""
    null: tuple[float, ...]
    """The best quality of each repeat, in seed order; 0 if it found no rule."""

    def p_value(self, quality: float) -> float:
        """The chance that the whole search finds this quality if the target is unrelated.

        Only `observed` is exchangeable with the null, so a subgroup that took a longer search to
        find gets no credit for exceeding it.
        """
        bar = min(quality, self.observed)
        matches = [number for number, best in enumerate(self.null, 1) if reaches(best, bar)]
        if len(matches) >= ENOUGH:
            return ENOUGH / matches[ENOUGH - 1]
        return (1 + len(matches)) / (1 + len(self.null))

    @property
    def with_a_rule(self) -> tuple[float, ...]:
        """The qualities of the shuffles that gave a rule: few, under the test of evidence."""
        return tuple(best for best in self.null if best > 0)

    @property
    def summary(self) -> str:
        repeated = f"The search was repeated on {counted(len(self.null), 'shuffle')} of the target"
        if not self.observed:
            return f"{repeated}. The real target gave it no rule, so it did no better than they."
        if not self.with_a_rule:
            return f"{repeated}, and none of them gave a rule at all."
        matches = sum(reaches(best, self.observed) for best in self.null)
        as_well = f"{matches or 'none'} of them did as well as the real one"
        if len(self.with_a_rule) == len(self.null):
            return f"{repeated}, and {as_well}."
        return f"{repeated}. Only {len(self.with_a_rule):,} gave a rule at all, and {as_well}."


class RuleCheck(msgspec.Struct, frozen=True, kw_only=True):
    """One rule on other rows than those that were searched. Without a target, only a size."""

    number: int | None
    """Its place in the list, from 1; None for the edited rule."""
    rule: str
    conditions: tuple[Condition, ...]
    size: int
    level: float | None = None
    """The question's figure in these rows, such as the rate or the mean."""
    interval: tuple[float, float] | None = None
    rest: float | None = None
    searched_level: float | None = None
    """The same figure in the rows that were searched, where it had luck on its side."""
    quality: float | None = None
    p_value: float | None = None
    """One-sided. Those of the list have Holm's correction for its length."""
    obstacle: str | None = None
    """A sentence on what kept this one rule from a fair test, if anything did."""
    fall: str | None = None
    """A sentence, if it holds up but its figure is clearly nearer the rest's than it was."""

    @property
    def holds(self) -> bool:
        return self.p_value is not None and self.p_value <= SIGNIFICANCE

    @property
    def outcome(self) -> str:
        if self.p_value is None:
            return "cannot be tested"
        if not self.holds:
            return "does not hold up"
        return "holds up, but is weaker" if self.fall else "holds up"


class Trial(msgspec.Struct, frozen=True, kw_only=True, tag="holdout", tag_field="method"):
    """Rules applied to held-out rows, or to a second file."""

    rows: int
    checks: tuple[RuleCheck, ...]
    """The rules of the list in its order, and then the edited rules that were tried."""
    seed: int | None = None
    """That of the split, if the rows were held out."""
    file: str | None = None
    sheet: str | None = None
    """Where the rows are from, if from a file."""
    repeated: int = 0
    """The second file's rows that were searched too. Unless all are, they are left out."""
    obstacle: str | None = None
    """A sentence on why no rule could be tested."""
    notices: tuple[str, ...] = ()
    """On how the second file was read."""
    is_outside: bool = False
    """Whether the held-out rows are those outside the sample of a large table."""

    @property
    def is_held_out(self) -> bool:
        return self.seed is not None

    @property
    def summary(self) -> str:
        rows = counted(self.rows, "row")
        if not self.checks:
            return f"There was no rule to try on the {'held-out ' * self.is_held_out}{rows}."
        rules, were = ("The rule", "was") if len(self.checks) == 1 else ("The rules", "were")
        applied = f"{rules} {were} applied to {rows}{f' of {self.file}' if self.file else ''}"
        if self.is_outside:
            applied = f"{rules} {were} applied to {rows} outside the sample"
        elif self.is_held_out:
            applied = f"{rules} found in half of the rows {were} applied to the other {self.rows:,}"
        if self.obstacle:
            return f"{applied}, and none could be tested. {self.obstacle}"
        if self.repeated:
            applied += (
                f", without the {self.repeated:,} that were searched too, or are of the same units"
            )
        listed = [each for each in self.checks if each.number]
        words = f"{applied}, and {self._outcome(listed)}." if listed else f"{applied}."
        edited = [each for each in self.checks if not each.number]
        if len(edited) > 1:
            held = sum(each.holds for each in edited)
            return f"{words} Of the {len(edited)} edited rules, {held or 'none'} held up."
        return words + "".join(f" The edited rule {each.outcome}." for each in edited)

    def _outcome(self, listed: list[RuleCheck]) -> str:
        if len(listed) == 1:
            return f"{'it' if len(self.checks) == 1 else 'the listed one'} {listed[0].outcome}"
        held, weaker = sum(each.holds for each in listed), sum(bool(each.fall) for each in listed)
        untested = sum(each.p_value is None for each in listed)
        if untested == len(listed):
            return "none could be tested"
        words = f"{held or 'none'} of the {len(listed)} held up"
        if held == len(listed):
            words = "both held up" if held == 2 else f"all {held} held up"
        if weaker:
            words += f", but {weaker} {'is' if weaker == 1 else 'are'} clearly weaker here"
        return f"{words}; {untested} could not be tested" if untested else words

    def __repr__(self) -> str:
        frame = self.to_frame().drop(columns=["interval", "quality", "p_value"])
        table = frame.to_string(index=False, float_format=format_number) if self.checks else ""
        return f"{self.summary}\n{table}".strip()

    def to_json(self) -> dict[str, Any]:
        return {**msgspec.json.decode(msgspec.json.encode(self)), "summary": self.summary}

    def to_frame(self) -> pd.DataFrame:
        """The checks, one a row."""
        fields = ["number", "rule", "size", "level", "interval", "rest", "searched_level"]
        fields += ["quality", "p_value", "outcome"]
        rows = [[getattr(each, field) for field in fields] for each in self.checks]
        return pd.DataFrame(rows, columns=fields).astype({"number": "Int64"})


Validation = Shuffles | Trial


def reaches(quality: float, bar: float) -> bool:
    """A tie counts against the finding, even if sums in another order hide it."""
    return quality >= bar - 1e-9 * abs(bar)


def chance(p_value: float | None, validation: Validation | None, before: str = "not tested") -> str:
    """A p-value in words."""
    if validation is None:
        return before
    if p_value is None:
        return "cannot be tested"
    return "holds up" if p_value <= SIGNIFICANCE else "could be chance"


def format_p(p_value: float | None) -> str:
    """Rounded up to three decimals, so that none above the level reads as if it were at it."""
    if p_value is None:
        return "–"
    if p_value < 0.001:
        return "< 0.001"
    return f"{math.ceil(round(p_value * 1000, 6)) / 1000:.3f}".removesuffix("0")


def p_phrase(p_value: float) -> str:
    return f"p {'= ' * (p_value >= 0.001)}{format_p(p_value)}"
