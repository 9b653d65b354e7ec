"""The four gauges of a search: θ, the queue, the best quality and the front."""

from collections.abc import Sequence

import msgspec
import streamlit as st

from hassescope.base.formatting import counted, format_number
from hassescope.discovery.result import Discovery
from hassescope.model.settings import Settings
from hassescope.search.results import Findings, Moment
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.pages.search import charts
from hassescope_explorer.session import compiling, warmup
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.run_names import differences
from hassescope_explorer.session.text import duration, literal
from hassescope_explorer.session.workspace import Workspace

_HOW_IT_WORKS = (
    "The search combines conditions into rules, and keeps the promising ones in a queue. "
    "When the queue outgrows the memory limit L, the stability threshold θ rises, and fragile "
    "groups are dropped: those that one more condition would shrink by fewer than θ rows. "
    "Of all the others, the best is found for certain."
)


def show_live(workspace: Workspace, watching: bool) -> None:
    """Draw the gauges, again and again while the run moves, and then the whole page."""
    run = workspace.run
    interval = _interval(run)

    @st.fragment(run_every=interval)
    def frame() -> None:
        if run and watching:
            run.tick()
            if not run.active or _interval(run) != interval:
                st.rerun()
        _show_frame(workspace, run if watching else None)
        if run and watching and run.so_far and run.settings == workspace.settings:
            from hassescope_explorer.components.ranking import show_rules_so_far  # Slow to import.

            show_rules_so_far(run.so_far)
        elif watching:
            st.markdown(_HOW_IT_WORKS, width=720)

    frame()


def _interval(run: Run | None) -> float | None:
    """The seconds between two frames. They are few while they would slow the compiler."""
    if run is None or not run.moving:
        return None
    return 1.0 if warmup.holds_up_search() else 0.15


def _show_frame(workspace: Workspace, watched: Run | None) -> None:
    """A run stands in colour only beside its own settings, or while it lasts. After that, it is
    the faint line, for as long as the question is the same."""
    settings, result = workspace.settings, workspace.result
    earlier = _previous(workspace, watched)
    shown: Sequence[Moment] = ()
    whole: Sequence[Moment] = ()
    status = "Not run yet with these settings."
    if watched:
        status = _status(watched, settings)
        if _same_question(watched.settings, settings):
            shown, whole, settings = watched.shown, watched.trace, watched.settings
    elif result:
        shown = whole = _with_best_of_list(result.findings)
        ended = "Stopped after" if result.findings.stopped else "The search took"
        status = f"{ended} {duration(result.findings.seconds)}."
    if earlier:
        own = literal(differences([earlier.settings, settings])[0])
        status += f" The faint lines are the previous run{f': {own}' if own else ''}."
    faint = earlier.findings.trace if earlier else ()
    with st.container(key="gauges", gap="xxsmall"):
        _show_gauges(charts.Traces(shown, whole, faint), settings)
        st.caption(status)


def _previous(workspace: Workspace, watched: Run | None) -> Discovery | None:
    """The last run of this question before the one that is watched or shown."""
    runs, shown = workspace.work.runs.all, workspace.shown
    if watched:
        runs = [run for run in runs if run.settings != watched.settings]
    elif shown:
        runs = runs[: runs.index(shown)]
    alike = [run.result for run in runs if _same_question(run.settings, workspace.settings)]
    return alike[-1] if alike else None


def _with_best_of_list(findings: Findings) -> Sequence[Moment]:
    """The trace is that of the first round, and a second one may have found a better rule."""
    trace, first = findings.trace, findings.subgroups[:1]
    if not (trace and first) or not first[0].is_finding:
        return trace
    return (*trace, msgspec.structs.replace(trace[-1], best=first[0].quality))


def _show_gauges(traces: charts.Traces, settings: Settings) -> None:
    now = traces.shown[-1] if traces.shown else Moment(0, 1, 0, 0.0, ())
    limit = settings.memory_limit
    proven = sum(delta >= now.theta for delta, _ in now.front)
    gauges = {
        "theta": (
            "Stability threshold θ",
            f"{now.theta:,}",
            "Only groups with Δ ≥ θ are followed. Δ is the fewest rows that a group loses "
            "to one more condition.",
            charts.theta_chart(traces),
        ),
        "queue": (
            "Queue, at most L",
            f"{now.queue:,} of {limit:,}",
            "The candidates that wait to be refined. θ rises when there are more than L, "
            "and on Fast also when the search takes too long for its L.",
            charts.queue_chart(traces, limit),
        ),
        "best": (
            "Best quality",
            format_number(now.best),
            "The highest quality seen so far, at any stability.",
            charts.best_chart(traces),
        ),
        "front": (
            "Front: quality by Δ",
            counted(proven, "subgroup") if proven else "None above θ",
            "The best quality at each stability Δ. Nothing is proven in the shade, below θ.",
            charts.front_chart(traces),
        ),
    }
    for column, (key, gauge) in zip(st.columns(len(gauges)), gauges.items(), strict=True):
        label, value, meaning, figure = gauge
        with column.container(gap=None):
            st.metric(label, value if traces.shown else None, help=meaning)
            show_chart(figure, f"{key}-chart", height=132, alt=label)


def _status(run: Run, settings: Settings) -> str:
    step = f"step {run.shown[-1].step:,}" if run.trace else "the start"
    later = f" {run.job.doing}…" if run.round > 1 and run.job.running and not run.behind else ""
    if run.paused:
        status = f"Paused at {step}.{later}"
    elif run.job.value:
        took = duration(run.job.value.findings.seconds)
        status = f"Playing back a search that took {took}: {step} of {run.trace[-1].step:,}."
    elif compiling.is_compiling():
        status = f"{compiling.EXPLANATION}…"
    elif later:
        status = f"The first round is done.{later}"
    else:
        status = f"Searching: {step}…" if run.trace else "Starting…"
    if run.settings != settings:
        status += (
            f" **This run began with other settings** (target {literal(run.problem.target)}, "
            f"L = {run.settings.memory_limit:,})."
        )
    return status


def _same_question(one: Settings, other: Settings) -> bool:
    return one.up_to("target") == other.up_to("target")
