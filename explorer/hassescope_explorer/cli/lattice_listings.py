"""Concepts, implications and cross tables, as lines of plain text and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.base.formatting import counted
from hassescope.lattice import Arrows, Entailment, Implication, Lattice, Rule
from hassescope.lattice.enumeration import least_size
from hassescope.lattice.rules import arrow
from hassescope.model.context import Context
from hassescope_explorer.cli.columns import table
from hassescope_explorer.cli.contexts import with_shown_names


def lattice(concepts: Lattice, places: Floats | None, objects: bool) -> Iterator[str]:
    if not len(concepts):
        return
    below: list[list[str]] = [[] for _ in range(len(concepts))]
    for upper, lower in concepts.edges.tolist():
        below[upper].append(str(lower))
    heading = f"{'extent, ' * objects}intent → lower neighbours"
    yield from table(
        [
            {"#": number, "objects": each["size"], "Δ": each["delta"]}
            | {axis: f"{each[axis]:.1f}" for axis in "xy" if axis in each}
            | {heading: _concept(each, below[number])}
            for number, each in enumerate(_records(concepts, places, objects))
        ]
    )
    yield ""


def summary(concepts: Lattice, stable: int | None, min_support: float | None, aoc: bool) -> str:
    part = ""
    if aoc:
        part = " in the AOC poset"
    elif min_support and not concepts.complete:
        part = f" with at least {counted(least_size(concepts.context, min_support), 'object')}"
    elif stable and not concepts.complete:
        part = f" with Δ ≥ {concepts.theta:,}"
    return f"{counted(len(concepts), 'concept')}{part}, and {counted(len(concepts.edges), 'edge')}."


def lattice_json(concepts: Lattice, places: Floats | None, objects: bool) -> dict[str, Any]:
    return {
        "theta": concepts.theta,
        "complete": concepts.complete,
        "concepts": _records(concepts, places, objects),
        "edges": concepts.edges.tolist(),
    }


def _records(concepts: Lattice, places: Floats | None, objects: bool) -> list[dict[Any, Any]]:
    if objects:
        concepts = replace(concepts, context=with_shown_names(concepts.context))
    listed = concepts.to_frame(objects)
    if places is not None:
        listed[["x", "y"]] = places
    return listed.to_dict("records")


def _concept(record: dict[str, Any], below: Sequence[str]) -> str:
    sets = (f"{{{', '.join(record[side])}}}" for side in ("extent", "intent") if side in record)
    return ", ".join(sets) + (f" → {' '.join(below)}" if below else "")


def implications(listed: Sequence[Implication] | Sequence[Rule]) -> Iterator[str]:
    if listed:
        yield from table([_row(each) for each in listed])
        yield ""


def _row(each: Implication | Rule) -> dict[str, object]:
    # Such a conclusion is all other attributes, and would fill the screen.
    conclusion = each.conclusion.names if each.support else ["everything"]
    text = arrow(each.premise.names, conclusion)
    if isinstance(each, Implication):
        return {"support": each.support, "implication": text}
    figures = {"confidence": f"{each.confidence:.1%}", "lift": f"{each.lift:.2f}"}
    return {"support": each.support, **figures, "rule": text}


def implications_json(listed: Sequence[Implication] | Sequence[Rule]) -> list[dict[str, Any]]:
    return [
        each._asdict() | {"premise": each.premise.names, "conclusion": each.conclusion.names}
        for each in listed
    ]


def entailment_json(answer: Entailment) -> dict[str, Any]:
    return {
        "holds": answer.holds,
        "steps": [step._asdict() for step in answer.steps],
        "missing": answer.missing,
        "counterexamples": answer.counterexamples,
    }


def crosses(context: Context, unknown: Bools | None = None) -> Iterator[str]:
    frame = context.to_frame()
    cells = pd.DataFrame(np.where(frame, "×", ""), frame.index, frame.columns)
    yield from cross_table(cells if unknown is None else cells.mask(unknown, "?"))


def cross_table(cells: pd.DataFrame) -> Iterator[str]:
    """Each sign stands under the middle of its attribute's name."""
    names = list(map(str, cells.index))
    margin, widths = max(map(len, names), default=0), list(map(len, cells.columns))
    yield "  ".join([" " * margin, *cells.columns])
    for name, row in zip(names, cells.to_numpy().tolist(), strict=True):
        yield "  ".join([name.ljust(margin), *map(str.center, row, widths)])
    yield ""


def context_json(context: Context) -> dict[str, Any]:
    return {
        "attributes": context.attribute_names,
        "objects": _marked(context, context.cells),
    }


def reduction_json(smaller: Context, arrows: Arrows | None) -> dict[str, Any]:
    if arrows is None:
        return context_json(smaller)
    down, up = (_marked(arrows.context, cells) for cells in (arrows.down, arrows.up))
    return context_json(smaller) | {"down": down, "up": up}


def _marked(context: Context, cells: Bools) -> list[dict[str, Any]]:
    return [
        {"name": str(name), "attributes": context.names(np.flatnonzero(row).tolist())}
        for name, row in zip(context.objects, cells, strict=True)
    ]
