"""What is wrong with a drawing, as one number.

The inner loops add up 32-bit integers, do not branch, and run over padded rows, so that they
vectorise with no remainder.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Floats, Ints
from hassescope.base.compiling import subkernel

Singles = NDArray[np.float32]

CLEARANCE = 9.0
"""In pixels."""

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_whole: Callable[[Any], Any] = np.int32
_PARTS = np.float32(1024)
"""Penalties are counted in whole parts of this many."""
_TOUCH, _TOUCH_OF_NODES = np.float32(CLEARANCE**2), np.float32(4 * CLEARANCE**2)
"""Squared distances."""
_LANES = 16
_FAR = 1e9
"""Where the nodes and edges that pad a row lie."""


class Penalties(NamedTuple):
    """What each flaw costs."""

    edge_room: float = 1.0
    """The pixels that a node wants between itself and an edge that is not its own."""
    node_room: float = 1.0
    crossing: float = 0.0
    """The first crossing of two edges. Each further one is less noticed, and costs less."""
    fineness: float = 0.0
    """A line of the grid: on a coarse one, nodes fall into rows and columns."""
    touching: float = 0.0
    """In crossings, as it hides some: a node within `CLEARANCE` of a foreign edge."""
    grazing: float = 0.0
    """A node on a foreign edge, falling to nothing at the rim of its room."""
    crowding: float = 0.0
    """Two nodes in one place."""
    direction: float = 0.0
    """An edge that is parallel to no earlier one."""
    unevenness: float = 0.0
    """An edge that falls twice as far as the average one."""
    width: float = 0.0
    """An edge as wide as the frame."""
    flatness: float = 0.0
    """A nearly level edge."""
    lopsidedness: float = 0.0
    """The first node, the last or the centre of all at the side of the frame."""
    covering: float = 0.0
    """Two labels in one place."""
    striking: float = 0.0
    """A foreign edge through a label."""
    overhang: float = 0.0
    """A pixel of a label outside the frame."""


class Scene(NamedTuple):
    """What is drawn. The kernel keeps the pixels of the drawing that it judges in here."""

    edges: NDArray[np.uint32]
    n_nodes: int
    boxes: Singles
    """Rows for half the width and half the height of each node with the label above it, and for
    how far the centre of that box is above the node."""
    width: float
    height: float
    stretch: bool
    """Whether points are stretched to the frame. If not, they are pixels and must stay inside."""
    nodes: Singles
    """Rows for x and y."""
    ends: Singles
    """Rows for x and y of the edges' upper ends, and of their lower ends."""

    @classmethod
    def of(cls, edges: Ints, boxes: Floats, frame: Floats, stretch: bool) -> "Scene":
        def rows(count: int, length: int, filling: float) -> Singles:
            return np.full((count, length + _LANES), filling, np.float32)

        count, (width, height) = len(boxes), map(float, frame)
        sizes, nodes, ends = rows(3, count, 1), rows(2, count, _FAR), rows(4, len(edges), _FAR)
        sizes[:, :count] = boxes.T
        nodes[0] = 0
        pairs = np.array(edges, np.uint32, order="C")
        return cls(pairs, count, sizes, width, height, stretch, nodes, ends)


@subkernel
def project(points: Floats, scene: Scene) -> float:
    """Turn the points into the scene's pixels, and return how many grid lines they span.

    That is 0 if they leave the frame, or if an edge does not point down.
    """
    lines = 0.0
    for axis in range(2):
        span = scene.height if axis else scene.width
        low, high = np.inf, -np.inf
        for node in range(len(points)):
            low, high = min(low, points[node, axis]), max(high, points[node, axis])
        if not scene.stretch:
            if low < -1 or high > span + 1:
                return 0.0
            low, high = 0.0, span
        lines += high - low
        for node in range(len(points)):
            share = (points[node, axis] - low) / (high - low) if high > low else 0.5
            scene.nodes[axis, node] = share * span
        for edge in range(len(scene.edges)):
            scene.ends[axis, edge] = scene.nodes[axis, scene.edges[edge, 0]]
            scene.ends[axis + 2, edge] = scene.nodes[axis, scene.edges[edge, 1]]
    level = 0
    for edge in range(len(scene.edges)):
        level += scene.ends[3, edge] - scene.ends[1, edge] < 1
    return 0.0 if level else lines


