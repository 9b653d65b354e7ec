"""The discretization paper's experiment, on any table: lattice size and accuracy by mode."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import msgspec
import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.base.parallel import run_all
from hassescope.base.progress import Progress, silent
from hassescope.classification.navigation import PATHS, Navigator, check_classes
from hassescope.discretization.classes import ClassedRows, classed_rows
from hassescope.discretization.cutting import class_cuts
from hassescope.lattice import count_concepts
from hassescope.model.scaling import scale
from hassescope.model.settings import Mode, Settings, merge_settings
from hassescope.reading import Source, load_table

MODES: tuple[Mode, ...] = get_args(Mode)
TREES = ("chaid", "cart")
MOST_ROWS = 20_000
"""A longer table is compared on a sample of this many rows."""
CONCEPT_LIMIT = 1_000_000


class Method(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one mode, or one tree, did."""

    accuracy: float
    """The mean over the folds; of a mode, with a vote of several paths."""
    spread: float
    """The standard deviation over the folds."""
    seconds: float
    """Of the processor, to fit and classify in one fold."""
    one_path: float | None = None
    """The accuracy with a single path."""
    cuts: int | None = None
    concepts: int | None = None
    """Of the lattice of all rows; if there are too many to count, the number that was passed."""
    more_concepts: bool | None = None
    """Whether there are more than `concepts`."""

    @property
    def concepts_text(self) -> str:
        if self.concepts is None:
            return ""
        return f"more than {self.concepts:,}" if self.more_concepts else f"{self.concepts:,}"


@dataclass(frozen=True, repr=False)
class Comparison:
    methods: dict[str, Method]
    rows: int
    folds: int
    majority: float
    """The accuracy of always answering with the commonest class."""
    target: str
    classes: tuple[str, ...]
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"{self.task}\n\n{self.to_frame().round(3).to_string()}\n\n{self.verdict}"

    @property
    def task(self) -> str:
        """What was classified. Of a numeric target, the classes are its quantile groups."""
        count = len(self.classes)
        return f"Rows are put into {count:,} classes of {self.target!r}: {listed(self.classes, 7)}."

    @property
    def verdict(self) -> str:
        """What became of the paper's two claims."""
        local, whole = self.methods["local"], self.methods["global"]
        if not (local.cuts or whole.cuts):
            return "Neither local nor global discretization found anything to cut."
        if local.more_concepts and whole.more_concepts:
            size = "Both lattices are too large to count."
        else:
            size = f"Local cuts give {local.concepts_text} concepts, global {whole.concepts_text}."
        lead = local.accuracy - whole.accuracy
        if abs(lead) < 0.0005:
            return f"{size} Both are equally accurate."
        error = np.hypot(local.spread, whole.spread) / np.sqrt(self.folds)
        return (
            f"{size} Local is {abs(lead) * 100:.1f} points {'less' if lead < 0 else 'more'} "
            f"accurate, which is {'beyond' if abs(lead) > 2 * error else 'within'} what the "
            "choice of folds can explain."
        )

    def to_json(self) -> dict[str, Any]:
        lists = {"classes": [*self.classes], "notices": [*self.notices]}
        return {**msgspec.to_builtins(self), "verdict": self.verdict, **lists}

    def to_frame(self) -> pd.DataFrame:
        columns = ["cuts", "concepts", "accuracy", "spread", "one_path", "seconds"]
        rows = [
            msgspec.structs.asdict(method) | {"concepts": method.concepts_text}
            for method in self.methods.values()
        ]
        frame = pd.DataFrame(rows, pd.Index(self.methods, name="method"), columns)
        return frame.astype({"cuts": "Int64"})


