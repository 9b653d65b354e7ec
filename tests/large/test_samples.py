"""What the sample of a large table keeps, and what is counted on all rows."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.base import limits
from hassescope.discovery.contributions import contributions
from hassescope.discovery.problem import prepare
from hassescope.model.conditions import select
from hassescope.reading import load_table
from hassescope.reading.sources import read_or_sample
from hassescope_explorer.cli import main

ROWS = 20_000


@pytest.fixture(scope="module")
def visits():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a": random.normal(size=ROWS).round(5),
            "kind": random.choice(list("pqrs"), ROWS),
            "month": random.choice(["2024-01", "2024-02"], ROWS),
            "days": random.integers(1, 9, ROWS),
            "w": random.integers(0, 4, ROWS) / 2,
        }
    )
    group = (frame["kind"] == "p") & (frame["a"] > 0)
    later = frame["month"] == "2024-02"
    return frame.assign(
        y=random.random(ROWS) < 0.2 + 0.5 * group,
        rare=random.random(ROWS) < 0.002 + 0.05 * group,
        spent=random.poisson(frame["days"] * (2 + 2 * group + 3 * later * (frame["kind"] == "q"))),
    )


@pytest.fixture(scope="module")
def file(visits, tmp_path_factory):
    visits.to_parquet(path := tmp_path_factory.mktemp("visits") / "visits.parquet")
    return path


def sampled(source, target, **more):
    return hs.discover(source, target=target, only=["a", "kind"], sample_rows=2000, **more)


@pytest.mark.parametrize(
    "asked",
    [
        {"target": "spent"},
        {"target": "y", "weight": "w", "within": "days > 6"},
        {"target": "y", "count": "days"},
        {"target": "spent", "per": "days"},
        {"target": "spent", "target_range": "0..30"},
        {"target": "spent", "period": "month"},
        {"target": "spent", "period": "month", "total": True, "weight": "w"},
        {"target": "rare"},
        {"target": "rare", "positive": "false", "direction": "low"},
    ],
    ids=str,
)
def test_figures_are_those_of_all_rows(file, asked):
    found = sampled(file, **asked)
    whole = prepare(load_table(file), found.settings)
    question, taken = whole.question, np.zeros(len(whole.table), bool)
    assert found.subgroups[0].earned and found.held_out.checks[0].holds
    assert (found.problem.rows, found.problem.overall) == pytest.approx((whole.rows, whole.overall))
    for each in found.subgroups:
        mask = select(whole.table, each.conditions)
        own, taken = mask & ~taken, taken | mask
        assert (each.size, each.added) == (whole.target.size(mask), whole.target.size(own))
        exact = question.estimate(mask), question.estimate(~mask), question.covered(taken)
        assert (each.estimate, each.rest, each.covered) == pytest.approx(exact)
        low, high = question.interval(mask)
        assert each.interval == pytest.approx((low, high), abs=0.2 * (high - low))
        for ours, theirs in zip(
            *(contributions(p, each.conditions) for p in (found.problem, whole)), strict=True
        ):
            assert ours[1:] == pytest.approx(theirs[1:])
        values = [[d.value for d in p.details(each.conditions)] for p in (found.problem, whole)]
        assert values[0] == pytest.approx(values[1])
        if "period" in asked:
            assert each.change.part == pytest.approx(question.change_in(own).part)
            assert found.change.after == pytest.approx(
                question.whole.after.figure(question.is_total)
            )


def test_a_rare_class_is_kept_in_and_biases_no_figure(file, visits):
    found = sampled(file, "rare")
    problem, rate = found.problem, visits["rare"].mean()
    assert problem.target.values.mean() > 4 * rate and "more of the rare class" in found.answer
    assert problem.question.overall == pytest.approx(rate, rel=0.25)
    assert found.held_out.checks[0].level == pytest.approx(found.subgroups[0].estimate, rel=0.3)


def test_every_page_shows_a_sample_with_more_of_a_rare_class(file, explorer, tmp_path):
    app = explorer("search", file, target="rare", only=["a", "kind"], sample_rows=2000).search()
    first = app.workspace.result.subgroups[0]
    for page in ("data", "cuts", "explore"):
        assert not app.go_to(page).errors
    assert f"Of the {first.size:,} rows" in app.words
    for panel in ("Inspect", "Compare", "Edit the rule", "Test", "Hand on"):
        assert not app.button_group("panel").set_value(panel).run().errors
    app.text_input("marked-path").set_value(str(tmp_path / "all.parquet")).run()
    app.button("write-marked").click().run().settle()
    assert pd.read_parquet(tmp_path / "all.parquet")["subgroup_1"].sum() == first.size
    assert "exists already" in app.button("write-marked").click().run().settle().errors[0]


def test_units_stay_whole(tmp_path):
    random = np.random.default_rng(1)
    customers = np.repeat(np.arange(3000), 6)
    frame = pd.DataFrame({"customer_id": [f"C{each}" for each in customers]})
    frame["a"], frame["b"] = random.normal(size=3000)[customers], random.normal(size=len(frame))
    frame["y"] = random.normal(size=3000)[customers] + frame["b"] + (frame["a"] > 0)
    frame.to_parquet(tmp_path / "a.parquet")
    found = hs.discover(tmp_path, target="y", sample_rows=2400)
    assert set(found.problem.table.frame["customer_id"].value_counts()) == {6}
    assert found.units == found.to_json()["sample"]["whole_units"] == ["customer_id"]


def test_rows_that_come_many_times_over_are_sampled_evenly(visits, tmp_path):
    visits[["kind", "month", "y"]].to_parquet(tmp_path / "a.parquet")
    sample = hs.discover(tmp_path, target="y", sample_rows=2000).problem.table.frame
    assert 1800 < len(sample) < 2200
    assert sample["kind"].value_counts(normalize=True).between(0.2, 0.3).all()


def test_the_seed_chooses_the_sample(file):
    first, again, other = (sampled(file, "y", sample_seed=n).problem.table.frame for n in (0, 0, 1))
    assert first.equals(again) and len(set(first["a"]) & set(other["a"])) < 400


def test_a_question_with_a_model_says_what_is_of_the_sample(file, visits):
    found = hs.discover(file, target="spent", slope_on="days", sample_rows=2000, ignore=["y"])
    assert found.subgroups[0].size == select(load_table(file), found.subgroups[0].conditions).sum()
    assert "the slope, any fitted model, the proof" in found.answer
    assert found.held_out.is_outside and found.held_out.checks[0].holds


def test_a_saved_analysis_opens_without_the_table(visits, tmp_path):
    visits.to_parquet(path := tmp_path / "a.parquet")
    found = sampled(path, "rare")
    hs.save_analysis(found, tmp_path / "a.hassescope")
    path.unlink()
    again, raw, _ = hs.open_analysis(tmp_path / "a.hassescope")
    assert again.to_json() == found.to_json()
    assert f"{found.subgroups[0].size:,}" in hs.export(again, ".html").decode()

    other = hs.discover(raw, target="y")  # Without the rows that were added for the rare class.
    assert len(other.problem.table) == raw.sampling.plain < len(raw.frame)
    assert "all rows were not counted" in other.answer


def test_a_file_past_the_limits_is_sampled(visits, tmp_path, monkeypatch):
    visits.to_csv(path := tmp_path / "a.csv", index=False, sep=";", decimal=",")
    for name, value in {"ROWS": 5000, "LOADED_ROWS": 4000}.items():
        monkeypatch.setattr(limits, name, value)
    words = ["discover", str(path), "--target", "y", "--json", "--mark-output", f"{tmp_path}/m.csv"]
    found = json.loads(CliRunner().invoke(main, words).stdout)
    marked = pd.read_csv(tmp_path / "m.csv")
    assert found["rows"] == len(marked) == ROWS > 5 * found["sample"]["rows"]
    assert found["subgroups"][0]["size"] == marked["subgroup_1"].sum()
    assert {each["column"] for each in found["subgroups"][0]["conditions"]} == {"a", "kind"}
    with pytest.raises(hs.LimitError):
        hs.read_table(path)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("sample_rows", [None, 1000])
def test_partitions_are_columns(visits, tmp_path, suffix, sample_rows):
    frame = visits[["a", "y", "kind"]][:3000].sort_values("kind", ignore_index=True)
    for kind, part in frame.groupby("kind"):
        (folder := tmp_path / "sales" / f"kind={kind}").mkdir(parents=True)
        getattr(part.drop(columns="kind"), f"to_{suffix}")(folder / f"0.{suffix}", index=False)
    (tmp_path / "sales" / "_SUCCESS").touch()
    getattr(frame, f"to_{suffix}")(file := tmp_path / f"all.{suffix}", index=False)
    sources = file, tmp_path / "sales", f"{tmp_path}/sales/*/*.{suffix}"
    results = [hs.discover(each, target="y", sample_rows=sample_rows) for each in sources]
    assert results[0].subgroups == results[1].subgroups == results[2].subgroups != []


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_with_differing_columns_are_named(visits, tmp_path, suffix, monkeypatch):
    for name, columns in {"a": ["a", "y"], "b": ["days", "y"]}.items():
        getattr(visits[columns][:200], f"to_{suffix}")(tmp_path / f"{name}.{suffix}", index=False)
    for most in (10**9, 0):
        monkeypatch.setattr(limits, "LOADED_CSV_BYTES", most)
        with pytest.raises(hs.InputError, match=f"b.{suffix} lacks 'a' and also has 'days'"):
            hs.discover(tmp_path, target="y")


def test_a_sample_is_not_taken_for_a_whole_period(file, visits):
    sample = read_or_sample(file, hs.Settings(sample_rows=1000))
    with pytest.raises(hs.InputError, match="Only a sample of visits"):
        hs.two_periods(sample, visits)
