"""The rows that a report puts around each group: its heading, and its subtotal."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from hassescope.base.bits import Bools, Floats
from hassescope.reading.layout.footers import amounts
from hassescope.reading.types.cells import Cells, matches

_FIRST_ROWS = 2_000
EDGE_ROWS = 30
RARE = 0.003
"""The share of rows up to which a gap or a label may be that of a long group's total."""
_COLUMNS = 30
_LABEL_COLUMNS = 10
_WORDS = (
    r"(sub|sous)?[- ]?tota(ls?|le|al)|(zwischen|teil)?summe|(teil)?ergebnis|gesamt|sum|result|razem"
    r"|celkem|toplam|итого?|всего|average|avg"
)
_STATISTIC = r"count|cnt|anzahl|mean|median|mittelwert|max(imum)?|min(imum)?|std?\.? ?dev\w*|varp?"
_CLOSING = (
    rf"(?i)(?:(?:{_STATISTIC})\W+(?:for |of )?(?P<after>.+)|(?P<before>.+?)\W+({_STATISTIC}))"
)
"""North Count, as a spreadsheet labels the row below the rows of North."""
_LABEL = rf"(?i)\*+|\(?all\)?|({_WORDS})([\s:(].*)?|.+\s({_WORDS})\W*|.*[小合][计計]"
_BARE = r"(?i)\*+|(sub-?)?totals?:?|(zwischen)?summe|[小合][计計]"
_BALANCE = (
    r"(?i)(opening|closing|beginning|ending|starting) balance( (as|at|on) .*)?"
    r"|balance (brought|carried) forward|(anfangs|end)(saldo|bestand)"
)
_AMOUNT = r"\PL*\d\PL*"


def group_rows(body: pd.DataFrame) -> tuple[list[int], list[int]]:
    """The headings and the subtotals. A long table is gone through only if its ends hint at any."""
    is_long = len(body) > _FIRST_ROWS + EDGE_ROWS
    if body.shape[1] < 2 or (is_long and not hints_at_groups(body)):
        return [], []
    headings, sums = (list(body.index[rows]) for rows in _find(body.iloc[:, :_COLUMNS]))
    return headings, sums


def hints_at_groups(body: pd.DataFrame) -> bool:
    """However long its groups are, the first has its sum above it or the last has it below."""
    if len(body) <= body.index[-1] - body.index[0] < 1.1 * len(body):  # Empty lines part them.
        return True
    ends = pd.concat([body.iloc[:-EDGE_ROWS].head(_FIRST_ROWS), body.tail(EDGE_ROWS)])
    signs = signs_of_totals(ends)
    rare = signs[:, signs.mean(axis=0) < RARE]
    if rare[:2].any() or rare[-5:].any():
        return True
    return bool(signs.any() and np.any(_find(ends.iloc[:, :_COLUMNS])))


def signs_of_totals(rows: pd.DataFrame) -> Bools:
    """For each of the first columns whether it is blank, and whether it holds a label."""
    leading = [Cells.of(cells) for _, cells in rows.iloc[:, :_LABEL_COLUMNS].items()]
    labels = _matching(leading, f"{_LABEL}|{_BALANCE}|{_CLOSING}")
    return np.array([*(cells.are(())[cells.codes] for cells in leading), *labels]).T


def _matching(columns: list[Cells], pattern: str) -> Bools:
    """A row for each column. One call does for all, since compiling the pattern takes longest."""
    texts = [each.texts.cast(pa.large_string()) for each in columns]
    found = np.split(matches(pa.concat_arrays(texts), pattern), np.cumsum([*map(len, texts)])[:-1])
    return np.array([own[each.codes] for own, each in zip(found, columns, strict=True)])


def _find(body: pd.DataFrame) -> tuple[Bools, Bools]:
    columns = [Cells.of(cells) for _, cells in body.items()]
    blank = np.array([cells.are(())[cells.codes] for cells in columns]).T
    leading = columns[:_LABEL_COLUMNS]
    labels, closing = _matching(leading, _LABEL), _closing(leading, blank)
    labelled = labels.any(axis=0) | closing
    alone = (~blank).sum(axis=1) == 1
    if alone.any():
        alone &= ~_matching(columns, _AMOUNT).any(axis=0)
    # A heading has a column to itself, or shares it only with the labels of subtotals.
    spare = blank[~alone & ~labelled].all(axis=0)
    is_wide = (~spare).sum() > 1
    headings = alone & (~blank & spare).any(axis=1) & is_wide
    sums = np.zeros(len(body), np.bool_)
    if labelled.any() and len(plain := blank[~labelled & ~(alone & is_wide)]):
        # A label that recurs, as "Lab result" may, needs the sums to bear it out.
        is_single = np.array([(cells.counts == 1)[cells.codes] for cells in leading])
        names_a_sum = (_matching(leading, _BARE) | (labels & is_single)).any(axis=0)
        sums = names_a_sum & (blank & ~plain.any(axis=0)).any(axis=1)
    sums |= closing | _matching(leading, _BALANCE).any(axis=0)
    suspects = [labelled | sums, *(gaps & ~alone | sums for gaps in blank.T[:_LABEL_COLUMNS])]
    suspects = [rows for rows in suspects if rows.sum() > max(1, sums.sum())]
    for rows, numbers in _with_figures(suspects, body, blank):
        sums = sums | _summing(rows, numbers)
    if 2 * sums.sum() > len(body):
        sums[:] = False
    if sums.any() and body.shape[1] > 2:
        headings |= alone & ~blank[:, :_LABEL_COLUMNS].all(axis=1) & ~sums
    return headings & ~sums, sums


def _closing(leading: list[Cells], blank: Bools) -> Bools:
    """Rows that name the group above them and a statistic, which no sum can bear out.

    The iPhone Pro Max may follow the iPhone Pro. So such a row must also have a gap that the one
    above lacks, or every group must end in one.
    """
    found, are_named = np.zeros(len(blank), np.bool_), _matching(leading, _CLOSING)
    for cells, named in zip(leading, are_named, strict=True):
        named &= (cells.counts == 1)[cells.codes] & ~named.all()
        above = np.maximum.accumulate(np.where(named, 0, np.arange(len(named))))
        rows = []
        for at in np.flatnonzero(named).tolist():
            parts = re.fullmatch(_CLOSING, cells.texts[cells.codes[at]].as_py())
            names = [each.texts[each.codes[above[at]]].as_py() for each in leading]
            if parts and (parts["before"] or parts["after"]) in (*names, "Grand"):
                rows.append(at)
                found[at] |= (blank[at] & ~blank[above[at]]).any()
        found[rows] |= 2 * len(rows) >= len(cells.texts) and 3 * len(rows) <= len(blank)
    return found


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
        slack = rounding * np.maximum(sizes + 1, np.abs(totals) / 100)
        equal = (np.abs(totals - figures[own]) <= slack) & (sizes > 0)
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
        if found[at] or np.isclose(running - np.array(earlier), numbers[at], 1e-5, 0).any():
            found[at], last = True, at
            starts.append(running)
        else:
            running += numbers[at]
    return found
