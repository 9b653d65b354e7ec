import datetime
import errno
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hassescope as hs
from hassescope.base import limits
from hassescope.discovery import result, trials
from hassescope.discovery.problem import prepare
from hassescope.discovery.solving import solve
from hassescope.discretization import cuts
from hassescope.model.table import Column
from hassescope.questions import SavedQuestion
from hassescope.reading import Upload, load_table
from hassescope.search import results
from hassescope.sharing import code, export, schema
from hassescope.sharing.upgrading import from_version_2
from planted import QUESTIONS, planted_for

# These stand for the files that users have, and are never written again.
VERSION_1 = Path(__file__).with_name("version-1.hassescope")
HALF_OF_VERSION_1 = Path(__file__).with_name("version-1-holdout.hassescope")
VERSION_2 = Path(__file__).with_name("version-2.hassescope")


def awkward_frame():
    random = np.random.default_rng(0)
    size = random.choice(["S", "M", "L"], 90)
    mixed = np.array([1, 2.5, "?", None, datetime.date(2024, 1, 2), True], object)
    columns = {
        "x": random.normal(size=90).round(2),
        "size": pd.Categorical(size, ["S", "M", "L"], ordered=True),
        "code": pd.Categorical(random.integers(3, size=90)),
        "band": pd.cut(random.random(90), 3),
        "when": pd.date_range("2024-01-01", periods=90, tz="Europe/Paris"),
        "nullable": pd.array([1, None, 3, 8, 9] * 18, "Int64"),
        "mixed": random.choice(mixed, 90),
        "label": random.choice(["a", "b", None], 90),
        "y": np.where(np.arange(90) % 30 == 0, np.nan, (size == "L") * 2 + random.random(90)),
    }
    return pd.DataFrame(columns).set_axis([f"row {n // 2}" for n in range(90)])


@pytest.fixture(scope="module")
def discovery():
    return hs.discover(awkward_frame(), target="y", top=3)


def reopened(data):
    return hs.open_analysis(Upload("saved.hassescope", data))


def repacked(data, member="analysis.json", change=bytes, method=zipfile.ZIP_DEFLATED):
    old, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return file.getvalue()


def with_manifest(data, edit):
    def change(text):
        manifest = json.loads(text)
        edit(manifest)
        return json.dumps(manifest)

    return repacked(data, change=change)


def assert_comes_back(saved):
    positions = {"diagram": [(0.5, -1.0)]}
    opened, _, opened_positions = reopened(export(saved, ".hassescope", positions))
    assert opened_positions == positions
    for name in set(saved.__dataclass_fields__) - {"problem"}:
        assert getattr(opened, name) == getattr(saved, name)
    assert opened.to_json() == saved.to_json()
    back, problem = opened.problem, saved.problem
    assert vars(back.cuts) == vars(problem.cuts)
    for name in ("columns", "notices", "name", "separator", "encoding", "read_as"):
        assert getattr(back.table, name) == getattr(problem.table, name)
    pd.testing.assert_frame_equal(back.table.frame, problem.table.frame, check_index_type=False)
    assert (back.context.columns == problem.context.columns).all()
    assert back.question.scored.values == pytest.approx(problem.question.scored.values)
    return opened


@pytest.mark.parametrize("method", [None, "permutation", "holdout"])
def test_everything_comes_back(discovery, method):
    assert_comes_back(hs.validate(discovery, method, repeats=19) if method else discovery)


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_question_comes_back_with_all_that_was_done(question, monkeypatch):
    frame, options = planted_for(question, rows=500)
    found = hs.discover(frame, top=1, **options)
    half = hs.validate(found, "holdout")
    found = found.with_test(half.held_out).with_edited([hs.Condition("kind", "in", ["Red"])])
    found = found.with_test(hs.apply_rules(found, planted_for(question, 1, 200)[0]))
    monkeypatch.setattr("hassescope.questions.fitting.CrossFit.__init__", None)
    assert assert_comes_back(found).second_file.checks[-1].number is None
    assert assert_comes_back(half).problem.target.size() == half.problem.target.size()


