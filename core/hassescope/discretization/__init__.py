"""Where to cut number and date columns.

N. Girard, K. Bertet and M. Visani, "A local discretization of continuous data for lattices:
Technical aspects".
"""

from hassescope.discretization.cuts import Cut, Cuts, Step
from hassescope.discretization.cutting import discretize, subgroup_cuts

__all__ = ["Cut", "Cuts", "Step", "discretize", "subgroup_cuts"]
