import io
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.trials import Shuffles
from hassescope.sharing import export
from hassescope.validation import hold_out
from planted import QUESTIONS, planted_for

HOSTILE = "<img src=//example.invalid/x> & ![](y)"
PICTURES = {
    "effect": "The rule’s rows",
    "lengthening": "The rule’s rows",
    "change": "the mean sold",
    "classes": "predicted →",
    "numbers": "forecast − dose",
    "survival": "Share without died",
    "slope": "the rule’s rows",
}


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
    assert (discovery.validation.summary if method else discovery.answer) in page.text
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
    assert HOSTILE in page.text and discovery.answer in page.text


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_report_shows_all_that_was_done_and_the_picture_of_its_question(question):
    frame, options = planted_for(question, rows=500)
    found = hs.discover(frame, top=1, **options).with_edited([hs.Condition("x", ">", 0.25)])
    found = found.with_test(hold_out(found))
    found = found.with_test(hs.apply_rules(found, planted_for(question, 1, 200)[0]))
    html, asked, best = export(found, ".html").decode(), found.problem.question, found.subgroups[0]
    text = Page(html).text
    shown = [found.answer, asked.format_interval(best.interval), "without kind:", "x > 0.25"]
    for trial in (found.held_out, found.second_file):
        shown += [trial.summary, asked.format_interval(trial.checks[-1].interval)]
    for page in (text, Page(found._repr_html_()).text):
        assert [each for each in shown if each not in page] == []
    mark = PICTURES.get(question)
    assert (mark in text) if mark else 'class="title"' not in html
    assert not re.search(r"\bnan\b|None", html)


def test_the_held_out_figure_comes_before_the_searched_one():
    frame, options = planted_for("rate")
    half = hs.validate(hs.discover(frame, **options), "holdout")
    held, searched = half.held_out.checks[0].level, half.subgroups[0].estimate
    held, searched = map(half.problem.question.format, (held, searched))
    for html in (export(half, ".html").decode(), half._repr_html_()):
        table = html.partition("<tbody>")[2]
        assert table.index(f">{held}<") < table.index(f">{searched}<")
    assert export(half, ".csv").decode("utf-8-sig").startswith("rule,held_out_size,held_out_rate")


def test_an_unearned_rule_is_marked():
    found = hs.discover(hostile_frame(), target="x")
    assert found.subgroups[0].earned is False
    for html in (export(found, ".html").decode(), found._repr_html_()):
        assert "not a finding" in Page(html).text and "Nothing stands out" in Page(html).text


def test_the_list_has_the_interval_of_the_subgroup_and_its_figures_on_a_second_file():
    frame, options = planted_for("survival")
    found = hs.discover(frame, **options)
    found = found.with_test(hs.apply_rules(found, planted_for("survival", 1)[0]))
    row, best = pd.read_csv(io.BytesIO(export(found, ".csv"))).iloc[0], found.subgroups[0]
    assert (row["median time"], row["low"], row["high"]) == (best.estimate, *best.interval)
    assert row["second_file_size"] == found.second_file.checks[0].size
    assert row["details"].startswith("hazard ratio") and "without x" in row["contributions"]


def test_shuffles_are_drawn_only_if_some_gave_a_rule():
    found = hs.discover(hostile_frame(), target="<b>", top=1)

    def is_drawn(*null):
        shuffles = Shuffles(seed=0, repeats=19, observed=0.5, null=null)
        return b"of a shuffled target" in export(found.with_test(shuffles), ".html")

    assert is_drawn(0.0, 0.3, 0.1 + 0.2) and not is_drawn(0.0, 0.0)
