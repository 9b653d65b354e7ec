import json

import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import Upload, read_raw


@pytest.fixture(autouse=True)
def no_permutation_test(monkeypatch, request):
    if "chance" not in request.node.name:
        monkeypatch.setattr("hassescope_explorer.pages.explore.chance.keep_testing", lambda _: None)


def finish(app):
    app.workspace.run.job.wait()
    app.workspace.run.skip()
    return app.run()


def gauge(app, label):
    return next(metric.value for metric in app.metric if metric.label.startswith(label))


def upload(app, name, data, number=0):
    return app.sidebar.file_uploader[number].upload(name, data).run()


def test_the_first_run_raises_theta_and_leaves_a_front(explorer):
    app = finish(explorer().button("run").click().run())
    result = app.workspace.result
    assert result.findings.trace[0].theta == 1 < result.theta
    assert result.front
    assert gauge(app, "Stability threshold") == str(result.theta)
    assert result.verdict in app.words


def test_a_test_against_chance_follows_by_itself(explorer):
    app = explorer("search", "penguins", top=1).search().settle()
    assert app.workspace.result.subgroups[0].p_value <= 0.05


def test_a_result_leaves_with_its_settings_and_returns_with_them(explorer):
    app = explorer().search()
    result, limit = app.workspace.result, app.workspace.settings.memory_limit
    app.select_slider("memory_limit").set_value(20).run()
    assert app.workspace.result is None
    assert result.verdict not in app.words
    assert f"previous run, at L = {limit:,}" in app.words
    app.select_slider("memory_limit").set_value(limit).run()
    assert app.workspace.result is result


def test_no_figure_of_the_old_target_remains(explorer):
    app = explorer("search", "penguins").search()
    app.workspace.selection = (app.workspace.result.subgroups[0].intent,)
    app.selectbox("target").select("sex").run()
    assert (app.workspace.result, app.workspace.selection) == (None, ())
    assert "Chinstrap" not in app.words
    assert "previous run" not in app.words


def test_search_deeper_takes_ten_times_the_memory(explorer):
    app = explorer(memory_limit=50).search()
    theta = app.workspace.result.theta
    finish(app.button("deeper").click().run())
    assert app.workspace.result.settings.memory_limit == 500
    assert app.workspace.result.theta < theta


def test_a_theta_of_one_is_explained_and_one_click_raises_it(explorer):
    app = explorer(textbook=False, memory_limit=10_000).search()
    assert "never had to rise" in app.words
    assert finish(app.button("smaller").click().run()).workspace.result.theta > 1


def test_the_sweep_is_dropped_with_its_question(explorer):
    app = explorer("search", "penguins").button("sweep").click().run().settle()
    assert "Best quality: proven" in app.words
    assert "Best quality: proven" not in app.selectbox("positive").select("Gentoo").run().words


def test_every_question_reaches_the_search(explorer):
    app = explorer("search", "penguins")
    app.segmented_control("direction").set_value("low").run()
    app.selectbox("quality").select("lift").run()
    for field, value in {"min_size": 0.2, "max_conditions": 1, "top": 2}.items():
        app.number_input(field).set_value(value).run()
    app.toggle("negations").set_value(True).run()
    app.toggle("diverse").set_value(False).run()
    app.segmented_control("textbook").set_value(True).run()
    app.selectbox("order").select("deepest").run()
    app.go_to("data").go_to("search").search()
    assert app.workspace.result.settings == hs.Settings(
        **{"target": "species", "positive": "Chinstrap", "direction": "low", "quality": "lift"},
        **{"min_size": 0.2, "max_conditions": 1, "top": 2, "negations": True, "diverse": False},
        **{"textbook": True, "order": "deepest"},
    )


def test_a_numeric_target_drops_a_measure_for_classes(explorer):
    app = explorer("search", "penguins", quality="lift")
    app.selectbox("target").select("body_mass_g").run()
    assert app.search().workspace.result.subgroups[0].mean > 4500
    assert app.selectbox("quality").disabled


