"""Rows of figures as aligned lines of text."""

from collections.abc import Iterator, Sequence


def table(rows: Sequence[dict[str, object]]) -> Iterator[str]:
    """Figures flush right under their headings, and last a text of any length."""
    lines = [list(row) for row in rows[:1]] + [list(map(str, row.values())) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for *figures, text in lines:
        yield "  ".join([*map(str.rjust, figures, widths), text])
