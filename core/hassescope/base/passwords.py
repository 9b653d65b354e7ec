"""Addresses may hold a password, which nothing that is shown or written may repeat."""

import re

_IN_URL = re.compile(r"(\w:/+[^:/@\s]*):.*@")
_AS_OPTION = re.compile(r"(?i)((?:password|passwd|pwd|token|secret)\s*=\s*)('[^']*'|[^\s&;]+)")


def without_passwords(text: str) -> str:
    """For a message that repeats what the user typed, whatever that was."""
    return _AS_OPTION.sub(r"\1***", _IN_URL.sub(r"\1:***@", text))
