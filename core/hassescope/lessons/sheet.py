"""A cross table that is small enough to edit by hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hassescope.base import limits
from hassescope.base.bits import Bools
from hassescope.base.errors import InputError, LimitError
from hassescope.discretization.conceptual import context_of
from hassescope.lattice import Lattice, build_lattice, poset, stable_concepts
from hassescope.model.context import Context
from hassescope.model.target import choose_target
from hassescope.reading import load_table
from hassescope.reading.samples import SAMPLES

MOST_WHOLE = 600
MOST_STABLE = 40


@dataclass(frozen=True, eq=False)
class Sheet:
    whole: Context
    has_class: bool = False
    """Whether the last column is the class to look for, and so no attribute."""

    def __post_init__(self) -> None:
        advice = "Load so large a table in the sidebar, and see its lattice under Explore."
        limits.check(self.whole.n_objects, limits.LESSON_OBJECTS, "objects", advice)
        limits.check(self.whole.n_attributes, limits.LESSON_ATTRIBUTES, "attributes", advice)

    @classmethod
    def of(
        cls,
        objects: Sequence[str],
        columns: Sequence[str],
        crosses: ArrayLike,
        has_class: bool = False,
    ) -> Self:
        """A sheet as the user has typed it, with a row of `crosses` an object."""
        if not all(name.strip() for name in (*objects, *columns)):
            raise InputError("Every object and attribute needs a name.")
        if repeated := [name for name in columns if columns.count(name) > 1]:
            raise InputError(f"There is already an attribute {repeated[0]!r}.")
        cells = np.array(crosses, np.bool_).reshape(len(objects), len(columns))
        frame = pd.DataFrame(cells, pd.Index(objects, dtype=str), list(columns))
        return cls(Context.from_frame(frame), has_class)

    @classmethod
    def of_sample(cls, name: str) -> Self:
        """A small sample, with its target as the class."""
        settings = SAMPLES[name].settings
        table = load_table(SAMPLES[name].path, settings)
        context = context_of(table, settings)
        if settings.target is None:
            return cls(context)
        labels = {settings.target: choose_target(table, settings).values}
        return cls(Context.from_frame(context.to_frame().assign(**labels)), has_class=True)

    @classmethod
    def blank(cls) -> Self:
        return cls.of(["1", "2", "3", "4"], ["a", "b", "c", "d"], np.zeros((4, 4)))

    @classmethod
    def not_equal(cls) -> Self:
        """Each object lacks one attribute of its own, so every set of attributes is an intent."""
        return cls.of(["1", "2", "3", "4"], ["not 1", "not 2", "not 3", "not 4"], 1 - np.eye(4))

    @cached_property
    def context(self) -> Context:
        return projected(self.whole, range(self.whole.n_attributes - self.has_class))

    @cached_property
    def objects(self) -> list[str]:
        return [str(name) for name in self.whole.objects]

    @cached_property
    def columns(self) -> list[str]:
        return self.whole.names(range(self.whole.n_attributes))

    @property
    def class_name(self) -> str | None:
        return self.columns[-1] if self.has_class else None

    @property
    def labels(self) -> Bools:
        """Which objects are of the class."""
        labels = self.whole.mask([-1])
        if labels.all() or not labels.any():
            raise InputError(
                f"{'Every' if labels.any() else 'No'} object has a cross under "
                f"{self.class_name!r}, so no group can differ from the rest. Change a cross there."
            )
        return labels

    def with_class(self, name: str | None) -> "Sheet":
        """The same crosses, with this column, if any, moved to the end as the class."""
        order = sorted(range(len(self.columns)), key=lambda column: self.columns[column] == name)
        return Sheet(projected(self.whole, order), has_class=name is not None)


def projected(context: Context, attributes: Iterable[int]) -> Context:
    """The context of these attributes alone, numbered in the order given."""
    kept = list(attributes)
    return Context(context.columns[kept], context.objects, [context.attributes[m] for m in kept])


def drawable(context: Context) -> Lattice:
    """The whole lattice or, of a large one, the top and the most stable concepts."""
    try:
        return build_lattice(context, MOST_WHOLE)
    except LimitError:
        stable = stable_concepts(context, MOST_STABLE)
        return poset(context, [(), *(concept.intent for concept in stable)])
