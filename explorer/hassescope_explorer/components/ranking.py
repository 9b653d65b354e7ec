"""The table of the best subgroups. Unlike `st.dataframe`, it wraps long rules."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2
import streamlit as st

from hassescope.discovery.evidence import SIGNIFICANCE, chance, format_p
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import phrases
from hassescope_explorer.components.browser import component
from hassescope_explorer.components.diagram import Selection, fluid


def show_ranking(
    discovery: Discovery,
    selection: Selection,
    on_select: Callable[[Selection], object],
    height: int,
) -> None:
    intents = [each.intent for each in discovery.subgroups]

    def clicked() -> None:
        if told := st.session_state["ranking"].get("select"):
            first = selection[:1] if told["second"] else ()
            on_select(tuple(dict.fromkeys((*first, intents[told["row"]]))))

    question = discovery.problem.question
    target = discovery.problem.target
    html = _template().render(
        subgroups=discovery.subgroups,
        validation=discovery.validation,
        target=target,
        question=question,
        level=question.figure_name,
    )
    selected = [intents.index(intent) for intent in selection if intent in intents]
    data = {"html": html, "selected": selected, "height": fluid(height)}
    component("ranking")(key="ranking", data=data, on_select_change=clicked)


@cache
def _template() -> jinja2.Template:
    text = Path(__file__).with_name("ranking.html.jinja").read_text(encoding="utf-8")
    words = {each.__name__: each for each in (phrases, chance, format_p)}
    return jinja2.Environment(autoescape=True).from_string(
        text, words | {"significance": SIGNIFICANCE}
    )