@subkernel
def tangle_of(scene: Scene, penalties: Penalties, most: float) -> tuple[float, int]:
    """The cost of crossings and directions, and the crossings. It stops counting past `most`."""
    ends, crossings, directions = scene.ends, 0, 0.0
    for edge in range(len(scene.edges)):
        x, y = ends[0, edge], ends[1, edge]
        dx, dy = ends[2, edge] - x, ends[3, edge] - y
        crossed = parallels = _whole(0)
        for other in range(_padded(edge)):
            u, v = ends[0, other], ends[1, other]
            du, dv = ends[2, other] - u, ends[3, other] - v
            upper_side = dx * (v - y) - dy * (u - x)
            lower_side = dx * (ends[3, other] - y) - dy * (ends[2, other] - x)
            start_side = du * (y - v) - dv * (x - u)
            end_side = du * (ends[3, edge] - v) - dv * (ends[2, edge] - u)
            earlier = _whole(other) < _whole(edge)
            crosses = (upper_side * lower_side < _ZERO) & (start_side * end_side < _ZERO)
            crossed = _whole(crossed + (earlier & crosses))
            parallels = _whole(parallels + (earlier & (abs(upper_side - lower_side) < _HALF)))
        crossings += crossed
        directions += penalties.direction * (parallels == 0)
        if penalties.crossing * penalties.crossing * crossings > (most - directions) * abs(
            most - directions
        ):
            break
    return penalties.crossing * math.sqrt(crossings) + directions, crossings


@subkernel
def other_flaws_of(scene: Scene, penalties: Penalties, crossings: int) -> float:
    """The cost of all else. What touches counts as so many more crossings."""
    on_edges, near_edges = _near_edges(scene, penalties)
    on_nodes, near_nodes = _near_nodes(scene, penalties)
    # A node on another hides the crossings of all their edges.
    hidden = penalties.touching * (on_edges + 8 * on_nodes)
    cost = penalties.crossing * (math.sqrt(crossings + hidden) - math.sqrt(crossings))
    cost += near_edges + near_nodes + _misshapenness(scene, penalties)
    return cost + _label_flaws(scene, penalties) if penalties.covering else cost


@subkernel
def _misshapenness(scene: Scene, penalties: Penalties) -> float:
    """The cost of uneven, wide and flat edges, and of a lopsided whole."""
    cost = falls = xs = 0.0
    for edge in range(len(scene.edges)):
        falls += scene.ends[3, edge] - scene.ends[1, edge]
    per_fall, per_run = len(scene.edges) / falls, 1 / scene.width
    for edge in range(len(scene.edges)):
        run = abs(scene.ends[2, edge] - scene.ends[0, edge])
        fall = scene.ends[3, edge] - scene.ends[1, edge]
        uneven, wide, flat = fall * per_fall - 1, run * per_run, (run + 60) / (6 * fall)
        cost += penalties.unevenness * uneven * uneven + penalties.width * wide * wide
        cost += penalties.flatness * flat * flat
    for node in range(scene.n_nodes):
        xs += scene.nodes[0, node]
    middle = scene.width / 2
    first, last = scene.nodes[0, 0] - middle, scene.nodes[0, scene.n_nodes - 1] - middle
    aside: float = abs(first) + abs(last) + abs(xs / scene.n_nodes - middle)
    return cost + penalties.lopsidedness * aside / middle


@subkernel
def _padded(count: int) -> int:
    return (count + _LANES - 1) // _LANES * _LANES


