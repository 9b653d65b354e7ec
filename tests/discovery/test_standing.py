import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.standing import against_chance, proof


def credit(**options):
    return hs.discover(hs.sample_path("german-credit"), target="class", **options)


def test_an_earned_rule_stands_out_and_a_rule_made_by_hand_is_not_tested():
    found = credit(top=1)
    assert against_chance(found, found.subgroups[0])[::2] == ("Stands out from chance", True)
    assert against_chance(found, None).holds is None
    assert proof(found, None) == ""


def test_the_best_of_noise_could_be_chance_and_is_never_called_proven():
    noise = pd.DataFrame(np.random.default_rng(0).choice([*"ab"], (200, 5)), columns=[*"pqrsy"])
    found = hs.discover(noise, target="y")
    assert against_chance(found, found.subgroups[0])[::2] == ("Could be chance", False)
    assert proof(found, found.subgroups[0]) == ""


@pytest.mark.parametrize("options", [{}, {"textbook": True, "evidence": 0.05, "memory_limit": 50}])
def test_all_rules_are_called_proven_only_if_no_deeper_search_is_offered(options):
    found = credit(**options)
    proven = [proof(found, each).startswith("Proven best") for each in found.subgroups]
    assert proven[0] == found.subgroups[0].certified
    assert all(proven) == (found.deeper_limit is None)
