"""A table keeps its runs, with all that the user has done to them."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import hassescope as hs
from driving import plain
from hassescope.discovery.matching import Match, matches
from hassescope.reading import Upload
from hassescope_explorer.session import recovery, state
from hassescope_explorer.session.run_names import differences

PENGUINS = hs.load_sample("penguins")
LATER = PENGUINS[1::2].to_csv(index=False).encode()


def unfold(app, panel):
    return app.segmented_control(key="panel").set_value(panel).run()


def add_condition(app, column):
    return app.selectbox("new-condition").select(column).run()


def try_on(app, name, data):
    return unfold(app, "Test").main.file_uploader[0].upload(name, data).run().settle()


@pytest.fixture
def app(explorer):
    return explorer("data", PENGUINS[::2], target="species", top=2).search().go_to("explore")


def test_tests_and_rules_outlast_the_same_search_another_limit_and_another_question(app):
    add_condition(unfold(app, "Edit the rule"), "sex")
    try_on(app, "later.csv", LATER).button("hold-out").click().run().settle()
    made = app.workspace.result
    problem = app.workspace.problem()
    assert made.edited and made.held_out and made.second_file

    def kept():
        found = app.workspace.result
        return found.edited_rules, found.held_out, found.second_file

    assert app.search() and kept() == (made.edited_rules, made.held_out, made.second_file)
    assert "runs" not in [each.key for each in app.selectbox]
    app.workspace.change(memory_limit=50)
    assert app.search() and kept() == ((), None, None)
    app.workspace.change(target="sex", ignore=["year"])
    names = app.search().selectbox("runs").options
    assert names == [
        "Run 1: target: species; L = 10,000",
        "Run 2: target: species; L = 50",
        "Run 3: without year; target: sex; L = 50",
    ]
    app.selectbox("runs").select(names[0]).run()
    assert kept() == (made.edited_rules, made.held_out, made.second_file)
    assert app.workspace.settings == made.settings and app.workspace.problem() is problem


def test_runs_come_back_after_a_restart_with_their_rules_and_tests(explorer):
    file = Upload("later.csv", LATER)
    old = explorer("explore", file, target="species", top=1).button("run").click().run()
    old.workspace.run.job.wait()
    add_condition(unfold(old.run(), "Edit the rule"), "sex")
    made = unfold(old, "Test").button("hold-out").click().run().settle().workspace.result
    old.workspace.change(top=2)
    backup = old.search().sent("restart")["backup"].encode()

    new = explorer("explore", "planets")
    again = recovery.restored(new.workspace, backup)
    state._tabs[new.session_state["screen"].tab].workspace = again
    new.session_state["screen"].workspace = again

    def repeated():
        new.run().workspace.run.job.wait()
        return new.run().settle().workspace.result

    again.open(file)
    assert repeated().settings.top == 2 and not again.awaited_files
    new.selectbox("runs").select("Run 1 (to be repeated): most subgroups: 1").run()
    back = repeated()
    assert made.edited and (back.edited_rules, back.held_out) == (made.edited_rules, made.held_out)
    assert [run.number for run in again.work.runs.all] == [1, 2] and not again.work.runs.noted


def test_a_test_that_was_asked_for_goes_on_while_another_run_is_shown(app):
    unfold(app, "Test").button("hold-out").click().run()
    app.workspace.change(top=1)
    app.search().settle().workspace.change(top=2)
    assert app.run().workspace.result.held_out


def test_settings_that_were_not_run_wait_in_the_list(app):
    app.workspace.change(own_cuts={"year": [2008]})
    app.run().selectbox("runs").select("Run 1").run()
    assert app.workspace.settings.own_cuts == {}
    app.selectbox("runs").select("Not run yet: own cuts: year (2008)").run()
    assert app.workspace.settings.own_cuts == {"year": (2008,)}
    assert app.selectbox("runs").options == ["Run 1"]


def test_a_stopped_search_stands_beside_the_finished_one_until_it_is_removed(app):
    finished = app.workspace.result
    app.workspace.search(app.workspace.problem(), paused=True)
    app.workspace.run.stop()
    app.workspace.run.job.wait()
    assert app.run().selectbox("runs").value == "Run 2 (stopped)"
    assert app.button("remove-run").click().run().workspace.result is finished


def test_each_edited_rule_stays_until_it_is_reset(app):
    add_condition(unfold(app, "Edit the rule"), "sex")
    add_condition(app, "year")
    [one] = app.workspace.result.edited_rules
    app.workspace.selection = ((),)
    add_condition(app.run(), "sex")
    add_condition(app.button("afresh").click().run(), "island")
    *_, two, three = app.workspace.result.edited_rules
    assert app.workspace.result.edited_rules == (one, two, three) and len(three) == 1
    app.selectbox("edited-rules").select_index(0).run().button("reset").click().run()
    assert app.workspace.result.edited_rules == (two, three)
    assert app.workspace.selection == ((),)


def test_a_tested_rule_has_its_outcome_on_its_badge_and_outlasts_an_edit(app):
    add_condition(unfold(app, "Edit the rule"), "sex")
    assert "Not tested" in app.words
    tested = try_on(app, "later.csv", LATER).workspace.result.second_file.checks[-1]
    assert "The edited rule holds up" in app.words
    assert "badge[Holds up]" in app.words and "Not tested" not in app.words
    add_condition(unfold(app, "Edit the rule"), "year")
    assert "Not tested" in app.words and tested in app.workspace.result.second_file.checks


def test_a_refused_second_file_leaves_the_earlier_test_in_sight_and_in_use(app):
    summary = try_on(app, "later.csv", LATER).workspace.result.second_file.summary
    add_condition(unfold(app, "Edit the rule"), "sex")
    try_on(app, "other.csv", b"a,b\n1,2\n3,4\n")
    assert "other.csv lacks" in app.errors[0] and summary in app.words
    trial = app.button("try-again").click().run().settle().workspace.result.second_file
    assert (trial.file, trial.checks[-1].number, app.errors) == ("later.csv", None, [])


def test_two_runs_side_by_side_show_their_figures_and_what_they_share(explorer):
    app = explorer("search", "titanic-counts", top=2).search()
    first = app.workspace.result
    app.workspace.change(top=1)
    app.search().toggle("side-by-side").set_value(True).run().settle()
    figures, rules = (each.value.map(plain) for each in app.table)
    left = dict(figures.iloc[:, :2].to_numpy().tolist())
    assert left["Stability threshold θ"] == f"{first.theta:,}"
    assert left["Attributes"] == f"{first.problem.context.n_attributes:,}"
    assert left["Concepts in the lattice"] == f"{len(hs.build_lattice(first.problem.context)):,}"
    assert f" of {figures.iloc[4, 2]} concepts" in app.go_to("explore").sent("diagram")["caption"]
    assert rules.iloc[:, 2].tolist() == ["all", "–"] and "They share 1 finding." in app.words


def test_findings_are_matched_by_the_rows_that_both_runs_have():
    x = np.arange(400)
    frame = pd.DataFrame({"x": x, "odd": x % 2, "near": x >= 290, "high": x >= 300, "low": x < 100})
    frame["gaps"] = frame["high"].mask(x % 4 == 0)
    targets = ["near", "high", "low", "gaps"]

    def found(target):
        others = [name for name in targets if name != target]
        return hs.discover(frame, target=target, positive="True", ignore=others, top=1)

    high = found("high")
    assert matches(high, found("near")) == [Match(1, 1, 100 / 110)]
    assert matches(high, found("low")) == [Match(1, None), Match(None, 1)]
    assert matches(high, found("gaps")) == [Match(1, 1, 1.0)]


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ({"mode": "global"}, ["Local χ² cuts", "Global χ² cuts"]),
        ({"ignore": ["id", "age"]}, ["", "without age"]),
        ({"positive": "no"}, ["target: y", "target: y = no"]),
        ({"textbook": True, "evidence": 0.05}, ["Fast", "Paper's steps"]),
        ({"kinds": {"age": "category"}}, ["", "kinds: age (category)"]),
        ({"count": ""}, ["", "count: none"]),
    ],
)
def test_names_say_only_what_differs(changes, names):
    first = hs.Settings(target="y", ignore=("id",))
    assert differences([first, first.replace(**changes)]) == names


def test_an_opened_analysis_is_the_first_run_of_its_table(app):
    add_condition(unfold(app, "Edit the rule"), "sex")
    edited = app.workspace.result.edited
    app.workspace.open(Upload("a.hassescope", hs.export(app.workspace.result, ".hassescope")))
    assert app.search().workspace.result.edited == edited


@pytest.mark.browser
def test_no_click_loses_a_rule_a_test_or_locked_cuts(tab):
    def upload_second(name, data):
        tab.upload(name, data, key="findings")

    page, panel = tab.page, tab.page.locator(".st-key-findings")
    tab.upload("mine.csv", PENGUINS[::2].set_index("year").to_csv().encode())
    tab.page.get_by_text("More options").click()
    own = hs.Settings(target="species", own_cuts={"year": (2008,)}, locked=("year",), top=2)
    tab.upload("settings.json", own.to_json().encode(), key="import")
    tab.search(skip=True)
    tab.go_to("explore")
    panel.get_by_text("Edit the rule").click()
    tab.choose("Add a condition", "sex")
    panel.get_by_text("Test", exact=True).click()
    panel.get_by_text("A second file").click()
    upload_second("later.csv", LATER)
    panel.get_by_text("The edited rule holds up").wait_for()
    upload_second("other.csv", b"a,b\n1,2\n3,4\n")
    panel.get_by_text("other.csv lacks").wait_for()
    expect(panel.get_by_text("The edited rule holds up")).to_be_visible()

    tab.go_to("data")
    page.locator("strong", has_text="year").wait_for()
    tab.choose("Type", "Category")
    page.get_by_text("Your cuts of year are set aside").wait_for()
    tab.button("Undo my changes").click()
    tab.wait()
    tab.go_to("search")
    page.locator(".st-key-verdict").wait_for()  # Only the very same settings have this result.
    tab.choose("Cuts of numeric columns", "Global")
    tab.search(skip=True)
    page.get_by_text("Side by side").click()
    page.get_by_text("They share").wait_for()
    tab.assert_fits()
    tab.choose("Run", "Run 1")
    tab.go_to("explore")
    panel.get_by_text("The edited rule holds up").wait_for()
    tab.assert_fits()
