"""The manifest of a saved analysis, version 3.

These classes are the format, and refer to no class that the program works with: renaming one of
those then fails a test, and cannot break a user's file. A field that an earlier version lacks has
the default that such a file means. Any other change needs a step in `upgrading.py`.
"""

from typing import Literal

from msgspec import Struct

from hassescope.sharing.schema.question import Question, Settings
from hassescope.sharing.schema.search import Cuts, Findings, Rule
from hassescope.sharing.schema.table import Table, Texts
from hassescope.sharing.schema.trials import Census, Provenance, Shuffles, Trial

FORMAT = "hassescope-analysis"
VERSION = 3


class Head(Struct):
    """What every version begins with."""

    format: Literal["hassescope-analysis"]
    version: int
    written_by: str


class Manifest(Head):
    table: Table
    settings: Settings
    question: Question
    cuts: Cuts
    attributes: tuple[Rule, ...]
    findings: Findings
    notices: Texts
    provenance: Provenance
    shuffles: Shuffles | None
    held_out: Trial | None
    second_file: Trial | None
    edited: Rule | None
    positions: dict[str, list[tuple[float, float]]]
    earlier_edited: tuple[Rule, ...] = ()
    census: Census | None = None
