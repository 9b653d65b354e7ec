"""The file that a suffix stands for."""

from collections.abc import Sequence
from typing import Any

import msgspec
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck, chance
from hassescope.sharing import analysis
from hassescope.sharing.downloads import csv_bytes, xlsx_bytes
from hassescope.sharing.entries import entries
from hassescope.sharing.report import report

SUFFIXES = (".csv", ".xlsx", ".json", ".html", analysis.SUFFIX)


def export(discovery: Discovery, suffix: str, positions: analysis.Positions | None = None) -> bytes:
    """The list (.csv, .xlsx, .json), the report (.html) or the whole analysis (.hassescope)."""
    match suffix.lower():
        case ".csv":
            return csv_bytes(list_frame(discovery))
        case ".xlsx":
            return xlsx_bytes(list_frame(discovery))
        case ".json":
            return msgspec.json.format(msgspec.json.encode(discovery.to_json()))
        case ".html":
            return report(discovery, positions).encode()
        case analysis.SUFFIX:
            return analysis.pack_analysis(discovery, positions)
    raise InputError(f"A result cannot be written as {suffix!r}, only as {', '.join(SUFFIXES)}.")


def list_frame(discovery: Discovery) -> pd.DataFrame:
    """The list for a spreadsheet, with each rule's figures on other rows if it was tried there."""
    question, listed = discovery.problem.question, discovery.subgroups
    figure, said = question.figure_name, entries(discovery)

    def column(field: str) -> list[Any]:
        return [getattr(each, field) for each in listed]

    columns = {"rule": column("rule")}
    if discovery.is_half and discovery.held_out:
        columns |= _checked("held_out", discovery.held_out.checks, figure)
    overall = question.overall if question.has_lift else None
    columns |= {
        "size": column("size"),
        "coverage": [each.size / question.target.size() for each in listed],
        figure: column("estimate"),
        "rest": column("rest"),
        "lift": [level and level / overall if overall else None for level in column("estimate")],
        **_ends("", column("interval")),
        **{name: column(name) for name in ("quality", "delta", "certified", "p_value")},
        "chance": [chance(each.p_value, discovery.validation) for each in listed],
        **{name: column(name) for name in ("earned", "added", "covered")},
        "contributions": ["; ".join(each.without) for each in said],
    }
    if any(each.details for each in said):
        columns["details"] = ["; ".join(each.details) for each in said]
    if discovery.second_file:
        columns |= _checked("second_file", discovery.second_file.checks[: len(listed)], figure)
    return pd.DataFrame(columns)


def _checked(where: str, checks: Sequence[RuleCheck], figure: str) -> dict[str, list[Any]]:
    def column(field: str) -> list[Any]:
        return [getattr(each, field) for each in checks]

    return {
        f"{where}_size": column("size"),
        f"{where}_{figure}": column("level"),
        **_ends(f"{where}_", column("interval")),
        **{f"{where}_{name}": column(name) for name in ("rest", "p_value", "outcome")},
    }


def _ends(prefix: str, intervals: Sequence[tuple[float, float] | None]) -> dict[str, list[Any]]:
    return {
        f"{prefix}{name}": [each and each[end] for each in intervals]
        for end, name in enumerate(("low", "high"))
    }
