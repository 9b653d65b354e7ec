"""Every choice that shapes a result, with the defaults that all interfaces share."""

import json
from typing import Annotated, Any, Literal, NamedTuple, Self, get_type_hints

import msgspec

from hassescope.base import limits
from hassescope.base.errors import InputError, suggestion
from hassescope.model.loose_values import plain, rule_texts, spelled_out

Kind = Literal["number", "date", "category", "ordered", "text"]
Direction = Literal["high", "low"]
Mode = Literal["global", "local", "linear-local", "quantile"]
Scale = Literal["bins", "ranges"]
Quality = Literal[
    "wracc", "binomial", "lift", "chi2", "information-gain", "mean-shift", "median-shift"
]
Error = Literal[
    "wrong-class", "false-positive", "false-negative", "log-loss", "absolute", "squared", "signed"
]
Order = Literal["estimate", "deepest", "shallowest", "extent"]
Form = Literal["table", "crosses", "pairs", "baskets"]
Stage = Literal["file", "table", "target", "cuts", "context", "search"]

EVIDENCE = 0.05


class Part(NamedTuple):
    """Marks a setting as a part of the question.

    Its option on the command line, its place in a saved analysis, and what becomes of it as
    columns come and go all follow from this and from its type.
    """

    help: str
    names: Literal["column", "columns", "value", "rules"] | None = None
    """What it names in the table, if anything."""
    asks: bool = False
    """Whether to set it is to ask another kind of question."""
    goes_with: str | None = None
    """The setting without which it means nothing."""


def _column(help: str) -> Part:
    return Part(help, "column")


def _asking(help: str) -> Part:
    return Part(help, "column", asks=True)


def _value_of(column: str, help: str) -> Part:
    return Part(help, "value", goes_with=column)


