"""The command line and the Python that give a discovery again."""

from collections.abc import Iterator
from typing import Any

from hassescope.base.escaping import shell_command
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import Shuffles, Trial
from hassescope.model.conditions import format_value
from hassescope.model.options import option_against, option_for
from hassescope.model.settings import Settings
from hassescope.validation import REPEATS

SETTINGS_FILE = "settings.json"


def caveat(discovery: Discovery) -> str | None:
    """Why the code may give another result than this one; None if it gives the same."""
    if discovery.provenance.is_outdated:
        return "An earlier release found these rules. The code asks the same, but may list others."
    if discovery.findings.stopped or discovery.findings.ending is None:
        return "This search was stopped. The code runs it to its end, and may list other rules."
    return None


def command_line(discovery: Discovery, file: str | None = None) -> str | None:
    """It gives the same list; None if the rows are not those of a file, whose path is `file`.

    No option shuffles a half or edits a rule. A held-out test beside the list of all rows takes a
    second line, unless it stands beside shuffles of the same seed.
    """
    if discovery.provenance.file is None:
        return None
    file, settings = file or discovery.provenance.file, _as_given(discovery)
    search = ["hassescope", "discover", f"./{file}" if file.startswith("-") else file]
    search += (
        ["--settings", SETTINGS_FILE] if _needs_settings_file(settings) else _options(settings)
    )
    own = discovery.held_out if discovery.is_half else discovery.shuffles
    lines = [[*search, *_test_options(own)]]
    if (second := discovery.second_file) and second.file:
        lines[0] += ["--apply", second.file]
        lines[0] += ["--apply-sheet", second.sheet] if second.sheet else []
    if (held_out := _asked_hold_out(discovery)) and not discovery.is_half:
        if own and own.seed == held_out.seed:
            lines[0] += ["--validate", "holdout"]
        else:
            lines.append([*search, *_test_options(held_out)])
    return "\n".join(map(shell_command, lines))


def settings_file(discovery: Discovery) -> str | None:
    """What `SETTINGS_FILE` must hold, if the command line names it."""
    return _as_given(discovery).to_json() if _needs_settings_file(discovery.settings) else None


def _needs_settings_file(settings: Settings) -> bool:
    """No option can give an empty list, or a category with a comma or outer spaces in an order."""
    ordered = (each for order in settings.orders.values() for each in order)
    lists = (*settings.missing.values(), *settings.orders.values(), *settings.own_cuts.values())
    return not all(lists) or any("," in each or each != each.strip() for each in ordered)


def python_code(discovery: Discovery, file: str | None = None) -> str:
    """`frame` and `second_frame` stand for rows that were given as a DataFrame."""
    name = discovery.provenance.file
    options = [f"{name}={value!r}" for name, value in _as_given(discovery).changed().items()]
    source = repr(file or name) if name else "frame"
    arguments = "".join(f"    {each},\n" for each in (source, *options))
    lines = ["import hassescope as hs", "", f"result = hs.discover(\n{arguments})"]
    return "\n".join([*lines, *_python_steps(discovery), "result.to_frame()"])


def _python_steps(discovery: Discovery) -> Iterator[str]:
    if held_out := _asked_hold_out(discovery):
        half = f"hs.validate(result, 'holdout'{_keywords(_unusual(held_out))})"
        yield f"result = {half if discovery.is_half else f'result.with_test({half}.held_out)'}"
    if shuffles := discovery.shuffles:
        yield f"result = hs.validate(result, 'permutation'{_keywords(_unusual(shuffles))})"
    if discovery.edited_rules:
        yield "result = result.with_edited("
        for rule in discovery.edited_rules:
            made = (f"hs.Condition({each.column!r}, {each.op!r}, {each.value!r})" for each in rule)
            yield f"    [{', '.join(made)}],"
        yield ")"
    if second := discovery.second_file:
        source = repr(second.file) if second.file else "second_frame"
        sheet = _keywords({"sheet": second.sheet} if second.sheet else {})
        yield f"result = result.with_test(hs.apply_rules(result, {source}{sheet}))"


def _asked_hold_out(discovery: Discovery) -> Trial | None:
    """The rows outside a sample are tried unasked."""
    trial = discovery.held_out
    return None if trial and trial.is_outside else trial


def _as_given(discovery: Discovery) -> Settings:
    split, settings = discovery.provenance.split, discovery.discretion.settings(discovery.settings)
    return settings.replace(min_size=split.min_size) if split else settings


def _options(settings: Settings) -> list[str]:
    return [word for name, value in settings.changed().items() for word in _option(name, value)]


def _option(name: str, value: Any) -> Iterator[str]:
    option = option_for(name)
    if isinstance(value, bool):
        yield option if value else option_against(name)
    elif isinstance(value, dict):
        for column, own in value.items():
            for each in [",".join(own)] if name == "orders" else _items(own):
                yield from (option, column, format_value(each))
    else:
        for each in _items(value) or [""]:
            yield from (option, format_value(each))


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple | list) else [value]


def _test_options(test: Shuffles | Trial | None) -> list[str]:
    if test is None:
        return []
    method = "permutation" if isinstance(test, Shuffles) else "holdout"
    return ["--validate", method, *(f"--{name}={value}" for name, value in _unusual(test).items())]


def _unusual(test: Shuffles | Trial) -> dict[str, int]:
    """The test's options that are not at their defaults."""
    options = {"seed": test.seed} if test.seed else {}
    if isinstance(test, Shuffles) and test.repeats != REPEATS:
        options["repeats"] = test.repeats
    return options


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())
