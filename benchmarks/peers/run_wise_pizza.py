# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["wise-pizza==0.2.9", "pyarrow"]
# ///
"""wise-pizza's three segments for each table, and the seconds that they took."""

import json
import logging
import sys
import warnings

import pandas as pd
from harness import best_time
from wise_pizza import explain_changes_in_average


def segments(file, target, per, before, depth):
    frame = pd.read_parquet(file)
    dims = [name for name in frame if name not in (target, per, "period")]

    def run():
        # It takes sums by categories, and no blanks.
        cells = frame.assign(**{name: frame[name].fillna("").astype(str) for name in dims})
        cells = cells.assign(amount=frame[target] * 1.0, size=frame[per] if per else 1.0)
        earlier = cells["period"] == before
        return explain_changes_in_average(
            cells[earlier], cells[~earlier], dims, "amount", "size", max_segments=3, max_depth=depth
        )

    seconds, found = best_time(run, repeats=1)
    rules = [{name: str(v) for name, v in each["segment"].items()} for each in found.segments]
    return {"seconds": seconds, "rules": rules}


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    asked = json.loads(sys.argv[1])
    print(json.dumps([segments(file, **asked["options"]) for file in asked["files"]]))
