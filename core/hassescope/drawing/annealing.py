"""Simulated annealing of a drawing, after Davidson and Harel (1996), by moving groups of nodes.

The loops that judge a drawing add up integers and do not branch, so that they vectorise.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.bits import Bools, Floats, Ints, kernel, subkernel

Singles = NDArray[np.float32]

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_PARTS = np.float32(64)
"""Penalties are counted in whole parts of this many."""
_EDGE_ROOM = np.float32(15**2)
"""The squared distance, in pixels, that a node wants from an edge that is not its own."""
_NODE_ROOM = np.float32(44**2)


class Taste(NamedTuple):
    """What each flaw costs. A crossing of two edges costs 1."""

    grazing: float = 0.0
    """A node right on a foreign edge."""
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


class Scene(NamedTuple):
    """What is drawn. The kernel keeps the pixels of the drawing that it judges in here."""

    edges: Ints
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
    def of(cls, edges: Ints, boxes: Floats, frame: tuple[float, float], stretch: bool) -> "Scene":
        nodes, ends = np.empty((2, len(boxes)), np.float32), np.empty((4, len(edges)), np.float32)
        rows = np.array(boxes.T, np.float32, order="C")
        width, height = map(float, frame)
        return cls(np.array(edges, np.int64, order="C"), rows, width, height, stretch, nodes, ends)


class Moves(NamedTuple):
    """Each move shifts one group by a vector, and another group, which may be empty, back."""

    groups: Bools
    forth: Ints
    back: Ints
    shifts: Floats
    tolerances: Floats
    """By how much the move may raise the cost."""


@kernel
def anneal(points: Floats, best: Floats, scene: Scene, moves: Moves, taste: Taste) -> float:
    """Try the moves on `points`, leave the best drawing seen in `best`, and return its cost."""
    cost = least = np.inf
    for move in range(len(moves.forth)):
        _shift(points, moves, move, 1.0)
        tried = _cost(scene, taste) if _project(points, scene) else np.inf
        if tried < np.inf and tried <= cost + moves.tolerances[move]:
            cost = tried
        else:
            _shift(points, moves, move, -1.0)
        if cost < least:
            least = cost
            for node in range(len(points)):
                best[node, 0], best[node, 1] = points[node, 0], points[node, 1]
    return least


@subkernel
def _shift(points: Floats, moves: Moves, move: int, sign: float) -> None:
    forth, back = moves.forth[move], moves.back[move]
    for node in range(len(points)):
        share = sign * moves.groups[forth, node] - sign * moves.groups[back, node]
        points[node, 0] += share * moves.shifts[move, 0]
        points[node, 1] += share * moves.shifts[move, 1]


@subkernel
def _project(points: Floats, scene: Scene) -> bool:
    """Turn the points into the scene's pixels. False if an edge does not point down."""
    for axis in range(2):
        span = scene.height if axis else scene.width
        low, high = np.inf, -np.inf
        for node in range(len(points)):
            low, high = min(low, points[node, axis]), max(high, points[node, axis])
        if not scene.stretch:
            if low < 0 or high > span:
                return False
            low, high = 0.0, span
        for node in range(len(points)):
            share = (points[node, axis] - low) / (high - low) if high > low else 0.5
            scene.nodes[axis, node] = share * span
        for edge in range(len(scene.edges)):
            scene.ends[axis, edge] = scene.nodes[axis, scene.edges[edge, 0]]
            scene.ends[axis + 2, edge] = scene.nodes[axis, scene.edges[edge, 1]]
    level = 0
    for edge in range(len(scene.edges)):
        level += scene.ends[3, edge] - scene.ends[1, edge] < 1
    return level == 0


