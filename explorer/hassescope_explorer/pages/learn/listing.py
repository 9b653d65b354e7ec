"""A long list of implications or rules, in pages, of which one can be chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import streamlit as st

from hassescope.lattice import Implication, Implications, Rule, Rules
from hassescope.lessons.implications import implication_text
from hassescope.lessons.sheet import Sheet
from hassescope.sharing.downloads import csv_bytes
from hassescope_explorer.pages.learn.board import choose_names
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

T = TypeVar("T", Implication, Rule)

PAGE = 50


@dataclass
class Sides:
    """Attributes for the two sides of an arrow."""

    premise: list[str] = field(default_factory=list)
    conclusion: list[str] = field(default_factory=list)


@dataclass
class _Page:
    number: int = 1


def choose_sides(sides: Sides, names: Sequence[str], labels: tuple[str, str], key: str) -> None:
    purposes = ("The premise, left of the arrow.", "The conclusion, right of the arrow.")
    for side, label, purpose in zip(("premise", "conclusion"), labels, purposes, strict=True):
        change = partial(setattr, sides, side)
        choose_names(label, names, getattr(sides, side), change, f"{key}-{side}", purpose)


def show_filter(sheet: Sheet, sides: Sides, key: str) -> None:
    choose_sides(sides, sheet.attributes, ("The premise has", "The conclusion has"), key)


def show_csv(name: str, items: Implications | Rules) -> None:
    st.download_button(
        "CSV",
        lambda: csv_bytes(items.to_frame()),
        f"{name}.csv",
        key=f"learn-{name}-csv",
        help="Download the whole list, as it is filtered and sorted.",
        on_click="ignore",
        icon=":material/download:",
    )


def show_list(
    items: Sequence[T],
    figures: Callable[[T], str],
    chosen: T | None,
    on_choose: Callable[[T], object],
    height: int,
    key: str,
) -> None:
    page = state.current().page_state(_Page, key, items)
    pages = -(-len(items) // PAGE)
    page.number = min(page.number, max(pages, 1))
    listed = list(items[(page.number - 1) * PAGE : page.number * PAGE])
    labels = [f"{literal(implication_text(each))} :gray[· {figures(each)}]" for each in listed]
    with st.container(height=height if len(listed) > height // 30 else "content", border=False):
        st.radio(
            "Choose one",
            range(len(listed)),
            index=None,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            help="Choose one to see it worked out.",
            **state.controlled(
                key,
                listed.index(chosen) if chosen in listed else None,
                lambda number: on_choose(listed[number]),
            ),
        )
    if pages > 1:
        st.pagination(pages, **state.bound_to(page, "number", f"{key}-page"))
