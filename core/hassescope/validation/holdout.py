"""Search half of the rows, and try the rules on the other half."""

import math
from dataclasses import replace

import msgspec
import numpy as np

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discovery.problem import cut_and_scale
from hassescope.discovery.result import Discovery, Split
from hassescope.discovery.solving import solve
from hassescope.discovery.trials import Trial
from hassescope.model.settings import Settings
from hassescope.questions import halves
from hassescope.validation.checking import check_rules

_OWN_CUT = "One of its cuts was set by hand, with the held-out rows in view."


def hold_out(discovery: Discovery, progress: Progress = silent, *, seed: int = 0) -> Trial:
    """The trial alone. Its rules are those of the searched half, and may differ from the list."""
    if discovery.held_out and discovery.held_out.is_outside:
        return discovery.held_out
    trial = search_half(discovery, progress, seed=seed).held_out
    assert trial
    return trial


def search_half(discovery: Discovery, progress: Progress, *, seed: int) -> Discovery:
    """What cuts and search find in one half, with the trial of its list on the other."""
    if discovery.is_half:
        raise InputError("Half of these rows are held out already. Test the whole result instead.")
    problem, settings = discovery.problem, halved(discovery.settings)
    try:
        (searched, question), (held, held_question) = halves(
            problem.table, problem.question, np.random.default_rng(seed), progress
        )
    except InputError as error:
        raise InputError(f"Too few rows to hold out half of them. In a half: {error}") from None
    if not (question.scored.varies and held_question.scored.varies):
        raise InputError(f"Too few rows differ in {problem.target.column!r} to hold out half.")
    rows = held_question.target.size()
    notice = (
        f"Hold-out test: {question.target.size():,} rows were searched, and the rules were tried "
        f"on the other {rows:,}."
    )
    searched = replace(searched, notices=(*searched.notices, notice))
    split = Split(seed, discovery.settings.min_size)
    half = solve(
        cut_and_scale(searched, question, settings, progress),
        settings,
        progress,
        provenance=msgspec.structs.replace(discovery.provenance, split=split, is_outdated=False),
    )
    checks = check_rules(
        half, held, held_question, lambda rule: _OWN_CUT if half.rests_on_own_cut(rule) else None
    )
    return half.with_test(Trial(rows=rows, checks=checks, seed=seed))


def halved(settings: Settings) -> Settings:
    """A minimum size that is a count is meant for the whole table."""
    count = settings.min_size or 0
    return settings.replace(min_size=math.ceil(count / 2)) if count >= 1 else settings
