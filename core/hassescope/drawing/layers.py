"""A layered drawing by the barycentre method of Sugiyama, Tagawa and Toda (1981)."""

import numpy as np

from hassescope.base.bits import Floats, Ints

_AVERAGINGS = 60
_SWEEPS = 8


def layered(count: int, edges: Ints) -> Floats:
    """Points in the unit square. Nodes are numbered from the top, in a linear extension."""
    depth = depths(count, edges)
    crowd = np.bincount(depth)
    firsts = np.cumsum(crowd) - crowd
    spans = np.sqrt(crowd / crowd.max())

    def places(wanted: Floats) -> Ints:
        place = np.empty(count, np.int64)
        place[np.lexsort((wanted, depth))] = np.arange(count)
        return place - firsts[depth]

    def spread(place: Ints) -> Floats:
        return np.asarray(((place + 0.5) / crowd[depth] - 0.5) * spans[depth])

    ends, others = edges.ravel(), edges[:, ::-1].ravel()
    degrees = np.bincount(ends, minlength=count)

    def barycentres(x: Floats) -> Floats:
        return np.asarray((x + np.bincount(ends, x[others], count)) / (1 + degrees))

    # Averaging again and again finds the graph's longest axis, whatever the order of the nodes.
    x = np.sin(np.arange(count, dtype=np.float64))
    for _ in range(_AVERAGINGS):
        x = barycentres(x)
        x -= (np.bincount(depth, x) / crowd)[depth]
        x /= np.abs(x).max() or 1
    place = places(x)
    for _ in range(_SWEEPS):
        place = places(barycentres(spread(place)))
    # A crowded layer is dealt out over several lines, which stay clear of the next layer.
    lines = np.minimum(1 + crowd // 24, 12)[depth]
    y = depth + 0.6 * ((place % lines + 0.5) / lines - 0.5)
    return stretched(np.column_stack([spread(place), y]))


def depths(count: int, edges: Ints) -> Ints:
    """For each node, the number of edges on the longest path down to it."""
    depth = np.zeros(count, np.int64)
    uppers, lowers = edges.T
    while (depth[lowers] <= depth[uppers]).any():
        np.maximum.at(depth, lowers, depth[uppers] + 1)
    return depth


def stretched(points: Floats) -> Floats:
    """The points stretched to the unit square, or centred on an axis where they do not differ."""
    spans = np.ptp(points, axis=0)
    shares = np.full(points.shape, 0.5)
    np.divide(points - points.min(axis=0), spans, out=shares, where=spans > 0)
    return shares
