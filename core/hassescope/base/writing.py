"""Files are written whole or not at all."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hassescope.base.errors import InputError


class WriteError(InputError, OSError):
    """A file cannot be written. If there was one before, it is as it was."""


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failed or interrupted write leaves the old one.

    The file keeps its permissions, and a link to it stays a link.
    """
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """The same for content that comes piece by piece."""
    with _explained(path):
        if _is_stream(Path(path)):
            with Path(path).open("ab") as stream:
                yield stream
            return
        file = Path(os.path.realpath(path))
        with _draft_of(file) as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())  # Otherwise a power cut could leave the new name empty.
            draft.close()
            Path(draft.name).replace(file)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now as `write_file` would fail later, short of a disk that fills up."""
    with _explained(path):
        if not _is_stream(Path(path)):
            with _draft_of(Path(os.path.realpath(path))):
                pass


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, which needs no message.
    except OSError as error:
        raise WriteError(f"{path} cannot be written: {error.strerror}.") from error


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or the file behind /dev/stdout: others hold it open, so it must stay."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return True
    return not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))


@contextmanager
def _draft_of(file: Path) -> Iterator[BinaryIO]:
    """An empty file in the same folder, with the same owner and permissions. It does not last."""
    old = file.stat() if file.exists() else None
    if old and (file.is_dir() or not os.access(file, os.W_OK)):
        code = errno.EISDIR if file.is_dir() else errno.EACCES
        raise OSError(code, os.strerror(code))
    path, mode = file.with_name(f".{secrets.token_hex(8)}.part"), 0o600 if old else 0o666
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as draft:
            if old and os.name == "posix":
                for owners in ((-1, old.st_gid), (old.st_uid, -1)):
                    with suppress(OSError):  # Only root may give a file away.
                        os.chown(path, *owners)
                with suppress(OSError):  # Some drives have no permissions.
                    path.chmod(stat.S_IMODE(old.st_mode))
            yield draft
    finally:
        with suppress(OSError):
            path.unlink()
