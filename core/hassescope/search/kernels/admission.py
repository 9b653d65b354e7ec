"""Which concepts may be registered: good enough, large enough, and with a rule that is allowed."""

from typing import NamedTuple

from hassescope.base.bits import Bits, lowest_bit
from hassescope.base.compiling import subkernel
from hassescope.base.sets import flip, has
from hassescope.search.kernels import work
from hassescope.search.kernels.counting import Node, Tally, write_intent
from hassescope.search.kernels.earning import Checks, Test, is_earned, passes_checks
from hassescope.search.kernels.front import Front, bar, insert
from hassescope.search.kernels.measures import ANY_LENGTH, Goal, score
from hassescope.search.kernels.shortest import find_rule
from hassescope.search.kernels.space import Space, exact_quality


class Task(NamedTuple):
    """What stays the same throughout one round of a search, and its room to work in."""

    space: Space
    goal: Goal
    effort: float
    """The work after which θ rises by itself."""
    haste: float
    """How fast it does: the round ends by about 1 + 3 / haste times that work."""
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
def has_rule(task: Task, test: Test, checks: Checks, tally: Tally) -> bool:
    """Whether the concept has a short rule; under a test, an earned one, left in `task.rule`.

    Depth first: some condition must remove the first row that is still too many.
    """
    if not has_short_rule(task, tally):
        return False
    if not len(test.needed):
        return True
    columns, rule = task.space.columns, test.rule
    depth, rule[0] = 0, -1
    stray = _first_stray(task.space, test, 0, tally.extent)
    while depth >= 0 and stray >= 0:
        rule[depth] += 1
        if rule[depth] == len(columns):
            depth -= 1
            stray = _first_stray(task.space, test, max(depth, 0), tally.extent)
        elif has(tally.intent, rule[depth]) and not has(columns[rule[depth]], stray):
            following = _first_stray(task.space, test, depth + 1, tally.extent)
            if following >= 0 and depth + 1 < len(rule):
                depth, stray = depth + 1, following
                rule[depth] = -1
            elif (
                following < 0
                and is_earned(task.space, task.goal, test, depth + 1, tally.work)
                and passes_checks(task.space, test, checks, depth + 1, tally.work)
            ):
                for word in range(len(task.rule)):
                    task.rule[word] = 0
                for place in range(depth + 1):
                    flip(task.rule, rule[place])
                return True
    return False


@subkernel
def _first_stray(space: Space, test: Test, length: int, extent: Bits) -> int:
    """The first row outside the extent that the start of the rule selects, or −1."""
    for word in range(len(extent)):
        strays = space.everything[word] & ~extent[word]
        for place in range(length):
            strays &= space.columns[test.rule[place], word]
        if strays:
            return 64 * word + lowest_bit(strays)
    return -1
