"""The search for earned rules against brute force: every rule, judged as the manual words it."""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hassescope as hs
from hassescope.search import prices, search
from hassescope.search.kernels.space import arrange
from hassescope.search.round import FIRST_RISE, LATER_RISE
from search.brute_force import Known, best, random_case, slow_quality


def slow_surprise(kept, removed, is_class):
    both = np.concatenate([kept, removed])
    if (
        not len(kept)
        or not len(removed)
        or kept.mean() - removed.mean() < 1e-9 * both.std()
        or both.std() < 1e-9
    ):
        return -1
    gap, shares = kept.mean() - removed.mean(), 1 / len(kept) + 1 / len(removed)
    errors = [both.var() * shares]
    errors += [] if is_class else [kept.var() / len(kept) + removed.var() / len(removed)]
    skew = stats.skew(both)
    rate = (1 - skew / math.sqrt(skew**2 + 4)) / 2
    rise = max(gap * math.sqrt(rate * (1 - rate)) / both.std() - 0.25 * shares, 0)
    ratio = 0
    for side, other, start in ((kept, removed, rate), (removed, kept, 1 - rate)):
        end = start + rise * len(other) / len(both)
        beyond = ((end - start) / (1 - start)) ** 2 if end > 1 and start > 0.5 else 1
        ratio += (
            len(side) * beyond * stats.entropy([min(end, 1), max(1 - end, 0)], [start, 1 - start])
        )
    return -stats.norm.logsf(min(math.sqrt(2 * ratio), gap / math.sqrt(max(errors))))


def banded(scores):
    if scores.dtype == bool:
        return scores.astype(float)
    rows, _, levels, _ = arrange(scores, None)
    rounded = np.empty(len(scores))
    rounded[rows[rows >= 0]] = levels.repeat(64)[rows >= 0]
    return rounded


def earned_rules(context, cells, scores, quality, settings, rise=FIRST_RISE, check=None):
    longest = settings.max_conditions or 4
    needed, costs, base, _ = prices.demands(
        context.attributes, cells.mean(axis=0), {}, settings.evidence_level, longest
    )

    def differs(rule, values, is_class):
        rows = cells[:, rule].all(axis=1)
        alone = slow_surprise(values[rows], values[~rows], is_class)
        for each in rule:
            others = cells[:, [other for other in rule if other != each]].all(axis=1)
            if (
                min(alone, slow_surprise(values[rows], values[others & ~rows], is_class))
                < needed[len(rule) - 1, each]
            ):
                return -1
        return alone

    def strength(rows):
        return (rounded - rounded.mean())[rows].sum() / math.sqrt(
            max(rows.sum() * (~rows).sum(), 1)
        )

    @cache
    def is_earned(rule):
        parents = list(itertools.combinations(rule, len(rule) - 1))
        own, *others = (quality(cells[:, each].all(axis=1)) for each in (rule, *parents))
        if own <= rise * max(others) or (alone := differs(rule, rounded, scores.dtype == bool)) < 0:
            return False
        stands_out = len(rule) < len(base) and alone >= base[len(rule)] + costs[list(rule)].sum()
        weakest = min(rule, key=lambda each: (round(strength(cells[:, each]), 9), -each))
        return stands_out or (len(rule) > 1 and is_earned(tuple(set(rule) - {weakest})))

    rounded, numbers = banded(scores), range(cells.shape[1])
    rules = (rule for k in range(1, longest + 1) for rule in itertools.combinations(numbers, k))
    return [
        rule
        for rule in rules
        if cells[:, rule].all(axis=1).sum() >= settings.min_size
        and is_earned(rule)
        and (check is None or differs(rule, check.astype(float), check.dtype == bool) >= 0)
    ]


def turned(labels, settings):
    is_low = settings.direction == "low"
    return labels != is_low if labels.dtype == bool else (labels - labels.mean()) * (1 - 2 * is_low)


