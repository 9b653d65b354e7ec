"""The manifest of a saved analysis, version 2.

These classes are the format, and refer to no class that the program works with: renaming one of
those then fails a test, and cannot break a user's file. A change here needs a new `VERSION` and
a step in `upgrading.py`.
"""

from typing import Literal

from msgspec import Struct

FORMAT = "hassescope-analysis"
VERSION = 2

Texts = tuple[str, ...]
Interval = tuple[float, float]


class Head(Struct):
    """What every version begins with."""

    format: Literal["hassescope-analysis"]
    version: int
    written_by: str


class Column(Struct):
    name: str
    kind: Literal["number", "date", "category", "ordered", "text"]
    left_out: str | None
    changes: Texts
    missing_marks: Texts
    header: str | None
    decimal: str | None
    day_first: bool | None
    categories: Texts | None
    """What the typed values, which are then codes, stand for."""
    mixed: bool
    """Whether its cells are JSON, since they are not all of one type."""


class Table(Struct):
    name: str
    columns: tuple[Column, ...]
    notices: Texts
    separator: str | None
    encoding: str | None
    read_as: Literal["table", "crosses", "pairs", "baskets"] | None
    skipped: dict[str, Texts]
    """By column, the cells of the rows that are no data, each as JSON."""


class Settings(Struct, forbid_unknown_fields=True):
    """All of them, since a later release may have other defaults."""

    sheet: str | None
    encoding: str | None
    separator: str | None
    header_row: int | None
    read_as: str | None
    decimal: str | None
    day_first: bool | None
    kinds: dict[str, str]
    missing: dict[str, Texts]
    orders: dict[str, Texts]
    ignore: Texts
    target: str | None
    positive: str | None
    direction: str
    count: str | None
    weight: str | None
    treatment: str | None
    treated: str | None
    prediction: str | None
    error: str | None
    event: str | None
    slope_on: str | None
    mode: str
    alpha: float
    max_cuts: int | None
    quantiles: int | None
    add_quantiles: bool
    own_cuts: dict[str, tuple[float | str, ...]]
    locked: Texts
    scale: str | None
    scales: dict[str, str]
    negations: bool
    group_categories: bool | None
    memory_limit: int
    quality: str | None
    evidence: float | None
    min_size: float | None
    max_conditions: int | None
    top: int
    diverse: bool
    textbook: bool
    order: str


class Question(Struct):
    positive: str | None
    choices: dict[str, str | None]
    """The settings that may have been left to a default, as they were settled."""
    remarks: Texts
    horizon: float | None
    """The time at which survivors are counted, if that is the figure."""


class Cut(Struct):
    number: float
    value: float | str
    origin: str


class Step(Struct):
    column: str
    cut: float
    gain: float
    size: int
    member: int


class Cuts(Struct):
    by_column: dict[str, tuple[Cut, ...]]
    mode: str
    steps: tuple[Step, ...]
    reason: str
    notices: Texts


class Condition(Struct):
    column: str
    op: str
    value: bool | float | str | Texts | None


Rule = tuple[Condition, ...]


class Subgroup(Struct):
    rule: str
    conditions: Rule
    size: int
    positives: int | None
    mean: float | None
    quality: float
    delta: int
    certified: bool
    earned: bool | None
    estimate: float | None
    interval: Interval | None
    rest: float | None
    added: int | None
    covered: float | None
    p_value: float | None
    generator: tuple[int, ...]
    intent: tuple[int, ...]


class Moment(Struct):
    step: int
    theta: int
    queue: int
    best: float
    front: tuple[tuple[int, float], ...]


class Findings(Struct):
    theta: int
    subgroups: tuple[Subgroup, ...]
    front: tuple[Subgroup, ...]
    trace: tuple[Moment, ...]
    peak_queue: int
    seconds: float
    stopped: bool
    ending: str | None
    is_proven_apart: bool
    is_exhaustive: bool


class Split(Struct):
    seed: int
    min_size: float | None


class Provenance(Struct):
    file: str | None
    split: Split | None
    is_outdated: bool


class Shuffles(Struct):
    seed: int
    repeats: int
    observed: float
    null: tuple[float, ...]


class Check(Struct):
    number: int | None
    rule: str
    conditions: Rule
    size: int
    level: float | None
    interval: Interval | None
    rest: float | None
    searched_level: float | None
    quality: float | None
    p_value: float | None
    obstacle: str | None


class Trial(Struct):
    rows: int
    checks: tuple[Check, ...]
    seed: int | None
    file: str | None
    sheet: str | None
    repeated: int
    obstacle: str | None
    notices: Texts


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
