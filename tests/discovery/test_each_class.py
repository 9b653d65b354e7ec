import io
import json

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.each_class import share_of
from hassescope.drawing.classes import class_lattice

PENGUINS = hs.load_sample("penguins")


@pytest.fixture(scope="module")
def species():
    return hs.discover_each(PENGUINS, target="species", top=2)


def test_tests_allow_for_the_number_of_classes():
    searched, fresh = PENGUINS[::2], PENGUINS[1::2].iloc[::8]
    one = hs.discover_each(searched, target="species", top=1)["Gentoo"]
    alone = hs.discover(searched, one.settings)
    for test in (
        lambda each: hs.apply_rules(each, fresh),
        lambda each: hs.validate(each, "holdout").held_out,
    ):
        assert test(one).checks[0].p_value == pytest.approx(
            3 * test(alone).checks[0].p_value, abs=0
        )
    shuffled = hs.validate(one, repeats=19)
    assert (len(shuffled.shuffles.null), shuffled.subgroups[0].p_value) == (59, pytest.approx(0.05))


def test_each_class_has_the_result_of_its_own_search_at_a_share_of_the_level(species):
    assert [*species] == ["Adelie", "Chinstrap", "Gentoo"]
    for name, each in species.items():
        alone = hs.discover(PENGUINS, target="species", positive=name, top=2, evidence=0.016)
        assert (each.settings, each.subgroups) == (alone.settings, alone.subgroups)
    assert "tested at 1.6%" in species.answer and "at most 4.8%" in species.answer
    assert [share_of(0.05, count) for count in (2, 5, 7, 25)] == [0.025, 0.01, 0.0071, 0.002]


def test_the_answer_names_the_classes_without_a_finding():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(600), "y": random.choice([*"abc"], 600)})
    noise = hs.discover_each(frame, target="y")
    assert noise.answer == "Nothing stands out from chance for any of the 3 classes."
    assert b"<svg" in hs.export(noise, ".html")
    frame.loc[(frame["x"] > 0.9) & (frame["y"] == "a"), "y"] = "d"
    assert "but none for 'a', 'b' or 'c'." in hs.discover_each(frame, target="y").answer


def test_only_the_classes_of_the_rows_within_are_searched():
    found = hs.discover_each(PENGUINS, target="species", within="island = Dream", top=1)
    assert [*found] == ["Adelie", "Chinstrap"]
    assert class_lattice(found).names[0] == ["island = Dream"]


def test_the_diagram_has_each_class_with_its_own_figure(species):
    drawn = class_lattice(species)
    assert {each.name for each in drawn.findings.values()} == {*species}
    for node, (name, rank, _) in drawn.findings.items():
        found = species[name].subgroups[rank - 1]
        figure = species[name].problem.question.format(found.estimate)
        assert drawn.lattice[node].size == found.size
        assert drawn.figures[node] == f"{name} {figure} · {found.size}"


def test_one_report_and_one_list_hold_all_classes(species):
    rules = [(name, each.rule) for name in species for each in species[name].subgroups]
    listed = pd.read_csv(io.BytesIO(hs.export(species, ".csv")))
    assert [*zip(listed["class"], listed["rule"], strict=True)] == rules
    assert species.members(PENGUINS.drop(columns="species")).columns.tolist() == rules
    assert species.to_frame()["rule"].tolist() == listed["rule"].tolist()
    classes = json.loads(hs.export(species, ".json"))["classes"]
    assert classes["Gentoo"] == species["Gentoo"].to_json()
    report = hs.export(species, ".html").decode()
    assert (report.count('class="diagram"'), report.count("<section>")) == (1, 3)
    assert species["Gentoo"].answer in report and species.answer in species._repr_html_()
    with pytest.raises(hs.InputError, match="one class"):
        hs.export(species, ".hassescope")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "species", "positive": "Gentoo"}, "cannot name one"),
        ({"target": "body_mass_g"}, "needs 2 to 30"),
        ({"target": "species", "within": "island = Torgersen"}, "has 1 value"),
        ({"target": "body_mass_g", "quality": "median-shift"}, "has no classes"),
        ({}, "Choose a target"),
    ],
)
def test_a_target_without_classes_is_refused(options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.discover_each(PENGUINS, **options)
