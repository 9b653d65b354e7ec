"""What a test against chance leaves, and how it is put in words."""

from typing import Any

import msgspec
import pandas as pd

SIGNIFICANCE = 0.05

ENOUGH = 10
"""A p-value is settled once this many shuffles have done as well (Besag and Clifford 1991)."""


class Shuffles(msgspec.Struct, frozen=True, kw_only=True, tag="permutation", tag_field="method"):
    """The outcome of repeating cuts and search on shuffled labels."""

    seed: int
    repeats: int
    """The most that were allowed."""
    observed: float
    """The best quality that the repeated procedure finds with the real labels."""
    null: tuple[float, ...]
    """The best quality of each repeat, in seed order."""

    def p_value(self, quality: float) -> float:
        """The chance that the whole search finds this quality if the target is unrelated.

        Only `observed` is exchangeable with the null, so a subgroup that took a longer search to
        find gets no credit for exceeding it.
        """
        bar = min(quality, self.observed)
        matches = [number for number, best in enumerate(self.null, 1) if reaches(best, bar)]
        if len(matches) >= ENOUGH:
            return ENOUGH / matches[ENOUGH - 1]
        return (1 + len(matches)) / (1 + len(self.null))

    @property
    def summary(self) -> str:
        matches = sum(reaches(best, self.observed) for best in self.null)
        return (
            f"Cuts and search were repeated on {len(self.null):,} shuffles of the target, and "
            f"{matches or 'none'} of them did as well as the real one."
        )


class Check(msgspec.Struct, frozen=True, kw_only=True):
    """One rule on rows that had no part in finding it. Without a target, only a size."""

    rule: str
    size: int
    level: float | None = None
    """The rate of the chosen class, or the mean."""
    rest: float | None = None
    quality: float | None = None
    p_value: float | None = None
    """One-sided, after Holm's correction for all the rules of the trial."""


class Trial(msgspec.Struct, frozen=True, kw_only=True, tag="holdout", tag_field="method"):
    """Rules applied to held-out rows, or to another table."""

    rows: int
    checks: tuple[Check, ...]
    seed: int | None = None
    """That of the split, if the rows were held out."""
    notices: tuple[str, ...] = ()
    """On how another table was read."""

    @property
    def summary(self) -> str:
        applied = f"The rules were applied to {self.rows:,} rows that had no part in finding them"
        p_values = [check.p_value for check in self.checks if check.p_value is not None]
        if not p_values:
            return f"{applied}, and none could be tested."
        confirmed = sum(p_value <= SIGNIFICANCE for p_value in p_values)
        return f"{applied}, and {confirmed or 'none'} of {len(p_values)} held up."

    def to_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(msgspec.to_builtins(self.checks), columns=Check.__struct_fields__)


Validation = Shuffles | Trial


def reaches(quality: float, bar: float) -> bool:
    """A tie counts against the finding, even if sums in another order hide it."""
    return quality >= bar - 1e-9 * abs(bar)


def chance(p_value: float | None, validation: Validation | None, before: str = "not tested") -> str:
    """A p-value in words."""
    if validation is None:
        return before
    if p_value is None:
        return "cannot be tested"
    return "unlikely to be chance" if p_value <= SIGNIFICANCE else "could be chance"


def format_p(p_value: float | None) -> str:
    if p_value is None:
        return "–"
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}".removesuffix("0")
