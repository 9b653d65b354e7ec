"""The spreadsheets of the list hold all that was tested and made."""

import io
from functools import partial

import pandas as pd
import pytest

import hassescope as hs
from hassescope.sharing.downloads import with_membership
from hassescope.validation import hold_out

READERS = {".csv": pd.read_csv, ".xlsx": partial(pd.read_excel, engine="openpyxl")}


@pytest.fixture(scope="module")
def worked_on():
    credit = hs.load_sample("german-credit")
    found = hs.discover(credit[:700], target="class")
    mine = [hs.Condition("duration", ">", 24)], [hs.Condition("age", "<=", 23)]
    found = found.with_edited(*mine).with_test(hold_out(found))
    return credit, found.with_test(hs.apply_rules(found, credit[700:]))


@pytest.mark.parametrize("suffix", READERS)
def test_edited_rules_follow_the_list_with_their_figures_on_both_files(worked_on, suffix):
    credit, found = worked_on
    sheet = READERS[suffix](io.BytesIO(hs.export(found, suffix))).set_index("rule")
    assert sheet.index[sheet["origin"] == "listed"].tolist() == [s.rule for s in found.subgroups]
    assert sheet.index[sheet["origin"] == "edited"].tolist() == ["duration > 24", "age ≤ 23"]
    for prefix, rows in (("", credit[:700]), ("second_file_", credit[700:])):
        is_bad = rows["class"][rows["duration"] > 24] == "bad"
        assert sheet.loc["duration > 24", f"{prefix}size"] == len(is_bad)
        assert sheet.loc["duration > 24", f"{prefix}rate"] == pytest.approx(is_bad.mean())
    assert pd.isna(sheet.loc["duration > 24", "held_out_rate"])


@pytest.mark.parametrize("suffix", READERS)
def test_each_rule_of_the_hold_out_has_its_held_out_figure(worked_on, suffix):
    _, found = worked_on
    sheet = READERS[suffix](io.BytesIO(hs.export(found, suffix))).set_index("rule")
    expected = {each.rule: each.level for each in found.held_out.checks}
    assert expected and sheet["held_out_rate"].dropna().to_dict() == pytest.approx(expected)


def test_the_whole_table_is_marked_for_each_edited_rule(worked_on):
    marked = with_membership(worked_on[1])
    assert marked["edited_1"].tolist() == (marked["duration"] > 24).tolist()
    assert marked["edited_2"].tolist() == (marked["age"] <= 23).tolist()
