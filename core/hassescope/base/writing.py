"""Files are written whole or not at all."""

import os
import secrets
from pathlib import Path


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failed or interrupted write leaves the old one."""
    path = Path(path).resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
