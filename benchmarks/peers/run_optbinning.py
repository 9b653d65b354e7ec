# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["optbinning", "pandas<3"]
# ///
"""optbinning's BinningProcess at its defaults, on the numeric columns of a table."""

import json
import sys

import pandas as pd
from harness import best_time
from optbinning import BinningProcess


def measure(file, target, columns):
    frame = pd.read_csv(file)
    numbers, labels = frame[columns], frame[target].factorize()[0]
    return best_time(lambda: BinningProcess(columns).fit(numbers, labels))[0]


print(json.dumps(measure(**json.loads(sys.argv[1]))))
