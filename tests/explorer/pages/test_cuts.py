import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

VIEWS = ["Columns", "Steps", "Classify", "Compare"]


def awkward_frame():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2019-06-01") + pd.to_timedelta(random.integers(0, 700, 90), "D")
    return pd.DataFrame(
        {
            "day": days,
            "<b>![](x)": np.where(random.random(90) < 0.2, np.nan, random.normal(size=90)),
            "y": np.where(days.year > 2019, "*new*", "old"),
        }
    )


def view(app, name):
    return app.button_group(key="cuts-view").set_value(name).run()


def cuts_of(app, column):
    return app.workspace.problem().cuts.printed()[column]


@pytest.mark.parametrize("mode", ["global", "local", "linear-local", "quantile"])
def test_every_view_is_drawn_on_dates_gaps_and_markup(explorer, mode):
    app = explorer("cuts", awkward_frame(), target="y", mode=mode)
    assert [view(app, name).errors for name in VIEWS] == [[]] * 4


def test_the_page_says_whose_cuts_it_shows(explorer):
    app = explorer("cuts", "glass")
    assert "that the search uses" in app.words
    assert "all 6 classes" in app.button_group(key="cuts-for_search").set_value(False).run().words


def test_typed_cuts_are_kept_exactly_and_reach_the_search_until_they_are_reset(explorer):
    app = explorer("cuts", "glass")
    app.selectbox(key="cuts-column").set_value("Mg").run()
    before = cuts_of(app, "Mg")
    app.text_area(key="cuts-values").set_value("3.14159; 1, 1").run()
    assert cuts_of(app, "Mg") == [1, 3.14159]
    assert app.button_group(key="cuts-locked").value
    app.button_group(key="cuts-scale").set_value("bins").run()
    assert "1 < Mg ≤ 3.14159" in [each.name for each in app.workspace.problem().context.attributes]
    app.button_group(key="cuts-scale").set_value("ranges").run()
    next(button for button in app.button if button.label == "Reset").click().run()
    assert cuts_of(app, "Mg") == before


def test_a_date_is_typed_as_a_date_and_nonsense_changes_nothing(explorer):
    app = explorer("cuts", awkward_frame(), target="y")
    app.text_area(key="cuts-values").set_value("2020-03-01").run()
    app.text_area(key="cuts-values").set_value("soon").run()
    assert app.errors == ["'soon' is not a date, as column 'day' needs."]
    assert cuts_of(app, "day") == ["2020-03-01"]


def test_the_slider_ends_on_why_the_cutting_stopped(explorer):
    app = view(explorer("cuts", "glass"), "Steps")
    assert "The whole table proposes" in app.words
    cuts = app.workspace.problem().cuts
    assert "The cell" in app.select_slider(key="cuts-step").set_value(1).run().words
    assert cuts.reason in app.select_slider(key="cuts-step").set_value(len(cuts.steps)).run().words


def test_a_row_is_classified_by_the_others(explorer):
    app = view(explorer("cuts", awkward_frame(), target="y"), "Classify")
    assert "That is right" in app.words
    assert len(app.dataframe[0].value) == 9
    assert len(app.toggle(key="cuts-voting").set_value(False).run().dataframe[0].value) == 1


def test_a_comparison_outlives_a_change_of_mode_but_not_of_the_level(explorer):
    app = view(explorer("cuts", awkward_frame(), target="y"), "Compare")
    next(button for button in app.button if button.label == "Compare the modes").click().run()
    assert "CHAID tree" in app.settle().dataframe[0].value["Method"].tolist()
    app.workspace.change(mode="global")
    assert len(app.run().dataframe) == 1
    app.workspace.change(alpha=0.5)
    assert len(app.run().dataframe) == 0


def test_without_a_target_quantiles_are_shown_and_the_rest_says_why_not(explorer):
    app = explorer("cuts", awkward_frame())
    assert "Bins of equal size" in app.words
    assert "Choose a target" in view(app, "Classify").words


def test_without_numbers_there_is_nothing_to_cut_but_rows_are_classified(explorer):
    app = explorer("cuts", "chess")
    assert "no number or date column" in app.words
    assert "of the vote" in view(app, "Classify").words


def test_a_comma_between_digits_is_refused_and_changes_nothing(explorer):
    app = explorer("cuts", "glass")
    app.text_area(key="cuts-values").set_value("2,5").run()
    assert "'2,5' could be one cut or several" in app.errors[0]
    assert app.workspace.settings.own_cuts == {}


def test_rows_without_a_target_do_not_shift_the_count(explorer):
    frame = pd.DataFrame({"x": [1.5, 9.5] * 15, "y": [None, "high"] + ["low", "high"] * 14})
    app = view(explorer("cuts", frame, target="y", positive="high"), "Classify")
    assert "The row has no value for y" in app.words
    assert "**y = high** gets" in app.number_input(key="cuts-row").set_value(30).run().words
    assert "**y ≠ high** gets" in app.number_input(key="cuts-row").set_value(3).run().words


