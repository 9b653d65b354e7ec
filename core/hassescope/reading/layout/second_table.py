"""Where another table begins below the first."""

import numpy as np
import pandas as pd

from hassescope.reading.layout.profile import FIGURE, Row, profile

_GAPS = 50
_ROWS_ABOVE = 20
_ROWS_BELOW = 10


def second_table(body: pd.DataFrame, names: list[str]) -> tuple[int, Row] | None:
    """The place of its first row, perhaps a title, and its header. An empty row comes before."""
    after_gaps = np.flatnonzero(np.diff(body.index) > 1) + 1
    for start in after_gaps[after_gaps > 1][:_GAPS].tolist():
        above = min(start, _ROWS_ABOVE)
        rows = body.iloc[start - above : start + _ROWS_BELOW]
        below = profile(rows[above:])
        at = next((at for at, row in enumerate(below) if _may_be_header(row)), len(below))
        if not below[at + 1 :] or [*map(str.strip, names[: body.shape[1]])] == below[at].cells:
            continue
        # Beside the first table alone, its cells are foreign to their columns.
        *first, header = profile(rows.iloc[[*range(above), above + at]])
        is_foreign = header.words or (header.rare == header.filled)
        has_figures = any(map(FIGURE.fullmatch, below[at + 1].cells))
        usual_width = np.median([row.filled for row in first])
        is_other = below[at].words or header.filled != usual_width
        if is_foreign and has_figures and is_other and not any(map(FIGURE.fullmatch, header.cells)):
            return start, header
    return None


def _may_be_header(row: Row) -> bool:
    return row.filled > 1 and not row.cells[0].startswith("# ")
