"""The file that a suffix stands for."""

import msgspec

from hassescope.base.errors import InputError
from hassescope.discovery.inspection import summary_frame
from hassescope.discovery.result import Discovery
from hassescope.sharing import analysis
from hassescope.sharing.downloads import csv_bytes, xlsx_bytes
from hassescope.sharing.report import report

SUFFIXES = (".csv", ".xlsx", ".json", ".html", analysis.SUFFIX)


def export(discovery: Discovery, suffix: str, positions: analysis.Positions | None = None) -> bytes:
    """The list (.csv, .xlsx, .json), the report (.html) or the whole analysis (.hassescope)."""
    match suffix.lower():
        case ".csv":
            return csv_bytes(summary_frame(discovery))
        case ".xlsx":
            return xlsx_bytes(summary_frame(discovery))
        case ".json":
            return msgspec.json.format(msgspec.json.encode(discovery.to_json()))
        case ".html":
            return report(discovery, positions).encode()
        case analysis.SUFFIX:
            return analysis.pack_analysis(discovery, positions)
    raise InputError(f"A result cannot be written as {suffix!r}, only as {', '.join(SUFFIXES)}.")
