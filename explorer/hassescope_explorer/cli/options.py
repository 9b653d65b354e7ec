"""The settings as options. Their defaults and checks are those of `Settings`."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import click

from hassescope.base.errors import InputError
from hassescope.model.settings import (
    PARTS,
    READ_BY,
    Form,
    Kind,
    Mode,
    Order,
    Quality,
    Scale,
    Settings,
)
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


def _one_of(values: object) -> "click.Choice[str]":
    return click.Choice(get_args(values), case_sensitive=False)


def _per_column(kind: object, metavar: str) -> dict[str, Any]:
    return {"type": (str, kind), "multiple": True, "metavar": f"COLUMN {metavar}"}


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


_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_COLUMNS = {"multiple": True, "metavar": "COLUMN"}
_RULES = {"multiple": True, "metavar": "RULE"}
_COUNT = {"type": int, "metavar": "N"}


def _part(field: str) -> tuple[str, dict[str, Any]]:
    """The option for a part of the question."""
    name, hint = field.replace("_", "-"), get_type_hints(Settings)[field]
    if hint is bool:
        return f"--{name}/--no-{name}", {}
    if values := [each for each in (hint, *get_args(hint)) if get_origin(each) is Literal]:
        return f"--{name}", {"type": _one_of(values[0])}
    shapes = {"column": _COLUMN, "columns": _COLUMNS, "rules": _RULES}
    return f"--{name}", shapes.get(str(PARTS[field].names), {"metavar": "VALUE"})


_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    **{field: _part(field) for field in PARTS},
    "evidence": ("--evidence", {"type": float, "metavar": "LEVEL"}),
    "group_categories": ("--group-categories/--no-group-categories", {}),
    "memory_limit": ("-L --memory-limit", _COUNT),
    "top": ("--top", _COUNT),
    "diverse": ("--diverse/--no-diverse", {}),
    "quality": ("--quality", {"type": _one_of(Quality)}),
    "sharp": ("--sharp/--large", {}),
    "min_size": ("--min-size", {"type": count_or_share, "metavar": "N"}),
    "max_conditions": ("--max-conditions", _COUNT),
    "textbook": ("--textbook/--fast", {}),
    "order": ("--order", {"type": _one_of(Order)}),
    "mode": ("--mode", {"type": _one_of(Mode)}),
    "alpha": ("--alpha", {"type": float, "metavar": "LEVEL"}),
    "max_cuts": ("--max-cuts", _COUNT),
    "quantiles": ("--quantiles", _COUNT),
    "add_quantiles": ("--add-quantiles/--no-add-quantiles", {}),
    "own_cuts": ("--cut", _per_column(str, "VALUE")),
    "locked": ("--lock", _COLUMNS),
    "scale": ("--scale", {"type": _one_of(Scale)}),
    "scales": ("--column-scale", _per_column(_one_of(Scale), "SCALE")),
    "negations": ("--negations/--no-negations", {}),
    "ignore": ("--ignore", _COLUMNS),
    "sheet": ("--sheet", {"metavar": "NAME"}),
    "table": ("--table", {"metavar": "NAME"}),
    "query": ("--query", {"metavar": "SQL"}),
    "sample_rows": ("--sample-rows", _COUNT),
    "sample_seed": ("--sample-seed", _COUNT),
    "encoding": ("--encoding", {"metavar": "NAME"}),
    "separator": ("--separator", {"metavar": "CHARACTER"}),
    "header_row": ("--header-row", _COUNT),
    "read_as": ("--read-as", {"type": _one_of(Form)}),
    "decimal": ("--decimal", {"type": click.Choice([".", ","])}),
    "day_first": ("--day-first/--month-first", {}),
    "kinds": ("--type", _per_column(_one_of(Kind), "TYPE")),
    "missing": ("--missing", _per_column(str, "MARK")),
    "orders": ("--ordered", _per_column(str, "A,B,C")),
}

NAMES = {field: re.split("[ /]", names)[0] for field, (names, _) in _OPTIONS.items()}
"""As messages call the settings."""
EVERYTHING = tuple(_OPTIONS)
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

        for field in reversed(_OPTIONS):
            if field in fields:
                _option(field)(with_settings)
        help_text = "Settings as the explorer exports them. Other options overrule them."
        return click.option("--settings", type=FILE, help=help_text)(with_settings)

    return decorate


def _option(field: str) -> Callable[[Command], Command]:
    names, keywords = _OPTIONS[field]
    default = getattr(Settings(), field)
    if isinstance(default, bool):
        default = names.split("/")[not default]
    help_text = f"{HELP[field]}  [default: {default}]" if default else HELP[field]
    return click.option(*names.split(), field, default=None, help=help_text, **keywords)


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
