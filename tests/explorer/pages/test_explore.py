import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from hassescope.lattice import concept_of

AWKWARD = "a_1 < 5% & <b>"


def choose_view(app, view):
    return app.selectbox(key="view").set_value(view).run()


def test_a_context_needs_no_target(explorer):
    app = explorer("explore", "planets")
    assert app.sent("diagram")["caption"] == "All 12 concepts"


def test_a_huge_lattice_is_refused_with_the_offer_of_its_stable_part(explorer):
    cells = np.random.default_rng(0).random((400, 25)) < 0.6
    app = choose_view(explorer("explore", pd.DataFrame(cells)), "Whole")
    assert "more than 5,000 concepts" in app.words
    app.button(key="offer").click().run()
    assert "those with Δ ≥" in app.sent("diagram")["caption"]


def test_the_slider_shows_more_concepts_at_a_lower_threshold(explorer):
    app = explorer("explore", "chess")
    assert len(app.sent("diagram")["nodes"]) < 30
    app.select_slider(key="theta").set_value(97).run()
    assert app.sent("diagram")["caption"].startswith("997 of more than")


def test_a_walk_through_chess_goes_back_and_forward(explorer):
    app = choose_view(explorer("explore", "chess"), "Walk")
    app.selectbox(key="lattice-find").set_value("rimmx = t").run()
    first = app.workspace.selection
    assert "584 rows" in app.words
    app.button(key="lattice-Below-0").click().run()
    second = app.workspace.selection
    assert set(first[0]) < set(second[0])
    assert app.button(key="Back").click().run().workspace.selection == first
    assert app.button(key="Forward").click().run().workspace.selection == second
    assert app.button(key="Forward").disabled


def test_a_concept_selected_elsewhere_joins_the_diagram_and_nothing_jumps(explorer):
    app = explorer("explore", "chess", textbook=False, top=2).search()
    before = app.sent("diagram")["nodes"]
    app.workspace.selection = (concept_of(app.workspace.problem().context, [1, 3, 5]).intent,)
    after = app.run().sent("diagram")
    del after["nodes"][after["selected"][0]]
    places = [[(each["x"], each["y"]) for each in nodes] for nodes in (after["nodes"], before)]
    assert np.allclose(*places)
    assert "fold" in after["events"]


def test_no_figure_of_the_old_target_remains(explorer):
    app = explorer("explore", "penguins").search()
    app.workspace.selection = (app.workspace.result.subgroups[0].intent,)
    assert app.run().sent("ranking")["selected"] == [0]
    app.workspace.change(target="sex", positive=None)
    assert app.run().sent("diagram")["selected"] == []
    assert "stand out" not in app.words


def test_markup_in_a_rule_stays_text_in_the_table(explorer):
    frame = pd.DataFrame({AWKWARD: ["<i>", "b"] * 20, "y": ["yes", "no"] * 20})
    app = explorer("explore", frame, target="y").search()
    assert "a_1 &lt; 5% &amp; &lt;b&gt; is &#34;&lt;i&gt;" in app.sent("ranking")["html"]


# In the browser


def node(tab, label):
    return tab.page.locator(".node").filter(has=tab.page.locator(f"text:text-is('{label}')"))


def centre(tab, label):
    box = node(tab, label).locator(".disc").bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(tab, label, dx, dy):
    start = centre(tab, label)
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*(start + np.array([dx, dy])), steps=3)
    tab.page.mouse.up()
    tab.wait()


@pytest.fixture
def beings(tab):
    tab.choose("Data", "Living beings")
    tab.go_to("explore")
    node(tab, "dog").wait_for()
    return tab


@pytest.mark.browser
def test_selection_positions_and_zoom_survive_a_change_of_page(beings):
    page = beings.page
    node(beings, "has limbs").locator(".disc").click()
    expect(page.locator(".node.lit")).to_have_count(8)
    beings.wait()
    drag(beings, "leech", 30, -150)
    lowest_parent = max(centre(beings, label)[1] for label in ("can move", "lives in water"))
    assert 0 < centre(beings, "leech")[1] - lowest_parent < 10
    page.get_by_title("Zoom out").click()
    places = [centre(beings, label) for label in ("leech", "dog", "bean")]
    beings.go_to("data")
    beings.go_to("explore")
    expect(page.locator(".node.selected")).to_contain_text("has limbs")
    assert np.allclose(
        [centre(beings, label) for label in ("leech", "dog", "bean")], places, atol=1.5
    )


@pytest.mark.browser
def test_the_keyboard_selects_two_concepts_for_their_meet_and_join(beings):
    page = beings.page
    page.locator(".stage").focus()
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".st-key-lattice-concept")).to_contain_text("Above: 1 directly")
    for key in ["ArrowDown", "Shift+Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".st-key-lattice-concept")).to_contain_text("Join (J)")
    expect(page.locator(".node.selected .mark")).to_have_text(["J", "M"])


@pytest.mark.browser
def test_markup_in_a_name_is_literal_on_screen_and_in_the_download(tab):
    tab.upload("marks.cxt", f"B\n\n2\n2\n\no0\no1\n{AWKWARD}\nplain\nX.\n.X\n".encode())
    tab.go_to("explore")
    node(tab, AWKWARD).locator(".disc").click()
    expect(tab.page.locator(".st-key-lattice-concept")).to_contain_text(AWKWARD)
    tab.wait()
    tab.button("Export").click()
    with tab.page.expect_download() as download:
        tab.button("SVG").click()
    assert "a_1 &lt; 5% &amp; &lt;b&gt;" in download.value.path().read_text(encoding="utf-8")


@pytest.mark.browser
def test_table_and_diagram_select_each_other_and_a_concept_expands(tab):
    tab.search()
    tab.go_to("explore")
    page = tab.page
    page.locator("[data-rank='2']").click()
    expect(page.locator(".node.selected .mark")).to_have_text("2")
    tab.wait()
    node(tab, "1").locator(".disc").click()
    expect(page.locator("li.selected")).to_have_attribute("data-rank", "1")
    count = page.locator(".node").count()
    page.get_by_title("Add the selected concept's neighbours").click()
    page.locator(".node").nth(count).wait_for()


def test_rows_are_counted_from_one_and_shown_as_the_file_has_them(explorer):
    frame = pd.DataFrame({"size": ["big", "small", "small"] * 4, "y": ["yes", "no", "no"] * 4})
    app = explorer("explore", frame, target="y")
    app.selectbox(key="lattice-find").set_value("row 1").run()
    assert "1, 4, 7, 10" in app.words
    app.session_state["lattice-rows"] = True
    assert app.run().dataframe[0].value["size"].tolist() == ["big"] * 4
