"""The rows that a report puts around each group: its heading, and its subtotal."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.reading.layout.footers import amounts
from hassescope.reading.types.cells import Cells, matches

_FIRST_ROWS = 2_000
_COLUMNS = 30
_LABEL_COLUMNS = 10
_WORDS = (
    r"(sub|sous)?[- ]?tota(ls?|le|al)|(zwischen|teil)?summe|(teil)?ergebnis|gesamt|sum|result|razem"
    r"|celkem|toplam|итого?|всего|average|avg"
)
_LABEL = rf"(?i)\*+|\(?all\)?|({_WORDS})([\s:(].*)?|.+\s({_WORDS})\W*|.*[小合][计計]"
_BARE = r"(?i)\*+|(sub-?)?totals?:?|(zwischen)?summe|[小合][计計]"
_BALANCE = (
    r"(?i)(opening|closing|beginning|ending|starting) balance( (as|at|on) .*)?"
    r"|balance (brought|carried) forward|(anfangs|end)(saldo|bestand)"
)
_AMOUNT = r"\PL*\d\PL*"


def group_rows(body: pd.DataFrame) -> tuple[list[int], list[int]]:
    """The headings and the subtotals. A long table is gone through only if its start has any."""
    if body.shape[1] < 2:
        return [], []
    found = _find(body.iloc[:_FIRST_ROWS, :_COLUMNS])
    if len(body) > _FIRST_ROWS and any(each.any() for each in found):
        found = _find(body.iloc[:, :_COLUMNS])
    headings, sums = (list(body.index[np.flatnonzero(rows)]) for rows in found)
    return headings, sums


def _find(body: pd.DataFrame) -> tuple[Bools, Bools]:
    columns = [Cells.of(cells) for _, cells in body.items()]
    blank = np.array([cells.are(())[cells.codes] for cells in columns]).T
    leading = columns[:_LABEL_COLUMNS]
    labelled = np.any([matches(cells.texts, _LABEL)[cells.codes] for cells in leading], axis=0)
    alone = (~blank).sum(axis=1) == 1
    if alone.any():
        alone &= ~np.any([matches(cells.texts, _AMOUNT)[cells.codes] for cells in columns], axis=0)
    # A heading has a column to itself, or shares it only with the labels of subtotals.
    spare = blank[~alone & ~labelled].all(axis=0)
    is_wide = (~spare).sum() > 1
    headings = alone & (~blank & spare).any(axis=1) & is_wide
    sums = np.zeros(len(body), np.bool_)
    if labelled.any() and len(plain := blank[~labelled & ~(alone & is_wide)]):
        # A label that recurs, as "Lab result" may, needs the sums to bear it out.
        names_a_sum = [
            (matches(c.texts, _BARE) | (matches(c.texts, _LABEL) & (c.counts == 1)))[c.codes]
            for c in leading
        ]
        sums = np.any(names_a_sum, axis=0) & (blank & ~plain.any(axis=0)).any(axis=1)
    sums |= np.any([matches(cells.texts, _BALANCE)[cells.codes] for cells in leading], axis=0)
    suspects = [labelled | sums, *(gaps & ~alone | sums for gaps in blank.T[:_LABEL_COLUMNS])]
    suspects = [rows for rows in suspects if rows.sum() > max(1, sums.sum())]
    for rows, numbers in _with_figures(suspects, body, blank):
        sums = sums | _summing(rows, numbers)
    if 2 * sums.sum() > len(body):
        sums[:] = False
    if sums.any() and body.shape[1] > 2:
        headings |= alone & ~blank[:, :_LABEL_COLUMNS].all(axis=1) & ~sums
    return headings & ~sums, sums


def _with_figures(
    suspects: list[Bools], body: pd.DataFrame, blank: Bools
) -> Iterator[tuple[Bools, Floats]]:
    """Each set of rows with each column of numbers that could be summed up in them."""
    for at in range(body.shape[1]):
        filled = [rows for rows in suspects if not blank[rows, at].any()]
        if filled and any(map(str.isdigit, str(body.iloc[int(filled[0].argmax()), at]))):
            numbers = amounts(body.iloc[:, at])
            yield from ((rows, numbers) for rows in filled)


def _summing(rows: Bools, numbers: Floats) -> Bools:
    """Those of the rows that hold the sum of the others above or below them, if nearly all do."""
    numbers = np.nan_to_num(numbers, posinf=0, neginf=0)
    for step in (1, -1):
        own, figures = rows[::step], numbers[::step]
        parts, group = np.where(own, 0, figures), own.cumsum() - own
        totals, sizes = (np.bincount(group, each)[: own.sum()] for each in (parts, parts != 0))
        rounding = 0.005 * bool((parts % 1).any())
        equal = (np.abs(totals - figures[own]) <= rounding * (sizes + 1)) & (sizes > 0)
        if (equal & (sizes > 1)).sum() >= 2 and equal[sizes > 0].mean() >= 0.9:
            found = np.zeros(len(rows), np.bool_)
            found[np.flatnonzero(own)[equal]] = True
            return _with_outer_sums(found, own, figures)[::step]
    return np.zeros(len(rows), np.bool_)


def _with_outer_sums(found: Bools, suspects: Bools, numbers: Floats) -> Bools:
    """Right below a subtotal may stand that of several groups. The other suspects may be data."""
    starts, running, counted, last = [0.0], 0.0, 0, -1
    for at in np.flatnonzero(suspects).tolist():
        running, counted = running + numbers[counted:at].sum(), at + 1
        earlier = starts[-_FIRST_ROWS:-2] if at == last + 1 else starts[-1:] * (at > last + 3)
        found[at] |= np.isclose(running - np.array(earlier), numbers[at], 1e-5, 0).any()
        if found[at]:
            starts, last = [*starts[-_FIRST_ROWS:], running], at
        else:
            running += numbers[at]
    return found
