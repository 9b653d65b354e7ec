from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from hassescope.model.target import Target
from hassescope.validation import p_values
from hassescope.validation.p_values import holm, p_value

ROWS = 300


def numbers(values, **amounts):
    return Target("y", None, np.asarray(values, float), **amounts)


def welch(values, mask):
    inside, outside = values[mask], values[~mask]
    error = np.sqrt(inside.var() / len(inside) + outside.var() / len(outside))
    return (inside.mean() - outside.mean()) / error


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_share_of_all_choices_of_rows_that_do_as_well(seed):
    values = np.random.default_rng(seed).lognormal(size=13).round()
    masks = [np.isin(np.arange(13), each) for each in combinations(range(13), 4)]
    reached = [welch(values, each) >= welch(values, masks[0]) - 1e-9 for each in masks]
    assert p_value(numbers(values), masks[0], "high") == pytest.approx(np.mean(reached), abs=0.02)


def test_groups_of_like_scores_give_what_plain_permutations_do():
    random, mask = np.random.default_rng(0), np.arange(2_000) < 60
    values = random.lognormal(0, 1.5, 2_000) * np.where(mask, 1.6, 1)
    null = [welch(values, random.permutation(mask)) for _ in range(4_000)]
    plain = np.mean(np.array(null) >= welch(values, mask))
    assert 0.002 < plain < 0.1
    assert p_value(numbers(values), mask, "high") == pytest.approx(plain, abs=0.008)


def test_a_count_is_its_rows_written_out():
    random = np.random.default_rng(0)
    values, mask, counts = random.normal(size=40), np.arange(40) < 9, random.integers(1, 9, 40)
    for target in (numbers(values, counts=counts), Target("y", "yes", values > 0, counts)):
        written = Target("y", target.positive, target.values.repeat(counts))
        assert p_value(target, mask, "low") == pytest.approx(
            p_value(written, mask.repeat(counts), "low"), abs=1e-3
        )


def test_a_class_gets_fishers_test():
    values, mask = np.arange(30) % 3 == 0, np.arange(30) % 6 == 0
    expected = stats.fisher_exact([[5, 0], [5, 20]], alternative="greater").pvalue
    assert p_value(Target("y", "yes", values), mask, "high") == pytest.approx(expected)


def test_more_rows_than_can_be_drawn_from():
    target = numbers([1, 0, 1, 0], counts=np.array([401, 400, 400, 400]) * 10**6)
    assert p_value(target, np.arange(4) < 2, "high") < 1e-6


NOISE = {
    "ties": lambda random, _: numbers(random.integers(3, size=ROWS)),
    "rare class": lambda random, _: Target("y", "yes", random.random(ROWS) < 0.02),
    "97% zeros": lambda random, _: numbers(
        (random.random(ROWS) < 0.03) * random.lognormal(size=ROWS)
    ),
    "heavy tails": lambda random, _: numbers(random.lognormal(0, 2.5, ROWS)),
    "wider spread inside": lambda random, mask: numbers(random.normal(0, np.where(mask, 5, 1))),
    "heavier weights inside": lambda random, mask: Target(
        "y", "yes", random.random(ROWS) < 0.3, weights=random.lognormal(mask * 1.5, 0.5)
    ),
}


@pytest.mark.parametrize("direction", ["high", "low"])
@pytest.mark.parametrize("noise", NOISE)
def test_noise_passes_about_one_time_in_twenty(noise, direction, monkeypatch):
    """At a true rate of 5%, more than 25 of 300 would happen once in 200 times."""
    monkeypatch.setattr(p_values, "_DRAWS", 199)
    random, passed = np.random.default_rng(1), 0
    for _ in range(300):
        mask = np.arange(ROWS) < random.integers(15, 150)
        passed += p_value(NOISE[noise](random, mask), mask, direction) <= 0.05
    assert passed <= 25


def test_a_few_large_amounts_that_all_lie_inside_hold_up():
    amounts = np.zeros(500)
    amounts[:5] = [3, 900, 40, 7, 120]
    assert p_value(numbers(amounts), np.arange(500) < 50, "high") < 0.001


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([]) == []
