"""Which concepts may be registered: good enough, large enough, and with a rule that is allowed."""

from typing import NamedTuple

from hassescope.base.bits import Bits, Ints, lowest_bit
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import flip, has
from hassescope.search.kernels import work
from hassescope.search.kernels.counting import Node, Tally, write_intent
from hassescope.search.kernels.earning import Judge, is_earned, may_be_listed, take_up
from hassescope.search.kernels.front import Front, bar, insert
from hassescope.search.kernels.measures import ANY_LENGTH, Goal, score
from hassescope.search.kernels.shortest import find_rule
from hassescope.search.kernels.space import Space, exact_quality


@by_reference
class Task(NamedTuple):
    """What stays the same throughout one round of a search, and its room to work in."""

    space: Space
    goal: Goal
    effort: float
    """The work after which θ rises by itself."""
    overtime_rate: float
    """How fast it does: the round ends by about 1 + 3 / overtime_rate times that work."""
    margin: int
    """The most entries or points that one step can add."""
    chosen: Bits
    excluded: Bits
    """The attributes of the entry in hand."""
    rule: Bits


@subkernel
def quality_over_bar(task: Task, front: Front, tally: Tally, node: Node) -> float:
    """The quality of the concept that was just counted; 0 if it is too small or no improvement."""
    goal, to_beat = task.goal, bar(front, node.delta)
    if node.size < goal.min_size or score(goal, node.size, node.gain, node.harm) <= to_beat:
        return 0.0
    quality = exact_quality(task.space, goal, tally.extent, node.size, node.gain)
    return quality if quality > to_beat else 0.0


@subkernel
def offer(task: Task, front: Front, tally: Tally, node: Node) -> None:
    """Register a concept that is known to have an allowed rule, if it beats its bar."""
    quality = quality_over_bar(task, front, tally, node)
    if quality:
        insert(front, tally, node, quality, task.rule)


@subkernel
def has_short_rule(task: Task, tally: Tally) -> bool:
    """Whether some rule within the limit on conditions selects the concept that was counted."""
    space, most = task.space, task.goal.max_conditions
    if most == ANY_LENGTH:
        return True
    write_intent(tally)
    tally.work[0] += work.FINDING_A_RULE + work.FINDING_A_RULE_PER_WORD * len(tally.extent)
    return find_rule(space.columns, space.everything, tally.intent, most, task.rule[:0])


@subkernel
def has_rule(task: Task, judge: Judge, rule: Ints, tally: Tally) -> bool:
    """Whether the concept has a short rule; under a test, an earned one, left in `task.rule`.

    Depth first: some condition must remove the first row that is still too many.
    """
    if not has_short_rule(task, tally):
        return False
    if not len(rule):
        return True
    space, depth, rule[0] = task.space, 0, -1
    stray = _first_stray(space, rule[:0], tally.extent)
    while depth >= 0 and stray >= 0:
        rule[depth] += 1
        if rule[depth] == len(space.columns):
            depth -= 1
            stray = _first_stray(space, rule[: max(depth, 0)], tally.extent)
        elif has(tally.intent, rule[depth]) and not has(space.columns[rule[depth]], stray):
            following = _first_stray(space, rule[: depth + 1], tally.extent)
            if following >= 0 and depth + 1 < len(rule):
                depth, stray = depth + 1, following
                rule[depth] = -1
            elif following < 0 and _is_earned_throughout(task, judge, rule[: depth + 1]):
                for word in range(len(task.rule)):
                    task.rule[word] = 0
                for attribute in rule[: depth + 1]:
                    flip(task.rule, attribute)
                return True
    return False


@subkernel
def _is_earned_throughout(task: Task, judge: Judge, rule: Ints) -> bool:
    ranks = judge.demands.ranks
    for attribute in rule:
        stronger = 0
        for other in rule:
            stronger += ranks[other] < ranks[attribute]
        judge.rule[stronger] = attribute
    for length in range(min(len(rule), 2), len(rule) + 1):
        take_up(task.space, judge, length)
        if not is_earned(task.goal, judge, length):
            return False
    return may_be_listed(judge, len(rule))


@subkernel
def _first_stray(space: Space, rule: Ints, extent: Bits) -> int:
    """The first row outside the extent that the rule selects, or −1."""
    for word in range(len(extent)):
        strays = space.everything[word] & ~extent[word]
        for attribute in rule:
            strays &= space.columns[attribute, word]
        if strays:
            return 64 * word + lowest_bit(strays)
    return -1
