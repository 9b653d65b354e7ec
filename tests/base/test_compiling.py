"""numba's cache never runs old code, and a damaged one is made again."""

import subprocess
import sys

import pytest

CALLEE = """
from hassescope.base.compiling import subkernel

@subkernel
def inner():
    return {}
"""
CALLER = """
from callee import inner
from hassescope.base.compiling import kernel

@kernel
def outer():
    return inner()

print(outer(), sum(outer.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives what the kernel returns, and whether it came from the cache."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(CALLER)

    def with_callee(value):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", str(tmp_path / "caller.py")]
        return subprocess.check_output(command, text=True).split()

    return with_callee


def test_an_edit_to_a_callee_in_another_file_is_noticed(run):
    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_a_truncated_cache_file_is_compiled_again(run, tmp_path):
    run(1)
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:100])
        assert run(1) == ["1", "0"]
    assert run(1) == ["1", "1"]
