"""The best WRAcc that each way of cutting allows, against two fixed languages of conditions."""

from statistics import mean

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table

import hassescope as hs
from hassescope.base.bits import unpack
from hassescope.discovery.problem import prepare
from hassescope.model.scaling import scale
from hassescope.reading import load_table

TARGETS = {
    "adult": "income",
    "breast-w": "Class",
    "credit-g": "class",
    "glass": "Type",
    "ionosphere": "class",
    "penguins": "species",
    "segment": "class",
    "sonar": "Class",
    "spambase": "class",
    "titanic": "survived",
    "winequality": "colour",
    "zoo": "type",
}
LEAKS = {"titanic": ("boat", "body")}
VARIANTS = {
    "Default": {},
    "Global": {"mode": "global"},
    "Linear local": {"mode": "linear-local"},
    "Local and quantiles": {"add_quantiles": True},
    "Quantiles": {"mode": "quantile"},
}


def five_bins(numbers):
    """pysubgroup's default: bins [a, b) that open at distinct values, or one bin a value."""
    values = np.sort(numbers[~np.isnan(numbers)])
    opening = np.unique(values)
    if len(opening) > 5:
        opening = [-np.inf]
        for place in np.arange(1, 5) * len(values) // 5:
            opening += values[place:][values[place:] > opening[-1]][:1].tolist()
    ends = zip(opening, [*opening[1:], np.inf], strict=True)
    return [(low <= numbers) & (numbers < high) for low, high in ends]


def quintile_ranges(numbers):
    cuts = np.unique(np.nanquantile(numbers, [0.2, 0.4, 0.6, 0.8]))
    return [side for cut in cuts for side in (numbers <= cut, numbers > cut)]


def optimum(problem, settings, language):
    """The proven best WRAcc of the table's categories and these conditions on its numbers."""
    table = problem.table
    masks = list(unpack(scale(table, {}, settings, "bins").columns, len(table)))
    for name in table.features(settings.target, "number"):
        masks += language(table.numbers(name))
    context = hs.Context.from_frame(pd.DataFrame(np.transpose(masks)))
    found = hs.sd_sofia(context, problem.target.values, memory_limit=1_000_000)
    assert found.theta == 1
    return found.subgroups[0].quality


def measure(file, settings):
    """The two optima and each variant's best, and the seconds that each variant took."""
    table = load_table(file, settings)
    problem = prepare(table, settings)
    optima = [optimum(problem, settings, language) for language in (five_bins, quintile_ranges)]
    runs = [
        best_time(lambda options=options: hs.discover(table, settings, **options), repeats=1)
        for options in VARIANTS.values()
    ]
    return [*optima, *(found.subgroups[0].quality for _, found in runs)], [run[0] for run in runs]


def rows(folder):
    qualities = []
    for name, target in TARGETS.items():
        settings = hs.Settings(
            target=target, ignore=LEAKS.get(name, ()), top=1, evidence=1, group_categories=False
        )
        best, seconds = measure(folder / "tables" / f"{name}.csv", settings)
        qualities.append(best)
        yield name, *(f"{quality:.4f}" for quality in best), duration(seconds[0])
    yield "Mean", *(f"{mean(column):.4f}" for column in zip(*qualities, strict=True)), ""


if __name__ == "__main__":
    header = ["Table", "Five bins", "Quintile ranges", *VARIANTS, "Time of the default"]
    print_table(header, rows(data_folder(__doc__)))
