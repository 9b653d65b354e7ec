"""Where the concepts go.

A small lattice gets an additive diagram. A small poset has its nodes annealed one by one, with
room for their labels. Anything larger is drawn in layers.
"""

from collections.abc import Mapping

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.drawing.additive import additive
from hassescope.drawing.annealing import Annealer
from hassescope.drawing.flaws import Penalties, Scene
from hassescope.drawing.labels import Figures, Names, attribute_labels, attribute_sides
from hassescope.drawing.layers import depths, layered, stretched
from hassescope.drawing.text import box_of
from hassescope.lattice import Lattice

Frame = tuple[float, float]
Point = tuple[float, float]

FRAME = (860.0, 560.0)
MOST_ANNEALED = 90
"""Beyond this many nodes, a drawing is too dear to judge tens of thousands of times."""

_MARGIN: Floats = np.array([44.0, 30.0])
"""Around the nodes, for their labels."""
_RIM = 12.0
"""Around the labels."""
_LONGEST_STEP = np.array([125.0, 100.0])
"""In pixels: a diagram of few columns or few layers is not stretched over the whole frame."""
_DISC = 13.0
_FEW, _TRIES = 16, 6
"""Among few nodes each flaw shows, and the best of several annealings costs little."""
_LEGIBLE = Penalties(
    edge_room=20,
    node_room=50,
    crossing=16,
    touching=5,
    grazing=4,
    crowding=12,
    width=6,
    flatness=2,
    lopsidedness=4,
    covering=30,
    striking=3,
    overhang=0.5,
)


def layout(
    lattice: Lattice,
    frame: Frame = FRAME,
    *,
    kept: Mapping[int, Point] | None = None,
    names: Names | None = None,
    figures: Figures = (),
) -> Floats:
    """For each concept, x and y in pixels of the frame; y grows downwards. Always the same.

    In a small lattice the nodes in `kept` stay where they are. The texts are those of `draw`.
    """
    count = len(lattice)
    room: Floats = np.array(frame) - 2 * _MARGIN
    if count < 2:
        return np.tile(np.array(frame) / 2, (count, 1))
    start = layered(count, lattice.edges)
    if count > MOST_ANNEALED:
        return _MARGIN + room * start
    inside, boxes = np.array(frame) - 2 * _RIM, _boxes(lattice, names, figures)
    if kept:
        points = _between(lattice.edges, _MARGIN + room * start, kept)
        corner: Floats = np.minimum(_RIM, points.min(axis=0))
        room = np.maximum(inside + _RIM, points.max(axis=0) + _MARGIN) - corner
        return corner + _free(lattice, points - corner, room, list(kept), boxes)
    if lattice.complete and not names:
        return _MARGIN + _whole(lattice, start, room)
    return _RIM + _free(lattice, _MARGIN - _RIM + start * room, inside, [], boxes)


def _whole(lattice: Lattice, start: Floats, room: Floats) -> Floats:
    depth = depths(len(lattice), lattice.edges)
    widest, deepest = np.bincount(depth).max(), depth.max()
    # Edges that fan out to a wide layer need height, or they graze its nodes.
    used: Floats = np.minimum(room, _LONGEST_STEP * [widest, max(deepest, widest / 3)])
    if deepest == 2:  # Between top and bottom is one row, which nothing can better.
        across = np.r_[widest - 1, 2 * np.arange(widest), widest - 1]
        points = stretched(np.column_stack([across, depth])) * used
    else:
        points = additive(lattice, start, used)
    return np.asarray((room - used) / 2 + points)


def _boxes(lattice: Lattice, names: Names | None, figures: Figures) -> Floats:
    """For each node with its texts: half the width, half the height, and how far it is raised."""
    labels = attribute_labels(lattice, "reduced", names)
    wide, high = np.array([box_of(lines) for lines in labels]).T / 2
    line_wide, line_high = np.array([box_of([each]) for each in figures] or [(0, 0)]).T / 2
    raised = -attribute_sides(lattice, figures) * high - line_high
    half_width = np.maximum(np.maximum(wide, line_wide) + 4, _DISC)
    return np.column_stack([half_width, high + line_high + _DISC, raised])


def _free(lattice: Lattice, start: Floats, room: Floats, fixed: list[int], boxes: Floats) -> Floats:
    annealer = Annealer(Scene.of(lattice.edges, boxes, room, stretch=False))
    groups = np.delete(np.eye(len(lattice), dtype=np.bool_), fixed, axis=0)
    steps = annealer.affordable(5_000) // 3
    reach = room * np.geomspace(0.4, 0.05, steps)[:, None] * annealer.random.random((steps, 1))
    if not len(groups):
        return start
    tries = _TRIES if len(lattice) <= _FEW else 1
    drawings = [annealer.run(start, groups, reach, _LEGIBLE, heat=5) for _ in range(tries)]
    return min(drawings, key=lambda drawing: drawing[0])[1]


def _between(edges: Ints, start: Floats, kept: Mapping[int, Point]) -> Floats:
    """The kept points, and the others below their parents and above their children."""
    points, (uppers, lowers) = start.copy(), edges.T
    floors = np.full(len(start), np.inf)
    for node in reversed(range(len(start))):
        below = floors[lowers[uppers == node]]
        floors[node] = kept[node][1] if node in kept else below.min(initial=np.inf)
    for node in range(len(start)):
        ceiling = points[uppers[lowers == node], 1].max(initial=0)
        y = min((ceiling + floors[node]) / 2, ceiling + 0.7 * _LONGEST_STEP[1])
        points[node] = kept.get(node, (start[node, 0], y))
    return points
