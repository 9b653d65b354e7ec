"""The search for earned rules against brute force: every rule, judged as the manual words it."""

import itertools
import math
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hassescope as hs
from hassescope.model.conditions import Attribute
from hassescope.search import prices, search
from hassescope.search.goal import as_target
from hassescope.search.kernels.space import arrange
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
    if not is_class and min(len(kept), len(removed)) == 1:
        return 0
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


def slow_among_units(values, units, kept, removed):
    """Student's t of the gap, with the errors worked out unit by unit."""
    sides = [values[kept], values[removed]]
    gap, both = sides[0].mean() - sides[1].mean(), kept | removed
    variance = sum(each.var() * len(each) for each in sides) / both.sum()
    of_rows = max(
        variance * sum(1 / len(each) for each in sides),
        sum(each.var() / len(each) for each in sides),
    )
    jackknife = imbalance = seen = if_apart = if_alike = 0
    for unit in np.unique(units[both]):
        own, moved = units == unit, 0
        for sign, side in ((1, kept), (-1, removed)):
            if (side & ~own).any():
                moved += sign * (values[side & ~own].mean() - values[side].mean())
            if size := (side & own).sum():
                seen += size * (values[side & own].mean() - values[side].mean()) ** 2
                if_apart += 1 - size / side.sum()
                if_alike += size * (1 - size / side.sum())
        jackknife += moved**2
        imbalance += (own[kept].mean() - own[removed].mean()) ** 2
    correlation = 0
    if variance and if_alike > 1.001 * if_apart:
        correlation = np.clip((seen / variance - if_apart) / (if_alike - if_apart), 0, 1)
    within = (1 - correlation) * of_rows
    if not (error := max(within + correlation * variance * imbalance, jackknife)):
        return math.inf
    few, other, everyone = (
        1 / sum((np.bincount(units[s]) / s.sum()) ** 2) for s in (kept, removed, both)
    )
    freedom = (
        min(2 * min(few, other) + 1, max(everyone - 1, 1)) / max(1 - within / error, 1e-3) ** 2
    )
    freedom *= 3 if imbalance < 0.1 * (1 / few + 1 / other) else 1
    z = (
        math.sqrt(freedom * math.log1p(gap**2 / error / freedom))
        * (8 * freedom + 1)
        / (8 * freedom + 3)
    )
    exact = stats.t.logsf(gap / math.sqrt(error), freedom)
    assert exact < -30 or stats.norm.logsf(z) == pytest.approx(exact, rel=0.06)
    return -stats.norm.logsf(z)