NAMES = st.lists(
    st.sampled_from(["null", "inf", "true", "1", "a,b", "ß", "count", "place"]) | st.text("aé<,'"),
    min_size=4,
    max_size=4,
    unique=True,
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    NAMES,
    st.sampled_from([1e-300, 1, 1e300]),
    st.fixed_dictionaries(
        {"target": st.sampled_from(["y", "amount"])},
        optional={
            "direction": st.just("low"),
            "evidence": st.just(1),
            "negations": st.just(True),
            "min_size": st.sampled_from([0.1, 12]),
            "own_cuts": st.just({"x": [0.25]}),
        },
    ),
    st.sampled_from([None, "holdout"]),
)
def test_what_is_written_is_read_back(names, scale, options, method):
    random = np.random.default_rng(0)
    codes = random.integers(4, size=150)
    amount = random.normal(size=150) + 3 * (codes < 2)
    columns = {"x": random.random(150), "y": amount > 1.5, "amount": amount * scale}
    frame = pd.DataFrame({f"{names[0]}!": np.take(names, codes), **columns})
    ignored = "amount" if options["target"] == "y" else "y"
    found = hs.discover(frame, top=2, memory_limit=50, ignore=ignored, **options)
    assert_comes_back(hs.validate(found, method) if method else found)


def test_an_endless_figure_comes_back(discovery):
    endless = msgspec.structs.replace(discovery.subgroups[0], interval=(-np.inf, np.inf))
    findings = msgspec.structs.replace(discovery.findings, subgroups=(endless,))
    assert_comes_back(replace(discovery, findings=findings))


def test_skipped_rows_and_the_way_of_reading_come_back():
    rows = "".join(f"r{n % 3};{n},5;{n % 3 == 0}\n" for n in range(60))
    text = f"region;price;y\n{rows}Total;1800,0;\n"
    found = hs.discover(Upload("sales.csv", text.encode()), target="y")
    opened, rule = assert_comes_back(found), [hs.Condition("price", ">", 30)]
    assert opened.problem.table.skipped["region"].tolist() == ["Total"]
    assert (opened.problem.table.separator, opened.provenance.file) == (";", "sales.csv")
    assert hs.sql_where(opened, rule) == hs.sql_where(found, rule)


def test_a_half_whose_counts_look_like_a_class_comes_back_as_numbers():
    frame = planted_for("rate")[0].assign(y=lambda frame: (frame["y"] == "yes") * 1)
    frame.loc[0, "y"] = 2
    halves = [hs.validate(hs.discover(frame, target="y"), "holdout", seed=n) for n in range(4)]
    assert {half.problem.target.values.max() for half in halves} == {1, 2}
    assert all(assert_comes_back(half).subgroups[0].positives is None for half in halves)


@pytest.mark.parametrize(
    "live",
    [
        *(hs.Settings, hs.Condition, hs.Cuts, cuts.Cut, cuts.Step, Column, SavedQuestion),
        *(results.Subgroup, results.Findings, results.Moment, result.Provenance, result.Split),
        *(trials.Shuffles, trials.Trial, trials.RuleCheck),
    ],
)
def test_the_schema_has_a_place_for_every_field(live):
    """If this fails, the format needs a new version."""
    parts = (schema.table, schema.question, schema.search, schema.trials)
    classes = {name: each for part in parts for name, each in vars(part).items()}
    stored = classes["Question" if live is SavedQuestion else live.__name__]
    fields = getattr(live, "__struct_fields__", None) or live.__dataclass_fields__
    assert set(stored.__struct_fields__) - {"categories", "mixed"} == set(fields)


def test_a_save_that_fails_leaves_the_old_file(discovery, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "a.hassescope").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(hs.InputError, match="No space"):
        hs.save_analysis(discovery, file)
    assert file.read_bytes() == b"old"


def test_saved_rows_of_a_frame_are_not_taken_for_the_file_that_it_came_from():
    found = hs.discover(hs.load_sample("penguins").head(200), target="sex", top=1)
    opened, source, _ = reopened(export(found, ".hassescope"))
    again = solve(prepare(load_table(source, found.settings), found.settings), found.settings)
    assert opened.provenance.file is again.provenance.file is None


def test_the_saved_source_can_be_searched_again(discovery, tmp_path):
    hs.save_analysis(discovery, tmp_path / "a.hassescope")
    source = hs.open_analysis(tmp_path / "a.hassescope").source
    assert len(source.frame) == 90
    assert hs.discover(source, discovery.settings).subgroups == discovery.subgroups


