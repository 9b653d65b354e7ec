import errno
import json
import re
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.base.formatting import percent
from hassescope_explorer.cli import main, options, terminal
from planted import planted_for

CHESS, GLASS, PLANETS = (str(hs.sample_path(name)) for name in ["chess", "glass", "planets"])
CREDIT = str(hs.sample_path("german-credit"))
PROCESS = [sys.executable, "-m", "hassescope_explorer"]


@pytest.fixture(autouse=True)
def no_progress_bar(monkeypatch):
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 3600)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def printed_json(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=pytest.fail)


def refusal(*arguments):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    return message


def test_every_setting_has_an_option():
    assert set(options.EVERYTHING) == set(hs.Settings.__struct_fields__)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *PROCESS[1:], "discover", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--max-conditions" in done.stdout
    assert not imported & {"numpy", "pandas", "numba", "streamlit"}


def test_discover_has_the_defaults_of_the_library():
    printed = printed_json("discover", GLASS, "--target", "Type")
    assert printed == hs.discover(GLASS, target="Type").to_json()
    assert set(printed["subgroups"][0]["conditions"][0]) == {"column", "op", "value"}


def test_without_the_test_of_evidence_the_front_is_the_papers():
    arguments = ["--positive", "won", "--evidence", 1, "--no-group-categories", "--top", 1]
    printed = printed_json("discover", CHESS, "--target", "class", *arguments)
    assert (printed["rows"], printed["attributes"], printed["theta"]) == (3196, 73, 1)
    assert {(3, 1326), (106, 1002)} <= {(each["delta"], each["size"]) for each in printed["front"]}


def test_text_opens_with_the_answer_and_fits_a_terminal():
    text = run("discover", CREDIT, "--target", "class").stdout
    found, words = hs.discover(CREDIT, target="class"), " ".join(text.split())
    assert words.startswith(found.answer) and words.endswith(f"{found.ending} {found.verdict}")
    for number, each in enumerate(found.subgroups, 1):
        assert f"{number}. {each.rule} Rate {percent(each.estimate)} (" in words
        assert f"{percent(each.covered)} covered so far" in words
    assert f"Adds {found.subgroups[1].added} rows" in words
    assert max(map(len, text.splitlines())) <= 100


def test_each_condition_shows_what_it_contributes(tmp_path):
    frame = planted_for("rate")[0]
    frame.to_csv(file := tmp_path / "planted.csv", index=False)
    red = frame["y"][frame["kind"] == "Red"]
    without_x = f"Without x: {percent((red == 'yes').mean())} in {len(red)} rows"
    assert without_x in run("discover", file, "--target", "y").stdout
    first, _ = printed_json("discover", file, "--target", "y")["subgroups"][0]["contributions"]
    assert (first["condition"]["column"], first["size_without"]) == ("x", len(red))


def test_a_rule_that_is_not_earned_or_not_tested_says_so(tmp_path):
    planted_for("mean")[0].drop(columns="amount").to_csv(file := tmp_path / "a.csv", index=False)
    text = run("discover", file, "--target", "kind").stdout
    assert text.startswith("Nothing stands out") and "Not a finding" in text
    assert "add --validate" in run("discover", file, "--target", "kind", "--evidence", 1).stdout


def test_a_rule_that_is_best_only_among_the_stable_ones_is_not_called_plainly_best(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["a", "b"], (600, 8))).add_prefix("c")
    frame["c0"] = random.choice(["a", "b"], 600, p=[0.75, 0.25])
    frame["y"] = random.random(600) < np.where(frame["c0"] == "a", 0.8, 0.2)
    frame.to_csv(file := tmp_path / "coins.csv", index=False)
    arguments = ["discover", file, "--target", "y", "--textbook", "-L", 10, "--top", 1]
    printed = printed_json(*arguments)
    assert printed["theta"] > 1 and printed["subgroups"][0]["certified"]
    assert f"proven best with Δ ≥ {printed['theta']:,}" in run(*arguments).stdout


