"""Subgroups and cuts as lines of plain text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hassescope.discovery.evidence import Trial, chance, format_p
from hassescope.model.conditions import format_value
from hassescope.model.questions import Question
from hassescope_explorer.cli.columns import counted, table
from hassescope_explorer.session.wording import VALUES

if TYPE_CHECKING:
    from hassescope.classification.comparison import Comparison
    from hassescope.discovery.result import Discovery
    from hassescope.discretization import Cuts
    from hassescope.search import Subgroup


def discovery(found: "Discovery", trial: Trial | None) -> Iterator[str]:
    question, target, context = found.problem.question, found.problem.target, found.problem.context
    overall = question.format(question.overall)
    yield (
        f"{target}: {question.figure_name} {overall} in {context.n_objects:,} rows, "
        f"described by {context.n_attributes:,} conditions"
    )
    if found.subgroups:
        yield ""
        ranked = enumerate(found.subgroups, 1)
        yield from table([{"#": rank} | _subgroup(found, each) for rank, each in ranked])
    yield ""
    yield found.verdict
    if found.validation:
        yield found.validation.summary
    elif found.subgroups and not trial:
        yield "Could it be chance? That is not tested: add --validate permutation."
    if trial:
        yield from ["", trial.summary, ""]
        yield from _trial(trial, question)


def cuts(made: "Cuts") -> Iterator[str]:
    columns = made.printed()
    width = max(map(len, columns), default=0)
    for name, values in columns.items():
        yield f"{name:{width}}  {', '.join(map(format_value, values)) or '–'}"
    yield ""
    yield f"{VALUES[made.mode]}: {counted(made.count(), 'cut')}. {made.reason}"


def comparison(compared: "Comparison") -> Iterator[str]:
    yield from table(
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


def _subgroup(found: "Discovery", subgroup: "Subgroup") -> dict[str, object]:
    question = found.problem.question
    level = subgroup.estimate
    tested = {"p": format_p(subgroup.p_value), "": chance(subgroup.p_value, found.validation)}
    return {
        "rows": f"{subgroup.size:,}",
        question.figure_name: question.format(level),
        "quality": f"{subgroup.quality:#.4g}",
        "Δ": f"{subgroup.delta:,}",
        "certified": "yes" if subgroup.certified else "no",
        **(tested if found.validation else {}),
        "rule": subgroup.rule,
    }


def _trial(trial: Trial, question: Question) -> Iterator[str]:
    return table(
        [
            {
                "#": rank,
                "rows": f"{check.size:,}",
                question.figure_name: question.format(check.level),
                "rest": question.format(check.rest),
                "p": format_p(check.p_value),
                "rule": check.rule,
            }
            for rank, check in enumerate(trial.checks, 1)
        ]
    )
