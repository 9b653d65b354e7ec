"""Why did it change? The parts, the causes, the periods and tables of sums."""

import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.accounts import waterfall
from hassescope.model.change import Periods, Sums, group_change
from hassescope.model.conditions import select
from hassescope.questions import ask
from hassescope.questions.change.condensing import condensed
from hassescope.questions.change.history import history
from hassescope.reading import Upload, load_table
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where

SHARES = {"search": 0.5, "social": 0.3, "email": 0.2, "video": 0.0}
RATES = {"search": 0.3, "social": 0.08, "email": 0.4, "video": 0.02}
ASKED = {"target": "bought", "period": "month"}


def visits(seed, rows=6000, shares=SHARES, rate=lambda frame, usual: usual):
    random = np.random.default_rng(seed)
    chances = np.array([*shares.values()])
    frame = pd.DataFrame(
        {
            "channel": random.choice([*shares], rows, p=chances / chances.sum()),
            "device": random.choice(["mobile", "desktop", "tablet"], rows),
            "plan": random.choice(["free", "paid"], rows),
        }
    )
    return frame.assign(bought=random.random(rows) < rate(frame, frame["channel"].map(RATES)))


def months(**june):
    both = visits(0).assign(month="May"), visits(2, **june).assign(month="June")
    return pd.concat(both, ignore_index=True)


def dated(frame):
    days = np.random.default_rng(9).random(len(frame)) * np.where(frame["month"] == "May", 31, 30)
    starts = pd.to_datetime(frame["month"].map({"May": "2024-05-01", "June": "2024-06-01"}))
    return frame.drop(columns="month").assign(day=starts + pd.to_timedelta(days, "D").round("s"))


def broken(frame, usual):
    return usual * np.where((frame["device"] == "mobile") & (frame["channel"] == "search"), 0.2, 1)


def rules(found):
    return [{*map(str, each.conditions)} for each in found.subgroups]


def test_a_part_splits_into_mix_and_rate_as_by_hand():
    whole = Periods(Sums(100, 1000), Sums(140, 2000))
    own = group_change(Periods(Sums(10, 200), Sums(20, 1000)), whole, is_total=False)
    assert (own.before, own.after, own.share_before, own.share_after) == (0.05, 0.02, 0.2, 0.5)
    assert own.mix == pytest.approx(0.3 * (0.035 - 0.08))
    assert own.rate == pytest.approx(-0.03 * 0.35)
    total = group_change(Periods(Sums(10, 200), Sums(20, 1000)), whole, is_total=True)
    assert (total.part, total.mix, total.rate) == pytest.approx((10, 800 * 0.035, -0.03 * 600))


def test_a_shift_of_mix_and_a_fall_of_rate_are_told_apart_and_add_up():
    frame = months(shares=SHARES | {"social": 0.8}, rate=broken)
    found = hs.discover(frame, **ASKED)
    assert rules(found) == [{"channel = social"}, {"channel = search", "device = mobile"}]
    mixed, fallen = (each.change for each in found.subgroups)
    assert mixed.mix < -5 * abs(mixed.rate) and fallen.rate < -2 * abs(fallen.mix)
    levels, whole = frame.groupby("month")["bought"].mean(), found.change
    assert (whole.before, whole.after) == pytest.approx((levels["May"], levels["June"]))
    assert mixed.part + fallen.part + whole.remainder == pytest.approx(whole.after - whole.before)
    assert "is more than chance. 2 groups account for" in found.answer

    plain = found.to_json()
    assert plain["change"]["remainder"] == whole.remainder
    assert plain["subgroups"][0]["change"]["mix"] == mixed.mix
    sheet = pd.read_csv(io.BytesIO(hs.export(found, ".csv")))
    assert sheet["part"].iloc[:-1].sum() == pytest.approx(sheet["part"].iloc[-1])
    report = hs.export(found, ".html").decode()
    assert 'class="chart waterfall"' in report and "there were more of them" in report


@pytest.mark.parametrize("rate", [lambda _, usual: usual * 0.6, lambda _, usual: usual + 0.15])
def test_an_even_change_is_an_answer(rate):
    found = hs.discover(months(rate=rate), **ASKED)
    assert found.subgroups == [] and "more than chance. It looks spread evenly" in found.answer


def test_a_clear_cause_is_not_doubted_for_the_noise_in_its_part():
    found = hs.discover(hs.load_sample("bookings"), target="price", period="arrival")
    new = next(each for each in found.subgroups if each.rule == "segment = groups")
    assert new.interval[1] < 0 and "could be zero" not in hs.export(found, ".html").decode()


