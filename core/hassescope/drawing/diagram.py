"""A Hasse diagram as a plain value, from which every format is written."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats, Ints, sizes
from hassescope.base.display import Displayed
from hassescope.base.errors import InputError
from hassescope.base.formatting import format_number
from hassescope.drawing.labels import (
    Figures,
    Labelling,
    Names,
    attribute_labels,
    attribute_sides,
    counted_sizes,
    noun,
    object_labels,
    own_attributes,
    own_objects,
    tooltip,
)
from hassescope.drawing.layouts import Point, layout
from hassescope.drawing.placement import place_labels
from hassescope.drawing.text import box_of, printable
from hassescope.lattice import Lattice
from hassescope.model.conditions import Condition

_MARKED_RADIUS = 11.0


class Shading(NamedTuple):
    """A number for each concept, shown in orange above `centre` and in blue below it."""

    title: str
    values: Sequence[float] | Floats | Ints
    centre: float = 0.0
    form: Callable[[float], str] = format_number


class Disc(NamedTuple):
    radius: float = 6.0
    tint: float | None = None
    """From −1, full blue, to 1, full orange. None leaves the disc to its halves."""
    upper: bool = False
    """Whether an attribute begins here."""
    lower: bool = False
    """Whether an object ends here."""
    mark: str = ""
    faint: bool = False
    """Whether it is a place in a nested diagram that no concept fills."""


class Label(NamedTuple):
    lines: Sequence[str]
    kind: str
    """`attributes` or `objects`."""
    dx: float
    dy: float
    """From the node to the label's centre."""
    width: float
    height: float
    zoom: float
    """How far the nodes must be spread before the label has room. It may be below 1."""

    @property
    def leaning(self) -> int:
        """−1 if its lines are flush left, towards the node; 1 if flush right; 0 if centred."""
        return 0 if abs(self.dx) < self.width / 2 else -1 if self.dx > 0 else 1


class Node(NamedTuple):
    x: float
    y: float
    disc: Disc
    labels: Sequence[Label]
    tooltip: str


class Edge(NamedTuple):
    upper: int
    lower: int
    skips: bool = False


class Oval(NamedTuple):
    """A node of the outer diagram, in a nested one."""

    x: float
    y: float
    x_radius: float
    y_radius: float


class Key(NamedTuple):
    """An entry of the legend: a text after a disc, after a dashed line, or alone."""

    text: str
    disc: Disc | None = None
    dashed: bool = False


class Lit(NamedTuple):
    """The numbers of the nodes and the edges that stand out."""

    nodes: list[int]
    edges: list[int]


@dataclass(frozen=True, eq=False, repr=False)
class Diagram(Displayed):
    lattice: Lattice
    nodes: Sequence[Node]
    """One for each concept, in the lattice's order. A nested diagram has more after these."""
    edges: Sequence[Edge]
    legend: Sequence[Key]
    highlight: frozenset[int] = frozenset()
    """Nodes that stand out, with the edges between them."""
    selected: tuple[int, ...] = ()
    ovals: Sequence[Oval] = ()
    oval_edges: Sequence[Edge] = ()

    def selecting(self, nodes: Sequence[int]) -> Self:
        return replace(self, selected=tuple(nodes))

    @property
    def lit(self) -> Lit:
        """What is highlighted, and what each selected concept lights by itself."""
        parts = [self._among(list(self.highlight)), *map(self.lit_by, self.selected)]
        return Lit(*(sorted(set().union(*side)) for side in zip(*parts, strict=True)))

    def lit_by(self, concept: int) -> Lit:
        """The concepts above and below it, and the edges between those."""
        intents = self.lattice.intents
        shared = intents & intents[concept]
        comparable = (shared == intents[concept]).all(axis=1) | (shared == intents).all(axis=1)
        return self._among(np.flatnonzero(comparable).tolist())

    def _among(self, nodes: list[int]) -> Lit:
        return Lit(nodes, np.flatnonzero(np.isin(self._ends, nodes).all(axis=1)).tolist())

    @cached_property
    def _ends(self) -> Ints:
        return np.array([edge[:2] for edge in self.edges], np.int64).reshape(-1, 2)


def draw(
    lattice: Lattice,
    positions: Floats | Sequence[Point] | None = None,
    *,
    labels: Labelling = "reduced",
    names: Names | None = None,
    figures: Figures = (),
    shading: Shading | None = None,
    sized: bool = True,
    marks: Mapping[int, str] | None = None,
    keys: Sequence[Key] = (),
    highlight: Collection[int] = (),
    counts: Ints | None = None,
    allows: Callable[[Condition], bool] | None = None,
) -> Diagram:
    """The diagram of a lattice, at `positions` or else at those of `layout`.

    `names` replace the reduced labels, and `figures` the objects. `sized` makes discs grow with the
    extent, and `marks` writes short texts into some of them. `keys` join the legend, to explain
    those. `counts` says how many rows each object stands for. `allows` limits what the tooltips
    of a diagram that is handed on may name.
    """
    limits.check(len(lattice), limits.DRAWN, "concepts in one diagram", "Draw the most stable.")
    if not len(lattice):
        raise InputError("There is no concept to draw. Allow more stable concepts.")
    points = layout(lattice) if positions is None else np.array(positions, np.float64)
    if points.shape != (len(lattice), 2) or not np.isfinite(points).all():
        raise InputError(
            f"The positions must be an x and a y for each of {len(lattice):,} concepts."
        )
    extents = counted_sizes(lattice, counts)
    discs = _discs(lattice, shading, extents if sized else None, marks or {})
    attributes = attribute_labels(lattice, labels, names)
    placed = labels_at(
        points,
        discs,
        lattice.edges,
        attributes,
        [[printable(each)] for each in figures] or object_labels(lattice, labels, counts),
        attribute_sides(lattice, figures),
        are_figures=bool(figures),
    )
    nodes = [
        Node(x, y, disc, beside, tooltip(lattice.context, concept, size, allows))
        for (x, y), disc, beside, concept, size in zip(
            points.tolist(), discs, placed, lattice, extents.tolist(), strict=True
        )
    ]
    edges = [  # Among findings nearly every line skips concepts, and dashes would only blur them.
        Edge(upper, lower, skips and not figures)
        for (upper, lower), skips in zip(
            lattice.edges.tolist(), lattice.skips.tolist(), strict=True
        )
    ]
    if figures:
        legend = [*(_scale(shading) if shading else ()), *keys]
    else:
        legend = [*keys, *_legend(lattice, labels, shading, sized, bool(names))]
    return Diagram(lattice, nodes, edges, legend, frozenset(highlight))


