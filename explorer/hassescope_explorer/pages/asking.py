"""The sidebar's part that asks the question: its kind, its columns, and how rows are weighed."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import streamlit as st

from hassescope.base.progress import Progress
from hassescope.discovery import choosing
from hassescope.model.settings import Direction
from hassescope.model.table import Table
from hassescope.questions import OFFERS
from hassescope.questions.change.offer import OFFER as CHANGE
from hassescope.questions.offer import PLAIN, WEIGHING, Choice
from hassescope.questions.weights import count_column, weight_column
from hassescope.reading import Upload
from hassescope.reading.two_periods import PERIOD, two_periods
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.session.state import bound, controlled
from hassescope_explorer.session.text import name_controls
from hassescope_explorer.session.wording import HELP, LABELS
from hassescope_explorer.session.workspace import Workspace

_BY_WORDING = {offer.wording: offer for offer in OFFERS}
_GROUPS = {"Auto": None, "Large": False, "Sharp": True}


def show_question(workspace: Workspace, table: Table, *, only_target: bool = False) -> None:
    def ask(wording: str) -> None:
        workspace.ask(_BY_WORDING[wording], table)

    def choose(field: str, value: str | bool | None) -> None:
        workspace.change(**choosing.with_choice(table, workspace.settings, offer, field, value))

    offer, labels = workspace.offer, {each.field: each.label for each in WEIGHING}
    if not only_target:
        st.selectbox(
            "Question",
            _BY_WORDING,
            help=offer.help,
            **controlled("question", offer.wording, ask),
        )
    for choice in offer.choices[: 1 if only_target else None]:
        options, own = _options(workspace, table, choice), getattr(workspace.settings, choice.field)
        change = partial(choose, choice.field)
        if not options or (not own and options == [""]):  # A number may have no class to choose.
            continue
        labels[choice.field] = choice.label
        if isinstance(own, bool):
            st.toggle(choice.label, help=choice.help, **controlled(choice.field, own, change))
        elif choice.is_optional:
            none = choice._replace(names={"": "None"} | choice.names)
            _show_choice(none, ["", *options], own or "", change)
        else:
            _show_choice(choice, options, options[0] if own is None else own, change)
    if offer is CHANGE and not only_target:
        _offer_second_file(workspace)
    name_controls(labels)


def _offer_second_file(workspace: Workspace) -> None:
    def take(file: Upload) -> None:
        both = two_periods(workspace.raw(), file)
        workspace.load(both, workspace.settings.replace(period=PERIOD, before=None, after=None))

    if workspace.settings.period != PERIOD:
        purpose = "The table that is open is then the earlier period. It stays in the list."
        uploader("later", "Or the later period as a file", purpose, take)


def show_aim(workspace: Workspace) -> None:
    """Which way, and what kind of group. Short words share a line."""
    offer, settings = workspace.offer, workspace.settings
    if offer.directions is None:
        return
    words = dict(zip(get_args(Direction), offer.directions, strict=True))
    is_short = offer.directions == PLAIN.directions
    line = st.container(horizontal=is_short, gap="xsmall", wrap=not is_short)
    line.selectbox(
        LABELS["direction"],
        words,
        format_func=words.__getitem__,
        help=HELP["direction"],
        **bound("direction"),
    )
    is_measured = offer is PLAIN and settings.quality is not None
    shown = next(name for name, value in _GROUPS.items() if value is settings.sharp)
    line.selectbox(
        LABELS["sharp"],
        _GROUPS,
        help="The quality measure under More options decides this."
        if is_measured
        else HELP["sharp"],
        disabled=is_measured,
        **controlled("sharp", shown, lambda name: workspace.change(sharp=_GROUPS[name])),
    )


def show_weighing(workspace: Workspace, table: Table) -> None:
    settings = workspace.settings
    count = workspace.stage(
        "count", (table, settings.up_to("target")), lambda _: count_column(table, settings)[0]
    )
    for choice, shown in zip(WEIGHING, (count, weight_column(table, settings)[0]), strict=True):

        def choose(column: str, field: str = choice.field) -> None:
            is_as_before = not column and field == "weight" and not table.declared_weight
            workspace.change(**{field: None if is_as_before else column})

        if columns := _options(workspace, table, choice)[1:]:
            _show_choice(choice._replace(names={"": "None"}), ["", *columns], shown or "", choose)


def _options(workspace: Workspace, table: Table, choice: Choice) -> list[str | None]:
    settings = workspace.settings.up_to("target")

    def find(_progress: Progress) -> list[str | None]:
        return choice.options(table, settings)

    return workspace.stage(f"options of {choice.field}", (table, settings, choice), find)


def _show_choice(
    choice: Choice, options: list[str | None], shown: str | None, choose: Callable[[str], None]
) -> None:
    offered = [each for each in dict.fromkeys([*options, shown]) if each is not None]
    st.selectbox(
        choice.label,
        offered,
        index=None if shown is None else 0,
        format_func=lambda each: choice.names.get(each, each),
        accept_new_options=choice.can_be_typed,
        placeholder="Choose one" if offered else "No column fits",
        help=choice.help,
        **controlled(choice.field, shown, choose),
    )
