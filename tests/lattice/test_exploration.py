import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hassescope as hs
from hassescope import Exploration, RefusedError
from lattice.twins import contexts, not_equal, quickly, random_context

PLANETS = hs.read_context(hs.sample_path("planets"))


def names_of(context):
    return context.names(range(context.n_attributes))


def oracle(hidden, forgetful=None):
    """With a generator of random numbers, it leaves unknown some cells that it can do without."""
    rows = [set(np.array(names_of(hidden))[row]) for row in hidden.cells]

    def expert(premise, conclusion):
        for number, row in enumerate(rows):
            if row >= set(premise) and (lacking := sorted(set(conclusion) - row)):
                spare = sorted(set(names_of(hidden)) - {*premise, lacking[0]})
                unknown = {name for name in spare if forgetful and forgetful.random() < 0.5}
                return f"example {number}", row - unknown, unknown
        return None

    return expert


def sides(implications):
    return sorted(each[:2] for each in implications)


def intents(context):
    return sorted(each.intent for each in hs.all_concepts(context))


@quickly
@given(
    contexts(most_attributes=9),
    st.none() | st.integers(0, 99).map(np.random.default_rng),
    st.integers(0, 2),
)
def test_an_oracle_leads_to_its_basis_and_its_lattice(hidden, forgetful, known):
    start = hidden.select(np.arange(hidden.n_objects)[:known]) if known else names_of(hidden)
    done = hs.explore_attributes(start, oracle(hidden, forgetful))
    assert sides(done.implications) == sides(hs.canonical_basis(hidden))
    assert intents(done.context) == intents(hidden)


def test_an_oracle_over_more_attributes_than_a_word_holds():
    hidden = random_context(0, 4, 70)
    done = hs.explore_attributes(names_of(hidden), oracle(hidden))
    assert sides(done.implications) == sides(hs.canonical_basis(hidden))


@quickly
@given(contexts(most_attributes=9))
def test_what_the_background_gives_is_not_asked(hidden):
    background = [(each.premise, each.conclusion[:1]) for each in hs.canonical_basis(hidden)[::2]]
    done = hs.explore_attributes(names_of(hidden), oracle(hidden), background)
    assert intents(done.context) == intents(hidden)
    everything = [*done.background, *done.implications]
    assert all(hs.follows(everything, *each[:2]) for each in hs.canonical_basis(hidden))
    for asked in done.implications:
        assert not hs.follows([each for each in everything if each != asked], *asked[:2])


def numbers():
    start = Exploration.start(["even", "odd", "prime"], [(["even", "odd"], "prime")])
    return start.refute("2", ["even", "prime"]).refute("9", ["odd"])


def test_a_counterexample_that_breaks_an_implication_is_refused_with_it():
    state = Exploration.start(["a", "b", "c"]).refute("x", []).accept()
    assert str(state.implications[0]) == "a → b, c"
    with pytest.raises(RefusedError, match="'y' breaks the implication a → b, c") as refusal:
        state.refute("y", ["a", "b"])
    assert (refusal.value.implication, refusal.value.exploration) == (state.implications[0], state)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (("3", ["odd", "prime"]), "must have even"),
        (("4", ["even"], ["prime"]), "must lack prime"),
        (("2", ["even"]), "'2' already"),
        ((" ", ["even"]), "needs a name"),
        (("4", ["evn"]), "Did you mean 'even'"),
    ],
)
def test_what_is_no_counterexample_is_refused(answer, reason):
    assert str(numbers().question) == "even → prime"
    with pytest.raises(RefusedError, match=reason):
        numbers().refute(*answer)


def test_unknown_cells_are_filled_in_when_they_follow():
    start = Exploration.start(["a", "b", "c", "d", "e"], [("a", "b"), ("c", "d")])
    state = start.refute("x", ["a"], unknown=["b", "c", "e"])
    assert state.context.attributes_of("x") == ["a", "b"]
    assert state.unknown.tolist() == [[False, False, False, False, True]]


def test_an_object_with_unknown_cells_can_be_described_again():
    state = Exploration.start(["a", "b", "c"]).refute("x", ["b"], unknown=["c"])
    with pytest.raises(RefusedError, match="opposite of 'x' before, for a"):
        state.refute("x", ["a"], unknown=["b"])
    later = state.refute("x", [], unknown=["a", "b"])
    assert (later.context.cells.tolist(), later.unknown.any()) == ([[False, True, False]], False)
    assert later.undo().unknown.tolist() == [[False, False, True]]


def test_an_expert_may_give_two_objects_one_name():
    answers = iter([("frog", ["a"]), ("frog", [])])
    done = hs.explore_attributes(["a", "b"], lambda *_: next(answers, None))
    assert done.context.objects.tolist() == ["frog", "frog (2)"]


def test_an_implication_that_an_incomplete_object_cannot_respect_is_refused():
    start = Exploration.start(["a", "b", "c"], [(["a", "b"], "c")])
    state = start.refute("x", [], unknown=["a", "b"])
    assert str(state.question) == "∅ → a, b"
    with pytest.raises(RefusedError, match="'x' would break the implication a, b → c"):
        state.accept()


def test_a_start_that_cannot_be_explored_is_refused():
    with pytest.raises(RefusedError, match="'Earth' breaks the background implication moon → far"):
        Exploration.start(PLANETS, [("moon", "far")])
    with pytest.raises(hs.InputError, match="2 attributes are named 'a'"):
        Exploration.start(["a", "a"])
    with pytest.raises(hs.LimitError, match="concepts"):
        Exploration.start(not_equal(30))


def test_every_state_can_be_returned_to_saved_and_resumed():
    expert = oracle(PLANETS, np.random.default_rng(0))
    states = [Exploration.start(PLANETS.select(np.array([0])), [("far", "moon")])]
    while question := states[-1].question:
        answer = expert(question.premise.names, question.conclusion.names)
        states.append(states[-1].refute(*answer) if answer else states[-1].accept())
    undone = states[-1]
    for state in reversed(states):
        for same in (undone, hs.open_exploration(hs.save_exploration(state))):
            assert (same.question, same.implications) == (state.question, state.implications)
            assert same.context.to_frame().equals(state.context.to_frame())
            assert (same.unknown == state.unknown).all()
        undone = undone.undo() if undone.answers else None
    resumed = hs.explore_attributes(hs.open_exploration(hs.save_exploration(states[1])), expert)
    assert sides(resumed.implications) == sides(states[-1].implications)


FIRST_VERSION = {
    "format": "hassescope-exploration",
    "version": 1,
    "attributes": ["a", "b"],
    "objects": [{"name": "x", "attributes": ["b"]}],
    "background": [],
    "answers": [
        {"premise": [], "conclusion": ["b"], "counterexample": {"name": "y", "attributes": []}},
        {"premise": ["a"], "conclusion": ["b"], "counterexample": None},
    ],
}


def test_the_first_version_of_the_file_opens(tmp_path):
    done = hs.open_exploration(json.dumps(FIRST_VERSION).encode())
    assert (done.finished, [str(each) for each in done.implications]) == (True, ["a → b"])
    hs.save_exploration(done, tmp_path / "done.json")
    assert json.loads((tmp_path / "done.json").read_bytes()) == FIRST_VERSION


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2, "answers": 0}, "newer Hassescope"),
        ({"format": "other"}, "not a saved exploration"),
        ({"answers": FIRST_VERSION["answers"][1:]}, "Answer 1 of the file is to a → b"),
    ],
)
def test_another_file_is_refused(change, reason):
    with pytest.raises(hs.InputError, match=reason):
        hs.open_exploration(json.dumps(FIRST_VERSION | change).encode())
