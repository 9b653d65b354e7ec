import numpy as np
import pytest
from playwright.sync_api import expect

from hassescope.lessons.sheet import Sheet
from hassescope.reading import write_cxt
from hassescope_explorer.pages.learn.page import TOPICS

pytestmark = pytest.mark.browser

_LABEL_SIZES = """texts => texts.filter((text) => text.getClientRects().length)
    .map((text) => 13 * text.getScreenCTM().d)"""


def open_learn(tab):
    tab.go_to("learn")
    tab.page.locator("[data-node]").first.wait_for()
    tab.wait()
    return tab.page, tab.page.locator(".sheet")


def turn_to(tab, topic):
    lessons = tab.page.get_by_role("combobox", name="Lesson")
    lessons.click()
    lessons.fill(topic)
    tab.page.get_by_role("option", name=topic).click()
    tab.wait()


def centres(page):
    boxes = [disc.bounding_box() for disc in page.locator("[data-node] .disc").all()]
    return np.array([[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes])


def drag(tab, node, dx):
    x, y = centres(tab.page)[node]
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x + dx, y, steps=3)
    tab.page.mouse.up()
    tab.wait()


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


def test_each_lesson_fits_a_projector_with_labels_that_can_be_read(tab):
    page, _ = open_learn(tab)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    for topic in list(TOPICS)[1:]:
        tab.button(f"Next: {topic}").click()
        tab.wait()
        expect(page.get_by_test_id("stProgress")).to_have_count(0, timeout=60_000)
        tab.assert_fits()
        for part in page.locator(".sheet, .viewer").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        assert min(page.locator(".label text").evaluate_all(_LABEL_SIZES), default=12) > 11.9
        assert page.locator(".label.crowded").count() == 0
        if topic == "Stability":
            for name in ("cow", "loses"):
                expect(page.locator(".sheet").get_by_text(name)).to_be_in_viewport(ratio=1)


def test_no_column_is_hidden_while_editing_nor_the_class_beside_the_search(tab):
    page, sheet = open_learn(tab)
    sheet.get_by_role("button", name="Edit").click()
    for cell in ("eagle: perches", "cow: flies"):
        expect(sheet.get_by_role("checkbox", name=cell)).to_be_in_viewport(ratio=0.9)
    turn_to(tab, "SD-SOFIA")
    expect(sheet.get_by_role("checkbox", name="eagle: flies")).to_be_in_viewport(ratio=0.9)
    tab.button("Which animals fly?").click()
    page.get_by_role("menuitem", name="Living beings").click()
    tab.wait()
    tab.choose("Class to look for", "can move")
    page.locator(".learn-state").wait_for()
    expect(sheet.get_by_role("checkbox", name="dog: can move")).to_be_in_viewport(ratio=0.9)


def test_an_export_of_two_concepts_lights_the_lines_of_the_screen(tab):
    page, _ = open_learn(tab)
    for name, keys in (("perches", []), ("hunts", ["Shift"])):
        concept = page.locator("[data-node]", has=page.locator(".label", has_text=name))
        concept.locator(".disc").click(force=True, modifiers=keys)
        tab.wait()
    page.get_by_text("The highest concept below both").wait_for()
    tab.wait()
    tab.button("Export").click()
    with page.expect_download() as download:
        tab.button("SVG").click()
    lit = download.value.path().read_text().count('class="edge lit"')
    assert 0 < lit == page.locator(".edge.lit").count() < page.locator(".edge").count()


def test_the_search_steps_by_key_after_typing_and_shows_its_whole_state(tab):
    page, _ = open_learn(tab)
    turn_to(tab, "SD-SOFIA")
    page.locator(".st-key-learn-limit input").fill("20")
    for key, line in (("PageDown", "Take the entry"), ("PageDown", "Add the"), ("PageUp", "Take")):
        page.keyboard.press(key)
        expect(page.locator("[aria-current=step]").first).to_contain_text(line)
        tab.wait()
    queue = page.locator(".queue tr")
    while queue.count() <= 5:
        page.keyboard.press("PageDown")
        tab.wait()
    expect(queue.first).to_contain_text("of L = 20")
    for part in (page.locator(".learn-state"), queue.last):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_a_dragged_shape_stays_in_its_frame_and_survives_a_rename_by_keyboard(tab):
    page, sheet = open_learn(tab)
    before = centres(page)
    drag(tab, 0, -400)
    dragged, stage = centres(page), page.locator(".stage").bounding_box()
    assert stage["x"] < dragged[0, 0] == dragged[:, 0].min() < before[0, 0]

    sheet.get_by_role("button", name="Edit").click()
    name = sheet.locator("thead .name").first
    name.click()
    page.keyboard.type("scales")
    page.keyboard.press("Escape")
    expect(name).to_have_text("feathers")
    page.keyboard.type("\nplumage\n")
    expect(page.locator(".label", has_text="plumage")).to_be_visible()
    expect(name).to_be_focused()
    assert np.allclose(centres(page), dragged, atol=5)

    page.keyboard.press("Control+z")
    expect(name).to_have_text("feathers")
    sheet.get_by_role("button", name="Edit").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(sheet).to_contain_text("13 objects")


def test_colours_stay_after_display_was_opened_and_enter_finds_the_first_match(tab):
    page, _ = open_learn(tab)
    tab.button("Display").click()
    page.get_by_text("Colour by").wait_for()
    page.keyboard.press("Escape")
    turn_to(tab, "Quality")
    find = page.get_by_role("combobox", name="Find a concept")
    find.click()
    page.keyboard.type("perc")
    expect(page.get_by_role("option")).to_have_text(["perches"])
    page.keyboard.press("Enter")
    expect(page.locator(".node.selected")).to_contain_text("perches")
    expect(page.locator(".learn-working")).to_contain_text("0.167")
    expect(page.locator(".viewer footer")).to_contain_text("Quality:")
