import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.problem import prepare
from hassescope.discovery.sweep import sweep
from hassescope.reading import load_table
from hassescope.search import Scorer, search, shortest_rule, textbook_steps

CHESS_FRONT = [
    *[(3, 0.1572411), (9, 0.15710551), (10, 0.15576006), (18, 0.154578), (29, 0.15219999)],
    *[(38, 0.14786465), (39, 0.14280963), (43, 0.13780014), (83, 0.13310276), (106, 0.1210076)],
    *[(145, 0.10775614), (147, 0.09072746), (165, 0.07970294), (174, 0.06957901)],
    *[(200, 0.05537096), (206, 0.05010918), (234, 0.0344379)],
]
WON = hs.Settings(target="class", positive="won", top=1, evidence=1, group_categories=False)


@pytest.fixture(scope="module")
def chess():
    return prepare(load_table(hs.sample_path("chess")), WON)


def run(problem, watch=None, **options):
    return search(problem.context, problem.target.values, WON.replace(**options), watch=watch)


def context_of(**columns):
    cells = {name: [mark == "X" for mark in marks] for name, marks in columns.items()}
    return hs.Context.from_frame(pd.DataFrame(cells))


@pytest.mark.parametrize(("textbook", "memory_limit"), [(False, 1_000), (True, 10_000)])
def test_chess_front_holds_both_results_of_the_paper(chess, textbook, memory_limit):
    found = run(chess, textbook=textbook, memory_limit=memory_limit)
    assert found.theta == 1
    assert [(each.delta, round(each.quality, 8)) for each in found.front] == CHESS_FRONT
    assert {each.delta: each.size for each in found.front}.items() >= {(3, 1326), (106, 1002)}


def test_subgroup_seen_below_theta_is_kept_but_not_certified(chess):
    found = run(chess, textbook=True, memory_limit=100)
    assert found.front == ()
    assert found.subgroups[0].quality > 0.13
    assert not found.subgroups[0].certified


@pytest.mark.parametrize("memory_limit", [10, 100, 1_000])
def test_look_ahead_certifies_no_less_than_the_papers_steps(chess, memory_limit):
    fast, paper = (run(chess, textbook=each, memory_limit=memory_limit) for each in (False, True))
    assert fast.theta <= paper.theta


@pytest.mark.parametrize("textbook", [False, True])
def test_result_does_not_depend_on_how_the_run_is_sliced(chess, textbook):
    options = {"textbook": textbook, "memory_limit": 100, "top": 3}
    whole, stepped = run(chess, **options), run(chess, lambda trace, round: "step", **options)
    assert (whole.theta, whole.subgroups) == (stepped.theta, stepped.subgroups)
    assert whole.trace[-1] == stepped.trace[-1]
    assert len(stepped.trace) <= 400


def test_trace_shows_theta_rising_and_the_queue_within_its_limit(chess):
    trace = run(chess, lambda trace, round: "run", textbook=True, memory_limit=1_000).trace
    thetas = [moment.theta for moment in trace]
    assert thetas == sorted(thetas)
    assert len(set(thetas)) > 10
    assert 900 < max(moment.queue for moment in trace) <= 1_000
    assert trace[-1].queue == 0


def test_stopped_run_keeps_what_it_saw_and_certifies_nothing(chess):
    found = run(chess, lambda trace, round: "stop" if trace[-1].step > 30 else "run")
    assert found.stopped
    assert found.front == ()
    assert [each.certified for each in found.subgroups] == [False]


def test_of_equal_quality_the_more_stable_wins():
    context = context_of(a="XXX.....", almost_a="XX....XX", b="...XXX..")
    labels = np.arange(8) < 6
    first, second = hs.sd_sofia(context, labels, top=2, diverse=False).subgroups
    assert first.quality == second.quality
    assert [(each.rule, each.delta) for each in (first, second)] == [("b", 3), ("a", 1)]

    steps = textbook_steps(context, labels, WON)
    assert [context.names(each.intent) for each in steps[-1].front] == [["b"]]


def test_a_column_its_copy_and_a_finer_version_are_one_finding():
    region = np.repeat(["north", "south"], 100)
    town = np.repeat(["n1", "n2", "s1", "s2"], 50)
    sick = np.where(region == "north", np.arange(200) % 5 > 0, np.arange(200) % 5 == 0)
    frame = pd.DataFrame({"region": region, "copy": region, "town": town, "sick": sick})
    assert [each.rule for each in hs.discover(frame, target="sick").subgroups] == ["region = north"]


def test_minimum_size_as_a_share_equals_the_count():
    frame = hs.load_sample("chess").head(2_000)
    by_share, by_count = (
        hs.discover(frame, WON, quality="lift", min_size=size, max_conditions=2).subgroups
        for size in (0.05, 100)
    )
    assert by_share == by_count
    assert by_share[0].size >= 100


