import json

import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.base.writing import WriteError
from hassescope_explorer.cli import contexts, main, terminal

PLANETS = str(hs.sample_path("planets"))
FLATS = "flat,rooms,view\nA,1,sea\nB,2,yard\nC,3,sea\nD,2,park\nE,1,yard\nF,3,park\n"


@pytest.fixture(autouse=True)
def in_a_quiet_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 3600)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flats.csv").write_text(FLATS)


def run(*arguments, typed=None, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), typed, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def printed_json(*arguments, typed=None):
    return json.loads(run(*arguments, "--json", typed=typed).stdout)


def test_the_basis_is_listed_by_name():
    listed = printed_json("implications", PLANETS)["implications"]
    assert (len(listed), listed[0]) == (
        10,
        {"premise": ["far"], "conclusion": ["moon"], "support": 5},
    )
    assert (
        printed_json("implications", PLANETS, "--min-support", "50%")["implications"] == listed[:1]
    )
    assert printed_json("implications", PLANETS, "--min-support", "100%")["implications"] == []


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_the_rules_are_those_of_python_in_every_format(suffix, tmp_path):
    rules = hs.association_rules(hs.read_context(PLANETS), 2, 0.7, all_rules=True).sort_by("lift")
    wanted = ["--min-support", 2, "--min-confidence", "70%", "--all-rules", "--sort", "lift"]
    file = tmp_path / f"rules{suffix}"
    assert (
        run("implications", PLANETS, *wanted, "--output", file).stdout == f"{len(rules)} rules.\n"
    )
    if suffix == ".json":
        written = pd.DataFrame(json.loads(file.read_bytes())["rules"])
    else:
        written = pd.read_csv(file) if suffix == ".csv" else hs.read_table(file)
    assert written["lift"].tolist() == pytest.approx(rules.lifts)


def test_an_implication_is_derived_or_refuted():
    derived = printed_json("implications", PLANETS, "--if", "no moon", "--then", "near")
    refuted = printed_json("implications", PLANETS, "--if", "moon", "--then", "far")
    assert (derived["holds"], derived["steps"][-1]["gained"]) == (True, ["near"])
    assert (refuted["holds"], refuted["counterexamples"]) == (False, ["Earth", "Mars"])


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["implications", PLANETS, "--output", "out.csv"], "far → moon"),
        (["lattice", PLANETS, "--output", "out.svg"], "{far, moon}"),
        (["lattice", PLANETS, "--output", "out.cxt"], "Pluto"),
        (["reduce", PLANETS, "--output", "out.cxt"], "Pluto"),
    ],
)
def test_a_failed_write_does_not_lose_the_result(arguments, shown, monkeypatch):
    def fail(*_):
        raise WriteError("The disk is full.")

    monkeypatch.setattr(contexts, "write_file", fail)
    result = run(*arguments, status=1)
    assert shown in result.stdout and "The disk is full." in result.stderr


def test_objects_are_listed_by_name_or_by_their_row_from_one():
    named = printed_json("lattice", "flats.csv", "--objects")["concepts"]
    numbered = printed_json("lattice", "flats.csv", "--objects", "--ignore", "flat")["concepts"]
    assert (named[0]["extent"], numbered[0]["extent"]) == (list("ABCDEF"), list("123456"))


def test_the_scaled_context_is_written(tmp_path):
    (tmp_path / "size.csv").write_text("rooms,cosy\n3,\n2,X\n1,X\n")
    scales = ["--conceptual-scale", "rooms", "size.csv", "--conceptual-scale", "view", "nominal"]
    result = run("lattice", "flats.csv", *scales, "--output", "flats.cxt")
    assert result.stdout == "6 objects and 4 attributes.\n"
    assert hs.read_context("flats.cxt").extent("rooms: cosy") == list("ABDE")


def test_the_context_of_a_huge_lattice_is_written_too():
    run("lattice", hs.sample_path("chess"), "--output", "chess.cxt")
    assert hs.read_context("chess.cxt").n_objects == 3196


def test_the_iceberg_and_the_aoc_poset_say_what_they_are():
    assert (
        "4 concepts with at least 5 objects" in run("lattice", PLANETS, "--min-support", 0.5).stdout
    )
    assert "9 concepts in the AOC poset" in run("lattice", PLANETS, "--aoc").stdout


def test_a_nested_diagram_is_drawn(tmp_path):
    run("lattice", "flats.csv", "--outer", "view", "--output", "nested.svg")
    assert "view = sea" in (tmp_path / "nested.svg").read_text("utf-8")


def test_the_reduced_context_has_the_same_lattice():
    printed = printed_json("reduce", PLANETS, "--arrows", "--output", "reduced.csv")
    assert (len(printed["objects"]), len(printed["down"])) == (5, 9)
    assert len(hs.build_lattice(hs.read_context("reduced.csv"))) == 12


def test_a_dialogue_is_refused_undone_saved_and_resumed():
    start = ["explore-attributes", "--attributes", "a, b", "--save", "talk.json"]
    typed = ["what", "n", "x", "y", "y", "n", "x", "?", "n", "quit"]
    first = run(*start, typed="\n".join(typed))
    assert "'x' is no counterexample" in first.stderr and "Not finished" in first.stdout
    assert "--resume" in run(*start, status=1).stderr
    typed = ["n", "z", "n", "n", "y", "u", "y", "y"]
    done = printed_json("explore-attributes", "--resume", "talk.json", typed="\n".join(typed))
    assert [each["premise"] for each in done["implications"]] == [["a"], ["b"]]
    assert done["finished"] and hs.open_exploration("talk.json").finished


def test_the_background_is_not_asked_about():
    start = ["explore-attributes", PLANETS, "--background", "far -> moon"]
    assert len(printed_json(*start, typed="y\n" * 10)["implications"]) == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["implications", PLANETS, "--min-confidence", 90], "from 0 to 1"),
        (["implications", PLANETS, "--min-support", "nan"], "minimum support"),
        (["implications", PLANETS, "--if", "far"], "--then"),
        (["implications", PLANETS, "--then", "mon"], "Did you mean 'moon'"),
        (["implications", PLANETS, "--sort", "lift"], "--min-confidence"),
        (["lattice", PLANETS, "--aoc", "--stable", 3], "Choose one"),
        (["lattice", PLANETS, "--outer", "far"], "--output"),
        (["lattice", "flats.csv", "--conceptual-scale", "rooms", "odd"], "neither a file nor"),
        (["explore-attributes"], "Start from"),
        (["explore-attributes", PLANETS, "--background", "far"], "A, B -> C"),
    ],
)
def test_bad_input_gets_one_message(arguments, cause):
    [message] = run(*arguments, status=1).stderr.splitlines()
    assert cause in message
