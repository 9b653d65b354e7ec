# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["sd4py==0.1.7", "setuptools<80", "pandas<3"]
# ///
"""VIKAMINE's BSD through sd4py, which needs Java: the best WRAcc of each job."""

import json
import sys

import pandas as pd
import sd4py
from harness import best_time


def measure(file, target, positive, depth):
    frame = pd.read_csv(file, dtype=str, keep_default_na=False).astype(object)
    frame[target] = frame[target] == positive
    # sd4py takes the first row's value as the positive one.
    frame = frame.sort_values(target, ascending=False, kind="stable", ignore_index=True)
    options = {"method": "bsd", "qf": "ps", "k": 1, "max_selectors": depth or frame.shape[1]}
    ontology = sd4py.PyOntology(frame)
    seconds, found = best_time(
        lambda: sd4py.discover_subgroups(ontology, target, **options), repeats=20
    )
    return {"seconds": seconds, "quality": found.subgroups[0].quality / len(frame)}


print(json.dumps([measure(**job) for job in json.loads(sys.argv[1])["jobs"]]))
