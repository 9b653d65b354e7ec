"""SD-SOFIA: the best subgroups among the stable concepts of a context."""

from hassescope.search.goal import least_rows, measure_for, most_conditions
from hassescope.search.listing import Search, sd_sofia, search
from hassescope.search.plan import ContextHistory
from hassescope.search.results import Findings, Moment, Pace, Subgroup, Watch
from hassescope.search.rules import shortest_rule
from hassescope.search.scoring import Scorer, quality
from hassescope.search.steps import Step, textbook_steps

__all__ = [
    "ContextHistory",
    "Findings",
    "Moment",
    "Pace",
    "Scorer",
    "Search",
    "Step",
    "Subgroup",
    "Watch",
    "least_rows",
    "measure_for",
    "most_conditions",
    "quality",
    "sd_sofia",
    "search",
    "shortest_rule",
    "textbook_steps",
]
