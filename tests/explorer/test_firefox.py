"""The main journey in a second browser."""

import pytest

import hassescope as hs
from driving import LAYOUT_FAULTS

pytestmark = pytest.mark.browser

LINK = "[data-testid=stTopNavLink]"


def test_an_upload_is_cut_searched_and_drawn(firefox, server):
    firefox.open(server.address)
    firefox.find(".st-key-run")
    firefox.upload(".st-key-upload input[type=file]", hs.sample_path("glass"))
    firefox.find(".st-key-data input[value^=glass]")
    firefox.click(".st-key-target input")
    firefox.click("[role=option]", "RI")
    firefox.find(".st-key-target input[value=RI]")
    firefox.click(LINK, "Cuts")
    firefox.find(".st-key-cuts-histogram .barlayer .point")
    assert firefox.evaluate(f"({LAYOUT_FAULTS})()")["value"] == []
    firefox.click(LINK, "Search")
    firefox.click("button p", "Run")
    firefox.find(".st-key-verdict")
    firefox.click("[data-node] .disc")
    firefox.find(".st-key-lattice-concept")
