"""Where the labels go: each beside its node, and none over a disc or another label.

Zooming moves the nodes apart while discs and text keep their size, as on a map. So a label that
has no room is not dropped: it gets the zoom from which it has room.
"""

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.base.compiling import kernel, subkernel
from hassescope.drawing.flaws import strikes

LEAST_ZOOM = 0.5
"""Nodes are never drawn closer together than this, in proportion to their discs and labels."""

_GAP = 2.0
_SLOTS = np.array(
    [
        (0, 1, 1.0),
        (1, 1, 0.75),
        (-1, 1, 0.75),
        (1, 0, 1.0),
        (-1, 0, 1.0),
        (0.6, 1, 1.0),
        (-0.6, 1, 1.0),
    ]
)
"""Sideways and away from the node in half labels, and how much of the disc lies between."""
_MOST_EDGES = 1_000
"""Among more edges than this, no place is free of them."""
_X, _Y, _DX, _DY, _WIDE, _HIGH, _ZOOM = range(7)


def place_labels(
    points: Floats,
    radii: Floats,
    edges: Ints,
    owners: Ints,
    sides: Ints,
    boxes: Floats,
    centred: int = 0,
) -> tuple[Floats, Floats]:
    """For each label, its centre's offset from its node and the least zoom that shows it.

    A label has a node (its owner), a side (−1 above, 1 below) and a box (width and height).
    Earlier labels choose first. The first `centred` of them have no choice.
    """
    halves, rims = boxes / 2, radii[owners, None] + _GAP
    sideways, away, rim = _SLOTS.T
    corner = np.abs(sideways) == 1
    dx = sideways * (halves[:, :1] + _GAP + corner * rim * rims)
    dy = sides[:, None] * (halves[:, 1:] + away * rim * rims)
    discs = np.column_stack([points, 0 * points, radii + _GAP, radii + _GAP])
    labels = np.column_stack([points[owners], dx[:, 0], dy[:, 0], np.add(halves, (_GAP, 0))])
    things = np.pad(np.vstack([discs, labels]), [(0, 0), (0, 1)], constant_values=LEAST_ZOOM)
    offsets = np.stack([dx, dy], axis=2)
    costs = 0.15 * np.arange(len(_SLOTS)) + 0.1 * _overhangs(things, offsets)
    offsets[:centred] = offsets[:centred, :1]
    lines = points[edges if len(edges) <= _MOST_EDGES else edges[:0]].reshape(-1, 4)
    _choose(things, offsets, costs, np.array(owners, np.int64), lines)
    return things[len(points) :, [_DX, _DY]], things[len(points) :, _ZOOM]


def _overhangs(things: Floats, offsets: Floats) -> Floats:
    """For each label and slot, the pixels by which it would make the picture larger."""
    places, halves = things[:, [_X, _Y]], things[:, [_WIDE, _HIGH]]
    firsts = places + things[:, [_DX, _DY]]
    low, high = (firsts - halves).min(axis=0), (firsts + halves).max(axis=0)
    labels = slice(len(things) - len(offsets), None)
    reach = np.abs(places[labels, None] + offsets - (low + high) / 2) + halves[labels, None]
    return np.asarray((reach - (high - low) / 2).clip(0).sum(axis=2))


@kernel
def _choose(things: Floats, offsets: Floats, costs: Floats, owners: Ints, lines: Floats) -> None:
    """Give each label, in the last rows of `things`, its best offset and the zoom for that."""
    for label in range(len(offsets)):
        row = len(things) - len(offsets) + label
        least, chosen, chosen_zoom = np.inf, 0, 1.0
        for slot in range(offsets.shape[1]):
            things[row, _DX], things[row, _DY] = offsets[label, slot, 0], offsets[label, slot, 1]
            zoom, cost = LEAST_ZOOM, costs[label, slot] + _struck(things, row, lines)
            for other in range(len(things)):
                clear = _clear_from(things, row, other)
                if other > row:  # Still in its first slot, which is best left to it.
                    cost += 4 * (clear > 1)
                elif other not in (row, owners[label]) and clear > things[other, _ZOOM]:
                    zoom = max(zoom, clear)
            cost += 20 * (zoom > 1) + 18 * max(zoom, 1.0) + 2 * zoom
            if cost < least:
                least, chosen, chosen_zoom = cost, slot, zoom
        things[row, _DX], things[row, _DY] = offsets[label, chosen, 0], offsets[label, chosen, 1]
        things[row, _ZOOM] = chosen_zoom


@subkernel
def _clear_from(things: Floats, one: int, other: int) -> float:
    """The zoom from which two boxes never overlap."""
    begin, end = 0.0, 1e6
    for axis in range(2):
        apart = things[one, _X + axis] - things[other, _X + axis] + 1e-9
        offset = things[one, _DX + axis] - things[other, _DX + axis]
        reach = things[one, _WIDE + axis] + things[other, _WIDE + axis]
        first, second = (-reach - offset) / apart, (reach - offset) / apart
        begin, end = max(begin, min(first, second)), min(end, max(first, second))
    return end if begin < end else 0.0


@subkernel
def _struck(things: Floats, row: int, lines: Floats) -> int:
    """How many edges run through a label."""
    x, y = things[row, _X] + things[row, _DX], things[row, _Y] + things[row, _DY]
    wide, high = things[row, _WIDE] - _GAP, things[row, _HIGH] - _GAP
    count = 0
    for line in range(len(lines)):
        u, v = lines[line, 0], lines[line, 1]
        count += strikes(lines[line, 2] - u, lines[line, 3] - v, x - u, y - v, wide, high)
    return count
