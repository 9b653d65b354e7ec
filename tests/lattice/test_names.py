import pickle

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.lattice import concept_of, join, lower_neighbours, meet, stability_bounds
from lattice.twins import random_context

PLANETS = hs.read_context(hs.sample_path("planets"))


def test_names_give_names():
    assert PLANETS.extent(["near", "moon"]) == ["Earth", "Mars"]
    assert PLANETS.extent("large") == ["Jupiter", "Saturn"]
    assert PLANETS.intent({"Earth", "Pluto"}) == ["small", "moon"]


def test_an_empty_intent_still_gives_names():
    nothing = PLANETS.intent(["Mercury", "Jupiter"])
    assert PLANETS.extent(nothing) == PLANETS.objects_with([]) == PLANETS.objects.tolist()


@pytest.mark.parametrize("n_objects", [1, 9, 64, 130])
def test_a_mask_in_any_form_gives_its_intent(n_objects):
    context = random_context(0, n_objects, 70, 0.8)
    frame = context.to_frame()
    mask = frame[["3", "68"]].all(axis=1)
    expected = tuple(np.flatnonzero(frame[mask].all()))
    for form in (mask, mask[::-1], mask.astype("boolean"), mask.to_numpy(), mask.tolist()):
        assert context.intent(form) == expected
    assert context.attributes_of(frame.index[mask]) == context.names(expected)


def test_what_is_not_there_is_named():
    with pytest.raises(hs.InputError, match=r"no attribute 'mon'\. Did you mean 'moon'"):
        PLANETS.extent(["mon"])
    with pytest.raises(hs.InputError, match=r"no object 'earth'\. Did you mean 'Earth'"):
        PLANETS.intent(["earth"])
    with pytest.raises(hs.InputError, match="2 values for 9 objects"):
        PLANETS.intent([True, False])
    with pytest.raises(hs.InputError, match="2 attributes are named 'a'"):
        hs.Context.from_frame(pd.DataFrame([[True, False]], columns=["a", "a"])).extent("a")


def test_a_concept_prints_names_and_still_holds_numbers():
    concept = pickle.loads(pickle.dumps(concept_of(PLANETS, "large")))
    assert repr(concept) == (
        "Concept(extent={Jupiter, Saturn}, intent={large, far, moon}, size=2, delta=2)"
    )
    assert (concept.intent, concept.objects) == ((2, 4, 5), ["Jupiter", "Saturn"])
    assert ("far" in concept.intent, 4 in concept.intent, "near" in concept.intent) == (1, 1, 0)


def test_the_lattice_is_asked_by_name():
    lattice = hs.build_lattice(PLANETS)
    assert lattice[lattice.find(["far", "moon"])].size == 5
    assert meet(PLANETS, "small", "far").objects == ["Pluto"]
    assert join(PLANETS, "large", "medium").attributes == ["far", "moon"]
    assert len(lower_neighbours(PLANETS, "far")) == 3
    assert stability_bounds(PLANETS, "large") == (0.75, 0.75)
    assert lattice.to_frame(objects=True).extent.tolist() == [each.objects for each in lattice]
