"""The choices that stay beside every page: the data, the target, and how to search."""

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
from hassescope_explorer.session.state import bound, controlled
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.wording import HELP, LABELS, VALUES
from hassescope_explorer.session.workspace import Workspace

LIMITS = (*(digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)), 1_000_000)

_MEAN = ""
"""Stands for "no class" among the classes of a numeric target."""
_MOST_CLASSES = 200
_MOST_NUMBERS_AS_CLASSES = 30


def show(workspace: Workspace, *, with_run: bool) -> None:
    """`with_run` adds the progress of a running search, for pages that do not show it."""
    source = workspace.source
    with st.sidebar:
        choices = st.container(gap="xsmall", key="choices")
        if with_run and workspace.run and workspace.run.job.running:
            show_progress(workspace.run.job, "stop-run", workspace.run.stop)
        warmup.show_status()
    with choices:
        _show_data(workspace)
    table = workspace.table()
    if workspace.source is not source:
        st.rerun()  # The new data were refused, and the old ones are back.
    with choices:
        _show_sheets(workspace)
        _show_target(workspace, table)
    classes = _classes(workspace, table)
    with choices:
        numeric = _show_class(workspace, classes)
        _show_mode(workspace, table)
        _show_memory(workspace)
        with st.expander("More options", icon=":material/tune:"):
            _show_questions(workspace, numeric)
            _show_settings_file(workspace)


def _named(setting: str, off: str = "") -> dict[str, Any]:
    """A setting's label and help. `off` is the reason, if any, why it cannot be changed."""
    return {"label": LABELS[setting], "help": off or HELP[setting], "disabled": bool(off)}


def _show_data(workspace: Workspace) -> None:
    def choose(name: str) -> None:
        if name in titles:
            workspace.load(titles[name].path, titles[name].settings)

    titles = {sample.title: sample for sample in SAMPLES.values()}
    own = getattr(workspace.source, "name", "Your table")
    sample = workspace.sample
    st.selectbox(
        "Data",
        [*titles] if sample else [own, *titles],
        help=literal(f"{sample.description} ({sample.credit})")
        if sample
        else "Yours, or a sample.",
        **controlled("data", sample.title if sample else own, choose),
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
        workspace.load(workspace.source, Settings(sheet=sheet))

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


def _show_settings_file(workspace: Workspace) -> None:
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
