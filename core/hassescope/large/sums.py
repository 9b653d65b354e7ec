"""A table's rows, summed by which conditions they pass. Any rule's figures follow from these."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.model.conditions import Condition
from hassescope.model.rule_text import Rule
from hassescope.model.table import Table
from hassescope.model.target import Target, numbers_of
from hassescope.questions import Question
from hassescope.questions.change.question import Change
from hassescope.questions.mean import Mean
from hassescope.questions.rate import Rate
from hassescope.questions.ratio import Ratio
from hassescope.reading.engines.relation import ROWS, Relation
from hassescope.sharing.in_engine import EngineRules, bit

_WORD = 30
"""The bits of one key."""

SUMS = {
    "count": "",
    "mass": "w",
    "amount": "wy",
    "size": "wx",
    "dd": "wwdd",
    "dx": "wwdx",
    "xx": "wwxx",
}
"""Each is a sum of the row's count times these: its weight w, its target y, its denominator x,
and d, which is y less what is usual for x. Squares of y would lose the digits of a large mean."""


def has_levels(question: Question) -> bool:
    """Whether its figure follows from sums."""
    return type(question) in (Rate, Mean, Ratio, Change)


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row of `sums` is for rows that agree in their conditions, class and period."""

    sums: pd.DataFrame
    passing: dict[Condition, Bools]

    def mask(self, conditions: Sequence[Condition]) -> Bools:
        masks = [np.ones(len(self.sums), np.bool_), *(self.passing[each] for each in conditions)]
        return np.asarray(np.all(masks, axis=0))

    def size(self, mask: Bools) -> int:
        return round(float(self.sums["count"][mask].sum()))

    def asked(self, question: Question) -> Question:
        """The question about a row for each group, which has its means and counts for its rows."""
        sums, target = self.sums, question.target
        weights = (sums["mass"] / sums["count"]).to_numpy() if question.settings.weight else None
        counts = sums["count"].round().to_numpy(np.int64)
        values = sums["amount"] / sums["mass"] if target.is_numeric else sums["is_sought"] > 0
        scaled = None if weights is None else weights / np.average(weights, weights=counts)
        own: dict[str, Any] = {
            "target": Target(target.column, target.positive, values.to_numpy(), counts, scaled),
            "sizes": (sums["size"] / sums["mass"]).to_numpy(),
            "is_later": sums["is_later"].to_numpy() > 0,
            "weights": weights,
            "surplus": 1.0,
            "units": (),
        }
        return replace(question, **{f.name: own[f.name] for f in fields(question) if f.name in own})


