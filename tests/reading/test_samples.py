import pytest

import hassescope as hs
from hassescope.questions import OFFERS, offer_of
from hassescope.reading.samples import OPENING_SAMPLE, SAMPLES

SHAPES = {
    "chess": (3196, 37),
    "german-credit": (1000, 21),
    "penguins": (344, 8),
    "glass": (214, 10),
    "breast-cancer": (699, 10),
    "segment": (2310, 20),
    "wine": (1599, 12),
    "zoo": (101, 18),
    "titanic": (1309, 8),
    "wages": (2816, 6),
    "pensions": (9275, 7),
    "wine-model": (1599, 13),
    "smokers": (1629, 9),
    "diamonds": (2158, 5),
    "titanic-counts": (32, 5),
    "crashes": (4690, 9),
    "insurance": (64, 5),
    "hotel": (3851, 8),
    "bookings": (3085, 8),
    "jobs": (4584, 4),
    "fliers": (12, 7),
    "planets": (9, 7),
    "numbers": (10, 5),
    "living-beings": (8, 9),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_whole_and_credited(name):
    sample = SAMPLES[name]
    assert hs.load_sample(name).shape == SHAPES[name]
    assert sample.file in sample.path.with_name("README.md").read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in SAMPLES if not SAMPLES[name].is_context])
def test_the_starting_settings_find_something(name):
    found = hs.discover(SAMPLES[name].path, SAMPLES[name].settings)
    assert found.subgroups[0].earned is not False


@pytest.mark.parametrize(("sample", "least"), [(SAMPLES["chess"], 50), (OPENING_SAMPLE, 10)])
def test_theta_rises_on_the_paper_s_sample_and_the_opening_one(sample, least):
    assert hs.discover(sample.path, sample.settings).theta > least


@pytest.mark.parametrize("offer", OFFERS, ids=lambda offer: offer.name)
def test_each_question_has_a_sample_that_asks_it(offer):
    assert offer_of(SAMPLES[offer.sample].settings) is offer


@pytest.mark.parametrize(
    ("name", "count"), [("planets", 12), ("numbers", 14), ("living-beings", 19)]
)
def test_the_teaching_contexts_have_their_known_lattices(name, count):
    assert len(hs.build_lattice(hs.read_context(hs.sample_path(name)))) == count


def test_an_unknown_sample_is_refused():
    with pytest.raises(hs.InputError, match="Did you mean 'glass'"):
        hs.load_sample("glas")
