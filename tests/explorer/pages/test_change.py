"""Asking why something changed, in the explorer."""

import pytest

import hassescope as hs
from explorer.pages.test_findings import unfold
from explorer.pages.test_search import finish


def test_the_metric_and_the_periods_are_chosen_and_kept(explorer):
    app = explorer("search", "hotel")
    app.selectbox("question").select("Why did it change?").run()
    app.toggle("total").set_value(True).run()
    app.selectbox("period").select("arrival").run()
    assert [app.selectbox(each).value for each in ("before", "after")] == ["2017-07", "2017-08"]
    app.workspace.change(before="2017-01..2017-03")
    app.run().selectbox("target").select("adults").run()
    settings = app.workspace.settings
    assert settings.total and settings.before == "2017-01..2017-03"
    app.selectbox("target").select("").run()
    assert app.search().workspace.result.answer.startswith("The number of rows")
    for page in ("data", "cuts", "explore"):
        assert not app.go_to(page).errors


def test_a_group_is_shown_over_time_and_looked_inside(explorer):
    app = explorer("explore", "bookings").search()
    assert "They are new: they have 17.7% of the rows" in app.words and "** make " in app.words
    assert "a disc counts rows of earlier rules too" in str(app.sent("diagram"))
    assert "The mean price, over time" in unfold(app, "Inspect").words
    app.workspace.selection = (app.workspace.result.subgroups[1].intent,)
    app.run().button("look-inside").click().run()
    answer = finish(app.go_to("search")).workspace.result.answer
    assert answer.startswith("Within the 242 rows where children > 0") and "fell from 230" in answer


@pytest.mark.browser
def test_a_click_chooses_the_periods_and_a_second_file_is_the_later_one(tab):
    tab.choose("Question", "Why did it change?")
    tab.button("Try it on a sample").click()
    tab.page.locator(".st-key-waterfall .bars").first.wait_for()
    tab.click_on_chart(tab.page.locator(".st-key-periods .bars .point").nth(1))
    tab.page.get_by_text("rose from 158 in July 2016 to 190 in August 2016").wait_for()
    tab.assert_fits()

    frame = hs.load_sample("bookings").drop(columns="arrival")
    tab.upload("first.csv", frame.iloc[:900].to_csv(index=False).encode())
    tab.choose("Question", "Why did it change?")
    tab.choose("Metric", "price")
    tab.upload("second.csv", frame.iloc[900:].to_csv(index=False).encode(), "later")
    tab.page.get_by_text("Why did the mean price change between the two periods?").wait_for()
