"""The context as the search lays it out, on one core or on several."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.base.bits import unpack
from hassescope.model.target import Target
from hassescope.search.goal import first_objective
from hassescope.search.kernels.space import arrange, lay_out


@pytest.mark.parametrize(
    ("rows", "attributes"), [(2, 1), (64, 64), (65, 65), (2_048, 3), (2_049, 130), (40_000, 70)]
)
@pytest.mark.parametrize("is_numeric", [False, True])
@pytest.mark.parametrize("is_counted", [False, True])
def test_each_bit_is_that_of_its_row(rows, attributes, is_numeric, is_counted):
    random = np.random.default_rng(rows)
    cells = random.random((rows, attributes)) < 0.5
    cells[:, 2::5] = ~cells[:, 1:-1:5]
    context = hs.Context.from_cells(cells, range(rows), map(str, range(attributes)))
    values = random.normal(size=rows) if is_numeric else random.permutation(rows) % 2 == 0
    counts = random.integers(1, 6, rows) if is_counted else None
    target = Target("y", None if is_numeric else "true", values, counts)
    goal, scores, _ = first_objective(target, hs.Settings())
    arranged = arrange(scores, counts)
    columns = unpack(lay_out(context, goal, scores, arranged).columns, len(arranged.rows))
    is_row = arranged.rows >= 0
    assert (cells[arranged.rows] & is_row[:, None] == columns.T).all()
    copies = np.bincount(arranged.rows[is_row], arranged.copies.repeat(64)[is_row])
    assert (copies == target.row_counts).all()


def test_the_list_is_the_same_on_any_number_of_cores(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(12_000, 5)), columns=list("abcde"))
    frame["kind"] = random.choice(list("pqrst"), len(frame))
    frame["y"] = (frame["a"] > 1) + (frame["kind"] == "p") / 2 + frame.pop("e")
    found = []
    monkeypatch.setattr("hassescope.base.threads._FEWEST_ROWS", 0)
    for threads in (1, 3):
        monkeypatch.setattr("hassescope.base.threads.THREADS", threads)
        found.append(hs.discover(frame, target="y").subgroups)
    assert len(found[0]) == 2 and found[0] == found[1]