def test_is_not_leaves_out_missing_cells():
    colour = ["red", "green", "blue", None] * 10
    frame = pd.DataFrame({"colour": colour, "y": [each in ("red", "green") for each in colour]})
    best = hs.discover(frame, target="y", negations=True).subgroups[0]
    assert (best.rule, best.size) == ("colour ≠ blue (not missing)", 20)


def test_rule_is_shorter_than_the_greedy_cover():
    # The attribute that removes most rows is in no shortest rule.
    context = context_of(
        greedy="X..X..X..X..X",
        first="X......XXXXXX",
        second="XXXXXXX......",
        third="XXX.XXXXXXXX.",
        fourth="XXXXXX.XX.XXX",
    )
    assert context.names(shortest_rule(context, range(5))) == ["first", "second"]


def test_scorer_agrees_with_the_search(chess):
    best = run(chess).subgroups[0]
    scored = Scorer(chess.context, chess.target.values, WON).subgroup(best.generator)
    assert (scored.quality, scored.delta, scored.positives) == (best.quality, 3, best.positives)


def test_steps_replay_the_engines_own_run():
    rng = np.random.default_rng(1)
    context = hs.Context.from_frame(pd.DataFrame(rng.random((30, 6)) < 0.6))
    labels, settings = rng.random(30) < 0.5, WON.replace(memory_limit=3, textbook=True)
    steps, found = textbook_steps(context, labels, settings), search(context, labels, settings)

    assert (len(steps), steps[-1].theta) == (found.trace[-1].step, found.theta)
    assert any(step.evicted for step in steps)
    for step in steps:
        for concept, _, fate, _ in step.preimages:
            extent = context.extent(concept.intent)
            outside = list(set(step.attributes) - set(concept.intent))
            assert concept.delta == min([concept.size, *context.losses(extent)[outside]])
            assert (fate == "queued") == (concept in step.queue + step.evicted)


def test_sweep_gives_each_limit_its_own_run(chess):
    small, large = sweep(chess, WON.replace(textbook=True), [100, 1_000])
    assert (small.theta, large.theta) == (241, 92)
    assert (small.certified, round(large.certified, 3)) == (0, 0.121)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([True, False], {}, "2 labels for 4 rows"),
        (["a", "b", "a", "b"], {}, "Booleans or numbers"),
        ([1.5, np.nan, 2, 3], {}, "missing"),
        ([True] * 4, {}, "only one value"),
        ([1.5, 2, 3, 4], {"quality": "lift"}, "needs a class"),
        ([1, 0, 1, 0], {"quality": "mean-shift"}, "needs a numeric target"),
        ([1, 0, 1, 0], {"min_size": 5}, "more than the 4 rows"),
        ([1, 0, 1, 0], {"memory_limit": 0}, "at least 1"),
    ],
)
def test_bad_input_names_its_cause(labels, options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.sd_sofia(context_of(a="XX.."), labels, **options)


def test_context_without_attributes_has_no_subgroup():
    found = hs.sd_sofia(hs.Context.from_frame(pd.DataFrame(index=range(2))), [True, False])
    assert (found.theta, found.subgroups) == (1, ())


def test_a_target_of_few_numbers_says_that_it_was_averaged():
    frame = pd.DataFrame({"x": list("aabbcc"), "outcome": [1, 1, 2, 2, 3, 3]})
    assert any("by its mean" in each for each in hs.discover(frame, target="outcome").notices)


def test_sd_sofia_takes_the_length_of_the_list_from_settings_too(chess):
    labels = chess.target.values
    assert len(hs.sd_sofia(chess.context, labels, hs.Settings(top=3)).subgroups) == 3
    [only] = hs.sd_sofia(chess.context, labels, hs.Settings(memory_limit=50)).subgroups
    assert only.earned is None


@pytest.mark.parametrize("evidence", [1, 0.05])
@pytest.mark.parametrize("size", [1e308, 1e-320])
def test_extreme_numbers_are_searched_like_any_others(size, evidence):
    frame = pd.DataFrame({"x": list("ab") * 100, "y": np.tile([1, 0, 0.5, 0], 50) * size})
    [found] = hs.discover(frame, target="y", evidence=evidence, top=1).subgroups
    assert (found.rule, found.estimate) == ("x = a", pytest.approx(0.75 * size, rel=1e-2, abs=0))
    assert found.quality == pytest.approx(0.1875 * size, rel=1e-2, abs=0)


def test_one_huge_value_is_found_and_not_taken_for_evidence():
    frame = pd.DataFrame({"x": list("ab") * 50, "y": [1e308, *range(99)]})
    [found] = hs.discover(frame, target="y", target_range="all").subgroups
    assert (found.rule, found.earned) == ("x = a", False)
