"""The choices beside a page, as far as they affect it: the data, the target, and how to search."""

from typing import Any, get_args

import streamlit as st

from hassescope.base.progress import Progress
from hassescope.model.settings import Direction, Mode, Order, Quality, Settings
from hassescope.model.table import Table
from hassescope.model.target import class_labels, default_class, has_default_class
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.session import warmup
from hassescope_explorer.session.jobs import show_progress
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.state import bound, controlled
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.wording import HELP, LABELS, VALUES
from hassescope_explorer.session.workspace import Workspace

LIMITS = (*(digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)), 1_000_000)

_MEAN = ""
"""Stands for "no class" among the classes of a numeric target."""
_MOST_CLASSES = 200
_MOST_NUMBERS_AS_CLASSES = 30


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
        _show_target(workspace, table)
    if page_name == "data":
        with choices.expander("More options", icon=":material/tune:"):
            _show_files(workspace)
        return
    classes = _classes(workspace, table)
    with choices:
        numeric = _show_class(workspace, classes)
        _show_mode(workspace, table)
        if page_name != "cuts":
            _show_memory(workspace)
        with st.expander("More options", icon=":material/tune:"):
            if page_name != "cuts":
                _show_questions(workspace, numeric)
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
    uploader(
        "upload",
        "Or your own file",
        "A table (CSV, Excel, Parquet, ARFF), a context (.cxt) or a saved analysis. "
        "It stays on this computer.",
        workspace.open,
    )


def _show_sheets(workspace: Workspace) -> None:
    def choose(sheet: str) -> None:
        workspace.change(sheet=sheet, header_row=None, read_as=None)

    raw = workspace.raw()
    if len(raw.sheets) > 1:
        st.selectbox(
            options=raw.sheets, **_named("sheet"), **controlled("sheet", raw.sheet, choose)
        )


def _show_target(workspace: Workspace, table: Table) -> None:
    def choose(column: str | None) -> None:
        workspace.change(target=column, positive=None, quality=None)

    target = workspace.settings.target
    st.selectbox(
        options=list(table.columns),
        index=None,
        placeholder="Choose a column",
        **_named("target"),
        **controlled("target", target if target in table.columns else None, choose),
    )


def _classes(workspace: Workspace, table: Table) -> list[str | None]:
    """What can be sought in the target; first what is sought if the user does not say, or None."""
    column = workspace.settings.target

    def find(_progress: Progress) -> list[str | None]:
        if column is None or column not in table.columns or table.frame[column].isna().all():
            return []
        distinct = table.frame[column].nunique()
        has_mean = table.columns[column].kind == "number" and distinct > 2
        if has_mean and distinct > _MOST_NUMBERS_AS_CLASSES:
            return [_MEAN]
        labels = class_labels(table, column)
        common = labels.value_counts().nlargest(_MOST_CLASSES).sort_index().index
        default = default_class(labels) if has_default_class(table, column, distinct) else None
        return [_MEAN if has_mean else default, *common]

    return workspace.stage("classes", (table, column), find)


def _show_class(workspace: Workspace, classes: list[str | None]) -> bool:
    """Returns whether the target's mean is sought, and not one of its classes."""

    def choose(positive: str) -> None:
        same_kind = _MEAN not in (positive, shown)
        workspace.change(positive=positive or None, quality=settings.quality if same_kind else None)

    settings = workspace.settings
    shown = settings.positive or (classes[0] if classes else None)
    st.selectbox(
        options=[name for name in dict.fromkeys([*classes, shown]) if name is not None],
        index=0 if shown is not None else None,
        format_func=lambda name: name or "None: use its mean",
        placeholder="Choose a value" if classes else "Needs a target",
        **_named("positive", "" if classes else "Choose a target first."),
        **controlled("positive", shown, choose),
    )
    return shown == _MEAN


def _show_mode(workspace: Workspace, table: Table) -> None:
    target = workspace.settings.target
    if not table.features(target, "number", "date"):
        off, shown = "This table has no numeric column to cut.", "None to cut"
    elif target is None:
        off, shown = "The χ² modes need a target.", "Quantiles, without a target"
    else:
        st.selectbox(
            options=get_args(Mode),
            format_func=VALUES.__getitem__,
            **_named("mode"),
            **bound("mode"),
        )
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
        **bound("textbook"),
    )


def _show_questions(workspace: Workspace, numeric: bool) -> None:
    settings = workspace.settings
    st.segmented_control(
        options=get_args(Direction),
        format_func=VALUES.__getitem__,
        required=True,
        width="stretch",
        **_named("direction"),
        **bound("direction"),
    )
    measures = [each for each in get_args(Quality) if (each == "mean-shift") == numeric]
    st.selectbox(
        options=measures,
        format_func=VALUES.__getitem__,
        **_named("quality", "A mean has only this measure." if numeric else ""),
        **controlled(
            "quality",
            settings.quality if settings.quality in measures else measures[0],
            lambda quality: workspace.change(quality=quality),
        ),
    )
    st.number_input(
        value=None,
        step=1.0,
        format="%g",
        placeholder="Any",
        **_named("min_size"),
        **bound("min_size"),
    )
    st.number_input(
        value=None, step=1, placeholder="Any", **_named("max_conditions"), **bound("max_conditions")
    )
    st.number_input(step=1, **_named("top"), **bound("top"))
    st.toggle(**_named("diverse"), **bound("diverse"))
    st.toggle(**_named("negations"), **bound("negations"))
    st.selectbox(
        options=get_args(Order),
        format_func=VALUES.__getitem__,
        **_named("order", "" if settings.textbook else "Only the paper's steps have this choice."),
        **bound("order"),
    )


def _show_files(workspace: Workspace) -> None:
    st.download_button(
        "Export settings",
        workspace.settings.to_json(),
        "settings.json",
        help="All choices on all pages, for later or for the command line's `--settings`.",
        on_click="ignore",
        icon=":material/download:",
        width="stretch",
    )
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
