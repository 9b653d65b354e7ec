import threading
import zipfile

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from discovery.test_leaks import shipwreck
from hassescope.reading import Upload
from hassescope.validation import permutation

PANELS = ["Inspect", "Compare", "Edit the rule", "Test", "Hand on"]


def awkward_frame():
    random = np.random.default_rng(0)
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 90, 200), unit="D")
    kind = random.choice(["![](x)", "**b**", None], 200)
    amount = (kind == "![](x)") + (when > "2024-02-15") + random.random(200)
    return pd.DataFrame({"<b>": kind, "when": when, "x": random.random(200), "amount": amount})


def searched(explorer, source="penguins", **settings):
    return explorer("explore", source, top=3, **settings).search().settle()


def unfold(app, panel):
    return app.segmented_control(key="panel").set_value(panel).run()


def figure(app, label):
    return next(metric.value for metric in app.metric if metric.label == label)


@pytest.fixture
def held_shuffles(monkeypatch):
    """The permutation test goes on until this is set, or until it is stopped."""
    release, real = threading.Event(), permutation.best_quality

    def held(context, labels, settings, progress):
        while not release.wait(0.01):
            progress("", None)
        return real(context, labels, settings, progress)

    monkeypatch.setattr(permutation, "best_quality", held)
    yield release
    release.set()


def test_the_test_starts_by_itself_and_its_p_values_arrive(explorer, held_shuffles):
    app = explorer("explore", "penguins", top=3).search()
    assert "Not yet tested" in app.words
    held_shuffles.set()
    assert "Unlikely to be chance" in app.settle().words
    assert app.workspace.result.subgroups[0].p_value == 0.01


def test_a_new_target_ends_the_test_and_leaves_no_old_figure(explorer, held_shuffles):
    app = unfold(explorer("explore", "penguins", top=3).search(), "Inspect")
    (job,) = [job for job in app.workspace.jobs if job.running]
    app.workspace.selection = (app.workspace.result.subgroups[1].intent,)
    assert "have species" in app.run().words
    app.workspace.change(target="sex", positive=None)
    assert "have species" not in app.run().words and not app.metric
    assert job.wait(10) and job.stopped
    assert "have sex" in app.search().words and "have species" not in app.words


def test_a_stopped_test_stays_stopped_until_it_is_asked_for(explorer, held_shuffles):
    app = unfold(explorer("explore", "penguins", top=3).search(), "Test")
    app.button(key="stop-shuffles").click().run().settle()
    held_shuffles.set()
    assert app.settle().workspace.result.validation is None
    next(button for button in app.button if button.label == "Shuffle and test").click().run()
    assert "99 shuffles" in app.settle().words


def test_every_panel_opens_on_a_numeric_target_with_awkward_cells(explorer):
    app = searched(explorer, awkward_frame(), target="amount")
    assert not app.metric
    for panel in PANELS:
        assert not unfold(app, panel).errors
    assert app.code[0].value.startswith("df[") and "'when'" in app.code[0].value


def test_every_panel_opens_when_nothing_was_found(explorer):
    app = searched(explorer, pd.DataFrame({"x": list("aabb"), "y": list("uvuv")}), target="y")
    for panel in PANELS:
        assert "In all 4 rows" in unfold(app, panel).words


def test_a_rule_built_by_hand_gets_figures_and_a_place_but_no_p_value(explorer):
    app = unfold(searched(explorer), "Edit the rule")
    next(button for button in app.button if button.label == "Start afresh").click().run()
    assert figure(app, "Rows") == "344"
    app.selectbox(key="new-condition").set_value("body_mass_g").run()
    app.selectbox(key="condition-editor-0-op").set_value(">").run()
    app.number_input(key="condition-editor-0-number").set_value(4321.0).run()
    heavy = hs.load_sample("penguins")["body_mass_g"] > 4321
    assert figure(app, "Rows") == str(heavy.sum())
    assert "Cannot be tested" in app.words
    context = app.workspace.result.problem.context
    assert context.mask(app.workspace.selection[0])[heavy].all()
    app.number_input(key="condition-editor-0-number").set_value(1e9).run()
    for panel in PANELS:
        assert "No row has" in unfold(app, panel).words


def test_a_mistyped_date_keeps_the_rule(explorer):
    app = unfold(searched(explorer, awkward_frame(), target="amount"), "Edit the rule")
    before = figure(app, "Rows")
    next(box for box in app.text_input if box.key.endswith("-date")).set_value("soon").run()
    assert figure(app, "Rows") == before and "is not a date" in app.toast[0].value


def test_held_out_rows_get_a_table_of_their_own(explorer):
    app = unfold(searched(explorer), "Test")
    result = app.workspace.result
    next(button for button in app.button if button.label == "Hold out and test").click().run()
    assert "172 rows that had no part" in app.settle().words
    assert app.workspace.result is result


def test_one_click_leaves_out_leaking_columns_and_searches_again(explorer):
    app = searched(explorer, shipwreck(), target="survived")
    assert "boat** and **body" in app.warning[0].value
    app.button(key="leave-out-leaks").click().run()
    app.workspace.run.job.wait()
    assert app.workspace.result.settings.ignore == ("boat", "body")
    assert not app.go_to("explore").warning


def test_a_saved_analysis_reopens_without_a_search_and_a_damaged_one_replaces_nothing(explorer):
    saved = searched(explorer).workspace.result
    data = hs.export(saved, ".hassescope", {"diagram": [(1.0, 2.0)]})
    app = explorer("explore", "chess")
    app.workspace.open(Upload("a.hassescope", data))
    with pytest.raises(hs.InputError):
        app.workspace.open(Upload("b.hassescope", data[:-40]))
    assert "Unlikely to be chance" in app.run().words
    assert app.workspace.run is None and app.workspace.result.findings == saved.findings
    assert app.workspace.positions["diagram"] == [(1.0, 2.0)]


def test_a_reopened_analysis_keeps_the_rows_that_lacked_its_target(explorer):
    saved = hs.discover(hs.sample_path("penguins"), target="sex", top=1)
    app = explorer("explore", "chess")
    app.workspace.open(Upload("a.hassescope", hs.export(saved, ".hassescope")))
    app.workspace.change(target="species")
    assert len(saved.problem.table) < len(app.search().workspace.result.problem.table) == 344


@pytest.mark.browser
def test_charts_select_and_the_downloaded_report_asks_for_nothing(tab, tmp_path):
    page, panel = tab.page, tab.page.locator(".st-key-findings")
    tab.choose("Data", "Penguins")
    tab.search()
    tab.go_to("explore")
    panel.get_by_text("corrected for the whole search").wait_for()
    first = panel.locator("p", has_text="Of the").inner_text()
    panel.get_by_text("Compare").click()
    squares = page.locator(".st-key-overlaps .nsewdrag")
    squares.scroll_into_view_if_needed()
    squares.click(position={"x": 10, "y": squares.bounding_box()["height"] - 6}, force=True)
    panel.get_by_text(first).wait_for(state="detached")
    panel.get_by_text("Test", exact=True).click()
    panel.get_by_text("A second file").click()
    panel.locator("input[type=file]").set_input_files(hs.sample_path("penguins"))
    panel.get_by_text("applied to 344 rows").wait_for()
    panel.get_by_text("Hand on").click()
    for label, name in [("Report", "report.html"), ("Analysis", "analysis.zip")]:
        with page.expect_download() as download:
            tab.button(label).click()
        download.value.save_as(tmp_path / name)
    assert "analysis.json" in zipfile.ZipFile(tmp_path / "analysis.zip").namelist()
    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert page.get_by_text("unlikely to be chance").first.is_visible()