def compare(
    source: Source,
    settings: Settings | None = None,
    *,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Comparison:
    """The four modes and two trees, by stratified cross-validation with cuts made in each fold."""
    settings = merge_settings(settings, options)
    if (target := settings.target) is None:
        raise InputError("Choose a target column.")
    check_classes(settings)
    whole = classed_rows(load_table(source, settings, progress), settings, progress)
    rows, notices = whole.written_out(), list(whole.table.notices)
    if not rows.table.features(settings.target):
        raise InputError("The table has no column to classify by.")
    for what, value, least in (("number of folds", folds, 2), ("seed", seed, 0)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(f"The {what} must be a whole number from {least} up, not {value!r}.")
    if settings.own_cuts or settings.locked:
        notices.append("Own cuts are left out: each mode makes all of its cuts in each fold.")
        settings = settings.replace(own_cuts={}, locked=())
    random = np.random.default_rng(seed)
    measure = partial(_lattice_size, rows, settings)
    sizes = list(run_all(measure, MODES, progress, "Counting concepts"))
    if len(rows) > MOST_ROWS:
        notices.append(f"Accuracy and time are measured on a sample of {MOST_ROWS:,} rows.")
        rows = rows.take(np.sort(random.choice(len(rows), MOST_ROWS, replace=False)))
    fold_of = stratified_folds(rows.labels, folds, random, rows.units)
    if (folds := int(fold_of.max()) + 1) < 2:
        raise InputError("All rows are of one unit, so none can be held out for a test.")
    if rows.unit and rows.units is not None:
        units = rows.unit.counted(len(np.unique(rows.units)))
        notices.append(
            f"Each of the {units} is in one fold alone, so accuracy is that on new ones."
        )
    trials = [(method, fold) for method in MODES + TREES for fold in range(folds)]
    test = partial(_test, rows, settings, fold_of)
    scores = np.array(list(run_all(test, trials, progress, "Cross-validating")))
    is_even = rows.units is None and rows.weights is None
    masses = None if is_even else np.bincount(fold_of, rows.weights).astype(np.float64)
    by_method = zip(MODES + TREES, scores.reshape(-1, folds, 3), [*sizes, {}, {}], strict=True)
    methods = {name: _method(results, masses, size) for name, results, size in by_method}
    classes = np.bincount(rows.labels, rows.weights)
    majority = float(classes.max() / classes.sum())
    return Comparison(methods, len(rows), folds, majority, target, (*rows.names,), (*notices,))


def stratified_folds(
    labels: Ints, folds: int, random: np.random.Generator, units: Ints | None = None
) -> Ints:
    """Each row's fold. Units, or else rows, are dealt out in the order of their mean class.

    So a class may be of any size, and there are no more folds than units.
    """
    units = np.arange(len(labels)) if units is None else np.unique(units, return_inverse=True)[1]
    means = np.bincount(units, labels) / np.bincount(units)
    order = np.lexsort((random.random(len(means)), means))
    return np.asarray(order.argsort()[units] % folds)


def _lattice_size(
    rows: ClassedRows, settings: Settings, mode: Mode, progress: Progress
) -> dict[str, Any]:
    cuts = class_cuts(rows.table, rows.labels, settings.replace(mode=mode), progress)
    context = scale(rows.table, cuts, Settings(target=settings.target), "bins")
    count = count_concepts(context, CONCEPT_LIMIT, progress)
    return {"cuts": cuts.count(), "concepts": count or CONCEPT_LIMIT, "more_concepts": not count}


def _test(
    rows: ClassedRows, settings: Settings, fold_of: Ints, trial: tuple[str, int], progress: Progress
) -> tuple[float, float, float]:
    """One method in one fold: its accuracy, its seconds, and its accuracy with one path."""
    from hassescope.classification import trees

    def accuracy(answers: Ints) -> float:
        return float(np.average(answers == new.labels, weights=new.weights))

    method, is_new, target = trial[0], fold_of == trial[1], settings.target
    known, new, start = rows.take(~is_new), rows.take(is_new), time.thread_time()
    if method in TREES:
        tree = trees.chaid if method == "chaid" else trees.cart
        answers = tree(known.table, known.labels, new.table, target, progress, known.weights)
        return accuracy(answers), time.thread_time() - start, np.nan
    cuts = class_cuts(known.table, known.labels, settings.replace(mode=method), progress)
    navigator = Navigator(known.table, known.labels, cuts, target, known.weights)
    voted = accuracy(navigator.predict(new.table, PATHS, progress))
    seconds = time.thread_time() - start
    return voted, seconds, accuracy(navigator.predict(new.table, 1, progress))


def _method(results: Floats, masses: Floats | None, size: dict[str, Any]) -> Method:
    """Folds of unequal mass count by it."""
    accuracy, seconds, one_path = np.average(results, axis=0, weights=masses).tolist()
    spread = float(np.sqrt(np.cov(results[:, 0], aweights=masses)))
    return Method(accuracy, spread, seconds, one_path if size else None, **size)
