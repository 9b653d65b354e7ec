"""The permutation test of the whole search.

The null is the best quality found when the target is shuffled (Westfall and Young's maximum
statistic), so one null serves every subgroup of the list.
"""

from contextlib import closing
from functools import partial

import numpy as np

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.base.parallel import run_all
from hassescope.base.progress import Progress, silent
from hassescope.discovery.problem import cut_and_scale, start_search
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import ENOUGH, Shuffles, reaches
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import Question, shuffled

REPEATS = 99
_FEWEST_REPEATS = 19


def shuffle(
    discovery: Discovery, progress: Progress = silent, *, repeats: int = REPEATS, seed: int = 0
) -> Shuffles:
    """Up to `repeats` shuffles; fewer once even the best subgroup could plainly be chance."""
    if repeats < _FEWEST_REPEATS:
        raise InputError(f"A p-value of 0.05 needs {_FEWEST_REPEATS} shuffles, not {repeats}.")
    repeats = max(repeats, (_FEWEST_REPEATS + 1) * discovery.provenance.classes - 1)
    limits.check(repeats, limits.REPEATS, "shuffles")
    settings = _quick(discovery.settings, len(discovery.problem.table))
    if discovery.findings.is_first_finer:
        settings = settings.replace(add_quantiles=True)
    job = partial(
        _best_quality, discovery.problem.table, discovery.problem.question, settings, seed
    )
    null: list[float] = []
    matches = 0
    with closing(run_all(job, range(repeats + 1), progress, "Shuffling the target")) as qualities:
        observed = next(qualities)
        for best in qualities:
            null.append(best)
            matches += reaches(best, observed)
            if matches == ENOUGH:
                break
    return Shuffles(seed=seed, repeats=repeats, observed=observed, null=tuple(null))


def _quick(settings: Settings, rows: int) -> Settings:
    """Noise is the hardest input for a search, since little can be pruned.

    The test is exact for any procedure that treats the real labels as it treats the shuffled
    ones, so it uses a short search. L bounds its work, of which longer tables need more.
    """
    return settings.replace(
        memory_limit=min(max(rows // 500, 25), 1_000),
        textbook=False,
        # Left open, these two would change with `textbook`.
        evidence=settings.evidence_level,
        group_categories=settings.groups_categories,
    )


def _best_quality(
    table: Table, question: Question, settings: Settings, seed: int, repeat: int, progress: Progress
) -> float:
    """Repeat 0 keeps the real labels."""
    if repeat:
        table, question = shuffled(table, question, np.random.default_rng([seed, repeat]))
    problem = cut_and_scale(table, question, settings, progress)
    return start_search(problem, settings, progress).best_quality()
