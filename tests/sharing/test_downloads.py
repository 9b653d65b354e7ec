import csv
import datetime
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hassescope as hs
from hassescope.base.escaping import from_spreadsheet_text
from hassescope.discretization import Study
from hassescope.model.conditions import select
from hassescope.reading import Upload, load_table
from hassescope.sharing import export
from hassescope.sharing.downloads import (
    csv_bytes,
    discretized_table,
    has_overlong_text,
    own_rows,
    with_membership,
    xlsx_bytes,
)

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "{=A1}", "http://example.invalid"]


def from_csv(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def from_xlsx(data):
    return pd.read_excel(io.BytesIO(data), engine="openpyxl")


@pytest.fixture(scope="module")
def dated():
    random = np.random.default_rng(1)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 200, 300), unit="D")
    late = (days > "2024-04-10") ^ (random.random(300) < 0.15)
    frame = pd.DataFrame(
        {
            "when": days.strftime("%d.%m.%Y"),
            "price": random.choice(["1,50 €", "12,00 €", "7,25 €", "?"], 300),
            "subgroup_1": random.choice(["007", "042"], 300),
            "late": np.where(np.arange(300) % 50 == 0, "", np.where(late, "yes", "no")),
        }
    )
    return frame, hs.discover(Upload("t.csv", frame.to_csv(index=False).encode()), target="late")


def test_counts_on_a_date_column_agree_with_every_download(dated):
    _, discovery = dated
    table = discovery.problem.table
    assert discovery.subgroups[0].conditions[0].column == "when"
    marks = pd.read_csv(io.BytesIO(csv_bytes(with_membership(discovery)))).iloc[:, 4:]
    sizes = [each.size for each in discovery.subgroups]
    assert marks.sum().tolist() == sizes
    assert pd.read_csv(io.BytesIO(export(discovery, ".csv")))["size"].tolist() == sizes
    assert from_xlsx(export(discovery, ".xlsx"))["size"].tolist() == sizes
    assert [each["size"] for each in json.loads(export(discovery, ".json"))["subgroups"]] == sizes
    for each in discovery.subgroups:
        assert (
            len(from_csv(csv_bytes(own_rows(table, select(table, each.conditions)))))
            == each.size + 1
        )


def test_the_whole_table_keeps_its_cells_its_rows_and_its_names(dated):
    frame, discovery = dated
    header, *rows = from_csv(csv_bytes(with_membership(discovery)))
    assert [row[:4] for row in rows] == frame.to_numpy().tolist()
    assert header[:4] == list(frame.columns) and len(set(header)) == len(header)
    assert [row[4] == "" for row in rows] == (frame["late"] == "").tolist()


def test_rows_are_the_right_ones_when_index_labels_repeat():
    frame = pd.DataFrame({"x": list("aabbab"), "y": ["u", None, "v", "v", "u", "u"]}, index=[0] * 6)
    table = hs.discover(frame, target="y").problem.table
    assert own_rows(table, np.array([1, 3])).to_numpy().tolist() == [["b", "v"], ["a", "u"]]


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_formulas_stay_text_in_csv(dtype):
    frame = pd.DataFrame({"=head": pd.Series([*FORMULAS[:4], "-5", "a\rb"], dtype=dtype)})
    cells = [cell for (cell,) in from_csv(csv_bytes(frame))]
    assert cells == ["'=head", *(f"'{formula}" for formula in FORMULAS[:4]), "-5", "a\rb"]


def test_formulas_and_links_stay_text_in_xlsx():
    data = xlsx_bytes(pd.DataFrame({"=head": FORMULAS}))
    sheet = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
    assert from_xlsx(data)["=head"].tolist() == FORMULAS


def test_a_sheet_gets_numbers_as_numbers_and_codes_as_text():
    frame = pd.DataFrame({"n": ["1.5", "", "-2"], "code": ["007", "1", "2"]})
    frame["zoned"] = pd.Timestamp("2024-01-01 10:00", tz="Europe/Paris")
    back = pd.read_excel(io.BytesIO(xlsx_bytes(frame)), engine="openpyxl", dtype=object)
    assert back.iloc[0].tolist() == [1.5, "007", pd.Timestamp("2024-01-01 10:00")]


def test_an_unknown_suffix_names_the_known_ones(dated):
    with pytest.raises(hs.InputError, match=r"'\.docx'.*\.html"):
        export(dated[1], ".docx")


def sheet_cells(data):
    return list(openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows(min_row=2))


@pytest.mark.parametrize(
    ("texts", "values", "form"),
    [
        (["-5.90", "12.5", "3"], [-5.9, 12.5, 3], "0.00"),
        (["$1,200.50", "($3.00)", "?", "$7.25"], [1200.5, -3, "?", 7.25], '"$"#,##0.00'),
        (["1.200,50 €", "-5,00 €", "7,25 €"], [1200.5, -5, 7.25], '#,##0.00" €"'),
        (["12.5%", "5%", "99%"], [12.5, 5, 99], '0.0"%"'),
        (["1e-5", "<0.5", "2", "7.5", "3"], [1e-5, "<0.5", 2, 7.5, 3], "General"),
        (
            ["31.01.2024", "01.02.1850"],
            [datetime.datetime(2024, 1, 31), "1850-02-01"],
            "yyyy-mm-dd",
        ),
        (["1234567890123456789", "12"], ["1234567890123456789", "12"], "General"),
        ([1234567890123456789, 12], ["1234567890123456789", "12"], "General"),
    ],
)
def test_a_sheet_gets_what_the_cells_mean(texts, values, form):
    cells = [cell for (cell,) in sheet_cells(xlsx_bytes(pd.DataFrame({"x": texts})))]
    assert [cell.value for cell in cells] == values
    assert cells[0].number_format == form


