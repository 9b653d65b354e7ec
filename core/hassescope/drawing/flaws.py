"""What is wrong with a drawing, as one number.

The inner loops add up integers and do not branch, so that they vectorise.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.bits import Floats, Ints, subkernel

Singles = NDArray[np.float32]

CLEARANCE = 9.0
"""In pixels."""

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_whole: Callable[[Any], Any] = np.int32
_PARTS = np.float32(1024)
"""Penalties are counted in whole parts of this many."""


class Taste(NamedTuple):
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
    def of(cls, edges: Ints, boxes: Floats, frame: Floats, stretch: bool) -> "Scene":
        nodes, ends = np.empty((2, len(boxes)), np.float32), np.empty((4, len(edges)), np.float32)
        rows = np.array(boxes.T, np.float32, order="C")
        width, height = map(float, frame)
        return cls(np.array(edges, np.int64, order="C"), rows, width, height, stretch, nodes, ends)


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
def cost_of(scene: Scene, taste: Taste) -> float:
    count = scene.nodes.shape[1]
    cost = crossings = mean_fall = mean_x = 0.0
    for edge in range(len(scene.edges)):
        mean_fall += (scene.ends[3, edge] - scene.ends[1, edge]) / len(scene.edges)
    for edge in range(len(scene.edges)):
        run = abs(scene.ends[2, edge] - scene.ends[0, edge])
        fall = scene.ends[3, edge] - scene.ends[1, edge]
        uneven, wide, flat = fall / mean_fall - 1, run / scene.width, (run + 60) / (6 * fall)
        cost += taste.unevenness * uneven * uneven + taste.width * wide * wide
        cost += taste.flatness * flat * flat
        crossed, parallels = _against_edges(scene, edge)
        touches, nearness = _against_nodes(scene, taste, edge)
        crossings += crossed + taste.touching * touches
        cost += nearness + taste.direction * (parallels == 0)
    for node in range(count):
        touches, nearness = _among_nodes(scene, taste, node)
        crossings += 4 * taste.touching * touches
        cost += nearness + taste.overhang * _overhang(scene, node)
        mean_x += scene.nodes[0, node] / count
    cost += taste.crossing * math.sqrt(crossings)
    middle = scene.width / 2
    first, last = scene.nodes[0, 0] - middle, scene.nodes[0, count - 1] - middle
    aside: float = abs(first) + abs(last) + abs(mean_x - middle)
    return cost + taste.lopsidedness * aside / middle


@subkernel
def _against_edges(scene: Scene, edge: int) -> tuple[int, int]:
    """How many of the earlier edges this one crosses, and to how many it is parallel."""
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
    return crossings, parallels


@subkernel
def _against_nodes(scene: Scene, taste: Taste, edge: int) -> tuple[int, float]:
    """How many foreign nodes an edge touches, and the cost of nearing them or their labels."""
    nodes, boxes = scene.nodes, scene.boxes
    x, y = scene.ends[0, edge], scene.ends[1, edge]
    dx, dy = scene.ends[2, edge] - x, scene.ends[3, edge] - y
    length = dx * dx + dy * dy
    scale = np.float32(1 / (length * taste.edge_room * taste.edge_room))
    touch = np.float32(length * CLEARANCE * CLEARANCE)
    touching = grazing = striking = 0
    for node in range(nodes.shape[1]):
        u, v = nodes[0, node] - x, nodes[1, node] - y
        side, along = dx * v - dy * u, dx * u + dy * v
        near = max(_ZERO, _ONE - side * side * scale)
        beside = (along > _ZERO) & (along < length)
        touching += beside & (side * side < touch)
        grazing += _whole(_PARTS * near * near * near) * beside
    for node in range(nodes.shape[1] if taste.striking else 0):
        u, v = nodes[0, node] - x, nodes[1, node] - boxes[2, node] - y
        striking += strikes(dx, dy, u, v, boxes[0, node], boxes[1, node])
    return touching, float(taste.grazing * grazing / _PARTS + taste.striking * striking)


@subkernel
def _among_nodes(scene: Scene, taste: Taste, node: int) -> tuple[int, float]:
    """How many of the earlier nodes this one touches, and the cost of being near them."""
    nodes, boxes = scene.nodes, scene.boxes
    scale = np.float32(1 / (taste.node_room * taste.node_room))
    touching = crowding = covering = 0
    for other in range(node):
        dx, dy = nodes[0, other] - nodes[0, node], nodes[1, other] - nodes[1, node]
        near = max(_ZERO, _ONE - (dx * dx + dy * dy) * scale)
        touching += dx * dx + dy * dy < np.float32(4 * CLEARANCE * CLEARANCE)
        crowding += _whole(_PARTS * near * near)
        across = _ONE - abs(dx) / (boxes[0, node] + boxes[0, other])
        down = _ONE - abs(dy - boxes[2, other] + boxes[2, node]) / (
            boxes[1, node] + boxes[1, other]
        )
        depth = min(across, down)
        covering += _whole(_PARTS * _HALF * (_ONE + depth)) * (depth > _ZERO)
    return touching, float((taste.crowding * crowding + taste.covering * covering) / _PARTS)


@subkernel
def _overhang(scene: Scene, node: int) -> float:
    x, y = scene.nodes[0, node], scene.nodes[1, node] - scene.boxes[2, node]
    across = abs(x - scene.width / 2) + scene.boxes[0, node] - scene.width / 2
    down = abs(y - scene.height / 2) + scene.boxes[1, node] - scene.height / 2
    return float(max(0.0, across) + max(0.0, down))


@subkernel
def strikes(dx: float, dy: float, x: float, y: float, wide: float, high: float) -> bool:
    """Whether the line from the origin to (dx, dy) meets the box (x ± wide, y ± high)."""
    return bool(
        (abs(dx * y - dy * x) < abs(dx) * high + abs(dy) * wide)
        & (abs(x - _HALF * dx) < wide + _HALF * abs(dx))
        & (abs(y - _HALF * dy) < high + _HALF * abs(dy))
    )