@subkernel
def _near_edges(scene: Scene, penalties: Penalties) -> tuple[int, float]:
    """How often a node touches a foreign edge, and the cost of being near one."""
    nodes, room = scene.nodes, np.float32(penalties.edge_room * penalties.edge_room)
    touching = grazing = _whole(0)
    for edge in range(len(scene.edges)):
        x, y = scene.ends[0, edge], scene.ends[1, edge]
        dx, dy = scene.ends[2, edge] - x, scene.ends[3, edge] - y
        length = dx * dx + dy * dy
        scale, touch = _ONE / (length * room), length * _TOUCH
        for node in range(_padded(scene.n_nodes)):
            u, v = nodes[0, node] - x, nodes[1, node] - y
            side, along = dx * v - dy * u, dx * u + dy * v
            near = max(_ZERO, _ONE - side * side * scale)
            beside = (along > _ZERO) & (along < length)
            touching = _whole(touching + (beside & (side * side < touch)))
            grazing = _whole(grazing + _whole(_PARTS * near * near * near) * beside)
    return touching, float(penalties.grazing * grazing / _PARTS)


@subkernel
def _near_nodes(scene: Scene, penalties: Penalties) -> tuple[int, float]:
    """How many pairs of nodes touch, and the cost of being near each other."""
    nodes, scale = scene.nodes, np.float32(1 / penalties.node_room / penalties.node_room)
    touching = crowding = _whole(0)
    for node in range(scene.n_nodes):
        for other in range(_padded(node)):
            earlier = _whole(other) < _whole(node)
            dx, dy = nodes[0, other] - nodes[0, node], nodes[1, other] - nodes[1, node]
            near = max(_ZERO, _ONE - (dx * dx + dy * dy) * scale)
            touches = dx * dx + dy * dy < _TOUCH_OF_NODES
            touching = _whole(touching + (earlier & touches))
            crowding = _whole(crowding + _whole(_PARTS * near * near) * earlier)
    return touching, float(penalties.crowding * crowding / _PARTS)


@subkernel
def _label_flaws(scene: Scene, penalties: Penalties) -> float:
    """The cost of labels that cover each other, are struck by an edge, or leave the frame."""
    nodes, boxes, ends = scene.nodes, scene.boxes, scene.ends
    covering = striking = _whole(0)
    overhang = 0.0
    for node in range(scene.n_nodes):
        x, y = nodes[0, node], nodes[1, node] - boxes[2, node]
        wide, high = boxes[0, node], boxes[1, node]
        for other in range(_padded(node)):
            across = abs(nodes[0, other] - x) / (boxes[0, other] + wide)
            down = abs(nodes[1, other] - boxes[2, other] - y) / (boxes[1, other] + high)
            depth = max(_ZERO, _ONE - max(across, down))
            covers = (_whole(other) < _whole(node)) & (depth > _ZERO)
            covering = _whole(covering + _whole(_PARTS * _HALF * (_ONE + depth)) * covers)
        for edge in range(_padded(len(scene.edges))):
            u, v = ends[0, edge], ends[1, edge]
            struck = strikes(ends[2, edge] - u, ends[3, edge] - v, x - u, y - v, wide, high)
            striking = _whole(striking + struck)
        overhang += max(0.0, abs(x - scene.width / 2) + wide - scene.width / 2)
        overhang += max(0.0, abs(y - scene.height / 2) + high - scene.height / 2)
    cost: float = penalties.covering * covering / _PARTS + penalties.striking * striking
    return cost + penalties.overhang * overhang


@subkernel
def strikes(dx: float, dy: float, x: float, y: float, wide: float, high: float) -> bool:
    """Whether the line from the origin to (dx, dy) meets the box (x ± wide, y ± high)."""
    return bool(
        (abs(dx * y - dy * x) < abs(dx) * high + abs(dy) * wide)
        & (abs(x - _HALF * dx) < wide + _HALF * abs(dx))
        & (abs(y - _HALF * dy) < high + _HALF * abs(dy))
    )
