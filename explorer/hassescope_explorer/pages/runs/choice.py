"""The way back to an earlier run. It is not shown until there is one."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.model.settings import Settings
from hassescope_explorer.session import state
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.run_names import differences
from hassescope_explorer.session.workspace import Workspace


@dataclass
class Beside:
    is_open: bool = False
    run: int | None = None
    """The number of the run that stands beside the one that is shown."""


def show_runs(workspace: Workspace) -> None:
    runs, shown = workspace.work.runs, workspace.shown
    drafts = [each for each in runs.drafts if each != workspace.settings]
    named = _named(runs.all, drafts)
    if all(each is shown for each in named.values()):
        return
    beside = workspace.page_state(Beside, workspace.work)
    others = {
        name: run for name, run in named.items() if isinstance(run, KeptRun) and run is not shown
    }
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        present = next((name for name, each in named.items() if each is shown), None)
        st.selectbox(
            "Run",
            named,
            index=None if present is None else 0,
            placeholder="Go back to an earlier run",
            label_visibility="collapsed",
            help="Each run keeps its settings, its tests and your edited rules.",
            **state.controlled("runs", present, lambda name: workspace.return_to(named[name])),
        )
        if shown and others:
            st.toggle(
                "Side by side",
                help="What this run shares with another one.",
                **state.bound_to(beside, "is_open", "side-by-side"),
            )
        if shown:
            _offer_to_remove(workspace, shown)
    if shown and present and others and beside.is_open:
        from hassescope_explorer.pages.runs.side_by_side import show_pair  # Slow to import.

        with st.container(border=True, key="pair"):
            show_pair(shown, present, *_choose_other(beside, others))


def _named(runs: list[KeptRun], drafts: list[Settings]) -> dict[str, KeptRun | Settings]:
    said = differences([*(run.settings for run in runs), *drafts])
    named: dict[str, KeptRun | Settings] = {}
    for run, words in zip(runs, said, strict=False):
        title = f"Run {run.number}" + " (stopped)" * run.result.findings.stopped
        title += " (half of the rows)" * run.result.is_half
        named[": ".join(filter(None, [title, words]))] = run
    for number, (draft, words) in enumerate(zip(drafts, said[len(runs) :], strict=True), 1):
        title = "Not run yet" if number == 1 else f"Not run yet ({number})"
        named[": ".join(filter(None, [title, words]))] = draft
    return named


def _choose_other(beside: Beside, others: dict[str, KeptRun]) -> tuple[KeptRun, str]:
    chosen = next((name for name, run in others.items() if run.number == beside.run), [*others][-1])
    if len(others) > 1:
        st.selectbox(
            "Beside",
            others,
            help="The run to compare this one with.",
            **state.controlled(
                "beside", chosen, lambda name: setattr(beside, "run", others[name].number)
            ),
        )
    return others[chosen], chosen


def _offer_to_remove(workspace: Workspace, run: KeptRun) -> None:
    with st.popover("Remove", help="Take this run off the list.", key=f"remove-{run.number}"):
        st.markdown(f"Run {run.number} goes with its tests and edited rules.")
        remove = state.once("remove-run", partial(workspace.remove_run, run))
        st.button("Remove it", help="This cannot be undone.", **remove)