def earned_rules(cells, scores, quality, settings, check=None, units=None, minds=True):
    """With the manual's prices for a cross table, in which each attribute is a column."""
    level, width = settings.evidence_level, cells.shape[1]
    most = len(cells) * (0.75 if level < 1 else 1)
    if check is not None and units is not None:
        level = min(2 * level, (1 + level) / 2)

    def rows_of(rule):
        return cells[:, list(rule)].all(axis=1)

    def is_clear(kept, removed, p_value, exact, counted=None):
        is_class, numbers = exact.dtype == bool, exact.astype(float)
        tried = [numbers] * (counted is None or units is not None) + [counted] * (
            counted is not None
        )
        needed = -math.log(p_value) if level < 1 else 0
        return all(
            slow_surprise(each[kept], each[removed], is_class) >= needed for each in tried
        ) and (units is None or slow_among_units(numbers, units, kept, removed) >= needed)

    def differs(rule, parents, *values):
        rows, p_value = rows_of(rule), level / 2 / width / len(rule) ** 4
        return all(is_clear(rows, rows_of(each) & ~rows, p_value, *values) for each in parents)

    def strength(rows):
        return (rounded - rounded.mean())[rows].sum() / math.sqrt(
            max(rows.sum() * (~rows).sum(), 1)
        )

    @cache
    def is_earned(rule):
        rows, parents = rows_of(rule), [*itertools.combinations(rule, len(rule) - 1)]
        weakest = min(rule, key=lambda each: (round(strength(cells[:, each]), 9), -each))
        stem = tuple(each for each in rule if each != weakest)
        has_stem = not stem or is_earned(stem)
        narrows = len(rule) == 2 and rows.sum() <= most < rows_of(stem).sum() and has_stem
        rivals = [each for each in parents if not (narrows and each == stem)]
        if quality(rows) <= max(0, 1.02 * max(quality(rows_of(each)) for each in rivals)):
            return False
        parents = parents if check is None else rivals
        if not differs(rule, parents, scores, rounded):
            return False
        if has_stem:
            return not narrows or is_clear(rows, ~rows, level / 2 / width, scores, rounded)
        return len(rule) == 2 and is_clear(rows, ~rows, level / 2 / (width**2 / 2), scores, rounded)

    def may_stand_alone(rows):
        """Beside a small group that is more unusual the other way than any allowed one."""
        low = min(cells.T, key=lambda each: strength(each) * (each.mean() < 0.25))
        highest = max([0, *(strength(each) for each in cells.T if each.mean() <= 0.75)])
        if level == 1 or low.mean() >= 0.25 or -strength(low) <= highest:
            return True
        values, own = rounded[~low], rows[~low]
        error = values.std() * math.sqrt(own.sum() * (1 - own.mean()))
        return (values - values.mean())[own].sum() > 3 * error + 1e-9

    rounded, lengths = banded(scores), range(1, (settings.max_conditions or 4) + 1)
    rules = (rule for k in lengths for rule in itertools.combinations(range(width), k))
    return [
        rule
        for rule in rules
        if settings.min_size <= rows_of(rule).sum() <= most
        and is_earned(rule)
        and (rule[1:] or not minds or may_stand_alone(rows_of(rule)))
        and (check is None or differs(rule, itertools.combinations(rule, len(rule) - 1), check))
    ]


def turned(labels, settings):
    is_low = settings.direction == "low"
    return labels != is_low if labels.dtype == bool else (labels - labels.mean()) * (1 - 2 * is_low)


def known(cells, rule, quality):
    rows = cells[:, rule].all(axis=1)
    losses = (~cells[rows]).sum(axis=0)
    return Known(rows, min([rows.sum(), *losses[losses > 0]]), quality(rows), len(rule))


def earned_case(seed, **fixed):
    """Every third case has units, for which the labels and one attribute are partly the same."""
    level, sizes = (0.05, 0.9)[seed % 2], (150, 400, 400, 7000 if seed % 3 else 1000)
    context, cells, labels, settings = random_case(seed, sizes, (4, 9), evidence=level, **fixed)
    target = as_target(labels, len(labels))
    if seed % 3:
        return context, cells, target, settings, None
    random = np.random.default_rng(seed)
    closeness = (
        stats.rankdata(labels) / len(labels) + cells[:, 0] + random.normal(0, 0.7, len(labels))
    )
    units = (stats.rankdata(closeness, "ordinal") - 1) * random.choice([8, 40]) // len(labels)
    return context, cells, replace(target, units=units[:, None]), settings, units


@pytest.mark.parametrize("seed", range(45))
def test_front_holds_the_best_earned_rule_at_every_delta_from_theta_up(seed):
    context, cells, target, settings, units = earned_case(seed, top=1)
    labels = target.values
    scores = turned(labels, settings)
    rounded = scores if labels.dtype == bool else banded(scores)
    upward = settings.replace(direction="high")
    rules = earned_rules(
        cells, scores, lambda rows: slow_quality(rounded, rows, upward), settings, units=units
    )
    concepts = [
        known(cells, rule, lambda rows: slow_quality(labels, rows, settings)) for rule in rules
    ]

    for textbook, limit in itertools.product((False, True), (settings.memory_limit, 1000)):
        found = search(context, target, settings.replace(textbook=textbook, memory_limit=limit))
        assert found.peak_queue <= limit
        assert found.theta == 1 or limit < 1000
        for delta in {found.theta, *(each.delta for each in concepts if each.delta >= found.theta)}:
            assert best(found.front, delta) == pytest.approx(best(concepts, delta))
        for subgroup in (*found.front, *found.subgroups):
            assert subgroup.earned == (subgroup.generator in rules)


