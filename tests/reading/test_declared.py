"""What a file declares beats any guess."""

import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

import hassescope as hs
from hassescope.reading import RawTable, Upload, load_table

HEADER = "@relation r\n@attribute x numeric\n@attribute k {'a b',c}\n@data\n"


def left_out(table):
    return [name for name, column in table.columns.items() if column.left_out]


@pytest.mark.parametrize(
    "rows",
    [
        "1.5\t'a b'\n3\tc\n?\tc",
        "1.5 'a b'\n3  c\n? c",
        "1.5,'a b',\n3,c,\n?,c,",
        "1.5, a b\n3, c % a remark\n% a comment\n\n, c",
        '{0 1.5}\n{0 3, 1 "c"}\n{0 ?,1 c}',
    ],
)
def test_spellings_of_arff_rows(load, rows):
    expected = load("x,k\n1.5,a b\n3,c\n,c\n").frame
    assert_frame_equal(load(HEADER + rows, "a.arff").frame, expected)


@pytest.mark.parametrize(
    ("form", "cell"),
    [
        ('"dd/MM/yyyy"', "08/04/2023"),
        ("ddMMyyyy", "08042023"),
        ('"MM.dd.yy HH:mm"', '"04.08.23 00:00"'),
        ("\"yyyy-dd-MM'T'HH\"", "2023-08-04T00"),
        ("", "2023-04-08T00:00:00"),
    ],
)
def test_dates_in_arff_have_the_declared_format(load, form, cell):
    table = load(f"@relation r\n@attribute x date {form}\n@data\n{cell}\n?\n", "a.arff")
    assert table.frame["x"].iloc[0] == pd.Timestamp("2023-04-08")


@pytest.mark.parametrize(("letter", "zone"), [(" Z", " +0100"), ("XXX", "-05:00"), (" z", " CEST")])
def test_a_time_zone_does_not_undo_the_declared_format(load, letter, zone):
    header = f"@relation r\n@attribute x date 'MM-dd-yyyy HH:mm{letter}'\n@data\n"
    table = load(f"{header}'04-08-2023 10:30{zone}'\n?\n", "a.arff")
    assert table.frame["x"].iloc[0] == pd.Timestamp("2023-04-08 10:30")


def test_values_in_arff_are_as_declared(load):
    header = "@relation r\n@attribute 'a k' {red,Red,null}\n@attribute n {1,2,3}\n"
    text = f"{header}@attribute zip integer\n@data\nred,1,10\nRed,2,10\nnull,3,20\n"
    columns = {"a k": ["red", "Red", "null"], "n": ["1", "2", "3"], "zip": [10, 10, 20]}
    assert load(text, "a.arff").frame.to_dict("list") == columns


def test_weights_in_arff_are_a_column_that_is_in_no_rule():
    file = Upload("a.arff", f"{HEADER}1,c,{{2}}\n{{0 5}}, {{2}}\n7,c\n".encode())
    first = load_table(file)
    for table in (first, load_table(hs.read_table(file)), load_table(RawTable.of(first))):
        assert (table.frame["weight"].tolist(), left_out(table)) == ([2, 2, 1], ["weight"])
        assert table.declared_weight == "weight"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,c\n2\n", "line 6 does not hold 2 values"),
        (HEADER + "1,c\n2,C\n", "line 6 has 'C', which 'k' does not allow"),
        (HEADER + "one,c\n", "line 5 has 'one'"),
        (HEADER + "{7 1}\n", "line 5 does not hold"),
        (HEADER.replace("numeric", "relational"), "line 2 declares no"),
        (HEADER, "no rows of data"),
    ],
)
def test_a_broken_arff_file_is_refused_with_its_line(load, text, cause):
    with pytest.raises(hs.InputError, match=cause):
        load(text, "a.arff")


def test_keel(load):
    table = load(
        "@relation r\n@attribute x real[0.0, 9.0]\n@attribute n integer [1, 9]\n"
        "@attribute y{p, q}\n@inputs x\n@outputs y\n@data\n0.5, 3, p\n<null>, 7, q\n2.5, 9, q\n",
        "keel.dat",
    )
    assert (table.frame["x"].sum(), table.frame["y"].tolist()) == (3, ["p", "q", "q"])
    assert left_out(table) == ["n"] and "'y' as its class" in table.notices[0]


@pytest.mark.parametrize(
    "header",
    [
        "note,type,tray,w,y\nstring,c,d,c,no yes\nmeta,,,weight,class",
        "mS#note,C#type,D#tray,wC#w,cD#y",
    ],
)
def test_orange(load, header):
    text = f"{header}\na,1,3,1,no\na,2,7,2,yes\nb,3,?,1,no\nb,1,12,1,no\nb,2,3,1,no\nb,3,3,1,no\n"
    table = load(text.replace(",", "\t"), "a.tab")
    kinds = [column.kind for column in table.columns.values()]
    assert kinds == ["text", "number", "category", "number", "category"]
    assert (len(table), table.frame["tray"].count(), left_out(table)) == (6, 5, ["note", "w"])


def test_letters_that_are_data_are_not_oranges_types(load):
    assert len(load("u,v\nc,d\nm,c\nd,c\nc,d\n")) == 4


@pytest.mark.parametrize(("name", "write"), [("a.sav", "write_sav"), ("a.dta", "write_dta")])
def test_value_labels(tmp_path, name, write):
    frame = pd.DataFrame({"soil": [1, 2, 3, 1], "age": [31, 45, 99, 52]})
    labels = {"soil": {1: "sand", 2: "N/A", 3: "clay"}, "age": {99: "refused"}}
    getattr(pyreadstat, write)(frame, tmp_path / name, variable_value_labels=labels)
    table = load_table(tmp_path / name)
    assert table.frame["soil"].tolist() == ["sand", "N/A", "clay", "sand"]
    assert table.frame["age"].sum() == 227 and "labels in 'age'" in table.notices[0]
    with pytest.raises(hs.InputError, match="cannot be read as a file from S"):
        load_table(Upload(name, (tmp_path / name).read_bytes()[:100]))


def test_spss_declares_order_and_missing_values(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"x": [2, 1, 9, 3]}),
        tmp_path / "a.sav",
        variable_value_labels={"x": {1: "low", 2: "mid", 3: "high", 9: "refused"}},
        variable_measure={"x": "ordinal"},
        missing_ranges={"x": [9]},
    )
    cells = load_table(tmp_path / "a.sav").frame["x"]
    assert (cells.cat.ordered, cells.cat.codes.tolist()) == (True, [1, 0, -1, 2])
