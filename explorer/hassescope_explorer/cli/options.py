"""The settings as options. Their defaults and checks are those of `Settings`."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click

from hassescope.base.errors import InputError
from hassescope.model.options import option_against, option_for
from hassescope.model.settings import PARTS, READ_BY, Settings
from hassescope_explorer.session.wording import HELP

Command = Callable[..., None]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Source(click.Path):
    """A file or a folder as a path. A URL or a pattern stays text."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        is_text = isinstance(value, str) and re.search(r"^\w[\w+]+://|[*?\[]", value)
        if is_text and not os.path.exists(value):  # noqa: PTH110
            return value
        return super().convert(value, param, ctx)


SOURCE = _Source(exists=True, path_type=Path)
file = click.argument("file", type=SOURCE)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
seed = click.option("--seed", type=int, metavar="N", help="The seed of all random choices.")
OUTPUT = click.Path(dir_okay=False, path_type=Path)


def share(text: str) -> float:
    """0.9 or 90%."""
    return float(f"{text[:-1]}e-2" if text.endswith("%") else text)


def count_or_share(text: str) -> float:
    if text.endswith("%") and not share(text) < 1:
        raise ValueError(f"a share must be below 100%, not {text}.")
    return share(text)


def support(text: str) -> float:
    """All objects, as `100%`, would read as the count 1, so they are given as the largest share."""
    if text.endswith("%") and share(text) > 1:
        raise ValueError(f"a share must be at most 100%, not {text}.")
    return min(share(text), 1 - 1e-12) if text.endswith("%") else share(text)


_HINTS = get_type_hints(Settings)
_METAVARS = {
    **dict.fromkeys(("sheet", "table", "encoding"), "NAME"),
    **dict.fromkeys(("evidence", "alpha"), "LEVEL"),
    **dict.fromkeys(("ignore", "locked"), "COLUMN"),
    **{"query": "SQL", "separator": "CHARACTER", "own_cuts": "COLUMN VALUE"},
    **{"scales": "COLUMN SCALE", "kinds": "COLUMN TYPE"},
    **{"missing": "COLUMN MARK", "orders": "COLUMN A,B,C"},
}
_NAMED = {"column": "COLUMN", "columns": "COLUMN", "rules": "RULE", "value": "VALUE"}

NAMES = {field: option_for(field) for field in _HINTS}
"""As messages call the settings."""

EVERYTHING = tuple(
    field
    for stage in ("target", "search", "cuts", "context", "table", "file")
    for field in READ_BY[stage]
)
"""In the order of the help."""
READING = (*READ_BY["file"], *READ_BY["table"])
CUTTING = ("target", "alpha", "max_cuts", "quantiles", "own_cuts", "locked", *READING)
SCALING = ("mode", "scale", "scales", "negations", *CUTTING)


def settings_options(*fields: str) -> Callable[[Command], Command]:
    """Give a command `--settings` and an option for each field. It gets them as one `settings`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_settings(settings: Path | None, **arguments: Any) -> None:
            base = Settings.from_json(settings.read_bytes()) if settings else Settings()
            passed = {field: arguments.pop(field) for field in fields}
            changes = {
                field: _merged(field, getattr(base, field), value)
                for field, value in passed.items()
                if value not in (None, ())
            }
            command(settings=base.replace(**changes), **arguments)

        for field in reversed(EVERYTHING):
            if field in fields:
                _option(field)(with_settings)
        help_text = "Settings as the explorer exports them. Other options overrule them."
        return click.option("--settings", type=FILE, help=help_text)(with_settings)

    return decorate


def _option(field: str) -> Callable[[Command], Command]:
    """It takes what the setting's type says."""
    hint, default, names = _HINTS[field], getattr(Settings(), field), [option_for(field)]
    if get_origin(hint) in (Union, UnionType):
        hint = get_args(hint)[0]  # The other is None.
    shape = {} if hint is bool else _shape(field, hint)
    if hint is bool:
        both = option_for(field), option_against(field)
        names, default = ["/".join(both)], None if default is None else both[not default]
    elif field == "memory_limit":
        names.append("--memory-limit")
    help_text = f"{HELP[field]}  [default: {default}]" if default else HELP[field]
    return click.option(*names, field, default=None, help=help_text, **shape)


def _shape(field: str, hint: Any) -> dict[str, Any]:
    if get_origin(hint) is Literal:
        return {"type": _choice_or_text(hint)}
    if hint in (int, float):
        number = count_or_share if field == "min_size" else hint
        return {"type": number, "metavar": _METAVARS.get(field, "N")}
    return {
        "type": (str, _choice_or_text(get_args(hint)[1])) if get_origin(hint) is dict else str,
        "metavar": _NAMED[str(PARTS[field].names)] if field in PARTS else _METAVARS[field],
        "multiple": hint is not str,
    }


def _choice_or_text(hint: Any) -> Any:
    is_choice = get_origin(hint) is Literal
    return click.Choice(get_args(hint), case_sensitive=False) if is_choice else str


def _merged(field: str, saved: Any, passed: Any) -> Any:
    """A repeated option adds to the saved columns; any other replaces the saved value."""
    if isinstance(saved, tuple):
        return saved + passed
    if not isinstance(saved, dict):
        return passed
    if field in ("missing", "own_cuts"):
        passed = [(name, [value for each, value in passed if each == name]) for name, _ in passed]
    elif field == "orders":
        passed = [(name, [each.strip() for each in order.split(",")]) for name, order in passed]
    return saved | dict(passed)


def given(arguments: dict[str, int | None]) -> dict[str, Any]:
    """The others keep the library's defaults."""
    return {name: value for name, value in arguments.items() if value is not None}


def require_target(settings: Settings) -> None:
    if settings.target is None and settings.period is None:
        raise InputError("Name the column to explain with --target.")
