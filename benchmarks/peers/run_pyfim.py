# /// script
# requires-python = ">=3.11"
# dependencies = ["pyfim==6.28", "pandas"]
# ///
"""pyfim's FP-growth: the closed itemsets of each table, which lack the top and the bottom."""

import json
import sys

import fim
import numpy as np
import pandas as pd
from harness import best_time


def measure(file):
    frame = pd.get_dummies(pd.read_csv(file, dtype=str, keep_default_na=False))
    rows = [np.flatnonzero(row).tolist() for row in frame.to_numpy()]
    seconds, found = best_time(lambda: fim.fpgrowth(rows, target="c", supp=-1, zmin=0))
    return {"seconds": seconds, "count": len(found)}


print(json.dumps(measure(**json.loads(sys.argv[1]))))
