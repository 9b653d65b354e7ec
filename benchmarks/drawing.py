"""Crossings, overlaps and seconds of line diagrams, against DimDraw; and large diagrams.

A drawing is stretched to 1000 × 700. An overlap is a node within 6 pixels of a foreign edge.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs
from hassescope import drawing
from hassescope.drawing.additive import distances
from hassescope.drawing.layers import stretched
from hassescope.lattice import order

CONTEXTS = ["livingbeings_en", "driveconcepts_en", "tealady", "planets_en", "bodiesofwater_de"]
CONTEXTS += ["animals_en", "digits"]


def flaws(points: np.ndarray, edges: np.ndarray) -> str:
    points = stretched(points) * (1000, 700)
    starts, lines = points[edges[:, :1]], np.diff(points[edges], axis=1)
    sides = lines[..., 0] * (points - starts)[..., 1] - lines[..., 1] * (points - starts)[..., 0]
    parts = sides[:, edges].round(6).prod(axis=2) < 0
    return f"{(parts & parts.T).sum() // 2} / {(distances(points, edges) < 6).sum()}"


def compare(path: Path) -> tuple[object, ...]:
    lattice = hs.build_lattice(hs.read_context(path))
    seconds, points = best_time(lambda: drawing.layout(lattice), repeats=2)
    peer = run_peer("run_odis.py", file=path)
    ours = flaws(points, lattice.edges)
    theirs = flaws(np.array(peer["points"]), np.array(peer["edges"]))
    times = duration(seconds), duration(peer["seconds"]), f"{peer['seconds'] / seconds:.2g}×"
    return path.stem, len(lattice), ours, theirs, *times


def large(context: hs.Context) -> Iterator[tuple[object, ...]]:
    for limit in (200, 2_000):
        lattice = order(hs.stable_concepts(context, limit))
        seconds, _ = best_time(lambda part=lattice: drawing.to_svg(drawing.draw(part)))
        yield f"{len(lattice):,}", f"{len(lattice.edges):,}", duration(seconds)


if __name__ == "__main__":
    contexts = data_folder(__doc__) / "contexts"
    header = ["Context", "Concepts", "Crossings / overlaps", "DimDraw", "Time", "DimDraw", "Ratio"]
    print_table(header, (compare(contexts / f"{name}.cxt") for name in CONTEXTS))
    header = ["Most stable concepts of mushroom", "Edges", "Layout, labels and SVG"]
    print_table(header, large(hs.read_context(contexts / "mushroom.cxt")))
