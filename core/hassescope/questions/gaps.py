"""Rows that a question leaves out for a blank cell, and whether that biases its figures."""

from dataclasses import replace

from hassescope.base.bits import Bools
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows

_UNEVEN = 0.1
_SURE = 0.001


def is_marked_or_blank(table: Table, column: str) -> bool:
    """As a column that is ticked for some rows. Its blanks then say no, and are no gaps."""
    cells = table.frame[table.column(column).name]
    return bool(cells.hasnans and cells.nunique() == 1)


def stated_rows(table: Table, column: str) -> Table:
    """Those for which the column says yes or no."""
    return table if is_marked_or_blank(table, column) else labelled_rows(table, column)


def with_uneven_gaps_noted(table: Table, column: str, marks: Bools, marked: str) -> Table:
    """With a notice if the rows that are `marked` lack this column far more or less often."""
    lacking = table.frame[column].isna().to_numpy()
    if not lacking.any() or marks.all() or not marks.any():
        return table
    from scipy.stats import fisher_exact  # Slow to load, and seldom needed.

    inside, rest = lacking[marks].mean(), lacking[~marks].mean()
    cells = [[(rows & gaps).sum() for gaps in (lacking, ~lacking)] for rows in (marks, ~marks)]
    if abs(inside - rest) < _UNEVEN or fisher_exact(cells).pvalue > _SURE:
        return table
    notice = (
        f"The figures may be biased: {column!r} is missing in {inside:.0%} of the rows with "
        f"{marked}, but in {rest:.0%} of the others."
    )
    return replace(table, notices=(*table.notices, notice))