def test_every_setting_is_written_even_at_its_default(discovery):
    archive = zipfile.ZipFile(io.BytesIO(export(discovery, ".hassescope")))
    written = json.loads(archive.read("analysis.json"))["settings"]
    assert sorted(written) == sorted(hs.Settings.__struct_fields__)


def test_a_file_of_version_1_opens_whole_and_without_a_search(monkeypatch):
    monkeypatch.setattr("hassescope.search.round.Round.advance", None)
    monkeypatch.setattr("hassescope.discovery.problem.subgroup_cuts", None)
    discovery, source, positions = hs.open_analysis(VERSION_1)
    table, best = discovery.problem.table, discovery.subgroups[0]
    assert (source.name, source.frame.shape, len(table)) == ("penguins.csv", (86, 9), 82)
    assert source.frame["seen"].iloc[2] == "07/01/2024"
    assert table.frame["seen"].iloc[1] == pd.Timestamp("2024-01-07")
    assert table.frame["island"].cat.categories.tolist() == ["Dream", "Biscoe", "Torgersen"]
    assert (discovery.settings.target, discovery.settings.ignore) == ("sex", ("year",))
    assert 4321 in discovery.problem.cuts["body_mass_g"]
    assert best.rule == "bill_depth_mm ≤ 19 and flipper_length_mm ≤ 215 and seen ≤ 2024-06-06"
    assert (best.size, best.positives, best.p_value) == (38, 34, 0.05)
    assert len(discovery.validation.null) == 19 and discovery.findings.trace
    assert positions == {"diagram": [(0.5, -1.0)]}
    assert best.rule in export(discovery, ".csv").decode()


def test_the_settings_of_version_1_keep_their_meaning():
    discovery, source, _ = hs.open_analysis(VERSION_1)
    old, best = discovery.settings, discovery.subgroups[0]
    assert (old.tests_evidence, old.groups_categories, old.quantiles) == (False, False, 5)
    again = hs.discover(source, old)
    assert again.problem.cuts.printed() == discovery.problem.cuts.printed()
    assert (again.subgroups[0].size, again.subgroups[0].quality) == (
        38,
        pytest.approx(best.quality),
    )
    assert (best.earned, best.estimate, best.added) == (None, 34 / 38, 38)
    assert discovery.problem.table.columns["seen"].day_first
    assert "earlier release" in code.caveat(discovery)
    assert_comes_back(discovery)


def test_a_half_of_version_1_counts_only_its_listed_rules():
    half = hs.open_analysis(HALF_OF_VERSION_1).discovery
    [check], [best] = half.validation.checks, half.subgroups
    assert (check.number, check.size, check.level, check.p_value) == (1, 50, 0.54, best.p_value)
    assert "does not hold up" in half.validation.summary
    assert "at least 50 rows" in half.verdict and "min_size=100" in code.python_code(half)


def test_a_file_of_version_2_opens_whole_and_without_a_search(monkeypatch):
    monkeypatch.setattr("hassescope.search.round.Round.advance", None)
    monkeypatch.setattr("hassescope.questions.fitting.CrossFit.__init__", None)
    found, source, positions = hs.open_analysis(VERSION_2)
    best, question = found.subgroups[0], found.problem.question
    assert (source.name, source.separator, len(source.skipped)) == ("trial.csv", ";", 1)
    assert (question.figure_name, question.target.size(), len(source.frame)) == ("effect", 450, 300)
    assert best.conditions == (hs.Condition("site", "in", ("east", "north")),)
    assert question.estimate(found.problem.context.mask(best.generator)) == pytest.approx(
        best.estimate
    )
    assert (best.earned, best.p_value, len(found.shuffles.null)) == (True, 0.05, 19)
    assert (found.held_out.seed, found.second_file.file) == (3, "later.csv")
    assert found.second_file.checks[-1].conditions == found.edited
    assert positions == {"diagram": [(0.5, -1.0)]}


def test_a_newer_file_asks_for_an_upgrade():
    newer = with_manifest(VERSION_1.read_bytes(), lambda m: m.update(version=99, findings="other"))
    with pytest.raises(hs.InputError, match=r"newer Hassescope.*Upgrade"):
        reopened(newer)


