"""Every kind of question, however its rows count, through every test, export and page."""

import json
import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.model.conditions import select
from hassescope.model.settings import PARTS
from hassescope.questions import KINDS, kind_of
from hassescope.reading import Upload
from hassescope.reading.samples import SAMPLES
from hassescope.sharing import SUFFIXES
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where
from planted import QUESTIONS, planted_for

ROWS = 500
WAYS = {
    "plain": {},
    "counts": {"count": "copies"},
    "weights": {"weight": "weighs"},
    "units": {"unit": "visitor"},
}
PLANTED = {
    kind_of(hs.Settings(**options), name != "rate"): name
    for name, options in reversed(QUESTIONS.items())
    if not options.keys() & {"count", "weight"}
}

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
each_way = pytest.mark.parametrize("way", WAYS)


def rows_for(kind, way, seed):
    """A kind that has no planted table is asked of rows drawn from its sample."""
    random = np.random.default_rng(seed)
    if kind in PLANTED:
        frame, options = planted_for(PLANTED[kind], seed, ROWS)
    else:
        sample = SAMPLES[kind.offer.sample]
        frame = hs.load_sample(sample.name).sample(ROWS, replace=True, random_state=seed)
        options = {key: value for key, value in sample.settings.changed().items() if key in PARTS}
        frame = frame.assign(x=random.random(ROWS).round(3)).reset_index(drop=True)
    if way == "counts" and "treatment" in options:  # Or a row's x would tell its copies' arm.
        frame["x"] = np.ceil(2 * frame["x"]) / 2
    more = {
        "copies": random.integers(4, size=ROWS),
        "weighs": random.choice([0, 0.5, 1.5, 2, 2.5], ROWS),
        "visitor": [f"v{seed}-{each}" for each in random.integers(ROWS // 3, size=ROWS)],
    }
    return frame.assign(**{name: more[name] for name in WAYS[way].values()}), options | WAYS[way]


@cache
def tried(kind, way):
    frame, options = rows_for(kind, way, 0)
    found = hs.discover(frame, top=1, max_conditions=2, **options)
    found = hs.validate(found.with_edited(found.subgroups[0].conditions[:1]), repeats=19)
    found = found.with_test(hs.validate(found, "holdout").held_out)
    return frame, found.with_test(hs.apply_rules(found, rows_for(kind, way, 1)[0]))


@each_way
@each_kind
def test_a_finding_passes_each_test(kind, way):
    _, found = tried(kind, way)
    question, [first] = found.problem.question, found.subgroups
    assert type(question) is kind and first.earned and first.p_value == 0.05
    assert first.interval[0] <= first.estimate <= first.interval[1]
    assert question.is_beyond_rest(select(found.problem.table, first.conditions))
    assert found.held_out.checks[0].holds and found.second_file.checks[0].holds
    assert (question.target.units is not None) == (way == "units")


@each_way
@each_kind
def test_a_finding_is_exported_and_opened_again(kind, way):
    frame, found = tried(kind, way)
    files = {suffix: hs.export(found, suffix) for suffix in SUFFIXES}
    [first], question = found.subgroups, found.problem.question
    for suffix in (".csv", ".html"):
        text = files[suffix].decode()
        assert (f"weighted {question.figure_name}" in text.lower()) == (way == "weights")
        assert question.format(first.estimate, first.rest) in text or str(first.estimate) in text

    again = hs.open_analysis(Upload("a.hassescope", files[".hassescope"])).discovery
    assert json.loads(hs.export(again, ".json")) == json.loads(files[".json"])
    assert hs.export(again, ".html") == files[".html"]

    rows = found.problem.table.frame.index[select(found.problem.table, first.conditions)].tolist()
    selected = eval(pandas_expression(found, first.conditions), {"df": frame, "pd": pd})
    assert selected.index.tolist() == rows
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index_label="place")
        query = f"SELECT place FROM t {sql_where(found, first.conditions, 'sqlite')}"
        assert sorted(place for (place,) in database.execute(query)) == rows


@each_way
@each_kind
def test_each_page_shows_a_finding(explorer, kind, way):
    frame, found = tried(kind, way)
    app = explorer("data", frame)
    app.workspace.open(Upload("a.hassescope", hs.export(found, ".hassescope")))
    for page in ("data", "cuts", "search", "explore"):
        assert not app.go_to(page).errors
    assert app.workspace.result.subgroups == found.subgroups
    for panel in app.segmented_control(key="panel").options:
        assert not app.segmented_control(key="panel").set_value(panel).run().errors
        if panel == "Inspect":
            assert ("weighted by weighs" in app.words) == (way == "weights")
