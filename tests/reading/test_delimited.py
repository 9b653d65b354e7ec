import bz2
import gzip
import lzma

import pytest
from pandas.testing import assert_frame_equal

from hassescope import InputError

HEADER = "city,price,buys"
ROWS = ["Köln,1.5,yes", "Évry,2.25,no", "Köln,30,no", "Évry,4,yes", "Köln,5.5,no"]
CLEAN = "\n".join([HEADER, *ROWS, ""])


def lines(*parts):
    return "\n".join([*parts, ""])


SAME_TABLE = {
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": lines(*('"' + row.replace(",", '", "') + '"' for row in CLEAN.split())),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows only": lines(HEADER, *(row + "," for row in ROWS)),
    "empty first column": lines(*("," + row for row in CLEAN.split())),
    "empty rows": lines("", HEADER, ROWS[0], "", "  ", ",,", *ROWS[1:], ",,", ""),
    "title": lines("Sales by city", "", HEADER, *ROWS),
    "title with commas": lines("Sales, by city, May, 2024", "", HEADER, *ROWS),
    "padded title": lines("Sales,,", ",,", HEADER, *ROWS),
    "export details": lines("Exported,2024-01-31", "Rows,5", "", HEADER, *ROWS),
    "comment": lines("# city, price, buys, in that order, 2024", HEADER, *ROWS),
    "many comments": "# a, note\n" * 25 + CLEAN.replace(",", ";"),
    "group names": lines("Place,Sale,Sale", HEADER, *ROWS),
    "long preamble": lines(
        *(
            f"The figures for {town} are new, and they may well be changed later on."
            for town in "ABCD"
        ),
        "",
        CLEAN,
    ),
    "units": lines(HEADER, ",EUR,", *ROWS),
    "dashes for units": lines(HEADER, ",-,", *ROWS),
    "total": lines(HEADER, *ROWS, "Total,43.25,"),
    "total in Russian": lines(HEADER, *ROWS, "Итого,43.25,"),
    "average": lines(HEADER, *ROWS, "Average,8.65,"),
    "total without a label": lines(HEADER, *ROWS, ",43.25,"),
    "total in any language": lines(HEADER, *ROWS, "Yhteensä,43.25,"),
    "notes in several cells": lines(HEADER, *ROWS, "", "Checked,twice,by hand", "Source,the books"),
    "note without a gap": lines(HEADER, *ROWS, "Source: the books,second edition,"),
    "questions that repeat a name": lines(HEADER, "city,How much?,buys", "{q1},{q2},{q3}", *ROWS),
    "subtotals": lines(HEADER, *ROWS[:2], "May Total,3.75,", *ROWS[2:], "June Total,39.5,"),
    "a survey's questions": lines(HEADER, "Where?,How much?,Will you?", "QID1,QID2,QID3", *ROWS),
    "footnote": lines(HEADER, *ROWS, "", "Source: the shop's books"),
    "repeated header": lines(HEADER, *ROWS[:2], HEADER, *ROWS[2:]),
    "code fence": lines("```csv", HEADER, *ROWS, "```"),
    "separate accents": CLEAN.replace("ö", "o\u0308", 1),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_untidy_files_give_the_clean_table(load, text):
    assert_frame_equal(load(text).frame, load(CLEAN).frame)


def test_a_clean_file_has_its_values_and_no_notice(load):
    table = load(CLEAN)
    assert table.frame["price"].tolist() == [1.5, 2.25, 30, 4, 5.5]
    assert table.frame["city"].tolist() == ["Köln", "Évry", "Köln", "Évry", "Köln"]
    assert table.notices == ()


@pytest.mark.parametrize(
    ("kind", "quoted"),
    [("title", "Sales by city"), ("units", "EUR"), ("total", "43.25"), ("footnote", "Source")],
)
def test_a_skipped_row_is_quoted(load, kind, quoted):
    (notice,) = load(SAME_TABLE[kind]).notices
    assert quoted in notice


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(load, encoding):
    assert_frame_equal(load(CLEAN.encode(encoding)).frame, load(CLEAN).frame)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(load, encoding):
    table = load(("a,b\n" + "plain,1\n" * 50_000 + "5 € café,2\n").encode(encoding))
    assert table.frame["a"].iloc[-1] == "5 € café"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "płeć Łódź Kraków Gdańsk"),
        ("cp1250", "město Plzeň Třebíč Brno"),
        ("cp1251", "город Москва Казань Омск"),
        ("cp1252", "età Forlì Roma Cantù"),
        ("cp1252", "city Genève Bern Basel"),
        ("cp1252", "año España Perú México"),
        ("cp874", "เมือง กรุงเทพ เชียงใหม่ ภูเก็ต"),
        ("cp950", "城市 台北 高雄 臺南"),
        ("cp1253", "πόλη Αθήνα Πάτρα Βόλος"),
        ("cp1254", "şehir İstanbul Muğla Diyarbakır"),
        ("cp932", "都市 東京 大阪 さいたま"),
        ("cp949", "도시 서울 부산 대구"),
        ("gbk", "城市 北京 上海 广州"),
    ],
)
def test_a_code_page_is_told_by_a_few_words_among_many_figures(load, encoding, words):
    name, *cells = words.split()
    rows = (f"{cells[row % 3]},{row * 7.31:.2f}" for row in range(300))
    table = load(lines(f"{name},x", *rows).encode(encoding))
    assert table.frame[name].tolist()[:3] == cells
    assert "set the encoding" in table.notices[0]


