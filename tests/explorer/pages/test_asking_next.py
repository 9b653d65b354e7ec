"""One finding leads to the next question, and each answer is a run of its own."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import hassescope as hs
from planted import planted_for

TITANIC = hs.load_sample("titanic")[["survived", "sex", "class", "age"]]
PENGUINS = hs.load_sample("penguins")[["species", "island", "bill_length_mm"]]


@pytest.fixture
def app(explorer):
    return explorer("data", TITANIC, target="survived", top=2).search().go_to("explore")


def rules(app):
    return [each.rule for each in app.workspace.result.subgroups]


def test_looking_inside_keeps_the_run_and_the_trail_leads_back_to_it(app):
    first = app.workspace.shown
    first.result = first.result.with_edited([hs.Condition("age", "<=", 9)])
    app.button("look-inside").click().run()
    assert rules(app)[0] == "sex = female and class ≠ third"
    assert app.selectbox("runs").value == "Run 2: inside sex = female"
    app.button("look-inside").click().run()
    assert app.workspace.settings.within == ("sex = female", "class ≠ third")
    app.button("trail-1").click().run()
    assert app.workspace.shown.number == 2
    app.button("trail-0").click().run()
    assert app.workspace.shown is first and first.result.edited
    app.button("look-inside").click().run()
    assert [app.workspace.shown.number, len(app.workspace.work.runs.all)] == [2, 3]


def test_a_rule_that_is_edited_inside_another_stays_inside_it(app):
    app.button("look-inside").click().run()
    app.segmented_control(key="panel").set_value("Edit the rule").run()
    app.selectbox("condition-editor-0-op").select("=").run()
    assert app.workspace.result.to_json()["edited"]["rule"] == "sex = female and class = third"
    assert "edited" not in [each.key for each in app.button]


def test_a_finding_is_said_in_other_ways(explorer):
    frame = PENGUINS.assign(
        bill_cm=PENGUINS["bill_length_mm"] / 10, far=PENGUINS["island"] != "Torgersen"
    )
    app = (
        explorer("data", frame, target="species", positive="Chinstrap", top=1)
        .search()
        .go_to("explore")
    )
    assert "Same rows with bill_" in app.sent("ranking")["html"]
    assert "All its rows also have far = true." in app.words


def test_what_is_known_leaves_the_list_until_it_is_taken_back(app):
    app.button("given-rule").click().run()
    assert app.workspace.settings.given == ("sex = female",)
    assert "sex = female" not in rules(app)
    app.selectbox("given-other").select("age").run()
    assert app.selectbox("runs").value == "Run 3: given sex = female, age"
    app.button("trail-drop-0").click().run()
    assert (app.workspace.result.settings.given, rules(app)[0]) == (("age",), "sex = female")


def test_only_the_chosen_columns_make_rules(app):
    app.multiselect("only-columns").select("class").run().button("only-search").click().run()
    assert {c.column for s in app.workspace.result.subgroups for c in s.conditions} == {"class"}
    assert app.selectbox("runs").value == "Run 2: only class"


def test_a_refused_question_leaves_the_run_on_the_page(explorer):
    frame = pd.DataFrame({"x": np.arange(200) % 10, "z": np.arange(200) % 7}).eval("y = x > 6")
    app = explorer("data", frame, target="y", unit=()).search().go_to("explore")
    app.button("look-inside").click().run()
    assert "do not differ" in app.errors[0]
    assert (app.workspace.shown.number, app.workspace.settings.within) == (1, ())


def test_what_is_given_can_be_taken_back_when_it_bars_another_target(app):
    app.button("given-column-0").click().run().selectbox("target").select("sex").run()
    assert "defines the question" in app.errors[0]
    assert app.button("trail-drop-0").click().run().errors == []


def test_every_class_is_a_run_and_all_share_one_diagram(explorer):
    app = explorer("data", PENGUINS, target="species", top=1).search().go_to("explore")
    app.button("every-class").click().run()
    assert "3 findings for 3 classes" in app.words
    assert all(name in app.sent("diagram")["svg"] for name in PENGUINS["species"].unique())
    app.pills("shown-class").set_value(2).run()
    assert app.workspace.result.problem.target.positive == "Gentoo"
    app.button("every-class").click().run()
    assert "tested at 1.6%" in app.words and len(app.workspace.work.runs.all) == 4
    app.selectbox("positive").select("Chinstrap").run()
    assert app.workspace.result.settings.evidence == 0.016
    app.selectbox("target").select("island").run()
    assert app.workspace.settings.evidence is None


def test_a_file_that_lacks_a_column_of_the_rules_is_not_marked(app):
    app.segmented_control(key="panel").set_value("Hand on").run()
    app.main.file_uploader[0].upload("new.csv", b"age,x\n3,4\n5,6\n").run()
    assert "The rules need the column 'sex'" in app.errors[0]


@pytest.mark.browser
def test_a_disc_of_the_diagram_is_looked_into_and_new_rows_are_marked(tab):
    page = tab.page
    tab.search(skip=True)
    expect(tab.button("Look inside")).to_have_count(0)
    page.locator("[data-node] .mark").get_by_text("1", exact=True).click(force=True)
    tab.button("Look inside").click()
    expect(page.locator(".st-key-trail")).to_be_in_viewport()
    tab.go_to("explore")
    diagram = page.locator(".st-key-lattice")
    top, below = (
        diagram.get_by_text(each, exact=True) for each in ("sex = female", "class ≠ third")
    )
    assert top.bounding_box()["y"] < below.bounding_box()["y"]
    tab.assert_fits()

    page.get_by_text("Hand on", exact=True).click()
    tab.button("Choose a file").click()
    tab.upload("new.csv", b"sex,class\nfemale,first\nmale,first\nfemale,third\n", "to-mark")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.locator("[class*=st-key-new-marked-csv] button:visible").click()
    written = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert written["subgroup_1"].tolist() == [1, 0, 0]

    tab.button("All rows").click()
    tab.wait()
    expect(page.get_by_role("combobox", name="Run")).to_have_value("Run 1")


def test_a_change_is_looked_into_but_nothing_is_allowed_for(explorer):
    frame, options = planted_for("change")
    app = explorer("data", frame, top=1, **options).search().go_to("explore")
    assert "given-rule" not in [each.key for each in app.button]
    rule = rules(app)[0]
    app.button("look-inside").click().run()
    assert (app.errors, app.workspace.result.settings.within) == ([], (rule,))
