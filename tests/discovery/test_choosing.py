import itertools

import pytest

import hassescope as hs
from hassescope.discovery import choosing
from hassescope.questions import OFFERS
from hassescope.reading import load_table

OFFER = {offer.name: offer for offer in OFFERS}


@pytest.fixture(scope="module")
def penguins():
    frame = hs.load_sample("penguins")
    return load_table(frame.assign(heavy=frame["body_mass_g"] > 4000))


def chosen(table, offer, field, value, **settings):
    before = hs.Settings(**settings)
    return before.replace(**choosing.with_choice(table, before, OFFER[offer], field, value))


@pytest.mark.parametrize(
    ("textbook", "evidence", "sets"),
    [*itertools.product([False, True], [None, 0.01, 0.05, 1.0], [None, False, True])],
)
def test_one_search_option_never_changes_another(textbook, evidence, sets):
    def meant(settings):
        fields = ("textbook", "evidence", "group_categories")
        values = (settings.textbook, settings.evidence_level, settings.groups_categories)
        return dict(zip(fields, values, strict=True))

    before = hs.Settings(textbook=textbook, evidence=evidence, group_categories=sets)
    for change in [{"textbook": not textbook}, {"evidence": 1.0}, {"group_categories": False}]:
        after = before.replace(**choosing.with_search_option(before, **change))
        assert meant(after) == meant(before) | change


@pytest.mark.parametrize("start", [hs.Settings(), hs.Settings(textbook=True)])
def test_switching_the_algorithm_twice_gives_the_same_settings(start):
    other = start.replace(**choosing.with_search_option(start, textbook=not start.textbook))
    assert other.replace(**choosing.with_search_option(other, textbook=start.textbook)) == start


def test_a_new_column_forgets_its_own_value_and_keeps_the_other_choices(penguins):
    asked = {"target": "species", "positive": "Gentoo", "treatment": "sex", "treated": "male"}
    after = chosen(penguins, "effect", "target", "island", **asked)
    assert (after.positive, after.treatment, after.treated) == (None, "sex", "male")
    assert chosen(penguins, "effect", "positive", "Adelie", **asked).treated == "male"
    assert chosen(penguins, "effect", "treatment", "heavy", **asked).treated is None
    after = chosen(penguins, "effect", "target", "sex", **asked)
    assert (after.treatment, after.treated) == (None, None)
    assert choosing.unchosen_columns(after, OFFER["effect"]) == ["Treatment"]


def test_a_measure_stays_only_while_it_fits_the_target(penguins):
    asked = {"target": "species", "quality": "lift"}
    assert chosen(penguins, "level", "target", "island", **asked).quality == "lift"
    assert chosen(penguins, "level", "target", "body_mass_g", **asked).quality is None


def test_another_question_keeps_a_target_that_can_serve(penguins):
    for target, kept in [("body_mass_g", "body_mass_g"), ("species", None)]:
        changes = choosing.with_offer(penguins, hs.Settings(target=target), OFFER["survival"])
        assert changes["target"] == kept


def test_an_only_date_is_the_period_of_a_change():
    frame, asked = hs.load_sample("bookings"), hs.Settings(target="price")
    for rows, period in [(frame, "arrival"), (frame.assign(left=frame["arrival"]), None)]:
        assert choosing.with_offer(load_table(rows), asked, OFFER["change"])["period"] == period