def test_a_minimum_size_is_a_count_a_share_or_a_percentage():
    arguments = ["discover", GLASS, "--target", "Type", "--top", 1, "--min-size"]
    found = [printed_json(*arguments, size)["subgroups"] for size in (107, 0.5, "50%")]
    assert found[0] == found[1] == found[2]
    assert found[0][0]["size"] >= 107


def test_validation_gives_p_values():
    arguments = ["discover", GLASS, "--target", "Type", "--top", 2, "--validate", "holdout"]
    assert all(0 <= each["p_value"] <= 1 for each in printed_json(*arguments)["subgroups"])
    assert "not tested" not in run(*arguments).stdout


def test_the_held_out_figure_is_printed_first():
    arguments = ["discover", CREDIT, "--target", "class", "--top", 1, "--validate", "holdout"]
    [check] = printed_json(*arguments)["validation"]["checks"]
    held, searched = re.findall(r"(Held out|Searched): rate (\S+)", run(*arguments).stdout)
    assert held == ("Held out", percent(check["level"]))
    assert searched == ("Searched", percent(check["searched_level"]))


def test_both_tests_stand_beside_the_list_of_all_rows():
    tests = ["--validate", "holdout", "--validate", "permutation", "--repeats", 19]
    printed = printed_json("discover", GLASS, "--target", "Type", "--top", 1, *tests)
    assert (printed["rows"], printed["held_out"]["rows"]) == (214, 107)
    assert printed["validation"]["method"] == "permutation"


def test_rules_applied_to_their_own_file_select_the_same_rows_and_are_not_tested():
    arguments = ["discover", GLASS, "--target", "Type", "--top", 3, "--apply", GLASS]
    printed = printed_json(*arguments)
    sizes = [each["size"] for each in printed["subgroups"]]
    assert [each["size"] for each in printed["applied"]["checks"]] == sizes
    text = run(*arguments).stdout
    assert "applied to 214 rows" in text and "holds up" not in text


def test_the_second_file_may_be_another_sheet(tmp_path):
    with pd.ExcelWriter(file := tmp_path / "years.xlsx") as workbook:
        for seed, (year, rows) in enumerate({"2023": 300, "2024": 200}.items()):
            planted_for("rate", seed, rows)[0].to_excel(workbook, sheet_name=year, index=False)
    arguments = ["--sheet", "2023", "--apply", file, "--apply-sheet", "2024"]
    applied = printed_json("discover", file, "--target", "y", *arguments)["applied"]
    assert (applied["rows"], applied["repeated"], applied["sheet"]) == (200, 0, "2024")


def test_a_failed_write_still_prints_the_result_and_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "glass.hassescope").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full)
    result = run("discover", GLASS, "--target", "Type", "--top", 1, "--output", file)
    assert (result.exit_code, file.read_bytes()) == (1, b"old")
    assert " 1. " in result.stdout and "No space left" in result.stderr


