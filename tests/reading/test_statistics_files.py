"""What Stata, SPSS, Parquet, Weka and Orange declare is not guessed again."""

import datetime
import struct
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from hassescope.model.settings import Settings
from hassescope.reading import load_table

SPSS_2020 = (datetime.date(2020, 7, 1) - datetime.date(1582, 10, 14)).days * 86_400


def written(folder, suffix, columns, **options):
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_sav
    write(pd.DataFrame(columns), path := folder / f"a.{suffix}", **options)
    return path


@pytest.mark.parametrize(
    ("suffix", "form", "count", "value"),
    [
        ("dta", "%td", 22097, "2020-07-01"),
        ("dta", "%tdDD/NN/CCYY", 22097, "2020-07-01"),
        ("dta", "%-dD_m_Y", 22097, "2020-07-01"),
        ("dta", "%tcDDmonCCYY_HH:MM", 22097.5 * 8.64e7, "2020-07-01 12:00"),
        ("dta", "%tw", 60 * 52 + 26, "2020-07-01"),
        ("dta", "%tm", 726, "2020-07-01"),
        ("dta", "%tq", 242, "2020-07-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%ty", 2020, "2020-01-01"),
        ("dta", "%tcHH:MM", 8.5 * 3.6e6, 8.5),
        *(("sav", form, SPSS_2020, "2020-07-01") for form in ("MOYR8", "QYR8", "ADATE10")),
        ("sav", "DATETIME20", SPSS_2020 + 60, "2020-07-01 00:01"),
        ("sav", "TIME8", 48.5 * 3600, 48.5),
        ("sav", "DTIME11", 48.5 * 3600, 48.5),
    ],
)
def test_formats_of_dates_and_times(tmp_path, suffix, form, count, value):
    columns = {"x": [count, count * 1.0001, None]}
    cells = load_table(written(tmp_path, suffix, columns, variable_format={"x": form})).frame["x"]
    assert cells[0] == (pd.Timestamp(value) if isinstance(value, str) else value)
    assert pd.isna(cells[2])


def test_single_precision_in_stata_keeps_its_digits(tmp_path):
    pd.DataFrame({"x": [0.1, 0.3, 0.4]}, dtype="float32").to_stata(path := tmp_path / "a.dta")
    assert load_table(path).frame["x"].tolist() == [0.1, 0.3, 0.4]


def test_the_encoding_of_an_old_stata_file_can_be_set(tmp_path):
    cells = pd.DataFrame({"x": ["да".encode("cp1251").decode("latin-1")]})
    cells.to_stata(path := tmp_path / "a.dta", version=114)
    assert load_table(path, Settings(encoding="windows-1251")).frame["x"].tolist() == ["да"]


@pytest.mark.parametrize(("text", "place"), [("a", 2), ("a" * 20, 4), ("a" * 300, 39)])
def test_the_weight_that_spss_declares(tmp_path, text, place):
    columns = {"words": [text] * 3, "long_weight": [1.5, 2, 3], "x": [5, 6, 7.5]}
    path = written(tmp_path, "sav", columns, column_labels=["Words", "Its weight", None])
    assert load_table(path).declared_weight is None
    data = bytearray(path.read_bytes())
    struct.pack_into("<i", data, 76, place)
    path.write_bytes(data)
    assert load_table(path).declared_weight == "long_weight"


@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.decimal128(6, 3))])
def test_decimals_beside_decimal_commas(tmp_path, dtype):
    weights = pd.Series([Decimal("1.250"), Decimal("1.125"), None], dtype=dtype)
    frame = pd.DataFrame({"x": weights, "size": ["0,5", "1,5", "2,5"]})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for source in (frame, path):
        assert load_table(source).frame["x"].tolist()[:2] == [1.25, 1.125]


def test_orange_lists_values_and_has_marks_and_times_of_its_own(load):
    table = load("sex\tdeck\nf m\tlow high\n\tclass\nf\tlow\nNA\t.\nm\tnan\n", "a.tab")
    assert table.frame.count().tolist() == [2, 1]
    table = load("a\tb\ntime\ttime\n\t\n1593561600\t08:30:00\n86400\t?\n", "a.tab")
    assert table.frame["a"].tolist() == [pd.Timestamp("2020-07-01"), pd.Timestamp("1970-01-02")]
    assert table.frame["b"][0] == 8.5


@pytest.mark.parametrize(
    ("form", "cell", "day"),
    [("dd/MM/yy", "01/07/65", "1965-07-01"), ("yyyy-ww", "2020-11", "2020-03-09")],
)
def test_dates_in_arff(load, form, cell, day):
    table = load(f"@relation r\n@attribute d date {form}\n@data\n{cell}\n", "a.arff")
    assert table.frame["d"][0] == pd.Timestamp(day)


def test_a_comment_in_arff_needs_no_space_unless_values_have_a_percent_sign(load):
    text = "@relation r\n@attribute k {}\n@attribute x real\n@data\n{}\n"
    assert load(text.format("{a,b}", "a,1.5%note"), "a.arff").frame["x"][0] == 1.5
    assert load(text.format("{5%,9%}", "5%,1.5 %note"), "a.arff").frame["k"][0] == "5%"
