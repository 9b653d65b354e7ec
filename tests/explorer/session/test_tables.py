import gc
import io
import weakref

import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import Upload
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.session import recovery
from hassescope_explorer.session.tables import MOST_UNTOUCHED
from hassescope_explorer.session.workspace import Workspace

PENGUINS = hs.sample_path("penguins").read_bytes()


def started():
    workspace = Workspace(SAMPLES["chess"].path, SAMPLES["chess"].settings)
    workspace.table()
    return workspace


def upload(workspace, name="mine.csv", data=PENGUINS, **settings):
    workspace.open(Upload(name, data))
    workspace.table()
    workspace.change(**settings)
    return workspace.table()


@pytest.fixture
def workspace():
    opened = started()
    yield opened
    opened.stop_all()


def test_a_table_comes_back_with_its_settings_and_its_result(workspace):
    upload(workspace, target="species")
    mine, problem = workspace.source, workspace.problem()
    workspace.search(problem)
    workspace.run.job.wait()
    found = workspace.result
    upload(workspace, data=b"a,b\n1,2\n3,5\n")
    assert workspace.result is None
    assert [work.title for work in workspace.tables][:2] == ["mine.csv (2)", "mine.csv"]
    workspace.load(mine)
    assert found is not None
    assert (workspace.result, workspace.problem()) == (found, problem)


def test_uploads_that_hold_no_work_are_freed(workspace):
    upload(workspace, "used.csv", target="species")
    tables = [weakref.ref(upload(workspace, f"{number}.csv")) for number in range(9)]
    gc.collect()
    assert sum(table() is not None for table in tables) == 1
    assert len(workspace.tables) == MOST_UNTOUCHED + 2
    assert workspace.tables[-2].title == "used.csv"


def test_another_sheet_keeps_the_choices_that_apply_and_the_others_come_back(workspace):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for sheet, own in (("one", "a"), ("two", "b")):
            frame = pd.DataFrame({"both": [1, 2, 2], own: [4, 4, 5]})
            frame.to_excel(book, sheet_name=sheet, index=False)
    kinds = {"both": "category", "a": "category"}
    upload(workspace, "book.xlsx", file.getvalue(), sheet="one", kinds=kinds, target="a")
    before = workspace.settings
    workspace.change(sheet="two")
    assert workspace.table().columns["both"].kind == "category"
    assert workspace.settings == hs.Settings(sheet="two", kinds={"both": "category"})
    workspace.change(sheet="one")
    workspace.table()
    assert workspace.settings == before


def test_a_file_that_fails_to_read_waits_for_other_options(workspace):
    chess = workspace.table()
    workspace.open(
        Upload("mine.csv", "a,b\né,1\nè,2\n".encode("cp1252")), hs.Settings(encoding="utf-8")
    )
    assert workspace.table() is chess
    assert workspace.pending.error == workspace.complaint
    workspace.retry(encoding="cp1252")
    assert workspace.table().frame["a"].tolist() == ["é", "è"]
    assert workspace.pending is None


def test_a_change_of_type_takes_the_cuts_and_the_lock_of_that_column(workspace):
    cuts = {"year": [2008], "body_mass_g": [4000]}
    upload(workspace, own_cuts=cuts, locked=list(cuts))
    workspace.change(kinds={"year": "category"})
    assert [*workspace.settings.own_cuts] == [*workspace.settings.locked] == ["body_mass_g"]


def test_leaks_come_back_with_another_target_and_the_user_is_told(workspace):
    upload(workspace, target="species", ignore=["year"])
    workspace.leave_out_and_search(["island"])
    workspace.change(target="sex")
    assert workspace.settings.ignore == ("year",)
    assert "island" in workspace.notice


def test_a_backup_holds_choices_but_no_cells_and_waits_for_the_upload(workspace):
    workspace.change(top=3)
    upload(workspace, target="sex")
    backup = recovery.backup(workspace)
    assert "Adelie" not in backup
    again = recovery.restored(started(), backup.encode())
    assert again.settings.top == 3
    assert "mine.csv" in again.notice
    upload(again)
    assert again.settings.target == "sex"


@pytest.mark.parametrize("back", [{}, {"year": "number"}])
def test_cuts_and_their_lock_come_back_with_their_type(workspace, back):
    upload(workspace, own_cuts={"year": [2008]}, locked=["year"])
    for kinds in ({"year": "category"}, {"year": "text"}, back):
        workspace.table()
        workspace.change(kinds=kinds)
    assert workspace.settings.own_cuts == {"year": (2008,)}
    assert workspace.settings.locked == ("year",)


def test_a_run_on_another_sheet_comes_back_whatever_was_chosen_since(workspace):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name in ("penguins", "glass"):
            hs.load_sample(name).to_excel(book, sheet_name=name, index=False)
    upload(workspace, "book.xlsx", file.getvalue(), sheet="penguins", target="species", top=1)
    workspace.search(workspace.problem())
    workspace.run.job.wait()
    run = workspace.shown
    workspace.change(sheet="glass", kinds={"year": "category"})
    workspace.table()
    workspace.return_to(run)
    assert "species" in workspace.table().columns and workspace.shown is run
