# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["pysubgroup==0.9.0", "numba", "pandas<3", "setuptools<80"]
# ///
"""pysubgroup: the best WRAcc by Apriori, or its depth-3 beam search on a raw table."""

import json
import sys
import warnings

import pandas as pd
import pysubgroup as ps
from harness import best_time


def measure(file, target, positive, depth, beam=False):
    frame = pd.read_csv(file) if beam else pd.read_csv(file, dtype=str, keep_default_na=False)

    def job():
        task = ps.SubgroupDiscoveryTask(
            frame,
            ps.BinaryTarget(target, positive),
            ps.create_selectors(frame, ignore=[target]),
            qf=ps.WRAccQF(),
            result_set_size=10 if beam else 1,
            depth=depth or frame.shape[1],
        )
        return (ps.BeamSearch() if beam else ps.Apriori()).execute(task)

    seconds, found = best_time(job, budget=3)
    return {"seconds": seconds, "quality": found.results[0][0]}


warnings.simplefilter("ignore", RuntimeWarning)
print(json.dumps(measure(**json.loads(sys.argv[1]))))
