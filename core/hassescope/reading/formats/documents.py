"""Tables inside other documents: records of JSON, and the tables of HTML and Excel's XML."""

import email
import io
import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.reading.formats.files import Upload, check_shape, count_lines, parse_xml, reading_as

_JSON = re.compile(rb'\[?\s*\{\s*"')
_MARKUP = re.compile(
    rb'(?i)\s*(<(\?xml|!doctype|!--|html|head|meta|body|style|div|table|svg|\w+ [\w:]+=")'
    rb"|MIME-Version:)"
)
_LINES = (".jsonl", ".ndjson")
_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LONGEST_SPAN = 1000


def is_json(file: Upload) -> bool:
    return file.suffix in _LINES or bool(_JSON.match(file.data[:1000].lstrip()))


def is_markup(file: Upload) -> bool:
    is_named = file.suffix in (".xls", ".html", ".htm")
    return bool(_MARKUP.match(file.data) or (is_named and b"<table" in file.data[:100_000].lower()))


def read_json(file: Upload) -> pd.DataFrame:
    """A record a line, a list of records, or an object that holds one such list."""
    first_line = file.data.lstrip().partition(b"\n")[0].rstrip()
    with reading_as(file, "JSON"):
        if file.suffix in _LINES or (first_line.startswith(b"{") and first_line.endswith(b"}")):
            limits.check(count_lines(file.data), limits.ROWS, "rows")
            records = [*_records(file.data)]
        else:
            records = json.loads(file.data)
        if isinstance(records, dict) or len(records) == 1:
            whole = records if isinstance(records, dict) else records[0]
            whole = whole if isinstance(whole, dict) else {"": whole}
            lists = [each for each in whole.values() if _are_records(each)]
            if not lists and {"columns", "data"} <= whole.keys():  # As pandas writes a table.
                lists = [[dict(zip(whole["columns"], row, strict=True)) for row in whole["data"]]]
            if not lists and _are_records(parts := [*whole.values()]):
                # As pandas writes one by default: each column's cells under the rows' numbers.
                by_column = all(map(str.isdigit, parts[0])) and not all(map(str.isdigit, whole))
                lists = [pd.DataFrame(whole).to_dict("records") if by_column else parts]
            records = lists[0] if len(lists) == 1 else []
    if not _are_records(records):
        raise InputError(f"{file.name} holds JSON, but not one list of records.")
    check_shape(len(records), len({name for record in records for name in record}))
    return pd.json_normalize(records)


def read_markup(file: Upload) -> tuple[pd.DataFrame, list[str]]:
    """The grid of the table that has most cells, and notices."""
    is_excel = _EXCEL.strip("{}").encode() in file.data[:2000] and b"<Row" in file.data
    with reading_as(file, "Excel's XML" if is_excel else "HTML"):
        grids = _excel_grids(file.data) if is_excel else _html_grids(file.data)
    if not grids:
        raise InputError(
            f"{file.name} holds HTML, XML or SVG, and not a table. Save the table as CSV or xlsx."
        )
    notice = f"Of the file's {len(grids):,} tables, the largest was read."
    return max(grids, key=lambda grid: grid.size), [notice] * (len(grids) > 1)


def _records(data: bytes) -> Iterator[Any]:
    for number, line in enumerate(data.splitlines(), 1):
        try:
            yield from [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {number:,} is no record, from character {error.colno}"
            ) from None


def _are_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _html_grids(data: bytes) -> list[pd.DataFrame]:
    from lxml import html

    if data.lstrip()[:4].upper() == b"MIME":  # A "web archive", which holds its pages as mail does.
        pages = (
            p for p in email.message_from_bytes(data).walk() if p.get_content_subtype() == "html"
        )
        data = b"".join(page.get_payload(decode=True) for page in pages)  # type: ignore[misc]
    page = html.document_fromstring(data, html.HTMLParser(encoding="utf-8", huge_tree=True))
    grids = []
    for table in page.xpath("//table[not(.//table)][.//td[normalize-space()]]"):
        # pandas would make names of the header's cells, and numbers of the others.
        for element in table.iter("th", "thead"):
            element.tag = "td" if element.tag == "th" else "tbody"
        for span in table.xpath(".//@colspan | .//@rowspan"):
            count = int(span) if span.isdecimal() else 1
            limits.check(count, _LONGEST_SPAN, "merged cells")
            span.getparent().set(span.attrname, str(count))
        for cell in table.xpath(".//td[@colspan]"):  # As in a sheet, it stands in its first column.
            for _ in range(int(cell.attrib.pop("colspan")) - 1):
                cell.addnext(html.Element("td", rowspan=cell.get("rowspan", "1")))
        width = max(map(len, table.iter("tr")))
        check_shape(len(table.xpath(".//tr")), width)
        text = io.StringIO(html.tostring(table, encoding="unicode"))
        as_written: dict[str, Any] = {
            "converters": dict.fromkeys(range(width), str),
            "thousands": None,
        }
        grid = pd.read_html(text, flavor="lxml", keep_default_na=False, **as_written)
        grids.append(grid[0].fillna("").astype("str"))
    return grids


def _excel_grids(data: bytes) -> list[pd.DataFrame]:
    grids = []
    for table in parse_xml(data, "utf-8").iter(f"{_EXCEL}Table"):
        rows: dict[int, dict[int, Any]] = {}
        number = 0
        for row in table.iter(f"{_EXCEL}Row"):
            number, at = int(row.get(f"{_EXCEL}Index", number + 1)), 0
            cells = rows[number - 1] = {}
            for cell in row.iter(f"{_EXCEL}Cell"):
                at = int(cell.get(f"{_EXCEL}Index", at + 1))
                for value in cell.findall(f"{_EXCEL}Data"):
                    text = "".join(value.itertext())
                    is_number = text and value.get(f"{_EXCEL}Type") == "Number"
                    cells[at] = float(text) if is_number else text
                at += int(cell.get(f"{_EXCEL}MergeAcross", 0))
        if places := sorted({at for cells in rows.values() for at in cells}):
            check_shape(len(rows), len(places))
            filled = [[cells.get(at, "") for at in places] for cells in rows.values()]
            grids.append(pd.DataFrame(filled, list(rows), dtype=object))
    return grids
