"""The examples of the README and the manual run, their links hold, and no name is missing."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.cli import main

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text("utf-8"), re.M | re.S)


@pytest.fixture
def among_the_samples(tmp_path, monkeypatch):
    for sample in SAMPLES.values():
        shutil.copy(sample.path, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_python_examples_run(name, among_the_samples):
    exec(compile("\n".join(blocks(name, "python")), name, "exec"), {})


@pytest.mark.parametrize(
    "example",
    [each for name in PAGES for block in blocks(name, "console") for each in block.split("$ ")[1:]],
    ids=lambda example: example.splitlines()[0],
)
def test_commands_print_what_is_shown(example, among_the_samples):
    command, *shown = example.splitlines()
    program, *arguments = shlex.split(command)
    result = CliRunner().invoke(main, arguments)
    assert (program, result.exit_code) == ("hassescope", 0), result.output
    assert set(shown) <= set(result.output.splitlines())


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.+)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]

    def leads_somewhere(link):
        file, _, anchor = link.partition("#")
        goal = page.parent / file if file else page
        return goal.exists() and (not anchor or anchor in anchors(goal))

    prose = re.sub(r"(`+).*?\1", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose)
    assert [link for link in links if not leads_somewhere(link)] == []


def names_in(name):
    code = re.findall(r"`([^`\n]+)`", PAGES[name].read_text("utf-8"))
    return set(re.findall(r"[\w-]+", " ".join(code)))


def test_the_reference_names_every_option_of_discover():
    shown = CliRunner().invoke(main, ["discover", "--help"]).output
    assert set(re.findall(r"--[a-z][a-z-]+", shown)) - names_in("command-line.md") == set()


def test_the_reference_names_every_public_name_and_setting():
    assert {*hs.__all__, *hs.Settings.__struct_fields__} - names_in("python.md") == set()
