"""Where to cut number and date columns.

N. Girard, K. Bertet and M. Visani, "A local discretization of continuous data for lattices:
Technical aspects".
"""

from hassescope.discretization.cuts import Cut, Cuts, Step
from hassescope.discretization.cutting import class_cuts, subgroup_cuts
from hassescope.discretization.study import Study, discretize

__all__ = ["Cut", "Cuts", "Step", "Study", "class_cuts", "discretize", "subgroup_cuts"]
