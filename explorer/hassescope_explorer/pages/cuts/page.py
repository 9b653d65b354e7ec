"""See the cuts, follow how they were made, edit them, and compare the modes."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.classification.navigation import check_classes
from hassescope.discretization import Study
from hassescope.discretization.cuts import Origin
from hassescope.discretization.cutting import SUBGROUP_CAP
from hassescope.model.context import Context
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.offer import PLAIN
from hassescope.reading import write_cxt
from hassescope.reading.formats.context_text import cross_csv_bytes
from hassescope.sharing.downloads import csv_bytes, discretized_table
from hassescope_explorer.components.controls import Download, show_downloads, show_switch
from hassescope_explorer.components.undo import Move, show_undo
from hassescope_explorer.pages.cuts.choices import Choices
from hassescope_explorer.pages.cuts.classify import show_classify
from hassescope_explorer.pages.cuts.columns import show_columns
from hassescope_explorer.pages.cuts.compare import show_compare
from hassescope_explorer.pages.cuts.steps import show_steps
from hassescope_explorer.session import state
from hassescope_explorer.session.history import History
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.wording import HELP
from hassescope_explorer.session.workspace import Workspace

LEVELS = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0)
VIEWS = ("Columns", "Steps", "Classify", "Compare")
WHICH = {True: "For the search", False: "On all classes"}
QUANTILES = {None: "For its later rules", True: "Always", False: "Never"}
_BY_LABEL = {label: value for value, label in QUANTILES.items()}
_LATER = "These cuts are for the first rules. Later ones get finer cuts in the open columns."
ORIGINS: dict[Origin, str] = {
    "chi2": "by χ²",
    "alone": "best as a rule alone",
    "quantile": "at quantiles",
    "own": "of your own",
}


def show() -> None:
    workspace = state.current()
    table = workspace.table()
    choices = workspace.page_state(Choices, workspace.raw())
    settings = workspace.settings
    has_numbers = bool(table.features(settings.target, "number", "date"))
    # Other questions cut by scores of their own, which are no classes to put a row into.
    has_choice = has_numbers and settings.target is not None
    has_choice &= choices.view != "Classify" or workspace.offer is PLAIN
    with st.container(horizontal=True, vertical_alignment="center"):
        purpose = (
            "See and edit the cuts, follow their making, classify a row, or compare the modes."
        )
        show_switch("View", {view: view for view in VIEWS}, purpose, **choices.bound("view"))
        st.space("stretch")
        if has_choice and choices.view != "Compare":
            purpose = "A few cuts that serve the question, or the paper's on all classes."
            show_switch("Which cuts", WHICH, purpose, **choices.bound("for_search"))
        if has_numbers:
            _show_options(workspace)
    if choices.view in ("Classify", "Compare") and not _has_classes(settings):
        return
    if choices.view == "Compare":
        show_compare(workspace, table)
        return
    if not has_numbers and choices.view != "Classify":
        st.info("This table has no number or date column to cut. Glass, under Data, has nine.")
        return
    for_search = choices.for_search and has_choice
    study = _study(workspace, table, for_search)
    if choices.view == "Classify":
        show_classify(workspace, study, choices)
        return
    if not study.cuts.by_column:
        st.info("The question itself takes every number or date column, so none is left to cut.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        searched = workspace.problem().question if for_search else None
        st.container(width="stretch").caption(_summary(study, searched))
        if choices.view == "Columns":
            _show_undo(workspace, table)
        _show_downloads(study, partial(_context, study, for_search))
    (show_steps if choices.view == "Steps" else show_columns)(workspace, study, choices)
    has_later = for_search and settings.tests_evidence and settings.add_quantiles is not False
    show_notices([*study.cuts.notices, *[_LATER] * has_later])


def _has_classes(settings: Settings) -> bool:
    """Says why, if there are none."""
    try:
        if settings.target is None:
            raise InputError("Choose a target in the sidebar: its values are the classes.")
        check_classes(settings)
    except InputError as reason:
        st.info(literal(reason))
        return False
    return True


def _study(workspace: Workspace, table: Table, for_search: bool) -> Study:
    settings = workspace.settings.up_to("context")
    if for_search:
        problem = workspace.problem()
        make = partial(Study.of_search, problem.table, problem.question, problem.cuts, settings)
        return workspace.stage("search-study", (problem,), lambda _: make())
    if settings.target is None:
        settings = settings.replace(mode="quantile")
    return workspace.stage("study", (table, settings), partial(Study.of_classes, table, settings))


def _summary(study: Study, searched: Question | None) -> str:
    cuts, names = study.cuts, study.classes.names
    if cuts.mode == "quantile":
        what = "**Bins of equal size**, made without a look at the classes"
    elif searched is None:
        classes = f"all {len(names):,} classes of {literal(study.settings.target)}"
        what = f"**The paper's cuts**, which tell {classes} apart"
    elif searched.scored is not searched.target:
        figure = literal(f"{searched.figure_name} of {searched.subject}")
        what = f"**The cuts that the search uses**, by each row's score for the {figure}"
    else:
        aim = f"set {literal(names[1])} apart" if len(names) == 2 else "part low from high targets"
        what = f"**The cuts that the search uses**, which {aim}"
    counts = [f"{n:,} {text}" for origin, text in ORIGINS.items() if (n := cuts.count(origin))]
    return f"{what}: {', '.join(counts) or 'none'}."


def _show_undo(workspace: Workspace, table: Table) -> None:
    """Each drawing notes the user's own cuts, by whichever control they were changed."""

    def take(move: Move) -> None:
        move()
        workspace.change(**history.now)

    own = {"own_cuts": workspace.settings.own_cuts, "locked": workspace.settings.locked}
    history = workspace.cached("cuts-history", (table,), lambda: History(own))
    if history.now != own:
        history.change(own)
    show_undo(history, "change of your cuts", "cuts", take)