@pytest.mark.parametrize("during", ["Seeking subgroup 2", "Shuffling the target"])
def test_ctrl_c_prints_the_rules_that_were_found(during, tmp_path, monkeypatch):
    def interrupt(doing, _share):
        if doing == during:
            raise KeyboardInterrupt

    monkeypatch.setattr(terminal, "progress_bar", lambda: nullcontext(interrupt))
    arguments = ["--validate", "permutation", "--output", tmp_path / "list.csv"]
    result = run("discover", CREDIT, "--target", "class", *arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (130, [])
    assert " 1. " in result.stdout and "Interrupted" in result.stderr
    assert ("was stopped" in result.stdout) == during.startswith("Seeking")


def test_a_written_analysis_reopens(tmp_path):
    saved = tmp_path / "glass.hassescope"
    printed = printed_json("discover", GLASS, "--target", "Type", "--top", 1, "--output", saved)
    assert hs.open_analysis(saved).discovery.subgroups[0].rule == printed["subgroups"][0]["rule"]


def test_options_overrule_a_settings_file_column_by_column(tmp_path):
    settings = tmp_path / "settings.json"
    own = {"own_cuts": {"Mg": [1], "Al": [2]}, "locked": ["Al"], "ignore": ["Fe"]}
    settings.write_text(hs.Settings().replace(mode="quantile", quantiles=9, **own).to_json())
    arguments = ["--quantiles", 2, "--cut", "Mg", 2.5, "--cut", "Mg", -3, "--lock", "Mg"]
    cuts = printed_json("discretize", GLASS, "--settings", settings, *arguments)["cuts"]
    assert (cuts["Mg"], cuts["Al"], len(cuts["Na"])) == ([-3, 2.5], [2], 1)
    assert "Fe" not in cuts


def test_overrides_of_reading_reach_the_table(tmp_path):
    file = tmp_path / "bare.csv"
    file.write_text("-99;low\n-99;low\n-99;low\n1;mid\n2;high\n3;high\n4;mid\n")
    arguments = ["--header-row", 0, "--missing", "column_1", -99, "--quantiles", 2]
    printed = printed_json("lattice", file, *arguments, "--ordered", "column_2", "low,mid,high")
    names = {name for concept in printed["concepts"] for name in concept["intent"]}
    assert {"column_1 is missing", "column_2 ≤ mid"} <= names


def test_compare_names_the_modes_and_the_tree():
    arguments = ["compare", GLASS, "--target", "Type", "--folds", 2]
    methods = printed_json(*arguments)["methods"]
    assert {"global", "local", "linear-local", "quantile", "chaid"} <= set(methods)
    assert f"{methods['local']['accuracy']:.1%}" in run(*arguments).stdout


def test_lattice_edges_lead_down_the_layout():
    printed = printed_json("lattice", PLANETS, "--layout")
    concepts, edges = printed["concepts"], printed["edges"]
    assert (printed["theta"], len(concepts), len(edges)) == (1, 12, 18)
    for upper, lower in edges:
        assert set(concepts[upper]["intent"]) < set(concepts[lower]["intent"])
        assert concepts[upper]["y"] < concepts[lower]["y"]


def test_the_stable_part_is_within_its_limit():
    printed = printed_json("lattice", CHESS, "--target", "class", "--stable", 1000)
    assert (printed["theta"], len(printed["concepts"])) == (97, 997)


def test_lattice_is_drawn_to_a_file(tmp_path):
    result = run("lattice", PLANETS, "--output", tmp_path / "planets.SVG")
    assert result.stdout == "12 concepts, and 18 edges.\n"
    assert "Jupiter" in (tmp_path / "planets.SVG").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["discover", CHESS], "--target"),
        (["discover", CHESS, "--target", "clas"], "Did you mean 'class'"),
        (["discover", CHESS, "--target", "class", "--positive", "draw"], "no value 'draw'"),
        (["discover", CHESS, "--target", "class", "-L", 0], "at least 1"),
        (["discover", CHESS, "--target", "class", "--min-size", "nan"], "minimum size"),
        (["discover", CHESS, "--target", "class", "--seed", 1], "--validate"),
        (["discover", CHESS, "--target", "class", "--apply-sheet", "a"], "needs --apply"),
        (["discover", CHESS, "--settings", CHESS], "settings are not valid"),
        (["discover", CHESS, "--target", "class", "--output", "list.doc"], ".xlsx"),
        (["discretize", GLASS], "target"),
        (["lattice", PLANETS, "--stable", 0], "at least 1"),
        (["lattice", PLANETS, "--output", "no/such/folder.svg"], "no folder"),
        (["explore", GLASS, "--target", "colour"], "no column 'colour'"),
    ],
)
def test_bad_input_gets_one_message(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), ("x,y\n1,a\n2,a\n", "only one value")])
def test_a_useless_file_gets_one_message(tmp_path, text, cause):
    (tmp_path / "table.csv").write_text(text)
    assert cause in refusal("discover", tmp_path / "table.csv", "--target", "y")


