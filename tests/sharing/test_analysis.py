import datetime
import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hassescope as hs
from hassescope.base import limits
from hassescope.reading import Upload
from hassescope.sharing import export

VERSION_1 = Path(__file__).with_name("version-1.hassescope")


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


@pytest.mark.parametrize("method", [None, "permutation", "holdout"])
def test_everything_comes_back(discovery, method):
    saved = hs.validate(discovery, method, repeats=19) if method else discovery
    positions = {"diagram": [(0.5, -1.0)]}
    analysis = reopened(export(saved, ".hassescope", positions))
    opened = analysis.discovery
    assert analysis.positions == positions
    assert (opened.settings, opened.findings) == (saved.settings, saved.findings)
    assert (opened.validation, opened.notices) == (saved.validation, saved.notices)
    assert opened.to_json() == saved.to_json()
    assert vars(opened.problem.cuts) == vars(saved.problem.cuts)
    assert opened.problem.table.columns == saved.problem.table.columns
    pd.testing.assert_frame_equal(opened.problem.table.frame, saved.problem.table.frame)
    assert (opened.problem.context.columns == saved.problem.context.columns).all()
    assert (opened.problem.target.values == saved.problem.target.values).all()


def test_the_saved_source_can_be_searched_again(discovery, tmp_path):
    hs.save_analysis(discovery, tmp_path / "a.hassescope")
    source = hs.open_analysis(tmp_path / "a.hassescope").source
    assert len(source.frame) == 90
    assert hs.discover(source, discovery.settings).subgroups == discovery.subgroups


def test_every_setting_is_written_even_at_its_default(discovery):
    archive = zipfile.ZipFile(io.BytesIO(export(discovery, ".hassescope")))
    assert (
        tuple(json.loads(archive.read("analysis.json"))["settings"])
        == hs.Settings.__struct_fields__
    )


def test_a_file_of_version_1_opens_whole_and_without_a_search(monkeypatch):
    monkeypatch.setattr("hassescope.search.engine.Round.advance", None)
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


def test_a_newer_file_asks_for_an_upgrade():
    newer = with_manifest(VERSION_1.read_bytes(), lambda m: m.update(version=2, findings="other"))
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
@given(st.data(), st.sampled_from([None, -1, 0, 10**30, 1e308, "", "x", [], {}, True, [[]]]))
def test_any_value_in_the_manifest_gives_a_result_or_a_message(data, value):
    def edit(node):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5)):
            edit(node[key])
        else:
            node[key] = value

    usable_or_refused(with_manifest(VERSION_1.read_bytes(), edit))
