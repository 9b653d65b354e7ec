"""The tables of a tab: the open one, those in the list, and the way back from a bad one."""

from typing import NamedTuple

from hassescope.model.settings import Settings
from hassescope.reading import Upload
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.session.table_work import Source, TableWork, name_of

MOST_UNTOUCHED = 5
"""How many of the user's tables stay in the list although nothing was done with them."""


class Pending(NamedTuple):
    """A file that could not be read with these settings."""

    source: Source
    settings: Settings
    error: str


class TableList:
    def __init__(self, first: TableWork) -> None:
        self.open = first
        self.listed: list[TableWork] = []
        """Those that have been read, the newest first."""
        self._last_read: TableWork | None = None

    @property
    def all(self) -> list[TableWork]:
        return list(dict.fromkeys([self.open, *self.listed]))

    def turn_to(self, source: Source) -> None:
        known = (each for each in self.listed if each.source == source)
        self.open = next(known, None) or TableWork(source, Settings())

    def remove(self, other: TableWork) -> None:
        """Take a table that is not open off the list, with all the work on it."""
        if other in self.listed and other not in (self.open, self._last_read):
            self.listed.remove(other)
            for run in other.runs.all:
                other.runs.remove(run)

    def note_as_read(self) -> None:
        left, self._last_read = self._last_read, self.open
        if left and left is not self.open:
            left.runs.stop_search()
            if not left.is_searched:
                left.kept = {}  # Reading it again costs less than holding it.
        if self.open not in self.listed:
            self._add(self.open)

    def go_back(self) -> bool:
        """Return to the last data and settings that gave a table, if there are any."""
        failed, last = self.open, self._last_read
        if last is None or last.readable is None:
            return False
        if failed is last and last.settings == last.readable:
            return False
        self.open, last.settings = last, last.readable
        return True

    def duplicate(self) -> "TableList":
        copies = {work: work.duplicate() for work in self.all}
        twin = TableList(copies[self.open])
        twin.listed = [copies[work] for work in self.listed]
        twin._last_read = self._last_read and copies[self._last_read]
        return twin

    def _add(self, new: TableWork) -> None:
        """Put it first, under a title of its own, and drop the oldest that hold no work."""
        if new.sample:
            new.title = new.sample.title
        else:
            taken = {each.title for each in self.listed} | {each.title for each in SAMPLES.values()}
            name = name_of(new.source, new.settings)
            titles = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
            new.title = next(title for title in titles if title not in taken)
        self.listed.insert(0, new)
        uploads = (each for each in self.listed if isinstance(each.source, Upload))
        for old in [each for each in uploads if each.is_untouched][MOST_UNTOUCHED:]:
            self.listed.remove(old)