class Summing:
    def __init__(
        self, relation: Relation, sql: EngineRules, question: Question, scope: str
    ) -> None:
        self._relation, self._sql, self._question, self._scope = relation, sql, question, scope

    def by(self, conditions: Sequence[Condition], listed: Sequence[Rule]) -> Groups:
        """One scan. `first` is the place of the first listed rule that takes the rows."""
        sql, question, target = self._sql, self._question, self._question.target
        every = dict.fromkeys([*conditions, *(each for rule in listed for each in rule)])
        names = {each: f"t{place}" for place, each in enumerate(every)}
        cells = {names[each]: bit(sql.test(each)) for each in every} | self._factors()
        is_class = has_levels(question) and not target.is_numeric
        is_sought = [Condition(target.column, "=", target.positive)] if is_class else None
        later = question.periods[1].conditions if isinstance(question, Change) else None
        cells |= {"is_sought": bit(sql.rule(is_sought))} if is_sought else {}
        cells |= {"is_later": bit(sql.rule(later))} if later else {}
        takers = (
            f"WHEN {' AND '.join(f'{names[each]} = 1' for each in rule) or '1 = 1'} THEN {place}"
            for place, rule in enumerate(listed)
        )
        keys: dict[str, str] = {name: name for name in ("is_sought", "is_later") if name in cells}
        keys |= {"first": f"CASE {' '.join(takers)} ELSE {len(listed)} END"} if listed else {}
        for start in range(0, len(conditions), _WORD):
            word = enumerate(conditions[start : start + _WORD])
            keys[f"word{start // _WORD}"] = " + ".join(f"{2**at} * {names[c]}" for at, c in word)
        totals = {name: self._total(letters, cells) for name, letters in SUMS.items()}
        distinct = list(dict.fromkeys(totals.values()))
        inner = ", ".join(f"{each} AS {name}" for name, each in cells.items()) or "1 AS one"
        select = (
            f"SELECT {', '.join([*keys.values(), *distinct])} "
            f"FROM (SELECT {inner} FROM {ROWS} WHERE {self._answering()}) tested"
        )
        if keys:
            select += f" GROUP BY {', '.join(str(place + 1) for place in range(len(keys)))}"
        rows = self._relation.figures("Counting the rules on all rows", select)
        found = pd.DataFrame(rows, columns=[*keys, *distinct]).astype(float).dropna()
        # Sums in one order give the same last digits.
        found = found.sort_values([*keys], ignore_index=True)
        sums = found[[*keys]].assign(**{name: found[each] for name, each in totals.items()})
        passing = {
            each: sums[f"word{at // _WORD}"].to_numpy(np.int64) >> at % _WORD & 1 > 0
            for at, each in enumerate(conditions)
        }
        absent = {name: 0.0 for name in ("is_sought", "is_later", "first") if name not in keys}
        return Groups(self._completed(sums.assign(**absent)), passing)

    def _answering(self) -> str:
        sql, question = self._sql, self._question
        tests = [*map(sql.is_present, question.columns), self._scope]
        weighing = filter(None, (question.settings.count, question.settings.weight))
        tests += [f"{sql.number(name)} > 0" for name in weighing]
        own = (each for each in question.row_conditions if each.op != "!=")
        return " AND ".join([*tests, *map(sql.test, own)])

    def _factors(self) -> dict[str, str]:
        """Those that are not 1 in every row."""
        question, settings = self._question, self._question.settings
        columns = {"k": settings.count}
        if has_levels(question):
            target = settings.target if question.target.is_numeric else None
            columns |= {"w": settings.weight, "x": settings.per, "y": target}
        double = self._relation.engine.double
        return {key: double.format(self._sql.number(name)) for key, name in columns.items() if name}

    def _total(self, letters: str, cells: dict[str, str]) -> str:
        """A class is the same within a group, so its sums follow from the others."""
        usual = f"{usual_level(self._question):.17e}{' * x' * ('x' in cells)}"
        named = {each: each for each in "kwxy" if each in cells}
        named |= {"d": f"(y - {usual})"} if "y" in cells else {}
        product = " * ".join(named[each] for each in "k" + letters if each in named)
        return f"SUM({product})" if product else "COUNT(*)"

    def _completed(self, sums: pd.DataFrame) -> pd.DataFrame:
        if self._question.target.is_numeric:
            return sums
        y, usual = sums["is_sought"], usual_level(self._question)
        return sums.assign(
            amount=y * sums["mass"],
            dd=y * (sums["dd"] - 2 * usual * sums["dx"]) + usual**2 * sums["xx"],
            dx=y * sums["dx"] - usual * sums["xx"],
        )


def usual_level(question: Question) -> float:
    return 0.0 if isinstance(question, Change) else question.overall or 0.0


def sums_of_sample(table: Table, question: Question) -> pd.DataFrame:
    """The terms of `SUMS`, for each row in memory."""
    settings, ones = question.settings, np.ones(len(table))
    k, w, x = (
        numbers_of(table, name, "column") if name else ones
        for name in (settings.count, settings.weight, settings.per)
    )
    y: Floats = question.target.values.astype(float)
    factors = {"w": w, "x": x, "y": y, "d": y - usual_level(question) * x}
    terms = {
        name: np.prod([k, *map(factors.__getitem__, letters)], axis=0)
        for name, letters in SUMS.items()
    }
    return pd.DataFrame(terms)


def level_and_error(sums: "pd.Series[float]", usual: float) -> tuple[float, float] | None:
    """Of the rows that these sums are of, as if they were independent."""
    if sums["count"] < 0.5 or sums["size"] <= 0:
        return None
    level = sums["amount"] / sums["size"]
    lead = level - usual
    squares = sums["dd"] - 2 * lead * sums["dx"] + lead**2 * sums["xx"]
    return float(level), float(np.sqrt(max(squares, 0.0)) / sums["size"])
