"""Each question's figures against statsmodels, scipy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import quantile_test
from sklearn import metrics
from statsmodels.duration.survfunc import survdiff
from statsmodels.stats.proportion import proportion_confint
from statsmodels.treatment.treatment_effects import TreatmentEffect

import hassescope as hs
from hassescope.questions import Margins, ask
from hassescope.reading import load_table

ROWS = 900
GROUP = np.arange(ROWS) % 3 == 0


@pytest.fixture
def random():
    return np.random.default_rng(0)


def asked(columns, **options):
    settings = hs.Settings(target="y", **options)
    return ask(load_table(pd.DataFrame({"group": GROUP, **columns}), settings), settings)[1]


def detail(question, name):
    return next(each for each in question.details(GROUP) if each.name == name)


@pytest.mark.parametrize("decimals", [0, 5])
def test_a_median_has_the_interval_of_the_sign_test(random, decimals):
    y = random.lognormal(2, 2, ROWS).round(decimals)
    question = asked({"y": y}, quality="median-shift")
    assert question.estimate(GROUP) == np.median(y[GROUP])
    assert question.interval(GROUP) == tuple(quantile_test(y[GROUP]).confidence_interval())
    assert question.interval(np.arange(ROWS) < 5) is None


@pytest.mark.parametrize(
    "options", [{}, {"quality": "median-shift"}, {"treatment": "t"}, {"slope_on": "x"}]
)
def test_an_interval_stays_finite_however_far_it_reaches(random, options):
    x, y = random.normal(size=(2, ROWS))
    question = asked({"x": x, "y": y, "t": random.random(ROWS) < 0.5}, **options)
    lows = [question.interval(GROUP, Margins(below=z))[0] for z in (2, 5.9, 6.1, 9, 40)]
    assert np.isfinite(lows).all() and lows == sorted(lows, reverse=True) and lows[-1] < lows[-2]


def test_an_effect_in_observed_data_is_that_of_aipw(random):
    x = random.normal(size=ROWS)
    treated = random.random(ROWS) < expit(0.7 * x)
    y = x + 2 * treated + random.normal(size=ROWS)
    question = asked({"x": x, "t": treated, "y": y}, treatment="t")
    design = sm.add_constant(x)
    assignment = sm.Logit(treated, design).fit(disp=0)
    theirs = TreatmentEffect(sm.OLS(y, design), treated * 1, assignment).aipw().summary_frame()
    effect, error = theirs.loc["ATE", ["coef", "std err"]]
    assert abs(y[treated].mean() - y[~treated].mean() - effect) > 5 * error
    assert question.overall == pytest.approx(effect, abs=error)
    assert np.ptp(question.interval(np.ones(ROWS, bool))) == pytest.approx(3.92 * error, rel=0.2)
    forest = question.picture(GROUP)
    assert forest.inside.treated[:2] == pytest.approx(
        ((GROUP & treated).sum(), y[GROUP & treated].mean())
    )
    assert forest.rest.effect == question.estimate(~GROUP)


def test_an_effect_needs_rows_of_both_arms(random):
    treated = random.random(ROWS) < 0.5
    question = asked({"t": treated, "y": random.normal(size=ROWS)}, treatment="t")
    assert question.estimate(treated | (np.arange(ROWS) < 9)) is None


@pytest.fixture(params=[0, 6], ids=["ties", "no ties"])
def lifetimes(request, random):
    lasts, followed = random.exponential(20 / (1 + GROUP)), random.exponential(40, ROWS)
    return np.minimum(lasts, followed).round(request.param) + 1, lasts < followed


def test_survival_is_kaplan_meier_cox_and_log_rank(lifetimes):
    times, events = lifetimes
    question = asked({"y": times, "e": events}, event="e", direction="low")
    theirs = sm.SurvfuncRight(times[GROUP], events[GROUP])
    curve = question.picture(GROUP).inside
    assert curve.shares[curve.times.searchsorted(theirs.surv_times)] == pytest.approx(
        theirs.surv_prob
    )
    assert question.estimate(GROUP) == theirs.quantile(0.5)
    assert question.interval(GROUP) == theirs.quantile_ci(0.5, method="cloglog")

    cox = sm.PHReg(times, GROUP[:, None] * 1.0, events, ties="efron").fit()
    ratio = detail(question, "hazard ratio")
    assert [ratio.value, *ratio.interval] == pytest.approx(
        np.exp([*cox.params, *cox.conf_int()[0]])
    )

    surplus = -question.scored.values[GROUP].sum()
    breslow = sm.PHReg(times, GROUP[:, None] * 1.0, events)
    assert surplus == pytest.approx(breslow.score(np.zeros(1))[0])
    assert survdiff(times, events, GROUP)[1] < 0.001


def test_with_few_events_the_figure_is_the_share_that_lasts(random):
    lasts = random.exponential(100, ROWS)
    question = asked({"y": lasts.clip(max=10), "e": lasts < 10}, event="e")
    assert question.figure_name == "survival at 10"
    assert question.estimate(GROUP) == pytest.approx((lasts[GROUP] > 10).mean())
    assert detail(question, "median time").text == "not reached (the rest: not reached)"


def test_a_median_that_is_not_reached_is_the_longer(random):
    lasts = random.exponential(np.where(GROUP, 40, 1))
    question = asked({"y": lasts.clip(max=9), "e": lasts < 9}, event="e", direction="low")
    assert question.estimate(GROUP) is None
    assert (question.is_beyond_rest(GROUP), question.is_beyond_rest(~GROUP)) == (False, True)


def test_a_weighted_curve(lifetimes, random):
    (times, events), weights = lifetimes, random.uniform(1, 9, ROWS)
    question = asked({"y": times, "e": events, "w": weights}, event="e", weight="w")
    theirs = sm.SurvfuncRight(times[GROUP], events[GROUP], freq_weights=weights[GROUP])
    assert question.estimate(GROUP) == theirs.quantile(0.5)


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_slope_is_that_of_least_squares_with_robust_errors(random, weight):
    x, w = random.normal(size=ROWS), random.uniform(1, 3, ROWS)
    y = x * (1 + GROUP) + x * random.normal(size=ROWS)
    question = asked({"x": x, "y": y, "w": w}, slope_on="x", weight=weight)
    model = sm.WLS(y[GROUP], sm.add_constant(x[GROUP]), w[GROUP] if weight else 1)
    theirs = model.fit(cov_type="HC3", use_t=True)
    assert question.estimate(GROUP) == pytest.approx(theirs.params[1])
    assert question.interval(GROUP) == pytest.approx(
        theirs.conf_int()[1], rel=1e-3 if weight else 1e-9
    )


def test_a_slope_is_adjusted_for_a_group_that_is_high_in_both(random):
    x = 3 * GROUP + random.normal(size=ROWS)
    y = 9 * GROUP - x + random.normal(size=ROWS)
    question = asked({"x": x, "y": y}, slope_on="x")
    theirs = sm.OLS(y, sm.add_constant(np.c_[x, GROUP])).fit().params[1]
    assert (question.figure_name, question.overall) == (
        "adjusted slope",
        pytest.approx(theirs, abs=0.01),
    )
    assert question.scored.mean(GROUP) == pytest.approx(question.estimate(GROUP), abs=0.02)


def test_a_few_extreme_rows_make_no_rule_on_a_slope_unless_asked(random):
    other, x = random.normal(size=(2, 2000))
    frame = pd.DataFrame({"other": other, "x": x, "y": x * (1 + 30 * (other > 2.3))})
    frame["y"] += random.normal(size=2000)
    sizes = [
        hs.discover(frame, target="y", slope_on="x", evidence=1, min_size=least).subgroups[0].size
        for least in (None, 1)
    ]
    assert sizes[0] >= 50 > sizes[1]


def test_the_penguins_slope_turns_round_within_species():
    found = hs.discover(
        hs.sample_path("penguins"), target="bill_depth_mm", slope_on="bill_length_mm"
    )
    said = "−0.0850 over all rows, but +0.200 among rows of the same species"
    assert any(said in notice for notice in found.notices)


@pytest.mark.parametrize(
    ("error", "theirs"),
    [
        (None, metrics.log_loss),
        ("squared", metrics.brier_score_loss),
        ("absolute", lambda y, p: metrics.mean_absolute_error(y * 1, p)),
        ("signed", lambda y, p: p.mean() - y.mean()),
        ("wrong-class", lambda y, p: metrics.zero_one_loss(y, p >= 0.5)),
        ("false-negative", lambda y, p: 1 - metrics.recall_score(y, p >= 0.5)),
        ("false-positive", lambda y, p: 1 - metrics.recall_score(~y, p < 0.5)),
    ],
)
def test_the_errors_of_probabilities(random, error, theirs):
    p = random.uniform(0.1, 0.9, ROWS).round(1)
    y = random.random(ROWS) < p
    question = asked({"y": y, "p": p}, prediction="p", error=error)
    assert question.estimate(GROUP) == pytest.approx(theirs(y[GROUP], p[GROUP]))
    assert detail(question, "AUC").value == pytest.approx(metrics.roc_auc_score(y[GROUP], p[GROUP]))


def test_every_confusion_of_many_classes_counts(random):
    y = random.choice(["cat", "dog", "owl"], ROWS)
    p = np.where((y == "owl") & (random.random(ROWS) < 0.4), "dog", y)
    question = asked({"y": y, "p": np.char.upper(p)}, prediction="p")
    wrong = (y != p)[GROUP].sum()
    assert question.interval(GROUP) == pytest.approx(
        proportion_confint(wrong, 300, method="wilson")
    )
    assert (question.picture(GROUP).inside == metrics.confusion_matrix(y[GROUP], p[GROUP])).all()
    assert detail(question, "commonest mistake").text == f"owl is taken for dog, in {wrong} rows"


def test_predicted_numbers_say_which_way_they_err(random):
    y = random.normal(size=ROWS)
    question = asked({"y": y, "p": y - 2 * GROUP}, prediction="p")
    assert question.estimate(GROUP) == pytest.approx(2)
    assert detail(question, "predictions").text.startswith("too low by 2")
