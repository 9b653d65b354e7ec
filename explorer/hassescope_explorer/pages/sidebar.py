"""The choices beside a page, as far as they affect it: the data, the target, and how to search."""

from collections.abc import Iterable
from typing import Any, get_args

import streamlit as st

from hassescope.discovery.choosing import measures, with_search_option
from hassescope.model.settings import EVIDENCE, Mode, Order, Settings
from hassescope.model.table import Table
from hassescope.questions.offer import PLAIN
from hassescope.reading.samples import SAMPLES
from hassescope.search import most_conditions
from hassescope_explorer.components.controls import download
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.pages import asking, connecting
from hassescope_explorer.session import warmup
from hassescope_explorer.session.jobs import show_progress
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.state import bound, controlled
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.wording import HELP, LABELS, VALUES
from hassescope_explorer.session.workspace import Workspace

LIMITS = (*(digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)), 1_000_000)

_LEVELS = (0.01, EVIDENCE, 0.2, 1.0)


def show(workspace: Workspace, page_name: str) -> None:
    source = workspace.source
    with st.sidebar:
        choices = st.container(gap="xsmall", key="choices")
        if page_name != "search" and workspace.run and workspace.run.job.running:
            _show_run(workspace.run)
        warmup.show_status()
    with choices:
        _show_data(workspace)
    was_listed = workspace.work in workspace.tables
    table = workspace.table()
    if workspace.source is not source or not was_listed:
        st.rerun()  # The new data have joined the list, or were refused.
    with choices:
        _show_sheets(workspace)
        is_searched = page_name not in ("data", "cuts")
        with st.container(gap="xsmall"):  # As it grows, what is unfolded below it stays so.
            asking.show_question(workspace, table, only_target=page_name == "data")
            if is_searched:
                asking.show_aim(workspace)
        if page_name != "data":
            _show_mode(workspace, table)
        if is_searched:
            _show_memory(workspace)
        # Even while folded, its controls would slow the browser at every click.
        more = st.expander("More options", icon=":material/tune:", key="more", on_change="rerun")
        if not more.open:
            return
        with more:
            asking.show_weighing(workspace, table)
            if is_searched:
                _show_evidence(workspace)
                _show_search_options(workspace, table)
            _show_files(workspace)


def _show_run(run: Run) -> None:
    if not run.paused:
        show_progress(run.job, "stop-run", run.stop)
        return
    st.caption(":material/pause: The search is paused.")
    with st.container(horizontal=True):
        st.button("Resume", "resume-run", "Go on with the search.", run.resume)
        st.button("Stop", "stop-run", "End the search, and keep what it has found.", run.stop)


def _named(setting: str, off: str = "") -> dict[str, Any]:
    """A setting's label and help. `off` is the reason, if any, why it cannot be changed."""
    return {"label": LABELS[setting], "help": off or HELP[setting], "disabled": bool(off)}


def _choose(setting: str, values: Iterable[str], binding: dict[str, Any]) -> None:
    st.selectbox(options=values, format_func=VALUES.__getitem__, **_named(setting), **binding)


