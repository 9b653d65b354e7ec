"""Where the user stands on the Learn page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hassescope.lattice import Intent, concept_of
from hassescope.lessons.sheet import Sheet
from hassescope.lessons.workings import extent_of
from hassescope_explorer.components.cross_table import Side
from hassescope_explorer.components.diagram import Selection
from hassescope_explorer.session import state

_MOST_UNDONE = 100


@dataclass
class Lesson:
    sheet: Sheet
    title: str | None
    """That of a classic, for as long as it is unchanged."""
    earlier: list[tuple[Sheet, str | None]] = field(default_factory=list)
    topic: str = "Concepts"
    clicked: Selection = ()
    picked: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    """Objects or attributes. They take the place of the clicked concepts."""
    kept: int | None = None
    """How many of the most stable concepts stand out."""
    memory_limit: int = 4
    scene: int = 0

    @property
    def selection(self) -> Selection:
        """The intents of the selected concepts, closed in the table as it is now."""
        context = self.sheet.context
        if objects := self.picked.get("objects"):
            return (context.intent(extent_of(context, objects)),)
        chosen = [attributes] if (attributes := self.picked.get("attributes")) else self.clicked
        return tuple(dict.fromkeys(concept_of(context, each).intent for each in chosen))

    def select(self, intents: Sequence[Intent]) -> None:
        self.clicked, self.picked = tuple(intents), {}

    def pick(self, picked: Mapping[Side, Sequence[int]]) -> None:
        self.clicked, self.picked = (), picked

    def open(self, sheet: Sheet, title: str | None = None) -> None:
        self.earlier = [*self.earlier[-_MOST_UNDONE:], (self.sheet, self.title)]
        self._turn_to(sheet, title)

    def edit(self, objects: list[str], columns: list[str], crosses: list[list[bool]]) -> None:
        with state.current().complaining():
            self.open(Sheet.of(objects, columns, crosses, self.sheet.has_class))

    def undo(self) -> None:
        if self.earlier:
            self._turn_to(*self.earlier.pop())

    def bound(self, name: str) -> dict[str, Any]:
        """Keywords for a widget that edits one field."""
        return state.controlled(f"learn-{name}", getattr(self, name), partial(setattr, self, name))

    def _turn_to(self, sheet: Sheet, title: str | None) -> None:
        """What is selected stays so while only crosses change."""
        old = self.sheet
        if (sheet.objects, sheet.columns, sheet.has_class) != (
            old.objects,
            old.columns,
            old.has_class,
        ):
            self.select(())
        self.sheet, self.title, self.scene = sheet, title, 0
        state.current().complaint = None
