"""How a question reads its columns, what it refuses, and what it offers."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.questions import OFFERS, ask
from hassescope.reading import load_table
from hassescope.reading.samples import SAMPLES

RANDOM = np.random.default_rng(0)
ROWS = 200
MARK, CLASS = RANDOM.random(ROWS) < 0.6, RANDOM.random(ROWS) < 0.3
BASE = pd.DataFrame({"x": RANDOM.normal(size=ROWS), "y": RANDOM.exponential(size=ROWS)})


def asked(options, **columns):
    settings = hs.Settings().replace(target="y", **options)
    return ask(load_table(BASE.assign(**columns), settings), settings)


YES_AND_NO = [(1, 0), (1.0, 0.0), (True, False), ("Y", "N"), ("T", "F"), ("ja", "nein")]


@pytest.mark.parametrize(
    "spelling",
    [
        *YES_AND_NO,
        ("treatment", "control"),
        ("aspirin", "Placebo"),
        ("B", "A"),
        (50, 0),
        (1, -1),
        ("mail", "no mail"),
    ],
)
def test_the_treated_arm_is_known_by_its_name(spelling):
    assert (asked({"treatment": "t"}, t=np.where(MARK, *spelling))[1].arms == MARK).all()


@pytest.mark.parametrize(
    "spelling",
    [
        *YES_AND_NO,
        (2, 1),
        ("not censored", "censored"),
        ("failed", "suspended"),
        ("dead", "alive"),
        ("quit", "Censored"),
        ("1:DECEASED", "0:LIVING"),
        ("event", "no event"),
    ],
)
def test_the_event_is_known_by_its_name(spelling):
    assert (asked({"event": "e"}, e=np.where(MARK, *spelling))[1].events == MARK).all()


@pytest.mark.parametrize("name", ["censored", "isCensored", "CNSR", "alive", "no_event"])
def test_a_column_named_censored_marks_the_others(name):
    assert (asked({"event": name}, **{name: ~MARK * 1})[1].events == MARK).all()


@pytest.mark.parametrize("name", ["is_control", "ControlGroup", "holdout", "not_treated"])
def test_a_column_named_control_marks_the_others(name):
    assert (asked({"treatment": name}, **{name: ~MARK * 1})[1].arms == MARK).all()


@pytest.mark.parametrize("mark", [1, "yes"])
def test_beside_one_mark_the_blanks_say_no(mark):
    cells = np.where(MARK, mark, None)
    assert (asked({"event": "e"}, e=cells)[1].events == MARK).all()
    assert (asked({"treatment": "t"}, t=cells)[1].arms == MARK).all()


def test_beside_two_values_a_blank_is_unknown():
    table, _ = asked({"event": "e"}, e=np.where(CLASS, None, MARK * 1))
    assert len(table) == (~CLASS).sum()


@pytest.mark.parametrize("field", ["treatment", "event"])
def test_gaps_that_go_with_the_arm_or_the_event_get_a_warning(field):
    def warns(gaps):
        table, _ = asked({field: "m"}, m=MARK, y=BASE.y.mask(gaps))
        return any("may be biased" in each for each in table.notices)

    assert (warns(CLASS & MARK), warns(CLASS)) == (True, False)


def test_one_of_three_values_may_be_named_as_the_event():
    question = asked({"event": "e", "positive": 2}, e=np.where(MARK, 2, CLASS))[1]
    assert (question.events == MARK).all()


@pytest.mark.parametrize("spelling", [(1, 0), (1.0, 0.0), (True, False), ("Yes", "No")])
def test_predicted_classes_may_be_spelled_otherwise(spelling):
    question = asked(
        {"prediction": "p"}, y=np.where(CLASS, "yes", "no"), p=np.where(MARK, *spelling)
    )[1]
    assert question.overall == (MARK != CLASS).mean()


def test_probabilities_are_of_the_class_that_they_go_with():
    chances = np.where(CLASS, 0.2, 0.9)
    assert (
        asked({"prediction": "p"}, y=np.where(CLASS, "bad", "good"), p=chances)[1].target.positive
        == "good"
    )
    three = np.where(CLASS, "cat", np.where(MARK, "dog", "owl"))
    assert asked({"prediction": "p_owl"}, y=three, p_owl=BASE.y / 99)[1].target.positive == "owl"


@pytest.mark.parametrize("written", [float, "{:.0%}".format], ids=["shares", "percent"])
def test_the_class_in_question_is_not_whose_probability_it_is(written):
    of_good = np.where(CLASS, np.where(MARK, 0.2, 0.5), 0.9)
    columns = {"y": np.where(CLASS, "bad", "good"), "p": [*map(written, of_good)]}
    options = {"prediction": "p", "positive": "bad", "error": "false-negative"}
    table, question = asked(options, **columns)
    assert question.overall == pytest.approx(1 - MARK[CLASS].mean())
    assert question.settings.probability_of == "good"
    turned = asked(options | {"probability_of": "bad"}, **columns)[1]
    assert turned.overall == pytest.approx(MARK[CLASS].mean())
    shown = {
        each.field: each.options(table, hs.Settings(target="y", prediction="p"))[0]
        for each in question.offer.choices[:4]
    }
    assert shown["positive"] == shown["probability_of"] == "good"


def test_numbers_may_be_codes_of_classes():
    codes = np.arange(ROWS) % 4
    question = asked({"prediction": "p", "error": "wrong-class"}, y=codes, p=codes * MARK)[1]
    assert question.overall == (codes != codes * MARK).mean()


@pytest.mark.parametrize(
    ("options", "columns", "cause"),
    [
        ({"treatment": "t"}, {"t": "drug"}, "one arm only"),
        ({"treatment": "t"}, {"t": np.arange(ROWS) % 3}, "marks the treated: '0', '1' or '2'"),
        ({"treatment": "t"}, {"t": np.arange(ROWS) % 30}, "has 30 values"),
        ({"treatment": "t"}, {"t": np.where(MARK, "ad", "psa")}, "marks the treated"),
        ({"treatment": "t"}, {"t": np.where(MARK, 1, 2)}, "marks the treated"),
        ({"treatment": "t"}, {"t": np.where(MARK, "F", "M")}, "marks the treated"),
        ({"treatment": "t"}, {"t": np.where(MARK, "control", None)}, "'control' or blank"),
        ({"treatment": "birth_control"}, {"birth_control": MARK}, "marks the treated"),
        ({"treatment": "t", "treated": "p"}, {"t": np.resize([*"pqr"], ROWS)}, "With which arm"),
        ({"treatment": "t", "treated": 1, "control": 1}, {"t": MARK}, "cannot be both"),
        ({"treatment": "t"}, {"t": BASE.x > 0}, "barely overlap"),
        ({"treatment": "t", "slope_on": "x"}, {"t": MARK}, "one question at a time"),
        ({"event": "e"}, {"e": np.where(MARK, "F", "S")}, "is the event: 'F' or 'S'"),
        ({"event": "died"}, {"died": np.where(MARK, 1, 2)}, "is the event"),
        ({"event": "cens"}, {"cens": MARK * 1}, "is the event"),
        ({"event": "alive"}, {"alive": np.where(MARK, 1, None)}, "'1' or blank"),
        ({"event": "e"}, {"e": MARK, "y": BASE.y.where(MARK)}, "every time too short"),
        ({"event": "e"}, {"e": MARK, "y": BASE.y.mask(MARK)}, "every time too long"),
        ({"treatment": "t"}, {"t": np.arange(ROWS) < 4}, "only 4 rows"),
        (
            {"treatment": "t", "treated": "drag"},
            {"t": np.where(MARK, "drug", "none")},
            "mean 'drug'",
        ),
        ({"treatment": "y"}, {}, "two parts"),
        ({"treatment": "nothing"}, {}, "no column 'nothing'"),
        ({"treatment": "t", "quality": "median-shift"}, {"t": MARK}, "one question at a time"),
        ({"treatment": "t", "quality": "lift"}, {"t": MARK}, "does not apply"),
        ({"treated": "yes"}, {}, "needs a treatment"),
        ({"event": "e"}, {"e": MARK, "y": BASE.x}, "negative"),
        (
            {"event": "e"},
            {"e": MARK, "y": np.where(CLASS, "long", "short")},
            "must hold finite numbers",
        ),
        ({"event": "e"}, {"e": np.arange(ROWS) % 3}, "is the event: '0', '1' or '2'"),
        ({"event": "e"}, {"e": np.where(MARK, "red", "blue")}, "Which value"),
        ({"event": "e"}, {"e": 0}, "no row had the event"),
        (
            {"prediction": "p"},
            {"y": CLASS, "p": np.where(MARK, "true", "maybe")},
            "'maybe', which is not a class",
        ),
        ({"prediction": "p"}, {"y": CLASS, "p": BASE.x}, "nor a probability"),
        ({"prediction": "p"}, {"p": np.where(MARK, "high", "low")}, "must hold finite numbers"),
        ({"prediction": "p"}, {"p": BASE.y + 0.1}, "same in every row"),
        ({"slope_on": "x"}, {"y": 0.1 * BASE.x + 7}, "same in every row"),
        ({"slope_on": "s"}, {"s": BASE.x * 1e200}, "too large"),
        ({"prediction": "p", "error": "log-loss"}, {"y": CLASS, "p": MARK}, "no error 'log-loss'"),
        ({"slope_on": "s"}, {"s": 1}, "only one value"),
        ({"slope_on": "s"}, {"s": np.where(MARK, "a", "b")}, "must hold finite numbers"),
        ({"quality": "median-shift"}, {"y": CLASS}, "needs a numeric target"),
        ({"weight": "x"}, {}, "negative"),
        ({"weight": "w"}, {"w": 0}, "0 in every row"),
        ({"count": "c"}, {"c": BASE.y}, "fractional"),
        ({"count": "c"}, {"c": 10**9}, "more than the limit"),
        ({"count": "c"}, {"c": 1e300}, "more than the limit"),
    ],
)
def test_bad_input_names_its_cause(options, columns, cause):
    with pytest.raises(hs.InputError, match=cause):
        asked(options, **columns)


def test_columns_that_define_or_restate_a_question_are_no_conditions():
    table, _ = asked(
        {"treatment": "t"}, t=MARK, arm=np.where(MARK, "a", "b"), dose=MARK * BASE.y.round(1).add(1)
    )
    assert table.features("y") == ["x"]
    table, _ = asked({"slope_on": "x"}, other=CLASS, inverse=np.exp(-BASE.x))
    assert table.features("y") == ["other"]


def test_fitting_shows_progress_and_ignores_the_order_of_rows():
    settings, steps = hs.Settings(target="y", treatment="t"), []
    frame = BASE.assign(t=MARK, nearly_empty=np.where(BASE.index == 3, 1.5, np.nan))
    first = ask(load_table(frame, settings), settings, lambda *step: steps.append(step))[1]
    second = ask(load_table(frame[::-1], settings), settings)[1]
    assert first.scored.values == pytest.approx(second.scored.values[::-1])
    assert ("Modelling the outcome", 0.8) in steps


@pytest.mark.parametrize("offer", OFFERS, ids=lambda offer: offer.name)
def test_an_offer_lists_what_its_sample_chooses(offer):
    settings = SAMPLES[offer.sample].settings
    table = load_table(SAMPLES[offer.sample].path, settings)
    for choice in offer.choices:
        offered, chosen = choice.options(table, settings), getattr(settings, choice.field)
        if chosen:
            assert chosen in offered[1:]
        elif offered and not choice.is_optional:
            assert offered[0] is not None


def test_outliers_that_are_too_many_for_slips_get_a_notice():
    assert asked({})[1].notices == ()
    [notice] = asked({}, y=np.where(BASE.index < 4, 5000, BASE.y))[1].notices
    assert "comes from 4 rows" in notice