def _show_data(workspace: Workspace) -> None:
    def choose(title: str) -> None:
        if title in listed:
            workspace.load(listed[title].source)
        elif title in samples:
            workspace.load(samples[title].path, samples[title].settings)

    samples = {sample.title: sample for sample in SAMPLES.values()}
    listed = {work.title: work for work in workspace.tables}
    sample = workspace.sample
    shown = sample.title if sample else workspace.work.title or "Reading…"
    st.selectbox(
        "Data",
        dict.fromkeys([*(title for title in [*listed, shown] if title not in samples), *samples]),
        help=literal(f"{sample.description} ({sample.credit})")
        if sample
        else "Your tables and the samples. Each keeps its settings and its result.",
        **controlled("data", shown, choose),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
        uploader(
            "upload",
            "Or your own",
            "A table (CSV, Excel, Parquet, ARFF), a context (.cxt) or a saved analysis. "
            "It stays on this computer.",
            workspace.open,
        )
        connecting.offer(workspace)
    connecting.show(workspace)


def _show_sheets(workspace: Workspace) -> None:
    def choose(sheet: str) -> None:
        workspace.change(sheet=sheet, header_row=None, read_as=None)

    raw = workspace.raw()
    if len(raw.sheets) > 1:
        st.selectbox(
            options=raw.sheets, **_named("sheet"), **controlled("sheet", raw.sheet, choose)
        )


def _show_mode(workspace: Workspace, table: Table) -> None:
    target = workspace.settings.target
    if not table.features(target, "number", "date"):
        off, shown = "This table has no numeric column to cut.", "None to cut"
    elif target is None:
        off, shown = "The χ² modes need a target.", "Quantiles, without a target"
    else:
        _choose("mode", get_args(Mode), bound("mode"))
        return
    st.selectbox(options=[shown], **_named("mode", off))


def _show_memory(workspace: Workspace) -> None:
    st.select_slider(
        options=sorted({*LIMITS, workspace.settings.memory_limit}),
        format_func="{:,}".format,
        **_named("memory_limit"),
        **bound("memory_limit"),
    )
    st.segmented_control(
        options=[True, False],
        format_func=VALUES.__getitem__,
        required=True,
        width="stretch",
        **_named("textbook"),
        **_search_option(workspace, "textbook", workspace.settings.textbook),
    )


def _search_option(workspace: Workspace, setting: str, shown: object) -> dict[str, Any]:
    def change(value: object) -> None:
        workspace.change(**with_search_option(workspace.settings, **{setting: value}))

    return controlled(setting, shown, change)


def _show_evidence(workspace: Workspace) -> None:
    settings = workspace.settings
    st.selectbox(
        options=sorted({*_LEVELS, settings.evidence_level}),
        format_func=lambda level: "Off" if level == 1 else f"{100 * level:g}% false alarms",
        **_named("evidence"),
        **_search_option(workspace, "evidence", settings.evidence_level),
    )
    st.toggle(
        **_named("group_categories"),
        **_search_option(workspace, "group_categories", settings.groups_categories),
    )


def _show_search_options(workspace: Workspace, table: Table) -> None:
    settings = workspace.settings
    asked = settings.up_to("target")
    offered = workspace.stage("measures", (table, asked), lambda _: measures(table, asked))
    if workspace.offer is PLAIN and (len(offered) > 1 or settings.quality):
        shown = settings.quality or offered[0]
        binding = controlled("quality", shown, lambda new: workspace.change(quality=new))
        _choose("quality", dict.fromkeys([*offered, shown]), binding)
    st.number_input(
        value=None,
        step=1.0,
        format="%g",
        placeholder="Any",
        **_named("min_size"),
        **bound("min_size"),
    )
    st.number_input(
        value=None,
        step=1,
        placeholder=str(most_conditions(settings.replace(max_conditions=None)) or "Any"),
        **_named("max_conditions"),
        **bound("max_conditions"),
    )
    st.number_input(step=1, **_named("top"), **bound("top"))
    st.toggle(**_named("diverse"), **bound("diverse"))
    st.toggle(**_named("negations"), **bound("negations"))
    if settings.textbook:
        _choose("order", get_args(Order), bound("order"))


def _show_files(workspace: Workspace) -> None:
    purpose = "All choices on all pages, for later or for the command line's `--settings`."
    text = workspace.settings.to_json
    download("Export settings", "settings.json", text, purpose, key="export", width="stretch")
    uploader(
        "import",
        "Import settings",
        "Replace all choices by those of an exported file.",
        lambda file: workspace.load(workspace.source, Settings.from_json(file.data)),
    )
    others = {work.title: work for work in workspace.tables if work is not workspace.work}
    if removable := [title for title, work in others.items() if not work.sample]:
        st.selectbox(
            "Remove a table",
            removable,
            index=None,
            placeholder="Choose one",
            help="Take it off the list, with its settings and its result. Its file is not touched.",
            **controlled("remove", None, lambda title: workspace.remove(others[title])),
        )
