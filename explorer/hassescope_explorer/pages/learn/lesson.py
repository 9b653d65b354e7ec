"""Where the user stands on the Learn page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import msgspec

from hassescope.lattice import Exploration, Intent, concept_of, open_exploration, save_exploration
from hassescope.lessons.sheet import Sheet
from hassescope.lessons.workings import extent_of
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.cross_table import Side
from hassescope_explorer.components.diagram import Selection
from hassescope_explorer.session import state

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

_MOST_UNDONE = 100


class _Saved(msgspec.Struct):
    topic: str
    title: str | None
    table: tuple[list[str], list[str], list[list[bool]], bool] | None
    exploration: str | None


@dataclass
class Lesson:
    sheet: Sheet = field(default_factory=CLASSICS[FIRST])
    title: str | None = FIRST
    """That of a classic or of the loaded data, for as long as the table is unchanged."""
    earlier: list[tuple[Sheet, str | None]] = field(default_factory=list)
    topic: str = "Concepts"
    clicked: Selection = ()
    picked: Mapping[Side, Sequence[int]] = field(default_factory=dict)
    """Objects or attributes. They take the place of the clicked concepts."""
    exploration: Exploration | None = None
    set_aside: list[Exploration] = field(default_factory=list)
    """The explorations before it, which Undo brings back."""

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

    def undo(self) -> None:
        if self.earlier:
            self._turn_to(*self.earlier.pop())

    def explore(self, exploration: Exploration | None) -> None:
        """Turn to another exploration, or to the start of one."""
        if self.exploration:
            self.set_aside.append(self.exploration)
        self.exploration = exploration

    def undo_answer(self) -> None:
        if self.exploration and self.exploration.answers:
            self.exploration = self.exploration.undo()
        else:
            self.exploration = self.set_aside.pop() if self.set_aside else None

    def saved(self) -> str | None:
        """What the user has made, as text for `restore`. A large table is not kept."""
        sheet, is_own = self.sheet, self.title is None and self.sheet.is_small
        if not is_own and not self.exploration:
            return None
        table = None
        if is_own:
            table = (sheet.objects, sheet.columns, sheet.whole.cells.tolist(), sheet.has_class)
        exploration = save_exploration(self.exploration).decode() if self.exploration else None
        return msgspec.json.encode(_Saved(self.topic, self.title, table, exploration)).decode()

    def restore(self, text: str) -> None:
        saved = msgspec.json.decode(text, type=_Saved)
        if saved.table:
            self.open(Sheet.of(*saved.table))
        elif saved.title in CLASSICS:
            self.open_classic(saved.title)
        if saved.exploration:
            self.explore(open_exploration(saved.exploration.encode()))
        self.topic = saved.topic

    def _turn_to(self, sheet: Sheet, title: str | None) -> None:
        """What is selected stays so while only crosses change."""
        old = self.sheet
        if (sheet.objects, sheet.attributes) != (old.objects, old.attributes):
            self.select(())
        self.sheet, self.title = sheet, title


def current_lesson() -> Lesson:
    return state.current().page_state(Lesson)
