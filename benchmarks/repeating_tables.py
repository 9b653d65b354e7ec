"""Tables whose rows repeat for customers, schools or days, and whose truth is known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit
from tables import noise_columns


def own_columns(random, count, prefix):
    """Four that stay fixed within a unit."""
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, count),
            "income": random.lognormal(10, 0.5, count).round(),
            "region": random.choice(["north", "east", "south", "west"], count),
            "plan": random.choice(["basic", "plus", "pro"], count),
        }
    ).add_prefix(prefix)


def outcome(random, odds, kind):
    """From each row's log odds."""
    kinds = {
        "class": lambda: random.random(len(odds)) < expit(odds - 1),
        "rare": lambda: random.random(len(odds)) < expit(2 * odds - 5),
        "normal": lambda: odds + random.normal(size=len(odds)),
        "heavy": lambda: random.lognormal(odds, 1),
    }
    return kinds[kind]()


def customers(seed, count=400, each=10, kind="class", name="customer_id", rise=0.0, spread=1.0):
    """`each` may be a function that draws the sizes. `rise` lifts the pro plan's visits by app."""
    random = np.random.default_rng(seed)
    sizes = each(random, count) if callable(each) else np.full(count, each)
    who = random.permutation(np.repeat(np.arange(count), sizes))
    frame = own_columns(random, count, "").iloc[who].reset_index(drop=True)
    frame = frame.join(noise_columns(random, len(who), 3, 1))
    frame["channel"] = random.choice(["app", "web", "phone"], len(who))
    planted = ((frame["plan"] == "pro") & (frame["channel"] == "app")).to_numpy()
    odds = random.normal(0, spread, count)[who] + rise * planted
    return frame.assign(**({name: who + 1000} if name else {}), y=outcome(random, odds, kind))


def one_trait(seed, kept="income", **options):
    """No ID, and only this column stays fixed. A plan alone shows only in rows that are sorted."""
    frame = customers(seed, **options)
    frame = frame.sort_values("customer_id") if kept == "plan" else frame
    return frame.drop(columns=[*{"customer_id", "age", "income", "region", "plan"} - {kept}])


def unequal(random, count):
    return np.ceil(random.lognormal(1.3, 1.4, count)).astype(int)


def nested(seed, schools=40, pupils=15, tests=5):
    random = np.random.default_rng(seed)
    pupil = np.arange(schools * pupils).repeat(tests)
    school = pupil // pupils
    parts = [
        own_columns(random, count, prefix).iloc[numbers].reset_index(drop=True)
        for count, prefix, numbers in ((schools, "area_", school), (schools * pupils, "", pupil))
    ]
    odds = random.normal(0, 0.7, schools)[school] + random.normal(0, 1, schools * pupils)[pupil]
    frame = pd.concat([*parts, noise_columns(random, len(pupil), 2, 1)], axis=1)
    return frame.assign(school=school, pupil=pupil, y=outcome(random, odds, "class"))


def copied(seed, rows=600, share=1.0):
    """A join has made two to six copies of this share of the rows."""
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows, 5, 3).assign(y=random.random(rows) < 0.3)
    copies = np.where(random.random(rows) < share, random.integers(2, 7, rows), 1)
    return frame.iloc[random.permutation(np.arange(rows).repeat(copies))].reset_index(drop=True)


def slowly(random, days, memory):
    noise = random.normal(0, np.sqrt(1 - memory**2), days + 200)
    return lfilter([1], [1, -memory], noise)[200:]


def spells(
    seed, days=730, each=8, memory=0.9, spread=0.7, trend=0.0, shift=0.0, weekend=0.0, app=0.0
):
    """Good and bad spells, beside slow columns that have nothing to do with them."""
    random = np.random.default_rng(seed)
    day = np.arange(days).repeat(each)
    dates = pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D")
    frame = noise_columns(random, len(day), 2, 1).assign(
        date=dates,
        price=slowly(random, days, 0.98)[day].round(3),
        stock=random.normal(size=days).cumsum()[day].round(2),
        rain=slowly(random, days, 0.6)[day].round(2),
        weekend=np.where(dates.dayofweek >= 5, "yes", "no"),
        channel=random.choice(["app", "web", "phone"], len(day)),
    )
    odds = spread * slowly(random, days, memory)[day] + trend * (day / days - 0.5)
    odds += shift * (day > 0.6 * days) + weekend * (dates.dayofweek >= 5)
    odds += app * (frame["channel"] == "app").to_numpy()
    return frame.assign(y=outcome(random, np.asarray(odds), "class"))


def insurance_cells(seed, dispersion=0.0, rise=1.0, scale=1.0):
    """64 rows of very unequal size. `dispersion` is the squared spread of their true rates."""
    random = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([[*"abcd"]] * 3, names=["district", "car", "age"]).to_frame(
        False
    )
    years = np.ceil(random.lognormal(5, 1.4, len(frame)))
    return _with_claims(
        random, frame.assign(years=years), frame["age"] == "a", dispersion, rise, scale
    )


def policies(seed, rows=5_000, dispersion=0.0, rise=1.0, scale=1.0):
    """A policy's length goes with its other columns, but its rate of claims does not."""
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows, 4, 2)
    frame["years"] = (random.lognormal(0, 0.8, rows) * frame["x2"] / 40).round(2) + 0.01
    planted = (frame["x0"] > 50) & (frame["c0"] == "a")
    return _with_claims(random, frame, planted, dispersion, rise, scale)


def _with_claims(random, frame, planted, dispersion, rise, scale):
    """With a `scale`, each claim has a cost, and `y` is their sum."""
    expected = 0.14 * frame["years"] * np.where(planted, rise, 1)
    if dispersion:
        expected *= random.gamma(1 / dispersion, dispersion, len(frame))
    claims = random.poisson(expected)
    costs = [
        random.lognormal(np.log(scale), 1, each).sum().round(2) for each in claims * (scale != 1)
    ]
    return frame.assign(y=claims if scale == 1 else costs)
