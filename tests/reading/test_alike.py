import pandas as pd
import pytest

from hassescope.model.settings import Settings
from hassescope.reading import Upload, load_table, read_alike

FIRST = "day;price;shop\n31/03/2023;1.200,5;Nord\n02/03/2023;7,25;Süd\n03/03/2023;8;Nord\n"


def second(text, first=FIRST, encoding="utf-8", **options):
    settings = Settings().replace(**options)
    table = load_table(Upload("first.csv", first.encode(encoding)), settings)
    data = text.encode(encoding) if isinstance(text, str) else text
    return read_alike(Upload("second.csv", data), table, settings, list(table.columns)).frame


def test_a_table_records_how_it_was_read(load):
    table = load(FIRST.encode("utf-16"))
    assert (table.separator, table.encoding) == (";", "utf-16")
    used = [(column.decimal, column.day_first) for column in table.columns.values()]
    assert used == [(None, True), (",", None), (None, None)]


def test_what_the_second_file_leaves_open_follows_the_first():
    frame = second("DAY;price;shop\n01/04/2023;1.200;NORD\n10/04/2023;3;Ost\n")
    assert frame["day"].tolist() == [pd.Timestamp("2023-04-01"), pd.Timestamp("2023-04-10")]
    assert (frame["price"].tolist(), frame["shop"].tolist()) == ([1200, 3], ["Nord", "Ost"])


def test_what_the_second_file_proves_holds():
    frame = second("day,price\n04/01/2023,1.200\n04/30/2023,3.5\n")
    assert frame["day"].dt.month.tolist() == [4, 4]
    assert frame.drop(columns="day").to_dict("list") == {"price": [1.2, 3.5]}


@pytest.mark.parametrize("encoding", ["cp1257", "utf-8"])
def test_the_first_files_code_page_holds_unless_the_second_is_unicode(encoding):
    text = "town,n\nPanevėžys,1\nKlaipėda,2\n"
    settings = Settings(encoding="cp1257")
    first = load_table(Upload("first.csv", text.encode("cp1257")), settings)
    table = read_alike(Upload("second.csv", text.encode(encoding)), first, settings, ["town"])
    assert table.frame["town"].tolist() == ["Panevėžys", "Klaipėda"]


def test_a_separator_that_had_to_be_given_is_tried_too():
    frame = second("a:b\n5:u\n6:v\n", "a:b\n1:u\n2:v\n3:u\n", separator=":")
    assert frame["a"].tolist() == [5, 6]
