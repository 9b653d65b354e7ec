"""What is handed on without rows holds no cell but those that its rules and question name."""

import io
import os
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.reading import Upload
from hassescope.sharing import code
from hassescope.sharing.notebook import display
from hassescope_explorer.cli import main


def people(seed, word):
    """Each cell with `word` in it gives rise to a notice, or could be listed."""
    random, rows = np.random.default_rng(seed), 400
    plan = random.choice(["basic", "plus", "pro"], rows)
    frame = pd.DataFrame(
        {
            "plan": plan,
            "age": random.integers(18, 80, rows).astype(str),
            "town": random.choice([f"{word}ville", f"{word}VILLE", f"{word}'s Gate", "x"], rows),
            "email": random.choice([f"{word}@a.org", f"{word.upper()}@A.ORG", "b@a.org"], rows),
            "ssn": (7_310_000 + np.arange(rows)).astype(str),
            "note": [f"{word} {number} says" for number in range(rows)],
            "w": random.choice(["0", "1.5", "2"], rows),
            "left": np.where(random.random(rows) < np.where(plan == "pro", 0.8, 0.1), "yes", "no"),
        }
    )
    frame.loc[3, ["age", "ssn"]] = f"ask {word}", f"{word}-731"
    frame.loc[5, ["note", "left"]] = f"{word} again", "" if word == "secret" else f"{word}ly"
    text = f"Report for {word}\n\n{frame.to_csv(index=False)}\nSource: {word} department\n"
    return Upload("people.csv", text.encode())


@pytest.fixture(scope="module")
def result():
    options = {"ignore": ["email", "ssn"], "missing": {"email": ["secret@b.org"]}, "unit": ()}
    found = hs.discover(people(0, "secret"), target="left", weight="w", **options)
    assert [each.rule for each in found.subgroups] == ["plan = pro"]
    found = found.with_test(hs.validate(found, "holdout").held_out)
    return found.with_test(hs.apply_rules(found, people(1, "hidden")))


def unpacked(data):
    if not data.startswith(b"PK"):
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = (archive.read(name) for name in archive.namelist())
        return " ".join(
            pd.read_parquet(io.BytesIO(each)).to_csv() if each[:4] == b"PAR1" else each.decode()
            for each in members
        )


def found_in(text):
    return [word for word in ("secret", "hidden", "73100") if word in text.lower()]


def test_no_export_without_rows_holds_a_planted_cell(result):
    assert found_in(" ".join(result.notices + result.second_file.notices)) == ["secret", "hidden"]
    rule = result.subgroups[0].conditions
    texts = {
        each: unpacked(hs.export(result, each)) for each in (".html", ".json", ".csv", ".xlsx")
    }
    texts |= {"notebook": display(result)["text/html"], "text": repr(result)}
    texts |= {"sql": hs.sql_where(result, rule), "pandas": hs.pandas_expression(result, rule)}
    texts |= {"python": code.python_code(result), "command": code.command_line(result)}
    for name, text in texts.items():
        text = text.replace("overflow: hidden", "").replace("aria-hidden", "")
        assert (name, found_in(text)) == (name, [])
    assert "In 'age': Cells that are not numbers" in texts[".json"]


def test_an_analysis_holds_the_table_and_no_cell_of_a_second_file(result):
    assert found_in(unpacked(hs.export(result, ".hassescope"))) == ["secret", "73100"]


def test_left_out_columns_can_stay_behind(result, tmp_path):
    hs.save_analysis(result, path := tmp_path / "a.hassescope", drop_left_out=True)
    text = unpacked(path.read_bytes()).lower()
    assert [each for each in ("@a.org", "@b.org", "73100", "-731", " says") if each in text] == []
    again = hs.open_analysis(path)
    assert again.discovery.subgroups == result.subgroups
    assert hs.discover(again.source, again.discovery.settings).subgroups[0].rule == "plan = pro"
    assert hs.apply_rules(again.discovery, people(0, "secret")).repeated


def test_a_left_out_unit_is_saved_as_numbers(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"who": np.repeat([f"secret{n}" for n in range(60)], 5)})
    frame = frame.assign(x=random.normal(size=300)).eval("y = x > 0.5")
    found = hs.discover(
        frame.set_axis(frame["who"].array), target="y", unit=["who"], ignore=["who"]
    )
    hs.save_analysis(found, path := tmp_path / "a.hassescope", drop_left_out=True)
    assert found_in(unpacked(path.read_bytes())) == []
    units = hs.open_analysis(path).discovery.problem.target.units
    assert len({*zip(units[:, 0], found.problem.target.units[:, 0], strict=True)}) == 60


