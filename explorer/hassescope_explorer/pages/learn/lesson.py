"""Where the user stands on the Learn page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec

from hassescope.lattice import Exploration, Intent, concept_of, open_exploration, save_exploration
from hassescope.lessons.scaling import Scales
from hassescope.lessons.sheet import Sheet
from hassescope.lessons.workings import extent_of
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.cross_table import Side
from hassescope_explorer.components.diagram import Selection
from hassescope_explorer.session import state
from hassescope_explorer.session.history import MOST_UNDONE, History

CLASSICS: dict[str, Callable[[], Sheet]] = {
    **{
        sample.title: partial(Sheet.of_sample, name)
        for name, sample in SAMPLES.items()
        if sample.is_context or name == "fliers"
    },
    "“Not equal”, 4 × 4": Sheet.not_equal,
    "A blank table": Sheet.blank,
}
FIRST = SAMPLES["fliers"].title


class _Saved(msgspec.Struct):
    topic: str
    title: str | None
    table: tuple[list[str], list[str], list[list[bool]], bool] | None
    exploration: str | None
    scales: Scales


@dataclass
class Lesson:
    tables: History[tuple[Sheet, str | None]] = field(
        default_factory=lambda: History((CLASSICS[FIRST](), FIRST))
    )
    """Each with the title of a classic or of the loaded data, unless it was changed."""
    scales: History[Scales] = field(default_factory=lambda: History(Scales()))
    explorations: History[Exploration | None] = field(default_factory=lambda: History(None))
    topic: str = "Concepts"
    clicked: Selection = ()
    picked: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    """Objects or attributes. They take the place of the clicked concepts."""

    @property
    def sheet(self) -> Sheet:
        return self.tables.now[0]

    @property
    def title(self) -> str | None:
        return self.tables.now[1]

    @property
    def exploration(self) -> Exploration | None:
        return self.explorations.now

    @property
    def history(self) -> tuple[History[Any], str]:
        """That of what the open lesson shows, and the name of one of its steps."""
        own: dict[str, tuple[History[Any], str]] = {
            "Scaling": (self.scales, "change of a scale"),
            "Exploration": (self.explorations, "answer"),
        }
        return own.get(self.topic, (self.tables, "change of the table"))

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
        self.step(partial(self.tables.change, (sheet, title)))

    def open_classic(self, title: str) -> None:
        self.open(CLASSICS[title](), title)

    def study(self, sheet: Sheet) -> None:
        """Take a lesson's outcome as the table, and go to the first lesson that suits it."""
        self.open(sheet)
        self.topic = "Concepts" if sheet.is_small else "Implications"

    def edit(self, objects: list[str], columns: list[str], crosses: list[list[bool]]) -> None:
        state.current().dismiss()
        with state.current().complaining():
            self.open(Sheet.of(objects, columns, crosses, self.sheet.has_class))

    def step(self, move: Callable[[], object]) -> None:
        """Move in a history. What is selected stays so while only crosses change."""
        old = self.sheet
        move()
        if (self.sheet.objects, self.sheet.attributes) != (old.objects, old.attributes):
            self.select(())

    def turn_to(self, topic: str) -> None:
        state.acting()
        self.topic = topic

    def resume(self, exploration: Exploration) -> None:
        """Go on with a saved exploration, whose answers can be undone like new ones."""
        moments = [exploration]
        while moments[-1].answers and len(moments) < MOST_UNDONE // 2:
            moments.append(moments[-1].undo())
        for moment in reversed(moments):
            self.explorations.change(moment)

    def saved(self) -> str | None:
        """What the user has made, as text for `restore`. A large table is not kept."""
        sheet, is_own = self.sheet, self.title is None and self.sheet.is_small
        if not is_own and not self.exploration and not self.scales.earlier:
            return None
        table = None
        if is_own:
            table = (sheet.objects, sheet.columns, sheet.whole.cells.tolist(), sheet.has_class)
        exploration = save_exploration(self.exploration).decode() if self.exploration else None
        saved = _Saved(self.topic, self.title, table, exploration, self.scales.now)
        return msgspec.json.encode(saved).decode()

    def restore(self, text: str) -> None:
        saved = msgspec.json.decode(text, type=_Saved)
        if saved.table:
            self.open(Sheet.of(*saved.table))
        elif saved.title in CLASSICS:
            self.open_classic(saved.title)
        if saved.exploration:
            self.resume(open_exploration(saved.exploration.encode()))
        if saved.scales != Scales():
            self.scales.change(saved.scales)
        self.topic = saved.topic


def current_lesson() -> Lesson:
    return state.current().made(Lesson)
