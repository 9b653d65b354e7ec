"""The panel of the selected concept, or of two with their meet and join."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.base.bits import Ints
from hassescope.drawing.concept_summary import Link, headline, meet_and_join, summarize_concept
from hassescope.drawing.labels import noun
from hassescope.lattice import Intent, concept_of
from hassescope.model.context import Context
from hassescope.model.table import Table
from hassescope_explorer.components.diagram import Selection, select
from hassescope_explorer.components.rows import show_rows
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

_MOST_LINKS = 25
_LIST_HEIGHT = 150


def show_concept(
    context: Context,
    selection: Selection,
    key: str,
    on_select: Callable[[Selection], object] | None = None,
    rule: str | None = None,
    table: Table | None = None,
    counts: Ints | None = None,
) -> None:
    """The panel for the diagram with this key. Its neighbours can be clicked, to select them.

    With the `table` that the context was made of, it offers the concept's rows. `counts` says how
    many rows each object stands for.
    """

    def go(attributes: Intent) -> None:
        intent = concept_of(context, attributes).intent
        if on_select:
            on_select((intent,))
        else:
            select(key, intent)

    if not selection:
        st.caption("Click a concept to read it. Shift-click a second for their meet and join.")
        return
    with st.container(border=True, gap="xsmall", key=f"{key}-concept"):
        if len(selection) == 2:
            _show_pair(context, selection, key, go, counts)
        else:
            _show_one(context, selection[0], key, go, rule, counts)
            if table:
                show_rows(table, context.mask(selection[0]), f"{key}-rows")


def _show_one(
    context: Context,
    intent: Intent,
    key: str,
    go: Callable[[Intent], None],
    rule: str | None,
    counts: Ints | None,
) -> None:
    with st.spinner("Reading the concept…"):
        seen = state.current().cached(
            f"{key}-summary",
            (context, intent, counts is None),
            partial(summarize_concept, context, intent, counts),
        )
    st.markdown(
        f"**{literal(rule or seen.rule)}** &nbsp; :gray[{seen.figures}]",
        help=f"Δ is the fewest {noun(context)}s that one more attribute takes away. Stability is "
        f"the share of the subsets of its {noun(context)}s that have exactly this intent.",
    )
    with st.container(horizontal=True):
        for title, text in (
            (f"Intent: all that its {noun(context)}s share", seen.intent),
            (f"Extent: its {noun(context)}s", seen.extent),
        ):
            with _list(title, key, len(text) + 30 * text.count("\n") > 220):
                st.text(text)
        for side, links in (("Above", seen.above), ("Below", seen.below)):
            with _list(f"{side}: {len(links):,} directly", key, len(links) > 7):
                _show_links(links[:_MOST_LINKS], f"{key}-{side}", go)
                if len(links) > _MOST_LINKS:
                    st.caption(f"and {len(links) - _MOST_LINKS:,} smaller ones")


def _show_pair(
    context: Context, pair: Selection, key: str, go: Callable[[Intent], None], counts: Ints | None
) -> None:
    first, second = (literal(headline(context, intent)) for intent in pair)
    st.markdown(f"**{first}** &nbsp; :gray[with] &nbsp; **{second}**")
    titles = (f"Meet (M): the {noun(context)}s in both", "Join (J): the attributes of both")
    for column, title, link in zip(
        st.columns(2), titles, meet_and_join(context, pair[0], pair[1], counts), strict=True
    ):
        column.caption(title)
        with column.container(key=f"concept-list-{key}-{title[0]}"):
            _show_links([link], f"{key}-{title[0]}", go)


def _list(title: str, key: str, is_long: bool) -> DeltaGenerator:
    column = st.container(width=232, gap="xxsmall")
    column.caption(title)
    return column.container(
        height=_LIST_HEIGHT if is_long else "content",
        border=False,
        gap=None,
        key=f"concept-list-{key}-{title[:2]}",
    )


def _show_links(links: list[Link], key: str, go: Callable[[Intent], None]) -> None:
    for number, link in enumerate(links):
        label = f"{literal(link.words)} :gray[· {link.size:,}]"
        st.button(label, f"{key}-{number}", on_click=go, args=[link.attributes], type="tertiary")
