"""The command line and the Python that give a discovery again."""

import shlex

from hassescope.discovery.evidence import Shuffles, Validation
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.validation import REPEATS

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
    if discovery.validation:
        words += ["--validate", _method(discovery.validation)]
        words += [f"--{name}={value}" for name, value in _unusual(discovery.validation).items()]
    return shlex.join(words)


def needs_settings_file(settings: Settings) -> bool:
    return not settings.changed().keys() <= _OPTIONS.keys()


def python_code(discovery: Discovery, file: str) -> str:
    source = "frame" if file == Table.name else repr(file)
    options = [f"{name}={value!r}" for name, value in discovery.settings.changed().items()]
    arguments = "".join(f"    {each},\n" for each in (source, *options))
    lines = ["import hassescope as hs", "", f"result = hs.discover(\n{arguments})"]
    if test := discovery.validation:
        own = "".join(f", {name}={value}" for name, value in _unusual(test).items())
        lines.append(f"result = hs.validate(result, {_method(test)!r}{own})")
    return "\n".join([*lines, "result.to_frame()"])


def _unusual(test: Validation) -> dict[str, int]:
    """The test's options that are not at their defaults."""
    options = {"seed": test.seed} if test.seed else {}
    if isinstance(test, Shuffles) and test.repeats != REPEATS:
        options["repeats"] = test.repeats
    return options


def _method(test: Validation) -> str:
    return "permutation" if isinstance(test, Shuffles) else "holdout"
