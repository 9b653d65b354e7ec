"""Nested line diagrams (Ganter and Wille 1999, section 2.2).

The lattice of one group of attributes is drawn with ovals for nodes, and each oval holds the
lattice of a second group. Every concept of the two groups together has one place in that.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats
from hassescope.base.errors import InputError, LimitError, suggestion
from hassescope.drawing.diagram import Diagram, Disc, Edge, Key, Node, Oval, labels_at
from hassescope.drawing.labels import attribute_labels, noun, object_labels, tooltip
from hassescope.drawing.layers import stretched
from hassescope.drawing.layouts import FRAME, Frame, layout
from hassescope.lattice import Lattice, build_lattice
from hassescope.model.context import Context, as_list

_RADIUS = 5.0
_LEAST_APART = 2.8 * _RADIUS
"""Between inner nodes. A diagram that needs it grows beyond its frame."""
_FILLED = 0.8
"""The share of an oval's radius that its inner diagram may take."""
_CLEARANCE = 1.15
"""From an oval's centre to another oval, in radii, both counted."""
_UNREALISED = "No concept: the objects with these attributes share further ones."


def draw_nested(
    context: Context,
    outer: Iterable[str],
    inner: Iterable[str] | None = None,
    frame: Frame = FRAME,
) -> Diagram:
    """Each group names attributes, or columns of the table. `inner` defaults to all the rest."""
    outside = _members(context, outer)
    inside = range(context.n_attributes) if inner is None else _members(context, inner)
    inside = [attribute for attribute in inside if attribute not in outside]
    if not outside or not inside:
        raise InputError("A nested diagram needs two groups, each with an attribute of its own.")
    large, small = _lattice(context, outside, "outer"), _lattice(context, inside, "inner")
    whole = build_lattice(context.select(attributes=np.array([*outside, *inside])), limits.DRAWN)
    ovals, offsets = _geometry(large, small, frame)

    # A place is an oval and an inner node. Those of the concepts come first.
    realised = [_place(concept.intent, large, small) for concept in whole]
    places = list(dict.fromkeys([*realised, *product(range(len(large)), range(len(small)))]))
    number = {place: node for node, place in enumerate(places)}
    edges = [
        Edge(number[oval, upper], number[oval, lower])
        for oval in range(len(large))
        for upper, lower in small.edges.tolist()
    ]
    inner_names, objects = attribute_labels(small, "reduced"), object_labels(whole, "reduced")
    attributes = [inner_names[node] if oval == 0 else [] for oval, node in places]
    objects += [[]] * (len(places) - len(whole))
    discs = [
        Disc(_RADIUS, upper=bool(names), lower=bool(own), faint=node >= len(whole))
        for node, (names, own) in enumerate(zip(attributes, objects, strict=True))
    ]
    tooltips = [tooltip(whole.context, concept) for concept in whole]
    tooltips += [_UNREALISED] * (len(places) - len(whole))
    points = [ovals[oval, :2] + offsets[node] for oval, node in places]

    # The outer attributes hang on unseen nodes at the tops of the ovals.
    points += [np.array([x, y - y_radius]) for x, y, _, y_radius in ovals]
    discs += [Disc(0.0)] * len(large)
    attributes += attribute_labels(large, "reduced")
    objects += [[]] * len(large)
    tooltips += [""] * len(large)
    ends = np.array([edge[:2] for edge in edges], np.int64).reshape(-1, 2)
    above = np.full(len(points), -1)
    labels = labels_at(np.array(points), discs, ends, attributes, objects, above)
    fields = zip(np.array(points).tolist(), discs, labels, tooltips, strict=True)
    return Diagram(
        whole,
        [Node(x, y, disc, beside, text) for (x, y), disc, beside, text in fields],
        edges,
        _legend(context),
        ovals=[Oval(*oval) for oval in ovals.tolist()],
        oval_edges=[Edge(*pair) for pair in large.edges.tolist()],
    )


def columns_of(context: Context) -> dict[str, list[int]]:
    """The attributes of each column of the table. In a cross table each is a column by itself."""
    columns: dict[str, list[int]] = {}
    for number, attribute in enumerate(context.attributes):
        columns.setdefault(attribute.conditions[0].column, []).append(number)
    return columns


def _members(context: Context, names: Iterable[str]) -> list[int]:
    groups = {each.name: [number] for number, each in enumerate(context.attributes)}
    groups |= columns_of(context)
    members: set[int] = set()
    for name in as_list(names):
        if name not in groups:
            raise InputError(
                f"There is no attribute or column {name!r}. {suggestion(name, groups)}"
            )
        members.update(groups[name])
    return sorted(members)


def _lattice(context: Context, attributes: Sequence[int], side: str) -> Lattice:
    most = limits.NESTED_CONCEPTS
    try:
        return build_lattice(context.select(attributes=np.array(attributes)), most)
    except LimitError:
        raise LimitError(
            f"The {side} group has more than {most} concepts. Give it fewer attributes."
        ) from None


def _place(intent: Sequence[int], outer: Lattice, inner: Lattice) -> tuple[int, int]:
    """An intent's part in either group is an intent of that group."""
    split = outer.context.n_attributes
    oval = outer.find(each for each in intent if each < split)
    node = inner.find(each - split for each in intent if each >= split)
    assert oval is not None and node is not None
    return oval, node


def _geometry(outer: Lattice, inner: Lattice, frame: Frame) -> tuple[Floats, Floats]:
    """The ovals, as large as the frame allows, and the inner nodes' offsets from their centres."""
    spots = _centred(outer)
    shares = np.geomspace(0.01, 0.5, 60)
    sizes = np.array([*product(shares, shares)]) * frame
    sizes = sizes[(sizes[:, 0] >= 0.8 * sizes[:, 1]) & (sizes[:, 0] <= 2 * sizes[:, 1])]
    sizes = sizes[np.argsort(-sizes.prod(axis=1))]
    fitting = (
        radii
        for radii in sizes
        if _least_distance(spots * (np.divide(frame, 2) - radii) / radii) >= 2 * _CLEARANCE
    )
    radii = next(fitting, sizes[-1])
    centres = spots * (np.divide(frame, 2) - radii)
    offsets = _centred(inner)
    offsets *= _FILLED * radii / max(1.0, np.hypot(*offsets.T).max())
    growth = max(1.0, _LEAST_APART / _least_distance(offsets))
    return growth * np.hstack([centres, np.tile(radii, (len(outer), 1))]), growth * offsets


def _centred(lattice: Lattice) -> Floats:
    """Its layout, from −1 to 1 each way."""
    return 2 * stretched(layout(lattice)) - 1


def _least_distance(points: Floats) -> float:
    first, second = np.triu_indices(len(points), 1)
    return float(np.hypot(*(points[first] - points[second]).T).min(initial=np.inf))


def _legend(context: Context) -> list[Key]:
    return [
        Key("inner attribute, the same in each oval", Disc(upper=True)),
        Key(f"{noun(context)}, passed up", Disc(lower=True)),
        Key("concept", Disc()),
        Key("no concept", Disc(faint=True)),
    ]
