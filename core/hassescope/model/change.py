"""A change between two periods, and each group's part in it, from a few plain sums."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import msgspec


class Sums(NamedTuple):
    """Over some rows of one period, each taken as often as its count and weight say."""

    amount: float
    """Of the target; of 1, if there is none."""
    size: float
    """Of the denominator; of 1, if there is none."""

    @property
    def level(self) -> float | None:
        return self.amount / self.size if self.size else None

    def figure(self, is_total: bool) -> float | None:
        return self.amount if is_total else self.level


class Periods(NamedTuple):
    before: Sums
    after: Sums


class GroupChange(msgspec.Struct, frozen=True):
    """Of the rows that a rule is the first to take."""

    before: float | None
    after: float | None
    """Their rate, mean, ratio or total. In a period without rows, only a total has a value."""
    part: float
    mix: float
    """What comes of there being more or fewer of them."""
    rate: float
    """What comes of their own level. With `mix`, it makes the `part`."""
    share_before: float
    share_after: float
    """Of each period's rows, or of its denominator."""


class WholeChange(msgspec.Struct, frozen=True):
    before: float
    after: float
    remainder: float
    """What the listed parts leave of the difference."""


class Role(IntEnum):
    LEADS = 0
    LAGS = 1
    OPPOSES = 2


def group_change(group: Periods, whole: Periods, is_total: bool) -> GroupChange:
    """The parts of groups that share no row, and together have all, add up to the change."""
    (before, after), (was, now) = group, whole
    shares = before.size / was.size, after.size / now.size
    if is_total:
        part, weight = after.amount - before.amount, (before.size + after.size) / 2
    else:
        usual = (was.amount + now.amount) / (was.size + now.size)
        part = after.amount / now.size - before.amount / was.size - usual * (shares[1] - shares[0])
        weight = sum(shares) / 2
    # A group that appears or vanishes has no change of level, so all of its part is mix.
    rate = 0.0 if None in (before.level, after.level) else (_level(after) - _level(before)) * weight
    figures = before.figure(is_total), after.figure(is_total)
    return GroupChange(*figures, part, part - rate, rate, *shares)


def whole_change(whole: Periods, parts: list[float], is_total: bool) -> WholeChange:
    before, after = (each.figure(is_total) or 0.0 for each in whole)
    return WholeChange(before, after, after - before - sum(parts))


def roles(listed: Sequence[GroupChange], whole: WholeChange, is_total: bool) -> list[Role]:
    """A group may go the way of the change, and yet stand out for lagging behind the others."""
    change = whole.after - whole.before or 1.0
    shares = [
        (each.before or 0.0) / (whole.before or 1.0)
        if is_total
        else (each.share_before + each.share_after) / 2
        for each in listed
    ]

    def role(own: GroupChange, share: float) -> Role:
        if own.part * change < 0:
            return Role.OPPOSES
        is_slower = own.part / change * (1 - sum(shares)) < whole.remainder / change * share
        is_by_pace = (is_total or abs(own.rate) > abs(own.mix)) and 0 < sum(shares) < 1
        return Role.LAGS if is_by_pace and is_slower else Role.LEADS

    return [*map(role, listed, shares)]


def _level(sums: Sums) -> float:
    return sums.level or 0.0
