"""Has numba compile the kernels, and notices when it does: only the first start waits for that."""

import sys
import threading
from typing import Any

from numba.core import event

import hassescope as hs

EXPLANATION = "Compiling the fast parts, on the first start only"

begun = threading.Event()
"""Set by the first compilation. Loading a kernel from numba's cache does not count."""

_compilations: list[object] = []


def is_compiling() -> bool:
    return bool(_compilations)


def call_small_kernel() -> None:
    """Afterwards `begun` tells whether the search's kernels are in the cache."""
    import numpy as np

    from hassescope.search import quality

    quality(hs.Settings(), [True, False], np.array([True, False]))


def call_fast_search() -> None:
    _search(evidence=0.05)


def call_papers_search() -> None:
    _search(textbook=True)


def call_other_kernels() -> None:
    """In the order in which the first clicks need them."""
    from hassescope.classification.explanation import explain_row
    from hassescope.discretization import Study
    from hassescope.drawing import draw
    from hassescope.reading import load_table

    draw(hs.build_lattice(hs.read_context(hs.sample_path("living-beings"))))
    penguins = load_table(hs.sample_path("penguins"))
    for mode in ("local", "linear-local", "global"):
        study = Study.of_classes(penguins, hs.Settings(target="species", mode=mode))
    explain_row(study, row=0, paths=1)
    _search()


def _search(**options: Any) -> None:
    context = hs.read_context(hs.sample_path("living-beings"))
    hs.sd_sofia(context, context.mask([1]), **options)


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: object) -> None:
        _compilations.append(started)
        begun.set()

    def on_end(self, _ended: object) -> None:
        _compilations.pop()


event.register("numba:compile", _Listener())

if __name__ == "__main__":
    globals()[sys.argv[1]]()
