"""Each step of each mode, against a slow and literal reading of the paper's equations."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest
from scipy.stats import chi2

from discretization.tables import MODES, random_table, table_of
from hassescope import Settings, discretize
from hassescope.discretization import Study, grid

TIE = 1e-7
critical = cache(chi2.isf)


class Literal:
    def __init__(self, table, alpha, max_cuts, own):
        self.values = {name: table.numbers(name).tolist() for name in table.features("y")}
        self.labels = table.frame["y"].tolist()
        self.cuts = {name: list(own.get(name, ())) for name in self.values}
        self.alpha, self.max_cuts = alpha, max_cuts or np.inf

    def groups(self, names):
        """The rows that share their intervals in these columns."""
        groups = defaultdict(list)
        for row in range(len(self.labels)):
            groups[tuple(self.interval(name, row) for name in names)].append(row)
        return list(groups.values())

    def interval(self, name, row):
        value = self.values[name][row]
        if self.cuts[name] and np.isnan(value):
            return "missing"
        return sum(value > cut for cut in self.cuts[name])

    def gain(self, rows, name, cut):
        rows = [row for row in rows if not np.isnan(self.values[name][row])]
        table = Counter((self.values[name][row] <= cut, self.labels[row]) for row in rows)
        sides = Counter(self.values[name][row] <= cut for row in rows)
        classes = Counter(self.labels[row] for row in rows)
        return sum(
            (table[side, label] - (expected := n * m / len(rows))) ** 2 / expected
            for side, n in sides.items()
            for label, m in classes.items()
        )

    def proposals(self, rows, names):
        """Equations 1 to 3: the best cuts that pass, as (gain, column, value), with ties."""
        found = []
        for name in (name for name in names if len(self.cuts[name]) < self.max_cuts):
            present = [row for row in rows if not np.isnan(self.values[name][row])]
            freedom = len({self.labels[row] for row in present}) - 1
            for value in sorted({self.values[name][row] for row in present})[:-1]:
                gain = self.gain(rows, name, value)
                if freedom and gain >= critical(self.alpha, freedom):
                    found.append((gain, name, value))
        return [each for each in found if each[0] > max(found)[0] - TIE]

    def judged(self, mode):
        """The sets of rows that propose a cut, each with its proposals."""
        cells = [(rows, self.proposals(rows, self.values)) for rows in self.groups(self.values)]
        unfinished = [cell for cell in cells if cell[1]]
        if mode != "global" or not unfinished:
            return unfinished
        intervals = [(rows, name) for name in self.values for rows in self.groups([name])]
        judged = [(rows, self.proposals(rows, [name])) for rows, name in intervals]
        return [interval for interval in judged if interval[1]]

    def score(self, mode, judged, rows, name, cut):
        """Equation 4, or equation 5."""
        if mode != "linear-local":
            return self.gain(rows, name, cut)
        total = sum(len(cell) for cell, _ in judged)
        return sum(len(cell) / total * self.gain(cell, name, cut) for cell, _ in judged)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(36))
def test_every_step_is_the_papers_choice_and_the_last_is_its_stop(mode, seed):
    table = random_table(seed, gaps=seed % 2)
    alpha, max_cuts = [0.05, 0.3, 1][seed % 3], 3 if seed % 4 == 1 else None
    own = {"x0": [0.6]} if seed % 5 == 0 else {}
    cuts = discretize(table, target="y", mode=mode, alpha=alpha, max_cuts=max_cuts, own_cuts=own)
    paper = Literal(table, alpha, max_cuts, own)
    for step in cuts.steps:
        judged = paper.judged(mode)
        rows, best = next(
            (rows, proposals[0][0])
            for rows, proposals in judged
            if step.member in rows and step.column in [name for _, name, _ in proposals]
        )
        assert step.gain == pytest.approx(paper.gain(rows, step.column, step.cut), abs=TIE)
        assert step.gain == pytest.approx(best, abs=TIE)
        score = paper.score(mode, judged, rows, step.column, step.cut)
        for other, proposals in judged:
            scores = [paper.score(mode, judged, other, *cut) for _, *cut in proposals]
            assert score > min(scores) - TIE
        paper.cuts[step.column].append(step.cut)
    assert paper.judged(mode) == []
    assert cuts == {name: tuple(sorted(made)) for name, made in paper.cuts.items()}


@pytest.mark.parametrize("mode", MODES)
def test_the_order_of_the_rows_does_not_matter(mode):
    for seed in range(10):
        table = random_table(seed)
        shuffled = table.take(np.random.default_rng(seed).permutation(len(table)))
        assert discretize(table, target="y", mode=mode) == discretize(
            shuffled, target="y", mode=mode
        )


@pytest.mark.parametrize("limit", ["_ENTRIES_A_CALL", "_ENTRIES_FOR_THREADS"])
@pytest.mark.parametrize("mode", MODES)
def test_sharing_out_the_columns_changes_nothing(mode, limit, monkeypatch):
    tables = [random_table(seed, gaps=True) for seed in range(10)]
    whole = [discretize(table, target="y", mode=mode, alpha=0.5) for table in tables]
    monkeypatch.setattr(grid, limit, 1)
    assert [discretize(table, target="y", mode=mode, alpha=0.5) for table in tables] == whole


@pytest.mark.parametrize("mode", MODES)
def test_running_to_pure_cells_passes_through_cuts_of_no_gain(mode):
    table = table_of(a=[0, 0, 1, 1], b=[0, 1, 0, 1], y=list("noon"))
    assert discretize(table, target="y", mode=mode).count() == 0
    assert discretize(table, target="y", mode=mode, alpha=1) == {"a": (0,), "b": (0,)}


@pytest.mark.parametrize("mode", MODES)
def test_a_step_is_shown_with_the_rows_and_the_peak_that_chose_it(mode):
    for seed in range(8):
        table = random_table(seed, gaps=seed % 2)
        study = Study.of_classes(table, Settings(target="y", mode=mode, own_cuts={"x0": (0.6,)}))
        for number, step in enumerate(study.cuts.steps):
            judged = study.judged(number)
            assert judged.rows[step.member]
            present = judged.rows & ~np.isnan(table.numbers(step.column))
            assert step.size in (judged.rows.sum(), present.sum())
            assert judged.curve.gains.max() == pytest.approx(step.gain)
            assert step.gain >= judged.curve.critical
