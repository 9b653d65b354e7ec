"""Which units are found, and which are not."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.questions import ask
from hassescope.questions.units.unit import columns_of, says_id, sentence
from hassescope.reading import load_table
from questions.units.repeating import copies, days, visits


def asked(frame, target="y", **options):
    return ask(load_table(frame), hs.Settings().replace(target=target, **options))


def said(frame, **options):
    question = asked(frame, **options)[1]
    return sentence(question.units, question.target).split("; tests")[0]


@pytest.mark.parametrize(
    ("name", "noun"),
    [
        ("customer_id", "of 150 customers"),
        ("PersonID", "of 150 people"),
        ("nr", "with 150 values of 'nr'"),
    ],
)
def test_an_id_is_the_unit_and_makes_no_ordinary_rule(name, noun):
    frame = visits(name=name)
    assert said(frame) == f"These are 1,200 rows {noun}"
    assert name not in asked(frame)[0].features("y")


def test_an_ignored_id_still_tells_the_units():
    frame = visits().assign(customer_id=lambda rows: "C" + rows["customer_id"].astype(str))
    assert hs.discover(frame, target="y", ignore="customer_id").units == ["customer_id"]


@pytest.mark.parametrize("each", [3, 8, None])
def test_without_an_id_the_fixed_columns_tell_the_units_and_stay_in_use(each):
    table, question = asked(visits(name=None, each=each))
    assert columns_of(question.units) == ("age", "income", "plan")
    assert question.target.units.max() + 1 == 150
    assert len(table.features("y")) == 5


def test_a_panel_is_known_by_its_shape():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"fcode": np.arange(60).repeat(6) * 7, "year": [*range(1990, 1996)] * 60})
    frame["y"] = random.normal(size=60).repeat(6) + frame["year"] / 4 + random.normal(size=360)
    assert columns_of(asked(frame)[1].units) == ("fcode",)


def test_copied_rows_count_once():
    assert said(copies()).startswith("These 600 rows are copies of 150 distinct rows")


def test_spells_are_found_in_a_date_and_in_a_count_of_days():
    frame = days()
    spells, single = asked(frame)[1].units
    assert (spells.days % 7, spells.days > 7, single.days) == (0, True, 1)
    counted = frame.assign(day=frame.pop("date").rank(method="dense"))
    assert [each.days for each in asked(counted)[1].units] == [spells.days, 1]


@pytest.mark.parametrize(("step", "noun"), [("h", "hours"), ("min", "minutes")])
def test_a_short_log_has_spells_of_hours_or_minutes(step, noun):
    frame = days(count=150)
    steps = frame["date"].rank(method="dense")
    frame["date"] = pd.Timestamp("2024-05-06") + pd.to_timedelta(steps, step)
    assert said(frame).endswith(f"spells of 28 {noun}")


def test_a_year_a_month_and_a_day_are_a_date():
    frame = days()
    dated = asked(frame)[1]
    date = frame.pop("date").dt
    split = frame.assign(SaleYear=date.year, SaleMonth=date.month, SaleDay=date.day)
    for unit in (None, ["SaleYear", "SaleMonth", "SaleDay"]):
        assert (asked(split, unit=unit)[1].target.units == dated.target.units).all()


def test_neither_tags_nor_counts_with_a_heap_at_zero_are_units():
    random = np.random.default_rng(0)
    likes = (random.lognormal(3, 2, 3000) * (random.random(3000) < 0.7)).astype(int)
    tags = ["|".join(sorted({*random.choice([*"abcdefghij"], 3)})) for _ in likes]
    frame = pd.DataFrame({"likes": likes, "genres": tags, "x": random.random(3000)})
    frame["is_a"] = frame["genres"].str.contains("a")
    assert asked(frame.assign(y=(likes > 20) ^ frame["is_a"] | (likes == 0)))[1].units == ()


def test_a_date_along_which_rows_are_not_alike_is_no_unit():
    frame = days(spread=0)
    assert asked(frame)[1].units == ()
    shifted = frame.assign(y=frame["y"] + (frame["date"] > "2024-03"))
    assert asked(shifted[["date", "y"]])[1].units == ()
    # A slow column could seem to explain the shift, and is judged on long spells.
    assert [each.is_trend for each in asked(shifted)[1].units] == [True]


@pytest.mark.parametrize(
    ("sample", "target"),
    [
        *(("titanic", "survived"), ("german-credit", "class"), ("breast-cancer", "class")),
        *(("wine", "quality"), ("wages", "wage"), ("diamonds", "price"), ("zoo", "type")),
    ],
)
def test_measurements_with_ties_are_no_units(sample, target):
    assert asked(hs.load_sample(sample), target)[1].units == ()


def test_years_of_school_are_no_school():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"school": random.integers(0, 21, 2000)})
    frame = frame.assign(degree=frame["school"] > 15, y=frame["school"] + random.normal(0, 9, 2000))
    assert asked(frame)[1].units == ()


def test_the_user_overrules_it():
    frame = visits()
    assert hs.discover(frame, target="y", unit="").to_json()["units"] == []
    assert hs.discover(frame, target="y", unit=["age", "income"]).units == ["age", "income"]
    with pytest.raises(hs.InputError, match="no column 'client'"):
        asked(frame, unit="client")


def test_a_surveys_clusters_are_numbered_within_its_strata():
    frame = visits()
    frame = frame.assign(stratum=frame["customer_id"] // 10, psu=frame["customer_id"] % 2)
    assert asked(frame, unit=["stratum", "psu"])[1].target.units.max() + 1 == 30
    bare = frame[["stratum", "psu", "y"]]
    assert columns_of(asked(bare)[1].units) == ("stratum", "psu")


def offsets(count, each, seed=0, **fixed):
    """Units in a row whose outcomes differ. `fixed` gives each column's number of values."""
    random, who = np.random.default_rng(seed), np.arange(count).repeat(each)
    columns = {name: random.integers(values, size=count)[who] for name, values in fixed.items()}
    y = random.normal(size=count)[who] + random.normal(size=len(who))
    return pd.DataFrame({**columns, "x": random.normal(size=len(who)), "y": y}), who


