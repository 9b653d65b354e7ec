"""A large CSV file has the rows that the ordinary reader gives it."""

import gzip

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.model.settings import Settings
from hassescope.reading import read_raw
from hassescope.reading.engines import duck
from hassescope.reading.engines.relation import opened
from hassescope.reading.sources import place_of

ROWS = 12_000


def sales(group):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": [f"Shop {row // group}" for row in range(ROWS)]})
    frame["item"] = random.choice(["pen", "ink", "Total Wine"], ROWS)
    return frame.assign(sold=random.integers(100, 9000, ROWS) / 100)


def report(frame, below, last="", above=""):
    lines = ["shop,item,sold\n"]
    for name, rows in frame.groupby("shop", sort=False):
        figures = {"name": name, "sum": rows["sold"].sum(), "count": len(rows)}
        own = rows.to_csv(index=False, header=False, lineterminator="\n")
        lines += [above.format(**figures), own, below.format(**figures)]
    return "".join(lines) + last.format(sum=frame["sold"].sum(), count=len(frame))


@pytest.mark.parametrize(
    ("name", "group", "above", "below", "last"),
    [
        ("a.csv", 100, "", "{name} Total,,{sum:.2f}\n", "Grand Total,,{sum:.2f}\n"),
        ("a.csv", 3000, "", "{name},,{sum:.2f}\n", ""),
        ("a.csv", 3000, "{name},,{sum:.2f}\n", "", ""),
        ("a.csv", 3000, "{name}\n", 'Total for {name},,"${sum:,.2f}"\n\n', ""),
        ("a.csv.gz", 4000, "", "{name} Count,,{count}\n", "Grand Count,,{count}\n"),
        ("a.csv.gz", ROWS, "", "", "Total,,{sum:.2f}\n"),
        ("a.csv.gz", ROWS, "", "", ",,{sum:.2f}\n"),
        ("a.csv", ROWS, "", "", "Record count: {count}\n"),
        ("a.csv", ROWS, "", "", "T,{count}\n"),
        ("a.csv", 4000, "", "shop,item,sold\n", ""),
    ],
)
def test_totals_are_no_rows_either_way(tmp_path, monkeypatch, name, group, above, below, last):
    monkeypatch.setattr(duck, "BATCH_ROWS", 5000)
    data = report(frame := sales(group), below, last, above).encode()
    (path := tmp_path / name).write_bytes(gzip.compress(data, 1) if "gz" in name else data)
    with opened(place_of(path), Settings()) as relation:
        scanned = relation.first_rows(2 * ROWS).dropna(how="all")
    for rows in (scanned, read_raw(path).frame):
        assert len(rows) == ROWS
        assert rows["sold"].astype(float).sum() == pytest.approx(frame["sold"].sum())


def test_a_search_of_a_sample_counts_neither_totals_nor_codes(tmp_path):
    frame = sales(3000)
    frame.loc[::40, "sold"] = 9999
    text = report(frame, "{name} Total,,{sum:.2f}\n").replace("Total Wine", "'Wine, red'")
    (path := tmp_path / "a.csv").write_text(text)
    found, sold = (
        hs.discover(path, target="sold", sample_rows=2000),
        frame["sold"].drop(frame.index[::40]),
    )
    assert (found.to_json()["rows"], found.problem.overall) == (
        len(sold),
        pytest.approx(sold.mean()),
    )
    assert "were skipped, such as 'Shop" in " ".join(found.notices)


@pytest.mark.parametrize("cell", ["1,200.50", "1200 lbs"])
def test_an_amount_in_a_form_that_the_sample_lacks_is_not_lost(tmp_path, cell):
    frame = sales(3000)
    written = frame.assign(sold=[*frame["sold"][:5000], cell, *frame["sold"][5001:]])
    written.to_csv(path := tmp_path / "a.csv", index=False)
    found = hs.discover(path, target="sold", sample_rows=500)
    assert cell not in found.problem.table.cells["sold"].tolist()
    if "lbs" in cell:
        assert "not counted. Cells of 'sold' such as '1200 lbs'" in " ".join(found.notices)
    else:
        total = frame["sold"].drop(5000).sum() + 1200.5
        assert found.problem.overall == pytest.approx(total / ROWS)
