import json
import re
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import msgspec
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.sharing import code, export
from hassescope_explorer.cli import main

HOSTILE = "<img src=//example.invalid/x> & ![](y)"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def hostile_frame():
    random = np.random.default_rng(0)
    kind = random.choice([HOSTILE, "</style><script>1</script>", "-plain"], 150)
    amount = (kind == HOSTILE) + random.random(150).round(2)
    outcome = np.where(amount > 0.9, "-y", "it's n")
    return pd.DataFrame({HOSTILE: kind, "x": random.random(150), "amount": amount, "<b>": outcome})


@pytest.mark.parametrize("method", [None, "permutation", "holdout"])
@pytest.mark.parametrize("options", [{"target": "<b>", "ignore": "amount"}, {"target": "amount"}])
def test_the_report_holds_the_findings_as_text_and_refers_to_nothing_outside(options, method):
    discovery = hs.discover(hostile_frame(), top=3, **options)
    discovery = hs.validate(discovery, method, repeats=19) if method else discovery
    html = export(discovery, ".html").decode()
    page = Page(html)
    assert not page.tags & {"script", "img", "link", "iframe", "a", "image"}
    assert all(
        value.startswith("#") for name, value in page.attributes if "href" in name or name == "src"
    )
    assert not re.search(r"url\((?!#)|@import", html)
    assert discovery.subgroups[0].rule in page.text and discovery.verdict in page.text
    assert (discovery.validation.summary if method else "not tested") in page.text
    assert "data-node" in html or "<circle" in html.partition('class="diagram"')[2]


def test_a_report_and_a_list_of_nothing():
    frame = pd.DataFrame({"x": list("aabb"), "y": list("uvuv")})
    discovery = hs.validate(hs.discover(frame, target="y"))
    assert discovery.subgroups == []
    assert discovery.verdict in Page(export(discovery, ".html").decode()).text
    assert export(discovery, ".csv").count(b"\n") == 1


def test_a_notebook_shows_the_list_with_users_text_as_text():
    discovery = hs.discover(hostile_frame(), target="<b>", ignore="amount")
    page = Page(discovery._repr_html_())
    assert "table" in page.tags and not page.tags & {"script", "img"}
    assert HOSTILE in page.text and "not tested" in page.text


@pytest.mark.parametrize(
    "options",
    [
        {"positive": "-y", "ignore": ["amount", "x"], "top": 2, "textbook": True, "min_size": 0.1},
        {"direction": "low", "own_cuts": {"x": [0.25]}, "kinds": {"amount": "number"}, "top": 1},
    ],
)
def test_the_shown_code_gives_the_same_result(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hostile_frame().to_csv("my data.csv", index=False)
    discovery = hs.validate(hs.discover("my data.csv", target="<b>", **options), repeats=19, seed=2)
    expected = json.loads(export(discovery, ".json"))["subgroups"]
    if code.needs_settings_file(discovery.settings):
        (tmp_path / code.SETTINGS_FILE).write_text(discovery.settings.to_json())
    words = shlex.split(code.command_line(discovery, "my data.csv"))
    assert (
        json.loads(CliRunner().invoke(main, [*words[1:], "--json"]).stdout)["subgroups"] == expected
    )
    names = {}
    exec(code.python_code(discovery, "my data.csv"), names)
    assert names["result"].subgroups == discovery.subgroups


@pytest.mark.parametrize("method", ["permutation", "holdout"])
def test_the_python_names_a_frame_and_repeats_the_same_test(method):
    found = hs.discover(hostile_frame(), target="x", top=1)
    tested, names = hs.validate(found, method, repeats=19, seed=3), {"frame": hostile_frame()}
    exec(code.python_code(tested, tested.problem.table.name), names)
    assert names["result"].validation == tested.validation


def test_shuffles_that_differ_only_by_rounding_are_drawn():
    found = hs.validate(hs.discover(hostile_frame(), target="x", top=1), repeats=19)
    alike = msgspec.structs.replace(found.validation, null=(0.3, 0.1 + 0.2))
    assert b"is shuffled" in export(replace(found, validation=alike), ".html")
