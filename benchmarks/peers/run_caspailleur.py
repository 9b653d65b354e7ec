# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["caspailleur==0.2.2", "scikit-learn==1.5.2", "pandas<3"]
# ///
"""caspailleur: the edges of a table's lattice or, given a limit, its most stable concepts."""

import json
import sys

import pandas as pd
from bitarray import frozenbitarray
from caspailleur import mine_equivalence_classes as mining
from caspailleur.order import sort_intents_inclusion
from harness import best_time


def bitsets(cells):
    return [frozenbitarray(row) for row in cells.tolist()]


def count_edges(rows):
    return sum(lower.count() for lower in sort_intents_inclusion(mining.list_intents_via_LCM(rows)))


def count_stable(columns, limit):
    return len(mining.list_stable_extents_via_gsofia(columns, n_stable_extents=limit))


def measure(file, without=(), limit=None):
    table = pd.read_csv(file, dtype=str, keep_default_na=False).drop(columns=list(without))
    cells = pd.get_dummies(table).to_numpy()
    rows, columns = bitsets(cells), bitsets(cells.T)
    seconds, count = best_time(lambda: count_stable(columns, limit) if limit else count_edges(rows))
    return {"seconds": seconds, "count": count}


print(json.dumps(measure(**json.loads(sys.argv[1]))))
