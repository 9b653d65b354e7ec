import json

import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope_explorer.cli import main

PENGUINS = hs.load_sample("penguins")
NEW = PENGUINS.drop(columns="species")[::7].reset_index(drop=True)


@pytest.fixture
def discover(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PENGUINS.to_csv("old.csv", index=False)
    NEW.to_csv("new.csv", index=False, sep=";")
    start = ["discover", "old.csv", "--target", "species", "--top", "1"]
    return lambda options: CliRunner().invoke(main, [*start, *options.split()])


def test_new_rows_are_written_with_their_marks(discover):
    assert discover("--mark new.csv --mark-output out.xlsx").exit_code == 0
    written, found = (
        hs.read_table("out.xlsx"),
        hs.discover(PENGUINS, target="species", top=1),
    )
    assert written.columns.tolist() == [*NEW.columns, "subgroup_1"]
    assert written["subgroup_1"].tolist() == found.members(NEW).iloc[:, 0].tolist()
    assert written["body_mass_g"].equals(NEW["body_mass_g"].astype(written["body_mass_g"].dtype))


def test_each_class_is_searched_tested_and_marked(discover):
    result = discover("--each-class --validate holdout --json --mark-output out.csv")
    classes, written = json.loads(result.stdout)["classes"], pd.read_csv("out.csv")
    assert [*classes] == ["Adelie", "Chinstrap", "Gentoo"]
    for name, each in classes.items():
        assert each["held_out"]["checks"][0]["p_value"] < 0.001
        assert written["species"][written[f"{name}_subgroup_1"] == 1].mode()[0] == name
    assert "== species = Gentoo ==" in discover("--each-class").stdout


def test_a_list_without_rules_marks_nothing(discover):
    assert (
        discover("--only year --min-size 300 --mark new.csv --mark-output out.csv").exit_code == 0
    )
    assert pd.read_csv("out.csv").shape == NEW.shape


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--mark new.csv", "needs --mark-output"),
        ("--mark new.csv --mark-output new.csv", "will not be overwritten"),
        ("--mark-output old.csv", "will not be overwritten"),
        ("--mark-output a.csv --output a.csv", "the same file"),
        ("--mark-output a.html", "must end in"),
        ("--each-class --output a.hassescope", "one class"),
        ("--each-class --positive Gentoo", "--positive cannot name one"),
    ],
)
def test_what_cannot_be_written_is_refused_at_once(discover, options, message):
    result = discover(options)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr
