import os
import stat
import subprocess
import sys

import pytest

from hassescope.base.writing import WriteError, check_writable, write_file

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def old(tmp_path):
    file = tmp_path / "a.csv"
    file.write_bytes(b"old")
    return file


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_file_is_replaced_and_nothing_else_is_left(old):
    check_writable(old)
    assert contents(old.parent) == {"a.csv": b"old"}
    write_file(old, b"new")
    assert contents(old.parent) == {"a.csv": b"new"}


@posix
def test_a_write_that_runs_out_of_room_leaves_the_old_file(old):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(WriteError, match=r"a\.csv cannot be written: File too large"):
            write_file(old, bytes(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert contents(old.parent) == {"a.csv": b"old"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_at_the_last_moment_leaves_the_old_file(old, monkeypatch, failure):
    def fail(_descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        write_file(old, b"new")
    assert contents(old.parent) == {"a.csv": b"old"}


@posix
def test_permissions_and_links_are_kept(old, tmp_path):
    usual = old.stat().st_mode
    old.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(old)
    write_file(link, b"new")
    assert link.is_symlink() and old.read_bytes() == b"new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    write_file(tmp_path / "fresh.csv", b"")
    assert (tmp_path / "fresh.csv").stat().st_mode == usual


@posix
def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


@posix
def test_standard_output_that_goes_to_a_file_is_added_to(old):
    code = "import hassescope.base.writing as w; w.write_file('/dev/stdout', b' new'); print('!')"
    with old.open("ab") as output:
        subprocess.run([sys.executable, "-c", code], stdout=output, check=True)
    assert old.read_bytes() == b"old new!\n"


@pytest.mark.parametrize("name", [".", "absent/a.csv", "a.csv/b.csv"])
def test_a_place_that_cannot_take_a_file_is_named(old, name):
    with pytest.raises(WriteError, match="cannot be written"):
        check_writable(old.parent / name)


def test_a_read_only_file_is_not_replaced(old, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write to any file.
    with pytest.raises(WriteError, match="Permission denied"):
        write_file(old, b"new")
    assert old.read_bytes() == b"old"
