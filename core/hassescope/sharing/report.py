"""A discovery as HTML: one page that needs no script and no other file, or a notebook's cell."""

import math
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple, Self

import jinja2
import numpy as np
import pandas as pd

from hassescope import drawing
from hassescope.base.bits import Floats, Ints
from hassescope.base.formatting import counted, format_number, percent, round_numbers
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.inspection import read_rule
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import SIGNIFICANCE, chance, p_phrase
from hassescope.drawing.classes import draw_classes
from hassescope.model.conditions import describe, format_value, phrases, select
from hassescope.questions.pictures import Forest, Picture
from hassescope.search import most_conditions
from hassescope.sharing import code, entries
from hassescope.sharing.analysis import Positions

_MOST_PICTURES = 4
_CALENDAR = ((1100, "YS", "%Y"), (95, "MS", "%Y-%m"), (3, "D", "%Y-%m-%d"), (0, "h", "%m-%d %H:%M"))
"""From a span of so many days on, the unit of the ticks and their form."""


class Ruler(NamedTuple):
    """Turns a value into a place between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float
    has_dates: bool = False
    """Whether the values count days from 1970."""

    @classmethod
    def spanning(
        cls, values: Iterable[float | None], start: float, end: float, has_dates: bool = False
    ) -> Self:
        finite = [float(each) for each in values if each is not None and math.isfinite(each)]
        return cls(min(finite, default=0), max(finite, default=1), start, end, has_dates)

    def __call__(self, value: float) -> float:
        share = (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2 or 1)
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        if self.has_dates:
            return self._calendar[0]
        is_drawable = 1e-300 < self.high - self.low < 1e300
        return round_numbers(self.low, self.high, 6) if is_drawable else [self.low]

    def label(self, tick: float) -> str:
        """A round number needs no zeros at its end."""
        if self.has_dates:
            return pd.Timestamp(round(tick * 86_400), unit="s").strftime(self._calendar[1])
        return re.sub(r"\.0+$|(\.\d*?)0+$", r"\1", format_number(tick, *self.ticks))

    @property
    def _calendar(self) -> tuple[list[float], str]:
        """Ticks at the starts of years, months, days or hours, and how to write them."""
        ends = [pd.Timestamp(round(day * 86_400), unit="s") for day in (self.low, self.high)]
        unit, form = next(each[1:] for each in _CALENDAR if self.high - self.low >= each[0])
        moments = pd.date_range(ends[0].normalize(), ends[1], freq=unit, unit="s")
        days = moments[moments >= ends[0]].to_numpy().astype(np.int64) / 86_400
        return days[:: len(days) // 6 + 1].tolist(), form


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
    return templates
