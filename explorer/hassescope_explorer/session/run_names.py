"""Names that tell runs apart: each says only what is not the same in all."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from hassescope.base.formatting import with_commas
from hassescope.model.settings import Settings
from hassescope_explorer.session.wording import LABELS, VALUES

_FORMS = {
    "within": "inside {}",
    "given": "given {}",
    "only": "only {}",
    "ignore": "without {}",
    "memory_limit": "L = {}",
    "mode": "{} cuts",
    "textbook": "{}",
}
_SAID_AT_DEFAULT = ("mode", "memory_limit", "textbook", "direction")


def differences(all_settings: Sequence[Settings]) -> list[str]:
    """For each, the choices in which it differs from some other. It may be nothing."""
    choices = [dict(_choices(each)) for each in all_settings]

    def phrases(own: dict[str, list[str]]) -> Iterator[str]:
        for field, items in own.items():
            rare = [item for item in items if any(item not in each[field] for each in choices)]
            form = _FORMS.get(field, f"{LABELS.get(field, field).replace('_', ' ').lower()}: {{}}")
            if rare:
                yield form.format(with_commas(rare, 4))

    return ["; ".join(phrases(own)) for own in choices]


def _choices(settings: Settings) -> Iterator[tuple[str, list[str]]]:
    """Each setting as a list of items in words, which is empty if there is nothing to say."""
    values, defaults = _meant(settings), _meant(Settings())
    for field, value in values.items():
        if value == defaults[field] and field not in _SAID_AT_DEFAULT:
            yield field, []
        elif field in ("mode", "textbook", "quality", "order"):
            yield field, [VALUES.get(value, str(value))]
        elif isinstance(value, dict):
            yield field, [f"{column} ({_words(own)})" for column, own in value.items()]
        else:
            yield field, [*map(_words, value if isinstance(value, tuple) and value else [value])]


def _meant(settings: Settings) -> dict[str, Any]:
    """Two defaults depend on the algorithm, and a class belongs with its target."""
    return msgspec.structs.asdict(settings) | {
        "target": " = ".join(filter(None, (settings.target, settings.positive))),
        "positive": None,
        "evidence": settings.evidence_level if settings.tests_evidence else False,
        "group_categories": settings.groups_categories,
    }


def _words(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.12g}"
        case tuple():
            return with_commas(map(_words, value), 4) or "none"
    return str(value) or "none"
