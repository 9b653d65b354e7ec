"""The ways into a search: finishing a question, or trying one on a sample."""

import streamlit as st

from hassescope.base.formatting import counted
from hassescope.model.table import Table
from hassescope.questions import OFFERS
from hassescope.questions.offer import PLAIN
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.pages import page
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.workspace import Workspace

_MOST_OFFERED = 24
"""Of more columns, the first and last are offered: that is where targets usually stand."""

_EXAMPLES = {
    "chess": "The paper's run on chess",
    **{offer.sample: offer.wording for offer in OFFERS},
    "titanic-counts": "A table of counts",
    "crashes": "A survey with weights",
}


def finish_question(workspace: Workspace, table: Table) -> None:
    if (offer := workspace.offer) is PLAIN:
        _ask_for_target(workspace, table)
        return
    st.subheader(offer.wording, anchor=False)
    needed = " and ".join(f"**{label}**" for label in workspace.unchosen)
    st.markdown(f"{offer.help} Choose {needed} in the sidebar.")
    sample = SAMPLES[offer.sample]
    st.button(
        "Try it on a sample",
        "try-sample",
        literal(f"{sample.description} Your table stays in the list."),
        workspace.try_sample,
        [sample],
        icon=":material/play_arrow:",
    )


def offer_samples(workspace: Workspace) -> None:
    with st.container(gap=None, key="examples"):
        st.caption("Or run another example")
        for name, words in _EXAMPLES.items():
            if (sample := SAMPLES[name]) is not workspace.sample:
                label = f":primary[{words}] &nbsp; :gray[{literal(sample.title)}]"
                purpose, start = literal(sample.description), workspace.try_sample
                st.button(label, f"try-{name}", purpose, start, [sample], type="tertiary")


def _ask_for_target(workspace: Workspace, table: Table) -> None:
    rows = table.sampling.rows if table.sampling else len(table)
    st.subheader("What do you want to explain?", anchor=False)
    st.markdown(
        f"The table has {counted(rows, 'row')} and {counted(len(table.columns), 'column')}. "
        "Choose one as the **target**, and the search finds the groups of rows in which it is "
        "unusual."
    )
    names = table.features(None)
    st.pills(
        "Target",
        names if len(names) <= _MOST_OFFERED else [*names[:4], *names[4 - _MOST_OFFERED :]],
        format_func=literal,
        label_visibility="collapsed",
        help="The sidebar lists every column.",
        **state.controlled("first-target", None, lambda name: workspace.change(target=name)),
    )
    st.page_link(page("data"), label="See how the columns were read")
    st.page_link(page("explore"), label="See the concept lattice, which needs no target")
    show_notices(table.notices)
