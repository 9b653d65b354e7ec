"""The saved settings, and the question as it was settled."""

from typing import Any

from msgspec import Struct, defstruct

from hassescope.model.settings import PARTS, unset
from hassescope.sharing.schema.table import Texts

_Parts: Any = defstruct(
    "_Parts", [(field, Any, default) for field, default in unset(*PARTS).items()], kw_only=True
)
"""A file from before a part of the question was added means its default: that it is not asked."""


class Settings(_Parts, forbid_unknown_fields=True, kw_only=True):  # type: ignore[call-arg, misc]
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
    add_quantiles: bool | None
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
    unit: Texts | None = ()
    sharp: bool | None = False
    table: str | None = None
    query: str | None = None
    sample_rows: int | None = None
    sample_seed: int = 0


class Unit(Struct):
    columns: Texts
    days: float
    is_trend: bool = False
    may_pass: bool = False
    are_copies: bool = False
    in_runs: bool = False


class Question(Struct):
    positive: str | None
    choices: dict[str, Any]
    """The settings that may have been left to a default, as they were settled."""
    remarks: Texts
    horizon: float | None
    """The time at which survivors are counted, if that is the figure."""
    units: tuple[Unit, ...] = ()