def test_a_missing_file_gets_one_message():
    result = run("lattice", "absent.cxt")
    [message] = result.stderr.splitlines()
    assert (result.exit_code, "absent.cxt" in message) == (2, True)


def test_an_output_that_cannot_be_written_gets_one_message(tmp_path):
    (tmp_path / "link.svg").symlink_to(tmp_path / "gone" / "diagram.svg")
    assert "link.svg" in refusal("lattice", PLANETS, "--output", tmp_path / "link.svg")


def test_the_input_is_not_overwritten_under_another_name(tmp_path):
    file, link = tmp_path / "table.csv", tmp_path / "link.csv"
    file.write_text(text := "x,y\n1,a\n2,b\n")
    link.symlink_to(file)
    assert "overwritten" in refusal("discover", file, "--target", "y", "--output", link)
    assert file.read_text() == text


def test_cells_cannot_steer_the_terminal(tmp_path):
    table = pd.DataFrame({"x": ["a\x1b]0;title\x07", "b"] * 5, "y": ["yes", "no"] * 5})
    table.to_parquet(tmp_path / "table.parquet")
    text = run("discover", tmp_path / "table.parquet", "--target", "y").stdout
    assert r"a\x1b]0;title\x07" in text


def test_a_terminal_without_unicode_is_no_crash():
    result = CliRunner(charset="cp1252").invoke(main, ["lattice", PLANETS])
    assert (result.exit_code, result.stdout.count("moon")) == (0, 10)


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PROCESS, "lattice", PLANETS], **pipes) as process:
        process.stdout.close()
        assert "Error" not in process.stderr.read()


def test_long_work_shows_progress_on_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 0)
    written = ""
    with terminal.progress_bar() as progress:
        progress("Counting", 0.5)
        while "Counting  50%" not in written:
            captured = capsys.readouterr()
            written += captured.err
            assert captured.out == ""


def test_a_column_that_the_lattice_keeps_is_not_said_to_be_left_out(tmp_path):
    (file := tmp_path / "full.cxt").write_text("B\n\n2\n2\n\no0\no1\na0\na1\nXX\n.X\n")
    result = run("lattice", file)
    assert "{a0, a1}" in result.stdout and result.stderr == ""


def test_a_first_column_of_measurements_does_not_name_the_objects(tmp_path):
    (file := tmp_path / "few.csv").write_text("age,smokes,male\n31,0,1\n58,0,0\n44,1,1\n25,1,0\n")
    assert "age" in " ".join(printed_json("lattice", file)["concepts"][-1]["intent"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_settings_file_that_windows_wrote(tmp_path, encoding):
    (file := tmp_path / "settings.json").write_text('{"target": "Type", "top": 1}', encoding)
    assert len(printed_json("discover", GLASS, "--settings", file)["subgroups"]) == 1


def test_a_cut_on_a_date_that_reads_in_two_ways_is_refused(tmp_path):
    (file := tmp_path / "days.csv").write_text("day,y\n2024-01-15,a\n2024-03-15,b\n")
    cut = ["discretize", file, "--target", "y", "--cut", "day"]
    assert "such as 2024-01-31" in refusal(*cut, "01.02.2024")
    assert printed_json(*cut, "2024-02-01")["cuts"] == {"day": ["2024-02-01"]}


def test_a_scale_for_an_unknown_column_is_refused():
    assert "'Mgg'" in refusal(
        "discover", GLASS, "--target", "Type", "--column-scale", "Mgg", "bins"
    )


def test_a_saved_analysis_is_not_taken_for_a_workbook(tmp_path):
    hs.save_analysis(hs.discover(GLASS, target="Type", top=1), file := tmp_path / "a.hassescope")
    assert "is a saved analysis" in refusal("discover", file, "--target", "Type")
