"""Table 1 of the discretization paper, on the three of its data sets that are samples."""

from statistics import mean

from harness import print_table

import hassescope as hs
from hassescope.classification.comparison import MODES, TREES
from hassescope.reading.samples import SAMPLES

SEEDS = range(5)


def comparisons(name):
    """One ten-fold comparison for each seed, with the paper's settings."""
    sample = SAMPLES[name]
    settings = sample.settings.up_to("table").replace(target=sample.settings.target)
    return [hs.compare(sample.path, settings, seed=seed, unit=()) for seed in SEEDS]


def size(runs, mode):
    return f"{runs[0].methods[mode].concepts_text} ({runs[0].methods[mode].cuts})"


def accuracy(runs, name):
    methods = [run.methods[name] for run in runs]
    voted = f"{mean(each.accuracy for each in methods):.1%}"
    voted += f" ± {100 * mean(each.spread for each in methods):.1f}"
    return voted if name in TREES else f"{voted} ({mean(each.one_path for each in methods):.1%})"


if __name__ == "__main__":
    results = {name: comparisons(name) for name in ("glass", "segment", "breast-cancer")}
    titles = [SAMPLES[name].title for name in results]
    sizes = ([mode, *(size(runs, mode) for runs in results.values())] for mode in MODES)
    print_table(["Concepts (cuts)", *titles], sizes)
    rates = ([name, *(accuracy(runs, name) for runs in results.values())] for name in MODES + TREES)
    print_table(["Accuracy (with one path)", *titles], rates)
