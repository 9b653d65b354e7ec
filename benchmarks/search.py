"""The exact search against sd4py's BSD and pysubgroup, and the default discover against a beam."""

import json
import math

import fresh_rows
import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs
from hassescope.search import Search

TABLES = {
    "chess": ("tables/kr-vs-kp.csv", "class", "won"),
    "mushroom": ("tables/mushroom.csv", "class", "p"),
    "credit-bins": ("bench/credit-bins.csv", "y", "pos"),
    "adult-bins": ("bench/adult-bins.csv", "y", "pos"),
    "ionosphere-ranges": ("bench/ionosphere-ranges.csv", "y", "pos"),
    "spambase-ranges": ("bench/spambase-ranges.csv", "y", "pos"),
    "sonar-ranges": ("bench/sonar-ranges.csv", "y", "pos"),
}
PYSUBGROUP_SECONDS = 12


def booleans(file, target, positive):
    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    return pd.get_dummies(frame.drop(columns=target)), (frame[target] == positive).to_numpy()


def race(data, name, depth):
    file, target, positive = TABLES[name]
    frame, labels = booleans(data / file, target, positive)
    options = {"max_conditions": depth}
    context, settings = hs.Context.from_frame(frame), hs.Settings(evidence=1, **options)
    whole, found = best_time(lambda: hs.sd_sofia(context, labels, **options), repeats=20)
    ours, best = best_time(lambda: Search(context, labels, settings).best_quality(), repeats=20)
    job = {"file": data / file, "target": target, "positive": positive, "depth": depth}
    [bsd] = run_peer("run_sd4py.py", jobs=[job])
    apriori = run_peer("run_pysubgroup.py", timeout=PYSUBGROUP_SECONDS, **job)
    assert found.theta == 1
    assert math.isclose(found.front[0].quality, bsd["quality"])
    assert math.isclose(best, bsd["quality"])
    fastest = min(bsd["seconds"], apriori["seconds"] if apriori else math.inf)
    return (
        name,
        depth or "any",
        duration(whole),
        duration(ours),
        duration(bsd["seconds"]),
        duration(apriori["seconds"]) if apriori else "stopped",
        f"{fastest / ours:.1f}×",
    )


def race_the_beam(data):
    file, options = data / "tables/adult.csv", {"target": "income", "positive": ">50K"}
    frame = pd.read_csv(file)
    ours, found = best_time(lambda: hs.discover(frame, **options))
    beam = run_peer("run_pysubgroup.py", file=file, depth=3, beam=True, **options)
    return (
        f"{duration(ours)}, WRAcc {found.subgroups[0].quality:.4f}",
        f"{duration(beam['seconds'])}, WRAcc {beam['quality']:.4f}",
        f"{beam['seconds'] / ours:.1f}×",
    )


def time_the_default(data, name):
    frame = fresh_rows.load(data, name, fresh_rows.TABLES[name])
    return duration(best_time(lambda: hs.discover(frame, target="y"))[0])


def check_fronts(data):
    for expected in json.loads((data / "expected.json").read_text())["fronts"]:
        frame, labels = booleans(data / expected["file"], expected["target"], expected["positive"])
        front = hs.sd_sofia(hs.Context.from_frame(frame), labels).front
        found = [[each.delta, round(each.quality, 8)] for each in front]
        assert found == expected["delta_and_wracc"], expected["file"]
    print("Every front equals the one in expected.json.\n")


if __name__ == "__main__":
    data = data_folder(__doc__)
    check_fronts(data)
    print_table(
        [
            "Table",
            "Conditions",
            "Whole front",
            "Best alone",
            "BSD",
            "pysubgroup",
            "Against the faster",
        ],
        (race(data, name, depth) for depth in (None, 1, 2, 3) for name in TABLES),
    )
    print_table(
        ["Default `discover` on adult", "pysubgroup's beam", "Ratio"], [race_the_beam(data)]
    )
    print_table([*fresh_rows.TABLES], [[time_the_default(data, n) for n in fresh_rows.TABLES]])
