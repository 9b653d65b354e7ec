import threading
import zipfile

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from discovery.test_leaks import shipwreck
from hassescope.base.formatting import percent
from hassescope.discovery.contributions import contributions
from hassescope.discovery.inspection import distribution
from hassescope.reading import Upload, load_table
from hassescope.validation import shuffle
from hassescope_explorer.pages.explore import chance, charts, handing_on, trials
from hassescope_explorer.session.text import literal

PANELS = ["Inspect", "Compare", "Edit the rule", "Test", "Hand on"]


def awkward_frame():
    random = np.random.default_rng(0)
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 90, 200), unit="D")
    kind = random.choice(["![](x)", "**b**", None], 200)
    amount = (kind == "![](x)") + (when > "2024-02-15") + random.random(200)
    return pd.DataFrame({"<b>": kind, "when": when, "x": random.random(200), "amount": amount})


def searched(explorer, source="penguins", **settings):
    return explorer("data", source, top=3, **settings).search().go_to("explore").settle()


def unfold(app, panel):
    return app.segmented_control(key="panel").set_value(panel).run()


def figure(app, label):
    return next(metric.value for metric in app.metric if metric.label == label)


@pytest.fixture
def held_shuffles(monkeypatch):
    """The permutation test goes on until this is set, or until it is stopped."""
    release = threading.Event()

    def held(discovery, progress):
        while not release.wait(0.01):
            progress("", None)
        return shuffle(discovery, progress, repeats=39)

    for module in (chance, trials):
        monkeypatch.setattr(module, "shuffle", held)
    yield release
    release.set()


def test_a_list_without_the_test_of_evidence_gets_p_values_unasked(explorer, held_shuffles):
    app = explorer("data", "penguins", top=3, evidence=1).search().go_to("explore")
    assert "Not yet tested" in app.words
    held_shuffles.set()
    assert "Holds up" in app.settle().words
    assert "holds up, p = 0.025" in app.sent("ranking")["html"]


def test_a_new_target_ends_the_test_and_leaves_no_old_figure(explorer, held_shuffles):
    app = unfold(
        explorer("data", "penguins", top=3, evidence=1).search().go_to("explore"), "Inspect"
    )
    (job,) = [job for job in app.workspace.jobs if job.running]
    app.workspace.selection = (app.workspace.result.subgroups[1].intent,)
    assert "have species" in app.run().words
    app.workspace.change(target="sex", positive=None)
    assert "have species" not in app.run().words and not app.metric
    assert job.wait(10) and job.stopped
    assert "have sex" in app.search().words and "have species" not in app.words


def test_a_stopped_test_stays_stopped_until_it_is_asked_for(explorer, held_shuffles):
    app = unfold(explorer("data", "penguins", top=3, evidence=1).search().go_to("explore"), "Test")
    app.button(key="stop-shuffles").click().run().settle()
    held_shuffles.set()
    assert app.settle().workspace.result.validation is None
    app.button("shuffle").click().run()
    assert "39 shuffles" in app.settle().words


def test_every_panel_opens_on_a_numeric_target_with_awkward_cells(explorer):
    app = searched(explorer, awkward_frame(), target="amount")
    assert not app.metric
    for panel in PANELS:
        assert not unfold(app, panel).errors
    assert "df[" in app.code[0].value and "'when'" in app.code[0].value


def test_every_panel_opens_when_nothing_was_found(explorer):
    app = searched(explorer, pd.DataFrame({"x": list("aabb"), "y": list("uvuv")}), target="y")
    assert "Nothing stands out" in app.words
    for panel in PANELS:
        assert "In all 4 rows" in unfold(app, panel).words