def test_a_file_cannot_name_a_scheduler():
    def edit(manifest):
        manifest["settings"]["scheduler"] = "unused"

    with pytest.raises(hs.InputError, match="scheduler"):
        reopened(with_manifest(VERSION_1.read_bytes(), edit))


def test_figures_that_the_rows_do_not_bear_out_are_refused():
    def edit(manifest):
        manifest["findings"]["subgroups"][0]["size"] += 1

    with pytest.raises(hs.InputError, match="do not fit its rows"):
        reopened(with_manifest(VERSION_1.read_bytes(), edit))


@pytest.mark.parametrize("data", [b"a,b\n1,2\n", b"PK\5\6" + bytes(18), b"\x80\x04N."])
def test_other_files_get_one_message(data):
    with pytest.raises(hs.InputError, match="cannot be read as a saved analysis"):
        reopened(data)


def test_unpacking_is_bounded(monkeypatch):
    monkeypatch.setattr(limits, "MANIFEST_BYTES", 1_000_000)
    swollen = repacked(VERSION_1.read_bytes(), change=lambda text: text + b" " * 2_000_000)
    with pytest.raises(hs.LimitError, match="unpacked bytes"):
        reopened(swollen)
    with pytest.raises(hs.InputError, match="unknown method"):
        reopened(repacked(VERSION_1.read_bytes(), method=zipfile.ZIP_BZIP2))


def usable_or_refused(data):
    with suppress(hs.InputError):
        opened = reopened(data).discovery
        for suffix in (".csv", ".json", ".html"):
            assert export(opened, suffix)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.sampled_from([None, "analysis.json", "cells.parquet", "values.parquet"]),
    st.randoms(use_true_random=True),
)
def test_damaged_bytes_give_a_result_or_a_message(member, random):
    def damage(data):
        at = random.randrange(len(data))
        return data[:at] + random.randbytes(random.randrange(3)) + data[at + random.randrange(3) :]

    data = VERSION_1.read_bytes()
    usable_or_refused(repacked(data, member, damage) if member else damage(data))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.sampled_from([VERSION_1, VERSION_2]),
    st.data(),
    st.sampled_from([None, -1, 0, 10**30, 1e308, "", "x", "nan", [], {}, True, [[]]]),
)
def test_any_value_in_the_manifest_gives_a_result_or_a_message(file, data, value):
    def edit(node):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5)):
            edit(node[key])
        else:
            node[key] = value

    usable_or_refused(with_manifest(file.read_bytes(), edit))


def test_an_analysis_that_recorded_no_notations_exports_conversions():
    days = pd.date_range("2024-01-10", periods=40).strftime("%d.%m.%Y")
    frame = pd.DataFrame({"day": days, "sum": [f"({n}.000,50)" for n in range(1, 41)]})
    file = Upload("a.csv", frame.assign(y=[0] * 20 + [1] * 20).to_csv(index=False).encode())
    found = hs.discover(file, target="y", unit=())
    with zipfile.ZipFile(io.BytesIO(hs.export(found, ".hassescope"))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["analysis.json"]) | {"version": 2}
    for column in manifest["table"]["columns"]:
        del column["date_format"], column["factors"]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in (members | {"analysis.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    old = hs.open_analysis(Upload("a.hassescope", data.getvalue())).discovery
    rule = [hs.Condition("day", ">", "2024-02-01"), hs.Condition("sum", ">", -30_000)]
    assert hs.sql_where(old, rule) == hs.sql_where(found, rule)
    assert " IN (" not in hs.sql_where(old, rule)


def test_what_version_2_guessed_becomes_a_setting():
    def upgraded(choices, **asked):
        columns = [
            {"name": "arm", "kind": "category", "categories": ["ad", "psa", "tv"]},
            {"name": "p", "kind": "number", "categories": None},
        ]
        old = {
            "settings": dict.fromkeys(["treatment", "event", "prediction"]) | asked,
            "question": {"positive": "no", "choices": choices},
            "table": {"columns": columns},
        }
        return hs.Settings(target="y", **from_version_2(old)["settings"])

    effect = upgraded({"treated": "ad"}, treatment="arm")
    assert (effect.treated, effect.control) == ("ad", "")
    assert upgraded({"positive": "S"}, event="state").positive == "S"
    assert upgraded({}, prediction="p").probability_of == "no"
    assert hs.open_analysis(VERSION_2).discovery.settings.treated
