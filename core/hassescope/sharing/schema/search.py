"""The saved cuts, rules and findings."""

from msgspec import Struct

from hassescope.sharing.schema.table import Texts

Interval = tuple[float, float]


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


class Alternative(Struct):
    rule: str
    conditions: Rule
    size: int
    overlap: float


class GroupChange(Struct):
    before: float | None
    after: float | None
    part: float
    mix: float
    rate: float
    share_before: float
    share_after: float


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
    alternatives: tuple[Alternative, ...] = ()
    change: GroupChange | None = None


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
    is_first_finer: bool = False
    opposite: Subgroup | None = None
