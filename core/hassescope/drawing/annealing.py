"""Simulated annealing of a drawing, after Davidson and Harel (1996), by moving groups of nodes."""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.compiling import kernel, subkernel
from hassescope.drawing.flaws import Penalties, Scene, other_flaws_of, project, tangle_of

_WORK = 5e8
"""The pairs of edges and nodes that one annealing may look at. A clock would not be repeatable."""
_COOLING = 20
"""The heat falls by this factor."""
_HOPE = 0.2
"""The share of its other flaws that a move may be hoped to mend. Most moves tangle the edges by
more than that is worth, and are judged no further."""


class Moves(NamedTuple):
    """Each move shifts one group by a vector, and another group, which may be empty, back."""

    groups: Floats
    """For each group, 1 at its nodes and 0 elsewhere."""
    forth: Ints
    back: Ints
    shifts: Floats
    tolerances: Floats
    """By how much the move may raise the cost."""


class Annealer:
    """Improves drawings of one scene, with the same random numbers every time."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.random = np.random.default_rng(0)

    def affordable(self, per_node: int) -> int:
        """A number of steps: this many for each node, unless that is too much work."""
        edges, nodes = len(self.scene.edges), self.scene.n_nodes
        return int(min(_WORK / ((edges + nodes) ** 2 / 2), per_node * nodes))

    def run(
        self,
        points: Floats,
        groups: Bools,
        reach: Floats,
        penalties: Penalties,
        heat: float,
        paired: float = 0.0,
    ) -> tuple[float, Floats]:
        """The best drawing seen, after its cost. Groups move by whole units.

        `reach` has a row for each step, with the spread of its shift along x and along y. A share
        of the steps, `paired`, moves a second group the other way.
        """
        steps, random = len(reach), self.random
        shifts = random.normal(0, reach).round()
        shifts[~shifts.any(axis=1), 0] = 1
        shifts[0] = 0  # The start is judged too.
        forth, back = random.integers(len(groups), size=(2, steps))
        back[random.random(steps) >= paired] = len(groups)
        with_nobody = np.vstack([groups, np.zeros(len(points))])
        tolerances = np.geomspace(heat, heat / _COOLING, steps) * random.exponential(size=steps)
        moves = Moves(with_nobody, forth, back, shifts, tolerances)
        best = np.array(points, np.float64, order="C")
        return _anneal(
            best.copy(), best, self.scene, moves, Penalties(*map(float, penalties))
        ), best


@kernel
def _anneal(
    points: Floats, best: Floats, scene: Scene, moves: Moves, penalties: Penalties
) -> float:
    """Try the moves on `points`, leave the best drawing seen in `best`, and return its cost."""
    cost, least, hope = np.inf, np.inf, np.inf
    for move in range(len(moves.forth)):
        _shift(points, moves, move, 1.0)
        tolerance, tangle, tried = moves.tolerances[move], 0.0, np.inf
        lines = project(points, scene)
        if lines:
            tangle, crossings = tangle_of(scene, penalties, hope + tolerance)
            if tangle <= hope + tolerance:
                tried = (
                    tangle
                    + penalties.fineness * lines
                    + other_flaws_of(scene, penalties, crossings)
                )
        if tried < np.inf and tried <= cost + tolerance:
            cost, hope = tried, tangle + _HOPE * (tried - tangle)
        else:
            _shift(points, moves, move, -1.0)
        if cost < least:
            least = cost
            for node in range(len(points)):
                best[node, 0], best[node, 1] = points[node, 0], points[node, 1]
    return least


@subkernel
def _shift(points: Floats, moves: Moves, move: int, sign: float) -> None:
    forth, back = moves.forth[move], moves.back[move]
    dx, dy = sign * moves.shifts[move, 0], sign * moves.shifts[move, 1]
    for node in range(len(points)):
        share = moves.groups[forth, node] - moves.groups[back, node]
        points[node, 0] += share * dx
        points[node, 1] += share * dy
