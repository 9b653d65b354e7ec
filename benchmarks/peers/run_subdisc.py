# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["pysubdisc==0.2.1161", "pandas<3"]
# ///
"""SubDisc, which needs Java: each file's ten best rules of depth 3, with sets of categories."""

import json
import re
import sys

import pandas as pd
import pysubdisc

CONDITION = re.compile(r"(.*?) (<=|>=|=|in) (.*)")


def condition(text):
    column, op, value = CONDITION.fullmatch(text).groups()
    return column, op, value.strip("{}").split(",") if op == "in" else value.strip("'")


def rules(file):
    frame = pd.read_csv(file, keep_default_na=False)
    for name in frame.select_dtypes("object"):
        frame[name] = frame[name].str.removeprefix("_")
    if frame["y"].dtype == bool:
        search = pysubdisc.singleNominalTarget(frame.assign(y=frame["y"].astype(str)), "y", "True")
    else:
        search = pysubdisc.singleNumericTarget(frame, "y")
    search.searchDepth, search.nominalSets, search.qualityMeasureMinimum = 3, True, 0
    search.run(verbose=False)
    return [
        [*map(condition, each.split(" AND "))] for each in search.asDataFrame()["Conditions"][:10]
    ]


if __name__ == "__main__":
    print(json.dumps([rules(file) for file in json.loads(sys.argv[1])["files"]]))
