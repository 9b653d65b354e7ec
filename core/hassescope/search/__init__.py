"""SD-SOFIA: the best subgroups among the stable concepts of a context."""

from hassescope.search.goal import least_rows, measure_for
from hassescope.search.results import Findings, Moment, Pace, Subgroup, Watch
from hassescope.search.rounds import best_quality, sd_sofia, search
from hassescope.search.rules import shortest_rule
from hassescope.search.scoring import Scorer, quality
from hassescope.search.steps import Step, textbook_steps

__all__ = [
    "Findings",
    "Moment",
    "Pace",
    "Scorer",
    "Step",
    "Subgroup",
    "Watch",
    "best_quality",
    "least_rows",
    "measure_for",
    "quality",
    "sd_sofia",
    "search",
    "shortest_rule",
    "textbook_steps",
]
