"""In a real browser: what a user has made stays, and a click does what it was aimed at."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SHIRTS = b"size,price\n" + b"small,1.5\nlarge,3.5\nmedium,2.5\n" * 4


def open_lesson(tab, topic):
    tab.go_to("learn")
    lessons = tab.page.get_by_role("combobox", name="Lesson")
    lessons.click()
    lessons.fill(topic)
    tab.page.get_by_role("option", name=topic).click()
    tab.wait()


def press(tab, target, *, held=0, clicks=1):
    """At a place, as a hand does: whatever is there when the button comes up gets the click."""
    box = target.bounding_box() if clicks == 1 else None
    if box:
        tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.page.mouse.down(click_count=clicks)
    tab.page.wait_for_timeout(held)
    tab.page.mouse.up(click_count=clicks)


def make_own_scale(tab):
    open_lesson(tab, "Scaling")
    tab.choose("Column", "size")
    tab.choose("Scale", "Own")
    cell = tab.page.get_by_role("checkbox", name="small: kind 1")
    cell.click()
    tab.wait()  # The scale had as many concepts before the click.
    expect(tab.page.locator(".viewer .caption")).to_have_text("All 5 concepts")
    tab.wait()
    return cell


def test_typed_cuts_are_locked_however_long_the_click_on_locked_takes(tab):
    tab.choose("Data", "Glass")
    tab.go_to("cuts")
    tab.page.get_by_text("build wind float apart").wait_for()
    tab.wait()
    typed = tab.page.locator(".st-key-cuts-values textarea").first
    lock = tab.page.get_by_role("radio", name="Locked")
    for held in (0, 0, 60, 600):
        typed.fill("2.2, 3.3")
        press(tab, lock, held=held)
        expect(tab.page.get_by_text("2 of your own")).to_be_visible()
        tab.wait()
        expect(typed).to_have_value("2.2, 3.3")
        expect(lock).to_be_checked()
        tab.button("Reset").click()
        expect(typed).not_to_have_value("2.2, 3.3")
        tab.wait()


def test_an_edit_of_a_cut_keeps_the_comparison(tab):
    tab.upload("shirts.csv", SHIRTS)
    tab.choose("Target", "size")
    tab.go_to("cuts")
    views = tab.page.locator(".st-key-cuts-view")
    views.get_by_text("Compare").click()
    tab.button("Compare the modes").click()
    verdict = tab.page.get_by_text("Rows are put into 3 classes")
    verdict.wait_for()
    views.get_by_text("Columns").click()
    typed = tab.page.locator(".st-key-cuts-values textarea").first
    typed.fill("2.2, 3.3")
    typed.press("Control+Enter")
    tab.page.get_by_text("2 of your own").wait_for()
    views.get_by_text("Compare").click()
    expect(verdict).to_be_visible()


def test_an_own_scale_has_its_own_undo_and_redo_and_outlives_an_order(tab):
    tab.upload("shirts.csv", SHIRTS)
    tab.go_to("learn")
    hidden = tab.page.get_by_role("checkbox", name="cow: feathers")
    hidden.click()
    tab.button("Your own table").wait_for()
    cell = make_own_scale(tab)
    tab.page.keyboard.press("Control+z")
    expect(cell).not_to_be_checked()
    tab.wait()
    tab.page.keyboard.press("Control+Shift+z")
    expect(cell).to_be_checked()
    tab.go_to("data")
    tab.button("Put in order").click()
    tab.button("Undo my changes").wait_for()
    tab.go_to("learn")
    expect(cell).to_be_checked()
    open_lesson(tab, "Concepts")
    expect(hidden).to_be_checked()


def test_a_double_click_gives_one_answer_and_the_keyboard_stays_on_yes(tab):
    open_lesson(tab, "Exploration")
    tab.button("Start").click()
    tab.button("No").click()
    tab.page.get_by_role("textbox", name="A counterexample").fill("stone")
    tab.button("Add it").click()
    expect(tab.page.locator(".sheet")).to_contain_text("stone")
    tab.wait()
    press(tab, tab.button("Yes"))
    tab.button("1 accepted").wait_for()
    tab.wait()
    press(tab, None, clicks=2)
    tab.page.wait_for_timeout(600)
    expect(tab.button("1 accepted")).to_be_visible()
    for accepted in (2, 3):
        expect(tab.button("Yes")).to_be_focused()
        tab.page.keyboard.press("Enter")
        tab.button(f"{accepted} accepted").wait_for()
        tab.wait()


def test_a_typed_attribute_is_taken_as_it_is_typed(tab):
    open_lesson(tab, "Exploration")
    names = tab.page.locator(".st-key-learn-explored")
    names.get_by_role("button", name="Clear all").click()
    tab.wait()
    for name in "ab":
        names.get_by_role("combobox").fill(name)
        tab.page.keyboard.press("Enter")
        tab.wait()
    tab.page.keyboard.press("Escape")
    tab.button("Start").click()
    expect(tab.page.locator(".sheet thead .name")).to_have_text(["a", "b"])


def test_the_keyboard_stays_at_find_and_the_menu_and_enters_what_opens(tab):
    tab.go_to("learn")
    page = tab.page
    find = page.get_by_role("combobox", name="Find a concept")
    find.fill("perc")
    page.keyboard.press("Enter")
    expect(page.locator(".node.selected")).to_contain_text("perches")
    tab.wait()
    expect(find).to_be_focused()
    tab.button("Which animals fly?").press("Enter")
    page.get_by_role("menuitem", name="Planets").press("Enter")
    expect(page.locator(".sheet")).to_contain_text("Pluto")
    tab.wait()
    expect(tab.button("Planets")).to_be_focused()
    for name in ("File", "Display", "Export"):
        tab.button(name).press("Enter")
        expect(page.get_by_test_id("stPopoverBody")).to_be_focused()
        page.keyboard.press("Escape")
        expect(tab.button(name)).to_be_focused()
