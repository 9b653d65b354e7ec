"""What loads when. import-linter holds the layers: see pyproject.toml."""

import subprocess
import sys

import pytest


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
