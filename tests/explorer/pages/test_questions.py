"""Each kind of question, from the sidebar to the panels."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from explorer.pages.test_findings import PANELS, figure, unfold
from explorer.pages.test_search import finish
from hassescope.questions import OFFERS
from hassescope.reading import Upload
from planted import planted_for

OFFER = {offer.name: offer for offer in OFFERS}
PICTURES = {
    "median": ("here and in the rest", "bar"),
    "effect": ("The effect, with 95% intervals", "scatter"),
    "errors": ("a line through each side", "scatter"),
    "survival": ("Kaplan–Meier curves", "scatter"),
    "slope": ("a line through each side", "scatter"),
}


def ask(app, name):
    return app.selectbox("question").select(OFFER[name].wording).run()


def picture(app):
    first = next(each for each in app.get("bidi_component") if each.proto.component_name == "chart")
    return json.loads(json.loads(first.proto.json)["figure"])["data"]


@pytest.mark.parametrize("name", PICTURES)
def test_a_question_is_tried_on_its_sample_and_every_panel_answers_it(explorer, name):
    app = ask(explorer("search", "penguins"), name).button("try-sample").click().run()
    result = finish(app).workspace.result
    assert result.problem.question.offer is OFFER[name] and result.subgroups[0].earned
    app.go_to("explore")
    assert all(notice in app.words for notice in result.problem.question.notices)
    title, kind = PICTURES[name]
    assert title in unfold(app, "Inspect").words and picture(app)[0]["type"] == kind
    for panel in PANELS:
        assert not unfold(app, panel).errors
    assert "applied to" in unfold(app, "Test").button("hold-out").click().run().settle().words
    unfold(app, "Edit the rule").button("afresh").click().run()
    assert not unfold(app, "Inspect").errors  # There is no rest to compare with.
    assert not app.go_to("cuts").errors


def test_an_unfinished_question_shows_no_result_and_the_earlier_one_comes_back(explorer):
    app = explorer("search", "penguins", positive="Gentoo").search()
    result = app.workspace.result
    assert "Choose **Treatment** in the sidebar" in ask(app, "effect").words
    assert app.workspace.result is None and "run" not in [each.key for each in app.button]
    assert {"sex", "island"} <= {*app.selectbox("treatment").options}
    [question] = app.selectbox("treatment").select("sex").run().errors
    assert "marks the treated: 'female' or 'male'? Give it as “Treated”." in question
    assert "effect of sex = male" in app.selectbox("treated").select("male").run().words
    assert ask(app, "level").workspace.result is result
    assert "treatment" not in [each.key for each in app.selectbox]
    assert ask(app, "effect").workspace.settings.treatment == "sex"


def test_three_arms_and_an_event_are_chosen_and_the_direction_does_not_carry_over(explorer):
    frame = planted_for("survival")[0]
    frame["arm"] = np.resize(["high", "low", "lowest"], len(frame))
    frame["died"] = np.where(frame["died"], "F", np.resize(["S", "X"], len(frame)))
    app = ask(explorer("search", frame, target="time", direction="low"), "effect")
    assert app.workspace.settings.direction == "high"
    assert "Lowers it most" in app.selectbox("direction").options
    app.selectbox("event").select("died").run().selectbox("treatment").select("arm").run()
    assert "“Compared with”" in app.selectbox("treated").select("high").run().errors[0]
    assert "“It happened”" in app.selectbox("control").select("low").run().errors[0]
    words = app.selectbox("positive").select("F").run().words
    assert "In all 534 rows, the effect of arm = high on time up to" in words
    assert "In all 800 rows" in app.selectbox("control").select("").run().words
    assert ask(app, "level").workspace.settings.direction == "low"


def test_sharp_or_large_groups_are_chosen_beside_the_question(explorer):
    app = explorer("search", "penguins")
    for name, sharp in (("Sharp", True), ("Large", False), ("Auto", None)):
        assert app.selectbox("sharp").select(name).run().workspace.settings.sharp is sharp


def test_a_sheet_without_a_column_of_the_question_asks_for_it_and_forgets_nothing(explorer):
    frame, book = hs.load_sample("penguins"), io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        frame.to_excel(writer, sheet_name="all", index=False)
        frame.drop(columns="sex").to_excel(writer, sheet_name="fewer", index=False)
    asked = {"target": "body_mass_g", "treatment": "sex", "treated": "female"}
    app = explorer("search", Upload("book.xlsx", book.getvalue()), **asked)
    assert "Choose **Treatment**" in app.selectbox("sheet").select("fewer").run().words
    app.selectbox("sheet").select("all").run()
    assert app.workspace.settings == hs.Settings(sheet="all", **asked)


def test_predicted_classes_get_a_confusion_table(explorer):
    frame = hs.load_sample("penguins")
    frame["guess"] = frame["species"].mask(frame["island"] == "Dream", "Adelie")
    app = explorer("explore", frame, target="species", prediction="guess").search()
    inside, rest = picture(unfold(app, "Inspect"))
    assert inside["type"] == rest["type"] == "heatmap"
    assert "Chinstrap is taken for Adelie" in app.words


def test_sizes_are_counted_rows_until_the_counts_are_switched_off(explorer):
    app = explorer("search", "titanic-counts")
    assert "In all 2,201 rows" in app.words and app.selectbox("count").value == "Freq"
    best = app.search().workspace.result.subgroups[0]
    assert best.size > 32 and f"{best.size} rows" in app.sent("ranking")["html"]
    assert figure(unfold(app.go_to("explore"), "Inspect"), "Rows") == str(best.size)
    assert "In all 32 rows" in app.go_to("search").selectbox("count").select("").run().words


@pytest.mark.browser
def test_the_controls_and_the_picture_of_a_question_fit(tab):
    tab.choose("Question", OFFER["survival"].wording)
    tab.assert_fits()
    tab.button("Try it on a sample").click()
    tab.button("Explore the result").click()
    tab.page.locator(".st-key-panel").get_by_text("Inspect").click()
    tab.page.locator(".st-key-picture .js-fill").first.wait_for(state="attached")
    tab.page.get_by_text("More options").click()
    tab.assert_fits()
