"""The rows of a question dealt out anew. With counts, it is the table written out that is dealt."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Ints
from hassescope.base.progress import Progress, silent
from hassescope.model.table import Table
from hassescope.model.target import row_arrays
from hassescope.questions.question import Question

Asked = tuple[Table, Question]


def shuffled(table: Table, question: Question, random: np.random.Generator) -> Asked:
    """Each row's answer goes to another row whole: with its arm, event, prediction and weight."""
    counts = question.target.counts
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
    counts = question.target.counts
    if counts is None:
        # One row, by lot, of each two that are neighbours.
        order = np.lexsort(
            (random.random(len(table)), question.target.values, *row_arrays(question).values())
        )
        pairs = np.arange(len(order) // 2)
        held = np.zeros(len(order), np.int64)
        held[order[2 * pairs + random.integers(2, size=len(pairs))]] = 1
        parts = 1 - held, held
    else:
        held = _drawn(counts, int(counts.sum()) // 2, random)
        parts = counts - held, held

    def half(copies: Ints) -> Asked:
        rows, part = table.take(copies > 0), question.take(copies > 0)
        part = part if counts is None else _counted(part, copies[copies > 0])
        return rows, part.fitted(rows, progress)

    return half(parts[0]), half(parts[1])


def _answers(question: Question) -> Ints:
    """One number for all rows that the question cannot tell apart."""
    arrays = row_arrays(replace(question.target, counts=None)) | question.fits
    frame = pd.DataFrame(dict(enumerate([*arrays.values(), *row_arrays(question).values()])))
    return np.asarray(frame.groupby(list(frame)).ngroup(), np.int64)


def _counted(question: Question, counts: Ints) -> Question:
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
