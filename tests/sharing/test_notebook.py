import pytest
from playwright.sync_api import expect

import hassescope as hs
from discovery.test_leaks import shipwreck
from drawing.geometry import lattice_of
from hassescope.lattice import build_lattice
from lattice.twins import not_equal

HOSTILE = "</script><img src=x onerror=alert(1)>"


def test_a_context_shows_its_crosses_with_names_as_text():
    html = lattice_of(one=[HOSTILE], other=["b"]).context._repr_html_()
    assert html.count("<td>×</td>") == 2
    assert "<img" not in html and "&lt;img" in html


def test_what_is_too_large_to_show_says_so():
    assert "top left corner" in not_equal(40)._repr_html_()
    assert "1,024 concepts), the 30 largest" in build_lattice(not_equal(10))._repr_html_()


def test_a_leak_is_told_once_and_above_the_list():
    found = hs.discover(shipwreck(), target="survived")
    for html in (found._repr_html_(), hs.export(found, ".html").decode()):
        above, _, below = html.partition("<table")
        assert "nearly gives" in above and "nearly gives" not in below


def test_a_change_shows_its_waterfall():
    found = hs.discover(hs.load_sample("bookings"), target="price", period="arrival", top=1)
    assert found._repr_html_().count('<rect class="part down"') == 1


@pytest.mark.browser
def test_two_lattices_on_one_page_can_be_clicked_and_dragged(chromium):
    planets = build_lattice(hs.read_context(hs.sample_path("planets")))
    with chromium.new_context() as context:
        page = context.new_page()
        page.set_content(planets._repr_html_() + lattice_of(one=[HOSTILE], b=["b"])._repr_html_())
        expect(page.locator("[data-node]")).to_have_count(12 + 4)
        expect(page.locator("img[src=x]")).to_have_count(0)
        disc = page.locator("[data-node]", has=page.get_by_text("large", exact=True)).locator(
            ".disc"
        )
        disc.click()
        expect(page.locator(".caption").first).to_contain_text("2 objects: Jupiter, Saturn")
        before = disc.bounding_box()
        page.mouse.down()
        page.mouse.move(before["x"] - 60, before["y"], steps=3)
        page.mouse.up()
        assert disc.bounding_box()["x"] < before["x"] - 30
