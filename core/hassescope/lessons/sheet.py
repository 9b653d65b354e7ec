"""The cross table of the lessons, which may have a class column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hassescope.base import limits
from hassescope.base.bits import Bools
from hassescope.base.errors import InputError, LimitError
from hassescope.base.progress import Progress, silent
from hassescope.discretization.conceptual import context_of
from hassescope.drawing.labels import object_names
from hassescope.lattice import Lattice, build_lattice, poset, stable_concepts
from hassescope.model.context import Context
from hassescope.reading import Source, Upload, load_table, read_context
from hassescope.reading.formats.delimited import NAMES_TAKEN
from hassescope.reading.samples import SAMPLES

MOST_WHOLE = 600
MOST_STABLE = 40

_CLASS, _NO_CLASS = " (class)", " (attribute)"
"""No file format has a place for the class, so the last column's name tells it."""


@dataclass(frozen=True, eq=False)
class Sheet:
    whole: Context
    has_class: bool = False
    """Whether the last column is the class to look for, and so no attribute."""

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
        return cls(Context.from_cells(cells, pd.Index(objects, dtype=str), columns), has_class)

    @classmethod
    def of_sample(cls, name: str) -> Self:
        """A small sample, with its target as the class."""
        settings = SAMPLES[name].settings
        table = load_table(SAMPLES[name].path, settings)
        context = context_of(table, settings)
        if settings.target is None:
            return cls(context)
        labels = {settings.target: (table.frame[settings.target] == settings.positive).to_numpy()}
        return cls(Context.from_frame(context.to_frame().assign(**labels)), has_class=True)

    @classmethod
    def read(cls, source: Source) -> Self:
        """Any cross table. One that was written from `to_save` has its class again."""
        context = read_context(source)
        last = context.attributes[-1].name
        for suffix in (_CLASS, _NO_CLASS):
            if last.endswith(suffix) and context.n_attributes > (suffix == _CLASS):
                return cls(_last_named(context, last.removesuffix(suffix)), suffix == _CLASS)
        return cls(context)

    @classmethod
    def typed(cls, text: str) -> Self:
        """Typed or pasted lines. The header may omit its corner, and a row its last blanks."""
        sheet = cls.read(Upload("The typed text", text.lstrip("\n").encode()))
        notices = tuple(each for each in sheet.whole.notices if each != NAMES_TAKEN)
        return cls(replace(sheet.whole, notices=notices), sheet.has_class)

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
        return [str(name) for name in object_names(self.whole)]

    @cached_property
    def columns(self) -> list[str]:
        return self.whole.attribute_names

    @property
    def attributes(self) -> list[str]:
        return self.columns[: self.context.n_attributes]

    @property
    def is_small(self) -> bool:
        """Whether it can be shown in full, and edited by hand."""
        return (
            self.whole.n_objects <= limits.LESSON_OBJECTS
            and self.whole.n_attributes <= limits.LESSON_ATTRIBUTES
        )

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

    def to_save(self) -> Context:
        """All columns, for writing in any format that `read` takes."""
        last = self.columns[-1]
        if self.has_class or last.endswith((_CLASS, _NO_CLASS)):
            return _last_named(self.whole, last + (_CLASS if self.has_class else _NO_CLASS))
        return self.whole


def projected(context: Context, attributes: Iterable[int]) -> Context:
    """The context of these attributes alone, numbered in the order given."""
    return context.select(attributes=np.array(list(attributes), np.int64))


def drawable(context: Context, progress: Progress = silent) -> Lattice:
    """The whole lattice or, of a large one, the top and the most stable concepts."""
    try:
        return build_lattice(context, MOST_WHOLE, progress)
    except LimitError:
        stable = stable_concepts(context, MOST_STABLE, progress=progress)
        return poset(context, [(), *(concept.intent for concept in stable)])


def _last_named(context: Context, name: str) -> Context:
    names = [*context.names(range(context.n_attributes - 1)), name]
    named = Context.from_cells(context.cells, context.objects, names)
    return replace(named, notices=context.notices)
