"""A value with Undo and Redo."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")

MOST_UNDONE = 200


@dataclass
class History(Generic[T]):
    now: T
    earlier: list[T] = field(default_factory=list)
    later: list[T] = field(default_factory=list)
    """What was undone, the next to redo last."""

    def change(self, value: T) -> None:
        self.now, self.earlier, self.later = value, [*self.earlier, self.now][-MOST_UNDONE:], []

    def undo(self) -> None:
        self._move(self.earlier, self.later)

    def redo(self) -> None:
        self._move(self.later, self.earlier)

    def _move(self, source: list[T], sink: list[T]) -> None:
        if source:
            sink.append(self.now)
            self.now = source.pop()
