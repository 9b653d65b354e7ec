"""Where the concepts go.

A small lattice gets an additive line diagram (Ganter and Wille 1999, section 2.1): each
irreducible concept has a vector, and a concept's place is a sum of them, so that the same step
is the same line everywhere. A small poset has its nodes placed one by one, with room for their
labels. Both are annealed. Anything larger is drawn in layers.
"""

from collections.abc import Mapping

import numpy as np

from hassescope.bits import Bools, Floats, Ints
from hassescope.drawing.annealing import Moves, Scene, Taste, anneal
from hassescope.drawing.labels import Names, attribute_labels, attribute_sides
from hassescope.drawing.layers import depths, layered, stretched
from hassescope.drawing.text import box_of
from hassescope.lattice import Lattice

Frame = tuple[float, float]
Point = tuple[float, float]

FRAME = (860.0, 560.0)
MOST_ANNEALED = 90
"""Beyond this many nodes, a drawing is too dear to judge tens of thousands of times."""

_MARGIN = np.array([44.0, 30.0])
_LONGEST_STEP = 100.0
"""In pixels: a diagram of few layers or few columns is not stretched over the whole frame."""
_DISC = 13.0
_WORK = 5e8
"""The pairs of an edge with an edge or a node that one annealing may look at."""

_TEXTBOOK = Taste(
    grazing=5, crowding=6, direction=0.2, unevenness=0.25, width=0.5, flatness=0.5, lopsidedness=1.5
)
_CLEAR = _TEXTBOOK._replace(grazing=30, direction=0.5)
_LEGIBLE = Taste(
    grazing=8, crowding=12, width=6, flatness=2, lopsidedness=2, covering=30, striking=0.7
)


def layout(
    lattice: Lattice,
    frame: Frame = FRAME,
    *,
    kept: Mapping[int, Point] | None = None,
    names: Names | None = None,
) -> Floats:
    """For each concept, x and y in pixels within the frame; y grows downwards. Always the same.

    The nodes in `kept` stay where they are, if the lattice is small enough to place the others.
    """
    count, room = len(lattice), np.array(frame) - 2 * _MARGIN
    if not len(lattice.edges):
        return _MARGIN + room * stretched(np.arange(count)[:, None] * [1.0, 0.0])
    start = layered(count, lattice.edges)
    layers = depths(count, lattice.edges)
    if count > MOST_ANNEALED:
        return _MARGIN + room * start
    if lattice.complete and not kept:
        used = np.minimum(
            room, _LONGEST_STEP * np.array([1.4 * np.bincount(layers).max(), layers.max()])
        )
        return _MARGIN + (room - used) / 2 + _additive(lattice, start, used)
    inside = {node: np.array(point) - _MARGIN for node, point in (kept or {}).items()}
    return _MARGIN + _free(lattice, start * room, room, inside, names)


def _additive(lattice: Lattice, start: Floats, room: Floats) -> Floats:
    """Anneal the vectors on a grid, then nudge the nodes that are still on a foreign edge."""
    random, count = np.random.default_rng(0), len(lattice)
    groups = _summands(lattice)
    no_labels = np.ones((count, 3))
    scene = Scene.of(lattice.edges, no_labels, tuple(room), stretch=True)
    widest = np.bincount(depths(count, lattice.edges)).max()
    sideways = np.linalg.lstsq(groups.T * 1.0, (start[:, 0] - start[0, 0]) * 4 * widest)[0]
    points = np.column_stack([sideways.round(3).round() @ groups, groups.sum(axis=0) * 1.0])
    total = _steps(lattice, 1500)
    runs = max(1, total // (400 * len(groups)))
    heat = 0.3 + len(lattice.edges) / 40
    tries = []
    for _ in range(runs):
        shifts = random.normal(0, [1.6, 0.6], (total // runs, 2)).round()
        shifts[~shifts.any(axis=1), 0] = 1
        tries.append(_annealed(points, scene, _moves(random, groups, shifts, heat, 0.4), _TEXTBOOK))
    points = stretched(min(tries, key=lambda found: found[0])[1]) * room
    return points


def _summands(lattice: Lattice) -> Bools:
    """For each vector, the concepts whose place it is a part of.

    A meet-irreducible concept moves all below it, and a join-irreducible one all that are not
    above it. In a distributive lattice these are the same sets.
    """
    count = len(lattice)
    below = ~(lattice.intents[:, None] & ~lattice.intents).any(axis=2)
    children, parents = (np.bincount(ends, minlength=count) for ends in lattice.edges.T)
    return np.unique(np.vstack([below[parents == 1], ~below.T[children == 1]]), axis=0)


def _free(
    lattice: Lattice, start: Floats, room: Floats, kept: Mapping[int, Floats], names: Names | None
) -> Floats:
    random, count = np.random.default_rng(0), len(lattice)
    labels = np.array([box_of(lines) for lines in attribute_labels(lattice, "reduced", names)])
    boxes = np.column_stack(
        [
            np.maximum(labels[:, 0] / 2 + 4, _DISC),
            labels[:, 1] / 2 + _DISC,
            -attribute_sides(lattice) * labels[:, 1] / 2,
        ]
    )
    scene = Scene.of(lattice.edges, boxes, tuple(room), stretch=False)
    points = (_between(lattice.edges, start, kept) if kept else start).round().clip(0, room // 1)
    groups = np.delete(np.eye(count, dtype=np.bool_), list(kept), axis=0)
    steps = _steps(lattice, 1200) // 2
    reach = room * np.geomspace(0.25, 0.03, steps)[:, None]
    shifts = (random.normal(0, reach) * random.random((steps, 1))).round()
    return _annealed(points, scene, _moves(random, groups, shifts, 6.0, 0.0), _LEGIBLE)[1]


def _between(edges: Ints, start: Floats, kept: Mapping[int, Floats]) -> Floats:
    """The kept points, and the others below their parents and above their children."""
    points, (uppers, lowers) = start.copy(), edges.T
    floors = np.full(len(start), start[:, 1].max())
    for node in reversed(range(len(start))):
        below = floors[lowers[uppers == node]]
        floors[node] = kept[node][1] if node in kept else below.min(initial=floors[node])
    for node in range(len(start)):
        ceiling = points[uppers[lowers == node], 1].max(initial=0)
        points[node] = kept.get(node, (start[node, 0], (ceiling + floors[node]) / 2))
    return points


def _steps(lattice: Lattice, per_node: int) -> int:
    pairs = len(lattice.edges) * (len(lattice.edges) / 2 + len(lattice))
    return int(min(_WORK / pairs, per_node * len(lattice)))


def _moves(
    random: np.random.Generator, groups: Bools, shifts: Floats, heat: float, paired: float
) -> Moves:
    """Moves of random groups as the heat falls. A share of them, `paired`, moves two groups."""
    steps, nobody = len(shifts), np.zeros((1, groups.shape[1]), np.bool_)
    forth, back = random.integers(len(groups), size=(2, steps))
    back[random.random(steps) >= paired] = len(groups)
    tolerances = np.geomspace(heat, heat / 30, steps) * random.exponential(size=steps)
    return Moves(np.vstack([groups, nobody]), forth, back, shifts, tolerances)


def _annealed(points: Floats, scene: Scene, moves: Moves, taste: Taste) -> tuple[float, Floats]:
    best = np.array(points, order="C")
    return anneal(best.copy(), best, scene, moves, Taste(*map(float, taste))), best
