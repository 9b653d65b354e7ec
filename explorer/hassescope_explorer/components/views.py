"""The views of a lattice that may be far too large to draw, with the selection that they share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.base.bits import Ints
from hassescope.base.errors import LimitError
from hassescope.base.formatting import counted
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.drawing import Shading, parts
from hassescope.drawing.labels import noun
from hassescope.drawing.subgroups import lettering, ranks, subgroup_lattice, target_shadings
from hassescope.lattice import (
    Intent,
    Lattice,
    build_lattice,
    concept_of,
    count_concepts,
    iceberg_lattice,
    stable_concepts,
)
from hassescope.model.context import Context
from hassescope_explorer.components.diagram import HEIGHT, Selection, show_lattice, tool_row
from hassescope_explorer.session import state

MOST_ON_SCREEN = 5_000
BEST, STABLE, ICEBERG, AOC, WHOLE, WALK = "Best", "Stable", "Iceberg", "AOC poset", "Whole", "Walk"
_BUTTONS, _SLIDER = 48, 80
"""The heights of a view's own controls."""
_MOST_NAMED = 500
"""Beyond so many rows or attributes, the edges of an AOC poset hide everything else."""
_AT_FIRST_SIGHT = 150
"""A lattice of more concepts opens on its stable part."""
_HEAVY = 200_000
"""In a context of more words, even the stable concepts take many seconds to find."""
KEY = "lattice"


