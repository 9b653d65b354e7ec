"""What the user has chosen to look at on the Cuts page."""

from dataclasses import dataclass
from typing import Any

from hassescope.discretization import Study
from hassescope_explorer.session import state


@dataclass
class Choices:
    view: str = "Columns"
    for_search: bool = True
    column: str | None = None
    across: str | None = None
    up: str | None = None
    row: int = 1
    voting: bool = True
    refused: tuple[str, str, str] | None = None
    """A column, the cuts that were typed for it, and what is wrong with them."""

    def bound(self, field: str) -> dict[str, Any]:
        """Keywords for a widget that edits one choice."""
        return state.bound_to(self, field, f"cuts-{field}")


def by_interest(study: Study) -> list[str]:
    """The columns in the order of their first χ² cuts, then the others."""
    return list(dict.fromkeys([*(step.column for step in study.cuts.steps), *study.cuts]))
