"""What is handed on without rows holds no cell but those that its rules and its question name.

Notices and errors put every cell in quotes, as `repr` does. So whatever stands in quotes is
withheld here, unless it is known to be harmless. A new notice needs no care beyond its quotes.
"""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict, replace

from hassescope.base.formatting import clipped
from hassescope.discovery.problem import Problem
from hassescope.discovery.trials import Trial
from hassescope.model.conditions import Condition
from hassescope.model.settings import Settings
from hassescope.questions.scope import columns_in
from hassescope.reading.types.cells import NO_FIGURE

WITHHELD = "[withheld]"

_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_SEVERAL = re.compile(r"\[withheld\](?:(?:,| and) \[withheld\])+(?: and [\d,]+ more)?")
_OWN_WORDS = {"", "no value", "read as", "%", "$", "€", "£", *NO_FIGURE}


class Discretion:
    def __init__(self, problem: Problem, rules: Iterable[Sequence[Condition]]) -> None:
        self._problem = problem
        self._named = {(c.column, each) for rule in rules for c in rule for each in _values(c)}
        asked = [problem.target.positive, *asdict(problem.question.settings).values()]
        harmless = {*_OWN_WORDS, *problem.table.columns, *(value for _, value in self._named)}
        harmless |= {each for each in asked if isinstance(each, str)}
        self._harmless = {repr(form) for each in harmless for form in (each, clipped(each))}

    def sentence(self, text: str) -> str:
        text = _QUOTED.sub(lambda found: found[0] if found[0] in self._harmless else WITHHELD, text)
        return _SEVERAL.sub(WITHHELD, text)

    def sentences(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.sentence, texts)))

    def trial(self, trial: Trial | None) -> Trial | None:
        if trial is None:
            return None
        return replace(
            trial,
            checks=tuple(
                replace(each, obstacle=each.obstacle and self.sentence(each.obstacle))
                for each in trial.checks
            ),
            obstacle=trial.obstacle and self.sentence(trial.obstacle),
            notices=self.sentences(trial.notices),
        )

    def settings(self, settings: Settings) -> Settings:
        """Without the cells that were named for columns which were then left out."""
        question = self._problem.question
        scope = columns_in([question.within, *question.given])
        unused = {*settings.ignore} - {*question.columns, *scope}
        by_column = {name: getattr(settings, name) for name in ("missing", "orders")}
        return settings.replace(
            **{
                field: {name: cells for name, cells in entries.items() if name not in unused}
                for field, entries in by_column.items()
            }
        )

    def intent(self, intent: Iterable[int]) -> list[str]:
        """The names of what a group's rows share, but for categories that no rule names."""
        attributes = (self._problem.context.attributes[number] for number in intent)
        return [each.name for each in attributes if all(map(self.allows, each.conditions))]

    def allows(self, condition: Condition) -> bool:
        return self._problem.table.columns[condition.column].is_quantity or all(
            (condition.column, value) in self._named for value in _values(condition)
        )


def _values(condition: Condition) -> tuple[str, ...]:
    value = condition.value
    return value if isinstance(value, tuple) else (value,) if isinstance(value, str) else ()
