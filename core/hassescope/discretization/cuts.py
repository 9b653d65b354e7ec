"""The cuts of a table, and the record of how they were made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from hassescope.model.scaling import bins
from hassescope.model.settings import Kind, Mode, Settings
from hassescope.reading import Source, load_table

Origin = Literal["chi2", "alone", "quantile", "own"]
"""A cut comes from the mode, is its column's best χ² cut of all rows, a quantile, or the user's."""


class Cut(msgspec.Struct, frozen=True):
    """A cut parts the values up to it from those above it."""

    number: float
    """Its place on the axis of `Table.numbers`."""
    value: float | str
    """As it is printed: the number, or an ISO date."""
    origin: Origin


class Step(msgspec.Struct, frozen=True):
    """One χ² cut, and the cell (in global mode, the interval) that proposed it."""

    column: str
    cut: float
    gain: float
    size: int
    """The rows of that cell."""
    member: int
    """The position of one of them among the rows that were cut; it identifies the cell."""


@dataclass(frozen=True, eq=False, repr=False)
class Cuts(Mapping[str, tuple[float, ...]]):
    """For each number or date column, its rising cuts on the axis of `Table.numbers`."""

    by_column: dict[str, tuple[Cut, ...]]
    mode: Mode
    steps: tuple[Step, ...] = ()
    reason: str = ""
    """A sentence on why no more cuts were made."""
    notices: tuple[str, ...] = ()

    def __getitem__(self, column: str) -> tuple[float, ...]:
        return tuple(cut.number for cut in self.by_column[column])

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_column)

    def __len__(self) -> int:
        return len(self.by_column)

    def __repr__(self) -> str:
        return f"Cuts({self.printed()})"

    def count(self, origin: Origin | None = None) -> int:
        """The number of cuts in all columns, or of those with this origin."""
        return sum(origin in (None, cut.origin) for cuts in self.by_column.values() for cut in cuts)

    def printed(self) -> dict[str, list[float | str]]:
        """The cuts as users read them, and as `Settings.own_cuts` takes them."""
        return {name: [cut.value for cut in cuts] for name, cuts in self.by_column.items()}

    def apply(self, source: Source) -> pd.DataFrame:
        """A copy of these or other rows, with each value of a cut column replaced by its bin."""
        printed = self.printed()
        kinds: dict[str, Kind] = {
            name: "date" if isinstance(values[0], str) else "number"
            for name, values in printed.items()
            if values
        }
        table = load_table(source, Settings(kinds=kinds))
        binned = (table.frame if table is source else table.cells).copy(deep=False)
        for name, values in printed.items():
            labels = [each.name for each in bins(table.column(name).name, values)]
            places = np.searchsorted(self[name], table.numbers(name)) if values else 0
            codes = np.where(table.frame[name].isna(), -1, places)
            categories = pd.Index(labels or [f"any {name}"])
            binned[name] = pd.Categorical.from_codes(codes, categories, ordered=True)
        return binned

    def to_json(self) -> dict[str, Any]:
        origins = {name: [cut.origin for cut in cuts] for name, cuts in self.by_column.items()}
        return {
            "mode": self.mode,
            "cuts": self.printed(),
            "origins": origins,
            "reason": self.reason,
            "notices": list(self.notices),
        }

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (name, cut.value, cut.origin) for name, cuts in self.by_column.items() for cut in cuts
        ]
        return pd.DataFrame(rows, columns=["column", "cut", "origin"])