def test_a_group_that_stayed_behind_says_why_its_part_may_be_zero():
    frame = months(rate=lambda frame, usual: usual + 0.3 * (frame["device"] != "tablet"))
    found = hs.discover(frame, **ASKED)
    low, high = found.subgroups[0].interval
    assert rules(found) == [{"device = tablet"}] and low < 0 < high
    assert "their part could be zero" in hs.export(found, ".html").decode()


def test_an_unchanged_table_could_be_chance():
    assert "could be chance. No group stands out" in hs.discover(months(), **ASKED).answer


def test_a_new_category_is_all_mix():
    [new] = hs.discover(months(shares=SHARES | {"video": 0.2}), **ASKED).subgroups
    assert new.rule == "channel = video"
    assert (new.change.before, new.change.rate, new.change.mix) == (None, 0, new.change.part)


def test_a_whole_can_fall_while_every_group_rises():
    frame = months(shares=SHARES | {"social": 2.0}, rate=lambda _, usual: usual * 1.2)
    assert "The whole fell, although" in hs.discover(frame, **ASKED).answer


def test_a_group_that_moved_against_the_change_comes_last():
    def rate(frame, usual):
        return usual * frame["channel"].map({"search": 0.3, "social": 2.5, "email": 1})

    found = hs.discover(months(rate=rate), **ASKED)
    assert rules(found) == [{"channel = search"}, {"channel = social"}]
    assert "1 group moved against it" in found.answer


def test_of_two_sides_the_one_that_moved_is_named():
    frame = months(rate=lambda frame, usual: usual * np.where(frame["plan"] == "paid", 1.8, 1))
    assert rules(hs.discover(frame, **ASKED)) == [{"plan = paid"}]


def test_without_a_target_the_rows_are_counted_and_unequal_periods_are_noted():
    frame = dated(months(shares=SHARES | {"email": 0.6}, rows=8400)).drop(columns="bought")
    found = hs.discover(frame, period="day")
    assert (found.change.before, found.change.after) == (6000, 8400)
    assert rules(found) == [{"channel = email"}] and found.units == ["day"]
    assert any("31 days against 30" in each for each in found.notices)
    again = hs.open_analysis(Upload("a.hassescope", hs.export(found, ".hassescope"))).discovery
    assert again.to_json() == found.to_json()
    assert hs.validate(found, "holdout").held_out.checks[0].holds


def test_a_week_is_enough_for_a_cause_but_one_odd_day_is_none():
    weeks = {"target": "bought", "period": "day", "after": "2024-06-01..2024-06-07"}
    found = hs.discover(dated(months(rows=20_000, shares=SHARES | {"social": 0.8})), **weeks)
    assert rules(found) == [{"channel = social"}]

    frame = dated(months())
    flood = visits(3, 600, {"social": 1.0}).assign(day=pd.Timestamp("2024-06-12"))
    frame = pd.concat([frame, flood], ignore_index=True)
    assert hs.discover(frame, target="bought", period="day", unit="").subgroups
    assert hs.discover(frame, target="bought", period="day").subgroups == []


def test_a_weighted_total_is_that_of_the_population():
    frame = months().assign(weight=np.tile([100.0, 300.0], 6000))
    found = hs.discover(frame, **ASKED, total=True, weight="weight", top=1)
    assert found.change.before == pytest.approx(
        frame.query("month == 'May' and bought").weight.sum()
    )


def test_customers_who_come_and_go_are_no_finding():
    random = np.random.default_rng(0)
    people = visits(0, 200).assign(
        customer=[f"c{n}" for n in range(200)], month=random.choice(["May", "June"], 200)
    )
    frame = people.loc[people.index.repeat(30)]
    frame = frame.assign(bought=frame["bought"] ^ (random.random(len(frame)) < 0.1))
    assert hs.discover(frame, **ASKED, unit="").subgroups
    found = hs.discover(frame, **ASKED)
    assert found.subgroups == [] and "customer" in found.units


def test_condensed_rows_have_the_same_sums_and_spread():
    frame = months().assign(bought=np.random.default_rng(0).lognormal(size=12_000))
    settings = hs.Settings(**ASKED)
    table, question = ask(load_table(frame, settings), settings)
    rows, few = condensed(table, question)
    mask = (table.frame["plan"] == "paid").to_numpy()
    assert len(rows) == 72 and few.target.size() == 12_000
    assert few.estimate(mask[rows]) == pytest.approx(question.estimate(mask))
    assert few.interval(mask[rows]) == pytest.approx(question.interval(mask))


# The periods


