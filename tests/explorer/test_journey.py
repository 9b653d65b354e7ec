"""The explorer in a real browser. Every test also fails on an outside request."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from driving import Server, Tab
from hassescope_explorer.pages import PAGES

pytestmark = pytest.mark.browser

WATCH_THETA = """() => {
  const seen = (window.seen = { thetas: [], blank: 0, charts: new Set() });
  const look = () => {
    const chart = document.querySelector(".st-key-theta-chart .chart");
    requestAnimationFrame(look);
    if (!chart?.data && !seen.charts.size) return;
    const theta = chart?.data?.at(-1).y.at(-1);
    seen.charts.add(chart);
    seen.blank += !chart?.querySelector(".main-svg .xtick");
    if (theta && theta !== seen.thetas.at(-1)) seen.thetas.push(theta);
  };
  look();
}"""


MARKUP = [
    "![x](http://image.invalid/a.png)",
    "<img src=http://tag.invalid/b.png><b>b</b>",
    "[l](http://link.invalid) www.bare.invalid me@mail.invalid",
    "**s** _e_ $x^2$ :red[r] :tada: :material/home: a -> b <= c `d` \\ &lt; %{y}",
    "=1+1",
]


def hard_table():
    """Noise with many conditions, on which the paper's steps take minutes at a large L."""
    cells = np.random.default_rng(0).choice(["a", "b"], (3000, 120), p=[0.9, 0.1])
    return pd.DataFrame(cells).add_prefix("c").assign(y=["no", "yes"] * 1500)


def hostile_table():
    """Markup as every name and as every category, in columns that do explain the target."""
    random = np.random.default_rng(0)
    codes, numbers = random.integers(5, size=(2, 200)), random.normal(size=(2, 200)).round(2)
    hits = (codes[0] < 2) & (numbers[0] > -0.5) | (codes[1] == 2) & (numbers[1] > 0)
    names = np.array(MARKUP)
    columns = [*numbers, names[codes[0]], np.where(hits, MARKUP[3], MARKUP[0]), names[codes[1]]]
    return pd.DataFrame(dict(zip(MARKUP, columns, strict=True)))


def select_a_node(tab):
    tab.page.locator("[data-node] .disc").last.click()
    tab.page.locator(".st-key-lattice-concept").wait_for()


def shown_step(tab):
    status = tab.page.get_by_text(re.compile(r"step [\d,]+")).first.inner_text()
    return int(re.search(r"step ([\d,]+)", status)[1].replace(",", ""))


def test_one_click_shows_theta_rising_without_flicker_and_ends_on_a_diagram(tab):
    tab.page.wait_for_function("window.Plotly")
    tab.page.evaluate(WATCH_THETA)
    tab.search()
    thetas, blank, charts = tab.page.evaluate("[seen.thetas, seen.blank, seen.charts.size]")
    assert thetas == sorted(thetas)
    assert len(thetas) > 2
    assert (blank, charts) == (0, 1)
    select_a_node(tab)


def test_an_uploaded_table_reaches_a_diagram_in_each_mode(tab):
    tab.upload("mine.csv", hs.sample_path("glass").read_bytes())
    tab.choose("Target", "Type")
    for mode in ("Global χ²", "Linear local χ²", "Local χ²"):
        tab.choose("Cuts of numeric columns", mode)
        tab.page.locator(".st-key-verdict").wait_for(state="detached")
        tab.search(skip=True)
        select_a_node(tab)


def test_a_duplicated_tab_goes_its_own_way(tab):
    tab.choose("Data", "Palmer penguins")
    twin = tab.page.context.new_page()
    twin.goto(tab.page.url)
    twin.get_by_text("Where is species = Chinstrap").wait_for()
    tab.choose("Class", "Gentoo")
    for page, kept in [(twin, "Chinstrap"), (tab.page, "Gentoo")]:
        page.reload()
        assert kept in page.get_by_text("Where is species").inner_text()


def test_a_long_run_outlasts_a_slider_a_page_and_a_reload_and_obeys_stop(chromium, tmp_path):
    hard_table().to_csv(tmp_path / "hard.csv", index=False)
    arguments = [tmp_path / "hard.csv", "--target", "y", "--textbook", "-L", "1000000"]
    with Server(*arguments, stderr=subprocess.PIPE) as server:
        tab = Tab(chromium, server.address)
        tab.button("Run").click()
        before = shown_step(tab)
        tab.page.get_by_role("slider").first.press("ArrowLeft")
        tab.page.get_by_text("began with other settings").wait_for()
        tab.go_to("data")
        tab.page.reload()
        tab.go_to("search")
        tab.page.get_by_role("slider").first.press("ArrowRight")
        tab.button("Pause").click()
        tab.page.get_by_text("Paused at").wait_for()
        assert shown_step(tab) > before
        tab.button("Stop").click()
        tab.page.get_by_text("The search was stopped").wait_for()
        tab.button("Run").click()
        tab.page.get_by_text("Searching: step").wait_for()
    tab.page.context.close()
    assert server.process.returncode == 0  # That was Ctrl-C in mid-run.
    assert "Traceback" not in server.process.stderr.read()
    assert tab.outside_requests == []


def test_markup_in_names_and_values_stays_text_on_every_page(tab):
    def assert_only_text():
        markup = "[href*=invalid], [src*=invalid], [data-testid=stException]"
        assert tab.page.locator(markup).count() == 0

    tab.upload("*x* <b>.csv", hostile_table().to_csv(index=False).encode())
    tab.choose("Target", MARKUP[3])
    tab.choose("Class", MARKUP[3])
    tab.search(skip=True)
    heading = tab.page.get_by_role("heading").first.inner_text().replace("\N{WORD JOINER}", "")
    assert heading.strip() == f"Where is {MARKUP[3]} = {MARKUP[3]} unusually common?"
    select_a_node(tab)
    for page in PAGES:
        tab.go_to(page)
        if page == "learn":
            crosses = pd.DataFrame(np.tri(5, k=-1, dtype=int), MARKUP, MARKUP).rename_axis("name")
            tab.button("File").click()
            tab.upload("crosses.csv", crosses.to_csv().encode(), key="learn-upload")
            tab.page.keyboard.press("Escape")
            tab.page.locator("[data-node]").filter(has_text="tag.invalid").first.wait_for()
        assert_only_text()
        views = tab.page.get_by_test_id("stMain").locator("[role=tab], [role=radio]")
        for name in views.filter(visible=True).all_inner_texts():
            for view in views.filter(has_text=name.split("\n")[-1], visible=True).all()[:1]:
                view.click()
                tab.wait()
                assert_only_text()
