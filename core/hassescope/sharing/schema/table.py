"""The saved table, apart from its cells."""

from typing import Literal

from msgspec import Struct

Texts = tuple[str, ...]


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
    date_format: str | None = None
    factors: tuple[tuple[str, float], ...] = ()
    unit: str | None = None
    unread: Texts = ()
    is_weight: bool = False


class Sampling(Struct):
    rows: int
    share: float
    plain: int
    depth: int
    unit: Texts
    within: Texts
    within_share: float
    rare: tuple[str, str] | None
    rare_share: float
    is_rest_rare: bool


class Table(Struct):
    name: str
    columns: tuple[Column, ...]
    notices: Texts
    separator: str | None
    encoding: str | None
    read_as: Literal["table", "crosses", "pairs", "baskets"] | None
    skipped: dict[str, Texts]
    """By column, the cells of the rows that are no data, each as JSON."""
    is_typed: bool = False
    sampling: Sampling | None = None
