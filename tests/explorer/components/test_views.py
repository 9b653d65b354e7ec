import json

import pytest


def diagram(app):
    (found,) = (
        each for each in app.get("bidi_component") if each.proto.component_name == "diagram"
    )
    return json.loads(found.proto.json)


def test_the_aoc_poset_and_the_iceberg_are_parts_of_the_lattice(explorer):
    app = explorer("explore", "living-beings").selectbox("view").select("AOC poset").run()
    assert diagram(app)["caption"].startswith("15 of 19 concepts")
    app.selectbox("view").select("Iceberg").run().select_slider("support").set_value(4).run()
    assert diagram(app)["caption"] == "5 of 19 concepts: those with at least 4 objects"


def test_find_offers_the_way_to_a_concept_that_is_not_shown(explorer):
    app = explorer("explore", "chess").selectbox("view").select("Stable").run()
    app.selectbox("lattice-find").set_value("rimmx = t").run()
    assert "The selected one is not among them" in diagram(app)["caption"]
    assert len(diagram(app.button("walk-there").click().run())["selected"]) == 1


def test_find_marks_the_shown_concepts_that_have_the_attribute(explorer):
    app = explorer("explore", "chess").selectbox("view").select("Stable").run()
    shown = diagram(app.selectbox("lattice-find").set_value("spcop = f").run())
    assert 0 < shown["svg"].count('class="node lit"') <= len(shown["nodes"])


@pytest.mark.browser
def test_the_tools_of_a_diagram_fit_beside_the_subgroups(tab):
    tab.search(skip=True)
    tab.go_to("explore")
    page = tab.page
    page.locator("[data-node='1'] .disc").dblclick(force=True)
    page.get_by_role("button", name="Fold").wait_for()
    tab.assert_fits()
    assert page.locator(".st-key-lattice-find").bounding_box()["width"] > 100
    page.get_by_role("button", name="Fold").click()
    page.get_by_role("button", name="Fold").wait_for(state="hidden")