def test_a_comparison_names_the_classes_of_a_numeric_target(explorer):
    app = view(
        explorer("cuts", awkward_frame().assign(y=np.arange(90) % 45), target="y"), "Compare"
    )
    next(button for button in app.button if button.label == "Compare the modes").click().run()
    assert "4 classes of 'y': 'y ≤" in app.settle().words


@pytest.mark.browser
def test_a_typed_cut_keeps_its_lock_a_double_click_removes_one_and_all_views_fit(tab):
    tab.choose("Data", "Glass")
    tab.go_to("cuts")
    typed = tab.page.locator(".st-key-cuts-values textarea").first
    typed.fill("1, 1.02, 1.04, 2")
    tab.page.get_by_role("radio", name="Bins").click()
    expect(tab.page.get_by_role("radio", name="Bins")).to_be_checked()
    tab.assert_fits()
    expect(tab.page.get_by_role("radio", name="Locked")).to_be_checked()
    expect(typed).to_have_value("1, 1.02, 1.04, 2")
    handle = tab.page.locator(".st-key-cuts-histogram .scatterlayer .point").nth(1)
    tab.point_at(handle)
    handle.dblclick(force=True, delay=160)
    tab.page.wait_for_timeout(600)
    tab.wait()
    assert typed.input_value().count(",") == 2
    typed.fill("2,5")
    typed.press("Control+Enter")
    tab.page.get_by_text("could be one cut or several").wait_for()
    for name, sign in [
        ("Steps", "proposes"),
        ("Classify", "of the vote"),
        ("Compare", "The paper claims"),
    ]:
        tab.page.get_by_role("radio", name=name).click()
        tab.page.get_by_text(sign).first.wait_for()
        tab.assert_fits()


@pytest.mark.browser
def test_clicks_on_the_histogram_edit_the_cuts_and_the_download_follows(tab):
    tab.choose("Data", "Glass")
    tab.go_to("cuts")
    page, column = tab.page, "Ca"
    chart, typed = (
        page.locator(".st-key-cuts-histogram"),
        page.locator(".st-key-cuts-values textarea").first,
    )
    tab.click_on_chart(page.locator(".st-key-cuts-overview .draglayer .x7y7 .nsewdrag"))
    expect(chart.locator(".xtitle")).to_have_text(column)
    expect(typed).to_have_value(re.compile(r"^7\.8"))
    before = typed.input_value()
    tab.click_on_chart(chart.locator(".scatterlayer .point").first)
    expect(typed).not_to_have_value(before)
    tab.wait()
    fewer = typed.input_value()
    assert fewer.count(",") == before.count(",") - 1
    tab.click_on_chart(chart.locator(".barlayer .point").first)
    expect(typed).to_have_value(f"5.5, {fewer}")
    tab.button("Download").click()
    with page.expect_download() as download:
        tab.button("Discretized table").click()
    assert f"{column} ≤ 5.5" in set(pd.read_csv(download.value.path())[column])


def test_classify_counts_people_shows_its_row_and_knows_a_count_of_zero(explorer):
    app = view(explorer("cuts", "titanic-counts"), "Classify")
    assert "Class **1st**" in app.words and "Freq **0**" in app.words
    assert "stands for nobody: its count is 0" in app.words
    assert app.dataframe[0].value["Rows"][0] == "5 of 5"


@pytest.mark.parametrize("sample", ["wages", "wine-model", "smokers"])
def test_a_questions_scores_never_go_by_the_targets_name(explorer, sample):
    app = explorer("cuts", sample)
    histogram = app.get("bidi_component")[-2].proto.json
    assert "lowest scores" in histogram and "highest scores" in histogram
    said = {
        "wages": "wage ≤ ",
        "wine-model": "**quality = 5** gets",
        "smokers": "the time is not known",
    }
    assert said[sample] in view(app, "Classify").words


def test_reset_can_be_undone_and_refused_text_stays_to_be_mended(explorer):
    app = explorer("cuts", "glass").selectbox(key="cuts-column").set_value("Mg").run()
    app.text_area(key="cuts-values").set_value("1, 2").run()
    next(button for button in app.button if button.label == "Reset").click().run()
    assert cuts_of(app.button("cuts-undo").click().run(), "Mg") == [1, 2]
    assert app.button("cuts-redo").click().run().workspace.settings.own_cuts == {}
    app.text_area(key="cuts-values").set_value("1, 2, x")
    app.button_group(key="cuts-locked").set_value(True).run()
    assert (app.text_area(key="cuts-values").value, len(app.errors)) == ("1, 2, x", 1)
    assert app.selectbox(key="cuts-column").set_value("Na").run().errors == []
