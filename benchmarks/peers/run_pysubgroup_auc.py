# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["pysubgroup==0.9.0", "scikit-learn", "numba", "pandas<3", "setuptools<80"]
# ///
"""pysubgroup: where the ROC AUC of `guess` for `y` is low, by Apriori to depth 2.

Its beam search and its vectorised Apriori fail with this measure.
"""

import json
import sys

import pandas as pd
import pysubgroup as ps
from harness import best_time

frame = pd.read_csv(json.loads(sys.argv[1])["file"])


def job():
    task = ps.SubgroupDiscoveryTask(
        frame,
        ps.SoftClassifierTarget("y", "guess"),
        ps.create_selectors(frame, ignore=["y", "guess"]),
        qf=ps.ROCAUCQF("y", subgroup_size_weight=1),
        depth=2,
    )
    search = ps.Apriori()
    search.use_vectorization = False
    return search.execute(task)


seconds, found = best_time(job, budget=3)
print(json.dumps({"seconds": seconds, "rule": str(found.results[0][1])}))
