# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["imodels", "six"]
# ///
"""FIGS, a sum of small trees with ten splits in all: for each file, the leaves above zero."""

import json
import sys

import numpy as np
from imodels import FIGSRegressor


def leaves(node, rule):
    if node.left is None:
        return [(float(np.ravel(node.value)[0]) * int(np.sum(node.idxs)), rule)]
    sides = ((node.left, "<="), (node.right, ">"))
    split = int(node.feature), float(node.threshold)
    return [leaf for child, op in sides for leaf in leaves(child, [*rule, (*split, op)])]


def rules(file):
    data = np.load(file)
    model = FIGSRegressor(max_rules=10).fit(data["features"], data["y"] - data["y"].mean())
    found = [leaf for tree in model.trees_ for leaf in leaves(tree, [])]
    return [rule for gain, rule in sorted(found, key=lambda leaf: -leaf[0]) if gain > 0]


if __name__ == "__main__":
    print(json.dumps([rules(file) for file in json.loads(sys.argv[1])["files"]]))