@dataclass
class Views:
    """What the user has done in the lattice of one context."""

    context: Context
    problem: Problem | None
    discovery: Discovery | None
    view: str
    height: int = HEIGHT
    theta: int | None = None
    support: int | None = None
    added: tuple[Intent, ...] = ()
    """The concepts that have joined the diagram of the best subgroups."""
    trail: list[Intent] = field(default_factory=list)
    ahead: list[Intent] = field(default_factory=list)

    @property
    def width(self) -> int:
        return 420 if self.discovery else 700

    def select(self, selection: Selection) -> None:
        state.current().selection = selection

    def show(self, with_choice: bool = True, height: int = HEIGHT) -> None:
        """The chosen view; or, without the choice, that of the best subgroups."""
        shows = {
            BEST: self._best,
            STABLE: self._stable,
            ICEBERG: self._iceberg,
            AOC: self._aoc,
            WHOLE: self._whole,
            WALK: self._walk,
        }
        toolbar, self.height = tool_row(), height
        if with_choice:
            toolbar.selectbox(
                "View",
                [view for view in shows if view != BEST or self.discovery],
                width=118,
                label_visibility="collapsed",
                help="The best subgroups; the most stable concepts; the largest; those with a "
                "label; all; or a neighbourhood.",
                **state.controlled("view", self.view, self._turn_to),
            )
        shows[self.view if with_choice else BEST](toolbar)

    def _turn_to(self, view: str) -> None:
        if unwanted := state.current().job(self.view, (self.context,)):
            unwanted.stop()
        self.view = view

    def _draw(
        self, lattice: Lattice, toolbar: DeltaGenerator, above: int = 0, **options: Any
    ) -> None:
        """`above` is the height of the view's own controls."""
        workspace, problem, shadings = state.current(), self.problem, self._shadings(lattice)
        show_lattice(
            lattice,
            KEY,
            selection=workspace.selection,
            on_select=self.select,
            marks=ranks(lattice, self.discovery.subgroups) if self.discovery else None,
            shadings=shadings,
            width=self.width,
            height=self.height - above,
            counts=problem.target.counts if problem else None,
            toolbar=toolbar,
            **options,
        )
        if workspace.selection and lattice.find(workspace.selection[0]) is None:
            purpose = "Show the selected concept among its neighbours."
            toolbar.button("Walk there", "walk-there", purpose, self._turn_to, [WALK])

    def _shadings(self, lattice: Lattice) -> list[Shading]:
        problem, settings = self.problem, state.current().settings
        with st.spinner("Scoring the concepts…"):
            return state.current().cached(
                "shadings",
                (lattice, settings),
                lambda: target_shadings(lattice, problem, settings) if problem else [],
            )

    def _best(self, toolbar: DeltaGenerator) -> None:
        workspace, discovery = state.current(), self.discovery
        assert discovery is not None

        def current(name: str, added: tuple[Intent, ...]) -> Lattice:
            inputs = (discovery.problem, discovery.subgroups, added)
            return workspace.cached(name, inputs, lambda: subgroup_lattice(discovery, added))

        def expand(intent: Intent) -> None:
            self.added += tuple(parts.nearest(self.context, intent))

        lattice = current("best", self.added)
        if missing := tuple(each for each in workspace.selection if lattice.find(each) is None):
            if workspace.shown and workspace.shown.editing:  # Each change would leave a disc.
                lattice = current("best while editing", self.added + missing)
            else:
                self.added += missing
                lattice = current("best", self.added)
        drawn, listed = len(ranks(lattice, discovery.subgroups)), len(discovery.subgroups)
        some = f"{drawn} of {listed} " * (drawn < listed)
        written = partial(lettering, discovery, lattice, self._shadings(lattice)[0])
        self._draw(
            lattice,
            toolbar,
            on_expand=expand,
            on_fold=self._fold if self.added else None,
            steady=bool(self.added or missing),
            caption=f"{some}findings, overlaps and front",
            **workspace.cached("lettering", (lattice,), written)._asdict(),
        )

    def _fold(self) -> None:
        self.added = ()
        self.select(())

    def _stable(self, toolbar: DeltaGenerator) -> None:
        context = self.context
        concepts = state.current().stage(
            STABLE, (context,), lambda on: stable_concepts(context, self._most, progress=on)
        )
        label = "Stability threshold θ"
        purpose = "Show the concepts that lose at least θ objects to any further attribute."
        if theta := self._threshold(concepts.deltas, "theta", label, purpose):
            lattice = state.current().cached(
                "part", (concepts, theta), lambda: parts.stable_part(concepts, theta)
            )
            self._draw(lattice, toolbar, caption=f"those with Δ ≥ {theta:,}", above=_SLIDER)

    def _iceberg(self, toolbar: DeltaGenerator) -> None:
        context, has_counts = self.context, self.problem and self.problem.target.counts is not None
        thing = "line" if has_counts else noun(context)
        sizes = state.current().stage(
            ICEBERG, (context,), partial(parts.largest_sizes, context, self._most)
        )
        purpose = f"Show the tip of the lattice: the concepts with at least so many {thing}s."
        if support := self._threshold(sizes, "support", "Minimum support", purpose):
            lattice = state.current().stage(
                "tip", (context, support), partial(iceberg_lattice, context, support)
            )
            caption = f"those with at least {counted(support, thing)}"
            self._draw(lattice, toolbar, caption=caption, above=_SLIDER)

    @property
    def _most(self) -> int:
        """The concepts that a slider reaches."""
        return 100 if self.context.columns.size > _HEAVY else 2_000

    def _threshold(self, figures: Ints, name: str, label: str, purpose: str) -> int | None:
        """A slider for the field of this name. It starts where the diagram can be read."""
        if not (counts := parts.thresholds(figures)):
            st.info(
                f"More than {self._most:,} concepts are equally stable, so no threshold leaves "
                "few enough to draw. Take a walk through them instead."
            )
            return None
        readable = (value for value, count in counts.items() if count <= parts.READABLE)
        value: int = getattr(self, name) or next(readable, max(counts))
        if len(counts) > 1:
            binding = state.controlled(name, value, partial(setattr, self, name))
            st.select_slider(
                label, list(counts), format_func="{:,}".format, help=purpose, **binding
            )
        return value

    def _aoc(self, toolbar: DeltaGenerator) -> None:
        context = self.context
        try:
            lattice = state.current().stage(
                AOC, (context,), partial(parts.named_part, context, _MOST_NAMED)
            )
        except LimitError as error:
            st.info(str(error))
        else:
            caption = f"those at which an attribute or one {noun(context)} stands"
            self._draw(lattice, toolbar, caption=caption)

    def _whole(self, toolbar: DeltaGenerator) -> None:
        try:
            lattice = state.current().stage(
                WHOLE, (self.context,), partial(build_lattice, self.context, MOST_ON_SCREEN)
            )
        except LimitError:
            st.info(f"This lattice has more than {MOST_ON_SCREEN:,} concepts, too many to draw.")
            purpose = "Draw the concepts that hold up best when objects are left out."
            st.button("Show its stable part", "offer", purpose, self._turn_to, [STABLE])
        else:
            self._draw(lattice, toolbar)

    def _walk(self, toolbar: DeltaGenerator) -> None:
        workspace, context = state.current(), self.context
        here = self._follow(workspace.selection)
        with tool_row():
            _step_button(
                "Back", len(self.trail) > 1, partial(self._retrace, self.trail, self.ahead)
            )
            _step_button(
                "Forward", bool(self.ahead), partial(self._retrace, self.ahead, self.trail)
            )
            st.caption(f"Step {len(self.trail)}. Click a neighbour to go there.")
        with st.spinner("Finding the neighbours…"):
            step = (context, here, self.trail[-2] if len(self.trail) > 1 else None)
            near = workspace.cached("walk", step, lambda: parts.neighbourhood(*step))
        self._draw(near.lattice, toolbar, names=near.names, caption=near.caption, above=_BUTTONS)

    def _follow(self, selection: Selection) -> Intent:
        """Where the walk stands: it goes wherever the selection does."""
        if selection and selection[:1] != tuple(self.trail[-1:]):
            self.trail.append(selection[0])
            self.ahead.clear()
        if not self.trail:
            self.trail.append(concept_of(self.context, ()).intent)
        return self.trail[-1]

    def _retrace(self, source: list[Intent], target: list[Intent]) -> None:
        target.append(source.pop())
        self.select((self.trail[-1],))


def _step_button(title: str, possible: bool, step: Callable[[], None]) -> None:
    way = title.lower()
    purpose = f"Go one step {way}." if possible else f"There is no step {way}."
    st.button(title, title, purpose, step, icon=f":material/arrow_{way}:", disabled=not possible)


def _first_view(context: Context) -> str:
    if context.columns.size > _HEAVY:
        return WALK
    return WHOLE if count_concepts(context, _AT_FIRST_SIGHT) else STABLE


def views_of(context: Context, problem: Problem | None, discovery: Discovery | None) -> Views:
    """The views of this context, as the user left them. Each run has its own."""
    workspace = state.current()

    def begin() -> Views:
        return Views(context, problem, discovery, BEST if discovery else _first_view(context))

    store = (discovery and workspace.shown) or workspace
    return store.cached("views", (context,), begin)