def test_a_rule_built_by_hand_gets_figures_and_a_place_but_no_p_value(explorer):
    app = unfold(searched(explorer), "Edit the rule")
    app.button("afresh").click().run()
    assert figure(app, "Rows") == "344"
    app.selectbox(key="new-condition").set_value("body_mass_g").run()
    app.selectbox(key="condition-editor-0-op").set_value(">").run()
    app.number_input(key="condition-editor-0-number").set_value(4321.0).run()
    heavy = hs.load_sample("penguins")["body_mass_g"] > 4321
    assert figure(app, "Rows") == str(heavy.sum())
    assert "Not tested" in app.words
    context = app.workspace.result.problem.context
    assert context.mask(app.workspace.selection[0])[heavy].all()
    app.number_input(key="condition-editor-0-number").set_value(1e9).run()
    for panel in PANELS:
        assert "No row has" in unfold(app, panel).words


def test_a_mistyped_date_keeps_the_rule(explorer):
    app = unfold(searched(explorer, awkward_frame(), target="amount"), "Edit the rule")
    app.button("afresh").click().run().selectbox("new-condition").select("when").run()
    before = figure(app, "Rows")
    next(box for box in app.text_input if box.key.endswith("-date")).set_value("soon").run()
    assert figure(app, "Rows") == before and "is not a date" in app.toast[0].value


def test_each_rule_shows_its_figures_and_the_list_its_ending(explorer):
    app = searched(explorer, "titanic", textbook=False)
    result, listing = app.workspace.result, app.sent("ranking")["html"]
    question, (first, second, *_) = result.problem.question, result.subgroups
    without = contributions(result.problem, second.conditions)[0].level_without
    for words in [
        f"against {question.format(first.rest)} in the rest",
        question.format_interval(first.interval),
        f"{question.format(without)} without<",
        f"{second.size} rows, {second.added} new",
        f"{percent(second.covered)} covered so far",
        result.ending,
    ]:
        assert words in listing
    assert "Stands out from chance" in app.words and "Proven" not in app.words


def test_the_best_of_noise_is_marked_as_no_finding(explorer):
    noise = pd.DataFrame(np.random.default_rng(0).choice([*"ab"], (200, 5)), columns=[*"pqrsy"])
    app = searched(explorer, noise, target="y")
    assert "Not a finding" in app.sent("ranking")["html"]
    assert "Nothing stands out" in app.words and "Could be chance" in app.words


def test_a_set_of_categories_can_be_edited_but_not_emptied(explorer):
    app = unfold(searched(explorer), "Edit the rule").button("afresh").click().run()
    app.selectbox("new-condition").select("island").run()
    app.selectbox("condition-editor-0-op").select("not in").run()
    app.multiselect("condition-editor-0-set").set_value(["Biscoe", "Dream"]).run()
    assert figure(app, "Rows") == "52"
    assert figure(app.multiselect("condition-editor-0-set").set_value([]).run(), "Rows") == "52"
    for panel in PANELS:
        assert "island not in {Biscoe, Dream}" in unfold(app, panel).words and not app.errors


def test_an_edited_rule_gives_way_to_a_click_and_goes_only_with_a_reset(explorer):
    def edit():
        app.selectbox("new-condition").select("sex").run()
        assert figure(app, "Rows") != found

    app = unfold(searched(explorer), "Edit the rule")
    found = figure(app, "Rows")
    edit()
    app.workspace.selection = app.workspace.selection  # A click on what is selected already.
    assert app.run().button("edited")
    app.workspace.selection = (app.workspace.result.subgroups[0].intent,)
    assert figure(app.run(), "Rows") == found
    assert figure(app.button("edited").click().run(), "Rows") != found
    assert figure(app.button("reset").click().run(), "Rows") == found
    assert app.workspace.result.edited is None
    edit()
    edited = app.workspace.result.edited
    assert edited
    assert (figure(app.search(), "Rows"), app.workspace.result.edited) == (found, edited)


def test_the_bar_for_missing_dates_has_a_label():
    dates = pd.Series(pd.date_range("2024-01-01", periods=200)).mask(np.arange(200) % 9 == 0)
    for rows in (120, 160, 200):
        table = load_table(pd.DataFrame({"when": dates[:rows]}))
        bars = distribution(table, "when", np.arange(rows) < 50)
        assert "(missing)" in charts.passing(bars).layout.xaxis.ticktext


