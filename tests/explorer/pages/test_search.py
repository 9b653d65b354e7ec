import itertools
import json
import threading

import pandas as pd
import pytest

import hassescope as hs
from driving import SLOW, plain
from hassescope.base.formatting import format_number
from hassescope.discovery.sweep import LIMITS
from hassescope.reading import Upload, read_raw
from hassescope.reading.samples import OPENING_SAMPLE
from hassescope_explorer.session.run import Run


@pytest.fixture(autouse=True)
def no_permutation_test(monkeypatch):
    monkeypatch.setattr("hassescope_explorer.pages.explore.trials.keep_testing", lambda _: None)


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


def test_the_first_screen_has_two_controls_and_a_result_opens_with_its_answer(explorer):
    app = explorer("search", OPENING_SAMPLE.name)
    controls = [each.key for each in app.main.button if not each.key.startswith("try-")]
    assert controls == ["run", "step"] and not app.metric
    result = finish(app.button("run").click().run()).workspace.result
    assert result.theta > 1 and result.subgroups[0].earned
    assert plain(app.main.markdown[0].value).replace("**", "").split() == result.answer.split()


def test_the_papers_run_is_one_click_away(explorer):
    app = explorer("search", OPENING_SAMPLE.name).button("try-chess").click().run()
    assert finish(app).workspace.result.theta == 92


@pytest.mark.parametrize("limit", [5, 10_000])
def test_the_verdict_and_search_deeper_agree(explorer, limit):
    app = explorer("search", "zoo", textbook=True, top=1, memory_limit=limit).search()
    is_offered = "deeper" in [each.key for each in app.button]
    assert is_offered == ("a larger L cannot" not in app.words) == (limit == 5)


def test_the_algorithm_leaves_the_test_of_evidence_as_it_is(explorer):
    app = explorer("search", "penguins").segmented_control("textbook").set_value(True).run()
    assert app.workspace.settings.tests_evidence and app.toggle("group_categories").value
    app.selectbox("evidence").select(1.0).run()
    app.segmented_control("textbook").set_value(False).run()
    assert not app.workspace.settings.tests_evidence and app.toggle("group_categories").value


def test_rules_appear_as_they_are_found_and_stop_keeps_them(explorer, monkeypatch):
    def hold(run, so_far):
        note(run, so_far)
        run.skip()
        run.pause()
        is_held.set()

    note, is_held = Run._note, threading.Event()
    monkeypatch.setattr(Run, "_note", hold)
    app = explorer("search", "german-credit").button("run").click().run()
    assert is_held.wait(SLOW)
    [first] = app.workspace.run.so_far.subgroups
    assert f"{first.size} rows" in app.run().sent("ranking")["html"]
    assert "The search is paused" in app.go_to("explore").get("page_link")[0].proto.label
    result = finish(app.go_to("search").button("stop").click().run()).workspace.result
    assert result.findings.stopped and [each.rule for each in result.subgroups] == [first.rule]


def test_codes_that_sort_naturally_are_ordered(explorer):
    grades = [f"{letter}{digit}" for letter in "ABC" for digit in "123"] * 30
    frame = pd.DataFrame({"grade": grades, "y": [each > "B2" for each in grades]})
    app = explorer("search", frame, target="y").search()
    assert app.workspace.result.subgroups[0].rule == "grade > B2"


def test_a_result_leaves_with_its_settings_and_returns_with_them(explorer):
    app = explorer().search()
    result, limit = app.workspace.result, app.workspace.settings.memory_limit
    app.select_slider("memory_limit").set_value(20).run()
    assert app.workspace.result is None
    assert result.verdict not in app.words
    assert f"previous run: L = {limit:,}" in app.words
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
    app = explorer(textbook=False, memory_limit=10_000, top=1).search()
    assert "never had to rise" in app.words
    assert finish(app.button("smaller").click().run()).workspace.result.theta > 1


def test_the_sweep_is_dropped_with_its_question(explorer):
    app = explorer("search", "penguins", top=1).search().button("sweep").click().run().settle()
    assert "Best quality: proven" in app.words
    assert "Best quality: proven" not in app.selectbox("positive").select("Gentoo").run().words


def test_every_option_reaches_the_search(explorer):
    app = explorer("search", "penguins", memory_limit=20)
    app.selectbox("direction").select("low").run()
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
        **{"textbook": True, "order": "deepest", "evidence": 0.05, "memory_limit": 20},
    )


def test_a_numeric_target_drops_a_measure_for_classes(explorer):
    app = explorer("search", "penguins", quality="lift")
    app.selectbox("target").select("body_mass_g").run()
    assert app.search().workspace.result.subgroups[0].mean > 4500
    assert "quality" not in [each.key for each in app.selectbox]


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
    monkeypatch.setattr("hassescope_explorer.session.stages.cut_and_scale", lambda *_: 1 / 0)
    upload(app, "saved.hassescope", (tmp_path / "saved.hassescope").read_bytes())
    assert (app.errors, app.workspace.result.subgroups) == ([], found.subgroups)
    assert found.verdict in app.words


def test_a_table_without_a_target_offers_its_columns(explorer):
    app = explorer("search", hs.load_sample("penguins"))
    app.button_group(key="first-target").set_value("sex").run()
    assert app.workspace.settings.target == "sex"


def test_long_rules_can_be_shortened_in_one_click(explorer):
    cells = pd.DataFrame(itertools.product("ab", repeat=7)).add_prefix("c")
    table = cells.assign(y=(cells == "a").all(axis=1))
    app = explorer("search", table, target="y", evidence=1, top=1).search()
    subgroups = finish(app.button("shorter").click().run()).workspace.result.subgroups
    assert max(len(each.conditions) for each in subgroups) == 3


def test_a_date_as_target_waits_for_a_chosen_value(explorer):
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=3).repeat(4), "x": [*"ab"] * 6})
    app = explorer("search", days, target="day")
    assert "holds dates" in app.errors[0]
    assert app.selectbox("positive").value is None
    assert app.selectbox("positive").select("2024-01-02").run().errors == []


def test_a_smaller_limit_is_one_click_away_and_the_page_says_what_it_costs(explorer):
    app = explorer("search", OPENING_SAMPLE.name).search()
    before = app.workspace.result
    assert before.front[0].rule == before.subgroups[0].rule and "What L has cost" not in app.words
    after = finish(app.button("smaller").click().run()).workspace.result
    assert after.theta > before.theta and len(after.front) < len(before.front)
    assert f"The first rule, with Δ = {after.subgroups[0].delta}, is too fragile" in app.words
    assert f"had {len(before.front)} groups, and now it has {len(after.front)}." in app.words


def test_the_sweep_agrees_with_the_closing_sentence(explorer):
    app = explorer("search", OPENING_SAMPLE.name).search().button("sweep").click().run().settle()
    result = app.workspace.result
    settings = result.settings.replace(memory_limit=LIMITS[0])
    points = app.workspace.job("sweep", (app.workspace.problem(), settings)).value
    [point] = (each for each in points if each.memory_limit == result.settings.memory_limit)
    assert (point.theta, point.front) == (result.theta, len(result.front))
    assert f"scores above {format_number(point.certified)}," in result.verdict
