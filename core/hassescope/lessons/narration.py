"""The steps of textbook SD-SOFIA as scenes: a line of the algorithm, a reason, and the state."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from hassescope.base.formatting import counted
from hassescope.lattice import Intent
from hassescope.lessons.sheet import Sheet
from hassescope.lessons.workings import Line, figure
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.search import Step, textbook_steps
from hassescope.search.steps import Preimage, Projected

Move = Literal["start", "take", "split", "drop", "register", "judge", "adjust", "end"]

ALGORITHM: dict[Move, str] = {
    "start": "Queue all objects, with no attribute; θ = 1",
    "take": "Take the entry with the best estimate",
    "split": "Add the next attribute. For each preimage:",
    "drop": "drop it if Δ < θ",
    "register": "if no attribute is left, offer it to the front",
    "judge": "else queue it, if it can beat the front",
    "adjust": "If the queue is longer than L, raise θ",
    "end": "When the queue is empty, return the front",
}

MOST_STEPS = 500

_MOVES: dict[str, Move] = {
    "duplicate": "drop",
    "unstable": "drop",
    "registered": "register",
    "dominated": "register",
    "unpromising": "judge",
    "queued": "judge",
}


@dataclass(frozen=True)
class Scene:
    moves: tuple[Move, ...]
    story: tuple[Line, ...]
    attributes: tuple[int, ...]
    """Those of the projection on view, in the order in which they were added."""
    subjects: tuple[Intent, ...]
    """The concepts that the story is about."""
    theta: int
    queue: tuple[Projected, ...]
    front: tuple[Projected, ...]


def narrate(sheet: Sheet, memory_limit: int) -> list[Scene]:
    """The engine's own steps on this table. Nothing here decides anything."""
    context = sheet.context
    steps = textbook_steps(context, sheet.labels, Settings(memory_limit=memory_limit), MOST_STEPS)
    if not steps:
        story = Line("End", "There is no attribute to add, so there is nothing to search.")
        return [Scene(("end",), (story,), (), (), 1, (), ())]
    story = Line(
        "Start",
        "The search sees the table through a projection, which at first hides every attribute. "
        f"Its only concept, all {context.n_objects} objects, waits in the queue.",
    )
    scenes = [Scene(("start",), (story,), (), ((),), 1, (steps[0].taken,), ())]
    for step in steps:
        scenes += _scenes(context, scenes[-1], step, memory_limit)
    return [*scenes, _ending(context, scenes[-1], memory_limit)]


def title(context: Context, concept: Projected) -> str:
    return ", ".join(context.names(concept.intent)) or "all objects"


def _scenes(context: Context, before: Scene, step: Step, memory_limit: int) -> Iterator[Scene]:
    taken, added = step.taken, context.attributes[step.attributes[-1]].name
    reason = (
        f"Nothing in the queue promises more than {figure(taken.estimate)}, the quality of its "
        f"objects of the class alone. It has {counted(taken.size, 'object')} and Δ = {taken.delta}."
    )
    following = f"It stands in projection {taken.projection}, so next it meets ‘{added}’."
    yield replace(
        before,
        moves=("take",),
        story=(Line("Take", "", title(context, taken)), Line("Why", f"{reason} {following}")),
        attributes=step.attributes[:-1],
        subjects=(taken.intent,),
        queue=before.queue[1:],
    )
    ways = (
        "That gives two preimages: the same objects, and those of them that have it."
        if len(step.preimages) > 1
        else "All the objects have it, so it joins the intent: there is one preimage."
    )
    story = [Line("Add", f"Projection {len(step.attributes)} uncovers ‘{added}’. {ways}")]
    for letter, preimage in zip("ab", step.preimages, strict=False):
        name = f"{title(context, preimage.concept)} ({counted(preimage.concept.size, 'object')})"
        story.append(Line(letter, f"{name}: {_reason(preimage, before.theta)}", _outcome(preimage)))
    split = Scene(
        ("split", *(_MOVES[preimage.fate] for preimage in step.preimages)),
        tuple(story),
        step.attributes,
        tuple(preimage.concept.intent for preimage in step.preimages),
        before.theta,
        tuple(sorted(step.queue + step.evicted, key=lambda entry: -entry.estimate)),
        step.front,
    )
    yield split
    if step.evicted:
        yield replace(
            split,
            moves=("adjust",),
            story=tuple(_adjustment(context, step, memory_limit)),
            subjects=(),
            theta=step.theta,
            queue=step.queue,
        )


def _reason(preimage: Preimage, theta: int) -> str:
    concept, bar = preimage.concept, figure(preimage.bar)
    delta, quality, estimate = concept.delta, figure(concept.quality), figure(concept.estimate)
    rival = f"the front's {bar} at Δ ≥ {delta}" if preimage.bar else "0"
    twin = "its objects also share an earlier attribute, so another branch makes this concept."
    return {
        "duplicate": f"Δ = 0: {twin if concept.size else 'no object is left.'}",
        "unstable": f"Δ = {delta} is below θ = {theta}, and more attributes can only lower it.",
        "registered": f"Δ = {delta} is final, and its quality {quality} beats {rival}.",
        "dominated": f"Δ = {delta} is final, but its quality {quality} does not beat {rival}.",
        "unpromising": f"its estimate {estimate} does not beat {rival}, so nothing below it can."
        if concept.estimate > 0
        else "it has no object of the class, so its estimate is 0.",
        "queued": f"Δ = {delta} reaches θ = {theta}, and its estimate {estimate} beats {rival}.",
    }[preimage.fate]


def _outcome(preimage: Preimage) -> str:
    return {"queued": "Queued.", "registered": "Registered."}.get(preimage.fate, "Dropped.")


def _adjustment(context: Context, step: Step, memory_limit: int) -> Iterator[Line]:
    length = len(step.queue) + len(step.evicted)
    yield Line("Too long", f"The queue holds {length} entries, and L = {memory_limit}.")
    unstable = [title(context, entry) for entry in step.evicted if entry.delta < step.theta]
    hopeless = [title(context, entry) for entry in step.evicted if entry.delta >= step.theta]
    if hopeless:
        yield Line("Drop", "What can no longer beat the front goes first:", "; ".join(hopeless))
    if unstable:
        working = f"θ = {step.theta} is the least that leaves at most L. It drops:"
        yield Line("Raise θ", working, "; ".join(unstable))


def _ending(context: Context, last: Scene, memory_limit: int) -> Scene:
    if last.queue:
        story = Line("Enough", f"The first {MOST_STEPS} steps end here. Try a smaller L or table.")
        return replace(last, moves=(), story=(story,), subjects=())
    scope = "of all" if last.theta == 1 else f"with Δ ≥ {last.theta}"
    best = next((point for point in last.front if point.delta >= last.theta), None)
    found = (
        Line(
            "End",
            f"The best concept {scope}, of quality {figure(best.quality)}:",
            title(context, best),
        )
        if best
        else Line("End", f"No concept {scope} has a quality above 0.")
    )
    proof = (
        f"L = {memory_limit} was enough: θ stayed 1, so no concept is better."
        if last.theta == 1
        else f"L = {memory_limit} raised θ to {last.theta}. A less stable concept may be better; "
        "a large enough L would find it."
    )
    return replace(
        last,
        moves=("end",),
        story=(found, Line("Proven", proof)),
        attributes=tuple(range(context.n_attributes)),
        subjects=(best.intent,) if best else (),
    )
