"""For each question, tables with a decoy column, and with a planted rule or without.

The decoy `x3` moves only the outcome, or only the censoring. In observed data it also moves who
is treated. Each maker takes the planted rows, and returns its columns and the options that ask it.
"""

import numpy as np
from scipy.special import expit
from tables import noise_columns, planted_rule

PLANTED_COLUMNS = ("x0", "c3")


def median(random, inside, decoy):
    """Here the decoy brings outliers, on both sides, which move the mean and not the ranks."""
    logs = 0.5 * inside + random.normal(size=len(decoy)) * np.where(decoy > 1, 3, 1)
    return {"y": np.exp(logs)}, {"quality": "median-shift"}


def experiment(random, inside, decoy):
    treated = random.random(len(decoy)) < 0.5
    outcome = 2 * decoy + treated * (0.3 + 0.8 * inside) + random.normal(size=len(decoy))
    return {"y": outcome, "treated": treated}, {"treatment": "treated"}


def rare_conversions(random, inside, decoy):
    treated = random.random(len(decoy)) < 0.8
    rate = 0.06 * expit(2 * decoy) + treated * (0.01 + 0.2 * inside)
    return {"y": random.random(len(decoy)) < rate, "treated": treated}, {"treatment": "treated"}


def observed(random, inside, decoy):
    treated = random.random(len(decoy)) < expit(decoy)
    outcome = 2 * decoy + treated * (0.3 + inside) + random.standard_t(4, len(decoy))
    return {"y": outcome, "treated": treated}, {"treatment": "treated"}


def wrong_classes(random, inside, decoy):
    truth = random.random(len(decoy)) < expit(decoy)
    is_wrong = random.random(len(decoy)) < 0.1 + 0.15 * inside
    return {"y": truth, "guess": truth ^ is_wrong}, {"prediction": "guess"}


def false_positives(random, inside, decoy):
    columns, options = wrong_classes(random, 1.4 * inside, decoy)
    return columns, options | {"error": "false-positive"}


def wrong_numbers(random, inside, decoy):
    misses = random.standard_t(3, len(decoy)) * (1 + 0.7 * inside)
    return {"y": 2 * decoy + misses, "guess": 2 * decoy}, {"prediction": "guess"}


def survival(random, inside, decoy, events=1.0):
    """Times are whole days, so many are tied."""
    lasts = random.exponential(100 / events / (1 + inside / events**0.4))
    followed = random.exponential(150 * np.exp(decoy))
    columns = {"y": np.ceil(np.minimum(lasts, followed)), "died": lasts < followed}
    return columns, {"event": "died", "direction": "low"}


def rare_events(random, inside, decoy):
    return survival(random, inside, decoy, events=0.03)


def slope(random, inside, decoy, confounding=0.0):
    along = confounding * decoy + random.normal(size=len(decoy))
    outcome = 2 * decoy + along * (0.5 + 0.6 * inside) + random.standard_t(4, len(decoy))
    return {"y": outcome, "dose": along}, {"slope_on": "dose"}


def confounded_slope(random, inside, decoy):
    return slope(random, inside, decoy, confounding=1.0)


MAKERS = (
    *(median, experiment, rare_conversions, observed, wrong_classes, false_positives),
    *(wrong_numbers, survival, rare_events, slope, confounded_slope),
)


def question_table(maker, seed, is_planted, rows=6000):
    """The table, the options that ask its question, and the planted rows."""
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows)
    inside = planted_rule(random, frame, PLANTED_COLUMNS, 0.2)(frame) & is_planted
    columns, options = maker(random, inside, (frame["x3"].to_numpy() - 50) / 10)
    return frame.assign(**columns), {"target": "y", **options}, inside