def test_tests_and_an_edited_rule_outlast_other_panels_and_a_saved_analysis(explorer, tmp_path):
    penguins = hs.load_sample("penguins")
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        hs.load_sample("glass").to_excel(book, sheet_name="other", index=False)
        penguins[1::2].to_excel(book, sheet_name="later", index=False)
    app = unfold(searched(explorer, penguins[::2], target="species"), "Test")
    app.button("hold-out").click().run().settle()
    assert list(app.table[0].value.columns[1:]) == [
        *(literal("Rate, held out"), "In the rest", "In the search", "Outcome")
    ]
    app.main.file_uploader[0].upload("new.xlsx", (tmp_path / "new.xlsx").read_bytes()).run()
    assert "lacks" in app.settle().errors[0]
    app.selectbox("second-sheet").select("later").run().settle()
    unfold(app, "Edit the rule").selectbox("new-condition").select("sex").run()
    assert "172 rows of new.xlsx" in unfold(app, "Test").words
    summary = app.button("try-again").click().run().settle().workspace.result.second_file.summary
    assert "The edited rule" in summary and summary in app.words

    other = explorer("explore", "planets")
    other.workspace.open(Upload("a.hassescope", hs.export(app.workspace.result, ".hassescope")))
    assert summary in unfold(other.run(), "Test").words and "the other 86" in other.words
    assert "sex = " in other.button("edited").click().run().words


def test_a_saved_search_of_half_the_rows_shows_the_held_out_figure_first(explorer):
    half = hs.validate(hs.discover(hs.sample_path("german-credit"), target="class"), "holdout")
    app = explorer("explore", "planets")
    app.workspace.open(Upload("a.hassescope", hs.export(half, ".hassescope")))
    listing = app.run().sent("ranking")["html"]
    held_out = f"Held out <b>{percent(half.held_out.checks[0].level)}"
    assert listing.index(held_out) < listing.index("In the search")
    assert half.held_out.summary in unfold(app, "Test").words


def test_a_reopened_analysis_frees_the_columns_of_its_question_for_another(explorer):
    saved = hs.discover(hs.sample_path("titanic-counts"), target="Survived")
    app = explorer("search", "penguins")
    app.workspace.open(Upload("a.hassescope", hs.export(saved, ".hassescope")))
    app.run().selectbox("count").select("").run()
    assert "Freq" in app.workspace.problem().table.features("Survived")


def test_sql_is_written_for_the_chosen_database(explorer):
    app = searched(explorer)
    app.workspace.page_state(handing_on.Choices).tab = "The rule in SQL"
    assert unfold(app, "Hand on").code[0].value.startswith('WHERE "')
    assert app.selectbox("dialect").select("mysql").run().code[0].value.startswith("WHERE `")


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
    app = explorer("explore", "planets")
    app.workspace.open(Upload("a.hassescope", data))
    with pytest.raises(hs.InputError):
        app.workspace.open(Upload("b.hassescope", data[:-40]))
    assert "Stands out from chance" in app.run().words
    assert app.workspace.run is None and app.workspace.result.findings == saved.findings
    assert app.workspace.positions["diagram"] == [(1.0, 2.0)]


def test_a_reopened_analysis_keeps_the_rows_that_lacked_its_target(explorer):
    saved = hs.discover(hs.sample_path("penguins"), target="sex", top=1)
    app = explorer("explore", "planets")
    app.workspace.open(Upload("a.hassescope", hs.export(saved, ".hassescope")))
    app.workspace.change(target="species")
    assert len(saved.problem.table) < len(app.search().workspace.result.problem.table) == 344


