import hassescope as hs
from hassescope.model.column_settings import fit_to_columns, named_columns, with_names


def test_the_unit_follows_its_column_to_another_name():
    settings = hs.Settings(target="y", unit=("shop", "day"), per="visits")
    assert {*named_columns(settings)} == {"y", "shop", "day", "visits"}
    renamed = with_names(settings, {"shop": "Shop", "visits": "Visits"})
    assert (renamed.unit, renamed.per) == (("Shop", "day"), "Visits")


def test_choices_are_set_aside_with_their_column_and_come_back_with_it():
    settings = hs.Settings(target="y", unit=("shop",), treatment="t", treated="a", control="")
    fitted, aside = fit_to_columns(settings, hs.Settings(), ["y"])
    assert fitted == hs.Settings(target="y")
    assert fit_to_columns(fitted, aside, ["y", "shop", "t"]) == (settings, hs.Settings())


def test_to_have_no_unit_and_no_count_holds_for_any_columns():
    settings = hs.Settings(target="y", unit=(), count="")
    assert fit_to_columns(settings, hs.Settings(), ["y"])[0] == settings
