"""Slow, obvious measures of a drawing."""

from itertools import combinations

import numpy as np
import pandas as pd

from hassescope import Context
from hassescope.lattice import build_lattice


def lattice_of(**objects):
    """`lattice_of(o0=["a0"], o1=["a0", "a1"])`."""
    names = sorted({name for row in objects.values() for name in row})
    cells = [[name in row for name in names] for row in objects.values()]
    return build_lattice(Context.from_frame(pd.DataFrame(cells, list(objects), names)))


def segments(points, edges):
    """As complex numbers, stretched to 1000 × 700, with the nodes."""
    x, y = ((points - points.min(axis=0)) / np.ptp(points, axis=0) * (1000, 700)).T
    nodes = (x + 1j * y).tolist()
    return [(nodes[upper], nodes[lower]) for upper, lower in edges.tolist()], nodes


def crossings(points, edges):
    def parts(line, other):
        first, second = (((end - line[0]) / (line[1] - line[0])).imag for end in other)
        return first * second < -1e-12

    return sum(parts(a, b) and parts(b, a) for a, b in combinations(segments(points, edges)[0], 2))


def overlaps(points, edges):
    """Nodes within 6 pixels of an edge that is not theirs."""
    lines, nodes = segments(points, edges)
    return sum(
        abs(start + min(max(((node - start) / (end - start)).real, 0), 1) * (end - start) - node)
        < 6
        for (start, end), own in zip(lines, edges.tolist(), strict=True)
        for number, node in enumerate(nodes)
        if number not in own
    )


def points_down(points, edges):
    return bool((points[edges[:, 0], 1] < points[edges[:, 1], 1]).all())


def collisions(diagram, zoom):
    """Pairs of a label that is shown at this zoom with another such label, or a foreign disc."""
    labels, discs = [], []
    for number, node in enumerate(diagram.nodes):
        x, y, diameter = node.x * zoom, node.y * zoom, 2 * node.disc.radius
        discs.append((number, x, y, diameter, diameter))
        shown = (label for label in node.labels if label.zoom <= zoom)
        labels += [(number, x + each.dx, y + each.dy, each.width, each.height) for each in shown]
    pairs = [*combinations(labels, 2), *((a, b) for a in labels for b in discs if a[0] != b[0])]
    return [
        (a, b)
        for a, b in pairs
        if 2 * abs(a[1] - b[1]) < a[3] + b[3] - 1e-6 and 2 * abs(a[2] - b[2]) < a[4] + b[4] - 1e-6
    ]
