"""The parts of a date in SQL, cut out of its text: no two databases parse dates alike."""

import datetime
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from hassescope.sharing.dialects import Dialect
from hassescope.sharing.file_column import Cells, FileColumn
from hassescope.sharing.written_dates import last_year

_PATTERNS = {"%Y": ["____"]} | {part: ["_", "__"] for part in ("%d", "%m", "%H")}


class Place(NamedTuple):
    """Where a part of a date stands, in the cells that fit a pattern of SQL's LIKE."""

    pattern: str
    start: int
    width: int


def places(form: str, directive: str) -> Iterator[Place]:
    """One for each way to write the numbers up to it with one digit or two. The widest is last."""
    parts = re.findall(r"%\w|.", form)
    if directive not in parts:
        return
    at = parts.index(directive)
    ways = (_PATTERNS.get(part, [re.sub("%.", "__", part)]) for part in parts[: at + 1])
    ending = parts[at + 1] + "%" if parts[at + 1 :] else ""
    for *before, own in product(*ways):
        yield Place("".join([*before, own, ending]), len("".join(before)), len(own))


class WrittenDates(NamedTuple):
    """Each part comes as SQL, with what that gives for the column's cells."""

    source: FileColumn
    dialect: Dialect
    zone: datetime.tzinfo | None

    def iso_date(self) -> tuple[str, Cells] | None:
        """The day as ISO text, if the cells write it in digits."""
        parts = [self.part(each) for each in ("%Y", "%m", "%d")]
        (year, years), (month, months), (day, days) = parts
        iso = years + "-" + months + "-" + days
        typed = self.source.typed.frame[self.source.name]
        differs = iso.iloc[self.source.counted].to_numpy() != typed.dt.strftime("%Y-%m-%d")
        if differs[typed.notna()].any():
            return None
        return self.dialect.joined(year, "'-'", month, "'-'", day), iso

    def part(self, directive: str) -> tuple[str, Cells]:
        """The characters of a cell that this part of its date's format stands for."""
        form = self.source.column.date_format
        form = form if form and "%" in form else "%Y-%m-%d %H"
        if directive == "%Y" and "%y" in form:
            return self._with_century(*self.part("%y"))
        whole = f"CAST({self._on_own_clock} AS {self.dialect.text_type})"
        texts, text = self.source.cells.astype("str"), self.dialect.text
        *narrow, widest = [*places(form, directive)] or [Place("", 0, 0)]

        def at(place: Place) -> tuple[str, Cells]:
            source = f"SUBSTR({whole}, {place.start + 1}, {place.width})"
            digits = texts.str[place.start : place.start + place.width]
            if place.width == 1:
                return self.dialect.joined("'0'", source), "0" + digits
            return source, digits

        source, digits = at(widest)
        if not texts.str.contains(r"(?:^|\D)\d(?:\D|$)").any() or not narrow:
            return source, digits
        for place in reversed(narrow):
            pattern = re.escape(place.pattern).replace("_", ".").replace("%", ".*")
            digits = digits.mask(texts.str.fullmatch(pattern), at(place)[1])
        cases = " ".join(f"WHEN {whole} LIKE {text(p.pattern)} THEN {at(p)[0]}" for p in narrow)
        return f"CASE {cases} ELSE {source} END", digits

    def _with_century(self, source: str, digits: Cells) -> tuple[str, Cells]:
        century, last = divmod(last_year(self.source), 100)
        test = f"CASE WHEN {source} <= '{last:02}' THEN '{century}' ELSE '{century - 1}' END"
        centuries = (digits <= f"{last:02}").map({True: str(century), False: str(century - 1)})
        return self.dialect.joined(test, source), centuries.astype("str") + digits

    @property
    def _on_own_clock(self) -> str:
        """A zone without a name is an offset, whose sign databases read in opposite ways."""
        if not (self.zone and self.dialect.in_zone):
            return str(self.source)
        offset = self.zone.utcoffset(None)
        name = self.dialect.text(str(self.zone) if offset is None else "UTC")
        clock = self.dialect.in_zone.format(self.source, name)
        return f"({clock}) + INTERVAL '{offset.total_seconds():.0f}' SECOND" if offset else clock