def fingerprint(lattice: Lattice) -> str:
    """A name for these concepts of these attributes, under which their positions can be kept."""
    names = ascii(lattice.context.attribute_names)
    return blake2b(lattice.intents.tobytes() + names.encode(), digest_size=8).hexdigest()


def _discs(
    lattice: Lattice, shading: Shading | None, extents: Ints | None, marks: Mapping[int, str]
) -> list[Disc]:
    largest = float(np.clip(85 / np.sqrt(len(lattice)), 4, 11))
    shares = np.full(len(lattice), 0.25) if extents is None else extents / max(1, extents.max())
    radii = largest * (0.45 + 0.55 * np.sqrt(shares))
    tints = _tints(shading).tolist() if shading else [None] * len(lattice)
    uppers = (sizes(own_attributes(lattice)) > 0) & (lattice.complete or not shading)
    return [
        Disc(
            _MARKED_RADIUS if node in marks else float(radii[node]),
            tints[node],
            bool(uppers[node]),
            lattice.complete and bool(own_objects(lattice.context, lattice[node].intent).any()),
            printable(marks.get(node, "")),
        )
        for node in range(len(lattice))
    ]


def _tints(shading: Shading) -> Floats:
    deviations = np.nan_to_num(np.asarray(shading.values, np.float64) - shading.centre)
    return np.asarray(deviations / (np.abs(deviations).max() or 1))


def labels_at(
    points: Floats,
    discs: Sequence[Disc],
    edges: Ints,
    attributes: Sequence[Sequence[str]],
    objects: Sequence[Sequence[str]],
    attribute_sides: Ints,
    are_figures: bool = False,
) -> list[list[Label]]:
    """Each node's labels. Those of marked nodes, then attributes, then large concepts go first.

    Figures go before all, and right below their discs: they do not say what they belong to.
    """
    texts = {"attributes": attributes, "objects": objects}
    wanted = [(node, kind) for kind in texts for node in range(len(discs)) if texts[kind][node]]
    wanted.sort(key=lambda label: (are_figures and label[1] != "objects", not discs[label[0]].mark))
    boxes = np.array([box_of(texts[kind][node]) for node, kind in wanted]).reshape(-1, 2)
    owners = np.array([node for node, _ in wanted], np.int64)
    sides = np.where([kind == "objects" for _, kind in wanted], 1, attribute_sides[owners])
    radii = np.array([disc.radius for disc in discs])
    offsets, zooms = place_labels(
        points, radii, edges, owners, sides, boxes, len(discs) * are_figures
    )
    placed: list[list[Label]] = [[] for _ in discs]
    figures = np.column_stack([offsets, boxes, zooms]).tolist()
    for (node, kind), numbers in zip(wanted, figures, strict=True):
        placed[node].append(Label(texts[kind][node], kind, *numbers))
    return placed


def _legend(
    lattice: Lattice, labelling: Labelling, shading: Shading | None, sized: bool, named: bool
) -> list[Key]:
    keys, thing = _scale(shading) if shading else [], noun(lattice.context)
    tint = 0.0 if shading else None
    if lattice.complete or not shading:
        keys.append(Key("attribute, passed down", Disc(tint=tint, upper=True)))
    if lattice.complete:
        keys.append(Key(f"{thing}, passed up", Disc(tint=tint, lower=True)))
        keys.append(Key("nothing of its own", Disc(tint=tint)))
    elif labelling != "full" and not named:
        keys.append(Key("Conditions add up downwards"))
    if lattice.skips.any():
        keys.append(Key("skips concepts", dashed=True))
    if labelling == "counts":
        keys.append(Key(f"Number: {thing}s"))
    elif sized:
        keys.append(Key(f"Larger: more {thing}s"))
    return keys


def _scale(shading: Shading) -> list[Key]:
    """The colours of the least value, the centre and the greatest."""
    values, tints = np.asarray(shading.values), _tints(shading)
    stops = {0.0: shading.centre}
    stops |= {
        tints[node]: values[node]
        for node in (tints.argmin(), tints.argmax())
        if abs(tints[node]) > 0.05
    }
    keys = [Key(shading.form(float(stops[tint])), Disc(tint=tint)) for tint in sorted(stops)]
    return [Key(f"{printable(shading.title)}:"), *keys]