class Settings(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """A field is either marked as a `Part` of the question, or entered in `READ_BY`."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """Counted from 1; 0 means that there is no header, None that it is to be found."""
    read_as: Form | None = None
    """What a file is that could be several things; None means that it is to be found."""
    table: str | None = None
    query: str | None = None
    """What to read of a database. Where that is, no setting says."""
    sample_rows: int | None = None
    """A table of more rows is searched by a sample of so many. None: if it is too large to load."""
    sample_seed: int = 0

    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    kinds: dict[str, Kind] = {}
    missing: dict[str, tuple[str, ...]] = {}
    """Per column, the cells that mean "no value"."""
    orders: dict[str, tuple[str, ...]] = {}
    """Per ordered column, its categories from lowest to highest."""
    ignore: tuple[str, ...] = ()

    target: Annotated[
        str | None, _column("The column whose unusual values you want to explain.")
    ] = None
    positive: Annotated[
        str | None, _value_of("target", "The value of the target to look for, against all others.")
    ] = None
    target_range: Annotated[
        str | None,
        _value_of("target", "The values of the target to keep: LOW..HIGH, or 'all', slips too."),
    ] = None
    """None: all but slips."""
    direction: Annotated[
        Direction, Part("Whether groups should have more of the target than the rest, or less.")
    ] = "high"
    count: Annotated[
        str | None,
        _column("A column that says how many rows each row stands for; '' if there is none."),
    ] = None
    """None: find it."""
    weight: Annotated[str | None, _column("A column of survey weights; '' if there is none.")] = (
        None
    )
    """None: those that the file declares, if any."""
    unit: Annotated[
        tuple[str, ...] | None,
        Part(
            "What the rows repeat for, such as a customer or a date; '' if for nothing.", "columns"
        ),
    ] = None
    """None: find it; no columns: the rows are independent."""
    treatment: Annotated[
        str | None, _asking("A column of arms. Where is its effect on the target unusual?")
    ] = None
    treated: Annotated[
        str | None, _value_of("treatment", "The value of the treatment that marks the treated arm.")
    ] = None
    control: Annotated[
        str | None, _value_of("treatment", "The arm to compare with; '' for all the others.")
    ] = None
    prediction: Annotated[
        str | None, _asking("A model's predictions of the target. Where does it fail?")
    ] = None
    probability_of: Annotated[
        str | None, _value_of("prediction", "The class whose probability the prediction is.")
    ] = None
    error: Annotated[Error | None, Part("Which kind of error counts.", goes_with="prediction")] = (
        None
    )
    event: Annotated[
        str | None, _asking("Whether the target, a time, ended in the event or was censored.")
    ] = None
    per: Annotated[
        str | None, _asking("A denominator. Where is the sum of the target over its sum unusual?")
    ] = None
    slope_on: Annotated[
        str | None, _asking("A numeric column. Where is the target's slope on it unusual?")
    ] = None
    period: Annotated[
        str | None, _asking("A date, or a column of periods. Why did the target change?")
    ] = None
    before: Annotated[
        str | None,
        _value_of("period", "The earlier period: a value, a month, a day, or FIRST..LAST."),
    ] = None
    after: Annotated[str | None, _value_of("period", "The later period.")] = None
    total: Annotated[
        bool, Part("The change of the target's sum, and not of its mean.", goes_with="period")
    ] = False
    within: Annotated[
        tuple[str, ...], Part("Search only the rows of this rule, against each other.", "rules")
    ] = ()
    """Rules as they are printed. Conditions and subgroups are turned into those."""
    given: Annotated[
        tuple[str, ...],
        Part("A column or a rule that you know about. Find what is unusual beyond it.", "rules"),
    ] = ()
    only: Annotated[tuple[str, ...], Part("Make rules of these columns alone.", "columns")] = ()

    mode: Mode = "local"
    alpha: float = 0.05
    """The stopping level of the χ² modes; 1 runs on to pure cells."""
    max_cuts: int | None = None
    """Per column. None means a small cap for subgroups, and no cap otherwise."""
    quantiles: int | None = None
    """The number of equal-frequency bins. None means 5, and more for rules that must be earned."""
    add_quantiles: bool | None = None
    """Whether a search gets quantile cuts beside the mode's. None: only for its later rules."""
    own_cuts: dict[str, tuple[float | str, ...]] = {}
    """Per column, cuts that are kept exactly; dates as ISO text."""
    locked: tuple[str, ...] = ()
    """Columns that get no cuts but their own."""

    scale: Scale | None = None
    """None means ranges for subgroups, and bins for lattices."""
    scales: dict[str, Scale] = {}
    negations: bool = False
    group_categories: bool | None = None
    """Whether rules may name sets of categories. None: yes, but not under `textbook` alone."""

    memory_limit: int = 10_000
    quality: Quality | None = None
    """None means WRAcc for a class, and mean shift for a number."""
    sharp: bool | None = None
    """Whether the first rule is a sharp group or a large one. None: sharp for a rare class."""
    evidence: float | None = None
    """The share of noise tables that may get an earned rule. None: 0.05, or 1 if `textbook`."""
    min_size: float | None = None
    """A count of rows, or below 1 a share of them."""
    max_conditions: int | None = None
    top: int = 10
    diverse: bool = True
    textbook: bool = False
    order: Order = "estimate"

    def __post_init__(self) -> None:
        for field in ("within", "given"):
            msgspec.structs.force_setattr(self, field, rule_texts(getattr(self, field)))
        at_least = {
            "The memory limit L": (self.memory_limit, 1),
            "The number of subgroups": (self.top, 1),
            "The most conditions per rule": (self.max_conditions, 1),
            "The most cuts per column": (self.max_cuts, 1),
            "The number of quantile bins": (self.quantiles, 2),
            "The minimum size": (self.min_size, 0),
            "The header row": (self.header_row, 0),
            "The size of the sample": (self.sample_rows, 100),
        }
        for what, (value, least) in at_least.items():
            if value is not None and not value >= least:
                raise InputError(f"{what} must be at least {least}, not {value:g}.")
        if not 0 < self.alpha <= 1:
            raise InputError(f"The stopping level α must be above 0 and at most 1: {self.alpha}.")
        if self.evidence is not None and not 0 < self.evidence <= 1:
            raise InputError(
                f"The level of evidence must be above 0 and at most 1: {self.evidence}."
            )
        limits.check(self.memory_limit, limits.MEMORY_LIMIT, "queue entries (L)")
        limits.check(self.top, limits.TOP, "subgroups")

    @property
    def evidence_level(self) -> float:
        return self.evidence or (1.0 if self.textbook else EVIDENCE)

    @property
    def tests_evidence(self) -> bool:
        return self.evidence_level < 1

    @property
    def groups_categories(self) -> bool:
        if self.group_categories is None:
            return not self.textbook or self.evidence is not None
        return self.group_categories

    def replace(self, **changes: Any) -> Self:
        """A checked copy with these fields changed."""
        for name in changes.keys() - self.__struct_fields__:
            hint = suggestion(name, self.__struct_fields__)
            raise InputError(f"There is no setting {name!r}. {hint}")
        # The fields at their defaults are left out, and need no check.
        fields = {
            field: spelled_out(field, PARTS[field].names if field in PARTS else None, value)
            for field, value in (plain(self) | changes).items()
        }
        try:
            return msgspec.convert(fields, type(self))
        except msgspec.ValidationError as error:
            raise _unwrapped(error) from None

    def up_to(self, stage: Stage) -> "Settings":
        """Only what `stage` and those before it read: equal settings give it equal results."""
        stages = list(READ_BY)
        kept = [field for each in stages[: stages.index(stage) + 1] for field in READ_BY[each]]
        # These two have defaults that depend on a later stage's setting.
        meant: dict[str, Any] = {
            "evidence": self.evidence_level,
            "group_categories": self.groups_categories,
        }
        return Settings(**{field: meant.get(field, getattr(self, field)) for field in kept})

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{k}={v!r}' for k, v in self.changed().items())})"

    def changed(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as plain values."""
        given, usual = plain(self), type(self)()
        return {name: given[name] for name in given if getattr(self, name) != getattr(usual, name)}

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.changed()).decode())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            # Windows editors and shells write a byte order mark, or UTF-16.
            text = text.decode(json.detect_encoding(text)) if isinstance(text, bytes) else text
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise _unwrapped(error) from None


PARTS: dict[str, Part] = {
    field: hint.__metadata__[0]
    for field, hint in get_type_hints(Settings, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}

READ_BY: dict[Stage, tuple[str, ...]] = {
    "file": (
        *("sheet", "encoding", "separator", "header_row", "read_as"),
        *("table", "query", "sample_rows", "sample_seed"),
    ),
    "table": ("decimal", "day_first", "kinds", "missing", "orders", "ignore"),
    "target": (*PARTS, "quality"),
    "cuts": (
        *("mode", "alpha", "max_cuts", "quantiles", "add_quantiles", "own_cuts", "locked"),
        *("scale", "scales", "evidence"),
    ),
    "context": ("negations", "group_categories"),
    "search": (
        *("memory_limit", "sharp", "min_size", "max_conditions", "top", "diverse"),
        *("textbook", "order"),
    ),
}
"""For each stage in turn, the settings that it is the first to read."""


def asking_parts(settings: Settings) -> dict[str, str]:
    """The columns that make it another question than the plain one, by their settings."""
    columns = {field: getattr(settings, field) for field, part in PARTS.items() if part.asks}
    return {field: name for field, name in columns.items() if name is not None}


def unset(*fields: str) -> dict[str, Any]:
    """The defaults of these settings, and of those that go with them."""
    followers = (field for field, part in PARTS.items() if part.goes_with in fields)
    return {field: getattr(Settings(), field) for field in (*fields, *followers)}


def unasked() -> dict[str, Any]:
    """What leaves only the plain question."""
    return unset(*(field for field, part in PARTS.items() if part.asks))


def merge_settings(settings: Settings | None, options: dict[str, Any]) -> Settings:
    """The settings of a public function that takes both a `Settings` and keywords."""
    if not isinstance(settings, Settings | None):
        raise InputError("Give options by name, as in target='class', or as one Settings object.")
    # Only a copy is checked: the constructor takes values of any type.
    return (settings or Settings()).replace(**options)


def _unwrapped(error: Exception) -> InputError:
    if isinstance(error.__cause__, InputError):
        return error.__cause__
    return InputError(f"The settings are not valid: {error}".replace("$.", "") + ".")
