"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Called with what is being done and the share of it that is done, if that is known.

The callback stops the work by raising `StoppedError`.
"""


class StoppedError(Exception):
    """The user stopped the work."""


def silent(_doing: str, _share: float | None) -> None:
    """The progress callback that shows nothing."""
