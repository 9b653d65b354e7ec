"""The frame around the pages: the sidebar, the list of tables, the keyboard and restarts."""

import gc
import io
import weakref
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import hassescope as hs
from discovery.test_leaks import shipwreck
from driving import Server, Tab
from hassescope.reading import Upload

GLASS = hs.sample_path("glass").read_bytes()


def test_each_page_has_only_the_choices_that_affect_it(explorer):
    app = explorer("search", "glass")

    def choices(page):
        sidebar = app.go_to(page).sidebar
        keys = {each.key for each in [*sidebar.selectbox, *sidebar.select_slider]}
        return keys & {"data", "mode", "memory_limit"}

    assert choices("search") == {"data", "mode", "memory_limit"}
    assert choices("cuts") == {"data", "mode"}
    assert choices("data") == {"data"}
    assert choices("learn") == set()


def test_no_old_widget_holds_on_to_an_upload_that_has_left_the_list(explorer):
    app = explorer("data")
    uploads = []
    for number in range(8):
        app.workspace.open(Upload(f"{number}.csv", GLASS))
        uploads.append(weakref.ref(app.run().workspace.source))
    gc.collect()
    assert [upload() is None for upload in uploads] == [True] * 3 + [False] * 5


def test_a_widget_is_renewed_by_a_change_from_elsewhere_but_not_by_its_own(explorer):
    app = explorer("search")
    first = app.number_input(key="top").id
    assert app.number_input(key="top").set_value(4).run().number_input(key="top").id == first
    app.workspace.change(top=5)
    assert app.run().number_input(key="top").id != first


def test_a_paused_search_is_called_paused(explorer):
    app = explorer("data")
    app.workspace.search(app.workspace.problem(), paused=True)
    assert "The search is paused" in app.run().words
    app.button(key="resume-run").click().run()
    assert app.workspace.run.job.wait(60)


@pytest.mark.browser
def test_an_upload_keeps_its_result_while_a_sample_is_open(tab):
    tab.upload("mine.csv", GLASS)
    tab.choose("Target", "Type")
    tab.search(skip=True)
    tab.choose("Data", "Palmer penguins")
    tab.page.get_by_text("What marks a Chinstrap").wait_for()
    tab.choose("Data", "mine.csv")
    tab.page.locator(".st-key-verdict").wait_for()


@pytest.mark.browser
def test_a_refused_file_a_leak_another_sheet_and_a_pause_are_each_said_and_fit(tab):
    def see(words):
        tab.page.get_by_text(words).first.wait_for()
        tab.assert_fits()

    tab.upload("baskets.csv", b"tea,jam\njam,milk\ntea,milk,jam\nmilk,tea\n")
    see("Read it another way")
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, rows in (("first", 200), ("second", 150)):
            shipwreck(rows).to_excel(writer, sheet_name=name, index=False)
    tab.upload("wreck.xlsx", book.getvalue())
    tab.choose("Target", "survived")
    tab.search(skip=True)
    see("the target away")
    tab.page.locator(".st-key-leave-out-leaks button:visible").click()
    tab.page.get_by_text("the target away").wait_for(state="detached")
    tab.choose("Target", "sex")
    see("Back in use")
    tab.choose("Sheet", "second")
    see("In all 150 rows")
    tab.button("Step").click()
    see("Paused at")
    tab.go_to("explore")
    see("Resume it to see the best subgroups")


@pytest.mark.browser
def test_the_sidebar_closes_and_opens_by_keyboard(tab):
    sidebar = tab.page.get_by_test_id("stSidebar")
    collapse = tab.page.get_by_test_id("stSidebarCollapseButton").locator("button")
    collapse.wait_for()
    collapse.press("Enter")
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    tab.page.get_by_test_id("stExpandSidebarButton").press("Enter")
    expect(sidebar).to_have_attribute("data-collapsed", "false")


@pytest.mark.browser
def test_the_check_of_the_layout_sees_each_kind_of_fault(tab):
    tab.assert_fits()
    tab.page.set_content(
        '<input type="text" placeholder="Find" style="width: 10px">'
        '<div style="overflow: hidden; width: 20px"><button>Clipped</button></div>'
        '<button>Under</button><button style="margin-left: -20px">Over</button>'
        '<i data-test-script-state="notRunning">.</i>'
    )
    assert tab.layout_faults() == [
        '"Find" is 10 px wide',
        '"Clipped" is cut off',
        '"Over" lies on "Under"',
    ]


@pytest.mark.browser
def test_after_a_restart_the_tab_says_so_and_brings_its_work_back(chromium):
    with Server() as first:
        tab = Tab(chromium, first.address)
        tab.choose("Data", "Palmer penguins")
        tab.choose("Class", "Gentoo")
        tab.go_to("learn")
        crosses = b"name,a,b\nZebedee,x,\nYves,x,x\nXena,,x\n"
        tab.button("File").click()
        tab.upload("crosses.csv", crosses, key="learn-upload")
        tab.page.keyboard.press("Escape")
        twin = tab.page.context.new_page()
        twin.goto(tab.page.url)
        twin.locator("[data-node]").filter(has_text="Zebedee").first.wait_for()
        twin.close()
        tab.choose("Lesson", "Scaling")
        tab.choose("Column", "island")
        tab.choose("Scale", "Own")
        crossed = tab.page.get_by_role("checkbox", name="Dream: kind 1")
        crossed.wait_for()
        before = tab.page.evaluate("hassescopeTab.backup")
        crossed.click()
        tab.page.wait_for_function("(before) => hassescopeTab.backup !== before", arg=before)
    tab.page.get_by_text("Hassescope has stopped").wait_for()
    with Server("--port", str(urlsplit(first.address).port)) as second:
        tab.page.get_by_text("Open its newly printed address").wait_for()
        tab.page.context.new_page().goto(second.address)
        tab.page.get_by_role("button", name="Bring my work back").click()
        tab.page.get_by_text("Your choices are back").wait_for()
        crossed.wait_for()
        expect(crossed).to_be_checked()
        tab.choose("Lesson", "Concepts")
        tab.page.locator("[data-node]").filter(has_text="Zebedee").first.wait_for()
        tab.go_to("search")
        tab.page.get_by_text("Where is species = Gentoo").wait_for()
        tab.page.context.close()