@subkernel
def _cost(scene: Scene, taste: Taste) -> float:
    cost, count, mean_fall, mean_x = 0.0, scene.nodes.shape[1], 0.0, 0.0
    for edge in range(len(scene.edges)):
        mean_fall += (scene.ends[3, edge] - scene.ends[1, edge]) / len(scene.edges)
    for edge in range(len(scene.edges)):
        run = abs(scene.ends[2, edge] - scene.ends[0, edge])
        fall = scene.ends[3, edge] - scene.ends[1, edge]
        uneven, wide, flat = fall / mean_fall - 1, run / scene.width, (run + 60) / (6 * fall)
        cost += taste.unevenness * uneven * uneven + taste.width * wide * wide
        cost += taste.flatness * flat * flat
        cost += _against_edges(scene, taste, edge) + _against_nodes(scene, taste, edge)
    for node in range(count):
        cost += _among_nodes(scene, taste, node)
        mean_x += scene.nodes[0, node] / count
    middle = scene.width / 2
    first, last = scene.nodes[0, 0] - middle, scene.nodes[0, count - 1] - middle
    return cost + taste.lopsidedness * (abs(first) + abs(last) + abs(mean_x - middle)) / middle


@subkernel
def _against_edges(scene: Scene, taste: Taste, edge: int) -> float:
    """The cost of an edge among the earlier ones."""
    ends = scene.ends
    x, y = ends[0, edge], ends[1, edge]
    dx, dy = ends[2, edge] - x, ends[3, edge] - y
    crossings = parallels = 0
    for other in range(edge):
        u, v = ends[0, other], ends[1, other]
        du, dv = ends[2, other] - u, ends[3, other] - v
        upper_side = dx * (v - y) - dy * (u - x)
        lower_side = dx * (ends[3, other] - y) - dy * (ends[2, other] - x)
        start_side = du * (y - v) - dv * (x - u)
        end_side = du * (ends[3, edge] - v) - dv * (ends[2, edge] - u)
        crossings += (upper_side * lower_side < _ZERO) & (start_side * end_side < _ZERO)
        parallels += abs(upper_side - lower_side) < _HALF
    return crossings + taste.direction * (parallels == 0)


@subkernel
def _against_nodes(scene: Scene, taste: Taste, edge: int) -> float:
    """The cost of an edge near foreign nodes, and through their labels."""
    nodes, boxes = scene.nodes, scene.boxes
    x, y = scene.ends[0, edge], scene.ends[1, edge]
    dx, dy = scene.ends[2, edge] - x, scene.ends[3, edge] - y
    length = dx * dx + dy * dy
    scale = _ONE / (length * _EDGE_ROOM)
    grazing = striking = 0
    for node in range(nodes.shape[1]):
        u, v = nodes[0, node] - x, nodes[1, node] - y
        side, along = dx * v - dy * u, dx * u + dy * v
        near = max(_ZERO, _ONE - side * side * scale)
        grazing += np.int32(_PARTS * near * near * near) * ((along > _ZERO) & (along < length))
    for node in range(nodes.shape[1] if taste.striking else 0):
        u, v = nodes[0, node] - x, nodes[1, node] - boxes[2, node] - y
        striking += strikes(dx, dy, u, v, boxes[0, node], boxes[1, node])
    return float(taste.grazing * grazing / _PARTS + taste.striking * striking)


@subkernel
def _among_nodes(scene: Scene, taste: Taste, node: int) -> float:
    """The cost of a node and its label among the earlier ones."""
    nodes, boxes = scene.nodes, scene.boxes
    crowding = covering = 0
    for other in range(node):
        dx, dy = nodes[0, other] - nodes[0, node], nodes[1, other] - nodes[1, node]
        near = max(_ZERO, _ONE - (dx * dx + dy * dy) / _NODE_ROOM)
        crowding += np.int32(_PARTS * near * near)
        across = _ONE - abs(dx) / (boxes[0, node] + boxes[0, other])
        down = _ONE - abs(dy - boxes[2, other] + boxes[2, node]) / (
            boxes[1, node] + boxes[1, other]
        )
        depth = min(across, down)
        covering += np.int32(_PARTS * _HALF * (_ONE + depth)) * (depth > _ZERO)
    return float((taste.crowding * crowding + taste.covering * covering) / _PARTS)


@subkernel
def strikes(dx: float, dy: float, x: float, y: float, wide: float, high: float) -> bool:
    """Whether the line from the origin to (dx, dy) meets the box (x ± wide, y ± high)."""
    return bool(
        (abs(dx * y - dy * x) < abs(dx) * high + abs(dy) * wide)
        & (abs(x - _HALF * dx) < wide + _HALF * abs(dx))
        & (abs(y - _HALF * dy) < high + _HALF * abs(dy))
    )
