# /// script
# requires-python = ">=3.11"
# dependencies = ["odis-python==2026.9.1"]
# ///
"""DimDraw through odis, with its default search time: the drawing of one context."""

import json
import sys

from harness import best_time
from odis import FormalContext

context = FormalContext.from_file(json.loads(sys.argv[1])["file"])
seconds, found = best_time(lambda: context.draw("dimdraw"), repeats=1)
print(json.dumps({"seconds": seconds, "points": found.coordinates, "edges": found.edges}))
