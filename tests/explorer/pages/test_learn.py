import html
import json
import re
import time

import numpy as np
import pandas as pd
import pytest

from hassescope.lattice import Exploration, all_concepts, canonical_basis
from hassescope.lessons.exercises import make_exercise
from hassescope.lessons.scaling import OwnScale
from hassescope.reading import write_cxt
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.pages.learn import implications
from hassescope_explorer.pages.learn.lesson import CLASSICS, Lesson
from hassescope_explorer.pages.learn.page import TOPICS
from hassescope_explorer.session.jobs import Job


def lesson_of(app):
    return app.workspace.page_state(Lesson)


def turn_to(app, topic):
    lesson_of(app).topic = topic
    return app.run()


def type_table(app, text):
    app.text_area[0].input(text)
    return app.button("learn-use").click().run()


def board(app):
    """The text of the workings, the queue and the front."""
    markup = " ".join(element.proto.body for element in app.get("html"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


@pytest.mark.parametrize("title", ["Which animals fly?", "Planets", "A blank table"])
def test_every_lesson_opens_at_the_top_and_at_the_bottom(explorer, title):
    app = explorer("learn")
    app.menu_button("learn-title").click(title).run()
    lesson = lesson_of(app)
    concepts = all_concepts(lesson.sheet.context)
    for topic in TOPICS:
        for concept in (concepts[0], concepts[-1]):
            lesson.select([concept.intent])
            assert turn_to(app, topic).errors == []
            assert lesson.selection == (concept.intent,)


def test_each_classic_has_its_known_lattice():
    counts = [len(all_concepts(make().context)) for make in CLASSICS.values()]
    assert counts[1:] == [12, 14, 19, 16, 2]


def test_a_cross_table_in_the_sidebar_becomes_the_lesson(explorer):
    assert lesson_of(explorer("learn", "planets")).title == "Planets"
    frame = pd.DataFrame({"a": [True, False], "b": [True, True]})
    assert lesson_of(explorer("learn", frame)).sheet.columns == ["a", "b"]


def test_a_typed_table_replaces_the_classic_until_it_is_undone(explorer):
    app = explorer("learn", "planets")
    type_table(app, "\tred\tround\ncherry\tX\tX\nbrick\tX\t\nball\t\tX")
    assert lesson_of(app).sheet.objects == ["cherry", "brick", "ball"]
    assert app.menu_button("learn-title").label == "Your own table"
    app.button("learn-undo").click().run()
    assert app.menu_button("learn-title").label == "Planets"


@pytest.mark.parametrize("title", ["Which animals fly?", "The numbers 1 to 10", "A blank table"])
def test_a_table_survives_the_round_trip_through_its_text(explorer, title):
    app = explorer("learn").menu_button("learn-title").click(title).run()
    before = lesson_of(app).sheet
    after = lesson_of(type_table(app, app.text_area[0].value)).sheet
    assert after is not before
    assert (write_cxt(after.whole), after.has_class) == (write_cxt(before.whole), before.has_class)


def test_text_that_is_no_cross_table_gets_a_message_and_changes_nothing(explorer):
    app = explorer("learn", "planets")
    type_table(app, "name,age\nAda,36\nAlan,41")
    assert "is not a cross table" in app.errors[0]
    assert lesson_of(app).title == "Planets"


def test_an_implication_and_its_concept_select_each_other(explorer):
    app = turn_to(explorer("learn", "planets"), "Implications")
    app.radio("learn-implication").set_value(0).run()
    lesson = lesson_of(app)
    assert lesson.sheet.context.names(*lesson.selection) == ["far", "moon"]
    assert "Jupiter, Saturn, Uranus, Neptune, Pluto" in board(app)
    lesson.select([(0, 3)])
    chosen = app.run().radio("learn-implication")
    assert chosen.options[chosen.value].startswith("near → small")


def test_a_smaller_l_raises_the_threshold(explorer):
    app = turn_to(explorer("learn", "planets"), "Stability")
    assert "θ = 1" in app.slider("learn-kept").label
    assert "θ = 2" in app.slider("learn-kept").set_value(10).run().slider("learn-kept").label


def test_the_search_goes_forwards_and_backwards_and_a_larger_l_proves_more(explorer):
    app = turn_to(explorer("learn"), "SD-SOFIA")
    start = board(app)
    assert app.button("learn-Back").disabled
    assert "Nothing in the queue promises more" in board(app.button("learn-Next").click().run())
    assert board(app.button("learn-Back").click().run()) == start
    for limit, verdict in ((2, "L = 2 raised θ"), (20, "θ stayed 1")):
        slider = app.number_input("learn-limit").set_value(limit).run().slider("learn-scene")
        assert verdict in board(slider.set_value(int(slider.max)).run())
        assert app.button("learn-Next").disabled


def test_a_classic_is_searched_once_a_column_is_made_the_class(explorer):
    app = turn_to(explorer("learn", "planets"), "SD-SOFIA")
    assert "Choose one" in app.words
    assert "all 9 objects" in board(app.selectbox("learn-class").select("moon").run())


def test_a_class_without_members_is_explained_and_can_be_mended(explorer):
    app = turn_to(explorer("learn"), "SD-SOFIA")
    app.menu_button("learn-title").click("A blank table").run()
    assert "No object has a cross" in app.selectbox("learn-class").select("a").run().errors[0]
    assert app.selectbox("learn-class").select(None).run().errors == []


def sent(app, name):
    (found,) = (each for each in app.get("bidi_component") if each.proto.component_name == name)
    return json.loads(found.proto.json)


def test_reducing_shrinks_the_table_and_moves_no_concept(explorer):
    app = turn_to(explorer("learn"), "Reducing")
    places, rows = [], []
    for stage in ("whole", "clarified", "reduced"):
        app.button_group("learn-stage").set_value(stage).run()
        places.append([(node["x"], node["y"]) for node in sent(app, "diagram")["nodes"]])
        rows.append(len(sent(app, "cross_table")["table"]["objects"]))
    assert rows == [12, 10, 6]
    assert places[0] == places[1] == places[2]
    signs = sent(app.toggle("learn-arrows").set_value(True).run(), "cross_table")["marking"][
        "signs"
    ]
    assert all("↕" in row for row in signs)


@pytest.mark.parametrize("text", [",a,b\nx,X,X\ny,X,X", ",a\nx,\ny,X"])
def test_every_lesson_takes_a_table_with_nothing_to_tell(explorer, text):
    app = type_table(explorer("learn"), text)
    turn_to(app, "Reducing").button_group("learn-stage").set_value("reduced").run()
    for topic in TOPICS:
        assert all("failed" not in error for error in turn_to(app, topic).errors)


def test_a_column_is_scaled_and_becomes_the_table(explorer):
    app = turn_to(explorer("learn", "penguins"), "Scaling")
    for scale, concepts in [("nominal", 6), ("ordinal", 4), ("interordinal", 11), ("own", 6)]:
        app.selectbox("learn-scale").select(scale).run()
        assert sent(app, "diagram")["caption"] == f"All {concepts} concepts"
    app.selectbox("learn-scale").select("dichotomic").run()
    app.selectbox("learn-mode").select("global").run()
    app.selectbox("learn-column").select("island").run()
    assert "needs an order" in app.selectbox("learn-scale").select("ordinal").run().errors[0]
    app.selectbox("learn-scale").select("nominal").run().button("learn-take").click().run()
    whole = lesson_of(app).sheet.whole
    assert (whole.n_objects, whole.n_attributes, lesson_of(app).topic) == (344, 2 + 3, "Concepts")


def test_an_attribute_is_in_one_group_of_a_nested_diagram(explorer):
    app = turn_to(explorer("learn"), "Nested diagrams")
    assert sent(app, "diagram")["caption"] == "15 concepts in 21 places"
    app.button_group("learn-outer").set_value(["swims", "hunts"]).run()
    assert app.button_group("learn-inner").value == ["perches"]
    assert len(sent(app, "diagram")["ovals"]) == 4


def test_an_implication_is_derived_or_refuted(explorer):
    app = turn_to(explorer("learn"), "Does it follow?")
    app.button_group("learn-follows-premise").set_value(["perches"]).run()
    app.button_group("learn-follows-conclusion").set_value(["lays eggs"]).run()
    assert "Yes Start with perches Step 1" in board(app)
    app.button_group("learn-follows-conclusion").set_value(["hunts"]).run()
    assert "does not give hunts Because of dove, sparrow" in board(app)


def refute(app, name, has, unknown=()):
    app.button("learn-no").click().run().text_input("learn-example").input(name).run()
    app.button_group("learn-has").set_value(has).run()
    app.button_group("learn-unknown").set_value(list(unknown)).run()
    return app.button("learn-refute").click().run()


def test_answering_from_a_hidden_table_ends_with_its_lattice(explorer):
    app = turn_to(explorer("learn", "numbers"), "Exploration").button("learn-start").click().run()
    lesson = lesson_of(app)
    hidden = lesson.sheet.context
    while question := lesson.exploration.question:
        breaking = hidden.objects[hidden.mask(question.premise) & ~hidden.mask(question.conclusion)]
        if len(breaking):
            refute(app, breaking[0], hidden.attributes_of([breaking[0]]))
        else:
            app.button("learn-yes").click().run()
    assert sent(app, "diagram")["caption"] == "All 14 concepts"
    app.button("learn-take").click().run()
    assert lesson.sheet.context.n_objects < hidden.n_objects


def test_a_counterexample_may_have_unknown_cells_but_not_break_the_background(explorer):
    app = turn_to(explorer("learn"), "Exploration")
    app.button_group("learn-background-premise").set_value(["feathers"]).run()
    app.button_group("learn-background-conclusion").set_value(["lays eggs"]).run()
    app.button("learn-add").click().run().button("learn-start").click().run()
    assert "breaks the implication feathers → lays eggs" in refute(app, "x", ["feathers"]).errors[0]
    refute(app.button("learn-cancel").click().run(), "cow", [], ["swims"])
    assert sent(app, "cross_table")["marking"]["signs"] == [["", "", "?", "", ""]]
    app.button("learn-new").click().run().button("learn-undo").click().run()
    assert len(lesson_of(app).exploration.answers) == 1
    assert lesson_of(app.button("learn-undo").click().run()).exploration.answers == ()


def test_a_lesson_comes_back_from_its_text(explorer):
    app = explorer("learn")
    assert lesson_of(app).saved() is None
    type_table(app, ",+a,b (class)\nTotal,X,\n10%,X,X")
    turn_to(app, "Exploration").button("learn-start").click().run().button(
        "learn-yes"
    ).click().run()
    again = lesson_of(explorer("learn"))
    again.restore(lesson_of(app).saved())
    assert (again.sheet.objects, again.sheet.class_name) == (["Total", "10%"], "b")
    assert len(again.exploration.answers) == 1


def test_rules_are_sorted_filtered_and_worked_out(explorer):
    app = turn_to(explorer("learn"), "Association rules")
    app.selectbox("learn-measure").select("lift").run()
    assert app.radio("learn-rule").options[0].startswith("perches → feathers")
    app.button_group("learn-rules-premise").set_value(["swims"]).run()
    assert "1 of 6 rules" in app.words
    assert "4/5 = 80.0%" in board(app.radio("learn-rule").set_value(0).run())
    assert "Exceptions shark" in board(app)


def test_a_large_table_reaches_implications_and_rules(explorer):
    cells = np.random.default_rng(0).random((600, 12)) < 0.4
    app = explorer("learn", pd.DataFrame(cells, columns=list("abcdefghijkl")))
    assert "at most 500 objects" in app.words
    app.button("learn-Implications").click().run().radio("learn-implication").set_value(0).run()
    assert f"{len(canonical_basis(lesson_of(app).sheet.context))} implications" in app.words
    assert "those of this implication" in sent(app, "diagram")["caption"]
    turn_to(app, "Association rules").slider("learn-support").set_value(1).run()
    assert len(app.radio("learn-rule").options) == 50
    assert sent(app.radio("learn-rule").set_value(49).run(), "cross_table")["marking"]["implied"]


def test_finding_the_basis_can_be_stopped_and_started_again(explorer, monkeypatch):
    def endless(context, progress, min_support):
        while True:
            progress("Finding implications", None)
            time.sleep(0.01)

    app = explorer("learn")
    with monkeypatch.context() as patch:
        patch.setattr(implications, "canonical_basis", endless)
        patch.setattr(
            Job, "wait", lambda job, seconds=None: job._thread.join(0.3) or not job.running
        )
        turn_to(app, "Implications").button("stop-learn-basis").click().run()
    assert "Stopped." in app.run().words
    assert "3 implications" in app.button("learn-basis-again").click().run().words


def test_any_loaded_table_can_be_asked_for_but_none_hides_an_edit(explorer):
    app = explorer("learn", "penguins").menu_button("learn-title").click("The loaded data").run()
    assert "species = Gentoo" in lesson_of(app).sheet.columns
    type_table(app, ",a\nx,X\ny,")
    app.workspace.load(SAMPLES["planets"].path)
    assert lesson_of(app.run()).sheet.columns == ["a"]


def test_names_stay_text_in_every_lesson(explorer):
    app = type_table(explorer("learn"), ",![](a),![](b),c (class)\n![](x),X,X,X\ny,X,,\nz,,,X")
    turn_to(app, "Exploration").button("learn-start").click().run()
    lesson_of(app).pick({"attributes": [1]})
    for topic in TOPICS:
        turn_to(app, topic)
        texts = [each.value for each in (*app.markdown, *app.caption, *app.error)]
        texts += [option for each in (*app.radio, *app.button_group) for option in each.options]
        assert not [text for text in texts if "![](" in text]


def test_an_exercise_is_checked_once_and_counted(explorer):
    app = turn_to(explorer("learn"), "Exercises")
    solution = make_exercise(lesson_of(app).sheet.context, "extent").solution
    app.button_group("learn-answer").set_value(list(solution)).run()
    assert "Right." in app.button("learn-Check").click().run().words
    app.button_group("learn-kind").set_value("meet").run().button("learn-Check").click().run()
    assert "Missing:" in app.words and "1 of 2 right" in app.words


def test_a_table_is_typed_as_the_help_describes_and_a_repeated_name_is_numbered(explorer):
    app = type_table(explorer("learn"), "sweet,yellow\napple,x,")
    assert lesson_of(app).sheet.whole.to_frame().to_dict("index") == {
        "apple": {"sweet": True, "yellow": False}
    }
    sheet = lesson_of(type_table(app, "a; a; b\nx;x;;\ny;;x;x")).sheet
    assert sheet.columns == ["a", "a_2", "b"] and "'a_2'" in app.words
    assert "numbered" not in app.button("learn-undo").click().run().words


@pytest.mark.parametrize("go_on", ["lesson", "page", "choice"])
def test_a_complaint_ends_when_the_user_goes_on(explorer, go_on):
    app = explorer("learn")
    app.workspace.complaint = "That is no name."
    assert app.run().run().errors == ["That is no name."]
    if go_on == "lesson":
        app.button("learn-following").click().run()
    elif go_on == "page":
        app.go_to("data")
    else:
        app.selectbox("learn-topic").select("Stability").run()
    assert app.errors == []


def test_a_scaled_table_keeps_its_names_or_counts_from_one(explorer):
    frame = pd.DataFrame({"who": ["Ada", "Bo", "Cy"], "age": [30.5, 41.5, 52.5]})
    for source, objects in ((frame, ["Ada", "Bo", "Cy"]), (frame[["age"]], ["1", "2", "3"])):
        app = turn_to(explorer("learn", source), "Scaling").button("learn-take").click().run()
        sheet = lesson_of(app).sheet
        assert sheet.objects == write_cxt(sheet.whole).splitlines()[5:8] == objects


def test_an_own_scale_waits_while_its_column_has_other_bins(explorer):
    app = turn_to(explorer("learn", "penguins"), "Scaling")
    values = sent(app.selectbox("learn-scale").select("own").run(), "cross_table")["table"]
    scales = lesson_of(app).scales.now
    column = scales.column
    rows = [value.replace("x", column) for value in values["objects"]]
    own = OwnScale(["mine"], dict.fromkeys(rows, (True,)))
    scales.of_columns[column] = scales.of_columns[column].with_own(own)
    for bins, columns in ((2, ["kind 1", "kind 2"]), (4, ["mine"])):
        app.number_input("learn-bins").set_value(bins).run()
        assert sent(app, "cross_table")["table"]["columns"] == columns


def test_the_reduced_table_can_be_used_and_that_can_be_undone_and_redone(explorer):
    app = turn_to(explorer("learn"), "Reducing")
    app.button_group("learn-stage").set_value("reduced").run()
    for button, objects in (("take", 6), ("undo", 12), ("redo", 6)):
        app.button(f"learn-{button}").click().run()
        assert len(lesson_of(app).sheet.objects) == objects
        assert sent(app, "diagram")["caption"] == "All 15 concepts"


def test_an_exploration_that_ends_with_an_unknown_cell_is_used_with_its_implications(explorer):
    ended = Exploration.start(["a", "b"]).refute("x", [], ["b"]).refute("y", ["a"])
    ended = ended.refute("z", ["b"])
    assert ended.finished and ended.unknown.any()
    app = explorer("learn")
    lesson_of(app).resume(ended)
    assert "each ? is a blank" in turn_to(app, "Exploration").words
    app.button("learn-take").click().run()
    assert len(canonical_basis(lesson_of(app).sheet.context)) == len(ended.implications) == 0


def test_exercises_leave_the_class_out_and_repeat_only_when_all_were_asked(explorer):
    app, asked = turn_to(explorer("learn"), "Exercises"), []
    assert "flies is the table's class" in app.words
    assert "flies" not in sent(app, "cross_table")["table"]["columns"]
    while "seen all" not in app.words:
        asked.append(app.markdown[0].value)
        app.button("learn-another").click().run()
    assert len(asked) == len(set(asked)) == 9  # Of the ten pairs, no animal swims and perches.
