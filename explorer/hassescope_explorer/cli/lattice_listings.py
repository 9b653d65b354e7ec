"""Concepts as lines of plain text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from hassescope.base.bits import Floats
from hassescope_explorer.cli.columns import counted, table

if TYPE_CHECKING:
    from hassescope.lattice import Lattice


def lattice(concepts: "Lattice", places: Floats | None, summary_only: bool) -> Iterator[str]:
    if not summary_only and len(concepts):
        below: list[list[str]] = [[] for _ in range(len(concepts))]
        for upper, lower in concepts.edges.tolist():
            below[upper].append(str(lower))
        yield from table(
            [
                {"#": number, "objects": each["size"], "Δ": each["delta"]}
                | {axis: f"{each[axis]:.1f}" for axis in "xy" if axis in each}
                | {"intent → lower neighbours": _intent(each["intent"], below[number])}
                for number, each in enumerate(lattice_json(concepts, places)["concepts"])
            ]
        )
        yield ""
    stable = "" if concepts.complete else f" with Δ ≥ {concepts.theta:,}"
    edges = counted(len(concepts.edges), "edge")
    yield f"{counted(len(concepts), 'concept')}{stable}, and {edges}."


def lattice_json(concepts: "Lattice", places: Floats | None) -> dict[str, Any]:
    listed = concepts.to_frame()
    if places is not None:
        listed[["x", "y"]] = places
    return {
        "theta": concepts.theta,
        "complete": concepts.complete,
        "concepts": listed.to_dict("records"),
        "edges": concepts.edges.tolist(),
    }


def _intent(names: Sequence[str], below: Sequence[str]) -> str:
    return f"{{{', '.join(names)}}}" + (f" → {' '.join(below)}" if below else "")
