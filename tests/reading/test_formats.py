import datetime
import gzip
import io
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hassescope import InputError, LimitError
from hassescope.base import limits

CSV = "kind,x,day,ok\nz,1.5,2024-01-31,true\na,,2024-02-03,false\nz,3,2024-02-04,true\na,4,,true\n"
FRAME = pd.read_csv(io.StringIO(CSV), parse_dates=["day"])
ARFF = """% A comment
@relation r
@attribute kind {z,unused,a}
@attribute 'x' integer
@attribute day date "yyyy-MM-dd"
@attribute ok {true,false}
@data
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def archive(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="one">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def ods_row(cells, rows=1, columns=1):
    cell = (
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        "<text:p>{}</text:p></table:table-cell>"
    )
    filled = "".join(map(cell.format, cells))
    return f'<table:table-row table:number-rows-repeated="{rows}">{filled}</table:table-row>'


ROWS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
FILES = {
    "plain.xlsx": workbook(data=ROWS),
    "offset.xlsx": workbook(data=[[], ["Title"], [], *([None, *row] for row in ROWS)]),
    "second sheet.xlsx": workbook(notes=[["Read me"]], data=ROWS),
    "text cells.xlsx": workbook(data=[line.split(",") for line in CSV.split()]),
    "workbook named.csv": workbook(data=ROWS),
    "table.xls": Path(__file__).with_name("table.xls").read_bytes(),
    "text named.xls": CSV.replace(",", "\t"),
    "table.ods": ods("".join(ods_row(line.split(",")) for line in CSV.split())),
    "table.parquet": FRAME.astype({"kind": pd.CategoricalDtype(["z", "a"])}).to_parquet(),
    "table.zip": archive({"folder/table.csv": CSV}),
    "dense.arff": ARFF + CSV.partition("\n")[2].replace(",,", ",?,"),
    "sparse.arff": ARFF
    + "{1 1.5,2 2024-01-31}\n{0 a,1 ?,2 2024-02-03,3 false}\n{1 3,2 2024-02-04}\n{0 a,1 4,2 ?}\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_table(load, name):
    assert_frame_equal(load(FILES[name], name).frame, load(CSV).frame)


def test_the_sheet_that_was_read_is_named_and_can_be_chosen(load):
    data = workbook(first=ROWS, second=[["a", "a"], [1, 2], [3, "n/a"]])
    assert "'first' was read" in load(data, "book.xlsx").notices[0]
    assert list(load(data, "book.xlsx", sheet="second").columns) == ["a", "a_2"]
    with pytest.raises(InputError, match="Did you mean 'second'"):
        load(data, "book.xlsx", sheet="secnd")


def test_the_header_row_counts_as_the_spreadsheet_does(load):
    assert list(load(FILES["offset.xlsx"], "book.xlsx", header_row=4).columns) == list(FRAME)


def test_a_merged_cell_holds_for_all_its_rows(load):
    book = openpyxl.load_workbook(io.BytesIO(FILES["offset.xlsx"]))
    book.active.merge_cells("B5:B7")
    book.save(data := io.BytesIO())
    assert load(data.getvalue(), "book.xlsx").frame["kind"].tolist() == ["z", "z", "z", "a"]


@pytest.mark.parametrize("texts", [["1,8"], ["1,8"] * 9, ["1.8"]])
def test_number_cells_keep_their_values_beside_texts(load, texts):
    data = workbook(data=[["x", "y"], *([cell, "a"] for cell in [1.001, 2.5, 1200, *texts])])
    assert load(data, "book.xlsx").frame["x"].tolist() == [1.001, 2.5, 1200, *[1.8] * len(texts)]


def test_serial_numbers_among_date_cells_are_dates(load):
    data = workbook(data=[["x", "y"], [datetime.date(2024, 1, 8), "a"], [45308, "b"]])
    assert load(data, "book.xlsx").frame["x"].dt.day.tolist() == [8, 17]


@pytest.mark.parametrize("short", [datetime.time(8, 30), datetime.timedelta(hours=8.5)])
def test_duration_cells_are_hours(load, short):
    data = workbook(data=[["x", "y"], [short, "a"], [datetime.timedelta(hours=40.25), "b"]])
    assert load(data, "book.xlsx").frame["x"].tolist() == [8.5, 40.25]


def test_hidden_rows_count_and_are_named(load):
    book = openpyxl.load_workbook(io.BytesIO(workbook(other=ROWS, data=ROWS)))
    book["data"].row_dimensions.group(2, 3, hidden=True)
    book.save(data := io.BytesIO())
    table = load(data.getvalue(), "book.xlsx", sheet="data")
    assert len(table) == 4 and "2 hidden rows" in table.notices[0]
    assert load(data.getvalue(), "book.xlsx", sheet="other").notices == ()
    row = ods_row("cd").replace("-row ", '-row table:visibility="collapse" ')
    assert "1 hidden row." in load(ods(ods_row("ab") + row), "book.ods").notices[0]


@pytest.mark.parametrize(("visible", "said"), [([["Title"]], "It is hidden"), (ROWS, "'new' was")])
def test_a_hidden_sheet_is_the_last_choice(load, visible, said):
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=ROWS, new=visible)))
    book["old"].sheet_state = "hidden"
    book.save(data := io.BytesIO())
    assert said in load(data.getvalue(), "book.xlsx").notices[0]


@pytest.mark.parametrize(
    "name", ["plain.xlsx", "table.ods", "table.parquet", "table.zip", "dense.arff"]
)
def test_a_file_that_was_cut_off_is_refused(load, name):
    with pytest.raises(InputError, match=f"{name} cannot be read as"):
        load(FILES[name][:-20], name)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("FILE_BYTES", "table.csv"),
        ("ROWS", "table.csv"),
        ("COLUMNS", "table.csv"),
        ("CELLS", "table.parquet"),
        ("SHEET_CELLS", "sparse.arff"),
        ("UNPACKED_BYTES", "table.csv.gz"),
        ("UNPACKED_BYTES", "table.zip"),
        ("UNPACKED_BYTES", "plain.xlsx"),
        ("UNPACKED_BYTES", "table.parquet"),
    ],
)
def test_a_file_past_a_limit_is_refused(load, monkeypatch, limit, name):
    files = FILES | {"table.csv": CSV, "table.csv.gz": gzip.compress(CSV.encode())}
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(LimitError, match="the limit of 3"):
        load(files[name], name)


def test_packed_rows_are_counted_while_they_are_unpacked(load):
    packed = gzip.compress(b"1,2\n" * 1_000_000) * 224
    tracemalloc.start()
    with pytest.raises(LimitError, match="more rows than the limit of 10,000,000"):
        load(packed, "table.csv.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000_000


def test_repeated_cells_are_counted_before_they_are_expanded(load):
    with pytest.raises(LimitError, match="16,000,000,000 cells"):
        load(ods(ods_row("a", rows=1_000_000, columns=16_000)), "book.ods")


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_allocated(load):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(data := io.BytesIO())
    with pytest.raises(LimitError, match="stray cells"):
        load(data.getvalue(), "book.xlsx")