def test_the_encoding_can_be_set(load):
    data = "miestas,b\nPanevėžys,1\nKlaipėda,2\n".encode("cp1257")
    assert load(data, encoding="cp1257").frame["miestas"].tolist() == ["Panevėžys", "Klaipėda"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(load, suffix, module):
    table = load(module.compress(CLEAN.encode()), f"table.CSV.{suffix}")
    assert_frame_equal(table.frame, load(CLEAN).frame)


def test_columns_aligned_with_spaces(load):
    table = load("  a    b  c\n  1  2.5  x\n 10 12.5  y\n100  0.5  x\n", "table.data")
    assert table.frame["b"].tolist() == [2.5, 12.5, 0.5]


@pytest.mark.parametrize("rows", [ROWS, ["a,x,p", "b,x,q", "a,y,q", "b,y,p"], ["3,1,2", "9,5,7"]])
def test_a_first_row_of_data_is_kept(load, rows):
    table = load(lines(*rows))
    assert list(table.columns) == ["column_1", "column_2", "column_3"]
    assert len(table) == len(rows)
    assert "set the header row" in table.notices[0]


@pytest.mark.parametrize(
    "header", ["land,2019,2020", "9,2024-01,2024-02", "0,1,2", ",7,3", "a,b,y"]
)
def test_a_header_that_resembles_data(load, header):
    table = load(lines(header, "41,9,5", "52,8,4", "63,7,6"))
    assert len(table) == 3
    assert list(table.columns)[1:] == header.split(",")[1:]


@pytest.mark.parametrize(
    "header", ["0-17,18-64,65+", "<18,18-64,65-99", "2021,2022,2023", "1990,2000,2010"]
)
def test_a_header_of_bands_or_years_above_numbers_like_them(load, header):
    table = load(
        lines(header, "1950,1990,2040", "1901,1960,2010", "2030,1920,1999", "1911,1977,2001")
    )
    assert (list(table.columns), len(table)) == (header.split(","), 4)


def test_a_surveys_questions_and_options_are_joined(load):
    rows = ["7,Daily,Bus,,Yes", "9,Never,,Tram,No", "4,Daily,Bus,Tram,No"]
    table = load(lines("n,How often?,With what?,,Again?", ",Response,Bus,Tram,Response", *rows))
    names = ["n", "How often?", "With what?: Bus", "With what?: Tram", "Again?"]
    assert (list(table.columns), table.frame["n"].tolist()) == (names, [7, 9, 4])
    assert [table.columns[name].header for name in names[2:4]] == ["With what?", ""]


def test_groups_name_the_columns_that_repeat_below_them(load):
    table = load(
        lines("shop,Sales,,Costs,", ",2022,2023,2022,2023", "a,5,9,3,1", "b,7,2,8,4", "c,1,1,6,2")
    )
    assert list(table.columns) == [
        "shop",
        "Sales: 2022",
        "Sales: 2023",
        "Costs: 2022",
        "Costs: 2023",
    ]


def test_a_column_named_response_is_no_second_header(load):
    table = load(lines("Who,Who,What", "age,sex,Response", "31,f,yes", "45,m,no", "50,f,no"))
    assert list(table.columns) == ["age", "sex", "Response"]


def test_a_note_below_yes_and_no_is_no_object(load):
    assert len(load(lines("name,a,b", "u,yes,no", "v,no,no", "w,no,yes", "Source: a poll"))) == 3


def test_a_last_row_that_is_a_sum_by_chance_stays(load):
    assert len(load(lines("name,n", "a,1", "b,2", "c,3", "d,6"))) == 4


def test_the_skipped_rows_are_kept_under_the_tables_names(load):
    table = load(lines("Title", "", HEADER, ",EUR,", *ROWS, "Total,43.25,"))
    assert table.skipped["price"].tolist() == ["EUR", "43.25"]


@pytest.mark.parametrize(("separator", "name"), [("  ", "table.txt"), (", ", "table.csv")])
def test_quoted_text_keeps_its_spaces(load, separator, name):
    rows = [["n", "text"], ["1", '"two  spaces"'], ["2", '"so,  ""a"" said"'], ["3", '"a, "']]
    table = load(lines(*map(separator.join, rows)), name, separator=separator[0])
    assert table.cells["text"].tolist() == ["two  spaces", 'so,  "a" said', "a, "]
    assert table.frame["text"].iloc[0] == "two  spaces"


def test_letters_that_name_columns_and_categories_are_a_header(load):
    table = load(lines("A,B,C,label", "A,B,C,yes", "B,A,A,no", "C,C,B,no"))
    assert list(table.columns) == ["A", "B", "C", "label"]


def test_a_first_row_beyond_a_bound_is_no_row_of_units(load):
    assert load(lines("a,b", "<5,u", "7,v", "8,v", "9,w")).frame["a"].tolist() == [5, 7, 8, 9]


def test_group_names_above_categories(load):
    table = load(lines("G,G,H", "a,b,c", *["x,p,u", "y,q,v"] * 3))
    assert (list(table.columns), len(table)) == (["a", "b", "c"], 6)


def test_a_very_long_cell(load):
    assert load(lines("a,b", "x" * 200_000 + ",1", "y,2")).frame["b"].tolist() == [1, 2]


def test_export_details_above_two_columns(load):
    table = load(lines("Source,Survey", "Year,2024", "", "age,buys", "31,yes", "45,no", "50,no"))
    assert table.frame["age"].tolist() == [31, 45, 50]


def test_a_bad_cell_in_the_first_row_does_not_make_it_a_header(load):
    table = load(lines(HEADER, "Köln,about 3,yes", *ROWS))
    assert (len(table), list(table.columns)) == (6, ["city", "price", "buys"])


def test_a_category_named_total_is_no_total_row(load):
    assert len(load("loss,cost\ntotal,9\npartial,2\npartial,3\ntotal,8\n")) == 4


@pytest.mark.parametrize("text", ["r,y\ngood,1\nbad,0\naverage,1", "r,x,y\ngood,1,a\naverage,3,b"])
def test_a_last_rating_of_average_is_no_total_row(load, text):
    assert load(text).frame["r"].iloc[-1] == "average"


def test_a_footnote_below_two_columns(load):
    assert len(load("a,y\nk,u\nl,v\nk,u\n\nSource: the books\n")) == 3


def test_the_header_row_can_be_set(load):
    assert len(load(CLEAN, header_row=0)) == 6
    assert list(load(lines("a,b,c", "", CLEAN), header_row=3).columns) == HEADER.split(",")


def test_the_header_row_settles_details_that_outnumber_the_rows(load):
    assert_frame_equal(load("key,value\n" * 9 + CLEAN, header_row=10).frame, load(CLEAN).frame)


def test_a_broken_line_is_named(load):
    assert "Row 3 had too few" in load(lines(HEADER, ROWS[0], "Köln", *ROWS)).notices[0]


def test_repeated_and_empty_headers(load):
    table = load("a,a,, a_2 ,a\n1,2,3,4,5\n6,7,8,9,0\n")
    assert list(table.columns) == ["a", "a_3", "column_3", "a_2", "a_4"]
    assert table.columns["a_2"].header == " a_2 "
    assert "'a_3' and 'a_4'" in table.notices[0]


def test_an_unnamed_column_is_numbered_by_its_place_in_the_file(load):
    table = load("a,,,y\n1,,5,u\n2,,6,v\n3,,7,u\n")
    assert [(name, column.header) for name, column in table.columns.items()] == [
        ("a", None),
        ("column_3", ""),
        ("y", None),
    ]


def test_row_names_from_r_do_not_shift_the_header(load):
    table = load('"a","b"\n"r1",1,10\n"r2",2,20\n"r3",3,30\n')
    assert table.frame["b"].tolist() == [10, 20, 30]
    assert "one more cell than the header" in table.notices[0]


def test_an_extra_cell_in_every_row_is_no_row_name_between_semicolons(load):
    with pytest.raises(InputError, match="Row 2 has 4 cells"):
        load(lines("name;a;b", "u;1;5;yes", "v;2;5;no", "w;3;7;no"))


def test_a_short_row_is_filled_up_in_place_with_a_notice(load):
    table = load('a,b,c\n1,"x\ny",5\n2,z\n3,z,7\n4,z,8\n')
    assert table.frame["a"].tolist() == [1, 2, 3, 4]
    assert table.frame["c"].isna().tolist() == [False, True, False, False]
    assert "Row 3 had too few" in table.notices[0]


def test_rows_between_two_stray_quotation_marks_are_not_lost_in_silence(load):
    assert "row 3 holds" in load('a,b\n1,x\n2,"y\n3,x\n4,y"\n5,x\n').notices[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b", "no rows of data"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        ("a,b,c\n1,2,5,x\n2,3,5,y\n3,4,x\n4,1,5,y\n", "Row 2 has 4 cells, but the table has 3"),
        ("a,b,c\n1,2,5,x\n2,3,5,y\n3,4,5,x\n", "Row 2 has 4 cells"),
        ("a,b\n1,5,2,7\n2,3,5,8\n3,4,5,1\n", "Row 2 has 4 cells, but the table has 2"),
        ('<svg xmlns="a">\n<path d="M 1,2"/>\n</svg>', "SVG"),
        ("It was late, and it rained.\nNobody came to the door that day.\n" * 3, "running text"),
        ('a,b\n1,2\n"3,4\n5,6\n7,8\n', "row 3 is never closed"),
        ('a,b\n1,2\n3,"4\n5,6\n7,8\n', "row 3 is never closed"),
        ('{"a": [1], "b": 2}', "JSON, but not one list of records"),
        ("<html><table></table></html>", "HTML"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"header_row": 99}, "Row 99"), ({"separator": "::"}, "'::'"), ({"encoding": "odd"}, "odd")],
)
def test_a_bad_file_setting_is_named(load, setting, cause):
    with pytest.raises(InputError, match=cause):
        load(CLEAN, **setting)