def periods_of(cells, **options):
    frame = pd.DataFrame({"when": cells, "y": np.arange(len(cells)) ** 2.0})
    settings = hs.Settings().replace(target="y", period="when", **options)
    question = ask(load_table(frame, settings), settings)[1]
    return question.settings.before, question.settings.after, len(question.is_later)


def days(last):
    return pd.date_range("2024-03-01", last)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (days("2024-06-30"), {}, ("2024-05", "2024-06", 61)),
        (days("2024-06-12"), {}, ("2024-04", "2024-05", 61)),
        (days("2024-06-30"), {"after": "2024-04"}, ("2024-03", "2024-04", 61)),
        (days("2024-06-30"), {"before": "2024-Q1"}, ("2024-Q1", "2024Q2", 122)),
        (
            days("2024-06-30"),
            {"before": ("2024-03-01", pd.Timestamp("2024-03-07")), "after": "2024-03-09"},
            ("2024-03-01..2024-03-07", "2024-03-09", 8),
        ),
        (
            days("2024-06-30"),
            {"after": "2024-04-08..2024-04-14"},
            ("2024-04-01..2024-04-07", "2024-04-08..2024-04-14", 14),
        ),
        ([2022, 2023, 2024] * 3, {}, ("2023", "2024", 6)),
        ([-2, -1, 0] * 3, {"before": "-2..-1", "after": 0}, ("-2..-1", "0", 9)),
        (["post", "pre"] * 3, {}, ("pre", "post", 6)),
        (["week 10", "week 9"] * 3, {}, ("week 9", "week 10", 6)),
    ],
)
def test_the_periods_are_read_or_found(cells, options, expected):
    assert periods_of(cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["A", "B"] * 3, {}, "Which two periods"),
        (["Dec", "Jan"] * 3, {}, "Which two periods"),
        (["May"] * 6, {}, "only one period"),
        (days("2024-06-30"), {"before": "2024", "after": "2024-06"}, "rows in common"),
        (days("2024-06-30"), {"after": "2023-06"}, "No row is of the period"),
        (days("2024-06-30"), {"after": "05/06/2024"}, "write a period as a month"),
        (days("2024-06-30"), {"given": "y > 1"}, "hide its very cause"),
    ],
)
def test_unclear_periods_are_refused(cells, options, message):
    with pytest.raises(hs.InputError, match=message):
        periods_of(cells, **options)


def test_a_column_that_tells_the_period_makes_no_rules():
    frame = months(rate=broken)
    found = hs.discover(
        frame.assign(version=frame["month"].map({"May": "v1", "June": "v2"})), **ASKED
    )
    assert "'version' tells the period by itself, so it makes no rules." in found.notices


@pytest.mark.parametrize("before", ["2017-07", "2016-08", "2017-06-20..2017-07-29"])
def test_an_expression_selects_the_rows_of_both_periods(before):
    path, rule = hs.sample_path("hotel"), [hs.Condition("children", ">", 0)]
    found = hs.discover(path, target="price", period="arrival", before=before, after="2017-08")
    frame, table = pd.read_csv(path), found.problem.table
    rows = table.places[select(table, rule)].tolist()
    code, where = pandas_expression(found, rule), sql_where(found, rule, "sqlite")
    assert eval(code, {"df": frame, "pd": pd}).index.tolist() == rows and len(where) < 400
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index_label="place")
        assert [each for (each,) in database.execute(f"SELECT place FROM t {where}")] == rows


def test_the_history_has_every_step():
    frame, settings = hs.load_sample("bookings"), hs.Settings(target="price", period="arrival")
    table = load_table(frame, settings)
    steps = history(table, ask(table, settings)[1], "Month")
    assert steps.names == ["2016-07", "2016-08", "2016-09"]
    assert steps.levels == pytest.approx(frame.groupby(frame["arrival"].dt.month)["price"].mean())
    assert steps.in_before.tolist() == [False, True, False]


def test_two_files_are_two_periods(tmp_path):
    from click.testing import CliRunner

    from hassescope_explorer.cli import main

    files = [str(tmp_path / name) for name in ("may.csv", "june.csv")]
    visits(0).to_csv(files[0], index=False)
    visits(1, rate=broken).assign(extra=1).to_csv(files[1], index=False)
    words = ["discover", files[0], "--later", files[1], "--target", "bought", "--json"]
    result = CliRunner().invoke(main, words)
    [first] = json.loads(result.stdout)["subgroups"]
    assert first["rule"] == "channel = search and device = mobile"
    assert "Only one of the two tables has 'extra'" in result.stderr


def test_a_period_as_a_treatment_points_to_this_question():
    with pytest.raises(hs.InputError, match="give it as `period` instead"):
        hs.discover(months(), target="bought", treatment="month")