@pytest.mark.parametrize("drops", [False, True])
def test_the_command_says_what_it_saves(tmp_path, drops):
    (file := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_bytes(people(0, "secret").data)
    command = ["discover", str(file), "--target", "left", "--ignore", "email", "--output"]
    ran = CliRunner().invoke(
        main, [*command, f"{tmp_path}/a.hassescope", *["--drop-left-out"] * drops]
    )
    assert (ran.exit_code, "holds your table: all 400 rows" in ran.stderr) == (0, True)
    assert ("add --drop-left-out" in ran.stderr) != drops
    assert ("@a.org" in unpacked((tmp_path / "a.hassescope").read_bytes())) != drops


def test_saving_does_not_overwrite_the_data(result, tmp_path):
    (data := tmp_path / "people.csv").write_text("a,b\n")
    (link := tmp_path / "link.hassescope").symlink_to(data)
    for path in (data, link):
        with pytest.raises(hs.InputError, match="will not be overwritten"):
            hs.save_analysis(result, path)
    assert data.read_text() == "a,b\n"
    for _ in range(2):
        hs.save_analysis(result, tmp_path / "any.name")


def test_ctrl_c_before_the_first_rule_ends_with_130(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(hs, "discover", interrupted)
    command = ["discover", str(hs.sample_path("penguins")), "--target", "sex"]
    assert CliRunner().invoke(main, command).exit_code == 130


def test_a_negation_says_that_it_leaves_out_blanks(tmp_path):
    genres = np.resize(["Action", "Drama", "Comedy", "Horror", None], 500)
    frame = pd.DataFrame({"genres": genres, "y": [each not in ("Action", None) for each in genres]})
    found = hs.discover(frame, target="y", unit=())
    assert found.subgroups[0].rule == "genres ≠ Action (not missing)"
    assert found.subgroups[0].conditions == (hs.Condition("genres", "!=", "Action"),)
    rules = (
        [hs.Condition("genres", "not in", ["Drama", "Horror"])],
        [hs.Condition("genres", "missing")],
    )
    hs.save_analysis(found.with_edited(*rules), path := tmp_path / "a.hassescope")
    again = hs.open_analysis(path).discovery
    assert again.edited_rules == tuple(map(tuple, rules))
    assert [str(each[0]) for each in (again.subgroups[0].conditions, again.edited_rules[0])] == [
        "genres ≠ Action (not missing)",
        "genres not in {Drama, Horror} (not missing)",
    ]
    whole = hs.discover(frame.dropna(), target="y", positive="true", unit=())
    assert whole.subgroups[0].rule == "genres ≠ Action"


@pytest.mark.parametrize(
    "question",
    [
        {},
        {"treatment": "treated"},
        {"event": "died"},
        {"slope_on": "dose"},
        {"prediction": "forecast"},
    ],
    ids=str,
)
def test_no_question_gives_away_a_row_s_name_or_an_unnamed_category(question):
    random, rows = np.random.default_rng(0), 600
    pro, treated, died = random.random((3, rows)) < 0.5
    dose, towns = random.random(rows), [f"secret{n}" for n in range(5)]
    frame = pd.DataFrame(
        {
            "pro": pro,
            "treated": treated,
            "died": died,
            "dose": dose,
            "town": np.resize(towns, rows),
        },
        [f"secret name {n}" for n in range(rows)],
    )
    frame["y"] = random.random(rows) + pro * (3 + 3 * treated + 5 * dose)
    frame["forecast"] = random.random(rows)
    unused = {"treated", "died", "dose", "forecast"} - {*question.values()}
    found = hs.discover(frame, target="y", top=1, ignore=sorted(unused), **question)
    assert [each.rule for each in found.subgroups] == ["pro = true"]
    named = {str(each.value) for rule in found.front for each in rule.conditions}
    for suffix in (".html", ".json", ".csv"):
        text = unpacked(hs.export(found, suffix))
        assert [
            each for each in ("secret name", *towns) if each in text and each not in str(named)
        ] == []


@pytest.mark.parametrize("find", [hs.discover, hs.discover_each])
def test_the_tooltips_of_a_report_name_no_rows_and_no_other_categories(find):
    rows = np.arange(200)
    frame = pd.DataFrame({"x": rows, "town": np.where(rows < 100, "secret", "other")})
    frame = frame.assign(y=np.where(rows < 10, "rare", "usual"))
    found = find(frame.set_axis([f"73100{row}" for row in rows]), target="y", unit=(), top=1)
    tooltips = " ".join(
        re.findall(r"<title>(.*?)</title>", hs.export(found, ".html").decode(), re.S)
    )
    assert "x ≤" in tooltips
    assert found_in(tooltips) == []
