"""A context written as a cross table: the inverse of reading one."""

import csv
import io

import numpy as np

from hassescope.base.escaping import latex_text, spreadsheet_text
from hassescope.model.context import Context
from hassescope.reading.formats.lists import named
from hassescope.reading.types.cells import one_line


def write_cxt(context: Context) -> str:
    """Burmeister's format."""
    objects, attributes, rows = _spelled(context, "X", ".")
    counts = [str(len(objects)), str(len(attributes))]
    return "\n".join(["B", "", *counts, "", *objects, *attributes, *map("".join, rows), ""])


def write_cross_csv(context: Context, cross: str = "X", blank: str = "") -> str:
    objects, attributes, rows = _spelled(context, cross, blank)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["", *map(spreadsheet_text, attributes)])
    writer.writerows(
        [spreadsheet_text(name), *row] for name, row in zip(objects, rows, strict=True)
    )
    return text.getvalue()


def cross_csv_bytes(context: Context, cross: str = "X", blank: str = "") -> bytes:
    """For a file: with a byte order mark, without which Excel would garble ≤."""
    return write_cross_csv(context, cross, blank).encode("utf-8-sig")


def write_latex(context: Context) -> str:
    """A tabular that needs no package."""
    objects, attributes, rows = _spelled(context, r"$\times$", "")
    lines = [["", *map(latex_text, attributes)]]
    lines += [[f"{{{latex_text(name)}}}", *row] for name, row in zip(objects, rows, strict=True)]
    body = "".join(" & ".join(cells) + " \\\\ \\hline\n" for cells in lines)
    return f"\\begin{{tabular}}{{|l||{'c|' * len(attributes)}}}\n\\hline\n{body}\\end{{tabular}}\n"


def _spelled(
    context: Context, cross: str, blank: str
) -> tuple[list[str], list[str], list[list[str]]]:
    """The names, each on one line that is not empty, and the cells."""

    are_rows = context.objects.dtype.kind in "iu"  # People count them from 1.
    objects = context.objects.to_numpy() + 1 if are_rows else context.objects
    names, attributes = (
        named(one_line(str(name)) for name in side) for side in (objects, context.attribute_names)
    )
    return names, attributes, np.where(context.cells, cross, blank).tolist()
