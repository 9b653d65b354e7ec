import re

import pytest

import hassescope as hs
from hassescope.lessons.exercises import make_exercise
from hassescope.lessons.sheet import Sheet

ROWS = {
    "ant": {"small", "legs", "social"},
    "bee": {"small", "legs", "social", "wings"},
    "cod": {"swims", "social"},
    "duck": {"legs", "wings", "swims"},
    "eel": {"swims"},
}
ATTRIBUTES = sorted(set().union(*ROWS.values()))
CONTEXT = Sheet.of(
    list(ROWS), ATTRIBUTES, [[name in row for name in ATTRIBUTES] for row in ROWS.values()]
).context


def extent(attributes):
    return {name for name, row in ROWS.items() if attributes <= row}


def intent(objects):
    return set(ATTRIBUTES).intersection(*(ROWS[name] for name in objects))


def solved(kind, question):
    """The answer, from the question's words alone."""
    sets = [set(each.split(", ")) - {""} for each in re.findall("{(.*?)}", question)]
    if kind == "extent":
        return extent(*sets)
    if kind == "meet":
        return intent(extent(sets[0] | sets[1]))
    if kind == "concept":
        return extent(sets[1]) == sets[0] and intent(sets[0]) == sets[1]
    premise, conclusion = question.partition("? ")[2].split(" → ")
    return conclusion in intent(extent(set(premise.split(", "))))


@pytest.mark.parametrize("kind", ["extent", "concept", "meet", "implication"])
def test_just_the_answer_by_the_definition_is_right(kind):
    answers = []
    for seed in range(40):
        exercise = make_exercise(CONTEXT, kind, seed)
        answers.append(answer := solved(kind, exercise.question))
        assert exercise.check(answer).correct
        wrong = answer ^ {exercise.options[0]} if exercise.options else not answer
        assert not exercise.check(wrong).correct
    assert 10 <= answers.count(True) <= 30 or len(set(map(frozenset, answers))) > 2


def test_a_wrong_answer_is_told_what_is_missing_and_what_is_too_many():
    exercise = make_exercise(CONTEXT, "extent")
    missing = ", ".join(sorted(exercise.solution))
    assert exercise.check("eel").reason.startswith(f"Missing: {missing}. Too many: eel.")


@pytest.mark.parametrize("answer, message", [(True, "a list of names"), (["bea"], "mean 'bee'")])
def test_an_answer_of_the_wrong_form_is_refused(answer, message):
    with pytest.raises(hs.InputError, match=message):
        make_exercise(CONTEXT, "extent").check(answer)
