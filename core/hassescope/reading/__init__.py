"""Files become tables and contexts.

file → grid of cells → RawTable (named columns) → Table (typed columns) → Context
"""

from hassescope.reading.alike import read_alike
from hassescope.reading.cross_tables import as_context, context_notices, read_context
from hassescope.reading.formats.context_text import write_cross_csv, write_cxt, write_latex
from hassescope.reading.formats.files import Upload
from hassescope.reading.raw import RawTable
from hassescope.reading.sources import Source, read_raw
from hassescope.reading.tables import load_table, read_table, type_table

__all__ = [
    "RawTable",
    "Source",
    "Upload",
    "as_context",
    "context_notices",
    "load_table",
    "read_alike",
    "read_context",
    "read_raw",
    "read_table",
    "type_table",
    "write_cross_csv",
    "write_cxt",
    "write_latex",
]