@pytest.mark.browser
def test_every_panel_fits_charts_select_and_the_report_asks_for_nothing(tab, tmp_path):
    def unfold(name):
        panel.locator(".st-key-panel").get_by_text(name).click()
        tab.assert_fits()

    page, panel = tab.page, tab.page.locator(".st-key-findings")
    tab.assert_fits()
    tab.choose("Data", "German credit")
    tab.search(skip=True)
    tab.assert_fits()
    tab.go_to("explore")
    assert page.locator(".ranking").evaluate("list => list.scrollWidth <= list.clientWidth")
    first = panel.locator("p", has_text="Of the").inner_text()
    unfold("Inspect")
    unfold("Edit the rule")
    tab.choose("Add a condition", "other_payment_plans")
    panel.get_by_text("chosen by hand").wait_for()
    tab.assert_fits()
    page.locator("[data-rank='1']").click()
    panel.get_by_text(first).wait_for()
    unfold("Compare")
    squares = page.locator(".st-key-overlaps .nsewdrag")
    squares.scroll_into_view_if_needed()
    tab.click_on_chart(squares, position={"x": 10, "y": squares.bounding_box()["height"] - 6})
    panel.get_by_text(first).wait_for(state="detached")
    unfold("Test")
    panel.get_by_text("A second file").click()
    tab.wait()
    panel.locator("input[type=file]").set_input_files(hs.sample_path("german-credit"))
    panel.get_by_text("they show nothing new").wait_for()
    tab.assert_fits()
    unfold("Hand on")
    for label, name in [("Report", "report.html"), ("Analysis", "analysis.zip")]:
        with page.expect_download() as download:
            tab.button(label).click()
        download.value.save_as(tmp_path / name)
    assert "analysis.json" in zipfile.ZipFile(tmp_path / "analysis.zip").namelist()
    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert page.get_by_text("they show nothing new").first.is_visible()


def test_a_weighted_result_says_so_above_the_list_in_it_and_on_the_diagram(explorer):
    app = unfold(searched(explorer, "crashes"), "Inspect")
    assert "Figures are weighted by 'weight'" in app.words
    assert "Weighted rate <b>" in app.sent("ranking")["html"] and figure(app, "Weighted rate")
    assert "Weighted rate:" in app.sent("diagram")["legend"]
    assert "eighted" not in unfold(searched(explorer), "Inspect").words


def test_hand_on_says_that_an_analysis_holds_the_table_and_can_drop_columns(explorer, monkeypatch):
    def saved():
        analysis = hs.open_analysis(Upload("a.hassescope", makers["Analysis"]()))
        return set(analysis.source.frame["email"])

    makers = {}
    monkeypatch.setattr(handing_on, "download", lambda *given: makers.update({given[0]: given[2]}))
    frame = hs.load_sample("penguins").assign(email=[f"{n}@mail.invalid" for n in range(344)])
    app = unfold(searched(explorer, frame, target="species", ignore=["email"]), "Hand on")
    assert "holds your table: all 344 rows, with the left-out 'email'" in app.words
    assert saved() == set(frame["email"])
    assert "without the left-out" in app.checkbox("drop-left-out").check().run().words
    assert not saved() & set(frame["email"])


def test_a_striking_group_of_too_few_units_is_named_beside_the_answer(explorer):
    random = np.random.default_rng(0)
    shop = np.arange(40).repeat(30)
    sales = random.normal(size=40)[shop] + random.normal(size=1200) + 1.3 * (shop < 2)
    frame = pd.DataFrame({"shop": shop, "region": np.where(shop < 2, "n", "s"), "sales": sales})
    app = searched(explorer, frame, target="sales", unit=["shop"])
    for page in ("explore", "search"):
        assert app.go_to(page).words.count("So few may differ that much by chance") == 1


def test_new_rows_with_a_cell_too_long_for_a_workbook_are_offered_as_csv(explorer, monkeypatch):
    offered = {}
    monkeypatch.setattr(
        handing_on, "download", lambda *given: offered.update({given[1]: given[3:]})
    )
    frame = hs.load_sample("titanic")[["survived", "sex"]]
    app = searched(explorer, frame, target="survived")
    rows = f"sex,note\nfemale,{'x' * 40_000}\nmale,short\n"
    app.workspace.shown.page_state(handing_on.NewRows).file = Upload("new.csv", rows.encode())
    unfold(app, "Hand on")
    assert offered["new-marked.xlsx"] == ("A cell is too long for a workbook: take the CSV.", True)
    assert offered["new-marked.csv"] == ("Its 2 rows, with their marks.",)
