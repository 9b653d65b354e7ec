"""One step of the default search, which counts all attributes at once before it branches.

An attribute is *open* if the entry has neither chosen nor excluded it. A descendant matters only
if its Δ lies between a *floor* and a *cap*, and the two close in on each other:

- An excluded attribute caps Δ at the rows it would take. A lower cap is a higher bar, which
  excludes more attributes.
- The estimate beats the bar only from some Δ up: the floor. Every attribute that would take fewer
  rows than that is *forced* into the intent, which lowers the estimate.

Under a small limit on conditions, entries are rules and not concepts (`Task.by_rules`). There,
"excluded" only means "not in the rule", and caps nothing.
"""

from hassescope.base.compiling import subkernel
from hassescope.base.sets import copy
from hassescope.search.admission import Task, offer
from hassescope.search.bounds import (
    Bounds,
    Scratch,
    exclude_implied,
    force,
    list_open,
    narrow,
    peel,
)
from hassescope.search.branching import branch
from hassescope.search.counting import Tally, count
from hassescope.search.front import Front, bar, least_delta
from hassescope.search.goal import optimistic_estimate
from hassescope.search.queue import THETA, Entry, Queue

_WORTH_PEELING = 8
"""With fewer open attributes, a lower cap saves less than it costs to find."""


@subkernel
def look_ahead(
    task: Task, queue: Queue, front: Front, tally: Tally, scratch: Scratch, entry: Entry, step: int
) -> None:
    """Register the entry, whose extent is in `tally`, and queue its promising children."""
    space, goal = task.space, task.goal
    room = goal.max_conditions - entry.depth if task.by_rules else len(tally.loss)
    cap, floor = entry.delta, max(queue.counters[THETA], least_delta(front, entry.estimate))
    is_forced = is_peeled = False
    while True:
        node = count(space, goal, tally, scratch.capping, cap, bar(front, cap))
        if node.cap and not (task.by_rules and is_forced):
            offer(task, front, tally, node)
        cap = min(cap, node.cap)
        if cap < floor or room == 0 or node.size < goal.min_size:
            return
        if task.by_rules and not is_forced:
            copy(scratch.rule_extent, tally.extent)
            exclude_implied(tally.loss, scratch.excluded)
        floor = max(floor, least_delta(front, optimistic_estimate(goal, node.gain, 0)))
        bounds = Bounds(list_open(task, tally, scratch) if node.delta >= floor else 0, cap, 0)
        while floor <= min(cap, node.delta):
            bounds = narrow(task, front, tally, scratch, node, bounds, room, floor)
            if bounds.n_open == 0:
                return
            estimate = optimistic_estimate(goal, node.gain, bounds.unavoidable)
            cap, floor = bounds.cap, max(floor, least_delta(front, estimate))
            if floor > min(cap, node.delta):
                break
            if is_peeled or bounds.n_open < _WORTH_PEELING:
                parent = Entry(float(step), 0.0, estimate, cap, entry.depth)
                branch(task, queue, front, tally, scratch, node, parent, bounds.n_open, room, floor)
                return
            is_peeled = True
            cap = peel(task, front, tally, scratch, node, bounds)
            bounds = Bounds(bounds.n_open, cap, bounds.unavoidable)
        if cap < floor:
            return
        force(space, tally, tally.loss, floor)
        is_forced = True
