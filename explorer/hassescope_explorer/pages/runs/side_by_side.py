"""Two runs: what each took and proved, and which findings they share."""

import streamlit as st

from hassescope.base.formatting import counted, format_number, percent
from hassescope.discovery.matching import NEARLY, Match, findings_of, matches
from hassescope.discovery.result import Discovery
from hassescope.drawing.parts import size_in_words
from hassescope_explorer.components.tables import show_table
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.text import duration

_MOST_ROWS = 30


def show_pair(one: KeptRun, one_name: str, other: KeptRun, other_name: str) -> None:
    if other.number < one.number:
        one, one_name, other, other_name = other, other_name, one, one_name
    about = (one.result.findings, other.result.findings)
    found = one.stage("matches", about, lambda _: matches(one.result, other.result))
    left, right = _figures(one), _figures(other)
    show_table({" ": name, one_name: left[name], other_name: right[name]} for name in left)
    shared = sum(bool(each.one and each.other) for each in found)
    st.markdown(
        f"**They share {counted(shared, 'finding') if shared else 'no finding'}.**",
        help=f"Two rules count as one if at least {NEARLY:.0%} of the rows in either are in both.",
    )
    if found:
        show_table(
            {
                f"Run {one.number}": _rule(one.result, each.one),
                f"Run {other.number}": _rule(other.result, each.other),
                "Rows in common": _overlap(each),
            }
            for each in found[:_MOST_ROWS]
        )
    if len(found) > _MOST_ROWS:
        st.caption(f"And {len(found) - _MOST_ROWS:,} more.")


def _figures(run: KeptRun) -> dict[str, str]:
    result, context = run.result, run.result.problem.context
    best = format_number(result.subgroups[0].quality) if result.subgroups else "–"
    return {
        "Findings": f"{len(findings_of(result)):,}",
        "Quality of the first": best,
        "Stability threshold θ": f"{result.theta:,}",
        "Attributes": f"{context.n_attributes:,}",
        "Concepts in the lattice": run.stage("concepts", (), lambda _: size_in_words(context)),
        "Time": duration(result.findings.seconds),
    }


def _rule(result: Discovery, place: int | None) -> str:
    if place is None:
        return "–"
    found, question = result.subgroups[place - 1], result.problem.question
    return (
        f"{place}. {found.rule} ({question.format(found.estimate)}, {counted(found.size, 'row')})"
    )


def _overlap(match: Match) -> str:
    return "all" if match.overlap == 1 else percent(match.overlap) if match.overlap else "–"