def test_a_refused_value_is_named_and_undone(explorer):
    app = explorer().number_input("top").set_value(0).run()
    assert app.errors == ["The number of subgroups must be at least 1, not 0."]
    assert app.number_input("top").value == app.workspace.settings.top > 0
    assert app.button("close").click().run().errors == []


@pytest.mark.parametrize("name", ["empty.csv", "empty.hassescope"])
def test_a_bad_file_replaces_nothing(explorer, name):
    app = explorer().search()
    result, table = app.workspace.result, app.workspace.table()
    assert name in "".join(upload(app, name, b"").errors)
    assert len(app.errors) == 1
    assert app.workspace.result is result
    assert app.workspace.table() is table
    assert app.selectbox("data").value == "Chess endgames"


def test_an_upload_starts_fast_and_says_why_the_modes_are_off(explorer):
    app = upload(explorer().search(), "mine.csv", hs.sample_path("glass").read_bytes())
    assert (app.workspace.settings, app.workspace.result) == (hs.Settings(), None)
    [mode] = [box for box in app.sidebar.selectbox if box.label.startswith("Cuts")]
    assert mode.disabled
    assert "need a target" in mode.help


def test_the_same_settings_on_other_data_show_no_old_result(explorer):
    app = explorer("search", "penguins").search()
    app.workspace.load(read_raw(hs.load_sample("penguins")[::2]), app.workspace.settings)
    assert app.run().workspace.result is None


def test_a_target_with_one_value_gets_one_message(explorer):
    table = pd.DataFrame({"x": [1, 2, 3], "*y*": ["a", "a", "a"]})
    [message] = explorer("search", table, target="*y*").errors
    assert "'*y*' has only one value" in message


def test_a_sheet_can_be_chosen(explorer, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("glass", "penguins"):
            hs.load_sample(name).to_excel(book, sheet_name=name, index=False)
    app = explorer("search", Upload("book.xlsx", (tmp_path / "book.xlsx").read_bytes()))
    assert "species" in app.selectbox("sheet").select("penguins").run().selectbox("target").options


def test_imported_settings_replace_all_and_bad_ones_nothing(explorer):
    app = explorer("search", "penguins")
    upload(app, "settings.json", json.dumps({"target": "sex", "memory_limit": 77}).encode(), 1)
    assert app.select_slider("memory_limit").value == 77
    assert len(upload(app, "settings.json", b'{"top": "many"}', 1).errors) == 1
    assert app.workspace.settings == hs.Settings(target="sex", memory_limit=77)


def test_a_saved_analysis_opens_without_computing(explorer, tmp_path, monkeypatch):
    found = hs.discover(hs.sample_path("penguins"), target="sex", top=2)
    hs.save_analysis(found, tmp_path / "saved.hassescope")
    app = explorer()
    monkeypatch.setattr("hassescope_explorer.session.workspace.prepare", None)
    upload(app, "saved.hassescope", (tmp_path / "saved.hassescope").read_bytes())
    assert (app.errors, app.workspace.result.subgroups) == ([], found.subgroups)
    assert found.verdict in app.words


def test_a_table_without_a_target_offers_its_columns(explorer):
    app = explorer("search", hs.load_sample("penguins"))
    app.button_group(key="first-target").set_value("sex").run()
    assert app.workspace.settings.target == "sex"


def test_long_rules_can_be_shortened_in_one_click(explorer):
    app = explorer("search", "german-credit", max_conditions=None).search()
    subgroups = finish(app.button("shorter").click().run()).workspace.result.subgroups
    assert max(len(each.conditions) for each in subgroups) == 3


def test_a_date_as_target_waits_for_a_chosen_value(explorer):
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=3).repeat(4), "x": [*"ab"] * 6})
    app = explorer("search", days, target="day")
    assert "holds dates" in app.errors[0]
    assert app.selectbox("positive").value is None
    assert app.selectbox("positive").select("2024-01-02").run().errors == []
