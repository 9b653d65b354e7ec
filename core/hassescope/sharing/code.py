"""The command line and the Python that give a discovery again."""

import shlex

from hassescope.conditions import format_value
from hassescope.discovery import Discovery
from hassescope.evidence import Shuffles
from hassescope.settings import Settings

SETTINGS_FILE = "settings.json"

_OPTIONS = {
    "target": "--target",
    "positive": "--positive",
    "ignore": "--ignore",
    "mode": "--mode",
    "memory_limit": "-L",
    "quality": "--quality",
    "min_size": "--min-size",
    "max_conditions": "--max-conditions",
    "top": "--top",
    "textbook": "--textbook",
}


def command_line(discovery: Discovery, file: str) -> str:
    words = ["hassescope", "discover", f"./{file}" if file.startswith("-") else file]
    changed = discovery.settings.changed()
    for name, option in _OPTIONS.items():
        values = changed.get(name, ())
        for value in values if isinstance(values, tuple) else [values]:
            words += [option] if value is True else [option, format_value(value)]
    if needs_settings_file(discovery.settings):
        words += ["--settings", SETTINGS_FILE]
    if method := _method(discovery):
        words += ["--validate", method]
    return shlex.join(words)


def needs_settings_file(settings: Settings) -> bool:
    return not settings.changed().keys() <= _OPTIONS.keys()


def python_code(discovery: Discovery, file: str) -> str:
    options = [f"    {name}={value!r}," for name, value in discovery.settings.changed().items()]
    lines = [
        "import hassescope as hs",
        "",
        "result = hs.discover(",
        f"    {file!r},",
        *options,
        ")",
    ]
    if method := _method(discovery):
        lines.append(f"result = hs.validate(result, {method!r})")
    return "\n".join([*lines, "result.to_frame()"])


def _method(discovery: Discovery) -> str | None:
    if discovery.validation is None:
        return None
    return "permutation" if isinstance(discovery.validation, Shuffles) else "holdout"
