"""The list of subgroups: each rule with its conditions, its figure and what it adds."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2

from hassescope.base.formatting import counted, format_number, percent
from hassescope.base.progress import Progress
from hassescope.discovery.accounts import story
from hassescope.discovery.alternatives import closeness
from hassescope.discovery.contributions import Contribution, contributions
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.matching import findings_of
from hassescope.discovery.result import Discovery
from hassescope.discovery.standing import against_chance
from hassescope.discovery.trials import p_phrase
from hassescope.model.conditions import phrases
from hassescope.sharing.entries import UNEARNED
from hassescope.sharing.ruler import Ruler
from hassescope_explorer.components.browser import component, heard
from hassescope_explorer.components.diagram import Selection, fluid
from hassescope_explorer.session import state
from hassescope_explorer.session.text import capitalized

_MOST_OF_A_CLASS = 3
"""Beside the other classes. Its own run has all."""
_MOST_EXPLAINED = 30
"""Further down a long list, what each condition contributes is left to Inspect."""


def show_ranking(
    discovery: Discovery,
    selection: Selection,
    on_select: Callable[[Selection], object],
    height: int,
) -> None:
    intents = [each.intent for each in discovery.subgroups]

    def clicked(told: dict[str, int]) -> None:
        first = selection[:1] if told["second"] else ()
        on_select(tuple(dict.fromkeys((*first, intents[told["row"]]))))

    def explain(progress: Progress) -> list[list[Contribution]]:
        progress("Weighing the conditions", None)
        return [
            contributions(discovery.problem, rule) if len(rule) > 1 else []
            for rule in (
                discovery.problem.own(s.conditions) for s in discovery.subgroups[:_MOST_EXPLAINED]
            )
        ]

    parts = state.current().stage("contributions", (discovery.problem, intents), explain)
    selected = [intents.index(intent) for intent in selection if intent in intents]
    html = _html(discovery, parts, discovery.ending)
    data = {"html": html, "selected": selected, "height": fluid(height)}
    component("ranking")(data=data, **heard("ranking", select=clicked))


def show_class_ranking(
    results: Discoveries,
    picked: tuple[str, int] | None,
    on_pick: Callable[[tuple[str, int]], object],
    height: int,
) -> None:
    """The findings of every class. Each is known by its class and its rank."""
    rows = [
        (name, n + 1)
        for name in results
        for n in range(len(findings_of(results[name])[:_MOST_OF_A_CLASS]))
    ]
    html = _template("classes").render(results=results, most=_MOST_OF_A_CLASS)
    selected = [rows.index(picked)] if picked in rows else []
    data = {"html": html, "selected": selected, "height": fluid(height)}
    listening = heard("class-ranking", select=lambda told: on_pick(rows[told["row"]]))
    component("ranking")(data=data, **listening)


def show_rules_so_far(discovery: Discovery) -> None:
    """The list of a search that goes on."""
    data = {"html": _html(discovery, [], "Looking for the next rule…"), "selected": []}
    component("ranking")(key="rules-so-far", data=data, on_select_change=lambda: None)


def _html(discovery: Discovery, parts: list[list[Contribution]], ending: str) -> str:
    figures = (
        figure
        for each in discovery.subgroups
        for figure in (each.estimate, each.rest, *(each.interval or ()))
    )
    trial = discovery.held_out if discovery.is_half else None
    return _template("ranking").render(
        discovery=discovery,
        contributions=parts,
        held_out={check.number: check for check in trial.checks} if trial else {},
        ending=ending,
        place=Ruler.spanning(figures, 3, 97),
        unearned=capitalized(UNEARNED),
    )


@cache
def _template(name: str) -> jinja2.Template:
    text = Path(__file__).with_name(f"{name}.html.jinja").read_text(encoding="utf-8")
    used = (against_chance, capitalized, counted, format_number, p_phrase, percent)
    words = {each.__name__: each for each in (*used, closeness, findings_of, phrases, story)}
    return jinja2.Environment(autoescape=True).from_string(text, words)
