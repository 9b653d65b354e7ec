"""The permutation test of the whole search.

The null is the best quality found when the target is shuffled (Westfall and Young's maximum
statistic), so one null serves every subgroup of the list.
"""

from contextlib import closing
from functools import partial

import numpy as np

from hassescope import limits
from hassescope.discovery import Discovery
from hassescope.errors import InputError
from hassescope.evidence import ENOUGH, Shuffles, reaches
from hassescope.parallel import run_all
from hassescope.problem import pose
from hassescope.progress import Progress
from hassescope.search import best_quality
from hassescope.settings import Settings
from hassescope.table import Table
from hassescope.target import Target

REPEATS = 99
_FEWEST_REPEATS = 19


def shuffle(discovery: Discovery, repeats: int, seed: int, progress: Progress) -> Shuffles:
    """Up to `repeats` shuffles; fewer once even the best subgroup could plainly be chance."""
    if repeats < _FEWEST_REPEATS:
        raise InputError(f"A p-value of 0.05 needs {_FEWEST_REPEATS} shuffles, not {repeats}.")
    limits.check(repeats, limits.REPEATS, "shuffles")
    settings = _quick(discovery.settings, len(discovery.problem.table))
    job = partial(_best_quality, discovery.problem.table, discovery.problem.target, settings, seed)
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
    return settings.replace(textbook=False, memory_limit=min(max(rows // 500, 25), 1_000))


def _best_quality(
    table: Table, target: Target, settings: Settings, seed: int, repeat: int, progress: Progress
) -> float:
    """Repeat 0 keeps the real labels."""
    if repeat:
        target = target.take(np.random.default_rng([seed, repeat]).permutation(len(table)))
    context = pose(table, target, settings, progress).context
    return best_quality(context, target.values, settings, progress)
