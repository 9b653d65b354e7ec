"""Subgroup discovery with formal concept analysis.

The public names load on first use (see `__init__.pyi`), so that importing the package costs
nothing until numba, pandas or scikit-learn is needed.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
