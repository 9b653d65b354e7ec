"""One sum over another."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import hassescope as hs
from hassescope.model.conditions import select


def cells(seed, spread=0.0):
    random = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([[*"abcd"]] * 3, names=[*"pqr"]).to_frame(index=False)
    years = np.ceil(random.lognormal(5, 1.4, 64))
    rates = 0.14 * random.lognormal(0, spread, 64)
    return frame.assign(years=years, y=random.poisson(years * rates))


def test_few_rows_of_many_events_give_findings_with_poissons_interval():
    frame = hs.load_sample("insurance")
    found = hs.discover(frame, target="claims", per="holders")
    assert [each.conditions[0].column for each in found.subgroups] == ["engine", "age", "district"]
    rows = frame[select(found.problem.table, found.subgroups[0].conditions)]
    fit = sm.GLM(
        rows["claims"], np.ones(len(rows)), sm.families.Poisson(), exposure=rows["holders"]
    ).fit()
    assert found.subgroups[0].estimate == pytest.approx(
        rows["claims"].sum() / rows["holders"].sum()
    )
    assert found.subgroups[0].interval == pytest.approx(np.exp(fit.conf_int().iloc[0]), rel=0.01)


@pytest.mark.parametrize("spread", [0, 0.6])
def test_noise_rarely_gets_a_finding_however_dispersed(spread):
    tables = (cells(seed, spread) for seed in range(40))
    assert (
        sum(hs.discover(t, target="y", per="years", top=1).subgroups[0].earned for t in tables) <= 3
    )


def test_a_column_that_only_goes_with_the_denominator_joins_no_rule():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"kind": random.choice([*"ab"], 6000), "term": random.choice([1, 5], 6000)}
    )
    frame["years"] = frame["term"] * random.uniform(0.5, 1, 6000)
    frame["y"] = random.poisson(frame["years"] * np.where(frame["kind"] == "a", 0.3, 0.1))
    found = hs.discover(frame, target="y", per="years")
    assert [each.rule for each in found.subgroups] == ["kind = a"]
    low = hs.discover(frame, target="y", per="years", direction="low")
    assert [each.rule for each in low.subgroups] == ["kind = b"]


@pytest.mark.parametrize("shift", [0, -30])
def test_an_amount_without_a_denominator_still_counts_and_may_be_negative(shift):
    frame = cells(0).assign(y=lambda rows: rows["y"] + shift)
    frame.loc[:2, "years"] = 0
    found = hs.discover(frame, target="y", per="years")
    assert found.problem.question.overall == pytest.approx(frame["y"].sum() / frame["years"].sum())
    assert found.problem.question.scored.mean(np.ones(64, bool)) == pytest.approx(
        found.to_json()["overall"]
    )


def test_a_negative_denominator_is_refused():
    with pytest.raises(hs.InputError, match="denominator 'years' holds a negative value"):
        hs.discover(cells(0).assign(years=lambda rows: rows["years"] - 50), target="y", per="years")
