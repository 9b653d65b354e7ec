"""Notices when numba compiles, which explains a wait that only the first start has."""

import threading

from numba.core import event

EXPLANATION = "Compiling the fast parts, on the first start only"

_compilations: list[object] = []
_seen = threading.Event()


def is_compiling() -> bool:
    """Whether a kernel is being compiled. Loading one import threading

    from numba's cache does not count."""
    return bool(_compilations)


def has_compiled() -> bool:
    return _seen.is_set()


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: object) -> None:
        _compilations.append(started)
        _seen.set()

    def on_end(self, _ended: object) -> None:
        _compilations.pop()


event.register("numba:compile", _Listener())
