"""Data flows one way: each part of the core imports only the parts before it."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CORE = ROOT / "core" / "hassescope"
STAGES = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1]
ORDER = re.findall(r"`(\w+)(?:\.py|/)`", STAGES)
# A notebook looks for its display on the result itself, which fetches it only when asked.
EXCEPTIONS = {("discovery", "sharing")}


def part_of(file):
    return file.relative_to(CORE).parts[0].removesuffix(".py")


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_each_part_imports_only_the_parts_listed_before_it():
    files = [file for file in CORE.rglob("*.py") if part_of(file) != "__init__"]
    assert sorted(ORDER) == sorted({part_of(file) for file in files})
    imports = {
        (part_of(file), name[1])
        for file in files
        for name in imported_by(file)
        if name[0] == "hassescope"
    }
    backward = {(user, used) for user, used in imports if ORDER.index(used) > ORDER.index(user)}
    assert backward == EXCEPTIONS


def test_core_never_imports_the_explorer_or_its_libraries():
    imported = {name[0] for file in CORE.rglob("*.py") for name in imported_by(file)}
    assert "numba" in imported
    assert not imported & {"hassescope_explorer", "streamlit", "plotly", "click"}


@pytest.mark.parametrize(
    ("code", "too_slow"),
    [
        ("import hassescope_explorer.cli", {"numpy", "pandas", "numba", "streamlit"}),
        (
            "import hassescope as hs; hs.discover(hs.sample_path('glass'), target='Type')",
            {"sklearn", "scipy.stats", "networkx", "streamlit", "plotly"},
        ),
    ],
)
def test_slow_libraries_load_only_when_needed(code, too_slow):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not too_slow & set(subprocess.check_output(command, text=True).split())
