import html
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from hassescope.lattice import all_concepts
from hassescope.lessons.sheet import Sheet
from hassescope.reading import write_cxt
from hassescope_explorer.pages.learn.page import CLASSICS, TOPICS


def lesson_of(app):
    return app.workspace.cached("learn", (), None)


def turn_to(app, topic):
    lesson_of(app).topic = topic
    return app.run()


def type_table(app, text):
    app.text_area[0].input(text)
    return app.button("learn-use").click().run()


def board(app):
    """The text of the workings, the queue and the front."""
    markup = " ".join(element.proto.body for element in app.get("html"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


@pytest.mark.parametrize("title", ["Which animals fly?", "Planets", "A blank table"])
def test_every_lesson_opens_at_the_top_and_at_the_bottom(explorer, title):
    app = explorer("learn")
    app.menu_button("learn-title").click(title).run()
    lesson = lesson_of(app)
    concepts = all_concepts(lesson.sheet.context)
    for topic in TOPICS:
        for concept in (concepts[0], concepts[-1]):
            lesson.select([concept.intent])
            assert turn_to(app, topic).errors == []
            assert lesson.selection == (concept.intent,)


def test_each_classic_has_its_known_lattice():
    counts = [len(all_concepts(make().context)) for make in CLASSICS.values()]
    assert counts[1:] == [12, 14, 19, 16, 2]


def test_a_cross_table_in_the_sidebar_becomes_the_lesson(explorer):
    assert lesson_of(explorer("learn", "planets")).title == "Planets"
    frame = pd.DataFrame({"a": [True, False], "b": [True, True]})
    assert lesson_of(explorer("learn", frame)).sheet.columns == ["a", "b"]


def test_a_typed_table_replaces_the_classic_until_it_is_undone(explorer):
    app = explorer("learn", "planets")
    type_table(app, "\tred\tround\ncherry\tX\tX\nbrick\tX\t\nball\t\tX")
    assert lesson_of(app).sheet.objects == ["cherry", "brick", "ball"]
    assert app.menu_button("learn-title").label == "Your own table"
    app.button("learn-undo").click().run()
    assert app.menu_button("learn-title").label == "Planets"


@pytest.mark.parametrize("title", ["Which animals fly?", "The numbers 1 to 10", "A blank table"])
def test_a_table_survives_the_round_trip_through_its_text(explorer, title):
    app = explorer("learn").menu_button("learn-title").click(title).run()
    before = lesson_of(app).sheet
    after = lesson_of(type_table(app, app.text_area[0].value)).sheet
    assert after is not before
    assert (write_cxt(after.whole), after.has_class) == (write_cxt(before.whole), before.has_class)


def test_text_that_is_no_cross_table_gets_a_message_and_changes_nothing(explorer):
    app = explorer("learn", "planets")
    type_table(app, "name,age\nAda,36\nAlan,41")
    assert "is not a cross table" in app.errors[0]
    assert lesson_of(app).title == "Planets"


def test_an_implication_and_its_concept_select_each_other(explorer):
    app = turn_to(explorer("learn", "planets"), "Implications")
    app.radio("learn-implication").set_value(0).run()
    lesson = lesson_of(app)
    assert lesson.sheet.context.names(*lesson.selection) == ["far", "moon"]
    assert "Jupiter, Saturn, Uranus, Neptune, Pluto" in board(app)
    lesson.select([(0, 3)])
    chosen = app.run().radio("learn-implication")
    assert chosen.options[chosen.value].startswith("near → small")


def test_a_smaller_l_raises_the_threshold(explorer):
    app = turn_to(explorer("learn", "planets"), "Stability")
    assert "θ = 1" in app.slider("learn-kept").label
    assert "θ = 2" in app.slider("learn-kept").set_value(10).run().slider("learn-kept").label


def test_the_search_goes_forwards_and_backwards_and_a_larger_l_proves_more(explorer):
    app = turn_to(explorer("learn"), "SD-SOFIA")
    start = board(app)
    assert app.button("learn-Back").disabled
    assert "Nothing in the queue promises more" in board(app.button("learn-Next").click().run())
    assert board(app.button("learn-Back").click().run()) == start
    for limit, verdict in ((2, "L = 2 raised θ"), (20, "θ stayed 1")):
        slider = app.number_input("learn-limit").set_value(limit).run().slider("learn-scene")
        assert verdict in board(slider.set_value(int(slider.max)).run())
        assert app.button("learn-Next").disabled


def test_a_classic_is_searched_once_a_column_is_made_the_class(explorer):
    app = turn_to(explorer("learn", "planets"), "SD-SOFIA")
    assert "Choose one" in app.words
    assert "all 9 objects" in board(app.selectbox("learn-class").select("moon").run())


def test_a_class_without_members_is_explained_and_can_be_mended(explorer):
    app = turn_to(explorer("learn"), "SD-SOFIA")
    app.menu_button("learn-title").click("A blank table").run()
    assert "No object has a cross" in app.selectbox("learn-class").select("a").run().errors[0]
    assert app.selectbox("learn-class").select(None).run().errors == []


def open_learn(tab):
    tab.go_to("learn")
    tab.page.locator("[data-node]").first.wait_for()
    return tab.page, tab.page.locator(".sheet")


@pytest.mark.browser
def test_table_and_diagram_select_each_other_and_a_cross_redraws(tab):
    page, sheet = open_learn(tab)
    tab.button("Which animals fly?").click()
    page.get_by_role("menuitem", name="Planets").click()
    expect(page.locator("[data-node]")).to_have_count(12)
    for name in ("Earth", "Pluto"):
        sheet.get_by_role("button", name=name).click()
    expect(page.locator(".learn-working")).to_contain_text("Closing adds Mars")
    expect(page.locator(".node.selected")).to_have_count(1)
    expect(sheet.locator("td.inside")).to_have_count(3 * 2)
    sheet.get_by_role("button", name="Gather").click()
    expect(sheet.locator("td.top.left")).to_have_count(1)

    page.locator("[data-node='1'] circle").first.click(force=True)
    expect(sheet.locator("td.inside")).to_have_count(7)
    sheet.get_by_role("checkbox", name="Pluto: far").press("Enter")
    expect(page.locator("[data-node]")).to_have_count(11)


@pytest.mark.browser
def test_a_table_is_typed_quickly_and_saved_with_its_names_as_text(tab):
    page, sheet = open_learn(tab)
    name = "<img src=x> ![](//a.invalid)"
    file = write_cxt(Sheet.of(["1", "2"], ["a", "b"], [[1, 0], [0, 0]]).whole).encode()
    tab.button("File").click()
    page.locator(".st-key-learn-upload input[type=file]").set_input_files(
        {"name": "two.cxt", "mimeType": "text/plain", "buffer": file}
    )
    expect(sheet).to_contain_text("2 objects × 2 attributes")
    page.keyboard.press("Escape")
    sheet.get_by_role("button", name="Edit").click()
    sheet.get_by_role("button", name="+ attribute").click()
    page.keyboard.type(f"{name}\n")
    for cell in (f"1: {name}", f"2: {name}", "2: b"):
        sheet.get_by_role("checkbox", name=cell, exact=True).click()
    sheet.get_by_role("button", name="Remove a", exact=True).click()
    expect(page.locator("[data-node]")).to_have_count(2)
    page.locator("[data-node='0'] circle").first.click(force=True)
    expect(page.locator(".learn-working")).to_contain_text(name)
    tab.button("File").click()
    with page.expect_download() as download:
        tab.button(".cxt").click()
    assert download.value.path().read_text().splitlines()[-4:] == ["b", name, ".X", "XX"]


@pytest.mark.browser
def test_the_search_steps_by_key_and_fits_a_small_window(tab):
    page, _ = open_learn(tab)
    page.locator(".st-key-learn-topic").get_by_text("SD-SOFIA").click()
    for key, line in (("PageDown", "Take the entry"), ("PageDown", "Add the"), ("PageUp", "Take")):
        page.locator("[aria-current=step]").first.wait_for()
        tab.wait()
        page.keyboard.press(key)
        expect(page.locator("[aria-current=step]").first).to_contain_text(line)
    for part in (".sheet", ".learn-state", ".viewer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
