import pytest

import hassescope as hs
from hassescope.reading.samples import SAMPLES

SHAPES = {
    "chess": (3196, 37),
    "german-credit": (1000, 21),
    "penguins": (344, 8),
    "glass": (214, 10),
    "breast-cancer": (699, 10),
    "segment": (2310, 20),
    "wine": (1599, 12),
    "zoo": (101, 18),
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
    assert hs.discover(SAMPLES[name].path, SAMPLES[name].settings).front


def test_theta_rises_on_the_first_sample():
    first = next(iter(SAMPLES.values()))
    assert hs.discover(first.path, first.settings).theta > 50


@pytest.mark.parametrize(
    ("name", "count"), [("planets", 12), ("numbers", 14), ("living-beings", 19)]
)
def test_the_teaching_contexts_have_their_known_lattices(name, count):
    assert len(hs.build_lattice(hs.read_context(hs.sample_path(name)))) == count


def test_an_unknown_sample_is_refused():
    with pytest.raises(hs.InputError, match="Did you mean 'glass'"):
        hs.load_sample("glas")
