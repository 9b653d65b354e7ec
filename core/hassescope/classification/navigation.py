"""Classifying a row by walking down the concept lattice of the training rows.

After M. Visani, K. Bertet and J.-M. Ogier, "Navigala" (2011), the classifier of the
discretization paper. Only the concepts on the way are made.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Bools, Floats, Ints, lowest_bit, pack, popcount, unpack
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.walk import like_objects_adjacent
from hassescope.model.conditions import select
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table

PATHS = 9
_WORDS_A_CALL = 5_000_000


class Path(NamedTuple):
    attributes: tuple[int, ...]
    """The steps from the top concept."""
    counts: Ints
    """The training rows of each class in the concept where it ends."""
    votes: Floats
    """What it adds to the vote of each class."""


class _Training(NamedTuple):
    """The context with each class in words of its own, so that one pass counts all classes."""

    columns: Bits
    top: Bits
    bounds: Ints
    """Where the words of each class begin, and where the last end."""
    weights: Floats
    """One for each bit, or none at all."""


class _Extent(NamedTuple):
    """The words that are not zero, their places, and the bounds of the classes among them."""

    words: Bits
    places: Ints
    bounds: Ints


class Navigator:
    """The lattice of a table's bins and categories, with a class for each row."""

    def __init__(
        self,
        table: Table,
        labels: Ints,
        cuts: Mapping[str, Sequence[float]],
        target: str | None,
        weights: Floats | None = None,
    ) -> None:
        """Weights change how a path votes, and not where it leads."""
        self.context = scale(table, cuts, Settings(target=target), "bins")
        self.n_classes = int(labels.max()) + 1
        order = like_objects_adjacent(self.context)
        members = [order[labels[order] == label] for label in range(self.n_classes)]
        padded = [np.pad(rows, (0, -len(rows) % 64), constant_values=-1) for rows in members]
        rows = np.concatenate(padded)
        top = pack(rows >= 0)
        columns = np.empty((self.context.n_attributes, len(top)), np.uint64)
        for number, column in enumerate(self.context.columns):
            columns[number] = pack(unpack(column, len(labels))[rows]) & top
        bounds = np.cumsum([0, *map(len, padded)], dtype=np.int64) // 64
        self._training = _Training(
            columns, top, bounds, np.zeros(0) if weights is None else weights[rows]
        )

    def predict(self, table: Table, paths: int = PATHS, progress: Progress = silent) -> Ints:
        return np.asarray(self.shares(table, paths, progress).argmax(axis=1))

    def shares(self, table: Table, paths: int = PATHS, progress: Progress = silent) -> Floats:
        """For each row, each class's share of the vote."""
        walks = self._walks(table, paths, progress)
        return np.concatenate([shares_of(votes) for _, _, votes in walks])

    def paths(self, table: Table, paths: int = PATHS) -> list[Path]:
        """The paths of the table's first row, the most discriminating one first."""
        steps, ends, votes = next(self._walks(table, paths, silent))
        return [
            Path(tuple(taken[taken >= 0].tolist()), *end)
            for taken, *end in zip(steps[0], ends[0], votes[0], strict=True)
        ]

    def _walks(
        self, table: Table, paths: int, progress: Progress
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        if paths < 1:
            raise InputError(f"The number of paths must be at least 1, not {paths}.")
        has = np.empty((len(table), self.context.n_attributes), np.bool_)
        for number, attribute in enumerate(self.context.attributes):
            has[:, number] = select(table, attribute.conditions)
        deepest = int(has.sum(axis=1).max(initial=0))
        _, top, bounds, weights = self._training
        batch = max(1, _WORDS_A_CALL // (paths * (deepest + 1) * len(top)))
        for first in range(0, len(table), batch):
            progress("Classifying", first / len(table))
            rows = has[first : first + batch]
            steps = np.full((len(rows), paths, deepest), -1, np.int64)
            ends = np.zeros((len(rows), paths, self.n_classes), np.int64)
            extent = _Extent(top.copy(), np.empty(len(top), np.int64), bounds.copy())
            counts, appeal = np.zeros(self.n_classes, np.int64), np.zeros(has.shape[1])
            masses = np.zeros(ends.shape)
            _navigate(self._training, rows, steps, ends, masses, extent, counts, appeal)
            yield steps, ends, _votes(ends, masses if len(weights) else ends)


def check_classes(settings: Settings) -> None:
    """Refuse a question whose target does not tell a row's class."""
    if settings.event is not None:
        raise InputError(
            f"Rows cannot be classified by {settings.target!r}: where {settings.event!r} has not "
            "happened yet, the time is not known. Ask the plain question of the event instead."
        )


def shares_of(votes: Floats) -> Floats:
    """Each class's share of the votes of all paths."""
    total = votes.sum(axis=-2)
    return np.asarray(total / total.sum(axis=-1, keepdims=True))


def _votes(ends: Ints, masses: Floats | Ints) -> Floats:
    """Each path votes with the class shares at its end, times the log of its rows."""
    shares = masses / masses.sum(axis=-1, keepdims=True)
    return np.asarray(shares * np.log1p(ends.sum(axis=-1, keepdims=True)))


@kernel
def _navigate(
    training: _Training,
    has: Bools,
    steps: Ints,
    ends: Ints,
    masses: Floats,
    extent: _Extent,
    counts: Ints,
    appeal: Floats,
) -> None:
    """Walk each row's paths. A step loses half its appeal when taken, so later paths differ."""
    for row in range(len(has)):
        for attribute in range(len(appeal)):
            appeal[attribute] = has[row, attribute]
        for path in range(steps.shape[1]):
            totals = ends[row, path]
            for label in range(len(training.bounds)):
                extent.bounds[label] = training.bounds[label]
            for place in range(len(training.top)):
                extent.words[place], extent.places[place] = training.top[place], place
            _count(extent, training.top, totals)
            for depth in range(steps.shape[2]):
                step = _best_step(training, extent, totals, counts, appeal)
                if step < 0:
                    break
                steps[row, path, depth] = step
                appeal[step] /= 2
                _narrow(extent, training.columns[step])
                _count(extent, training.top, totals)
            if len(training.weights):
                _weigh(extent, training.weights, masses[row, path])


@subkernel
def _best_step(
    training: _Training, extent: _Extent, totals: Ints, counts: Ints, appeal: Floats
) -> int:
    """The attribute with the highest χ² × appeal that keeps some rows, but not all; or −1."""
    size = largest = 0
    for total in totals:
        size, largest = size + total, max(largest, total)
    best, highest = -1, -1.0
    for attribute in range(len(appeal) if largest < size else 0):
        if appeal[attribute] > 0:
            kept = _count(extent, training.columns[attribute], counts)
            if 0 < kept < size:
                gain = 0.0
                for label in range(len(totals)):
                    excess = float(counts[label] * size - totals[label] * kept)
                    gain += excess * excess / max(totals[label], 1)
                score = appeal[attribute] * gain / (kept * (size - kept))
                if score > highest:
                    best, highest = attribute, score
    return best


@subkernel
def _count(extent: _Extent, column: Bits, counts: Ints) -> int:
    """Count, by class and in all, the extent's rows that have an attribute."""
    total = 0
    for label in range(len(counts)):
        count = 0
        for word in range(np.uint64(extent.bounds[label]), np.uint64(extent.bounds[label + 1])):
            count += popcount(extent.words[word] & column[np.uint64(extent.places[word])])
        counts[label] = count
        total += count
    return total


@subkernel
def _weigh(extent: _Extent, weights: Floats, masses: Floats) -> None:
    for label in range(len(masses)):
        for word in range(extent.bounds[label], extent.bounds[label + 1]):
            bits = extent.words[word]
            while bits:
                masses[label] += weights[64 * extent.places[word] + lowest_bit(bits)]
                bits &= bits - np.uint64(1)


@subkernel
def _narrow(extent: _Extent, column: Bits) -> None:
    kept = start = 0
    for label in range(1, len(extent.bounds)):
        for word in range(start, extent.bounds[label]):
            place = extent.places[word]
            extent.words[kept], extent.places[kept] = extent.words[word] & column[place], place
            kept += extent.words[kept] != 0
        start, extent.bounds[label] = extent.bounds[label], kept
