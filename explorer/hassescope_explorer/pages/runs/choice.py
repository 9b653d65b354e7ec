"""The way back to an earlier run. It is not shown until there is one."""

import math
from functools import partial
from itertools import count

import streamlit as st

from hassescope.model.settings import Settings
from hassescope_explorer.session import state
from hassescope_explorer.session.kept_runs import KeptRun, RunNote
from hassescope_explorer.session.run_names import differences
from hassescope_explorer.session.workspace import Workspace


def show_runs(workspace: Workspace) -> None:
    runs, shown = workspace.work.runs, workspace.shown
    named = _named(
        [*runs.all, *(note for note in runs.noted if note != RunNote(workspace.settings))]
    )
    if all(each is shown for each in named.values()):
        return
    is_open = workspace.held("side-by-side", False, workspace.work)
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
                **state.holding(is_open),
            )
        if shown:
            _offer_to_remove(workspace, shown)
    if shown and present and others and is_open.value:
        from hassescope_explorer.pages.runs.side_by_side import show_pair  # Slow to import.

        with st.container(border=True, key="pair"):
            show_pair(shown, present, *_choose_other(workspace, others))


def _named(runs: list[KeptRun | RunNote]) -> dict[str, KeptRun | Settings]:
    runs = sorted(runs, key=lambda run: run.number or math.inf)
    named: dict[str, KeptRun | Settings] = {}
    drafts = count(1)
    for run, words in zip(runs, differences([run.settings for run in runs]), strict=True):
        if isinstance(run, KeptRun):
            title = f"Run {run.number}" + " (stopped)" * run.result.findings.stopped
            title += " (half of the rows)" * run.result.is_half
        elif run.number:
            title = f"Run {run.number} (to be repeated)"
        else:
            title = f"Not run yet ({next(drafts)})".removesuffix(" (1)")
        name = ": ".join(filter(None, [title, words]))
        named[name] = run if isinstance(run, KeptRun) else run.settings
    return named


def _choose_other(workspace: Workspace, others: dict[str, KeptRun]) -> tuple[KeptRun, str]:
    number = workspace.held("beside", 0, workspace.work)
    chosen = next(
        (name for name, run in others.items() if run.number == number.value), [*others][-1]
    )
    if len(others) > 1:
        st.selectbox(
            "Beside",
            others,
            help="The run to compare this one with.",
            **state.controlled("beside", chosen, lambda name: number.set(others[name].number)),
        )
    return others[chosen], chosen


def _offer_to_remove(workspace: Workspace, run: KeptRun) -> None:
    with st.popover("Remove", help="Take this run off the list.", key=f"remove-{run.number}"):
        st.markdown(f"Run {run.number} goes with its tests and edited rules.")
        remove = state.once("remove-run", partial(workspace.remove_run, run))
        st.button("Remove it", help="This cannot be undone.", **remove)
