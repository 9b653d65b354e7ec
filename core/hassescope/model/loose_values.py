"""Settings as people give them in Python, turned into the plain values that `Settings` holds."""

from collections.abc import Iterable
from typing import Any

import msgspec

from hassescope.base.errors import InputError


def spelled_out(field: str, names: str | None, value: Any) -> Any:
    """Names and cells as text, since a DataFrame's may be numbers, and one item as a list.

    `names` is what the setting names in the table, as its `Part` says.
    """
    if names == "rules":
        return rule_texts(value)
    if (value := plain(value)) is None:
        return None
    if field in ("before", "after"):
        return "..".join(str(each).replace("T00:00:00", "") for each in _items(value))
    if names in ("column", "value") and isinstance(value, int | float):
        return str(value)
    if field in ("ignore", "locked"):
        return [*map(str, _items(value))]
    if names == "columns":
        return [str(each) for each in _items(value) if each != ""]
    if field in ("missing", "orders") and isinstance(value, dict):
        return {str(name): [*map(str, _items(cells))] for name, cells in value.items()}
    if field == "own_cuts" and isinstance(value, dict):
        return {str(name): _items(cuts) for name, cuts in value.items()}
    return value


def rule_texts(rules: Any) -> tuple[str, ...]:
    """Each rule as it is printed. The class of conditions is not imported, as it needs pandas."""

    def text(rule: Any) -> str:
        if isinstance(rule, list | tuple):
            return " and ".join(map(text, rule))
        return str(getattr(rule, "rule", rule))

    if isinstance(rules, str) or not isinstance(rules, Iterable):
        rules = [] if rules is None else [rules]
    return tuple(filter(None, map(text, rules)))


def plain(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=_from_notebook)


def _from_notebook(value: Any) -> Any:
    """A value of numpy or pandas."""
    if hasattr(value, "start_time") or hasattr(value, "to_pydatetime"):  # A period, or a moment.
        return str(value).removesuffix(" 00:00:00").replace("/", "..")
    if not hasattr(value, "tolist"):
        raise InputError(f"{value!r} cannot be a setting.")
    return value.tolist()


def _items(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