def test_counted_off_numbers_under_any_name_are_units_but_an_age_is_not():
    frame, who = offsets(90, 10, plan=4)
    table, question = asked(frame.assign(kdnr=who).sample(frac=1, random_state=0))
    assert columns_of(question.units) == ("kdnr",)
    assert "kdnr" not in table.features("y")
    frame, who = offsets(300, 6, alter=60)
    assert columns_of(asked(frame.assign(id=who))[1].units) == ("id",)


def test_growth_does_not_hide_the_units_of_a_panel():
    frame, who = offsets(30, 10)
    step = np.tile(np.arange(10), 30)
    frame = frame.assign(chick=who, step=step, y=frame["y"] + 9 * step)
    assert columns_of(asked(frame)[1].units) == ("chick",)


def test_a_dozen_units_are_known_by_the_columns_that_describe_them():
    frame, who = offsets(12, 60, area=900, staff=40, kind=3)
    frame = frame.assign(filiale=np.array([*"abcdefghijkl"])[who])
    assert columns_of(asked(frame)[1].units) == ("filiale",)
    assert asked(frame[["filiale", "x", "y"]])[1].units == ()
    kinds = frame.assign(area=who % 2, staff=who % 3)
    assert asked(kinds)[1].units == ()


@pytest.mark.parametrize("kept", ["income", "age"])
def test_one_fixed_number_tells_the_units_and_stays_in_use(kept):
    frame = visits(name=None)[[kept, "channel", "minutes", "y"]]
    table, question = asked(frame)
    assert columns_of(question.units) == (kept,) and kept in table.features("y")
    # A number on which the target depends, however steeply, is a measurement.
    smooth = frame[kept].rank(pct=True) * 5 + np.random.default_rng(0).normal(size=len(frame))
    assert asked(frame.assign(y=smooth))[1].units == ()


def test_one_fixed_category_tells_the_units_of_sorted_rows():
    [unit] = asked(offsets(200, 7, plan=3)[0])[1].units
    assert (unit.columns, unit.in_runs) == (("plan",), True)


def test_five_shops_are_known_by_two_amounts_but_five_tariffs_are_no_units():
    frame, who = offsets(5, 100)
    shops = frame.assign(area=np.take([90, 400, 250, 700, 120], who), y=frame["y"] + who % 2)
    assert asked(shops.assign(staff=np.take([30, 8, 41, 19, 5], who)))[1].units
    assert asked(shops.assign(price=np.sqrt(shops["area"]).round(2)))[1].units == ()


def test_a_panel_without_an_id_is_known_by_its_runs_but_a_sorted_table_has_none():
    frame, _ = offsets(200, 7, sex=2, region=4, grade=5)
    assert said(frame).startswith("These are 1,400 rows in 19")
    flat = frame.assign(y=frame["x"] + frame["region"] % 2)
    assert asked(flat.sort_values(["sex", "region", "grade"]))[1].units == ()
    grid = pd.MultiIndex.from_product([range(4)] * 5, names=[*"abcde"]).to_frame(index=False)
    for y in (grid["a"] + grid["c"] % 2, grid["a"] % 2 + grid["b"] % 2 + grid["c"] % 2):
        assert asked(grid.assign(y=y))[1].units == ()


def test_units_may_differ_in_their_slopes_or_effects_alone():
    random, who = np.random.default_rng(0), np.arange(60).repeat(10)
    dose = np.tile([0, 1], 300)
    y = (dose - 0.5) * random.normal(0, 3, 60)[who] + random.normal(size=600)
    frame = pd.DataFrame({"patient": who, "dose": dose, "y": y})
    assert asked(frame)[1].units == ()
    for option in ("slope_on", "treatment"):
        assert columns_of(asked(frame, **{option: "dose"})[1].units) == ("patient",)


def test_a_count_of_weeks_has_spells():
    week = np.arange(104).repeat(10)
    y = np.sin(week / 4) + np.random.default_rng(0).normal(size=len(week))
    assert asked(pd.DataFrame({"week": week, "y": y}))[1].units[0].days > 7


def test_an_id_may_be_joined_to_a_shortened_noun():
    names = ["distid", "famid", "schid", "paid", "valid", "lipid", "covid"]
    assert [name for name in names if says_id(name)] == names[:3]


def test_a_narrow_band_of_a_number_is_a_finding_and_no_unit():
    for seed in range(8):
        random = np.random.default_rng(seed)
        price = random.lognormal(3, 0.6, 5000).round()
        frame = pd.DataFrame({"price": price, "kind": random.choice([*"abc"], 5000)})
        is_inside = (price > 17) & (price <= 20)
        assert asked(frame.assign(y=random.random(5000) < 0.25 + 0.4 * is_inside))[1].units == ()
