import json
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.model.settings import PARTS
from hassescope.sharing import code, export
from hassescope.validation import hold_out
from hassescope_explorer.cli import discover, main
from planted import planted_for

EVERY_SETTING = {
    **{"table": "my orders", "query": 'SELECT * FROM "t"', "sample_rows": 500, "sample_seed": 3},
    **{"sheet": "-Q1", "encoding": "cp1252", "separator": "\t", "header_row": 0, "decimal": ","},
    "sharp": False,
    **{"read_as": "table", "day_first": False, "kinds": {"a b": "date"}, "ignore": ["-a", "it's"]},
    **{"missing": {"a": ["-99", ""]}, "orders": {"b": ["S", "M"]}, "target": "y", "count": ""},
    **{"positive": ">50K", "direction": "low", "weight": "w", "treated": "1", "error": "signed"},
    **{"mode": "global", "alpha": 0.01, "max_cuts": 2, "quantiles": 7, "add_quantiles": False},
    **{"own_cuts": {"day": ["2024-01-31"]}, "locked": ["day"], "scale": "bins", "negations": True},
    **{"scales": {"x": "ranges"}, "group_categories": False, "memory_limit": 50, "evidence": 1},
    **{"quality": "lift", "min_size": 0.1, "max_conditions": 2, "top": 3, "diverse": False},
    **{"textbook": True, "order": "deepest"},
}
_EXAMPLES = {
    "rules": ("a > 1 and b = c", "d"),
    "column": "z",
    "columns": ["z", "-y"],
    "value": "1",
    None: True,
}
EVERY_SETTING |= {
    field: _EXAMPLES[part.names] for field, part in PARTS.items() if field not in EVERY_SETTING
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted_for("rate", rows=300)[0].to_csv("my data.csv", index=False)
    planted_for("rate", 1, rows=100)[0].to_excel("-later.xlsx", sheet_name="Q 2", index=False)


def run_python(discovery, **names):
    exec(code.python_code(discovery), names)
    return names["result"]


def run_commands(discovery):
    lines = code.command_line(discovery).splitlines()
    printed = (CliRunner().invoke(main, [*shlex.split(line)[1:], "--json"]) for line in lines)
    return [json.loads(each.stdout) for each in printed]


@pytest.mark.parametrize("unit", [["shop", "day"], []])
def test_the_code_spells_out_every_setting(unit, files, monkeypatch):
    assert set(EVERY_SETTING) == set(hs.Settings.__struct_fields__)
    settings = hs.Settings().replace(**EVERY_SETTING | {"unit": unit})
    found, asked = hs.discover("my data.csv", target="y"), []

    def spy(_source, settings=None, progress=None, on_rule=None, **options):
        asked.append((settings or hs.Settings()).replace(**options))
        return found

    monkeypatch.setattr(discover.hs, "discover", spy)
    shown = replace(found, settings=settings)
    run_python(shown), run_commands(shown)
    assert asked == [settings, settings]


def test_an_order_that_no_option_can_give_goes_into_a_settings_file(files, tmp_path):
    frame = planted_for("rate")[0].replace({"Red": "Red, dark"})
    frame.to_csv("commas.csv", index=False)
    found = hs.discover("commas.csv", target="y", orders={"kind": ["Red, dark", "Blue"]})
    (tmp_path / code.SETTINGS_FILE).write_text(code.settings_file(found))
    assert run_commands(found) == [found.to_json()]
    assert b"with this in settings.json" in export(found, ".html")


def test_the_code_repeats_all_that_was_done(files):
    found = hs.discover("my data.csv", target="y", own_cuts={"x": [0.1]}, min_size=20)
    found = hs.validate(found, repeats=19, seed=2).with_test(hold_out(found, seed=3))
    red, high = hs.Condition("kind", "in", ["Red"]), hs.Condition("x", ">", 0)
    found = found.with_edited([red, high], [high])
    found = found.with_test(hs.apply_rules(found, "-later.xlsx", sheet="Q 2"))
    assert run_python(found).to_json() == found.to_json()
    whole, half = run_commands(found)
    expected = found.with_edited(None).to_json()
    assert whole | {"held_out": half["held_out"]} == expected


def test_one_command_gives_both_tests_if_they_have_one_seed(files):
    found = hs.validate(hs.discover("my data.csv", target="y"), repeats=19)
    found = found.with_test(hold_out(found))
    assert run_commands(found) == [found.to_json()]


def test_a_half_stays_a_half_after_shuffles(files):
    found = hs.discover("my data.csv", target="y", min_size=41)
    half = hs.validate(hs.validate(found, "holdout", seed=1), repeats=19)
    assert run_python(half).to_json() == half.to_json()
    assert run_commands(half)[0]["held_out"] == half.held_out.to_json()
    with pytest.raises(hs.InputError, match="random half"):
        hs.pandas_expression(half, half.subgroups[0].conditions)


def test_rows_that_were_filtered_are_not_read_from_their_file_again(files):
    frame = hs.read_table("my data.csv").query("x > -1")
    found = hs.discover(frame, target="y")
    assert run_python(found, frame=frame).to_json() == found.to_json()
    assert code.command_line(found) is None
    assert b"my data.csv&#39;" not in export(found, ".html")


def test_a_stopped_search_claims_no_same_result(files):
    whole = hs.discover("my data.csv", target="y")
    stopped = hs.discover("my data.csv", target="y", watch=lambda *_: "stop")
    assert b"gives the same" in export(whole, ".html")
    assert b"gives the same" not in export(stopped, ".html")
