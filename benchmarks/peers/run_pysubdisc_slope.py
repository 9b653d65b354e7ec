# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["pysubdisc==0.2.1161", "pandas<3"]
# ///
"""SubDisc's double regression of `y` on `dose`, to depth 3. It needs Java."""

import json
import sys

import pandas as pd
import pysubdisc
from harness import best_time

frame = pd.read_csv(json.loads(sys.argv[1])["file"])


def job():
    search = pysubdisc.doubleRegressionTarget(frame, "dose", "y")
    search.searchDepth = 3
    search.run(verbose=False)
    return search.asDataFrame()


seconds, found = best_time(job, budget=3)
print(json.dumps({"seconds": seconds, "rule": found["Conditions"].iloc[0] if len(found) else None}))
