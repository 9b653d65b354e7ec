"""The largest jobs that are accepted. Past one of these, a `LimitError` comes at once."""

from hassescope.base.errors import LimitError

FILE_BYTES = 1_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 10_000_000
COUNTED_ROWS = 2_000_000_000
COLUMNS = 10_000
CELLS = 500_000_000
SHEET_CELLS = 50_000_000
WRITTEN_SHEET_CELLS = 5_000_000
"""More would take minutes to write."""
CLASSES = 1_000
SCALED_VALUES = 1_000
ATTRIBUTES = 50_000
CONTEXT_CELLS = 16_000_000_000
CONCEPTS = 2_000_000
DRAWN = 10_000
NESTED_CONCEPTS = 64
"""Of either group of a nested diagram."""
NAMED_OBJECTS = 20_000_000
"""In all the extents of one list of concepts."""
IMPLICATIONS = 1_000_000
IMPLICATION_CELLS = 200_000_000
DISTINCT_ROWS = 200_000
"""Reducing a context compares each with all others."""
EXPLORED_ATTRIBUTES = 500
EXPLORED_CONCEPTS = 100_000
"""Of the examples at the start: finding the next question passes over them."""
LESSON_OBJECTS = 500
LESSON_ATTRIBUTES = 100
INTENT_CELLS = 2_000_000_000
STABILITY_TERMS = 1_000_000
MEMORY_LIMIT = 10_000_000
TOP = 1_000
REPEATS = 100_000
MANIFEST_BYTES = 200_000_000

LOADED_ROWS, LOADED_CELLS = 1_000_000, 50_000_000
"""A larger table in a folder or a database is not refused, but searched by a sample."""
SAMPLE_ROWS = 150_000
LOADED_CSV_BYTES = 200_000_000
DISTINCT_CELLS = 200_000
"""Of one column, fetched from an engine to see which of them pass a condition."""


def loaded_rows(columns: int, wanted: int | None) -> tuple[int, int]:
    """The most rows of an engine's table that are loaded whole, and the size of a sample."""
    whole = wanted or min(LOADED_ROWS, LOADED_CELLS // max(columns, 1))
    return whole, wanted or min(SAMPLE_ROWS, whole // 2)


def check(count: int, limit: int, what: str, advice: str = "") -> None:
    """Refuse `count` of `what` if that is more than `limit`."""
    if count > limit:
        raise LimitError(f"{count:,} {what} are more than the limit of {limit:,}. {advice}".strip())
