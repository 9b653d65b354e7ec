"""The manifest of an earlier version, as the plain values of the next one."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hassescope.base.errors import InputError
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.arms import ALL_OTHERS
from hassescope.reading.types.columns import Conventions, read_column

Fields = dict[str, Any]

_MEANT_BY_VERSION_1: Fields = {
    "evidence": 1.0,
    "group_categories": False,
    "count": "",
    **dict.fromkeys(("read_as", "weight", "treatment", "treated", "prediction", "error")),
    **dict.fromkeys(("event", "slope_on")),
}
_NEW_IN_A_SUBGROUP = dict.fromkeys(("earned", "estimate", "interval", "rest", "added", "covered"))
_RANKS_WERE_TESTED = (
    "An earlier release tested these rules on the ranks of the held-out rows, which can pass a "
    "rule whose mean does not hold up. Search and hold out again to test the means."
)


def from_version_1(old: Fields) -> Fields:
    """The subgroups' new figures need the rows, and are left empty."""
    settings, test = old["settings"] | _MEANT_BY_VERSION_1, old["validation"] or {}
    method, split = test.get("method"), None
    # Only its notice tells a half whose hold-out test was replaced by shuffles.
    if any(notice.startswith("Hold-out test:") for notice in old["table_notices"]):
        least = settings["min_size"]
        split = {"seed": test["seed"] if method == "holdout" else 0, "min_size": least}
        settings["min_size"] = math.ceil(least / 2) if least and least >= 1 else least
    were_ranks_tested = method == "holdout" and old["positive"] is None
    return {
        **{name: old[name] for name in ("format", "written_by", "cuts", "attributes", "positions")},
        "version": 2,
        "table": _table(old),
        "settings": settings,
        "question": {
            "positive": old["positive"],
            "choices": {"count": ""},
            "remarks": [],
            "horizon": None,
        },
        "findings": _findings(old["findings"], settings["top"]),
        "notices": old["notices"] + [_RANKS_WERE_TESTED] * were_ranks_tested,
        "provenance": {
            "file": None if old["name"] == "table" else old["name"],
            "split": split,
            "is_outdated": True,
        },
        "shuffles": test if method == "permutation" else None,
        "held_out": _trial(test, old["findings"]["subgroups"]) if method == "holdout" else None,
        "second_file": None,
        "edited": None,
    }


def from_version_2(old: Fields) -> Fields:
    """What it guessed is now guessed otherwise, or asked. A new search keeps the saved question."""
    settings, question = dict(old["settings"]), old["question"]
    columns = {each["name"]: each for each in old["table"]["columns"]}
    if settings["treatment"]:
        settings["treated"] = question["choices"]["treated"]
        if len(columns[settings["treatment"]]["categories"] or ()) != 2:
            settings["control"] = ALL_OTHERS
    if settings["event"]:
        settings["positive"] = question["choices"]["positive"]
    if settings["prediction"] and columns[settings["prediction"]]["kind"] == "number":
        settings["probability_of"] = question["positive"]
    return {**old, "settings": settings}


def with_notations(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """Versions 1 and 2 did not record all of how numbers and dates were written. The cells tell.

    They also read a far-off 9999 as a number, and so does a new search in their analyses.
    """
    columns, marks = dict(table.columns), dict(settings.missing)
    for name, column in table.columns.items():
        with suppress(InputError):
            if column.is_quantity:
                conventions = Conventions(column.decimal, column.day_first, writes_na=False)
                read = read_column(table.cells[name], column.kind, None, conventions)
                columns[name] = replace(
                    column,
                    decimal=column.decimal or read.decimal,
                    date_format=read.date_format,
                    factors=read.factors,
                )
                if read.codes:
                    marks.setdefault(name, ())
    return replace(table, columns=columns), settings.replace(missing=marks)


def _table(old: Fields) -> Fields:
    def column(own: Fields) -> Fields:
        is_day_first = any("read as day, month, year" in change for change in own["changes"])
        return {**own, "decimal": None, "day_first": is_day_first or None}

    return {
        "name": old["name"],
        "columns": [*map(column, old["columns"])],
        "notices": old["table_notices"],
        "skipped": {},
        **dict.fromkeys(("separator", "encoding", "read_as")),
    }


def _findings(old: Fields, top: int) -> Fields:
    ending = "top" if len(old["subgroups"]) == top else "evidence"
    return {
        **old,
        "subgroups": [each | _NEW_IN_A_SUBGROUP for each in old["subgroups"]],
        "front": [each | _NEW_IN_A_SUBGROUP for each in old["front"]],
        "ending": "stopped" if old["stopped"] else ending,
        "is_proven_apart": False,
        "is_exhaustive": old["theta"] == 1 and all(each["certified"] for each in old["subgroups"]),
    }


def _trial(old: Fields, listed: list[Fields]) -> Fields:
    """The rules of the front were checked too. They keep their p-values, but are not counted."""
    by_rule = {each["rule"]: each for each in old["checks"]}
    checks = [
        {
            **by_rule[each["rule"]],
            "number": number,
            "conditions": each["conditions"],
            "searched_level": (
                each["mean"] if each["positives"] is None else each["positives"] / each["size"]
            ),
            **dict.fromkeys(("interval", "obstacle")),
        }
        for number, each in enumerate(listed, 1)
    ]
    return {**old, "checks": checks, "repeated": 0, **dict.fromkeys(("file", "sheet", "obstacle"))}
