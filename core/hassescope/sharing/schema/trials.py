"""The saved tests against chance."""

from msgspec import Struct

from hassescope.sharing.schema.search import Interval, Rule
from hassescope.sharing.schema.table import Texts


class Split(Struct):
    seed: int
    min_size: float | None


class Provenance(Struct):
    file: str | None
    split: Split | None
    is_outdated: bool
    classes: int = 1


class Shuffles(Struct):
    seed: int
    repeats: int
    observed: float
    null: tuple[float, ...]


class RuleCheck(Struct):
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
    fall: str | None = None


class Trial(Struct):
    rows: int
    checks: tuple[RuleCheck, ...]
    seed: int | None
    file: str | None
    sheet: str | None
    repeated: int
    obstacle: str | None
    notices: Texts
    is_outside: bool = False


class Detail(Struct, array_like=True):
    name: str
    value: float | None
    interval: Interval | None
    text: str


class Tally(Struct):
    conditions: Rule
    size: int
    level: float | None
    details: tuple[Detail, ...]


class Census(Struct):
    rows: int
    overall: float | None
    has_levels: bool
    tallies: tuple[Tally, ...]
    removed: tuple[tuple[Tally, ...], ...]
    periods: tuple[tuple[float, float], tuple[float, float]] | None
