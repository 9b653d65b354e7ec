from itertools import product

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from hassescope.base.progress import silent
from hassescope.classification import chaid
from hassescope.classification.chaid import Predictor, classify


def answers(known, labels, new, is_ordered):
    predictor = Predictor(np.array(known), np.array(new), is_ordered)
    return classify([predictor], np.array(labels), 5, silent).tolist()


def groups(counts, is_ordered, floats=False):
    return chaid._merged(np.array(counts, float), is_ordered, floats, 5)[0].tolist()


def test_categories_merge_freely_ordered_levels_with_neighbours_and_gaps_with_any():
    counts = [[20, 1], [1, 20], [2, 19], [19, 2]]
    assert groups(counts, is_ordered=False) == groups(counts, True, floats=True) == [1, 0, 0, 1]
    assert groups(counts, is_ordered=True) == [0, 1, 1, 2]


def test_a_level_too_rare_for_a_leaf_joins_the_likest():
    assert groups([[50, 50], [100, 0], [0, 4]], is_ordered=False) == [1, 0, 1]


def test_an_unseen_level_gets_the_majority_of_the_node():
    assert answers([1] * 10 + [2] * 20, [0] * 10 + [1] * 20, [1, 2, 3], False) == [0, 1, 1]


def test_the_statistic_is_pearsons():
    table = np.random.default_rng(0).integers(1, 30, (3, 4))
    assert chaid._test(table) == pytest.approx(tuple(chi2_contingency(table)[:2]))


@pytest.mark.parametrize(("is_ordered", "floats"), [(False, False), (True, False), (True, True)])
def test_the_multiplier_counts_the_groupings(is_ordered, floats):
    def is_allowed(grouping):
        runs = np.count_nonzero(np.diff(grouping[floats:])) + 1
        return not is_ordered or runs == len(set(grouping[floats:]))

    onto = [each for each in product(range(3), repeat=6) if len(set(each)) == 3]
    assert chaid._ways(6, 3, is_ordered, floats) == sum(map(is_allowed, onto)) / 6


@pytest.mark.parametrize("share", [0.5, 0.05])
def test_noise_is_seldom_split(share):
    random = np.random.default_rng(0)

    def splits():
        levels, labels = random.integers(0, 8, 200), (random.random(200) < share).astype(int)
        found = chaid._split(Predictor(levels, levels, True), np.arange(200), labels, 5)
        return bool(found and found.rank[0] <= chaid.ALPHA)

    assert sum(splits() for _ in range(200)) <= 16
