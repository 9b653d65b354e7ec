"""The search for the best concept, whose rule may be of any length.

An entry stands for all concepts that have its chosen attributes and none of its excluded ones.
"""

from typing import NamedTuple

from hassescope.base.compiling import implements
from hassescope.base.references import by_reference
from hassescope.search.fast.bounds import Bounds, Scratch, squeeze
from hassescope.search.fast.branching import branch
from hassescope.search.fast.climbing import Climber, climb_if_due
from hassescope.search.kernels.admission import Task, has_short_rule, quality_over_bar
from hassescope.search.kernels.counting import Tally, count, force, restore
from hassescope.search.kernels.front import Front, bar, insert, least_delta
from hassescope.search.kernels.queue import THETA, Entry, Queue
from hassescope.search.sofia import expand, is_promising


@by_reference
class Concepts(NamedTuple):
    scratch: Scratch
    climber: Climber


@implements(expand, Concepts)
def look_ahead(
    method: Concepts, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry
) -> None:
    space, scratch, room = task.space, method.scratch, len(tally.loss)
    climb_if_due(task, front, tally, method.climber)
    if not is_promising(front, entry.estimate, entry.delta):
        return
    restore(space, tally, task.chosen)
    floor = max(queue.counters[THETA], least_delta(front, entry.estimate))
    bounds = Bounds(0, floor, entry.delta, 0, False)
    while True:
        node = count(space, task.goal, tally, task.excluded, bounds.cap, bar(front, bounds.cap))
        quality = quality_over_bar(task, front, tally, node) if node.cap else 0.0
        if quality and has_short_rule(task, tally):
            insert(front, tally, node, quality, task.rule)
        bounds = squeeze(task, front, tally, scratch, node, bounds, room)
        if bounds.cap < bounds.floor:
            return
        if bounds.floor <= node.delta:
            branch(
                task, queue, front, tally, scratch, node, bounds, tally.chosen, entry.depth, room
            )
            return
        force(space, tally, tally.loss, bounds.floor)
