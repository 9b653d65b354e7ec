"""The settings of the questions that follow from a result."""

from collections.abc import Sequence

from hassescope.discovery.editing import rule_columns
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition, describe
from hassescope.model.settings import Settings


def inside(found: Discovery, rule: Sequence[Condition]) -> Settings:
    """Each look inside is one more item of `within`, so that the way back can be told."""
    return found.settings.replace(
        within=[*found.settings.within, describe(found.problem.own(rule))]
    )


def knowing(found: Discovery, known: str | Sequence[Condition]) -> Settings:
    """With a column or a rule given. What is left of a class is a number, with its own measure."""
    settings = found.settings
    text = known if isinstance(known, str) else describe(found.problem.own(known))
    return settings.replace(
        given=[*dict.fromkeys([*settings.given, text])],
        only=[name for name in settings.only if name != text],
        quality=settings.quality if found.problem.target.is_numeric else None,
    )


def free_columns(found: Discovery) -> list[str]:
    """Those that could still be given, or be the only ones in rules."""
    names = rule_columns(found.problem.table, found.settings.target)
    return [name for name in names if name not in found.settings.given]
