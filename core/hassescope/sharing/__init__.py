"""A discovery as files and as text for other tools.

The names load on first use, since a report's drawing is slow to import and a listing needs none.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
