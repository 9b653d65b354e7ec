"""Where another table begins below the first."""

import numpy as np
import pandas as pd

from hassescope.reading.layout.footers import TOTAL
from hassescope.reading.layout.headers import are_years
from hassescope.reading.layout.profile import FIGURE, Row, profile

_GAPS = 50
_ENDS = 10
_LAST_ROWS = 5_000
_ROWS_ABOVE = 20
_ROWS_BELOW = 10


def second_table(body: pd.DataFrame, names: list[str]) -> tuple[int, Row] | None:
    """The place of its first row, perhaps a title, and its header."""
    after_gaps = (np.flatnonzero(np.diff(body.index) > 1) + 1)[:_GAPS].tolist()
    for start in sorted({*after_gaps, *_after_ends(body)} - {0, 1}):
        above = min(start, _ROWS_ABOVE)
        rows = body.iloc[start - above : start + _ROWS_BELOW]
        below = profile(rows[above:]) if len(rows) > above else []
        at = next((at for at, row in enumerate(below) if _may_be_header(row)), len(below))
        if not below[at + 1 :] or [*map(str.strip, names[: body.shape[1]])] == below[at].cells:
            continue
        # Beside the first table alone, a header's cells are foreign to their columns.
        *first, header = profile(rows.iloc[[*range(above), above + at]])
        if start not in after_gaps and (header.words < 2 or header.usual):
            continue
        figures = [cell for cell in header.cells if FIGURE.fullmatch(cell)]
        is_foreign = header.words or header.rare >= header.filled - len(figures) > 0
        widths = {row.filled for row in below[at : at + 3]}
        is_other = below[at].words or widths.isdisjoint(row.filled for row in first[:-1])
        is_distinct = len({*header.cells} - {""}) == header.filled
        if (
            is_foreign
            and is_distinct
            and (are_years(header, below[at + 1 :]) if figures else is_other)
        ):
            return start - (start not in after_gaps and first[-1].filled == 1), header
    return None


def _after_ends(body: pd.DataFrame) -> list[int]:
    """The places below a total or a title, among the last rows."""
    tail = body.iloc[-_LAST_ROWS:, :3].astype("str")
    is_end = tail.iloc[:, 0].str.fullmatch(TOTAL.pattern) | (tail.iloc[:, 1:] == "").all(axis=1)
    return [int(at) + len(body) - len(tail) + 1 for at in np.flatnonzero(is_end)[-_ENDS:]]


def _may_be_header(row: Row) -> bool:
    return row.filled > 1 and not row.cells[0].startswith("# ")