def test_some_rows_are_read_as_the_whole_file_was():
    data = b"when,y\n01/02/2024,a\n03/04/2024,b\n05/06/2024,a\n25/12/2024,\n"
    discovery = hs.discover(Upload("t.csv", data), target="y")
    first = own_rows(discovery.problem.table, np.array([0]))
    assert sheet_cells(xlsx_bytes(first, discovery))[0][0].value == datetime.datetime(2024, 2, 1)
    last = sheet_cells(xlsx_bytes(with_membership(discovery), discovery))[-1]
    assert last[0].value == datetime.datetime(2024, 12, 25)


def test_text_too_long_for_a_sheet_is_refused_and_not_cut():
    frame = pd.DataFrame({"essay": ["a" * 32_768, "b"]})
    assert has_overlong_text(frame) and not has_overlong_text(frame[1:])
    with pytest.raises(hs.LimitError, match=r"'essay'.*CSV"):
        xlsx_bytes(frame)


def test_a_csv_from_a_workbook_has_its_whole_numbers():
    source = pd.DataFrame({"age": [59, None, 3.5], "mixed": [59, "n/a", 2.5], "y": list("aba")})
    table = load_table(Upload("book.xlsx", xlsx_bytes(source)))
    rows = from_csv(csv_bytes(own_rows(table, np.arange(3))))
    assert rows[1:] == [["59", "59", "a"], ["", "n/a", "b"], ["3.5", "2.5", "a"]]


def test_the_discretized_table_has_every_row_and_plain_bins():
    data = "x;y\n" + "".join(f"{n - 30},5;{'aba '[n // 10 % 4]}\n" for n in range(40))
    chosen = hs.Settings(target="y", own_cuts={"x": (-20.0, -10.0)}, locked=("x",))
    study = Study.of_classes(load_table(Upload("t.csv", data.encode())), chosen)
    _, *rows = from_csv(csv_bytes(discretized_table(study)))
    assert len(rows) == 40 and rows[15] == ["-20 < x ≤ -10", "b"] and rows[39] == ["x > -10", ""]


MOMENTS = st.datetimes(datetime.datetime(1500, 1, 1), datetime.datetime(2500, 1, 1))
ROWS = st.lists(
    st.tuples(
        st.text(st.sampled_from("='+-@,;\"\n\r\t\x01 <r>/_éあ")).map(lambda text: f"{text}z"),
        st.integers(-(2**63), 2**63 - 1),
        st.floats(allow_nan=False, allow_infinity=False),
        MOMENTS.map(lambda moment: moment.replace(microsecond=0)),
        st.booleans(),
    ),
    min_size=1,
    max_size=5,
)


def assert_same(rows, back):
    for row, (text, whole, number, moment, flag) in zip(rows, back, strict=True):
        assert (text, int(whole), float(number), pd.Timestamp(moment), str(flag) == "True") == row


@settings(max_examples=60, deadline=None, derandomize=True)
@given(ROWS)
def test_a_csv_reads_back_the_same(rows):
    _, *back = from_csv(csv_bytes(pd.DataFrame(rows, columns=list("abcde"))))
    meant = [(from_spreadsheet_text(text), *others) for text, *others in rows]
    assert_same(meant, [[*map(from_spreadsheet_text, row)] for row in back])


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(ROWS)
def test_a_workbook_reads_back_the_same(rows):
    data = io.BytesIO(xlsx_bytes(pd.DataFrame(rows, columns=list("abcde"))))
    back = pd.read_excel(data, engine="calamine", dtype=object, na_filter=False)
    assert_same(rows, back.to_numpy().tolist())


def test_text_that_looks_like_the_formats_own_markup_stays_text():
    texts = ["<r>a</r>", "<r><t>a</t></r>", "_x0041_"]
    assert (
        load_table(Upload("t.xlsx", xlsx_bytes(pd.DataFrame({"n": [1, 2, 3], "t": texts}))))
        .cells["t"]
        .tolist()
        == texts
    )


@pytest.mark.parametrize(("suffix", "write"), [(".csv", csv_bytes), (".xlsx", xlsx_bytes)])
@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_the_reader_makes_the_same_table_of_a_download(suffix, write, seed):
    columns = {
        "amount": ["-5.90", "12.50", "3", "0.1", "", "1000.25"],
        "price": ["$1,200.50", "$30.00", "?", "$7.25"],
        "when": ["31/01/2024", "01/02/2024", "13/06/1850", ""],
        "code": ["007", "042", "1234567890123456789"],
        "kind": ["a, b", 'say "hi"', "é", "'+voice", "=1+1", "two\nlines"],
    }
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.choice(cells, 40) for name, cells in columns.items()})
    table = load_table(Upload("t.csv", frame.to_csv(index=False).encode()))
    back = load_table(Upload(f"t{suffix}", write(table.cells)))
    pd.testing.assert_frame_equal(back.frame, table.frame)


def test_a_workbook_holds_what_marks_of_sign_and_size_mean():
    frame = pd.DataFrame({"views": ["12.4K", "5"] * 3, "paid": ["863.28 Cr", "5.00"] * 3})
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(frame))).active
    cells = [(cell.value, cell.number_format) for cell in sheet[2]]
    assert cells == [(12_400, "#,##0"), (-863.28, "0.00")]
