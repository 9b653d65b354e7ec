"""What a reader of a result should know first, and what one click would mend."""

from collections.abc import Sequence

import streamlit as st

from hassescope.discovery.leaks import tells_of_leak
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope_explorer.pages import page
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal, message_text, show_notices

_MOST_NAMED = 4


def show_caveats(problem: Problem) -> None:
    question = problem.question
    notices = state.current().stage("caveats", (question,), lambda _: question.notices)
    if question.remarks:
        st.info(message_text(" ".join(question.remarks)), icon=":material/info:")
    show_notices(each for each in notices if each not in question.remarks)


def show_leaks() -> None:
    workspace = state.current()
    problem = workspace.problem()
    leaks = workspace.stage("leaks", (problem,), lambda _: problem.leaks)
    if not leaks:
        return
    one = len(leaks) == 1
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(
            f"{_in_bold([leak.column for leak in leaks])} nearly {'gives' if one else 'give'} "
            f"{' or '.join(dict.fromkeys(leak.outcome for leak in leaks))} away. "
            "A column that is only known after the outcome explains nothing.",
            icon=":material/warning:",
        )
        clicked = st.button(
            "Leave it out" if one else "Leave them out",
            "leave-out-leaks",
            "  \n".join(literal(f"{each.column}: {each.reason}.") for each in leaks[:_MOST_NAMED]),
        )
    if clicked:
        workspace.leave_out_and_search(leak.column for leak in leaks)
        st.switch_page(page("search"), query_params=st.query_params.to_dict())


def show_own_notices(result: Discovery) -> None:
    """Those on the findings, such as a striking group that rests on too few units."""
    problem = result.problem
    others = {*problem.table.notices, *problem.cuts.notices, *problem.question.notices}
    show_notices(each for each in result.notices if each not in others and not tells_of_leak(each))


def _in_bold(names: Sequence[str]) -> str:
    named = [f"**{literal(name)}**" for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        named.append(f"{len(names) - _MOST_NAMED:,} more columns")
    return named[0] if len(named) == 1 else f"{', '.join(named[:-1])} and {named[-1]}"