# Tables of sums


def sums(seed, rise=lambda frame: 1.0):
    """Four minutes before and two after, in 48 cells of very different sizes."""
    random = np.random.default_rng(seed)
    axes = {"cdn": [1, 2, 5], "bitrate": [500, 1200, 2000, 4000], "device": list("abcd")}
    cells = pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)
    cells = cells.assign(size=random.lognormal(7, 1.2, 48), level=random.lognormal(-3.5, 0.4, 48))
    frame = cells.merge(pd.DataFrame({"minute": range(-4, 2)}), how="cross")
    levels = frame.pop("level") * np.where(frame["minute"] >= 0, rise(frame), 1)
    viewers = random.poisson(frame.pop("size"))
    stalled = random.binomial(viewers, levels * random.lognormal(0, 0.1, len(frame)))
    period = np.where(frame["minute"] >= 0, "after", "before")
    return frame.assign(period=period, stalled=stalled, viewers=viewers)


OUTAGE = {"target": "stalled", "per": "viewers", "period": "period"}


@pytest.mark.parametrize("cause", ["bitrate = 1200", "cdn = 2 and bitrate = 2000 and device = c"])
def test_a_cause_may_be_many_cells_or_one(cause):
    def rise(frame):
        return 1 + 5 * frame.eval(cause.replace("=", "==").replace("== c", "== 'c'"))

    found = hs.discover(sums(0, rise), **OUTAGE)
    assert rules(found) == [{*cause.split(" and ")}]
    assert {*found.units} == {"cdn", "bitrate", "device"}
    assert rules(hs.discover(sums(0, rise).drop(columns="minute"), **OUTAGE)) == rules(found)
    assert hs.validate(found, "holdout").held_out.checks[0].holds
    with pytest.raises(hs.InputError, match="cannot be shuffled"):
        hs.validate(found)


def test_cells_that_all_rose_alike_are_no_finding():
    tables = (sums(seed, lambda _, seed=seed: 1 + seed % 2) for seed in range(10))
    assert sum(bool(hs.discover(each, **OUTAGE).subgroups) for each in tables) <= 1


def test_one_large_order_in_a_cell_is_no_finding():
    def revenue(seed):
        frame = months().assign(zone=np.random.default_rng(seed).choice([*"abcdefgh"], 12_000))
        amounts = np.random.default_rng(seed + 50).lognormal(3, 1.5, len(frame))
        cells = [name for name in frame if name != "bought"]
        return frame.assign(bought=amounts).groupby(cells).sum().reset_index()

    found = [hs.discover(revenue(seed), **ASKED, total=True) for seed in range(8)]
    assert "zone" in found[0].units and sum(bool(each.subgroups) for each in found) <= 1


def test_a_total_departs_from_the_common_growth():
    frame = sums(0, lambda frame: np.where(frame["device"] == "b", 1.0, 2.0))
    found = hs.discover(frame, target="stalled", total=True, period="minute", before=-1, after=0)
    assert rules(found) == [{"device = b"}]
    assert any("No rule names 'viewers'" in each for each in found.notices)


def test_a_change_without_a_finding_claims_no_tested_rule():
    found = hs.discover(months(), **ASKED, within="plan = free")
    assert found.verdict.startswith("No rule passed") and "plan = free, the rate" in found.answer


def test_the_waterfall_of_a_look_inside_names_only_the_new_conditions():
    frame = months(rate=lambda frame, usual: usual * np.where(frame["device"] == "mobile", 0.1, 1))
    found = hs.discover(frame, **ASKED, within="plan = free")
    steps = waterfall(found.problem.question, found.change, found.subgroups)
    assert steps[1].label == "1. device = mobile"


def test_a_second_file_shares_its_days_and_not_its_seconds():
    dropping = {"rate": lambda frame, usual: usual * np.where(frame["device"] == "mobile", 0.1, 1)}
    frame = dated(months(**dropping)).assign(number=np.arange(12_000))
    first, second = frame.iloc[::2], frame.iloc[1::2].copy()
    second.loc[1, "day"] = first.loc[0, "day"]
    found = hs.discover(first, target="bought", period="day")
    assert hs.apply_rules(found, second).repeated == 0
    rule = found.subgroups[0]
    assert sql_where(found, rule) == sql_where(found, rule.conditions)
    assert pandas_expression(found, rule) == pandas_expression(found, rule.conditions)
    days = hs.discover(frame, target="bought", period="day", before="2024-05-02", after="2024-06")
    assert " on 2024-05-02 to " in days.answer
