"""The rows of a question dealt out anew. With counts, it is the table written out that is dealt."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Ints
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.model.table import Table
from hassescope.model.target import row_arrays
from hassescope.questions.change.question import Change
from hassescope.questions.question import Question

Asked = tuple[Table, Question]

_ABOUT = 0.25
"""How far the sizes of two units that swap their answers may differ, as a logarithm."""


def shuffled(table: Table, question: Question, random: np.random.Generator) -> Asked:
    """Each row's answer goes to another row whole: with its arm, event, prediction and weight."""
    counts = question.target.counts
    if isinstance(question, Change) and question.has_cells:
        raise InputError(
            "A table of sums cannot be shuffled: one cell may be the whole cause, and it would "
            "stand out wherever it was put. Each rule was tested against the cells' own noise."
        )
    if question.target.units is not None:
        return _shuffled_by_unit(table, question, random)
    if counts is None:
        return table, question.take(random.permutation(len(table)))
    _, firsts, places = np.unique(_answers(question), return_index=True, return_inverse=True)
    total, cells = int(counts.sum()), len(table) * len(firsts)
    limits.check(min(total, cells), limits.ROWS, "rows of a shuffled table of counts")
    if total <= cells:
        rows = np.repeat(np.arange(len(table)), counts)
        pairs, copies = np.unique(
            rows * len(firsts) + random.permutation(places[rows]), return_counts=True
        )
    else:
        left, dealt = counts.copy(), []
        for size in np.bincount(places, counts):
            dealt.append(_drawn(left, int(size), random))
            left -= dealt[-1]
        crossed = np.transpose(dealt).ravel()
        pairs, copies = np.flatnonzero(crossed), crossed[crossed > 0]
    return table.take(pairs // len(firsts)), _counted(
        question.take(firsts[pairs % len(firsts)]), copies
    )


def halves(
    table: Table, question: Question, random: np.random.Generator, progress: Progress = silent
) -> tuple[Asked, Asked]:
    """Two halves that are alike in their answers. Each has models of its own rows alone."""
    target = question.target
    counts = target.row_counts
    if isinstance(question, Change) and question.has_cells:
        held = counts * question.steps_to_hold_out()
    elif target.units is not None:
        # The later days of a change are all of one period.
        is_time = bool(question.units[0].days) and not question.settings.period
        held = counts * _held_units(target.units[:, 0], counts, is_time, random)
    elif target.counts is None:
        keys = (random.random(len(table)), target.values, *row_arrays(question).values())
        held = _one_of_each_pair(np.lexsort(keys), random)
    else:
        held = _drawn(counts, int(counts.sum()) // 2, random)

    def half(copies: Ints) -> Asked:
        rows, part = table.take(copies > 0), question.take(copies > 0)
        part = part if target.counts is None else _counted(part, copies[copies > 0])
        return rows, part.fitted(rows, progress)

    return half(counts - held), half(held)


def _one_of_each_pair(order: Ints, random: np.random.Generator) -> Ints:
    """Marks one item, by lot, of each two that are neighbours in this order."""
    pairs, marks = np.arange(len(order) // 2), np.zeros(len(order), np.int64)
    marks[order[2 * pairs + random.integers(2, size=len(pairs))]] = 1
    return marks


def _held_units(units: Ints, counts: Ints, is_time: bool, random: np.random.Generator) -> Ints:
    """Marks the rows of half of the units: of spells the later ones, as a forecast meets them."""
    units = np.unique(units, return_inverse=True)[1]
    sizes = np.bincount(units, counts)
    if len(sizes) < 2:
        raise InputError("All rows are of one unit.")
    if is_time:
        return np.asarray(units > np.abs(sizes.cumsum()[:-1] - sizes.sum() / 2).argmin(), np.int64)
    return _one_of_each_pair(np.lexsort((random.random(len(sizes)), -sizes)), random)[units]


def _shuffled_by_unit(table: Table, question: Question, random: np.random.Generator) -> Asked:
    """Each unit gets the answers of another of about its size, so rows stay as alike as they are.

    Where the other has fewer rows, some of its answers are used twice.
    """
    if (counts := question.target.counts) is not None:
        limits.check(int(counts.sum()), limits.ROWS, "rows of a shuffled table of counts")
        rows = np.repeat(np.arange(len(table)), counts)
        table, question = table.take(rows), _counted(question.take(rows), None)
    ways = question.target.units
    assert ways is not None
    units = np.unique(ways[:, 0], return_inverse=True)[1]
    sizes = np.bincount(units)

    def by_lot() -> tuple[Ints, Ints]:
        """The rows by unit, with those of any finer unit together; and the units by size."""
        finer = (random.random(each.max() + 1)[each] for each in ways.T[1:])
        rows = np.lexsort((random.random(len(units)), *finer, units))
        return rows, np.argsort(sizes * random.lognormal(0, _ABOUT, len(sizes)))

    (takers, taking), (givers, giving) = by_lot(), by_lot()
    donors, starts = np.empty_like(sizes), sizes.cumsum() - sizes
    donors[taking] = giving
    own = units[takers]
    sources = np.empty_like(units)
    places = (np.arange(len(units)) - starts[own]) % sizes[donors[own]]
    sources[takers] = givers[starts[donors[own]] + places]
    dealt = question.take(sources)
    return table, replace(dealt, target=replace(dealt.target, units=ways))


def _answers(question: Question) -> Ints:
    """One number for all rows that the question cannot tell apart."""
    arrays = row_arrays(replace(question.target, counts=None)) | question.fits
    frame = pd.DataFrame(dict(enumerate([*arrays.values(), *row_arrays(question).values()])))
    return np.asarray(frame.groupby(list(frame)).ngroup(), np.int64)


def _counted(question: Question, counts: Ints | None) -> Question:
    return replace(question, target=replace(question.target, counts=counts))


def _drawn(counts: Ints, size: int, random: np.random.Generator) -> Ints:
    """So many of the rows written out. numpy's own hypergeometric draws stop at 10⁹.

    A coin for each row draws nearly the right number, and the few that are left go by lot.
    """
    drawn = random.binomial(counts, size / counts.sum())
    missing = size - int(drawn.sum())
    pool = counts - drawn if missing > 0 else drawn
    picks = random.choice(int(pool.sum()), abs(missing), replace=False)
    picked = np.bincount(pool.cumsum().searchsorted(picks, "right"), minlength=len(counts))
    return np.asarray(drawn + np.sign(missing) * picked)
