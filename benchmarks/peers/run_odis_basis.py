# /// script
# requires-python = ">=3.11"
# dependencies = ["odis-python==2026.9.1"]
# ///
"""The canonical basis of one context, by the faster of odis's two methods."""

import json
import sys

from harness import best_time
from odis import FormalContext

context = FormalContext.from_file(json.loads(sys.argv[1])["file"])
seconds, found = best_time(context.canonical_basis_optimised, repeats=2)
print(json.dumps({"seconds": seconds, "count": len(found)}))
