"""A saved analysis is converted field by field, and would silently lose one that it lacks."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery import census, result, trials
from hassescope.model.change import GroupChange
from hassescope.model.sampling import Sampling
from hassescope.questions import SavedQuestion
from hassescope.questions.units.unit import Unit
from hassescope.search import results
from hassescope.sharing.schema import question, search, table
from hassescope.sharing.schema import trials as saved_trials

SAVED_AS = {
    hs.Settings: question.Settings,
    SavedQuestion: question.Question,
    Unit: question.Unit,
    Sampling: table.Sampling,
    GroupChange: search.GroupChange,
    results.Alternative: search.Alternative,
    results.Subgroup: search.Subgroup,
    results.Findings: search.Findings,
    result.Provenance: saved_trials.Provenance,
    trials.Shuffles: saved_trials.Shuffles,
    trials.RuleCheck: saved_trials.RuleCheck,
    trials.Trial: saved_trials.Trial,
    census.Tally: saved_trials.Tally,
    census.Census: saved_trials.Census,
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_the_format_has_every_field(kind):
    assert {*kind.__struct_fields__} <= {*SAVED_AS[kind].__struct_fields__}


def reopened(found, folder):
    hs.save_analysis(found, folder / "a.hassescope")
    return hs.open_analysis(folder / "a.hassescope").discovery


def test_copied_rows_are_still_copies(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(50, size=(200, 4)), columns=[*"abcd"])
    frame["y"] = random.random(200) < np.where(frame["a"] > 25, 0.8, 0.2)
    found = hs.discover(pd.concat([frame] * 4, ignore_index=True), target="y")
    again = reopened(found, tmp_path)
    assert "copies of 200 distinct rows" in found.answer
    assert (again.answer, again.units) == (found.answer, [])
