"""A discovery as HTML: one page that needs no script and no other file, or a notebook's cell."""

from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import jinja2
import numpy as np

from hassescope import drawing
from hassescope.discovery.evidence import SIGNIFICANCE, Shuffles, Trial, chance, format_p
from hassescope.discovery.figures import Figures, measure, percent, round_numbers, sentence
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import format_value, phrases
from hassescope.sharing.analysis import Positions
from hassescope.sharing.code import python_code


class Ruler(NamedTuple):
    """Turns a value into a place between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low or 1)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        return round_numbers(self.low, self.high, 6)


def report(discovery: Discovery, positions: Positions | None = None) -> str:
    """The findings, their tests, the diagram and the settings, for a reader who was not there."""
    validation, table = discovery.validation, discovery.problem.table
    shuffles = validation if isinstance(validation, Shuffles) else None
    return _render(
        "report.html.jinja",
        discovery,
        diagram=drawing.to_svg(drawing.draw_subgroups(discovery, positions)),
        shuffles=shuffles,
        null=shuffles and np.histogram(shuffles.null, 24, (0, max(shuffles.null) or 1)),
        trial=validation if isinstance(validation, Trial) else None,
        code=python_code(discovery, table.name),
        version=version("hassescope"),
    )


def notebook_html(discovery: Discovery) -> str:
    return _render("notebook.html.jinja", discovery)


def _render(template: str, discovery: Discovery, **more: Any) -> str:
    problem = discovery.problem
    question = problem.question
    target = problem.target
    figures = [
        measure(question, problem.context.mask(each.generator)) for each in discovery.subgroups
    ]
    overall = question.overall or 0.0
    return (
        _templates()
        .get_template(template)
        .render(
            more,
            discovery=discovery,
            target=target,
            question=question,
            overall=overall,
            figures=figures,
            levels=_level_ruler(figures, overall) if target.is_numeric else Ruler(0, 1, 0, 100),
            level=question.format,
            interval=question.format_interval,
            level_name=question.figure_name,
        )
    )


def _level_ruler(figures: list[Figures], overall: float) -> Ruler:
    ends = [end for each in figures for end in each.interval or (each.level or 0.0,)]
    return Ruler(min([overall, *ends]), max([overall, *ends]), 6, 94)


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
        Ruler=Ruler, chance=chance, sentence=sentence, SIGNIFICANCE=SIGNIFICANCE
    )
    templates.filters.update(percent=percent, p=format_p, phrases=phrases, value=format_value)
    templates.filters.update(count="{:,}".format, short="{:,.4g}".format)
    return templates
