"""Additive line diagrams (Ganter and Wille, "Formal Concept Analysis", 1999).

Each irreducible concept has a vector, and a concept's place is a sum of these. So the same step
is the same line everywhere, and a Boolean cube is a cube. The vectors are found by annealing.
"""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints, sizes
from hassescope.drawing.annealing import Annealer
from hassescope.drawing.flaws import CLEARANCE, Penalties, Scene
from hassescope.drawing.layers import stretched
from hassescope.lattice import Lattice

_TEXTBOOK = Penalties(
    touching=2.5,
    fineness=0.4,
    grazing=2.5,
    crowding=4,
    direction=0.8,
    unevenness=0.4,
    width=0.5,
    flatness=1,
    lopsidedness=4,
)
_CLEAR = Penalties(
    edge_room=12,
    node_room=30,
    crossing=14,
    touching=25,
    direction=1,
    flatness=0.5,
)
_REACHES = (7, 7, 15, 30, 60, 60, 120)
"""In pixels, of the attempts to clear a drawing."""
_STEPS_PER_NODE = 2_400


class _Round(NamedTuple):
    share: float
    """Of all steps."""
    steps_per_vector: int
    """In one run."""
    heat: float
    crossing: float


_KNOCKOUT = (
    _Round(share=0.4, steps_per_vector=80, heat=24, crossing=140),
    _Round(share=0.25, steps_per_vector=160, heat=8, crossing=140),
    _Round(share=0.2, steps_per_vector=160, heat=4, crossing=100),
    _Round(share=0.15, steps_per_vector=300, heat=1, crossing=80),
)
"""Many short runs find better drawings than a long one, and the best go on to the next round.
The early rounds untangle; the late ones care more for looks."""


def additive(lattice: Lattice, start: Floats, room: Floats) -> Floats:
    """Pixels within `room` for a whole lattice, beginning near the points `start`."""
    groups = _summands(lattice)
    annealer = Annealer(Scene.of(lattice.edges, np.ones((len(lattice), 3)), room, stretch=True))
    spacing = np.sqrt(room.prod() / len(lattice))
    penalties = _TEXTBOOK._replace(edge_room=0.3 * spacing, node_room=0.9 * spacing)
    steps = annealer.affordable(_STEPS_PER_NODE)

    def on_grid(points: Floats, steps: int, stage: _Round) -> tuple[float, Floats]:
        reach = np.array([1.5, 0.6]) * 8 ** annealer.random.random((steps, 1))
        prices = penalties._replace(crossing=stage.crossing)
        return annealer.run(points, groups, reach, prices, stage.heat, paired=0.4)

    sideways = np.linalg.lstsq(groups.T * 1.0, (start[:, 0] - start[0, 0]) * 2 * len(groups))[0]
    first = np.column_stack([sideways.round(3).round() @ groups, groups.sum(axis=0)])
    drawings = [first]
    for stage in _KNOCKOUT:
        allowed = int(stage.share * steps)
        runs = max(1, allowed // (stage.steps_per_vector * len(groups)))
        found = [on_grid(each, allowed // runs, stage) for each in islice(cycle(drawings), runs)]
        drawings = [points for _, points in sorted(found, key=lambda run: run[0])]
    return _cleared(annealer, stretched(drawings[0]) * room, groups, room)


def _cleared(annealer: Annealer, points: Floats, groups: Bools, room: Floats) -> Floats:
    """Take nodes off foreign edges: by bending the vectors, and if need be by moving them alone.

    Each further attempt reaches further, and cares more for room than for crossings.
    """
    edges, steps = annealer.scene.edges.astype(np.int64), annealer.affordable(1_000) // 5
    for attempt, reach in enumerate(_REACHES):
        gaps = distances(points, edges)
        if gaps.min() > CLEARANCE - 1:
            break
        near = gaps < CLEARANCE
        culprits = np.union1d(near.nonzero()[1], edges[near.any(axis=1)])
        movable = np.eye(len(points), dtype=np.bool_)[culprits] if attempt else groups
        reaches = reach * (0.2 + annealer.random.random((steps, 1))).repeat(2, axis=1)
        penalties = _CLEAR._replace(grazing=15 * 2**attempt, crowding=20 * 3**attempt)
        _, moved = annealer.run(points, movable, reaches, penalties, 0.5, 0.0 if attempt else 0.3)
        points = stretched(moved) * room
    return points


def _summands(lattice: Lattice) -> Bools:
    """For each vector, the concepts whose place it is a part of.

    A meet-irreducible concept moves all below it, and a join-irreducible one all that are not
    above it. In a distributive lattice these are the same sets.
    """
    count = len(lattice)
    below = sizes(lattice.intents[:, None] & ~lattice.intents) == 0
    children, parents = (np.bincount(ends, minlength=count) for ends in lattice.edges.T)
    return np.unique(np.vstack([below[parents == 1], ~below.T[children == 1]]), axis=0)


def distances(points: Floats, edges: Ints) -> Floats:
    """From each edge to each node; infinite to its own ends."""
    starts, lines = points[edges[:, :1]], np.diff(points[edges], axis=1)
    along = ((points - starts) * lines).sum(axis=2) / (lines**2).sum(axis=2)
    gaps = np.linalg.norm(starts + along.clip(0, 1)[..., None] * lines - points, axis=2)
    np.put_along_axis(gaps, edges, np.inf, axis=1)
    return np.asarray(gaps)
