"""A DataFrame as an xlsx workbook: numbers and dates as such, and nothing altered."""

import datetime
import io
import math
import re
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.errors import LimitError
from hassescope.model.table import Column, Table
from hassescope.reading.types.cells import as_text, widened

LONGEST_TEXT = 32_767
_LARGEST_WHOLE = 10**15
"""A spreadsheet keeps 15 digits."""
_FIRST_DAY = datetime.datetime(1900, 3, 1)
"""Excel has no dates before 1900, and other programs count its first two months differently."""
_DAY_ZERO, _DAY = datetime.datetime(1899, 12, 30), datetime.timedelta(days=1)

_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_AMOUNT = re.compile(r"([^\d<>≤≥]*?)([.,]?\d(?:[\d.,'’\s]*\d)?)([^\d+]*)")
_SIGNS = str.maketrans("", "", '-−–+()"')


class _Cell(NamedTuple):
    value: str | bool | float
    form: str = "General"


class _ExactFloat(float):
    """The writer would round to 16 digits, and a float may need 17."""

    def __format__(self, _form: str) -> str:
        return as_text(float(self))


def workbook(frame: pd.DataFrame, typed: Table | None) -> bytes:
    """Text becomes the number or date that `typed`, which has the same cells, reads in it."""
    import xlsxwriter

    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    style = cache(lambda form: book.add_format({"num_format": form}))
    writers = {str: sheet.write_string, bool: sheet.write_boolean}
    sheet.freeze_panes(1, 0)
    for place, (label, column) in enumerate(frame.items()):
        name, values = as_text(label), _values(column)
        if any(isinstance(value, str) and len(value) > LONGEST_TEXT for value in [name, *values]):
            raise LimitError(
                f"A cell of a workbook holds {LONGEST_TEXT:,} characters, and column "
                f"{name[:40]!r} has a longer text. Save the table as CSV."
            )
        width = max(len(as_text(value)) for value in [name, *values[:100]])
        sheet.set_column(place, place, min(max(width + 2, 11), 50))
        sheet.write_string(0, place, name, bold)
        figures = _figures(typed, name) if typed and name in typed.columns else {}
        for row, value in zip(np.flatnonzero(column.notna()).tolist(), values, strict=True):
            cell = (isinstance(value, str) and figures.get(value)) or _cell(value)
            if cell.value != "":
                write = writers.get(type(cell.value), sheet.write_number)
                write(row + 1, place, cell.value, style(cell.form))
    book.close()
    return file.getvalue()


def _values(column: "pd.Series[Any]") -> list[Any]:
    """The cells that are not missing. If one whole number needs to be text, all are."""
    column = widened(column.dropna())
    if column.dtype.kind in "iu" and (column.astype(float).abs() >= _LARGEST_WHOLE).any():
        column = column.astype("str")
    return column.tolist()


def _cell(value: Any) -> _Cell:
    """A value as a sheet holds it, or as text if a sheet would alter it."""
    match value:
        case bool() | np.bool_():
            return _Cell(bool(value))
        case int() | np.integer() if abs(int(value)) < _LARGEST_WHOLE:
            return _Cell(int(value), "0")
        case float() | np.floating() if math.isfinite(value):
            return _Cell(_ExactFloat(value))
        case Decimal() if value.is_finite() and Decimal(f"{value:.15g}") == value:
            return _Cell(_ExactFloat(value))
        case datetime.datetime() if (clock := value.replace(tzinfo=None)) >= _FIRST_DAY:
            form = "yyyy-mm-dd" if clock.time() == datetime.time() else "yyyy-mm-dd hh:mm:ss"
            moment = datetime.datetime.combine(clock.date(), clock.time())
            return _Cell(_ExactFloat((moment - _DAY_ZERO) / _DAY), form)
        case datetime.date() if not isinstance(value, datetime.datetime):
            return _cell(datetime.datetime.combine(value, datetime.time()))
        case datetime.timedelta() if value >= datetime.timedelta():
            return _Cell(_ExactFloat(value / _DAY), "[h]:mm:ss")
        case datetime.time():
            since_midnight = datetime.datetime.combine(_DAY_ZERO, value, None) - _DAY_ZERO
            return _Cell(_ExactFloat(since_midnight / _DAY), "hh:mm:ss")
    return _Cell(as_text(value))


def _figures(typed: Table, name: str) -> dict[str, _Cell | None]:
    """The numbers and dates for which the text cells of a column stand."""
    column, cells = typed.columns[name], typed.cells[name].iloc[typed.places]
    if cells.dtype.kind != "O":
        return {}
    present = typed.frame[name].notna().to_numpy()
    pairs = zip(cells[present].tolist(), typed.frame[name][present].tolist(), strict=True)
    readings = {text: value for text, value in pairs if isinstance(text, str)}
    if column.kind == "number":
        return {text: _marked(text, number, column) for text, number in readings.items()}
    if all(map(_PLAIN.fullmatch, readings)):  # Flags, grades, or years; but not versions.
        numbers = {text: float(text) for text in readings}
        are_apart = len(set(numbers.values())) == len(numbers)
        return {text: _amount(text, number) for text, number in numbers.items() if are_apart}
    if column.kind == "date":
        return {text: _cell(moment) for text, moment in readings.items()}
    return {}


def _marked(text: str, number: float, column: Column) -> _Cell | None:
    """A mark of sign or size, such as Cr or K, is in the number now, and is not shown again."""
    factors = {mark: factor for mark, factor in column.factors if mark in text}
    if any(factor > 1 for factor in factors.values()) and not re.search("[<>≤≥+]", text):
        return _Cell(_ExactFloat(number), "#,##0" if float(number).is_integer() else "General")
    for mark in factors:
        text = text.replace(mark, "")
    return _amount(text.strip().removeprefix("'"), number)


def _amount(text: str, number: float) -> _Cell | None:
    """A number in a format that shows its unit and decimals. Cells like <0.5 and 8:30 have none."""
    if re.fullmatch(r"[-+]?[\d.,]+[eE][-+]?\d+", text):
        return _cell(number)
    if not (parts := _AMOUNT.fullmatch(text)):
        return None
    before, digits, after = parts.groups()
    whole = re.sub(r"\D", "", digits)
    for places in (0, len(re.split(r"\D", digits)[-1])):
        if float(f"{whole}e-{places}") == abs(number) < _LARGEST_WHOLE:
            is_grouped = len(digits) > len(whole) + bool(places)
            form = ("#,##0" if is_grouped else "0") + ("." + "0" * min(places, 15)) * bool(places)
            units = (before.translate(_SIGNS).lstrip(), after.translate(_SIGNS).rstrip())
            return _Cell(_ExactFloat(number), form.join(unit and f'"{unit}"' for unit in units))
    return None
