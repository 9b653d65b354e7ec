import numpy as np
import pandas as pd
import pytest

from hassescope.reading import Upload

ROWS = "".join(f"{row};{'SML'[row % 3]};{row or -99},5;{'yn'[row % 2]}\n" for row in range(30))
ORDERS = Upload("orders.csv", f"Orders of May\n\nid;size;price;buys\n{ROWS}".encode())
SIZES = Upload("sizes.csv", b"size,buys\nS,y\nM,n\nL,y\nS,n\nother,n\n")
BASKETS = Upload("baskets.csv", b"tea,jam\njam,milk\ntea,milk,jam\nmilk,tea\n")


def overview(app):
    return app.dataframe[0].value.set_index("Column")


def test_it_shows_what_was_understood_and_changed(explorer):
    app = explorer("data", ORDERS)
    assert overview(app)["Type"].tolist() == ["Number", "Category", "Number", "Category"]
    assert overview(app)["Note"].tolist() == ["Left out", "Order?", "Notice", ""]
    assert overview(app).loc["price", "Values"] == "-99.5 to 29.5"
    assert sum(overview(app).loc["price", "Spread"]) == 30
    assert "Orders of May" in app.words and "look like IDs" in app.words


def test_a_sample_is_described_and_credited(explorer):
    assert "Who is a bad risk? Source: Hofmann" in explorer("data", "german-credit").words


def test_a_column_can_be_taken_in_and_left_out(explorer):
    app = explorer("data", ORDERS, target="buys")
    app.toggle("use").set_value(True).run()
    assert app.workspace.table().features("buys") == ["id", "size", "price"]
    app.toggle("use").set_value(False).run()
    assert app.workspace.table().features("buys") == ["size", "price"]


def test_marks_and_an_order_can_be_set_and_undone(explorer):
    app = explorer("data", SIZES)
    app.selectbox("kind").set_value("ordered").run()
    for size in ("S", "M", "L"):
        app.selectbox("highest").set_value(size).run()
    assert overview(app).loc["size", "Values"] == "other < S < M < L"
    app.multiselect("marks").set_value(["other"]).run()
    assert overview(app).loc["size", ["Missing", "Values"]].tolist() == ["1", "S < M < L"]
    next(button for button in app.button if button.label == "Undo my changes").click().run()
    assert app.workspace.settings.changed() == {}


def test_an_impossible_type_is_refused_and_the_table_stays(explorer):
    app = explorer("data", SIZES)
    app.selectbox("kind").set_value("date").run()
    assert "cannot be read as dates" in app.errors[0]
    assert overview(app).loc["size", "Type"] == "Category"


def test_another_header_row_drops_the_choices_that_named_columns(explorer):
    app = explorer("data", SIZES, target="buys", ignore=["size"])
    app.number_input("header_row").set_value(0).run()
    assert (overview(app).index.tolist(), app.errors) == (["column_1", "column_2"], [])


def test_a_natural_order_is_one_click_away(explorer):
    app = explorer("data", Upload("risks.csv", b"risk,y\nlow,a\nhigh,b\nmedium,a\nlow,b\n"))
    assert "low < medium < high" in app.words
    app.button("order").click().run()
    assert overview(app).loc["risk", ["Type", "Note"]].tolist() == ["Ordered", ""]
    assert app.workspace.settings.orders == {"risk": ("low", "medium", "high")}


def test_a_refused_file_can_be_read_another_way(explorer):
    app = explorer("data", SIZES)
    app.workspace.open(BASKETS)
    assert "Row 3 has 3 cells" in app.run().errors[0]
    assert app.code[0].value.startswith("tea,jam\n")
    app.selectbox("separator").set_value(",").run()
    assert "Row 3 has 3 cells" in app.errors[0]
    app.selectbox("read_as").set_value("baskets").run()
    assert (overview(app).index.tolist(), app.errors) == (["tea", "jam", "milk"], [])


def test_a_refused_file_can_be_given_up(explorer):
    app = explorer("data", SIZES)
    app.workspace.open(BASKETS)
    app.run().button("give-up").click().run()
    assert (overview(app).index.tolist(), app.errors) == (["size", "buys"], [])


def test_only_the_first_rows_of_a_large_table_are_sent(explorer):
    app = explorer("data", pd.DataFrame({"name": [f"n{row}" for row in range(5000)], "x": 1.5}))
    app.session_state["data-tab"] = "Rows as read"
    sent = app.run().dataframe[0].value
    assert (sent.shape, sent["name"].dtype) == ((200, 2), "str")


@pytest.mark.browser
def test_a_click_on_a_column_opens_it(tab):
    tab.go_to("data")
    tab.upload(ORDERS.name, ORDERS.data)
    tab.page.get_by_text("look like IDs").wait_for()
    tab.page.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 120})
    tab.page.get_by_text("The comma was read as the decimal mark").wait_for()
    tab.assert_fits()
    tab.upload(BASKETS.name, BASKETS.data)
    tab.page.get_by_text("Row 3 has 3 cells").wait_for()
    tab.assert_fits()
    tab.choose("Read as", "Baskets")
    tab.page.get_by_text("4 rows · 3 columns").wait_for()


def test_a_missing_mark_can_be_taken_off_an_ordered_column(explorer):
    file = Upload("sizes.csv", SIZES.data.replace(b"other", b"?"))
    app = explorer("data", file, orders={"size": ["S", "M", "L"]})
    app.multiselect("marks").set_value([]).run()
    assert (app.errors, overview(app).loc["size", "Values"]) == ([], "S < M < L < ?")


def test_every_encoding_is_offered(explorer):
    offered = explorer("data", SIZES).selectbox("encoding").options
    assert {"Cyrillic (cp1251)", "koi8-r", "iso8859-15", "euc_jp"} <= set(offered)
    assert not {"base64", "punycode"} & set(offered)


def test_the_unit_is_shown_and_can_be_overruled(explorer):
    random = np.random.default_rng(0)
    customers = pd.DataFrame({"customer_id": range(80), "y": random.normal(size=80)})
    customers["region"] = random.choice(["north", "south"], 80)
    frame = customers.loc[customers.index.repeat(6)].reset_index(drop=True)
    frame = frame.assign(y=frame["y"] + random.normal(size=480) / 3, x=random.normal(size=480))
    app = explorer("data", frame, target="y")
    assert "480 rows of 80 " in app.words
    app.radio("unit-way").set_value("Nothing: each row is its own case").run()
    assert app.workspace.settings.unit == () and "a case of its own" in app.words
    app.radio("unit-way").set_value("These columns").run()
    assert app.multiselect("unit").value == ["customer_id"] and "480 rows of 80 " in app.words
    app.radio("unit-way").set_value("Find out").run()
    assert app.workspace.settings.unit is None
