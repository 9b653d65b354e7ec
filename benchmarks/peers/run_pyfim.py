# /// script
# requires-python = ">=3.11"
# dependencies = ["pyfim==6.28", "pandas"]
# ///
"""pyfim: a table's closed itemsets, which lack the top and the bottom, or its association rules."""

import json
import sys
from functools import partial

import fim
import numpy as np
import pandas as pd
from harness import best_time


def measure(file, rules=None):
    frame = pd.get_dummies(pd.read_csv(file, dtype=str, keep_default_na=False))
    rows = [np.flatnonzero(row).tolist() for row in frame.to_numpy()]
    if rules:
        # The support is that of both sides, and a premise is not empty.
        job = partial(fim.arules, rows, mode="o", zmin=1, report="acl", **rules)
    else:
        job = partial(fim.fpgrowth, rows, target="c", supp=-1, zmin=0)
    seconds, found = best_time(job)
    return {"seconds": seconds, "count": len(found)}


print(json.dumps(measure(**json.loads(sys.argv[1]))))
