"""The paper's steps one at a time, as the engine makes them, for following them by eye."""

from typing import Literal, NamedTuple, get_args

from numpy.typing import ArrayLike

from hassescope.base.bits import Bits, sizes
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.search.goal import as_target, first_objective
from hassescope.search.kernels.front import SIZE
from hassescope.search.plan import Plan
from hassescope.search.round import Round
from hassescope.search.rules import members
from hassescope.search.scoring import Scorer
from hassescope.search.sofia import ABSENT

Fate = Literal[
    "absent", "duplicate", "unstable", "registered", "dominated", "unpromising", "queued"
]
"""A duplicate has Δ = 0: it is empty, or another branch makes it."""


class Projected(NamedTuple):
    """A concept of one projection, with its Δ there."""

    intent: tuple[int, ...]
    projection: int
    size: int
    delta: int
    quality: float
    estimate: float


class Preimage(NamedTuple):
    concept: Projected
    has_attribute: bool
    fate: Fate
    bar: float
    """The best quality registered at its Δ or above, when it was judged."""


class Step(NamedTuple):
    """One pass through the loop of Algorithm 2, and the state that it leaves."""

    taken: Projected
    attributes: tuple[int, ...]
    """Those of the preimages' projection, in order: the last is the one added."""
    preimages: tuple[Preimage, ...]
    evicted: tuple[Projected, ...]
    """Dropped because the queue overflowed: as unstable if Δ < θ, else as unpromising."""
    theta: int
    queue: tuple[Projected, ...]
    """In the order in which they would be taken."""
    front: tuple[Projected, ...]
    """By rising Δ, with the points below θ."""


def textbook_steps(
    context: Context, labels: ArrayLike, settings: Settings, most: int = 2_000
) -> list[Step]:
    """The first `most` steps. The search is complete if the last one leaves an empty queue."""
    target, settings = as_target(labels, context.n_objects), settings.replace(textbook=True)
    run = Round(Plan(context, first_objective(target, settings), target, settings))
    reader = _Reader(run, Scorer(context, target, settings))
    steps: list[Step] = []
    while run.queue_size and len(steps) < most:
        steps.append(reader.step(steps[-1].queue if steps else reader.queue()))
    return steps


class _Reader:
    def __init__(self, run: Round, scorer: Scorer) -> None:
        self.run, self.scorer = run, scorer
        self.order: list[int] = run.method.attributes.tolist()
        self.figures: dict[tuple[int, ...], tuple[int, float]] = {}

    def step(self, before: tuple[Projected, ...]) -> Step:
        taken, run = before[0], self.run
        run.advance(1)
        projection = taken.projection + 1
        with_attribute = tuple(sorted((*taken.intent, self.order[taken.projection])))
        preimages = tuple(
            Preimage(
                self.concept(intent, projection, delta, estimate),
                intent is with_attribute,
                get_args(Fate)[fate],
                bar,
            )
            for intent, (fate, delta, estimate, bar) in zip(
                (taken.intent, with_attribute), run.method.notes.tolist(), strict=True
            )
            if fate != ABSENT
        )
        queue = self.queue()
        queued = [each.concept for each in preimages if each.fate == "queued"]
        remaining = set(queue)
        evicted = tuple(each for each in (*before[1:], *queued) if each not in remaining)
        attributes = tuple(self.order[:projection])
        return Step(taken, attributes, preimages, evicted, run.theta, queue, self.front())

    def queue(self) -> tuple[Projected, ...]:
        queue = self.run.queue
        items = queue.heap[: self.run.queue_size].tolist()
        entries = []
        for _, _, estimate, delta, projection, slot in sorted(items, key=lambda i: (-i[0], -i[1])):
            intent = set(self.order[:projection]).difference(self.members(queue.excluded[slot]))
            entries.append(self.concept(tuple(sorted(intent)), projection, delta, estimate))
        return tuple(entries)

    def front(self) -> tuple[Projected, ...]:
        front = self.run.front
        points = zip(front.points[: front.counters[SIZE]], front.intents, strict=False)
        return tuple(
            self.concept(self.members(intent), len(self.order), int(point["delta"]), 0.0)
            for point, intent in points
        )[::-1]

    def members(self, attributes: Bits) -> tuple[int, ...]:
        return members(attributes[None], len(self.order))[0]

    def concept(
        self, intent: tuple[int, ...], projection: int, delta: int, estimate: float
    ) -> Projected:
        if intent not in self.figures:
            extent = self.scorer.context.extent(intent)
            self.figures[intent] = int(sizes(extent)), self.scorer.quality(extent)
        size, quality = self.figures[intent]
        return Projected(intent, projection, size, delta, quality, estimate)
