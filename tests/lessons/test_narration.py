from itertools import pairwise

import numpy as np
import pytest

from hassescope import sd_sofia
from hassescope.lessons import narration
from hassescope.lessons.narration import ALGORITHM, narrate
from hassescope.lessons.sheet import Sheet
from lessons.animals import ANIMALS


def random_sheet(seed):
    crosses = np.random.default_rng(seed).random((16, 7)) < 0.6
    return Sheet.of([str(number) for number in range(16)], list("abcdefy"), crosses, True)


@pytest.mark.parametrize("limit", [1, 3, 100])
@pytest.mark.parametrize("seed", range(4))
def test_the_last_scene_is_the_result_of_the_textbook_search(seed, limit):
    sheet = random_sheet(seed)
    end = narrate(sheet, limit)[-1]
    found = sd_sofia(sheet.context, sheet.labels, memory_limit=limit, textbook=True)
    proven = [point.intent for point in end.front if point.delta >= end.theta]
    assert (end.theta, proven) == (found.theta, [point.intent for point in found.front])
    assert (end.moves, end.queue) == (("end",), ())


@pytest.mark.parametrize("seed", range(4))
def test_theta_rises_only_after_a_scene_in_which_the_queue_is_too_long(seed):
    scenes = narrate(random_sheet(seed), 3)
    for before, scene in pairwise(scenes):
        assert (len(before.queue) > 3) == (scene.moves == ("adjust",))
        assert scene.theta == before.theta or scene.moves == ("adjust",)
    assert scenes[-1].theta > 1


def test_a_concept_without_the_class_has_the_estimate_of_the_quality_lesson():
    scenes = narrate(Sheet.of_sample("fliers"), 20)
    story = " ".join(line.working for scene in scenes for line in scene.story)
    assert "so its estimate is 0." in story and "estimate −" not in story


def test_every_line_of_the_algorithm_is_shown_and_every_preimage_has_a_reason():
    scenes = narrate(random_sheet(0), 3)
    assert {move for scene in scenes for move in scene.moves} == set(ALGORITHM)
    for scene in (scene for scene in scenes if "split" in scene.moves):
        outcomes = [line.result for line in scene.story[1:]]
        assert len(outcomes) == len(scene.subjects)
        assert set(outcomes) <= {"Queued.", "Registered.", "Dropped."}


def test_a_search_that_is_cut_short_claims_nothing(monkeypatch):
    monkeypatch.setattr(narration, "MOST_STEPS", 2)
    assert [line.term for line in narrate(ANIMALS, 10)[-1].story] == ["Enough"]


def test_a_table_with_only_a_class_has_nothing_to_search():
    (scene,) = narrate(Sheet.of(["1", "2"], ["y"], [0, 1], has_class=True), 3)
    assert scene.moves == ("end",)
