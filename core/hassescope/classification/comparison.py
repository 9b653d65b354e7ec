"""The discretization paper's experiment, on any table: lattice size and accuracy by mode."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import msgspec
import numpy as np
import pandas as pd

from hassescope.base.bits import Ints
from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.base.parallel import run_all
from hassescope.base.progress import Progress, silent
from hassescope.classification.navigation import PATHS, Navigator
from hassescope.discretization.classes import all_classes
from hassescope.discretization.cutting import class_cuts
from hassescope.lattice import count_concepts
from hassescope.model.scaling import scale
from hassescope.model.settings import Mode, Settings, merge_settings
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows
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
    table = labelled_rows(load_table(source, settings, progress), settings.target)
    (labels, classes), notices = all_classes(table, settings), list(table.notices)
    if not table.features(settings.target):
        raise InputError("The table has no column to classify by.")
    for what, value, least in (("number of folds", folds, 2), ("seed", seed, 0)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(f"The {what} must be a whole number from {least} up, not {value!r}.")
    if settings.own_cuts or settings.locked:
        notices.append("Own cuts are left out: each mode makes all of its cuts in each fold.")
        settings = settings.replace(own_cuts={}, locked=())
    random = np.random.default_rng(seed)
    measure = partial(_lattice_size, table, labels, settings)
    sizes = list(run_all(measure, MODES, progress, "Counting concepts"))
    if len(table) > MOST_ROWS:
        notices.append(f"Accuracy and time are measured on a sample of {MOST_ROWS:,} rows.")
        rows = np.sort(random.choice(len(table), MOST_ROWS, replace=False))
        table, labels = table.take(rows), labels[rows]
    folds = min(folds, len(table))
    trials = [(method, fold) for method in MODES + TREES for fold in range(folds)]
    test = partial(_test, table, labels, settings, stratified_folds(labels, folds, random))
    scores = np.array(list(run_all(test, trials, progress, "Cross-validating")))
    by_method = zip(MODES + TREES, scores.reshape(-1, folds, 3), [*sizes, {}, {}], strict=True)
    methods = {name: _method(results, size) for name, results, size in by_method}
    majority = float(np.bincount(labels).max() / len(labels))
    target = str(settings.target)
    return Comparison(methods, len(table), folds, majority, target, (*classes,), (*notices,))


def stratified_folds(labels: Ints, folds: int, random: np.random.Generator) -> Ints:
    """Each row's fold. Rows are dealt out class by class, so a class may be of any size."""
    order = np.lexsort((random.random(len(labels)), labels))
    return np.asarray(order.argsort() % folds)


def _lattice_size(
    table: Table, labels: Ints, settings: Settings, mode: Mode, progress: Progress
) -> dict[str, Any]:
    cuts = class_cuts(table, labels, settings.replace(mode=mode), progress)
    context = scale(table, cuts, Settings(target=settings.target), "bins")
    count = count_concepts(context, CONCEPT_LIMIT, progress)
    return {"cuts": cuts.count(), "concepts": count or CONCEPT_LIMIT, "more_concepts": not count}


def _test(
    table: Table,
    labels: Ints,
    settings: Settings,
    fold_of: Ints,
    trial: tuple[str, int],
    progress: Progress,
) -> tuple[float, float, float]:
    """One method in one fold: its accuracy, its seconds, and its accuracy with one path."""
    from hassescope.classification import trees

    method, is_new = trial[0], fold_of == trial[1]
    known, new, start = table.take(~is_new), table.take(is_new), time.thread_time()
    if method in TREES:
        tree = trees.chaid if method == "chaid" else trees.cart
        answers = tree(known, labels[~is_new], new, settings.target, progress)
        return np.mean(answers == labels[is_new]), time.thread_time() - start, np.nan
    cuts = class_cuts(known, labels[~is_new], settings.replace(mode=method), progress)
    navigator = Navigator(known, labels[~is_new], cuts, settings.target)
    voted = np.mean(navigator.predict(new, PATHS, progress) == labels[is_new])
    seconds = time.thread_time() - start
    return voted, seconds, np.mean(navigator.predict(new, 1, progress) == labels[is_new])


def _method(results: Any, size: dict[str, Any]) -> Method:
    accuracy, seconds, one_path = results.mean(axis=0).tolist()
    spread = float(results[:, 0].std(ddof=1))
    return Method(accuracy, spread, seconds, one_path if size else None, **size)