def test_pounds_are_amounts_in_a_file_with_hardly_a_word(load):
    text = "id,price,sold\n" + "".join(f"{n},£{n}.50,yes\n" for n in range(40))
    assert load(text.encode("cp1252")).numbers("price").tolist() == [n + 0.5 for n in range(40)]


@pytest.mark.parametrize(
    "text",
    [
        "name^n\nO'Neil, Al^1.5\nBo^2\nCy^3\n",
        "name~n\nO'Neil, Al~1.5\nBo~2\nCy~3\n",
        "name\x01n\nO'Neil, Al\x011.5\nBo\x012\nCy\x013\n",
        "~name~^~n~\n~O'Neil, Al~^1.5\n~Bo~^2\n~Cy~^3\n",
        "'name','n'\n'O''Neil, Al','1.5'\n'Bo','2'\n'Cy','3'\n",
        "name,n\n'O\\'Neil, Al',1.5\nBo,2\nCy,3\n",
        "'name', 'n'\r\n'O'Neil, Al', 1.5\r\n'Bo', 2\r\n'Cy', 3",
        "'name';'n'\n'O''Neil, Al';'1,5'\n'Bo';2\n'Cy';3\n",
    ],
)
def test_rarer_separators_and_quotation_marks(load, text):
    assert load(text).frame.to_dict("list") == {
        "name": ["O'Neil, Al", "Bo", "Cy"],
        "n": [1.5, 2, 3],
    }


@pytest.mark.parametrize(
    "cells", [["'90s", "'80s", "rockin'"], ["5~10", "10~20", "0~5"], ["m^2"] * 3]
)
def test_those_marks_may_also_stand_in_cells(load, cells):
    assert load("x,y\n" + "".join(f"{each},a\n" for each in cells)).frame["x"].tolist() == cells
    assert load("\n".join(["x", *cells]), header_row=1).frame["x"].tolist() == cells
