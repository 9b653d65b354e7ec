"""The lessons on implications: the canonical basis, and what follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.base.formatting import counted
from hassescope.drawing.labels import noun
from hassescope.lattice import (
    Implication,
    Implications,
    canonical_basis,
    concept_of,
    follows,
    poset,
)
from hassescope.lessons.implications import derivation, implication_marks, implication_reading
from hassescope_explorer.pages.learn.board import (
    halves,
    lattice_with,
    show_diagram,
    show_implication,
    show_lines,
    show_table,
    stoppable,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.listing import (
    Sides,
    choose_sides,
    show_csv,
    show_filter,
    show_list,
)
from hassescope_explorer.session import state


@dataclass
class _Basis(Sides):
    min_support: int = 0


@dataclass
class _Question(Sides):
    pass


def show_basis(lesson: Lesson) -> None:
    sheet, context = lesson.sheet, lesson.sheet.context
    choice = state.current().page_state(_Basis, sheet.attributes)
    left, right = halves()
    table, chosen = left.container(), None
    with left:
        heading = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        work = partial(canonical_basis, context, min_support=choice.min_support)
        basis = stoppable("learn-basis", (context, choice.min_support), work)
        with heading:
            found = "" if basis is None else f": {counted(len(basis), 'implication')}"
            st.markdown(
                f"**Canonical basis**{found}",
                help="A → B says that every object with A has B too. The canonical basis, of "
                "Duquenne and Guigues, is a shortest list from which all implications follow.",
                width="stretch",
            )
            _show_filter(lesson, choice)
        if basis is not None:
            inputs = (basis, choice.premise, choice.conclusion)
            listed = state.current().cached(
                "learn-listed",
                inputs,
                partial(basis.filter, premise=choice.premise, conclusion=choice.conclusion),
            )
            with heading:
                show_csv("implications", listed)
            chosen = _choose(lesson, listed, len(basis))
    premise = chosen.premise if chosen else next(iter(lesson.selection), None)
    with table:
        show_table(lesson, premise, 330, implied=list(chosen.conclusion) if chosen else ())
    with right:
        _show_in_diagram(lesson, *(chosen[:2] if chosen else ((), ())))


def _show_filter(lesson: Lesson, choice: _Basis) -> None:
    with st.popover("Filter", help="List only some of the implications."):
        show_filter(lesson.sheet, choice, "learn-basis")
        st.number_input(
            "Minimum support",
            0,
            help="The objects that must have the premise. A high one also saves much time.",
            **state.bound_to(choice, "min_support", "learn-basis-support"),
        )


def _choose(lesson: Lesson, listed: Implications, total: int) -> Implication | None:
    """An implication is chosen by picking its premise, or by selecting the concept it ends in."""
    context, intent = lesson.sheet.context, next(iter(lesson.selection), None)
    if not total:
        st.markdown("There are **no implications** to list.")
        return None
    picked = tuple(sorted(lesson.picked.get("attributes", ())))
    ending = (
        each
        for each in listed.filter(premise=picked)
        if tuple(sorted(each.premise + each.conclusion)) == intent
    )
    fitting = (each for each in ending if not picked or each.premise == picked)
    chosen = None if intent is None else next(fitting, None)

    def choose(implication: Implication) -> None:
        if implication.premise:
            lesson.pick({"attributes": list(implication.premise)})
        else:
            lesson.select([()])

    def support(implication: Implication) -> str:
        return counted(implication.support, noun(context))

    if len(listed) < total:
        st.caption(f"{len(listed):,} pass the filter.")
    height = 150 if lesson.sheet.is_small else 390
    show_list(listed, support, chosen, choose, height, "learn-implication")
    if chosen:
        show_lines(implication_reading(context, chosen))
    else:
        st.caption("A → B: every object with A has B too. Choose one to see why.")
    return chosen


def show_entailment(lesson: Lesson) -> None:
    sheet, context = lesson.sheet, lesson.sheet.context
    asked = state.current().page_state(_Question, sheet.attributes)
    premise, conclusion = context.numbers(asked.premise), context.numbers(asked.conclusion)
    left, right = halves()
    with left:
        labels = ("If an object has", "does it follow that it has")
        choose_sides(asked, sheet.attributes, labels, "learn-follows")
        if not conclusion:
            st.markdown(
                "An implication **follows** if the canonical basis leads from its premise to its "
                "conclusion. If it does not, the table has a counterexample. Choose both sides."
            )
        else:
            inputs = (context, premise, conclusion)
            if (
                answer := stoppable("learn-follows", inputs, partial(follows, *inputs))
            ) is not None:
                show_lines(derivation(context, premise, answer))
        show_implication(lesson, premise, conclusion, 340)
    with right:
        _show_in_diagram(lesson, premise, conclusion)


def _show_in_diagram(lesson: Lesson, premise: Sequence[int], conclusion: Sequence[int]) -> None:
    """Of a large table's lattice, only the concepts that the implication speaks of are drawn."""
    context = lesson.sheet.context
    words = implication_marks(context, premise, conclusion)
    selection = (concept_of(context, premise).intent,) if premise else lesson.selection
    shown = (*selection, *words)
    if lesson.sheet.is_small or not words:
        show_diagram(lesson, lattice_with(context, shown), words, selection=selection)
    else:
        part = state.current().cached(
            "learn-few", (context, shown), partial(poset, context, [(), *shown])
        )
        show_diagram(lesson, part, words, selection=selection, caption="those of this implication")
