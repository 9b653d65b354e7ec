"""The weekday, month and hour of a date, and runs of them that may wrap round."""

from typing import Literal

import numpy as np

from hassescope.base.bits import Ints
from hassescope.base.errors import InputError
from hassescope.model.table import Table

Cycle = Literal["weekday", "month", "hour"]

STEPS: dict[str, tuple[str, ...]] = {
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "month": (
        *("January", "February", "March", "April", "May", "June", "July", "August"),
        *("September", "October", "November", "December"),
    ),
    "hour": tuple(f"{hour:02}:00" for hour in range(24)),
}
IN_PANDAS = {"weekday": "day_of_week", "month": "month", "hour": "hour"}


def steps_of(table: Table, name: str, cycle: str) -> Ints:
    """Each row's place in the cycle, or −1. A number may hold an hour, or a month from 1."""
    kind, cells = table.columns[name].kind, table.frame[name]
    if kind == "date":
        steps = getattr(cells.dt, IN_PANDAS[cycle]).to_numpy(np.float64, na_value=np.nan)
    elif kind == "number" and cycle != "weekday":
        steps = np.floor(table.numbers(name))
    else:
        raise InputError(f"{name!r} holds no dates, and so has no {cycle}.")
    steps = steps - (cycle == "month")
    return np.where((steps >= 0) & (steps < len(STEPS[cycle])), steps, -1).astype(np.int64)


def ends_of(cycle: str, start: int, length: int) -> tuple[str, str]:
    """A run as a condition names it. Hours end where the next one begins, as on a clock."""
    names = STEPS[cycle]
    return names[start], names[(start + length - (cycle != "hour")) % len(names)]


def run_between(cycle: str, ends: tuple[str, ...]) -> list[int]:
    """The inverse of `ends_of`: the places of the run, in their order."""
    names = STEPS[cycle]
    first, last = map(names.index, ends)
    length = (last - first - (cycle == "hour")) % len(names) + 1
    return [(first + step) % len(names) for step in range(length)]


def numbers_between(cycle: str, ends: tuple[str, ...]) -> list[int]:
    """The run as SQL counts it: hours from 0, and months and weekdays from 1."""
    return [place + (cycle != "hour") for place in run_between(cycle, ends)]


def phrase(cycle: str, ends: tuple[str, ...]) -> str:
    first, last = ends
    if cycle == "hour":
        return f"from {first} to {last}"
    span = {1: first, 2: f"{first} or {last}"}.get(len(run_between(cycle, ends)))
    return f"{'on' if cycle == 'weekday' else 'in'} {span or f'{first} to {last}'}"