def known(cells, rule, quality):
    rows = cells[:, rule].all(axis=1)
    losses = (~cells[rows]).sum(axis=0)
    return Known(rows, min([rows.sum(), *losses[losses > 0]]), quality(rows), len(rule))


def earned_case(seed, monkeypatch, **fixed):
    """A third of the cases each try all single conditions, all pairs, and all rules."""
    monkeypatch.setattr(prices, "_MOST_PAIRED", 0 if seed % 3 == 0 else 1000)
    monkeypatch.setattr(prices, "_MOST_RULES_TRIED", 1000 if seed % 3 == 2 else -1)
    level = (0.05, 0.9)[seed % 2]
    return random_case(seed, rows=(150, 400, 400, 7000), width=(4, 9), evidence=level, **fixed)


@pytest.mark.parametrize("seed", range(45))
def test_front_holds_the_best_earned_rule_at_every_delta_from_theta_up(seed, monkeypatch):
    context, cells, labels, settings = earned_case(seed, monkeypatch, top=1)
    scores = turned(labels, settings)
    rounded = scores if labels.dtype == bool else banded(scores)
    upward = settings.replace(direction="high")
    rules = earned_rules(
        context, cells, scores, lambda rows: slow_quality(rounded, rows, upward), settings
    )
    concepts = [
        known(cells, rule, lambda rows: slow_quality(labels, rows, settings)) for rule in rules
    ]

    for textbook, limit in itertools.product((False, True), (settings.memory_limit, 1000)):
        found = search(context, labels, settings.replace(textbook=textbook, memory_limit=limit))
        assert found.peak_queue <= limit
        assert found.theta == 1 or limit < 1000
        for delta in {found.theta, *(each.delta for each in concepts if each.delta >= found.theta)}:
            assert best(found.front, delta) == pytest.approx(best(concepts, delta))
        for subgroup in (*found.front, *found.subgroups):
            assert subgroup.earned == (subgroup.generator in rules)


@pytest.mark.parametrize("seed", range(100, 124))
def test_each_later_rule_explains_most_of_what_the_earlier_ones_leave(seed, monkeypatch):
    context, cells, labels, settings = earned_case(seed, monkeypatch, top=4, memory_limit=1000)
    settings = settings.replace(evidence=1, max_conditions=3) if seed % 4 == 0 else settings
    found, scores = search(context, labels, settings), turned(labels, settings)
    picks = [each.generator for each in found.subgroups if each.earned is not False]

    for rank in range(1, min(len(picks), 3) + 1):
        design = np.column_stack([cells[:, rule].all(axis=1) for rule in [(), *picks[:rank]]]) * 1.0
        left = scores - design @ np.linalg.lstsq(design, scores * 1.0)[0]

        def explained(rows, values=left):
            return values[rows].sum() * abs(values[rows].sum()) / max(rows.sum() * (~rows).sum(), 1)

        rounded = banded(left)
        rules = earned_rules(
            context,
            cells,
            left,
            lambda rows, v=rounded: explained(rows, v),
            settings,
            LATER_RISE,
            scores,
        )
        qualities = [
            known(cells, rule, explained).quality for rule in rules if rule not in picks[:rank]
        ]
        picked = [known(cells, rule, explained).quality for rule in picks[rank : rank + 1]]
        assert picked == pytest.approx(sorted(qualities)[-1:])
    assert found.ending == ("top" if len(picks) == 4 else "evidence")


def test_rules_are_found_where_the_words_of_attributes_roll_over():
    random = np.random.default_rng(0)
    cells = random.random((2000, 150)) < 0.6
    labels = random.random(2000) < 0.1 + 0.7 * cells[:, [3, 64, 149]].all(axis=1)
    found = hs.sd_sofia(hs.Context.from_frame(pd.DataFrame(cells)), labels, evidence=0.05, top=5)
    assert [each.generator for each in found.subgroups] == [(3, 64, 149)]
    assert (found.theta, found.ending, found.is_exhaustive) == (1, "evidence", True)
