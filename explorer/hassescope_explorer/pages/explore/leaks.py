"""The warning about columns that nearly give the target away."""

import streamlit as st

from hassescope_explorer.pages import page
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

_MOST_NAMED = 4


def show_leaks() -> None:
    workspace = state.current()
    problem = workspace.problem()
    leaks = problem.leaks
    if not leaks:
        return
    one = len(leaks) == 1
    named = [f"**{literal(leak.column)}**" for leak in leaks[:_MOST_NAMED]]
    if len(leaks) > _MOST_NAMED:
        named.append(f"{len(leaks) - _MOST_NAMED:,} more columns")
    names = named[0] if one else f"{', '.join(named[:-1])} and {named[-1]}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning(
            f"{names} nearly {'gives' if one else 'give'} the target away. "
            "A column that is only known after the outcome explains nothing.",
            icon=":material/warning:",
        )
        clicked = st.button(
            "Leave it out" if one else "Leave them out",
            "leave-out-leaks",
            "  \n".join(literal(f"{column}: {reason}.") for column, reason in leaks[:_MOST_NAMED]),
        )
    if clicked:
        workspace.leave_out_and_search(leak.column for leak in leaks)
        st.switch_page(page("search"), query_params=st.query_params.to_dict())
