import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.model.conditions import select
from hassescope.reading import Upload
from hassescope.sharing import export
from hassescope.sharing.downloads import csv_bytes, own_rows, with_membership, xlsx_bytes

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