def _show_options(workspace: Workspace) -> None:
    settings = workspace.settings
    off = (
        "The quantile mode uses no χ²."
        if settings.mode == "quantile" or not settings.target
        else ""
    )
    with st.popover("Options", icon=":material/tune:", help="When to stop cutting."):
        st.select_slider(
            "Stopping level α",
            sorted({*LEVELS, settings.alpha}),
            format_func=lambda alpha: "pure cells" if alpha == 1 else f"{alpha:g}",
            help=off or "A higher level makes more cuts. It is no error rate: noise passes too.",
            disabled=bool(off),
            **state.bound("alpha"),
        )
        st.number_input(
            "Most cuts per column",
            min_value=1,
            value=None,
            placeholder=f"{SUBGROUP_CAP} by χ² for the search",
            help="Cuts of all kinds count. Unless it is set, the paper's cuts have no limit.",
            **state.bound("max_cuts"),
        )
        st.number_input("Quantile bins", 2, help=HELP["quantiles"], **state.bound("quantiles"))
        st.selectbox(
            "Add quantiles for the search",
            list(QUANTILES.values()),
            help=off or HELP["add_quantiles"],
            disabled=bool(off),
            **state.controlled(
                "add_quantiles",
                QUANTILES[settings.add_quantiles],
                lambda label: workspace.change(add_quantiles=_BY_LABEL[label]),
            ),
        )
        has_own = bool(settings.own_cuts or settings.locked)
        st.button(
            "Forget my own cuts",
            on_click=lambda: workspace.change(own_cuts={}, locked=()),
            help="Unlock every column and cut it afresh." if has_own else "You have made none.",
            disabled=not has_own,
        )


def _context(study: Study, for_search: bool) -> Context:
    return scale(study.whole.table, study.cuts, study.settings, "ranges" if for_search else "bins")


def _show_downloads(study: Study, context: Callable[[], Context]) -> None:
    cuts = study.cuts
    own = study.settings.replace(own_cuts=cuts.printed(), locked=list(cuts))
    files = {
        "Discretized table": Download(
            "bins.csv",
            lambda: csv_bytes(discretized_table(study)),
            "The table as CSV, with each number replaced by its bin.",
        ),
        "Context (.cxt)": Download(
            "context.cxt",
            lambda: write_cxt(context()),
            "The cross table in Burmeister's format, for other FCA tools.",
        ),
        "Context (.csv)": Download(
            "context.csv",
            lambda: cross_csv_bytes(context()),
            "The cross table, with an X where a row has an attribute.",
        ),
        "Cuts": Download(
            "cuts.json", own.to_json, "A settings file that makes exactly these cuts."
        ),
    }
    with st.popover("Download", icon=":material/download:", help="Save what these cuts give."):
        show_downloads(files, "cuts-save", width="stretch")