@pytest.mark.parametrize("seed", range(100, 124))
def test_each_later_rule_explains_most_of_what_the_earlier_ones_leave(seed):
    context, cells, target, settings, units = earned_case(seed, top=4, memory_limit=1000)
    if seed % 4 == 0:
        settings, units = settings.replace(evidence=1, max_conditions=3), None
    found, scores = search(context, target, settings), turned(target.values, settings)
    picks = [each.generator for each in found.subgroups if each.earned is not False]

    for rank in range(1, min(len(picks), 3) + 1):
        design = np.column_stack([cells[:, rule].all(axis=1) for rule in [(), *picks[:rank]]]) * 1.0
        left = scores - design @ np.linalg.lstsq(design, scores * 1.0)[0]

        def explained(rows, values=left):
            return values[rows].sum() * abs(values[rows].sum()) / max(rows.sum() * (~rows).sum(), 1)

        rounded = banded(left)
        rules = earned_rules(
            cells, left, partial(explained, values=rounded), settings, scores, units, found.opposite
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


def test_units_take_rules_from_the_brute_force_cases():
    """Or else those cases would say nothing about units."""
    counts = []
    for seed in range(0, 45, 3):
        context, _, target, settings, _ = earned_case(seed, top=50, diverse=False, memory_limit=999)
        targets = target, replace(target, units=None)
        counts.append([len(search(context, each, settings).subgroups) for each in targets])
    with_units, without = np.sum(counts, axis=0)
    assert 4 < with_units < without


@pytest.mark.parametrize("cuts", [3, 19, 200])
def test_the_price_of_a_number_keeps_its_best_cut_of_noise_to_the_level(cuts):
    """The z of each cut of a column is a step of a Brownian bridge."""
    shares = np.arange(1, cuts + 1) / (cuts + 1)
    walks = np.random.default_rng(0).normal(size=(40_000, cuts + 1)).cumsum(axis=1)
    z = (walks[:, :-1] - shares * walks[:, -1:]) / np.sqrt(shares * (1 - shares) * (cuts + 1))
    conditions = [hs.Condition("x", op, cut) for cut in shares for op in ("<=", ">")]
    both = np.column_stack([shares, 1 - shares]).ravel()
    [needed], _ = prices.needed_evidence([*map(Attribute.of, conditions)], both, {}, 0.02, 1)
    assert 0.007 < np.mean(-stats.norm.logsf(np.abs(z).max(axis=1)) >= needed[0]) < 0.0115


@pytest.mark.parametrize("categories", [4, 12])
def test_the_price_of_sets_keeps_the_best_set_of_noise_to_the_level(categories):
    means = -np.sort(np.random.default_rng(0).normal(size=(40_000, categories)), axis=1)
    sizes, names = np.arange(1, categories), [*map(str, range(categories))]
    sums = (means - means.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    z = sums / np.sqrt(sizes * (1 - sizes / categories))
    conditions = [hs.Condition("c", "=", name) for name in names]
    conditions += [
        hs.Condition("c", "in", names[:k])
        if 2 * k <= categories
        else hs.Condition("c", "not in", names[k:])
        for k in sizes[1:-1]
    ]
    conditions += [hs.Condition("c", "!=", names[-1])]
    attributes = [*map(Attribute.of, conditions)]
    [needed], _ = prices.needed_evidence(attributes, np.zeros(len(attributes)), {}, 0.1, 1)
    assert 0.01 < np.mean((-stats.norm.logsf(z) >= needed[categories - 1 :]).any(axis=1)) < 0.055


def test_one_outlier_among_gains_and_losses_is_no_finding():
    random = np.random.default_rng(0)
    profit, article = random.normal(size=2000), random.integers(20, size=2000).astype(str)
    profit[:3], article[0] = (20, -20, -15), "x"
    frame = pd.DataFrame({"profit": profit, "article": np.char.add("a", article)})
    assert not any(each.earned for each in hs.discover(frame, target="profit").subgroups)
