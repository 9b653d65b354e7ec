"""The commands in real processes, with the streams that other systems and shells give them."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from hassescope_explorer.cli import main

COMMAND = [sys.executable, "-m", "hassescope_explorer"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.fixture
def cutting(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,a\n2,b\n3,a\n5,b\n")
    return [*COMMAND, "discretize", str(tmp_path / "t.csv"), "--mode", "quantile"]


@pytest.mark.parametrize("command", [None, *main.commands])
def test_help_spells_out_what_a_code_page_lacks(command):
    shown = CliRunner("cp1252").invoke(main, [command, "--help"] if command else ["--help"])
    assert shown.exit_code == 0 and "Usage" in shown.output
    assert "\\u" not in shown.output


def test_help_in_a_pipe_of_windows():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    shown = subprocess.check_output([*COMMAND, "discretize", "--help"], env=environment)
    assert "chi²" in shown.decode("cp1252")


@posix
def test_closed_streams_give_no_traceback(cutting):
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *cutting], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_pipe_that_nobody_reads_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_gives_one_message():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")


def test_an_unwritable_output_is_refused_before_the_table_is_read(tmp_path, monkeypatch):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "out.svg").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "access", lambda _path, mode: mode != os.W_OK)  # Root may write.
    shown = CliRunner().invoke(main, ["lattice", "empty.csv", "--output", "out.svg"])
    assert "out.svg cannot be written: Permission denied" in shown.output
