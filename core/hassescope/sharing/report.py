"""A discovery as HTML: one page that needs no script and no other file, or a notebook's cell."""

from functools import cache
from importlib.metadata import version
from typing import Any

import jinja2
import numpy as np

from hassescope import drawing
from hassescope.base.bits import Floats, Ints
from hassescope.base.formatting import counted, format_number, percent
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.inspection import read_rule
from hassescope.discovery.leaks import tells_of_leak
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import SIGNIFICANCE, chance, p_phrase
from hassescope.drawing.classes import draw_classes
from hassescope.model.conditions import describe, format_value, phrases, select
from hassescope.questions.pictures import Forest, Picture
from hassescope.search import most_conditions
from hassescope.sharing import code, entries
from hassescope.sharing.analysis import Positions
from hassescope.sharing.ruler import Ruler

_MOST_PICTURES = 4


def report(found: Discovery | Discoveries, positions: Positions | None = None) -> str:
    """The findings, all tests, the diagram and the settings, for a reader who was not there."""
    if isinstance(found, Discovery):
        diagram = drawing.to_svg(drawing.draw_subgroups(found, positions))
        return _page(found, found.problem.question.subject, [_part(found, diagram)], classes=None)
    parts, diagram = [*map(_part, found.values())], drawing.to_svg(draw_classes(found))
    subject = found.first.problem.target.column
    return _page(found.first, subject, parts, classes=found, diagram=diagram)


def _page(discovery: Discovery, subject: str, parts: list[str], **more: Any) -> str:
    page = _templates().get_template("page.html.jinja")
    return page.render(
        more, discovery=discovery, subject=subject, parts=parts, version=version("hassescope")
    )


def _part(discovery: Discovery, diagram: str | None = None) -> str:
    """Without a diagram, it is one class's part of a longer report."""
    discovery = discovery.without_cells()
    return _render(
        "report.html.jinja",
        discovery,
        diagram=diagram,
        pictures=_pictures(discovery),
        null=_null_bars(discovery),
        longest=most_conditions(discovery.settings),
        code=code,
    )


def notebook_html(discovery: Discovery) -> str:
    return _render("notebook.html.jinja", discovery.without_cells())


def _render(template: str, discovery: Discovery, **more: Any) -> str:
    page, question = _templates().get_template(template), discovery.problem.question
    edited = [read_rule(discovery, rule) for rule in discovery.edited_rules]
    return page.render(
        more, discovery=discovery, question=question, levels=_levels(discovery), edited=edited
    )


def _levels(discovery: Discovery) -> Ruler:
    """One scale, in percent of a cell's width, for the figures of all lists."""
    trials = filter(None, (discovery.held_out, discovery.second_file))
    figures = [(each.estimate, each.interval) for each in discovery.subgroups]
    figures += [(each.level, each.interval) for trial in trials for each in trial.checks]
    ends = [end for level, interval in figures for end in (level, *(interval or ()))]
    return Ruler.spanning([discovery.problem.question.overall, *ends], 4, 96)


def _null_bars(discovery: Discovery) -> tuple[Ints, Floats] | None:
    """Of the shuffles that gave a rule, on an axis that reaches the list's best."""
    if not (discovery.shuffles and (null := discovery.shuffles.with_a_rule)):
        return None
    return np.histogram(null, 40, (0, max([*null, *(s.quality for s in discovery.subgroups)])))


def _pictures(discovery: Discovery) -> dict[str, Picture]:
    """By their captions. A forest plot gets the list's interval, which allows for the search."""
    problem, found = discovery.problem, {}
    for number, each in enumerate(discovery.subgroups[:_MOST_PICTURES], 1):
        picture = problem.question.picture(problem.context.mask(each.generator))
        if isinstance(picture, Forest):
            picture = picture._replace(inside=picture.inside._replace(interval=each.interval))
        found[f"{number}. {each.rule}"] = picture
    for rule in discovery.edited_rules:
        found[f"Edited: {describe(rule)}"] = problem.question.picture(select(problem.table, rule))
    return {caption: picture for caption, picture in found.items() if picture}


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("hassescope.sharing", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        Ruler=Ruler, said=entries, chance=chance, SIGNIFICANCE=SIGNIFICANCE, zip=zip
    )
    templates.filters.update(percent=percent, p=p_phrase, phrases=phrases, value=format_value)
    templates.filters.update(number=format_number, counted=counted)
    templates.filters.update(kind=lambda picture: type(picture).__name__)
    templates.tests.update(leak=tells_of_leak)
    return templates
