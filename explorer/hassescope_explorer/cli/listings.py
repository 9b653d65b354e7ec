"""Results as lines of plain text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from hassescope.bits import Floats
from hassescope.conditions import format_value
from hassescope.evidence import Trial, chance, format_p
from hassescope.figures import format_level, level_name
from hassescope.target import Target
from hassescope_explorer.wording import VALUES

if TYPE_CHECKING:
    from hassescope.comparison import Comparison
    from hassescope.discovery import Discovery
    from hassescope.discretization import Cuts
    from hassescope.lattice import Lattice
    from hassescope.search import Subgroup


def discovery(found: "Discovery", trial: Trial | None) -> Iterator[str]:
    target, context = found.problem.target, found.problem.context
    overall = format_level(target, float(target.values.mean()))
    yield (
        f"{target}: {level_name(target)} {overall} in {context.n_objects:,} rows, "
        f"described by {context.n_attributes:,} conditions"
    )
    if found.subgroups:
        yield ""
        ranked = enumerate(found.subgroups, 1)
        yield from _table([{"#": rank} | _subgroup(found, each) for rank, each in ranked])
    yield ""
    yield found.verdict
    if found.validation:
        yield found.validation.summary
    elif found.subgroups and not trial:
        yield "Could it be chance? That is not tested: add --validate permutation."
    if trial:
        yield from ["", trial.summary, ""]
        yield from _trial(trial, target)


def cuts(made: "Cuts") -> Iterator[str]:
    columns = made.printed()
    width = max(map(len, columns), default=0)
    for name, values in columns.items():
        yield f"{name:{width}}  {', '.join(map(format_value, values)) or '–'}"
    yield ""
    yield f"{VALUES[made.mode]}: {_counted(made.count(), 'cut')}. {made.reason}"


def comparison(compared: "Comparison") -> Iterator[str]:
    yield from _table(
        [
            {
                "cuts": "–" if method.cuts is None else f"{method.cuts:,}",
                "concepts": method.concepts_text or "–",
                "accuracy": f"{method.accuracy:.1%}",
                "spread": f"±{method.spread:.1%}",
                "seconds": f"{method.seconds:.2f}",
                "method": name,
            }
            for name, method in compared.methods.items()
        ]
    )
    yield ""
    yield f"{compared.folds} folds. Always naming the commonest class: {compared.majority:.1%}."
    yield compared.verdict


def lattice(concepts: "Lattice", places: Floats | None, summary_only: bool) -> Iterator[str]:
    if not summary_only and len(concepts):
        below: list[list[str]] = [[] for _ in range(len(concepts))]
        for upper, lower in concepts.edges.tolist():
            below[upper].append(str(lower))
        yield from _table(
            [
                {"#": number, "objects": each["size"], "Δ": each["delta"]}
                | {axis: f"{each[axis]:.1f}" for axis in "xy" if axis in each}
                | {"intent → lower neighbours": _intent(each["intent"], below[number])}
                for number, each in enumerate(lattice_json(concepts, places)["concepts"])
            ]
        )
        yield ""
    stable = "" if concepts.complete else f" with Δ ≥ {concepts.theta:,}"
    edges = _counted(len(concepts.edges), "edge")
    yield f"{_counted(len(concepts), 'concept')}{stable}, and {edges}."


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


def _subgroup(found: "Discovery", subgroup: "Subgroup") -> dict[str, object]:
    target = found.problem.target
    level = subgroup.mean if subgroup.positives is None else subgroup.positives / subgroup.size
    tested = {"p": format_p(subgroup.p_value), "": chance(subgroup.p_value, found.validation)}
    return {
        "rows": f"{subgroup.size:,}",
        level_name(target): format_level(target, level),
        "quality": f"{subgroup.quality:#.4g}",
        "Δ": f"{subgroup.delta:,}",
        "certified": "yes" if subgroup.certified else "no",
        **(tested if found.validation else {}),
        "rule": subgroup.rule,
    }


def _trial(trial: Trial, target: Target) -> Iterator[str]:
    return _table(
        [
            {
                "#": rank,
                "rows": f"{check.size:,}",
                level_name(target): format_level(target, check.level),
                "rest": format_level(target, check.rest),
                "p": format_p(check.p_value),
                "rule": check.rule,
            }
            for rank, check in enumerate(trial.checks, 1)
        ]
    )


def _intent(names: Sequence[str], below: Sequence[str]) -> str:
    return f"{{{', '.join(names)}}}" + (f" → {' '.join(below)}" if below else "")


def _table(rows: Sequence[dict[str, object]]) -> Iterator[str]:
    """Figures flush right under their headings, and last a text of any length."""
    lines = [list(row) for row in rows[:1]] + [list(map(str, row.values())) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for *figures, text in lines:
        yield "  ".join([*map(str.rjust, figures, widths), text])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
